#include "base/io/resource.h"
#include "base/syntax/text.h"
#include "commands/build/reading/compiler_words.h"
#include "commands/build/reading/python.h"
#include "commands/build/reading/readers.h"
#include "commands/build/reading/shell.h"
#include "commands/compdb/file_kind.h"
#include "knowledge/rules/conventions.h"

#include <algorithm>

namespace gpucompat::reading {
namespace {

/// Follows the extensions that PyTorch's builder compiles.
class SetupPy {
public:
    SetupPy(Evaluation& evaluation, const std::filesystem::path& file)
        : evaluation_(evaluation), file_(file), folder_(file.parent_path()) {}

    void run(Settings environment) {
        for (const char* const name : {"CUDA_HOME", "CUDA_PATH", "ROCM_PATH", "HOME", "PATH", "TORCH_CUDA_ARCH_LIST"}) {
            environment.try_emplace(name, evaluation_.environment(name, 1).value_or(Text()));
        }
        for (const auto& [name, value] : environment) {
            set_entry(environment_, name, value.empty() ? PythonValue() : python_string(value), 0);
        }
        run_python(evaluation_, file_, environment_, [this](const PythonCall& call) { return library(call); });
        if (!has_setup_) {
            evaluation_.pass_over(origin_of(*evaluation_.files.text_of(file_)), "what this script builds");
        }
    }

private:
    std::optional<PythonValue> library(const PythonCall& call) {
        const PythonValue& first = call.arguments[0];
        std::vector<PythonValue> items;
        if (call.callee == "os.getenv" || call.callee == "os.environ.get") {
            if (classify_switch(plain(first.text), evaluation_.platform) >= SwitchName::platform) {
                evaluation_.possible_switches.insert({plain(first.text), "1"});
            }
            return python_built_in(evaluation_, {"", "get", environment_, call.arguments});
        }
        if (is_one_of(call.method, {"CUDAExtension", "CppExtension", "Extension"})) {
            set_entry(call.keywords, call.arguments[1].items ? "sources" : "", call.arguments[1], 0);
            set_entry(call.keywords, "<call>", python_string({{'x', call.at}}), 0);
            return call.keywords;
        }
        if (call.callee == "setup" || call.callee == "setuptools.setup") {
            setup(call);
            return PythonValue();
        }
        if (call.callee.starts_with("subprocess.") || call.callee == "os.system") {
            const std::vector<Text> words = first.items ? first.words() : shell_words(evaluation_, folder_, first.text);
            const Text output = program_output(evaluation_, folder_, words, call.at);
            if (doubt_in(output) != 0 && !is_foreign(doubt_in(output))) {
                evaluation_.pass_over(call.at, "what this command does");
            }
            return python_string(call.method == "check_output" ? output : unknown(call.at));
        }
        if (is_one_of(call.callee, {"glob.glob", "glob", "os.path.exists", "os.path.isdir", "os.path.isfile"}) &&
            !contains(plain(first.text), "**")) {
            std::ranges::transform(files_matching(evaluation_, folder_, first.text), std::back_inserter(items),
                                   python_string);
            return python_list(items);
        }
        // The function that `fix` writes.
        if (call.callee.ends_with("nvcc_release") &&
            contains(plain(*evaluation_.files.text_of(file_)),
                     replaced(std::string(trimmed(resource("compat/nvcc_release.py"))), "nvcc_release", call.callee))) {
            const Release release = evaluation_.platform == Family::cuda ? evaluation_.release() : Release();
            return python_list({{PythonValue::Kind::number, literal(std::to_string(release.major))},
                                {PythonValue::Kind::number, literal(std::to_string(release.minor))}});
        }
        return std::nullopt;
    }

    void setup(const PythonCall& call) {
        has_setup_ = true;
        const bool has_torch_builder = plain(call.keywords["cmdclass"]["build_ext"].text) == "BuildExtension";
        for (const PythonValue& command : call.keywords["cmdclass"].all()) {
            if (!(command.key == "build_ext" && has_torch_builder) &&
                !evaluation_.is_listed("python_harmless_commands", command.key)) {
                evaluation_.lose_track(graver(doubt_in(command.text), call.at), "what this class does in the build");
            }
        }
        for (const PythonValue& module : call.keywords["ext_modules"].all()) {
            // For ROCm, PyTorch translates the sources first.
            if (module.kind != PythonValue::Kind::dictionary || !has_torch_builder ||
                evaluation_.platform == Family::rocm) {
                evaluation_.pass_over(graver(doubt_in(module.text), call.at), "how this extension is compiled");
            } else {
                evaluation_.under(module.doubt, [&] { add_extension(module); });
            }
        }
    }

    /// PyTorch hands each flag to a shell.
    std::vector<Text> flags_in(const PythonValue& list, std::vector<Text> flags) {
        add_all(flags, shell_words(evaluation_, folder_, joined(list.words(), " ")));
        return flags;
    }

    void add_extension(const PythonValue& module) {
        const Origin at = origin_of(module["<call>"].text);
        const PythonValue extra = module["extra_compile_args"];
        std::vector<Text> common = prefixed("-I", module["include_dirs"].words());
        for (const PythonValue& macro : module["define_macros"].all()) {
            std::vector<Text> parts = macro.words();
            std::erase_if(parts, [](const Text& part) { return part.empty(); });
            common.push_back(doubted(literal("-D"), macro.doubt) + joined(parts, "="));
        }
        for (const Text& source : module["sources"].words()) {
            const bool is_for_gpu = source_language(plain(source)) == Language::cuda;
            CompilerWords command = {
                is_for_gpu ? "nvcc" : "c++",
                folder_,
                flags_in(extra.kind == PythonValue::Kind::dictionary ? extra[is_for_gpu ? "nvcc" : "cxx"] : extra,
                         common),
                at,
                "",
                Destination::library};
            if (const Text list = joined(environment_["TORCH_CUDA_ARCH_LIST"].words(), "");
                is_for_gpu && !contains(plain(joined(std::span(command.words).subspan(common.size()), " ")), "arch")) {
                add_all(command.words, dotted_architecture_flags(evaluation_, list));
                command.chosen_architectures = list.empty() ? "native" : "";
                for (const Text& item : doubt_in(list) == 0 ? pieces_of(list, "; ") : std::vector<Text>()) {
                    evaluation_.build.pytorch_architectures.emplace(
                        replaced(plain(item), "+PTX", ""), evaluation_.files.place_of(graver(origin_of(item), at)));
                }
            }
            if (is_for_gpu && !evaluation_.build.pytorch_extension) {
                evaluation_.build.pytorch_extension = evaluation_.files.place_of(at);
            }
            add_all(command.words, {literal("-c"), source_language(plain(source)) ? source : source + literal(".cu")});
            add_command(evaluation_, command);
        }
        std::vector<Text> inputs = prefixed("-l", module["libraries"].words());
        inputs.push_back(literal("objects.o"));
        add_command(evaluation_, {"c++", folder_, flags_in(module["extra_link_args"], inputs), at});
    }

    Evaluation& evaluation_;
    std::filesystem::path file_;
    std::filesystem::path folder_;
    PythonValue environment_ = python_list({}, PythonValue::Kind::dictionary);
    bool has_setup_ = false;
};

} // namespace

void read_setup_py(Evaluation& evaluation, const std::filesystem::path& file, const Settings& environment) {
    SetupPy(evaluation, file).run(environment);
}

} // namespace gpucompat::reading
