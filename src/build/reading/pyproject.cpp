#include "build/reading/compiler_words.h"
#include "build/reading/readers.h"
#include "build/reading/script_tokens.h"
#include "syntax/text.h"

#include <algorithm>

namespace gpucompat::reading {
namespace fs = std::filesystem;
namespace {

/// Each string and number of a TOML file, after its dotted key.
std::vector<std::pair<std::string, Text>> toml_values(TextView text) {
    using Kind = ScriptToken::Kind;
    const std::vector<ScriptToken> tokens = script_tokens(text);
    std::vector<std::pair<std::string, Text>> values;
    std::vector<std::string> tables(1); ///< The file's present one, and the inline ones inside it.
    std::string key;
    bool is_in_key = true;
    for (std::size_t i = 0; i + 1 < tokens.size(); ++i) {
        const ScriptToken& token = tokens[i];
        const bool starts_line = i == 0 || tokens[i - 1].kind == Kind::line_end;
        if (starts_line && token.spelling == "[") {
            for (tables = {""}; tokens[i].kind != Kind::line_end; ++i) {
                tables[0] += tokens[i].spelling == "]" || tokens[i].spelling == "[" ? "" : plain(tokens[i].text);
            }
        } else if (token.kind == Kind::line_end || (token.spelling == "," && tables.size() > 1 &&
                                                    tokens[std::min(i + 2, tokens.size() - 1)].spelling == "=")) {
            key.clear();
            is_in_key = true;
        } else if (token.spelling == "{" && tables.size() < max_nesting) {
            tables.push_back(tables.back() + '.' + std::exchange(key, ""));
            is_in_key = true;
        } else if (token.spelling == "}" && tables.size() > 1) {
            tables.pop_back();
        } else if (is_in_key) {
            is_in_key = token.spelling != "=";
            key += is_in_key ? plain(token.text) : "";
        } else if (token.kind != Kind::sign) {
            values.emplace_back(tables.back() + '.' + key, token.text);
        }
    }
    return values;
}

} // namespace

void read_pyproject(Evaluation& evaluation, const fs::path& file) {
    const fs::path folder = file.parent_path();
    Settings cache;
    fs::path cmake_folder;
    evaluation.in_file(file, [&](const Text& text) {
        for (const auto& [key, value] : toml_values(text)) {
            const std::string spelled = plain(value);
            const std::size_t equals = spelled.find('=');
            if (key == "build-system.build-backend" && spelled.starts_with("scikit_build_core") &&
                cmake_folder.empty()) {
                cmake_folder = folder;
            } else if (key == "tool.scikit-build.cmake.source-dir") {
                cmake_folder = folder / spelled;
            } else if (const std::string prefix = "tool.scikit-build.cmake.define."; key.starts_with(prefix)) {
                const std::string name = replaced(key.substr(prefix.size()), ".default", "");
                cache[name] = cache[name].empty() ? value : cache[name] + literal(";") + value;
            } else if (key == "tool.scikit-build.cmake.args" && spelled.starts_with("-D") &&
                       equals != std::string::npos) {
                cache[spelled.substr(2, spelled.find_first_of(":=") - 2)] = copied(TextView(value).subspan(equals + 1));
            } else if (key.ends_with(".TORCH_CUDA_ARCH_LIST") || key.ends_with(".CUDAARCHS") ||
                       key.ends_with(".PYTORCH_ROCM_ARCH")) {
                // Only the tool whose table this is sets the variable.
                const Compiler compiler = contains(key, "ROCM") ? Compiler::hipcc : Compiler::nvcc;
                evaluation.under(origin_of(value), [&] {
                    add_command(evaluation, {compiler, folder, architecture_flags(value), origin_of(value)});
                });
            }
        }
    });
    if (!cmake_folder.empty() || !cache.empty()) {
        cache.try_emplace("SKBUILD", literal("2"));
        read_cmake(evaluation, (cmake_folder.empty() ? folder : cmake_folder).lexically_normal() / "CMakeLists.txt",
                   cache);
    }
}

} // namespace gpucompat::reading
