#include "judge/guards/suspects.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpucompat {
namespace {

constexpr std::pair<std::string_view, std::string_view> opposites[] = {
    {"<", ">="}, {">=", "<"}, {">", "<="}, {"<=", ">"}};

/// The `12, 4` of a call such as AT_LEAST(12, 4) that gives the test its constant.
std::optional<CodeRange> release_arguments(const VersionTest& test) {
    for (const TokenRef literal : test.literals) {
        const SourceFile& file = *literal.file;
        const std::size_t at = literal.token;
        if (file.spelling(at - 1) == "(" && file.spelling(at + 1) == "," &&
            (file.spelling(at + 3) == ")" || file.spelling(at + 3) == ",") &&
            file.tokens()[at + 2].kind == TokenKind::number) {
            return CodeRange{&file, at, at + 3};
        }
    }
    return std::nullopt;
}

/// The number for which the test changes its answer between the release `before` and the release `from`.
std::optional<long long> number_between(Scenarios& scenarios, const VersionTest& test, Release before, Release from) {
    const bool is_past = test.relation == ">" || test.relation == "<=";
    if (!test.encoding) {
        return scenarios.on(is_past ? before : from).value_of(test.macro, no_index);
    }
    const VersionMacro& encoding = *test.encoding;
    if (is_past) {
        return encoding.has_patch ? encoding.value_on(from) - 1 : encoding.value_on(before);
    }
    return encoding.value_on(from);
}

std::vector<MacroRewrite> moved_thresholds(Scenarios& scenarios, const VersionTest& test, Release before,
                                           Release from) {
    std::vector<MacroRewrite> rewrites;
    if (const std::optional<CodeRange> arguments = release_arguments(test)) {
        for (const Release named : {from, before}) {
            rewrites.push_back({*arguments, fmt::format("{}, {}", named.major, named.minor)});
        }
    }
    if (const std::optional<long long> number = number_between(scenarios, test, before, from)) {
        // A named constant may serve other tests too, so the test's own text is tried first.
        if (!has_parameters(scenarios.text(), test.number_text)) {
            rewrites.push_back({test.number_text, std::to_string(*number)});
        } else if (const std::optional<MacroRewrite> rewrite = with_number(test, *number, scenarios.text())) {
            rewrites.push_back(*rewrite);
        }
    }
    return rewrites;
}

bool mends(Scenarios& scenarios, const MacroRewrite& rewrite, TokenRef site, Activity wanted, const ReleaseSet& run) {
    const bool is_wanted = wanted == Activity::compiled;
    bool is_ever_active = false;
    for (const Release release : scenarios.releases()) {
        const std::unique_ptr<Replay> replay = scenarios.replay(release, rewrite);
        if (run.contains(release) ? replay->is_active(site) != is_wanted
                                  : !same_branches(*replay, scenarios.on(release))) {
            return false;
        }
        is_ever_active = is_ever_active || replay->is_active(site);
    }
    return is_ever_active;
}

/// Whether the site is active on `bad` releases alone, and with the rewrite on the others alone.
bool inverts(Scenarios& scenarios, const MacroRewrite& rewrite, TokenRef site, const ReleaseSet& bad) {
    return std::ranges::all_of(scenarios.releases(), [&](Release release) {
        return scenarios.on(release).is_active(site) == bad.contains(release) &&
               scenarios.replay(release, rewrite)->is_active(site) != bad.contains(release);
    });
}

} // namespace

std::optional<Suspect> misplaced_threshold(Scenarios& scenarios, const std::vector<VersionTest>& tests, TokenRef site,
                                           Activity wanted, const ReleaseSet& bad, Release release) {
    const ReleaseSet& all = scenarios.releases();
    auto first = all.find(release);
    auto end = first;
    while (first != all.begin() && bad.contains(*std::prev(first))) {
        --first;
    }
    while (end != all.end() && bad.contains(*end)) {
        ++end;
    }
    const ReleaseSet run(first, end);
    for (const VersionTest& test : tests) {
        const std::string_view op = test.operator_site.spelling();
        const auto opposite = std::ranges::find(opposites, op, &std::pair<std::string_view, std::string_view>::first);
        if (opposite == std::end(opposites)) {
            continue;
        }
        const auto suspect = [&](MacroRewrite rewrite) {
            return Suspect{.kind = GuardFaultKind::threshold, .macro = test.macro, .rewrite = std::move(rewrite)};
        };
        for (const auto& boundary : {end, first}) {
            if (boundary == all.begin() || boundary == all.end()) {
                continue;
            }
            for (const MacroRewrite& rewrite : moved_thresholds(scenarios, test, *std::prev(boundary), *boundary)) {
                if (mends(scenarios, rewrite, site, wanted, run)) {
                    return suspect(rewrite);
                }
            }
        }
        const CodeRange text = test.text();
        const std::size_t at = test.operator_site.token;
        const MacroRewrite flipped = {text, fmt::format("{} {} {}", text.file->joined(text.first, at), opposite->second,
                                                        text.file->joined(at + 1, text.end))};
        if (wanted == Activity::skipped && !has_parameters(scenarios.text(), text) && bad.size() < all.size() &&
            inverts(scenarios, flipped, site, bad)) {
            return suspect(flipped);
        }
    }
    return std::nullopt;
}

} // namespace gpucompat
