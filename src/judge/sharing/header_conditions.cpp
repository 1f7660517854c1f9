#include "judge/sharing/header_conditions.h"

#include "base/io/digest.h"
#include "base/syntax/condition.h"
#include "base/syntax/text.h"
#include "frontend/parse/invocation.h"

#include <algorithm>
#include <utility>

namespace gpucompat {
namespace {

/// The macros that the release's compiler and the command define by flags.
Definitions flagged_macros(const UnitParse& parsed, Release release, std::string_view architecture) {
    // Under a library, the compiler is the same for all its releases.
    const Release platform = platform_of(release.family) == release.family ? release : parsed.context.release;
    return definitions_in(clang_arguments(parsed.unit, {release, platform}, architecture));
}

} // namespace

HeaderConditions::HeaderConditions(const UnitParse& parsed, const std::set<std::string_view>& touched)
    : parsed_(parsed), history_(parsed.context.rules.history), touched_(touched),
      own_flags_(flagged_macros(parsed, parsed.context.release, parsed.architecture)),
      release_(parsed.context.release) {}

void HeaderConditions::turn_to(Release release, std::string_view architecture) {
    release_ = release;
    current_.clear();
    changed_.clear();
    const Definitions flags = flagged_macros(parsed_, release, architecture);
    for (const auto& [name, definition] : own_flags_) {
        if (!flags.contains(name)) {
            changed_.emplace(name, std::nullopt);
        }
    }
    for (const auto& [name, definition] : flags) {
        if (const auto own = own_flags_.find(name); own == own_flags_.end() || own->second != definition) {
            changed_.emplace(name, ' ' + definition);
        }
    }
}

Liveness HeaderConditions::of_branch(const HistoryHeader& header, ReleaseMask reference, std::size_t branch) {
    const HeaderStructure& structure = structure_of(history_, header, reference);
    Liveness liveness;
    for (; branch != 0 && !liveness.is_dead; branch = structure.branches[branch].parent) {
        const HeaderStructure::Branch& own = structure.branches[branch];
        const Outcome& outcome = outcome_of({own.test, reference});
        if (asking_ != nullptr) {
            asking_->asked.insert(outcome.asked.begin(), outcome.asked.end());
        }
        liveness.is_dead = outcome.holds == own.is_else;
        liveness.open_conditions +=
            outcome.holds ? 0 : hash_of(replaced(own.test->text, " ", "") + (own.is_else ? "!" : ""));
    }
    return liveness;
}

Liveness HeaderConditions::of_entry(const HistoryEntry& entry, ReleaseMask reference) {
    return of_branch(*entry.header, reference, structure_of(history_, *entry.header, reference).branch_at(entry.line));
}

const HeaderConditions::Outcome& HeaderConditions::outcome_of(const Test& test) {
    const auto lasts = [this](const Outcome& outcome) {
        return std::ranges::none_of(outcome.asked, [this](std::string_view name) { return changed_.contains(name); });
    };
    if (const auto known = lasting_.find(test); known != lasting_.end() && lasts(known->second)) {
        return known->second;
    }
    // A test that comes to depend on itself finds this, undecided.
    const auto [slot, is_new] = current_.try_emplace(test);
    if (!is_new) {
        return slot->second;
    }
    Outcome outcome;
    Outcome* const outer = std::exchange(asking_, &outcome);
    bool is_known = true;
    const Expansion expansion = expand_macros(macro_tokens(test.first->text), [&](std::string_view name) {
        outcome.asked.insert(*names_.emplace(name).first);
        const std::optional<const Macro*> macro = macro_at(name, test);
        is_known = is_known && macro;
        return macro.value_or(nullptr);
    });
    asking_ = outer;
    outcome.holds = is_known && expansion.is_complete ? Condition(expansion).holds() : std::nullopt;
    if (lasts(outcome)) {
        lasting_.emplace(test, outcome);
    }
    return slot->second = std::move(outcome);
}

const Macro* HeaderConditions::parsed(std::string_view definition) {
    const auto [slot, is_new] = macros_.try_emplace(std::string(definition));
    if (is_new) {
        slot->second = parse_macro(slot->first);
    }
    return &slot->second;
}

std::optional<const Macro*> HeaderConditions::macro_at(std::string_view name, const Test& test) {
    const Facts& facts = parsed_.context.facts;
    if (touched_.contains(name) || std::ranges::binary_search(facts.system_macros, hash_of(name)) ||
        name.starts_with("__has_") || name.starts_with("__is_")) {
        return std::nullopt;
    }
    if (const auto changed = changed_.find(name); changed != changed_.end()) {
        return changed->second ? parsed(*changed->second) : nullptr;
    }
    const VersionMacro* const version = history_.catalog.version_macro(name);
    if (version != nullptr && version->source != MacroSource::compiler) {
        return std::nullopt;
    }
    if (const auto given = facts.command_macros.find(name); given != facts.command_macros.end()) {
        return parsed(given->second);
    }
    const HistoryHeader& header = *test.first->header;
    const HistoryEntry* definition = nullptr;
    for (const HistoryEntry* const entry : history_.with_name(release_.family, name)) {
        // What the header defines further down, as it does its include guard, is not defined yet.
        const bool is_own = entry->header == &header;
        if (entry->kind != EntryKind::macro ||
            (is_own && ((entry->releases & test.second) == 0 || entry->line > test.first->line))) {
            continue;
        }
        if (!is_own || entry->omitted || structure_of(history_, header, test.second).undefined.contains(name)) {
            return std::nullopt;
        }
        const Liveness liveness = of_entry(*entry, test.second);
        if (!liveness.is_dead && liveness.open_conditions != 0) {
            return std::nullopt;
        }
        definition = liveness.is_dead ? definition : entry;
    }
    return definition == nullptr ? nullptr : parsed(std::string_view(definition->text).substr(name.size()));
}

} // namespace gpucompat
