#include "build/reading/compiler_words.h"
#include "build/reading/script.h"
#include "compdb/file_kind.h"
#include "sdk/folders.h"
#include "syntax/text.h"

#include <algorithm>

namespace gpucompat::reading {
namespace fs = std::filesystem;
namespace {

class Meson {
public:
    Meson(Evaluation& evaluation, const fs::path& file)
        : evaluation_(evaluation), folder_(file.parent_path()),
          script_(evaluation, ScriptDialect::meson, [this](const ScriptCall& call) { return library(call); }) {}

    void run(const fs::path& file) {
        for (const char* const name : {"meson.options", "meson_options.txt"}) {
            script_.run_file(folder_ / name);
        }
        script_.run_file(file);
    }

private:
    /// Takes "cuda_std=c++17" and the like.
    static void set_options(Settings& options, const Text& list) {
        for (const Text& item : script_items(list)) {
            if (const std::size_t equals = plain(item).find('='); equals != std::string::npos) {
                options[plain(item).substr(0, equals)] = copied(TextView(item).subspan(equals + 1));
            }
        }
    }

    Text option(const ScriptCall& call) {
        const std::string name = plain(call.argument(0));
        evaluation_.outcome.tested.push_back(name);
        if (evaluation_.setup.switches.contains(name)) {
            return literal(evaluation_.setup.switches.at(name));
        }
        return options_.contains(name) ? evaluation_.as_default(options_.at(name), call.at) : unknown(call.at);
    }

    /// A dependency stands for the flags that link it.
    static Text dependency(const ScriptCall& call) {
        const bool is_toolkit = call.method == "dependency" && plain(call.argument(0)) == "cuda";
        const Text names = call.method == "find_library" ? call.argument(0)
                           : is_toolkit                  ? script_list({literal("cudart"), call.keyword("modules")})
                                                         : unknown(call.at);
        const bool is_required = !call.keywords.contains("required") || plain(call.keyword("required")) == "True";
        return doubted(script_list(prefixed("-l", script_items(names))), is_required ? 0 : call.at);
    }

    std::optional<Text> library(const ScriptCall& call) {
        const std::string& name = call.callee;
        const Text all = script_list(call.arguments);
        if (name == "option") {
            options_[plain(call.argument(0))] =
                call.keywords.contains("value") ? call.keyword("value") : unknown(call.at);
        } else if (name == "project") {
            set_options(options_, call.keyword("default_options"));
        } else if (name == "get_option") {
            return option(call);
        } else if (name == "subdir") {
            const fs::path outside = std::exchange(folder_, resolved(folder_ / plain(call.argument(0))));
            script_.run_file(folder_ / "meson.build");
            folder_ = outside;
        } else if (name == "subdir_done") {
            evaluation_.leave(Exit::scope);
        } else if (name == "files") {
            return script_list(prefixed(folder_.native() + '/', script_items(all)));
        } else if (name == "dependency" || call.method == "find_library") {
            return dependency(call);
        } else if (name == "declare_dependency") {
            return script_list({call.keyword("dependencies"), call.keyword("link_args")});
        } else if (call.method == "found" && !call.receiver.empty()) {
            return doubt_in(call.receiver) != 0 && !contains(plain(call.receiver), "-lcudart") ? unknown(call.at)
                                                                                               : literal("True");
        } else if (name.starts_with("add_") && name.ends_with("_arguments")) {
            for (const Text& language :
                 contains(name, "link") ? std::vector<Text>{literal("link")} : script_items(call.keyword("language"))) {
                project_arguments_[plain(language)] += doubted(all, evaluation_.doubt());
            }
        } else if (name == "executable" || name.ends_with("library") || name == "both_libraries" ||
                   call.method.ends_with("_module")) {
            add_target(call);
        } else if (name == "custom_target" || name == "generator") {
            const Text command = name == "generator" ? script_list({call.argument(0), call.keyword("arguments")})
                                                     : call.keyword("command");
            add_program(evaluation_,
                        script_items(substituted(command, literal("@INPUT@"), script_list({call.keyword("input")}))),
                        {.folder = folder_, .at = call.at});
        } else if (name == "find_program") {
            return call.argument(0);
        } else {
            return std::nullopt;
        }
        return unknown(call.at);
    }

    void add_target(const ScriptCall& call) {
        Settings options = options_;
        set_options(options, call.keyword("override_options"));
        const bool is_on_request =
            call.keywords.contains("build_by_default") && !is_true(call.keyword("build_by_default")).holds;
        std::map<Language, std::vector<Text>> sources;
        for (const Text& source : script_items(script_list(call.arguments) + script_list({call.keyword("sources")}))) {
            if (const std::optional<Language> language = source_language(plain(source))) {
                sources[*language].push_back(source);
            }
        }
        for (const auto& [language, words] : sources) {
            const std::string key = language == Language::c ? "c" : language == Language::cuda ? "cuda" : "cpp";
            CompilerWords command = {key == "cuda" ? Compiler::nvcc : Compiler::gcc, folder_, words, call.at,
                                     is_on_request};
            if (const Text& standard = options[key + "_std"]; !standard.empty() && plain(standard) != "none") {
                command.words.push_back(literal("-std=") + standard);
            }
            std::ranges::move(script_items(script_list({project_arguments_[key], call.keyword(key + "_args")})),
                              std::back_inserter(command.words));
            const bool has_sure_source =
                std::ranges::any_of(words, [](const Text& source) { return doubt_in(source) == 0; });
            evaluation_.under(has_sure_source ? 0 : doubt_in(words[0]), [&] { add_command(evaluation_, command); });
        }
        const Text linked =
            script_list({project_arguments_["link"], call.keyword("link_args"), call.keyword("dependencies")});
        add_command(evaluation_, {Compiler::gcc, folder_, script_items(linked), call.at, is_on_request});
    }

    Evaluation& evaluation_;
    fs::path folder_;
    Script script_;
    Settings options_;
    Settings project_arguments_; ///< By language, and under "link" for the linker.
};

} // namespace

void read_meson(Evaluation& evaluation, const fs::path& file) {
    Meson(evaluation, file).run(file);
}

} // namespace gpucompat::reading
