#include "base/syntax/text.h"
#include "tools/fix/rewrites.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpucompat::fix {
namespace {

constexpr const char* leaves_code_out = "the code under the guard is left out on the releases where it did not build";

std::vector<TextEdit> enclose(const SourceFile& file, Lines lines, const std::string& condition) {
    const std::string closing = file.text()[lines.end - 1] == '\n' ? "#endif\n" : "\n#endif\n";
    return {{lines.begin, lines.begin, with_line_ends(fmt::format("#if {}\n", condition), file, lines.begin)},
            {lines.end, lines.end, with_line_ends(closing, file, lines.begin)}};
}

std::optional<Lines> enclosing_lines(const BrokenUse& site) {
    if (site.in_macro_body()) {
        return whole_lines(site.file, site.directive().begin, site.directive().end);
    }
    const std::optional<TokenRange> statement = whole_statement(site.file, site.token);
    return statement ? guardable_lines(site.file, *statement) : std::nullopt;
}

/// Adds `condition` to the test around a use, if that test is inside the same function or class.
std::optional<TextEdit> narrow_test(const BrokenUse& site, const std::string& condition) {
    const SourceFile& file = site.file;
    const std::vector<BranchPath> open = open_branches(file, site.offset());
    if (open.empty()) {
        return std::nullopt;
    }
    const Directive& test = file.directives()[open.back().back()];
    const std::size_t block = enclosing_bracket(file, test.end_token);
    if (test.name == "else" || block == no_index || file.spelling(statement_start(file, block)) == "namespace" ||
        file.spelling(block - 2) == "extern") {
        return std::nullopt;
    }
    const std::string own = condition_text(file, test);
    const bool implies =
        !contains(condition, "||") && contains(condition + ' ', own + ' ') && !contains(condition, '!' + own);
    const TokenRange whole = {test.first_token - 1, test.end_token};
    return TextEdit{begin_of(file, whole), end_of(file, whole),
                    fmt::format("{} {}", test.name.starts_with("el") ? "elif" : "if",
                                implies ? condition : conjunction({own, condition}))};
}

} // namespace

Proposals correct_guard(const BrokenUse& site, const SourceFile& guard_file) {
    const GuardFault& fault = *site.finding.guard;
    const std::size_t at = guard_file.offset_of(fault.place.line, fault.place.column);
    // With another branch to take, the project has said what to do there. Without one, code comes or goes.
    const std::vector<BranchPath> open = open_branches(site.file, site.offset());
    // Turning a test round also changes the branch on the releases that build.
    const bool inverts = fault.kind == GuardFaultKind::threshold && fault.text.find_first_of("<>") != std::string::npos;
    const bool swaps =
        fault.kind != GuardFaultKind::narrower_declaration && !inverts &&
        std::ranges::any_of(open, [&](const BranchPath& branch) { return IfTree(site.file).has_next(branch.front()); });
    const std::string caveat = swaps ? "" : "the corrected guard changes which code is built";
    Proposals proposals;
    if (!fault.corrected.empty() && guard_file.text().substr(at).starts_with(fault.text)) {
        proposals.push_back({&guard_file, at, {{at, at + fault.text.size(), fault.corrected}}, {}, caveat});
    }
    if (fault.kind == GuardFaultKind::undefined_macro && !site.finding.needed_header.empty()) {
        proposals.push_back({&guard_file, at, {}, {include_of(site.finding.needed_header)}, caveat});
    }
    if (!fault.declared_when.empty() && !site.in_macro_body()) {
        if (const std::optional<TextEdit> edit = narrow_test(site, fault.declared_when)) {
            proposals.push_back({&site.file, site.offset(), {*edit}, {}, leaves_code_out});
        }
        if (const std::optional<Lines> lines = enclosing_lines(site)) {
            proposals.push_back(
                {&site.file, site.offset(), enclose(site.file, *lines, fault.declared_when), {}, leaves_code_out});
        }
    }
    return proposals;
}

Proposals guard_definition(const BrokenUse& site, const Rewrite& rewrite) {
    const std::optional<Lines> lines = enclosing_lines(site);
    const GuardMacro& guard = rewrite.guard;
    // The history may know the name for longer than it collides, as when it was declared for some GPUs only.
    const Release first_failing = *site.failing.begin();
    const ReleaseSet present = site.code.history.releases_with(site.finding.symbol, first_failing.family);
    const bool dated = !present.empty() && std::ranges::none_of(site.goal.targets, [&](Release release) {
        return present.contains(release) && release < first_failing;
    });
    Proposals proposals;
    for (const Release since : ReleaseSet{dated ? *present.begin() : first_failing, first_failing}) {
        if (lines && guard.values.contains(since)) {
            const std::string condition = fmt::format("{} < {}", guard.name, guard.values.at(since));
            proposals.push_back({&site.file, lines->begin, enclose(site.file, *lines, condition), {}, rewrite.caveat});
            if ((!guard.implied || site.manner == Manner::cautious) &&
                !includes_before(site.file, guard.header, lines->begin)) {
                proposals.back().preambles.push_back(include_of(guard.header));
            }
        }
    }
    return proposals;
}

Proposals add_include(const BrokenUse& site, const Rewrite& rewrite) {
    const std::string& header = site.finding.needed_header;
    if (header.empty()) {
        return {};
    }
    Preamble include = include_of(header);
    const ReleaseSet having = site.code.history.releases_with_header(header);
    const ReleaseSet checked = site.code.history.extracted_releases(site.failing.begin()->family);
    if (!having.empty() && !std::ranges::includes(having, checked)) {
        include.text = only_from(rewrite.guard, *having.begin(), include.text);
    }
    return {{&site.file, site.offset(), {}, {include}, rewrite.caveat}};
}

Proposals define_beside(const SourceFile& file, const Rewrite& rewrite) {
    Proposal proposal = {&file, 0, {}, {}, rewrite.caveat};
    for (const Directive& directive : file.directives()) {
        const std::string successor =
            directive.name == "define" ? rewrite.setting(std::string(file.spelling(directive.first_token))) : "";
        const auto defines_it = [&](const Directive& other) {
            return other.name == "define" && file.spelling(other.first_token) == successor;
        };
        if (!successor.empty() && std::ranges::none_of(file.directives(), defines_it)) {
            // The compiler's driver defines it too, so it needs a test of its own.
            const std::size_t at = whole_lines(file, directive.begin, directive.end).begin;
            const std::string lines = fmt::format("#ifndef {0}\n#define {0}\n#endif\n", successor);
            proposal.edits.push_back({at, at, with_line_ends(lines, file, at)});
        }
    }
    return proposal.edits.empty() ? Proposals() : Proposals{proposal};
}

Proposals test_beside(const BrokenUse& site, const SourceFile& file, const Rewrite& rewrite) {
    Proposal proposal = {&file, 0, {}, {}, rewrite.caveat};
    std::set<std::size_t> tests;
    for (std::size_t i = 0; i < file.tokens().size(); ++i) {
        const Token& token = file.tokens()[i];
        const std::string successor = token.directive == no_index ? "" : rewrite.setting(std::string(token.text));
        if (successor.empty()) {
            continue;
        }
        const Directive& test = file.directives()[token.directive];
        if (!contains(test.name, "if") || contains(file.joined(test.first_token, test.end_token), successor)) {
            continue;
        }
        const std::string either = fmt::format("defined({}) || defined({})", token.text, successor);
        const bool bracketed = file.spelling(i - 2) == "defined";
        const TokenRange old = {i - (bracketed ? 2 : 1), i + (bracketed ? 2 : 1)};
        const bool alone = old.first <= test.first_token && old.end == test.end_token;
        const std::string_view word = file.spelling(old.first);
        if (is_one_of(word, {"defined", "ifdef", "ifndef"})) {
            const std::string text = alone && word != "ifndef" ? either : '(' + either + ')';
            const std::string keyword = word == "ifdef" ? "if " : word == "ifndef" ? "if !" : "";
            proposal.edits.push_back({begin_of(file, old), end_of(file, old), keyword + text});
            tests.insert(token.directive);
        }
    }
    // The tests are to blame only if one of them decides whether the failing name is used or declared.
    const auto is_governed = [&](const Token& token) {
        const bool relevant =
            token.text == unqualified(site.finding.symbol) || (&file == &site.file && token.offset == site.offset());
        return relevant && std::ranges::any_of(open_branches(file, token.offset), [&](const BranchPath& branch) {
                   return std::ranges::any_of(branch, [&](std::size_t test) { return tests.contains(test); });
               });
    };
    return !tests.empty() && std::ranges::any_of(file.tokens(), is_governed) ? Proposals{proposal} : Proposals();
}

} // namespace gpucompat::fix
