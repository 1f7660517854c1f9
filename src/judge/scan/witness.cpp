#include "judge/scan/passes.h"

#include "knowledge/rules/library_headers.h"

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
        keys.insert(pass.image_on(own));
    }
    std::erase_if(order,
                  [&](Release release) { return release == own || !keys.insert(pass.image_on(release)).second; });
    order.resize(std::min(order.size(), most_witnesses));
    // Real headers can differ in what the history does not know.
    for (const Release release : workspace.targets.releases_of(own.family)) {
        if (release != own && workspace.targets.toolkit_of(release) != nullptr) {
            std::erase(order, release);
            order.insert(order.begin(), release);
        }
    }
    return order;
}

bool builds_in(const Pass& witness, const OpenError& open_error, const Judgement& judgement) {
    const std::optional<TokenRef> site = site_at(witness.context, open_error.at);
    if (!site || !witness.context.is_active(open_error.at.file, open_error.at.offset)) {
        return false;
    }
    // Another error in the file could have made clang drop the line.
    return std::ranges::none_of(witness.facts.diagnostics, [&](const Diagnostic& diagnostic) {
        const SourceOffset& at = diagnostic.reached_from.value_or(diagnostic.at);
        const bool is_own = diagnostic.at.owner == Owner::project || diagnostic.is_instantiated;
        if (!is_own || !diagnostic.is_error) {
            return false;
        }
        return (diagnostic.meaning == Meaning::missing_header && !judgement.passed_over.contains(diagnostic.name)) ||
               (at.file == open_error.at.file && site->statement().contains(site->file->token_at(at.offset)));
    });
}

Finding confirmed(const Pass& pass, const Pass& witness, const OpenError& open_error) {
    Finding finding = open_error.finding;
    const std::string library = library_header_for(finding.symbol);
    const std::string header = !open_error.is_about_name() ? ""
                               : library.empty() || pass.facts.sdk_headers.contains(library)
                                   ? witness.facts.standard_headers.at(open_error.at)
                                   : library;
    const std::string other = title_of(witness.context.release);
    if (!header.empty()) {
        const Finding plain =
            pass.context.finding_at(open_error.at.file, open_error.at.offset, FindingKind::missing_include);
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

/// What a missing header costs, it costs on every release. So an error that only this one has is its own, unless that
/// header may have declared the name, or the other release has errors that hide it.
void compare(const Pass& pass, const Pass& other, Judgement& judgement) {
    const bool hides_nothing = std::ranges::all_of(other.facts.diagnostics, [&](const Diagnostic& diagnostic) {
        return !diagnostic.is_error || diagnostic.at.owner != Owner::project ||
               std::ranges::count(pass.facts.diagnostics, diagnostic.at, &Diagnostic::at) > 0;
    });
    for (OpenError& open_error : std::exchange(judgement.open_errors, {})) {
        const bool builds = hides_nothing && builds_in(other, open_error, judgement);
        open_error.is_about_sdk |= builds;
        if (builds && open_error.meaning != Meaning::missing_name && open_error.meaning != Meaning::redefinition &&
            open_error.meaning != Meaning::directive) {
            judgement.findings.push_back(open_error.finding);
            judgement.findings.back().details.push_back("this line builds on " + title_of(other.context.release));
            pass.guards.blame_guard(judgement.findings.back());
        } else {
            judgement.open_errors.push_back(std::move(open_error));
        }
    }
}

} // namespace

void seek_witnesses(const Workspace& workspace, const Pass& pass, const Passes& made, Passes& witnesses,
                    Judgement& judgement) {
    for (const std::unique_ptr<Pass>& other : made) {
        if (judgement.trust == Trust::partial && other->context.release != pass.context.release &&
            other->parsed.architecture.empty() == pass.parsed.architecture.empty()) {
            compare(pass, *other, judgement);
        }
    }
    // A missing header may supply any name, and most of its echoes are not worth a parse.
    const auto is_asked = [&](const OpenError& open_error) {
        return judgement.trust != Trust::partial || open_error.is_about_change;
    };
    const auto is_settled = [&] { return std::ranges::none_of(judgement.open_errors, is_asked); };
    if (is_settled()) {
        return;
    }
    for (const Release release : candidates(workspace, pass)) {
        const std::string architecture = pass.architecture_on(release);
        const auto is_wanted = [&](const std::unique_ptr<Pass>& each) {
            return each->context.release == release && each->parsed.architecture == architecture;
        };
        if (std::ranges::none_of(made, is_wanted) && std::ranges::none_of(witnesses, is_wanted)) {
            witnesses.push_back(std::make_unique<Pass>(
                workspace, workspace.targets.headers_for(release, workspace.unit), architecture));
        }
        const Pass& witness =
            **std::ranges::find_if(std::ranges::any_of(made, is_wanted) ? made : witnesses, is_wanted);
        const auto built = std::ranges::stable_partition(judgement.open_errors, [&](const OpenError& open_error) {
            return !is_asked(open_error) || !builds_in(witness, open_error, judgement);
        });
        // Only a plain parse tells which header gave a name.
        std::vector<SourceOffset> questions(built.size());
        std::ranges::transform(built, questions.begin(), &OpenError::at);
        std::optional<Pass> asked;
        if (std::ranges::any_of(built, &OpenError::is_about_name)) {
            asked.emplace(workspace, witness.headers, architecture, questions);
        }
        for (const OpenError& open_error : built) {
            judgement.findings.push_back(confirmed(pass, asked ? *asked : witness, open_error));
        }
        judgement.open_errors.erase(built.begin(), built.end());
        if (is_settled()) {
            return;
        }
    }
}

} // namespace gpucompat
