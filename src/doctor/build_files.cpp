#include "doctor/build_files.h"

#include "compdb/flags.h"
#include "doctor/build_script.h"
#include "doctor/checks.h"
#include "io/file.h"
#include "io/json.h"
#include "project/file_tree.h"
#include "rules/catalog.h"
#include "sdk/folders.h"
#include "syntax/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpucompat {
namespace fs = std::filesystem;
namespace {

using Words = std::vector<std::string>;

/// Their words are prose, tests or removals, and set nothing.
constexpr std::string_view idle_words[] = {
    "message", "option", "if",         "elseif", "else",    "endif", "ifeq",    "ifneq",       "info",
    "echo",    "@echo",  "filter-out", "error",  "warning", "regex", "replace", "try_compile", "check_compiler_flag"};

std::optional<ScriptSyntax> syntax_of(std::string_view path) {
    const std::string name = lowercase(path.substr(path.rfind('/') + 1));
    if (name == "cmakelists.txt" || name.ends_with(".cmake")) {
        return ScriptSyntax::cmake;
    }
    const bool is_make =
        name.starts_with("makefile") || name == "gnumakefile" || name.ends_with(".mk") || name.ends_with(".mak");
    return is_make ? std::optional(ScriptSyntax::make) : std::nullopt;
}

bool lists_architectures(const std::string& name) {
    return name == "sms" || name == "sm" || name == "sms:" || name.starts_with("gpu_arch") ||
           (contains(name, "cuda") && contains(name, "arch") && !contains(name, "min") && !contains(name, "max") &&
            !contains(name, "search") && !contains(name, "__cuda_arch"));
}

/// "sm_86" for 86, 86-real, 8.6 and 8.6+PTX.
std::optional<std::string> listed_architecture(const std::string& word) {
    const std::string name = replaced(word.substr(0, word.find_first_of("-+")), ".", "");
    return leading_version(name).empty() ? std::nullopt : std::optional("sm_" + name);
}

class BuildFileCheck {
public:
    BuildFileCheck(const fs::path& root, const Toolkit& toolkit)
        : root_(root), toolkit_(toolkit), known_(toolkit.release) {
        const ReleaseSet& releases = catalog_.releases(toolkit.release.family);
        if (const auto next = releases.upper_bound(toolkit.release); next != releases.begin()) {
            known_ = *std::prev(next);
        }
    }

    void check_scripts(const std::set<std::string>& files) {
        std::map<std::string, std::vector<Statement>> scripts;
        std::set<std::string> included;
        for (const std::string& file : files) {
            scripts[file] = read_build_script(text_of(file).value_or(""), *syntax_of(file), toolkit_.release);
            for (const Statement& statement : scripts[file]) {
                if (statement.command == "include" && statement.reached == Reached::always) {
                    included.insert(fs::path(statement.words.back().text).stem());
                }
            }
        }
        for (const auto& [file, statements] : scripts) {
            // Projects keep presets for many machines, of which a build uses one at most.
            const bool is_optional =
                (file.ends_with(".cmake") || file.ends_with(".mk")) && !included.contains(fs::path(file).stem());
            check_script(display_path(file, root_), statements, is_optional ? Reached::perhaps : Reached::always);
        }
    }

    void check_commands(const std::vector<CompileCommand>& commands) {
        FlagTranslator translator(root_);
        std::set<Words> seen;
        for (const CompileCommand& command : commands) {
            if (command.compiler != Compiler::nvcc || toolkit_.release.family != Family::cuda) {
                continue;
            }
            const Flags flags = translator.translate(command.words, command.compiler, command.directory);
            const Place place = {display_path(command.file, root_)};
            if (seen.insert(flags.architectures).second) {
                check_architectures(flags.architectures, place, Reached::always, "its compile command");
            }
            if (seen.insert({"-std", flags.standard}).second) {
                check_standard(flags.standard, place, Reached::always, "its compile command");
            }
        }
    }

    BuildFileChecks result;

private:
    void check_script(const std::string& file, const std::vector<Statement>& statements, Reached limit) {
        std::set<std::string> removed;
        for (const Statement& statement : statements) {
            if (statement.words.size() > 1 && statement.words[1].text == "REMOVE_ITEM") {
                for (const ScriptWord& word : statement.words) {
                    removed.insert(word.text);
                }
            }
        }
        for (std::size_t i = 0; i < statements.size(); ++i) {
            const Statement& statement = statements[i];
            const Reached reached = std::min(statement.reached, limit);
            note_minimum(file, statement, i + 1 < statements.size() ? statements[i + 1] : Statement());
            const bool is_idle = std::ranges::any_of(statement.words, [](const ScriptWord& word) {
                return std::ranges::count(idle_words, lowercase(word.text)) > 0;
            });
            if (reached != Reached::never && !is_idle && toolkit_.release.family == Family::cuda) {
                check_statement(file, statement, reached, removed);
            }
        }
    }

    void check_statement(const std::string& file, const Statement& statement, Reached reached,
                         const std::set<std::string>& removed) {
        std::map<unsigned, Words> architectures;
        bool in_list = false;
        bool is_for_nvcc = false;
        std::string previous;
        for (const auto& [text, line] : statement.words) {
            if (text == "CACHE") { // The rest is its description.
                break;
            }
            const std::string word = lowercase(text);
            const std::optional<std::string> listed = in_list ? listed_architecture(word) : std::nullopt;
            if ((listed || word.starts_with("sm_") || word.starts_with("compute_")) && !removed.contains(text)) {
                architectures[line].push_back(listed.value_or(text));
            }
            in_list = listed || lists_architectures(word) || (in_list && contains(" ? : + :: ", ' ' + word + ' '));
            is_for_nvcc =
                is_for_nvcc || contains(word, "nvcc") || contains(word, "cuda_flags") || contains(word, "cudaflags");
            if (previous.ends_with("cuda_standard") || word.starts_with("cuda_std_")) {
                check_standard("c++" + replaced(word, "cuda_std_", ""), {file, line}, reached, "this line");
            } else if (is_for_nvcc && previous.ends_with("-std")) {
                check_standard(word, {file, line}, reached, "this line");
            }
            check_library(text, {file, line}, statement.command == "find_library" ? Reached::perhaps : reached);
            previous = word;
        }
        for (const auto& [line, names] : architectures) {
            check_architectures(names, {file, line}, reached, "this line");
        }
    }

    void report(const char* id, const Place& place, Reached reached, std::string message, std::string advice) {
        const bool is_certain = reached == Reached::always && known_ == toolkit_.release;
        message += reached == Reached::always ? "" : "; the build fails if it takes this line";
        result.checks.push_back(
            {id, is_certain ? Health::error : Health::warning, std::move(message), std::move(advice), place});
    }

    std::string span_of(const ReleaseSet& releases) const {
        return releases.empty() ? "no release from " + version_of(*catalog_.releases(Family::cuda).begin()) + " on"
                                : describe_ranges(releases, catalog_.releases(Family::cuda));
    }

    void check_architectures(const Words& names, const Place& place, Reached reached, std::string_view source) {
        Words refused;
        std::set<std::string> seen;
        for (const std::string& name : names) {
            const std::optional<ReleaseSet> releases = catalog_.releases_with_architecture(name);
            if (releases && !releases->contains(known_) && seen.insert(name.substr(name.find('_') + 1)).second) {
                refused.push_back(fmt::format("{} ({})", name, span_of(*releases)));
            }
        }
        if (!refused.empty()) {
            report("architecture", place, reached,
                   fmt::format("{} asks for {}, which {} refuses", source, fmt::join(refused, ", "),
                               title_of(toolkit_.release)),
                   fmt::format(
                       "Leave {} out, or put {} under a test of the toolkit's version. This release's default is {}.",
                       refused.size() == 1 ? "it" : "them", refused.size() == 1 ? "it" : "them",
                       catalog_.default_architecture(known_)));
        }
    }

    void check_standard(const std::string& name, const Place& place, Reached reached, std::string_view source) {
        const std::optional<ReleaseSet> releases = catalog_.releases_with_standard(name);
        if (releases && !releases->contains(known_)) {
            report("language-standard", place, reached,
                   fmt::format("{} asks nvcc for {} ({}), which {} refuses", source, name, span_of(*releases),
                               title_of(toolkit_.release)),
                   releases->empty() ? "Ask for an older standard for CUDA sources."
                                     : fmt::format("Ask for an older standard for CUDA sources, or use {} or later.",
                                                   title_of(*releases->begin())));
        }
    }

    void check_library(const std::string& word, const Place& place, Reached reached) {
        for (const Json& library : toolchain_facts()["removed_libraries"]) {
            const std::string name = library["name"];
            const std::string range = library["cuda"];
            const bool is_named = word == name || word == "-l" + name || word == "CUDA::" + name ||
                                  word == "CUDA_" + name + "_LIBRARY" || word.ends_with("lib" + name + ".so");
            if (is_named && in_range(numbers_of(toolkit_.release), range) &&
                matches_under(toolkit_.root, "{lib64,lib,lib/*-linux-gnu,targets/*/lib}/lib" + name + ".so").empty()) {
                report("library", place, reached,
                       fmt::format("this line links {}, which CUDA has lacked since {}", name,
                                   dotted(leading_version(range))),
                       library["advice"]);
            }
        }
    }

    /// find_package(CUDAToolkit 11.0), or a test for an older version that ends in a fatal error.
    void note_minimum(const std::string& file, const Statement& statement, const Statement& next) {
        const Family family = toolkit_.release.family;
        const std::vector<ScriptWord>& words = statement.words;
        const auto has = [](const Statement& in, const char* word) {
            return std::ranges::count(in.words, word, &ScriptWord::text) > 0;
        };
        Version version;
        bool is_required = true;
        if (statement.command == "find_package" && words.size() > 2 && statement.reached != Reached::never) {
            const std::string package = lowercase(words[1].text);
            const bool is_toolkit =
                family == Family::cuda ? package == "cudatoolkit" || package == "cuda" : package == "hip";
            version = is_toolkit ? leading_version(words[2].text) : Version();
            is_required = has(statement, "REQUIRED");
        } else if (statement.command == "if" && words.size() == 4 && is_toolkit_version(words[1].text, family) &&
                   words[2].text.ends_with("LESS") && has(next, "FATAL_ERROR")) {
            version = leading_version(words[3].text);
        }
        if (version.empty() || version[0] >= 100) {
            return;
        }
        version.resize(2);
        const DeclaredMinimum declared = {{family, version[0], version[1]}, {file, words[0].line}};
        if (declared.release > toolkit_.release) {
            report("declared-minimum", declared.place,
                   is_required ? std::max(statement.reached, Reached::perhaps) : Reached::perhaps,
                   fmt::format("this line asks for {} or later, and the toolkit is {}", title_of(declared.release),
                               version_of(toolkit_.release)),
                   "Use a newer toolkit.");
        }
        if (!result.minimum || result.minimum->release < declared.release) {
            result.minimum = declared;
        }
    }

    const fs::path& root_;
    const Toolkit& toolkit_;
    Catalog catalog_;
    Release known_; ///< The toolkit's release, or the last before it that the catalog has.
};

} // namespace

BuildFileChecks check_build_files(const fs::path& root, const std::vector<fs::path>& paths,
                                  const std::vector<CompileCommand>& commands, const Toolkit& toolkit) {
    std::set<std::string> files =
        list_files(root, paths, [](std::string_view path) { return syntax_of(path).has_value(); }).files;
    // The folders above a part of the project set its flags too.
    for (const fs::path& path : paths) {
        for (fs::path folder = path; folder != root && is_within(folder, root);) {
            folder = folder.parent_path();
            for (const fs::path& file : matches_under(folder, "{CMakeLists.txt,Makefile}")) {
                files.insert(file);
            }
        }
    }
    BuildFileCheck check(root, toolkit);
    check.check_scripts(files);
    check.check_commands(commands);
    if (check.result.checks.empty()) {
        check.result.checks.push_back({"build-files", Health::ok,
                                       fmt::format("nothing that {} refuses was seen in the build files ({} read)",
                                                   title_of(toolkit.release), files.size())});
    }
    return std::move(check.result);
}

} // namespace gpucompat
