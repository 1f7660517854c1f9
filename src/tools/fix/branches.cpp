#include "tools/fix/branches.h"

#include "base/syntax/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

namespace gpucompat::fix {
namespace {

constexpr std::ptrdiff_t most_guards_a_name = 2;
constexpr unsigned most_guarded_lines = 6;

/// A set of a rewrite's forms, by their positions.
using FormSet = unsigned;

bool still_builds(const Form& original, const BrokenUse& site, Release release) {
    const bool deprecated = site.finding.kind == FindingKind::deprecated && release >= *site.failing.begin();
    return original.on.contains(release) && !site.failing.contains(release) && !deprecated;
}

/// For each release that matters, the forms that build on it.
struct Coverage {
    std::map<Release, FormSet> forms;
    ReleaseSet needed;
};

Coverage coverage_of(const BrokenUse& site, const Rewrite& rewrite, const Form& original, FormSet safe) {
    const Family family = site.failing.begin()->family;
    const bool portable = site.goal.portability == Portability::keep_releases;
    const ReleaseSet checked = site.code.history.extracted_releases(family);
    ReleaseSet known = site.goal.rules.catalog.releases(family);
    std::ranges::copy_if(site.goal.targets, std::inserter(known, known.end()),
                         [&](Release release) { return release.family == family; });
    Coverage coverage;
    for (const Release release : known) {
        FormSet& forms = coverage.forms[release];
        for (std::size_t i = 0; i < rewrite.forms.size(); ++i) {
            const Form& form = rewrite.forms[i];
            forms |= (&form == &original ? still_builds(form, site, release) : form.on.contains(release)) ? 1U << i : 0;
        }
        const bool kept = site.goal.targets.contains(release) || (portable && checked.contains(release));
        // Newer releases are served too where that risks nothing, so that the next upgrade needs no second patch.
        const bool ahead = portable && !coverage.needed.empty() && (forms & safe) != 0;
        if (site.failing.contains(release) || (kept && still_builds(original, site, release)) || ahead) {
            coverage.needed.insert(release);
        }
    }
    return coverage;
}

} // namespace

bool explains_failure(const Form& form, const BrokenUse& site) {
    if (form.text.empty() || !form.declaration.empty() || !form.includes.empty()) {
        return false;
    }
    const auto builds = [&](Release release) { return form.on.contains(release); };
    // Forms of one function look alike, so only where they fail tells them apart.
    return site.finding.kind == FindingKind::deprecated ||
           (site.finding.kind == FindingKind::signature ? std::ranges::none_of(site.failing, builds)
                                                        : !std::ranges::all_of(site.failing, builds));
}

std::optional<Branches> Branches::choose(const BrokenUse& site, const Rewrite& rewrite, const Form& original) {
    const FormSet own = 1U << (&original - rewrite.forms.data());
    FormSet safe = own;
    for (std::size_t i = 0; i < rewrite.forms.size(); ++i) {
        safe |= rewrite.forms[i].caveat.empty() ? 1U << i : 0;
    }
    const Coverage coverage = coverage_of(site, rewrite, original, safe);
    const auto cost = [&](FormSet set) { return std::tuple((set & ~safe) != 0, std::popcount(set), (set & own) == 0); };
    FormSet best = 0;
    for (FormSet set = 1; set < 1U << rewrite.forms.size(); ++set) {
        const auto served = [&](Release release) { return (coverage.forms.at(release) & set) != 0; };
        if (std::ranges::all_of(coverage.needed, served) && (best == 0 || cost(set) < cost(best))) {
            best = set;
        }
    }
    if (best == 0 || (site.goal.portability == Portability::targets_only && std::popcount(best) > 1)) {
        return std::nullopt;
    }
    Branches result;
    result.rewrite_ = &rewrite;
    result.original_ = &original;
    for (const auto& [release, forms] : coverage.forms) {
        const FormSet usable = (forms & best & own) != 0 ? own : forms & best;
        const Form* const form =
            usable == 0 ? nullptr : &rewrite.forms[static_cast<unsigned>(std::countr_zero(usable))];
        if (form == nullptr || (!result.branches_.empty() && result.branches_.front().form == form)) {
            continue;
        }
        if (release <= *coverage.needed.begin()) {
            result.branches_ = {{form, 0}};
        } else if (rewrite.guard.values.contains(release)) {
            result.branches_.insert(result.branches_.begin(), {form, rewrite.guard.values.at(release)});
        } else {
            return std::nullopt;
        }
    }
    if (site.audience != Audience::sdk && site.goal.portability == Portability::keep_releases &&
        !original.on.is_empty()) {
        result.spare_other_builds(site);
    }
    return result;
}

void Branches::spare_other_builds(const BrokenUse& site) {
    const Form& oldest = *branches_.back().form;
    const SourceFile spelling("", oldest.text);
    const auto is_ported = [&](const Token& token) {
        return token.text == "NULL" || site.code.sdk_declarations(token.text).empty() ||
               !site.code.definitions(site.file, token.text).empty();
    };
    if (is_plain() && !oldest.text.empty() && oldest.includes.empty() && oldest.declaration.empty() &&
        (site.audience == Audience::any_includer ||
         // No #define tells whether another backend has a member, or means the same by it.
         (rewrite_->edit != EditKind::read && std::ranges::all_of(spelling.tokens(), is_ported)))) {
        return;
    }
    spares_other_builds_ = true;
    if (&oldest != original_) {
        const auto first = rewrite_->guard.values.find(oldest.on.first);
        branches_.back().least = first != rewrite_->guard.values.end() ? first->second : 0;
        branches_.push_back({original_, 0});
    }
}

std::string Branches::at_least(long long value) const {
    const std::string& macro = rewrite_->guard.name;
    return !spares_other_builds_ ? fmt::format("{} >= {}", macro, value)
           : value == 0          ? fmt::format("defined({})", macro)
                                 : fmt::format("defined({0}) && {0} >= {1}", macro, value);
}

bool Branches::every(const std::function<bool(const Form&)>& test) const {
    return std::ranges::all_of(branches_, [&](const Branch& branch) { return test(*branch.form); });
}

std::string Branches::opening(std::size_t index) const {
    if (index + 1 == branches_.size()) {
        return "#else\n";
    }
    return fmt::format("#{} {}\n", index == 0 ? "if" : "elif", at_least(branches_[index].least));
}

std::string Branches::guarded(const Writer& write) const {
    if (is_plain()) {
        return write(*branches_.front().form);
    }
    std::string lines;
    for (std::size_t i = 0; i < branches_.size(); ++i) {
        lines += opening(i) + write(*branches_[i].form);
    }
    return lines + "#endif\n";
}

std::string Branches::only_in(std::size_t index, const std::string& lines) const {
    std::vector<std::string> bounds;
    if (index + 1 < branches_.size()) {
        bounds.push_back(at_least(branches_[index].least));
    }
    if (index > 0) {
        bounds.push_back(fmt::format("{} < {}", rewrite_->guard.name, branches_[index - 1].least));
    }
    return bounds.empty() ? lines : fmt::format("#if {}\n{}#endif\n", conjunction(bounds), lines);
}

Proposal Branches::proposal(const BrokenUse& site) const {
    Proposal result = {&site.file, site.offset(), {}, {}, rewrite_->caveat};
    const GuardMacro& guard = rewrite_->guard;
    const bool follows_include = std::ranges::any_of(site.file.directives(), [&](const Directive& directive) {
        return directive.name == "include" && directive.end < site.offset();
    });
    if (spares_other_builds_ && site.audience == Audience::port &&
        !site.code.definitions(site.file, guard.name).empty()) {
        result.add_caveat(
            fmt::format("the project defines {} itself, so another backend may take the new code", guard.name));
    }
    // A macro's body is only expanded later, so what it names need not be declared where it stands.
    const bool doubtful = site.manner == Manner::cautious || (site.in_macro_body() && !follows_include);
    const bool unimplied = !guard.implied || rewrite_->edit == EditKind::header;
    const bool includes_guard = spares_other_builds_ ? site.manner == Manner::cautious : doubtful || unimplied;
    if (!is_plain() && includes_guard && !guard.header.empty() &&
        !includes_before(site.file, guard.header, site.offset())) {
        result.preambles.push_back(include_of(guard.header));
    }
    for (std::size_t i = 0; i < branches_.size(); ++i) {
        const Form& form = *branches_[i].form;
        for (const std::string& header : form.includes) {
            if (!includes_before(site.file, header, site.offset())) {
                result.preambles.push_back({Preamble::Role::include, only_in(i, include_of(header).text), ""});
            }
        }
        if (!form.declaration.empty()) {
            result.preambles.push_back({Preamble::Role::declaration, only_in(i, form.declaration + '\n'), ""});
        }
        if (&form != original_) {
            result.add_caveat(form.caveat);
        }
    }
    return result;
}

std::vector<TextEdit> Branches::guard_lines(const SourceFile& file, Lines lines,
                                            const std::function<std::vector<TextEdit>(const Form&)>& change) const {
    const std::string_view missing_end = file.text()[lines.end - 1] == '\n' ? "" : "\n";
    // The original lines stay where they are, so that their history is kept.
    std::string before;
    std::string after(missing_end);
    bool passed = false;
    for (std::size_t i = 0; i < branches_.size(); ++i) {
        std::string& part = passed ? after : before;
        part += opening(i);
        if (branches_[i].form == original_ && !passed) {
            passed = true;
        } else {
            part.append(edited(file.text(), lines.begin, lines.end, change(*branches_[i].form))).append(missing_end);
        }
    }
    if (!passed) {
        return {{lines.begin, lines.end, with_line_ends(before + "#endif\n", file, lines.begin)}};
    }
    return {{lines.begin, lines.begin, with_line_ends(before, file, lines.begin)},
            {lines.end, lines.end, with_line_ends(after + "#endif\n", file, lines.begin)}};
}

std::string only_from(const GuardMacro& guard, Release first, const std::string& lines) {
    const auto value = guard.values.find(first);
    return value == guard.values.end() ? lines
                                       : fmt::format("#if {} >= {}\n{}#endif\n", guard.name, value->second, lines);
}

std::optional<Lines> statement_to_guard(const BrokenUse& site) {
    const SourceFile& file = site.file;
    std::optional<TokenRange> statement = simple_statement(file, site.token);
    // The only use in a file may be in the condition of a block.
    const std::size_t first = statement_start(file, site.token);
    const std::size_t close =
        is_one_of(file.spelling(first), {"if", "switch", "while"}) ? file.matching_bracket(first + 1) : no_index;
    if (!statement && site.neighbours.empty() && close != no_index && close > site.token) {
        statement = {first, close + 1};
        statement->end += !guardable_lines(file, *statement) && file.spelling(close + 1) == "{" ? 1 : 0;
    }
    const auto same_name = [&](std::size_t other) { return file.spelling(other) == file.spelling(site.token); };
    if (!statement || site.manner == Manner::cautious || site.in_macro_body() ||
        std::ranges::count_if(site.neighbours, same_name) >= most_guards_a_name ||
        std::ranges::any_of(site.neighbours, [&](std::size_t other) { return statement->contains(other); }) ||
        file.line_of(end_of(file, *statement)) - file.line_of(begin_of(file, *statement)) >= most_guarded_lines) {
        return std::nullopt;
    }
    return guardable_lines(file, *statement);
}

} // namespace gpucompat::fix
