#include "build/reading/compiler_words.h"
#include "build/reading/make_functions.h"
#include "build/reading/make_rules.h"
#include "build/reading/readers.h"
#include "build/reading/recipe.h"
#include "rules/build_conventions.h"
#include "rules/components.h"
#include "syntax/text.h"

#include <algorithm>

namespace gpucompat::reading {
namespace fs = std::filesystem;
namespace {

constexpr std::string_view built_in_rules = "%.o: %.c\n\t$(CC) $(CPPFLAGS) $(CFLAGS) -c $<\n"
                                            "%.o: %.cpp\n\t$(CXX) $(CPPFLAGS) $(CXXFLAGS) -c $<\n"
                                            "%.o: %.cc\n\t$(CXX) $(CPPFLAGS) $(CXXFLAGS) -c $<\n"
                                            "%: %.o\n\t$(CC) $(LDFLAGS) $^ $(LDLIBS)\n";

/// Each with its continuation lines.
std::vector<Text> logical_lines(TextView text) {
    std::vector<Text> lines(1);
    for (std::size_t i = 0; i < text.size(); ++i) {
        if (text[i].c == '\\' && i + 1 < text.size() && text[i + 1].c == '\n') {
            lines.back().push_back({' '});
            ++i;
        } else if (text[i].c == '\n') {
            lines.emplace_back();
        } else {
            lines.back().push_back(text[i]);
        }
    }
    return lines;
}

TextView without_make_comment(TextView line) {
    for (std::size_t i = 0; i < line.size(); ++i) {
        if (line[i].c == '#' && (i == 0 || line[i - 1].c != '\\')) {
            return line.first(i);
        }
    }
    return line;
}

/// The first word, and what follows it.
std::pair<std::string, TextView> first_word_of(TextView line) {
    line = stripped(line);
    const auto end =
        std::ranges::find_if(line, [](const Letter& l) { return l.c == ' ' || l.c == '\t' || l.c == '('; });
    return {plain({line.begin(), end}), stripped({end, line.end()})};
}

std::optional<TargetAssignment> as_assignment(TextView line) {
    const std::size_t at = find_outside_brackets(line, ":=");
    const std::string rest = plain(line.subspan(at).first(std::min<std::size_t>(line.size() - at, 3)));
    const std::size_t equals = rest.find_first_not_of(':');
    if (equals == std::string::npos || rest[equals] != '=') {
        return std::nullopt;
    }
    const std::size_t start = at > 0 && contains("?+!", {&line[at - 1].c, 1}) && equals == 0 ? at - 1 : at;
    return TargetAssignment{copied(stripped(line.first(start))), plain(line.subspan(start, at + equals + 1 - start)),
                            copied(stripped(line.subspan(at + equals + 1)))};
}

class Makefile {
public:
    Makefile(Evaluation& evaluation, const fs::path& file, const MakeArguments& arguments)
        : evaluation_(evaluation), folder_(file.parent_path()), arguments_(arguments),
          variables_(evaluation, folder_, [this](const Text& text) { read_text(text); }) {}

    void run(const fs::path& file) {
        for (const auto& [name, value] : arguments_.substitutions.value_or(arguments_.environment)) {
            variables_.all[name] = {value};
        }
        Settings overrides = arguments_.overrides;
        for (const auto& [name, value] : evaluation_.setup.switches) {
            overrides[name] = literal(value);
        }
        for (const auto& [name, value] : overrides) {
            variables_.all[name] = {.value = value, .source = MakeVariables::Source::command_line};
        }
        const std::size_t known = evaluation_.outcome.commands.size();
        // The scope is held while the recipes run, so that a make that starts itself ends.
        evaluation_.in_file(file, [&](const Text& text) {
            read_text(text);
            const std::vector<Text> goals = arguments_.goals.empty() ? default_goal() : arguments_.goals;
            read_text(literal(built_in_rules));
            MakeArguments inherited = {.environment = arguments_.environment, .overrides = arguments_.overrides};
            for (const auto& [name, variable] : Table(variables_.all)) {
                if (exports_all_ || exported_.contains(name)) {
                    inherited.environment[name] = variables_.value_of(name, 0);
                }
            }
            // A recipe may add rules with $(eval).
            const std::vector<MakeRule> rules = rules_;
            follow_rules(evaluation_, variables_, folder_, rules, goals,
                         [&](const RecipeLine& line) { read_recipe(evaluation_, folder_, line, inherited); });
            const auto is_for_gpu = [](const BuildCommand& command) { return command.compiler >= Compiler::nvcc; };
            if (arguments_.substitutions ||
                std::ranges::none_of(std::span(evaluation_.outcome.commands).subspan(known), is_for_gpu)) {
                add_usual_variables(origin_of(text));
            }
        });
    }

private:
    using Table = std::map<std::string, MakeVariables::Variable>;

    std::vector<Text> default_goal() {
        if (variables_.all.contains(".DEFAULT_GOAL")) {
            return make_words(variables_.value_of(".DEFAULT_GOAL", 0));
        }
        std::vector<Text> goals;
        for (const MakeRule& rule : rules_) {
            const std::string name = rule.targets.empty() || rule.assignment ? "." : plain(rule.targets[0]);
            if ((!name.starts_with('.') || contains(name, "/")) && !contains(name, "%") && !arguments_.substitutions) {
                goals.push_back(doubted(rule.targets[0], goals.empty() ? rule.doubt : doubt_in(goals[0])));
                if (rule.doubt == 0) {
                    break;
                }
            }
        }
        return arguments_.substitutions ? std::vector<Text>{literal("all")} : goals;
    }

    /// Where the recipes are elsewhere, as automake's are, the variables' names tell what they are for.
    void add_usual_variables(Origin at) {
        const BuildConventions& conventions = build_conventions();
        CompilerWords command = {.folder = folder_, .at = at, .is_on_request = true};
        const bool has_recipes = std::ranges::any_of(
            evaluation_.outcome.commands, [](const BuildCommand& each) { return each.compiler >= Compiler::nvcc; });
        for (const auto& [name, variable] : Table(variables_.all)) {
            const bool is_for_linker = !contains(name, "FLAGS") || name.starts_with("LD");
            command.compiler = is_for_linker ? Compiler::gcc : contains(name, "HIP") ? Compiler::hipcc : Compiler::nvcc;
            command.words.clear();
            if (matches_any(name, conventions.flag_variables) && (is_for_linker || !has_recipes)) {
                command.words = shell_words(variables_.value_of(name, at));
            } else if (matches_any(name, conventions.architecture_variables) && !has_recipes) {
                command.compiler = Compiler::nvcc;
                command.words = architecture_flags(variables_.value_of(name, at));
            }
            if (!command.words.empty()) {
                command.is_on_request = !is_for_linker || !arguments_.substitutions || name == "LIBS";
                add_command(evaluation_, command);
            }
        }
    }

    void read_text(const Text& text) {
        const std::vector<Text> lines = logical_lines(arguments_.substitutions ? configured(text) : text);
        const std::optional<std::size_t> outside = std::exchange(open_rule_, std::nullopt);
        for (std::size_t i = 0; i < lines.size(); ++i) {
            read_block(lines, i, true);
        }
        open_rule_ = outside;
    }

    /// With each @NAME@ replaced.
    Text configured(const Text& text) const {
        const std::string spelled = plain(text);
        Text result;
        for (std::size_t i = 0; i < text.size(); ++i) {
            const std::size_t end = spelled[i] == '@' ? end_of_name(spelled, i + 1) : i;
            if (end <= i + 1 || end == text.size() || spelled[end] != '@') {
                result.push_back(text[i]);
                continue;
            }
            const auto found = arguments_.substitutions->find(spelled.substr(i + 1, end - i - 1));
            evaluation_.spend(found != arguments_.substitutions->end() ? found->second.size() : 0);
            result += found != arguments_.substitutions->end() ? found->second : unknown(text[i].origin);
            i = end;
        }
        return result;
    }

    bool is_conditional(const std::string& word) const {
        return word == "ifeq" || word == "ifneq" || word == "ifdef" || word == "ifndef" ||
               (word == "if" && arguments_.substitutions);
    }

    /// Up to the `else` or `endif` that ends the block.
    void read_block(const std::vector<Text>& lines, std::size_t& i, bool is_taken) {
        for (; i < lines.size(); ++i) {
            if (!lines[i].empty() && lines[i][0].c == '\t' && open_rule_) {
                if (is_taken && !stripped(lines[i]).empty()) {
                    rules_[*open_rule_].recipe.push_back(doubted(copied(stripped(lines[i])), evaluation_.doubt()));
                }
                continue;
            }
            const TextView line = without_make_comment(lines[i]);
            const auto [word, rest] = first_word_of(line);
            if (word == "else" || word == "endif") {
                return;
            }
            if (is_conditional(word)) {
                evaluation_.nested([&] { read_conditional(lines, i, is_taken); });
            } else if (word == "define" ||
                       ((word == "override" || word == "export") && plain(rest).starts_with("define "))) {
                read_definition(lines, i, word == "define" ? rest : first_word_of(rest).second, is_taken);
            } else if (is_taken && !stripped(line).empty()) {
                read_line(line, MakeVariables::Source::makefile);
            }
        }
    }

    void read_conditional(const std::vector<Text>& lines, std::size_t& i, bool is_taken) {
        Branches branches(evaluation_);
        for (TextView test = without_make_comment(lines[i]); i < lines.size();) {
            const Origin at = origin_of(stripped(lines[i++]));
            if (!is_taken || !branches.take(at, [&] { return decide(test); }, [&] { read_block(lines, i, true); })) {
                read_block(lines, i, false);
            }
            const auto [word, rest] = first_word_of(i < lines.size() ? without_make_comment(lines[i]) : TextView());
            if (word != "else") {
                return;
            }
            test = rest;
        }
    }

    Truth decide(TextView test) {
        const auto [word, rest] = first_word_of(test);
        const Origin at = origin_of(test);
        if (!is_conditional(word) || rest.empty()) {
            return {true};
        }
        if (word == "if") {
            return {true, at};
        }
        if (word.ends_with("def")) {
            const Truth defined = is_filled(variables_.value_of(plain(variables_.expand(rest)), at));
            return word == "ifdef" ? defined : !defined;
        }
        std::vector<Text> sides;
        if (rest[0].c == '(') {
            const TextView inside = rest.subspan(1).first(find_outside_brackets(rest.subspan(1), ")"));
            const std::size_t comma = find_outside_brackets(inside, ",");
            sides = {copied(inside.first(comma)), copied(inside.subspan(std::min(comma + 1, inside.size())))};
        } else {
            sides = pieces_of(
                substituted(substituted(rest, literal("\"\""), literal("\" \"")), literal("''"), literal("' '")),
                "\"'");
            sides = sides.size() == 3 ? std::vector{sides[0], sides[2]} : std::vector<Text>{unknown(at), Text()};
        }
        const Text left = variables_.expand(stripped(sides[0]));
        const Text right = variables_.expand(stripped(sides[1]));
        const Truth equal = left.empty() || right.empty()
                                ? !is_filled(left + right)
                                : Truth{plain(stripped(left)) == plain(stripped(right)), doubt_in(left + right)};
        return word == "ifeq" ? equal : !equal;
    }

    void read_definition(const std::vector<Text>& lines, std::size_t& i, TextView head, bool is_taken) {
        const std::size_t first = ++i;
        for (int depth = 1; i < lines.size(); ++i) {
            const std::string word = first_word_of(lines[i]).first;
            depth += word == "define" ? 1 : word == "endef" ? -1 : 0;
            if (depth == 0) {
                break;
            }
        }
        const TargetAssignment change = as_assignment(head).value_or(TargetAssignment{copied(head), "="});
        if (is_taken) {
            variables_.assign(variables_.expand(change.name), change.operation,
                              joined(std::span(lines).subspan(first, i - first), "\n"),
                              MakeVariables::Source::makefile);
        }
    }

    void read_line(TextView line, MakeVariables::Source source) {
        open_rule_.reset();
        const auto [word, rest] = first_word_of(line);
        const std::optional<TargetAssignment> change = as_assignment(line);
        const bool is_directive = !change || plain(change->name) != word;
        if (is_directive && (word == "override" || word == "export")) {
            const std::optional<TargetAssignment> inner = as_assignment(rest);
            for (const Text& name : make_words(variables_.expand(inner ? TextView(inner->name) : rest))) {
                exported_.insert(word == "export" ? plain(name) : "");
            }
            exports_all_ |= rest.empty();
            if (inner) {
                evaluation_.nested(
                    [&] { read_line(rest, word == "override" ? MakeVariables::Source::command_line : source); });
            }
        } else if (change) {
            variables_.assign(stripped(variables_.expand(change->name)), change->operation, change->value, source);
        } else if (word == "include" || word == "-include" || word == "sinclude") {
            for (const Text& name : make_words(variables_.expand(rest))) {
                include(name, word);
            }
        } else if (word == "vpath") {
            variables_.assign(literal("VPATH"), "+=", first_word_of(rest).second, source);
        } else if (const std::size_t colon = find_outside_brackets(line, ":"); colon < line.size()) {
            read_rule(line.first(colon), line.subspan(colon + 1));
        } else {
            variables_.expand(line);
        }
    }

    void include(const Text& name, const std::string& directive) {
        bool is_found = false;
        evaluation_.under(has_unknown(name) ? 0 : doubt_in(name), [&] {
            // The folder of a Makefile is often computed, and the file beside it.
            const fs::path path = has_unknown(name) ? fs::path(plain(name)).filename() : fs::path(plain(name));
            is_found = evaluation_.in_file(folder_ / path, [&](const Text& text) { read_text(text); });
        });
        // What is generated or installed may set any variable.
        if (!is_found && directive == "include" && !plain(name).ends_with(".d")) {
            evaluation_.setup.defaults = Defaults::unknown;
        }
    }

    void read_rule(TextView targets, TextView rest) {
        rest = rest.subspan(!rest.empty() && rest[0].c == ':' ? 1 : 0);
        MakeRule rule = {
            .targets = make_words(variables_.expand(targets)), .at = origin_of(targets), .doubt = evaluation_.doubt()};
        const std::size_t semicolon = find_outside_brackets(rest, ";");
        rule.assignment = as_assignment(rest.first(semicolon));
        if (rule.assignment) {
            const std::vector<Text> words = make_words(rule.assignment->name);
            rule.assignment->name = words.empty() ? Text() : words.back();
            rules_.push_back(std::move(rule));
            return;
        }
        if (semicolon < rest.size() && !stripped(rest.subspan(semicolon + 1)).empty()) {
            rule.recipe.push_back(copied(stripped(rest.subspan(semicolon + 1))));
        }
        rest = rest.first(semicolon);
        if (const std::size_t colon = find_outside_brackets(rest, ":"); colon < rest.size()) {
            rule.stem_pattern = plain(stripped(variables_.expand(rest.first(colon))));
            rest = rest.subspan(colon + 1);
        }
        rule.prerequisites = pieces_of(variables_.expand(rest), " \t\n|");
        const std::string name = rule.targets.size() == 1 ? plain(rule.targets[0]) : "";
        exports_all_ |= name == ".EXPORT_ALL_VARIABLES";
        if (const std::size_t dot = name.rfind('.');
            name.starts_with('.') && dot > 1 && !contains(name, "/") && rule.prerequisites.empty()) {
            rule.targets = {literal('%' + name.substr(dot))};
            rule.prerequisites = {literal('%' + name.substr(0, dot))};
        }
        open_rule_ = rules_.size();
        rules_.push_back(std::move(rule));
    }

    Evaluation& evaluation_;
    fs::path folder_;
    const MakeArguments& arguments_;
    MakeVariables variables_;
    std::vector<MakeRule> rules_;
    std::optional<std::size_t> open_rule_; ///< The one that a line with a tab is part of.
    std::set<std::string> exported_;
    bool exports_all_ = false;
};

} // namespace

void read_makefile(Evaluation& evaluation, const fs::path& file, const MakeArguments& arguments) {
    const Defaults defaults = evaluation.setup.defaults;
    Makefile(evaluation, file, arguments).run(file);
    evaluation.setup.defaults = defaults;
}

} // namespace gpucompat::reading
