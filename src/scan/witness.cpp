#include "scan/witness.h"

#include "rules/diagnostic_rules.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpucompat {
namespace {

constexpr std::size_t most_witnesses = 4;

/// One extracted release for each different way in which the unit can be seen. The two ends come first, as they differ
/// the most.
std::vector<Release> candidates(const Workspace& workspace, const Pass& pass) {
    const Release own = pass.context.release;
    const ReleaseSet extracted = workspace.rules.history.extracted_releases(own.family);
    std::vector<Release> order(extracted.rbegin(), extracted.rend());
    std::rotate(order.begin() + 1, order.end() - 1, order.end());
    std::set<std::uint64_t> keys;
    if (own <= order.front()) {
        keys.insert(pass.image_on(own).key);
    }
    std::erase_if(order,
                  [&](Release release) { return release == own || !keys.insert(pass.image_on(release).key).second; });
    order.resize(std::min(order.size(), most_witnesses));
    return order;
}

bool builds_in(const Pass& witness, const OpenError& doubt) {
    const std::optional<TokenSite> site = site_at(witness.context, doubt.at);
    if (!site || !witness.context.is_active(doubt.at.file, doubt.at.offset)) {
        return false;
    }
    // Another error in the file could have made clang drop the line.
    return std::ranges::none_of(witness.facts.diagnostics, [&](const Diagnostic& diagnostic) {
        const Spot& at = diagnostic.reached_from.value_or(diagnostic.at);
        const bool is_own = diagnostic.at.owner == Owner::project || diagnostic.is_instantiated;
        return is_own && weight_for(diagnostic, witness.trial.unit) == Weight::error &&
               (read_diagnostic(diagnostic).meaning == Meaning::missing_header ||
                (at.file == doubt.at.file && site->statement().holds(site->file->token_at(at.offset))));
    });
}

Finding confirmed(const Pass& pass, const Pass& witness, const OpenError& doubt) {
    Finding finding = doubt.finding;
    const std::string header = witness.facts.standard_headers.at(doubt.at);
    const std::string other = title_of(witness.context.release);
    if (doubt.is_about_name && !header.empty()) {
        const Finding plain = pass.context.finding_at(doubt.at.file, doubt.at.offset, FindingKind::missing_include);
        finding.kind = plain.kind;
        finding.rule = plain.rule;
        finding.needed_header = header;
        finding.message = fmt::format(
            "{} needs #include <{}>, which the SDK's headers do not bring in on every release", finding.symbol, header);
        finding.details.push_back(fmt::format("those of {} include it", other));
    } else {
        finding.details.push_back(fmt::format("this line builds on {}", other));
    }
    pass.guards.blame_guard(finding);
    return finding;
}

} // namespace

void seek_witnesses(const Workspace& workspace, const Pass& pass, Judgement& verdict) {
    if (verdict.doubts.empty()) {
        return;
    }
    std::vector<Spot> questions(verdict.doubts.size());
    std::ranges::transform(verdict.doubts, questions.begin(), &OpenError::at);
    for (const Release release : candidates(workspace, pass)) {
        const Pass witness(workspace, workspace.targets.headers_for(release, Evidence::predicted, workspace.unit),
                           pass.architecture_on(release), questions);
        std::erase_if(verdict.doubts, [&](const OpenError& doubt) {
            const bool builds = builds_in(witness, doubt);
            if (builds) {
                verdict.findings.push_back(confirmed(pass, witness, doubt));
            }
            return builds;
        });
        if (verdict.doubts.empty()) {
            return;
        }
    }
}

} // namespace gpucompat
