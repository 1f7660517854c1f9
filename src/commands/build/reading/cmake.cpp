#include "base/syntax/text.h"
#include "commands/build/reading/cmake_targets.h"
#include "commands/build/reading/readers.h"
#include "commands/compdb/file_kind.h"
#include "knowledge/rules/conventions.h"

#include <algorithm>

namespace gpucompat::reading {
namespace fs = std::filesystem;
namespace {

using Calls = std::span<const CMakeCall>;

class CMake {
public:
    explicit CMake(Evaluation& evaluation) : evaluation_(evaluation), variables_(evaluation), targets_(variables_) {}

    void run(const fs::path& folder, const Settings& cache) {
        for (const auto& [name, value] : cache) {
            variables_.set_cached(name, value, CMakeVariables::Force::yes);
        }
        variables_.bind("CMAKE_SOURCE_DIR", literal(folder.native()));
        variables_.bind("CMAKE_HOME_DIRECTORY", literal(folder.native()));
        run_folder(folder, CMakeTargets::Listing::in_all);
        targets_.finish();
    }

private:
    struct Function {
        std::vector<Text> head;
        Calls body;
        bool is_macro = false;
        Doubt doubt = 0; ///< If another may have its name.
    };

    void run_folder(const fs::path& folder, CMakeTargets::Listing listing) {
        variables_.bind("CMAKE_CURRENT_SOURCE_DIR", literal(folder.native()));
        targets_.in_folder(folder, listing, [&] { run_file(folder / "CMakeLists.txt"); });
    }

    bool run_file(const fs::path& file) {
        const Text outside = variables_.get("CMAKE_CURRENT_LIST_DIR", 0);
        variables_.bind("CMAKE_CURRENT_LIST_DIR", literal(file.parent_path().native()));
        const bool is_there = evaluation_.in_file(file, [&](const Text& text) {
            const auto [slot, is_new] = parsed_.try_emplace(&text);
            std::vector<CMakeCall>& calls = is_new ? slot->second = parse_cmake(text) : slot->second;
            if (is_new && parsed_.size() == 1 && std::ranges::count(calls, "project", &CMakeCall::name) == 0) {
                calls.insert(calls.begin(), {"project", {{literal("Project")}}}); // As CMake does.
            }
            run_block(calls);
        });
        variables_.bind("CMAKE_CURRENT_LIST_DIR", outside);
        return is_there;
    }

    /// The call that ends the block which `calls[0]` opens, or that starts its next branch.
    std::size_t end_of_block(Calls calls) {
        int depth = 0;
        std::size_t i = 1;
        for (; i < calls.size(); ++i) {
            const std::string& name = calls[i].name;
            const bool closes =
                is_one_of(name, {"endif", "endforeach", "endwhile", "endfunction", "endmacro", "endblock"});
            if (depth == 0 && (closes || name == "else" || name == "elseif")) {
                break;
            }
            depth += is_one_of(name, {"if", "foreach", "while", "function", "macro", "block"}) ? 1 : closes ? -1 : 0;
        }
        evaluation_.spend(i);
        return i;
    }

    std::vector<Text> arguments_of(std::span<const CMakeArgument> written) {
        std::vector<Text> arguments;
        for (CMakeArgument& argument : variables_.expand(written)) {
            arguments.push_back(std::move(argument.text));
        }
        return arguments;
    }

    void run_block(Calls calls) {
        for (; !calls.empty() && !evaluation_.is_leaving();
             calls = calls.subspan(std::min<std::size_t>(calls.size(), 1))) {
            const CMakeCall& call = calls[0];
            if (call.name == "if") {
                Branches branches(evaluation_);
                while (!calls.empty() && !calls[0].name.starts_with("end")) {
                    const std::size_t end = end_of_block(calls);
                    branches.take(
                        calls[0].at, [&] { return decide(calls[0]); }, [&] { run_block(calls.subspan(1, end - 1)); });
                    calls = calls.subspan(end);
                }
            } else if (is_one_of(call.name, {"foreach", "function", "macro", "while", "block"})) {
                const std::size_t end = end_of_block(calls);
                run_compound(call, calls.subspan(1, end - 1));
                calls = calls.subspan(end);
            } else if (!extends_itself(call)) {
                run_call(call.name, arguments_of(call.arguments), call.at);
            }
        }
    }

    Truth decide(const CMakeCall& call) {
        const auto has_target = [&](const std::string& name) { return targets_.has_target(name, call.at); };
        return call.name == "else"
                   ? Truth{true}
                   : decide_cmake_condition(variables_, variables_.expand(call.arguments), call.at, has_target);
    }

    /// `set(X ${X} more)` and `set(X "${X} more")` are done in place, or a long list would take quadratic time.
    bool extends_itself(const CMakeCall& call) {
        const std::string name = call.name == "set" && call.arguments.size() > 1 ? plain(call.arguments[0].text) : "$";
        const std::string itself = "${" + name + '}';
        if (contains(name, "$") || !variables_.macro_arguments.empty() ||
            !plain(call.arguments[1].text).starts_with(itself) ||
            std::ranges::any_of(call.arguments, [](const CMakeArgument& each) {
                return is_one_of(plain(each.text), {"CACHE", "PARENT_SCOPE"});
            })) {
            return false;
        }
        const bool is_string = call.arguments[1].form == CMakeArgument::Form::quoted && call.arguments.size() == 2;
        if (!is_string && (call.arguments[1].text.size() > itself.size() ||
                           call.arguments[1].form != CMakeArgument::Form::unquoted)) {
            return false;
        }
        std::vector<CMakeArgument> rest(call.arguments.begin() + 1, call.arguments.end());
        rest[0].text.erase(rest[0].text.begin(), rest[0].text.begin() + std::ssize(itself));
        if (const std::vector<Text> more = arguments_of(rest); !more.empty()) {
            variables_.append(name, joined(more, ";"), is_string ? "" : ";", call.at);
        }
        return true;
    }

    void run_compound(const CMakeCall& call, Calls body) {
        const std::vector<Text> head = arguments_of(call.arguments);
        if (head.empty() || call.name == "while" || call.name == "block") {
            evaluation_.lose_track(call.at, "what " + call.name + "() does");
        } else if (call.name != "foreach") {
            const std::string name = lowercase(plain(head[0]));
            functions_[name] = {head, body, call.name == "macro", functions_.contains(name) ? evaluation_.doubt() : 0};
        } else {
            const std::vector<Text> items = loop_items(std::span(head).subspan(1), call.at);
            const std::string name = plain(head[0]);
            const std::optional<Text> outside = variables_.is_defined(name, call.at).holds
                                                    ? std::optional(variables_.get(name, call.at))
                                                    : std::nullopt;
            evaluation_.for_each(items, [&](std::size_t i) {
                variables_.bind(name, items[i]);
                run_block(body);
            });
            variables_.bind(name, outside);
        }
    }

    std::vector<Text> loop_items(std::span<const Text> words, Origin at) {
        const std::string form = words.empty() ? "" : plain(words[0]);
        if (form != "IN") {
            return form == "RANGE" || std::ranges::count(words, "IN", plain) > 0
                       ? std::vector<Text>{unknown(at)}
                       : std::vector(words.begin(), words.end());
        }
        std::vector<Text> items;
        std::string mode;
        for (const Text& word : words.subspan(1)) {
            if (is_one_of(plain(word), {"LISTS", "ITEMS", "ZIP_LISTS"})) {
                mode = plain(word);
            } else if (mode == "ITEMS") {
                items.push_back(word);
            } else {
                add_all(items, cmake_list(mode == "LISTS" && doubt_in(word) == 0 ? variables_.get(plain(word), at)
                                                                                 : unknown(at)));
            }
        }
        return items;
    }

    void call_function(const Function& function, const std::vector<Text>& arguments, Origin at) {
        const std::size_t named = std::min(function.head.size() - 1, arguments.size());
        // A word that may be absent or several moves those after it.
        const Doubt moved = is_filled(joined(std::span(arguments).first(named), "")).doubt;
        Settings values = {
            {"ARGC", doubt_in(joined(arguments, "")) != 0 ? unknown(at) : literal(std::to_string(arguments.size()))},
            {"ARGV", joined(arguments, ";")},
            {"ARGN", joined(std::span(arguments).subspan(named), ";")}};
        for (std::size_t i = 0; i < arguments.size(); ++i) {
            values["ARGV" + std::to_string(i)] = arguments[i];
            values[i < named ? plain(function.head[i + 1]) : ""] = arguments[i];
        }
        evaluation_.under(graver(function.doubt, is_foreign(moved) ? 0 : moved), [&] {
            if (function.is_macro) {
                variables_.macro_arguments.push_back(std::move(values));
                run_block(function.body);
                variables_.macro_arguments.pop_back();
                return;
            }
            variables_.in_scope([&] {
                std::ranges::for_each(values,
                                      [this](const auto& value) { variables_.bind(value.first, value.second); });
                evaluation_.in_scope([&] { run_block(function.body); });
            });
        });
    }

    std::optional<fs::path> module_named(const std::string& name) {
        for (const Text& folder : cmake_list(variables_.get("CMAKE_MODULE_PATH", 0))) {
            const fs::path path = targets_.folder() / plain(folder) / (name + ".cmake");
            if (unknown_in(folder) == 0 && evaluation_.files.text_of(path) != nullptr) {
                return path.lexically_normal();
            }
        }
        return std::nullopt;
    }

    /// The project's own module for another library is read only if it may touch the toolkit or all commands.
    void find_with_module(const std::string& name) {
        const std::optional<fs::path> path = module_named(name);
        const std::string text = path ? lowercase(plain(*evaluation_.files.text_of(*path))) : "";
        if (evaluation_.mentions_toolkit(text) || contains(text, "add_definitions") || contains(text, "add_compile_")) {
            run_file(*path);
        }
    }

    void include(const std::vector<Text>& arguments, Origin at) {
        const std::string name = plain(arguments[0]);
        const bool is_known = unknown_in(arguments[0]) == 0;
        const fs::path path = module_named(name).value_or((targets_.folder() / name).lexically_normal());
        if (is_known && run_file(path)) {
            return;
        }
        if (is_known && name.starts_with("Find") && !contains(name, "/") &&
            !evaluation_.is_listed("cmake_harmless_modules", name)) {
            run_call("find_package", {literal(name.substr(4))}, at);
        } else if (name == "CTest") {
            variables_.set_cached("BUILD_TESTING", literal("ON"), CMakeVariables::Force::no);
        } else if (!evaluation_.is_listed("cmake_harmless_modules", name) &&
                   (!is_known || !contains(name, ".") || std::ranges::count(arguments, "OPTIONAL", plain) == 0)) {
            evaluation_.lose_track(at, is_known ? "what " + name + " holds" : "which file this includes");
        }
    }

    void add_subdirectory(const std::vector<Text>& arguments, Origin at) {
        const fs::path folder = (targets_.folder() / plain(arguments[0]) / "").lexically_normal().parent_path();
        const Doubt hidden = unknown_in(arguments[0]);
        const Text* const text = hidden == 0 ? evaluation_.files.text_of(folder / "CMakeLists.txt") : nullptr;
        if (hidden != 0 && !is_foreign(hidden)) {
            evaluation_.lose_sources(at);
        } else if (text == nullptr || (is_vendored(folder.lexically_relative(evaluation_.files.root())) &&
                                       !evaluation_.mentions_toolkit(plain(*text)) &&
                                       evaluation_.files.matches(folder, "*.cu", Depth::tree).empty())) {
            // A submodule, or a copy of another library.
            run_call("fetchcontent_makeavailable", {literal("library")}, at);
        } else {
            const bool is_listed = std::ranges::count(arguments, "EXCLUDE_FROM_ALL", plain) == 0;
            evaluation_.under(doubt_in(arguments[0]), [&] {
                variables_.in_scope([&] {
                    run_folder(folder, is_listed ? CMakeTargets::Listing::in_all : CMakeTargets::Listing::on_request);
                });
            });
        }
    }

    void configure_file(const std::vector<Text>& arguments, Origin at) {
        const Text* const text = is_header(plain(arguments[1]))
                                     ? evaluation_.files.text_of(targets_.folder() / plain(arguments[0]))
                                     : nullptr;
        evaluation_.note_file_work(targets_.folder(), {&arguments[1], plain(arguments[1]).starts_with('/') ? 1U : 0U},
                                   at);
        const bool is_foreign_input = is_foreign(unknown_in(arguments[0]));
        evaluation_.build.generated.push_back({fs::path(plain(arguments[1])).filename(), evaluation_.files.place_of(at),
                                               text != nullptr    ? std::optional(plain(*text))
                                               : is_foreign_input ? std::optional("")
                                                                  : std::nullopt});
    }

    void run_call(const std::string& name, const std::vector<Text>& arguments, Origin at) {
        const std::string first = arguments.empty() ? "" : plain(arguments[0]);
        if (const auto function = functions_.find(name); function != functions_.end()) {
            call_function(Function(function->second), arguments, at);
        } else if (name == "return" || name == "break" || name == "continue") {
            evaluation_.leave(name == "return" ? Exit::scope : name == "break" ? Exit::loop : Exit::iteration);
        } else if (name == "include" && !arguments.empty()) {
            evaluation_.under(is_filled(arguments[0]).doubt, [&] { include(arguments, at); });
        } else if (name == "add_subdirectory" && !arguments.empty()) {
            add_subdirectory(arguments, at);
        } else if (name == "configure_file" && arguments.size() > 1) {
            configure_file(arguments, at);
        } else if (name == "fetchcontent_declare" && std::ranges::count(arguments, "SOURCE_DIR", plain) > 0) {
            evaluation_.lose_sources(at);
        } else if (name == "message") {
            if (first == "FATAL_ERROR" || first == "SEND_ERROR") {
                evaluation_.stop(at, plain(joined(std::span(arguments).subspan(1), "")));
            }
        } else if ((name == "cmake_minimum_required" || name == "cmake_policy") && arguments.size() > 1 &&
                   first != "GET") {
            const std::string version = plain(arguments[1]);
            variables_.bind(first == "SET" ? "<policy>" + version : "<policies>",
                            first == "SET"
                                ? arguments.back()
                                : literal(version.substr(contains(version, "...") ? version.find("...") + 3 : 0)));
        } else if (!run_variable_command(variables_, name, arguments, at) &&
                   !targets_.run_command(name, arguments, at) &&
                   !run_finding_command(variables_, targets_, name, arguments, at,
                                        [this](const std::string& module) { find_with_module(module); }) &&
                   !evaluation_.is_listed("cmake_harmless_commands", name)) {
            evaluation_.lose_track(at, "what " + name + "() does");
        }
    }

    Evaluation& evaluation_;
    CMakeVariables variables_;
    CMakeTargets targets_;
    std::map<const Text*, std::vector<CMakeCall>> parsed_;
    std::map<std::string, Function> functions_;
};

} // namespace

void read_cmake(Evaluation& evaluation, const fs::path& file, const Settings& cache) {
    CMake(evaluation).run(file.parent_path(), cache);
}

} // namespace gpucompat::reading
