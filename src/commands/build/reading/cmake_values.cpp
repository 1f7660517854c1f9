#include "base/syntax/pattern.h"
#include "base/syntax/text.h"
#include "commands/build/reading/cmake_variables.h"
#include "commands/build/reading/shell.h"
#include "commands/compdb/file_kind.h"

#include <algorithm>

namespace gpucompat::reading {
namespace fs = std::filesystem;
namespace {

/// One call of a command that computes variables. Each method returns whether it knew the form.
class VariableCommand {
public:
    VariableCommand(CMakeVariables& variables, const std::vector<Text>& arguments, Origin at)
        : variables_(variables), evaluation_(variables.evaluation), arguments_(arguments), at_(at) {}

    bool run(const std::string& name) {
        if (const std::string changed = word(name == "set" || name == "option" ? 0 : 1);
            is_one_of(name, {"set", "option", "list", "string"}) && changes_commands_unseen(changed)) {
            evaluation_.lose_track(at_, "what " + changed + " does");
        }
        const bool is_known = name == "set" || name == "unset" ? set(name == "set")
                              : name == "option"               ? option()
                              : name == "list"                 ? list()
                              : name == "string"               ? string()
                              : name == "file"                 ? file()
                              : name == "aux_source_directory" ? sources_in_folder()
                              : name == "execute_process"      ? execute_process()
                                                               : false;
        if (is_known || !evaluation_.is_listed("cmake_computing_commands", name)) {
            return is_known;
        }
        // Any name among the arguments may be an output. It has to do with the toolkit only if an input may.
        const Text all = joined(arguments_, " ");
        const bool is_about_host =
            evaluation_.is_listed("cmake_host_checks", name) && !evaluation_.mentions_toolkit(name + plain(all));
        const Doubt doubt = is_about_host || (name == "string" && is_foreign(doubt_in(all))) ? at_ | foreign_mark : at_;
        for (const Text& argument : arguments_) {
            const std::string word = plain(argument);
            if (!word.empty() && end_of_name(word, 0) == word.size()) {
                variables_.set(word, std::nullopt);
                evaluation_.under(doubt, [&] { variables_.set(word, unknown(doubt)); });
            }
        }
        return true;
    }

private:
    std::string word(std::size_t i) const { return i < arguments_.size() ? plain(arguments_[i]) : ""; }
    std::span<const Text> from(std::size_t i) const {
        return std::span(arguments_).subspan(std::min(i, arguments_.size()));
    }
    std::size_t index_of(std::string_view keyword) const {
        return static_cast<std::size_t>(std::ranges::find(arguments_, keyword, plain) - arguments_.begin());
    }

    bool changes_commands_unseen(const std::string& variable) const {
        const bool is_compiler_cache = variable.ends_with("_LAUNCHER") && arguments_.size() > 1 &&
                                       (contains(word(1), "ccache") || is_foreign(unknown_in(arguments_[1])));
        return evaluation_.is_listed("cmake_deciding_variables", variable) && !is_compiler_cache &&
               !evaluation_.is_listed("cmake_understood_variables", variable);
    }

    bool give(std::size_t i, Text value) {
        if (i >= arguments_.size() || doubt_in(arguments_[i]) != 0) {
            return false;
        }
        variables_.set(word(i), std::move(value));
        return true;
    }

    bool set(bool has_value) {
        if (arguments_.empty() || doubt_in(arguments_[0]) != 0) {
            return !arguments_.empty() && is_foreign(doubt_in(arguments_[0]));
        }
        const std::size_t cache = index_of("CACHE");
        const bool is_for_parent = word(arguments_.size() - 1) == "PARENT_SCOPE";
        const std::span<const Text> values =
            from(1).first(std::max<std::size_t>(std::min(cache, arguments_.size() - (is_for_parent ? 1 : 0)), 1) - 1);
        if (cache == arguments_.size()) {
            variables_.set(word(0), values.empty() ? std::nullopt : std::optional(joined(values, ";")),
                           is_for_parent ? 1 : 0);
        } else if (has_value || variables_.is_cached(word(0))) {
            const bool is_forced =
                !has_value || word(cache + 1) == "INTERNAL" || word(arguments_.size() - 1) == "FORCE";
            if ((is_forced || !variables_.is_cached(word(0))) && !variables_.follows("CMP0126")) {
                variables_.set(word(0), std::nullopt);
            }
            variables_.set_cached(word(0), has_value ? joined(values, ";") : unknown(at_),
                                  is_forced ? CMakeVariables::Force::yes : CMakeVariables::Force::no);
        }
        return true;
    }

    bool option() {
        if (!variables_.is_cached(word(0)) && !variables_.follows("CMP0077")) {
            variables_.set(word(0), std::nullopt);
        }
        const Truth truth = arguments_.size() > 2 ? is_on(arguments_[2]) : Truth();
        variables_.set_cached(word(0), truth.doubt != 0 ? unknown(truth.doubt) : literal(truth.holds ? "ON" : "OFF"),
                              CMakeVariables::Force::no);
        return true;
    }

    bool list() {
        const std::string verb = word(0);
        if (verb == "APPEND" && arguments_.size() > 1 && doubt_in(arguments_[1]) == 0) {
            if (arguments_.size() > 2) {
                variables_.append(word(1), joined(from(2), ";"), ";", at_);
            }
            return true;
        }
        const Text whole = variables_.get(word(1), at_);
        std::vector<Text> items = cmake_list(whole);
        evaluation_.spend(whole.size());
        std::set<std::string> seen;
        if (verb == "REMOVE_DUPLICATES") {
            std::erase_if(items,
                          [&](const Text& item) { return doubt_in(item) == 0 && !seen.insert(plain(item)).second; });
        } else if (verb == "SORT" && arguments_.size() == 2) {
            std::ranges::stable_sort(items, {}, plain);
        } else if (verb == "REMOVE_ITEM" && doubt_in(joined(from(2), "")) == 0) {
            std::ranges::transform(from(2), std::inserter(seen, seen.end()), plain);
            std::erase_if(items, [&](const Text& item) { return seen.contains(plain(item)); });
        } else {
            return is_one_of(verb, {"LENGTH", "GET", "FIND", "JOIN"}) && give(arguments_.size() - 1, unknown(at_));
        }
        return whole.empty() && items.empty() ? true : give(1, joined(items, ";"));
    }

    bool string() {
        const std::string verb = word(0);
        if (verb == "APPEND" && arguments_.size() > 1 && doubt_in(arguments_[1]) == 0) {
            variables_.append(word(1), joined(from(2), ""), "", at_);
            return true;
        }
        if (verb == "REPLACE" && arguments_.size() > 3) {
            return give(3, substituted(joined(from(4), ""), arguments_[1], arguments_[2]));
        }
        if (is_one_of(verb, {"STRIP", "TOUPPER", "TOLOWER"}) && arguments_.size() == 3) {
            Text text = copied(verb == "STRIP" ? stripped(arguments_[1]) : arguments_[1]);
            for (Letter& letter : verb == "STRIP" ? std::span<Letter>() : text) {
                const int c = static_cast<unsigned char>(letter.c);
                letter.c = static_cast<char>(verb == "TOUPPER" ? std::toupper(c) : std::tolower(c));
            }
            return give(2, std::move(text));
        }
        // Regular expressions only take the toolkit's version apart. What a build file writes would lose its place.
        const std::size_t output = word(1) == "MATCH" ? 3 : 4;
        const Text input = joined(from(output + 1), "");
        const auto match =
            verb == "REGEX" && is_one_of(word(1), {"MATCH", "REPLACE"}) && origin_of(input) == 0 && doubt_in(input) == 0
                ? first_match(word(2), Syntax::extended, plain(input))
                : std::nullopt;
        if (!match || (output == 4 && !match->empty() && !match->back().empty())) {
            return false;
        }
        for (std::size_t i = 1; i + 1 < match->size(); ++i) {
            variables_.set("CMAKE_MATCH_" + std::to_string(i - 1), literal((*match)[i]));
        }
        return give(output, match->empty()
                                ? (output == 3 ? Text() : input)
                                : literal(output == 3 ? (*match)[1] : match->front() + with_groups(word(3), *match)));
    }

    bool file() {
        const fs::path folder = plain(variables_.get("CMAKE_CURRENT_SOURCE_DIR", at_));
        if (word(0) != "GLOB" && word(0) != "GLOB_RECURSE") {
            const bool writes = is_one_of(word(0), {"WRITE", "APPEND", "GENERATE", "CONFIGURE", "DOWNLOAD"});
            if (writes || is_one_of(word(0), {"COPY", "COPY_FILE", "INSTALL", "CREATE_LINK", "RENAME", "REMOVE"})) {
                evaluation_.note_file_work(folder, writes ? from(1).first(arguments_.size() > 1 ? 1 : 0) : from(1),
                                           at_);
            }
            for (const Text& argument :
                 writes ? from(1).first(std::min<std::size_t>(arguments_.size() - 1, 2)) : from(arguments_.size())) {
                evaluation_.build.generated.push_back(
                    {fs::path(plain(argument)).filename(), evaluation_.files.place_of(at_)});
            }
            return false;
        }
        std::vector<Text> names;
        for (std::size_t i = 2; i < arguments_.size(); ++i) {
            if (!is_one_of(word(i), {"CONFIGURE_DEPENDS", "LIST_DIRECTORIES"})) {
                const bool is_absolute = word(i).starts_with('/') || word(i).starts_with(unknown_letter);
                add_all(names, files_matching(evaluation_, folder,
                                              literal(is_absolute ? "" : folder.native() + '/') + arguments_[i],
                                              word(0) == "GLOB" ? Depth::folder : Depth::tree));
            }
        }
        return give(1, index_of("RELATIVE") < arguments_.size() ? unknown(at_) : joined(names, ";"));
    }

    bool sources_in_folder() {
        std::vector<Text> names = files_matching(evaluation_, plain(variables_.get("CMAKE_CURRENT_SOURCE_DIR", at_)),
                                                 joined(from(0).first(arguments_.size() / 2), "") + literal("/*"));
        std::erase_if(names, [](const Text& name) { return unknown_in(name) == 0 && !source_language(plain(name)); });
        return arguments_.size() == 2 && give(1, variables_.get(word(1), at_) + literal(";") + joined(names, ";"));
    }

    bool execute_process() {
        const auto is_keyword = [](const Text& text) {
            return text.size() > 6 && plain(text).find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ_") == std::string::npos;
        };
        const std::vector<Text> words(from(1).begin(), std::ranges::find_if(from(1), is_keyword));
        if (word(0) != "COMMAND" || words.empty() || std::ranges::count(arguments_, "COMMAND", plain) > 1) {
            return false;
        }
        // One whose output is not taken is there for what it changes.
        if (index_of("OUTPUT_VARIABLE") == arguments_.size() && !evaluation_.is_listed("foreign_programs", word(1)) &&
            !is_foreign(doubt_in(words[0])) && !contains(plain(joined(words, " ")), "make_directory")) {
            evaluation_.changed_tree = at_;
        }
        const Text output =
            program_output(evaluation_, plain(variables_.get("CMAKE_CURRENT_SOURCE_DIR", at_)), words, at_);
        give(index_of("OUTPUT_VARIABLE") + 1,
             index_of("OUTPUT_STRIP_TRAILING_WHITESPACE") < arguments_.size() ? copied(stripped(output)) : output);
        give(index_of("RESULT_VARIABLE") + 1, doubt_in(output) != 0 || output.empty()
                                                  ? unknown(graver(doubt_in(output), at_ | foreign_mark))
                                                  : literal("0"));
        give(index_of("ERROR_VARIABLE") + 1, unknown(at_));
        return true;
    }

    CMakeVariables& variables_;
    Evaluation& evaluation_;
    const std::vector<Text>& arguments_;
    Origin at_;
};

} // namespace

bool run_variable_command(CMakeVariables& variables, const std::string& name, const std::vector<Text>& arguments,
                          Origin at) {
    return VariableCommand(variables, arguments, at).run(name);
}

} // namespace gpucompat::reading
