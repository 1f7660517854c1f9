#include "base/syntax/text.h"
#include "judge/analysis/findings.h"
#include "knowledge/rules/compilers.h"
#include "knowledge/rules/header_structure.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

namespace gpucompat {
namespace {

/// The least __CUDA_ARCH__ that the conditions over a declaration ask for, or 0.
int least_architecture_of(const HistoryEntry& entry, const HeaderStructure& structure) {
    constexpr std::string_view test = "__CUDA_ARCH__>=";
    int least = 0;
    for (std::size_t i = structure.branch_at(entry.line); i != 0; i = structure.branches[i].parent) {
        const HeaderStructure::Branch& branch = structure.branches[i];
        const std::string condition = replaced(branch.test->text, " ", "");
        if (const std::size_t at = condition.find(test); at != std::string::npos && !branch.is_else) {
            least = std::max(least, static_cast<int>(std::strtol(&condition[at + test.size()], nullptr, 10)));
        }
    }
    return least;
}

/// Whether the declaration has a parameter of a type that clang could not convert an argument from.
bool takes_refused_argument(const HistoryEntry& entry, const Diagnostic& diagnostic) {
    return std::ranges::any_of(diagnostic.notes, [&](const DiagnosticNote& note) {
        return std::ranges::any_of(note.refused_type,
                                   [&](const std::string& type) { return contains(entry.text, '(' + type); });
    });
}

} // namespace

std::optional<Finding> blame_architecture(const UnitParse& parsed, const Diagnostic& diagnostic, TokenRef site) {
    const Context& context = parsed.context;
    const History& history = context.rules.history;
    const int value = cuda_arch_value(parsed.architecture);
    const bool is_call = diagnostic.meaning == Meaning::call;
    if (parsed.unit.language != Language::cuda || parsed.unit.architectures.empty() || value == 0 ||
        (!is_call && diagnostic.meaning != Meaning::missing_name)) {
        return std::nullopt;
    }
    std::set<int> needed;
    for (const HistoryEntry* const entry : history.with_name(Family::cuda, diagnostic.name)) {
        const ReleaseMask release = reference_for(*entry->header, parsed.headers.platform);
        if ((entry->releases & release) != 0 && context.facts.sdk_headers.contains(entry->header->path) &&
            (!is_call || takes_refused_argument(*entry, diagnostic))) {
            needed.insert(least_architecture_of(*entry, structure_of(history, *entry->header, release)));
        }
    }
    if (needed.empty() || *needed.begin() <= value) {
        return std::nullopt;
    }
    Finding finding = finding_on(context, diagnostic, site,
                                 is_call ? FindingKind::signature : FindingKind::missing_name, diagnostic.name);
    finding.message = fmt::format("{}{} needs sm_{} or later, and the file is compiled for sm_{}", diagnostic.name,
                                  is_call ? " with these arguments" : "", *needed.begin() / 10, value / 10);
    finding.details = {
        fmt::format("leave that architecture out, or put the use under #if __CUDA_ARCH__ >= {}", *needed.begin())};
    finding.cause = fmt::format("{}{}", architecture_cause, value / 10);
    return finding;
}

} // namespace gpucompat
