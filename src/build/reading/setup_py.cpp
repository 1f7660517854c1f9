#include "build/reading/compiler_words.h"
#include "build/reading/script.h"
#include "build/reading/script_tokens.h"
#include "compdb/file_kind.h"
#include "sdk/folders.h"
#include "syntax/text.h"

#include <algorithm>

namespace gpucompat::reading {
namespace fs = std::filesystem;
namespace {

class SetupPy {
public:
    SetupPy(Evaluation& evaluation, const fs::path& file)
        : evaluation_(evaluation), folder_(file.parent_path()),
          script_(evaluation, ScriptDialect::python, [this](const ScriptCall& call) { return library(call); }) {}

    void run(const fs::path& file) {
        script_.run_file(file);
        // PyTorch looks at the environment when it builds, which is after all extensions are declared.
        for (auto& [command, doubt] : gpu_commands_) {
            const bool names_own = std::ranges::any_of(command.words, [](const Text& word) {
                return word[0].c == '-' ? contains(plain(word), "arch") : plain(word).starts_with("arch=");
            });
            const Text list =
                script_.environment(command.compiler == Compiler::nvcc ? "TORCH_CUDA_ARCH_LIST" : "PYTORCH_ROCM_ARCH");
            if (!names_own) {
                std::ranges::move(architecture_flags(list), std::back_inserter(command.words));
                command.has_default_architectures = list.empty();
            }
            evaluation_.under(doubt, [&] { add_command(evaluation_, command); });
        }
        if (const Text* const text = evaluation_.files.text_of(file); text != nullptr && gpu_commands_.empty()) {
            add_undefined_macros(*text);
        }
    }

private:
    /// Where the extension is made out of sight, the macros that the script takes back still matter to the parse.
    void add_undefined_macros(const Text& text) {
        const Compiler compiler = evaluation_.setup.platform == Family::cuda ? Compiler::nvcc : Compiler::hipcc;
        CompilerWords command = {.compiler = compiler, .folder = folder_, .at = origin_of(text), .is_on_request = true};
        for (const ScriptToken& token : script_tokens(text)) {
            if (plain(token.text).starts_with("-U")) {
                command.words.push_back(token.text);
            }
        }
        if (!command.words.empty()) {
            add_command(evaluation_, command);
        }
    }

    std::optional<Text> library(const ScriptCall& call) {
        if (call.method.ends_with("Extension") || call.keywords.contains("extra_compile_args")) {
            add_extension(call);
        } else if (call.callee.starts_with("subprocess.") || call.callee == "os.system" ||
                   call.method == "check_call") {
            const Text command = call.argument(0);
            const bool is_list = !command.empty() && command[0].c == item_end;
            for (const std::vector<Text>& words :
                 is_list ? std::vector<std::vector<Text>>{script_items(command)} : shell_commands(command)) {
                // A command whose failure is not checked, or whose source is not the project's, may only be a trial.
                const bool is_step = (call.method.starts_with("check_") || is_true(call.keyword("check")).holds) &&
                                     std::ranges::any_of(words, [&](const Text& word) {
                                         return source_language(plain(word)) && is_present(folder_ / plain(word));
                                     });
                evaluation_.under(is_step ? 0 : call.at,
                                  [&] { add_program(evaluation_, words, {.folder = folder_, .at = call.at}); });
            }
        } else if (call.method == "glob" && call.callee.starts_with("glob")) {
            const Text pattern = call.argument(0);
            const fs::path path = (folder_ / plain(pattern)).lexically_normal();
            if (has_unknown(pattern)) {
                return script_list({pattern});
            }
            const Text whole = doubted(literal(path.native()), doubt_in(pattern));
            const fs::path& root = evaluation_.files.root();
            return script_list(contains(path.native(), "**") ? files_under(root, whole)
                                                             : files_matching(evaluation_.files, root, whole));
        } else {
            return std::nullopt;
        }
        return unknown(call.at);
    }

    void add_extension(const ScriptCall& call) {
        const Text flags = call.keyword("extra_compile_args");
        const bool is_dictionary = std::ranges::any_of(flags, &Letter::key);
        const Compiler compiler = evaluation_.setup.platform == Family::cuda ? Compiler::nvcc : Compiler::hipcc;
        CompilerWords host = {.folder = folder_, .at = call.at};
        CompilerWords gpu = {.compiler = compiler, .folder = folder_, .at = call.at};
        for (const Text& source :
             script_items(call.keywords.contains("sources") ? call.keyword("sources") : call.argument(1))) {
            const std::optional<Language> language = source_language(plain(source));
            if (source.back().c == unknown_letter) {
                host.words.push_back(source + literal(".cpp"));
                if (call.method == "CUDAExtension" || !script_.entry(flags, "nvcc").empty()) {
                    gpu.words.push_back(source + literal(".cu"));
                }
            } else if (language) {
                (language >= Language::cuda ? gpu : host).words.push_back(source);
            }
        }
        const bool has_gpu_sources = !gpu.words.empty();
        const bool has_sure_source = std::ranges::any_of(
            gpu.words, [](const Text& source) { return has_unknown(source) || doubt_in(source) == 0; });
        const Origin doubt = evaluation_.doubt() != 0 || has_sure_source || !has_gpu_sources ? evaluation_.doubt()
                                                                                             : doubt_in(gpu.words[0]);
        for (CompilerWords* const command : {&host, &gpu}) {
            const Text own = !is_dictionary    ? flags
                             : command == &gpu ? script_.entry(flags, "nvcc")
                                               : script_.entry(flags, "cxx") + script_.entry(flags, "gcc");
            std::ranges::move(prefixed("-D", script_items(call.keyword("define_macros"))),
                              std::back_inserter(command->words));
            // PyTorch hands each flag to a shell.
            std::ranges::move(shell_words(joined(script_items(own), " ")), std::back_inserter(command->words));
            std::erase_if(command->words, [](const Text& word) { return word.empty(); });
        }
        std::ranges::move(prefixed("-l", script_items(call.keyword("libraries"))), std::back_inserter(host.words));
        std::ranges::move(script_items(call.keyword("extra_link_args")), std::back_inserter(host.words));
        add_command(evaluation_, host);
        if (has_gpu_sources) {
            gpu_commands_.emplace_back(std::move(gpu), doubt);
        }
    }

    Evaluation& evaluation_;
    fs::path folder_;
    Script script_;
    std::vector<std::pair<CompilerWords, Origin>> gpu_commands_;
};

} // namespace

void read_setup_py(Evaluation& evaluation, const fs::path& file) {
    SetupPy(evaluation, file).run(file);
}

} // namespace gpucompat::reading
