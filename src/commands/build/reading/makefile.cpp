#include "base/io/file.h"
#include "base/io/resource.h"
#include "base/syntax/text.h"
#include "commands/build/reading/make_rules.h"
#include "knowledge/rules/conventions.h"

#include <algorithm>
#include <utility>

namespace gpucompat::reading {

std::size_t find_outside_brackets(TextView text, std::string_view wanted) {
    int depth = 0;
    for (std::size_t i = 0; i < text.size(); ++i) {
        const char c = text[i].c;
        if (depth == 0 && wanted.find(c) != std::string_view::npos) {
            return i;
        }
        depth = std::max(0, depth + (c == '(' || c == '{' ? 1 : c == ')' || c == '}' ? -1 : 0));
    }
    return text.size();
}

TextView after_blanks(TextView text) {
    return {std::ranges::find_if(text, [](const Letter& l) { return l.c != ' ' && l.c != '\t'; }), text.end()};
}

std::vector<Text> logical_lines(TextView text) {
    std::vector<Text> lines(1);
    for (std::size_t i = 0; i < text.size(); ++i) {
        Text& line = lines.back();
        if (text[i].c == '\\' && i + 1 < text.size() && text[i + 1].c == '\n') {
            for (++i; i + 1 < text.size() && (text[i + 1].c == ' ' || text[i + 1].c == '\t');) {
                ++i;
            }
            while (line.size() > 1 && line.back().c == ' ') {
                line.pop_back();
            }
            line.push_back({' '});
        } else if (text[i].c == '\n') {
            lines.emplace_back();
        } else {
            line.push_back(text[i]);
        }
    }
    return lines;
}

Text without_make_comment(TextView line) {
    std::size_t end = 0;
    while ((end += find_outside_brackets(line.subspan(end), "#")) < line.size() && end > 0 && line[end - 1].c == '\\') {
        ++end;
    }
    return substituted(line.first(end), literal("\\#"), literal("#"));
}

std::pair<std::string, TextView> first_word_of(TextView line) {
    line = after_blanks(line);
    const auto end =
        std::ranges::find_if(line, [](const Letter& l) { return l.c == ' ' || l.c == '\t' || l.c == '('; });
    return {plain({line.begin(), end}), after_blanks({end, line.end()})};
}

std::optional<MakeAssignment> as_assignment(TextView line) {
    const std::size_t at = find_outside_brackets(line, ":=");
    const std::string rest = plain(line.subspan(at).first(std::min<std::size_t>(line.size() - at, 3)));
    const std::size_t equals = rest.find_first_not_of(':');
    if (equals == std::string::npos || rest[equals] != '=') {
        return std::nullopt;
    }
    const std::size_t start = at > 0 && contains("?+!", {&line[at - 1].c, 1}) && equals == 0 ? at - 1 : at;
    return MakeAssignment{copied(stripped(line.first(start))), plain(line.subspan(start, at + equals + 1 - start)),
                          copied(after_blanks(line.subspan(at + equals + 1)))};
}

namespace {

class Makefile {
public:
    using Source = MakeVariables::Source;

    Makefile(Evaluation& evaluation, const fs::path& file, const MakeArguments& arguments)
        : evaluation_(evaluation), folder_(file.parent_path()), arguments_(arguments),
          variables_(evaluation, folder_, [this](const Text& text) { read_text(text); }) {}

    void run(const Text& text) {
        for (const auto& [name, value] : arguments_.environment) {
            variables_.all[name] = {value, true, Source::environment};
            exported_.insert(name);
        }
        for (const auto& [name, value] : arguments_.overrides) {
            variables_.all[name] = {value, false, Source::command_line};
        }
        variables_.all["MAKECMDGOALS"] = {joined(arguments_.goals, " "), true};
        read_text(text);
        const std::vector<Text> goals = arguments_.goals.empty() ? default_goal() : arguments_.goals;
        read_text(literal(resource("make-built-ins.mk")));
        add_suffix_rules();
        for (const MakeRule& rule : rules_) {
            const std::string name = rule.targets.empty() ? "" : plain(rule.targets[0]);
            if (!name.empty() && classify_switch(name, evaluation_.platform) >= SwitchName::platform) {
                evaluation_.possible_switches.insert({"", name});
            }
        }
        // A recipe may add rules with $(eval).
        follow_rules(evaluation_, variables_, folder_, std::vector(rules_), goals, [this] { return handed_down(); });
    }

private:
    MakeArguments handed_down() {
        MakeArguments inherited = {.overrides = arguments_.overrides};
        for (const std::string& name : exported_) {
            if (variables_.all.contains(name) && !name.starts_with("MAKE")) {
                inherited.environment[name] = variables_.value_of(name, 0);
            }
        }
        return inherited;
    }

    std::vector<Text> default_goal() {
        if (variables_.all.contains(".DEFAULT_GOAL")) {
            return make_words(variables_.value_of(".DEFAULT_GOAL", 0));
        }
        std::vector<Text> goals;
        for (const MakeRule& rule : rules_) {
            const std::string name = rule.targets.empty() || rule.sets_variable ? "." : plain(rule.targets[0]);
            if ((!name.starts_with('.') || contains(name, "/")) && !contains(name, "%")) {
                goals.push_back(doubted(rule.targets[0], goals.empty() ? rule.doubt : doubt_in(goals[0])));
                if (rule.doubt == 0) {
                    break;
                }
            }
        }
        return goals;
    }

    /// `.cu.o:` is a pattern rule if .SUFFIXES lists both. Make's own rules are written so too.
    void add_suffix_rules() {
        std::vector<std::string> suffixes = {".o", ".c", ".cc", ".C", ".cpp"};
        for (const MakeRule& rule : rules_) {
            if (plain(joined(rule.targets, " ")) == ".SUFFIXES") {
                suffixes.resize(rule.prerequisites.empty() ? 0 : suffixes.size());
                std::ranges::transform(rule.prerequisites, std::back_inserter(suffixes), plain);
            }
        }
        for (MakeRule& rule : rules_) {
            const std::string name = plain(joined(rule.targets, " "));
            const std::size_t second = std::min(name.find('.', 1), name.size());
            if (std::ranges::count(suffixes, name.substr(0, second)) > 0 &&
                (second == name.size() || std::ranges::count(suffixes, name.substr(second)) > 0)) {
                rule.targets = {literal('%' + name.substr(second))};
                rule.prerequisites = {literal('%' + name.substr(0, second))};
            }
        }
    }

    void read_text(const Text& text) {
        const std::vector<Text> lines = logical_lines(text);
        const std::optional<std::size_t> outside = std::exchange(open_rule_, std::nullopt);
        for (std::size_t i = 0; i < lines.size(); ++i) {
            read_block(lines, i, true);
        }
        open_rule_ = outside;
    }

    /// Up to the `else` or `endif` that ends the block.
    void read_block(const std::vector<Text>& lines, std::size_t& i, bool is_taken) {
        for (; i < lines.size(); ++i) {
            if (!lines[i].empty() && lines[i][0].c == '\t' && open_rule_) {
                if (is_taken && !stripped(lines[i]).empty()) {
                    rules_[*open_rule_].recipe.emplace_back(lines[i])[0].doubt = evaluation_.doubt();
                }
                continue;
            }
            const Text line = without_make_comment(lines[i]);
            const auto [word, rest] = first_word_of(line);
            if (word == "else" || word == "endif") {
                return;
            }
            if (is_one_of(word, {"ifeq", "ifneq", "ifdef", "ifndef"})) {
                evaluation_.nested([&] { read_conditional(lines, i, is_taken); });
            } else if (word == "define") {
                read_definition(lines, i, rest, is_taken);
            } else if (is_taken && !stripped(line).empty()) {
                open_rule_.reset();
                read_line(line, Source::file);
            }
        }
    }

    void read_conditional(const std::vector<Text>& lines, std::size_t& i, bool is_taken) {
        Branches branches(evaluation_);
        for (Text test = without_make_comment(lines[i]); i < lines.size();) {
            const Origin at = origin_of(stripped(lines[i++]));
            if (!is_taken || !branches.take(at, [&] { return decide(test); }, [&] { read_block(lines, i, true); })) {
                read_block(lines, i, false);
            }
            const Text end = i < lines.size() ? without_make_comment(lines[i]) : Text();
            if (first_word_of(end).first != "else") {
                return;
            }
            test = copied(first_word_of(end).second);
        }
    }

    Truth decide(TextView test) {
        const auto [word, rest] = first_word_of(stripped(test));
        const Origin at = origin_of(test);
        if (rest.empty()) {
            return {true, word.empty() ? 0 : at};
        }
        if (word.ends_with("def")) {
            const Text name = variables_.expand(rest);
            const MakeVariables::Variable* const variable = variables_.find(plain(name), at);
            const Truth defined = doubt_in(name) != 0   ? Truth{true, at}
                                  : variable != nullptr ? is_filled(variable->value)
                                                        : Truth();
            return word == "ifdef" ? defined : !defined;
        }
        TextView left = rest.subspan(1);
        TextView right;
        if (rest[0].c == '(') {
            const TextView inside = left.first(find_outside_brackets(left, ")"));
            const std::size_t comma = find_outside_brackets(inside, ",");
            const TextView first = stripped(inside.first(comma));
            left = first.empty() ? first : TextView(inside.begin(), first.end());
            right = after_blanks(inside.subspan(std::min(comma + 1, inside.size())));
        } else {
            const auto end = std::ranges::find(left, rest[0].c, &Letter::c);
            right = after_blanks({end == left.end() ? end : end + 1, left.end()});
            if (right.size() < 2) {
                return {true, at};
            }
            right = right.subspan(1, right.size() - 2);
            left = {left.begin(), end};
        }
        evaluation_.note_constant(left);
        evaluation_.note_constant(right);
        const Truth equal = are_equal(variables_.expand(left), variables_.expand(right));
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
        const MakeAssignment change = as_assignment(head).value_or(MakeAssignment{copied(stripped(head)), "="});
        if (is_taken) {
            variables_.assign(variables_.expand(change.name), change.operation,
                              joined(std::span(lines).subspan(first, i - first), "\n"), Source::file);
        }
    }

    void read_line(TextView line, Source source) {
        const std::string word = first_word_of(line).first;
        const TextView rest = first_word_of(line).second;
        const std::optional<MakeAssignment> change = as_assignment(line);
        const Origin at = origin_of(stripped(line));
        if (change && find_outside_brackets(change->name, " \t") == change->name.size()) {
            variables_.assign(stripped(variables_.expand(change->name)), change->operation, change->value, source);
        } else if (word == "override" && change) {
            evaluation_.nested([&] { read_line(rest, Source::override); });
        } else if (word == "export" && !rest.empty() && evaluation_.doubt() == 0 &&
                   !plain(rest).starts_with("define ")) {
            const std::optional<MakeAssignment> inner = as_assignment(rest);
            std::ranges::transform(make_words(variables_.expand(inner ? TextView(inner->name) : rest)),
                                   std::inserter(exported_, exported_.end()), plain);
            if (inner) {
                evaluation_.nested([&] { read_line(rest, source); });
            }
        } else if (is_one_of(word, {"include", "-include", "sinclude"})) {
            for (const Text& name : make_words(variables_.expand(rest))) {
                include(name, word == "include", at);
            }
        } else if (word == "vpath") {
            evaluation_.lose_track(at, "where this has make search");
        } else if (const std::size_t colon = find_outside_brackets(line, ":"); colon < line.size() && !change) {
            read_rule(line.first(colon), line.subspan(colon + 1), at);
        } else if (const Text left = variables_.expand(line);
                   !stripped(left).empty() && (!is_foreign(unknown_in(left)) || stripped(left).size() > 1)) {
            evaluation_.lose_track(at, "what this line does");
        }
    }

    void include(const Text& name, bool is_needed, Origin at) {
        // A compiler writes these, and they only add headers to rules.
        const fs::path path = folder_ / plain(name);
        if (evaluation_.is_listed("dependency_files", plain(name)) &&
            (evaluation_.files.text_of(path) == nullptr || !contains(plain(*evaluation_.files.text_of(path)), "="))) {
            return;
        }
        bool is_found = false;
        evaluation_.under(doubt_in(name), [&] {
            is_found = unknown_in(name) == 0 && evaluation_.in_file(path, [&](const Text& text) { read_text(text); });
        });
        const bool has_rule = !is_found && std::ranges::any_of(rules_, [&](const MakeRule& rule) {
            return std::ranges::count(rule.targets, plain(name), plain) > 0;
        });
        if (!is_found && (is_needed || has_rule || evaluation_.build.generates(path) || doubt_in(name) != 0 ||
                          !is_within(path.lexically_normal(), evaluation_.files.root()))) {
            evaluation_.lose_track(at,
                                   doubt_in(name) != 0 ? "which file this includes" : "what " + plain(name) + " holds");
        } else if (!is_found) {
            absent_includes_.insert(plain(name));
        }
    }

    void read_rule(TextView targets, TextView rest, Origin at) {
        const bool has_two_colons = !rest.empty() && rest[0].c == ':';
        rest = rest.subspan(has_two_colons ? 1 : 0);
        const std::size_t semicolon = find_outside_brackets(rest, ";");
        const bool sets_variable = as_assignment(rest.first(semicolon)).has_value();
        MakeRule rule = {.targets = make_words(variables_.expand(targets)),
                         .sets_variable = sets_variable,
                         .is_understood = !has_two_colons && !sets_variable,
                         .at = at,
                         .doubt = evaluation_.doubt()};
        const std::string name = plain(joined(rule.targets, " "));
        if (evaluation_.is_listed("make_targets_not_read", name) || absent_includes_.contains(name)) {
            evaluation_.lose_track(at, "what this rule does");
        }
        if (!sets_variable) {
            if (semicolon < rest.size()) {
                rule.recipe.push_back(literal("\t") + rest.subspan(semicolon + 1));
            }
            rest = rest.first(semicolon);
            if (const std::size_t colon = find_outside_brackets(rest, ":"); colon < rest.size()) {
                rule.stem_pattern = plain(stripped(variables_.expand(rest.first(colon))));
                rule.stem_pattern.erase(0, rule.stem_pattern.starts_with("./") ? 2 : 0);
                rest = rest.subspan(colon + 1);
            }
            const Text names = variables_.expand(rest);
            const std::size_t bar = find_outside_brackets(names, "|");
            for (const bool is_order_only : {false, true}) {
                for (const Text& word :
                     pieces_of(is_order_only ? TextView(names).subspan(bar) : TextView(names).first(bar), " \t\n|")) {
                    add_all(is_order_only ? rule.order_only : rule.prerequisites,
                            contains(plain(word), "*") ? files_matching(evaluation_, folder_, word)
                                                       : std::vector<Text>{word});
                }
            }
            open_rule_ = rules_.size();
        }
        rules_.push_back(std::move(rule));
    }

    Evaluation& evaluation_;
    fs::path folder_;
    const MakeArguments& arguments_;
    MakeVariables variables_;
    std::vector<MakeRule> rules_;
    std::optional<std::size_t> open_rule_; ///< The one that a line with a tab is part of.
    std::set<std::string> exported_;
    std::set<std::string> absent_includes_; ///< Make would read one if a rule made it.
};

} // namespace

void read_makefile(Evaluation& evaluation, const fs::path& file, const MakeArguments& arguments) {
    evaluation.in_file(file, [&](const Text& text) { Makefile(evaluation, file, arguments).run(text); });
}

} // namespace gpucompat::reading
