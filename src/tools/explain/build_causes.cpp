#include "knowledge/rules/dating.h"
#include "tools/explain/cause.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpucompat {
namespace {

ReleaseSet all_but(const Inquiry& inquiry, Family family, const ReleaseSet& releases) {
    ReleaseSet rest = inquiry.knowledge.rules.catalog.releases(family);
    std::erase_if(rest, [&](Release release) { return releases.contains(release); });
    return rest;
}

/// For a header that the log's release has, or may have, in the folder that only nvcc searches.
std::optional<Cause> explain_moved_header(const Inquiry& inquiry, const std::string& spelled, Family family) {
    const History& history = inquiry.knowledge.rules.history;
    const ReleaseSet& known = history.catalog.releases(family);
    ReleaseSet moved;
    ReleaseSet outside;
    for (const HistoryHeader* const header : history.find_header(family, spelled)) {
        ReleaseSet& having = header->path == spelled ? outside : moved;
        std::ranges::copy_if(known, std::inserter(having, having.end()), [&](Release release) {
            return (date_header(history, *header, release).like & header->releases) != 0;
        });
    }
    const std::optional<Release> toolkit = inquiry.toolkit(family);
    if (moved.empty() || !moved.contains(std::min(toolkit.value_or(*known.rbegin()), *known.rbegin())) ||
        (!toolkit && inquiry.log.platforms.contains(Family::rocm))) {
        return std::nullopt;
    }
    Cause cause{.id = "moved header",
                .symbols = {'<' + spelled + '>'},
                .summary = fmt::format("under include/{} since {}, which nvcc searches and the host compiler does not",
                                       cccl_folder, title_of(*moved.begin())),
                .certainty = toolkit ? Certainty::certain : Certainty::likely,
                .fails_on = moved,
                .builds_on = outside,
                .steps = {inquiry.knowledge.log_rules.advice_for(family, "").not_found}};
    inquiry.add_migrations(cause, spelled, family, FindingKind::header);
    return cause;
}

} // namespace

std::optional<Cause> explain_fault(const Inquiry& inquiry, const LogMessage& message) {
    const KnownFault& fault = inquiry.knowledge.log_rules.faults[message.fault];
    if (fault.platform && !inquiry.log.platforms.contains(*fault.platform)) {
        return std::nullopt;
    }
    Cause cause{.id = fault.id,
                .symbols = {message.name},
                .summary = fault.summary,
                .certainty = fault.certainty,
                .steps = fault.advice};
    ReleaseSet builds_on = fault.builds_on;
    if (const std::optional<ReleaseSet> with = inquiry.knowledge.rules.catalog.releases_with_architecture(message.name);
        with && !with->empty()) {
        builds_on = *with;
        cause.id += ' ' + message.name;
        cause.details = {fmt::format("The compiler takes {} on {}.", message.name, inquiry.knowledge.describe(*with))};
    }
    if (!builds_on.empty()) {
        const std::optional<Release> toolkit = inquiry.toolkit(builds_on.begin()->family);
        if (fault.certainty == Certainty::likely && toolkit && builds_on.contains(*toolkit)) {
            return std::nullopt;
        }
        cause.builds_on = builds_on;
        cause.fails_on = all_but(inquiry, builds_on.begin()->family, builds_on);
    }
    ReleaseSet takes_no_newer;
    ReleaseSet takes_newer;
    for (const auto& [release, gcc] : inquiry.knowledge.log_rules.newest_gcc) {
        if (message.expected && gcc >= *message.expected) {
            (gcc == *message.expected ? takes_no_newer : takes_newer).insert(release);
        }
    }
    if (!takes_no_newer.empty()) {
        cause.fails_on = takes_no_newer;
        cause.details.push_back(
            fmt::format("This toolkit takes GCC {0} at most (-ccbin g++-{0}). A newer GCC needs {1}.",
                        *message.expected, inquiry.knowledge.describe(takes_newer)));
    }
    return cause;
}

std::optional<Cause> explain_flag(const Inquiry& inquiry, const LogMessage& message) {
    const Catalog& catalog = inquiry.knowledge.rules.catalog;
    const bool is_architecture = message.kind == MessageKind::architecture;
    const std::optional<ReleaseSet> with = is_architecture ? catalog.releases_with_architecture(message.name)
                                                           : catalog.releases_with_standard(message.name);
    Cause cause{.id = "flag " + message.name, .symbols = {message.name}};
    const std::string change = is_architecture ? "Take it out of the build's list of architectures (-arch, -gencode, "
                                                 "CMAKE_CUDA_ARCHITECTURES or TORCH_CUDA_ARCH_LIST)"
                                               : "Ask for an older standard (-std, or CMAKE_CUDA_STANDARD)";
    if (!with || with->empty()) {
        cause.summary = fmt::format("refused by nvcc; no release of {} takes it",
                                    inquiry.knowledge.describe(catalog.releases(Family::cuda)));
        cause.steps = {change + '.'};
    } else {
        cause.builds_on = with;
        cause.fails_on = all_but(inquiry, Family::cuda, *with);
        const std::optional<Release> toolkit = inquiry.toolkit(Family::cuda);
        const auto dropped = cause.fails_on->upper_bound(*with->rbegin());
        cause.summary = dropped == cause.fails_on->end() || (toolkit && *toolkit < *with->begin())
                            ? "needs the nvcc of " + title_of(*with->begin())
                            : "dropped from nvcc in " + title_of(*dropped);
        cause.steps = {fmt::format("{}, or build with {}.", change, inquiry.knowledge.describe(*with))};
        if (cause.fails_on->empty()) {
            cause.fails_on.reset(); // The toolkit is older than any known one.
        }
        if (toolkit && with->contains(*toolkit)) {
            cause.details.push_back(
                fmt::format("The log shows {}, which takes it, so another nvcc has run.", title_of(*toolkit)));
        }
    }
    cause.steps.emplace_back("`gpucompat doctor .` finds the lines of the build files that set it.");
    return cause;
}

std::optional<Cause> explain_header(const Inquiry& inquiry, const LogMessage& message) {
    const History& history = inquiry.knowledge.rules.history;
    const std::optional<Family> family = history.family_of_header(message.name);
    if (!family) {
        return std::nullopt;
    }
    const ReleaseSet with = history.releases_with_header(message.name);
    ReleaseSet without = all_but(inquiry, *family, with);
    std::erase_if(without, [&](Release release) {
        return history.presence_of_header(message.name, release) != Presence::absent;
    });
    const std::optional<Release> toolkit = inquiry.toolkit(*family);
    if (std::optional<Cause> moved = explain_moved_header(inquiry, message.name, *family)) {
        return moved;
    }
    Cause cause{.symbols = {'<' + message.name + '>'}};
    if (with.empty() || without.empty() || (toolkit && with.contains(*toolkit))) {
        cause.summary = fmt::format("part of {}, but not on the include path, or not installed", title_of(*family));
        cause.certainty = Certainty::likely;
    } else {
        const auto gone = without.upper_bound(*with.rbegin());
        cause.summary = gone == without.end() ? "added in " + title_of(*with.begin()) : "removed in " + title_of(*gone);
        cause.certainty = toolkit ? Certainty::certain : Certainty::likely;
        cause.fails_on = without;
        cause.builds_on = with;
        cause.steps = {fmt::format("Build with {}.", inquiry.knowledge.describe(with))};
    }
    cause.id = cause.summary;
    inquiry.add_migrations(cause, message.name, *family, FindingKind::header);
    if (cause.certainty == Certainty::likely) {
        cause.steps.push_back(inquiry.knowledge.log_rules.advice_for(*family, "").not_found);
    }
    return cause;
}

std::optional<Cause> explain_symbol(const Inquiry& inquiry, const LogMessage& message) {
    const std::string& name = inquiry.sdk_name(message.name);
    if (name.empty()) {
        return std::nullopt;
    }
    const Declaration form = inquiry.newest_form(name);
    const ComponentAdvice advice = inquiry.knowledge.log_rules.advice_for(form.family, form.component);
    const ReleaseSet with = releases_linking(inquiry, message.name, name);
    if (advice.library.empty() || with.empty() || form.kind != EntityKind::function) {
        return std::nullopt;
    }
    Cause cause{.symbols = {message.name}, .certainty = Certainty::likely};
    if (inquiry.misses_basics(message, form)) {
        cause.summary = "in a library that is not linked";
        cause.steps = {fmt::format("Link with {}, after the files that use it.", advice.library)};
    } else {
        const bool is_new = *with.begin() > *inquiry.knowledge.rules.catalog.releases(form.family).begin();
        cause.summary =
            is_new ? fmt::format("came with {}, and the library in use is from another release than the headers",
                                 title_of(*with.begin()))
                   : "gone from the library in use, which is newer than the headers";
        cause.details = {fmt::format("The headers of {} refer to {}.", inquiry.knowledge.describe(with), message.name)};
        cause.steps = {advice.outdated, fmt::format("If it is not linked at all, add {}.", advice.library),
                       "`gpucompat inspect FILE` gives the oldest release for what a built file imports, and the copy "
                       "that the loader finds."};
    }
    cause.id = form.component + cause.summary;
    return cause;
}

} // namespace gpucompat
