#include "base/syntax/pattern.h"
#include "base/syntax/text.h"
#include "commands/build/reading/shell.h"

#include <algorithm>
#include <sstream>

namespace gpucompat::reading {
namespace fs = std::filesystem;
namespace {

using Arguments = std::vector<std::string>;

/// What a filter prints for a line, with its line ends. Nothing if that is not known.
using Printed = std::optional<std::string>;

/// The letters of the options, each with its value if it is among `valued`. The other arguments stay.
std::map<char, std::string> take_options(Arguments& arguments, std::string_view valued) {
    std::map<char, std::string> options;
    while (!arguments.empty() && arguments[0].size() > 1 && arguments[0][0] == '-') {
        const std::string word = arguments[0];
        arguments.erase(arguments.begin());
        for (std::size_t i = 1; i < word.size(); ++i) {
            if (options[word[i]]; contains(valued, {&word[i], 1})) {
                const bool takes_next = i + 1 == word.size() && !arguments.empty();
                options[word[i]] = takes_next ? arguments[0] : word.substr(i + 1);
                arguments.erase(arguments.begin(), arguments.begin() + (takes_next ? 1 : 0));
                break;
            }
        }
    }
    return options;
}

bool has_only(const std::map<char, std::string>& options, std::string_view letters) {
    return std::ranges::all_of(options, [&](const auto& option) { return contains(letters, {&option.first, 1}); });
}

Printed grep(Arguments arguments, std::string line) {
    const std::map<char, std::string> options = take_options(arguments, "");
    if (arguments.size() != 1 || !has_only(options, "oEP")) {
        return std::nullopt;
    }
    const Syntax syntax = options.contains('P')   ? Syntax::perl
                          : options.contains('E') ? Syntax::extended
                                                  : Syntax::basic;
    std::string pattern = arguments[0];
    if (syntax == Syntax::perl && pattern.starts_with("(?<=") && contains(pattern, ")")) {
        pattern = pattern.replace(pattern.find(')'), 1, "\\K").substr(4);
    }
    const bool drops_start = syntax == Syntax::perl && contains(pattern, "\\K");
    pattern = drops_start ? '(' + replaced(pattern, "\\K", ")") : pattern;
    for (std::string output;;) {
        const std::optional<Arguments> match = first_match(pattern, syntax, line);
        if (!match || match->empty() || !options.contains('o')) {
            return !match ? std::nullopt : Printed(match->empty() ? output : line + '\n');
        }
        if ((*match)[1].empty() || pattern.starts_with('^')) {
            return std::nullopt;
        }
        output += (*match)[1].substr(drops_start ? (*match)[2].size() : 0) + '\n';
        line = match->back();
    }
}

Printed sed(Arguments arguments, std::string line) {
    const std::map<char, std::string> options = take_options(arguments, "");
    std::erase(arguments, "-e");
    std::string output;
    for (const std::string& script : arguments) {
        Arguments parts(1);
        for (std::size_t i = 2; i < script.size(); ++i) {
            script[i] == script[1] ? parts.emplace_back() : parts.back() += script[i];
        }
        if (!has_only(options, "nEre") || !script.starts_with('s') || parts.size() != 3 || parts[0].ends_with('\\') ||
            contains(parts[1], "&") || parts[2].find_first_not_of("gp") != std::string::npos) {
            return std::nullopt;
        }
        const Syntax syntax = options.contains('E') || options.contains('r') ? Syntax::extended : Syntax::basic;
        std::string done;
        bool has_changed = false;
        for (bool goes_on = true; goes_on;) {
            const std::optional<Arguments> match = first_match(parts[0], syntax, line);
            if (!match || (!match->empty() && (*match)[1].empty() && contains(parts[2], "g"))) {
                return std::nullopt;
            }
            done += match->empty() ? "" : match->front() + with_groups(parts[1], *match);
            line = match->empty() ? line : match->back();
            has_changed |= !match->empty();
            goes_on = !match->empty() && contains(parts[2], "g") && !parts[0].starts_with('^') && !line.empty();
        }
        line.insert(0, done);
        output += has_changed && contains(parts[2], "p") ? line + '\n' : "";
    }
    return options.contains('n') ? output : output + line + '\n';
}

std::string field_of(const std::string& line, char separator, std::size_t number) {
    std::istringstream stream(line);
    std::string field;
    while (number-- > 0) {
        field.clear();
        separator == '\0' ? stream >> field : std::getline(stream, field, separator);
    }
    return field;
}

Printed cut(Arguments arguments, const std::string& line) {
    std::map<char, std::string> options = take_options(arguments, "dfc");
    const bool is_by_letter = options.contains('c');
    const std::string list = options[is_by_letter ? 'c' : 'f'];
    const std::size_t sign = list.find_first_of("-,");
    const std::size_t first = number_in(list.substr(0, sign)).value_or(0);
    const std::size_t last = list.ends_with('-') ? line.size() : number_in(list.substr(sign + 1)).value_or(0);
    if (!arguments.empty() || !has_only(options, "dfc") || first == 0 || (last == 0 && !line.empty()) ||
        (contains(list, ",") && last != first + 1) || (!is_by_letter && options['d'].size() != 1)) {
        return std::nullopt;
    }
    if (is_by_letter || !contains(line, options['d'])) {
        return (is_by_letter ? line.substr(std::min(first - 1, line.size()), last + 1 - first) : line) + '\n';
    }
    Arguments fields;
    for (std::size_t i = first; i <= last && std::cmp_less_equal(i - 1, std::ranges::count(line, options['d'][0]));
         ++i) {
        fields.push_back(field_of(line, options['d'][0], i));
    }
    return join(fields, options['d']) + '\n';
}

Printed awk(Arguments arguments, const std::string& line) {
    std::map<char, std::string> options = take_options(arguments, "F");
    const Arguments program =
        first_match(R"(^ *(/([^/]*)/)? *\{ *print +\$([1-9]);? *\} *$)", Syntax::extended, join(arguments, "\n"))
            .value_or(Arguments());
    const std::optional<Arguments> match =
        program.empty() ? std::nullopt : first_match(program[3], Syntax::extended, line);
    if (!match || !has_only(options, "F") || options['F'].size() > 1) {
        return std::nullopt;
    }
    return match->empty() ? ""
                          : field_of(line, options['F'] == " " ? '\0' : options['F'][0], std::stoul(program[4])) + '\n';
}

std::optional<bool> compare(const Arguments& sides) {
    static const std::map<std::string, std::string> orders = {
        {"-lt", "<"}, {"-le", "<="}, {"-gt", ">"}, {"-ge", ">="}, {"-eq", "="}, {"-ne", "<>"}, {"<", "<"},
        {"<=", "<="}, {">", ">"},    {">=", ">="}, {"=", "="},    {"==", "="},  {"!=", "<>"}};
    const auto is_number = [](const std::string& text) { return number_in(replaced(text, ".", "")).has_value(); };
    if (sides.size() != 3 || !orders.contains(sides[1]) || !is_number(sides[0]) || !is_number(sides[2])) {
        return std::nullopt;
    }
    const double difference = std::strtod(sides[0].c_str(), nullptr) - std::strtod(sides[2].c_str(), nullptr);
    return contains(orders.at(sides[1]), difference < 0 ? "<" : difference > 0 ? ">" : "=");
}

std::optional<ProgramResult> filtered(const std::string& program, const Arguments& arguments,
                                      const std::string& input) {
    Arguments lines;
    std::istringstream stream(input);
    for (std::string line; std::getline(stream, line);) {
        lines.push_back(line);
    }
    const std::string options = replaced(join(arguments, ""), "-", "");
    const auto is_older = [](const std::string& a, const std::string& b) { return std::is_lt(compare_versions(a, b)); };
    if (program == "sort" && is_one_of(options, {"CV", "VC"})) {
        return ProgramResult{{}, std::ranges::is_sorted(lines, is_older)};
    }
    if ((program == "head" || program == "tail") && is_one_of(options, {"1", "n1"})) {
        return ProgramResult{literal(lines.empty() ? "" : (program == "head" ? lines.front() : lines.back()) + '\n')};
    }
    std::string output;
    if (program == "tr" && arguments.size() == 2 && arguments[0] == "-d" &&
        arguments[1].find_first_of("-[\\") == std::string::npos) {
        std::ranges::copy_if(input, std::back_inserter(output),
                             [&](char c) { return !contains(arguments[1], {&c, 1}); });
        return ProgramResult{literal(output)};
    }
    for (const std::string& line : lines) {
        const std::vector<std::string_view> sides = split(line, ' ');
        const std::optional<bool> holds = program == "bc" ? compare({sides.begin(), sides.end()}) : std::nullopt;
        const Printed printed = program == "grep"  ? grep(arguments, line)
                                : program == "sed" ? sed(arguments, line)
                                : program == "cut" ? cut(arguments, line)
                                : program == "awk" ? awk(arguments, line)
                                : holds            ? Printed(*holds ? "1\n" : "0\n")
                                                   : std::nullopt;
        if (!printed) {
            return std::nullopt;
        }
        output += *printed;
    }
    return lines.empty() ? std::nullopt
                         : std::optional(ProgramResult{literal(output), program != "grep" || !output.empty()});
}

} // namespace

std::optional<ProgramResult> program_result(Evaluation& evaluation, const fs::path& folder,
                                            const std::vector<Text>& words, const std::string& input) {
    const std::string program = fs::path(plain(words[0])).filename();
    const std::span<const Text> rest = std::span(words).subspan(1);
    Arguments arguments(rest.size());
    std::ranges::transform(rest, arguments.begin(), plain);
    const std::string line = join(arguments, " ");
    const auto printing = [](const std::string& text) { return ProgramResult{literal(text + '\n')}; };
    constexpr std::size_t steps_a_program = 1000;
    evaluation.spend(steps_a_program);
    if (const std::optional<Text> fact = evaluation.fact("shell", std::string(trimmed(program + ' ' + line)), 0)) {
        return ProgramResult{fact->empty() ? Text() : *fact + literal("\n"), !fact->empty()};
    }
    if (doubt_in(joined(rest, "")) != 0) {
        return std::nullopt;
    }
    if (program == "echo" && !contains(line, "\\") && !line.starts_with("-n") && !line.starts_with("-e")) {
        return ProgramResult{joined(rest, " ") + literal("\n")};
    }
    if (program == "printf" && line.starts_with(R"(%s\n )")) {
        return ProgramResult{joined(rest.subspan(1), "\n") + literal("\n")};
    }
    if (program == "pwd" || program == "true") {
        return program == "pwd" ? printing(folder) : ProgramResult();
    }
    if ((program == "dirname" || program == "realpath" || program == "readlink") && contains(line, "/") &&
        evaluation.mentions_toolkit(line)) {
        return printing(program == "dirname" ? fs::path(arguments.back()).parent_path().native() : arguments.back());
    }
    if (program == "find" && arguments.size() > 2) {
        const std::string tests = replaced(line.substr(arguments[0].size()), " -type f", "");
        const Text pattern = rest[0] + literal("/" + tests.substr(tests.rfind(' ') + 1));
        return tests.rfind(' ') == 6 && tests.starts_with(" -name *.")
                   ? std::optional(
                         ProgramResult{joined(files_matching(evaluation, folder, pattern, Depth::tree), "\n")})
                   : std::nullopt;
    }
    if (program == "test" || program == "expr" || (program == "[" && line.ends_with(" ]"))) {
        arguments.resize(arguments.size() - (program == "[" ? 1 : 0));
        // These two take no fractions, and test's = is for strings.
        const bool is_whole = !contains(line, ".") && (program == "expr") != contains(line, " -");
        const std::optional<bool> holds = is_whole ? compare(arguments) : std::nullopt;
        return holds ? std::optional(ProgramResult{literal(program != "expr" ? ""
                                                           : *holds          ? "1\n"
                                                                             : "0\n"),
                                                   *holds})
                     : std::nullopt;
    }
    return filtered(program, arguments, input);
}

} // namespace gpucompat::reading
