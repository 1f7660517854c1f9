#include "base/syntax/text.h"
#include "knowledge/rules/dating.h"
#include "tools/explain/cause.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpucompat {

std::optional<Cause> explain_side(const Inquiry& inquiry, const LogMessage& message) {
    const std::string_view side = message.kind == MessageKind::host_only ? "device" : "host";
    Cause cause{
        .id = fmt::format("not for the {}", side),
        .symbols = {message.name},
        .summary = fmt::format("a {} function, called in {} code", side == "host" ? "device" : "host", side),
        .steps = {fmt::format(
            "Call a function that is marked __{0}__, or mark this one __host__ __device__ if it is the project's.",
            side)}};
    const std::string& name = inquiry.sdk_name(message.name);
    if (name.empty()) {
        return cause;
    }
    const History& history = inquiry.knowledge.rules.history;
    const Family family = inquiry.family_of(name);
    ReleaseSet with;
    ReleaseSet without;
    // A function with no mark is the host's.
    const auto is_for_side = [side](const HistoryEntry* function) {
        return contains(function->space.empty() ? "host" : function->space, side);
    };
    for (const Release release : history.releases_with(name, family)) {
        const bool is_callable = std::ranges::any_of(forms_on(history, name, release).entries, is_for_side);
        (is_callable ? with : without).insert(release);
    }
    if (!with.empty() && !without.empty()) {
        cause.summary += fmt::format("; the {} has it on {}", side, inquiry.knowledge.describe(with));
        cause.id = cause.summary;
        cause.fails_on = without;
        cause.builds_on = with;
        cause.steps = {
            fmt::format("Build with {}, or keep the call out of {} code.", inquiry.knowledge.describe(with), side)};
        inquiry.add_migrations(cause, name, family, FindingKind::execution_space);
    }
    return cause;
}

} // namespace gpucompat
