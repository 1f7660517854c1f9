#include "judge/sharing/likeness.h"

#include "base/io/digest.h"
#include "base/syntax/lexer.h"
#include "base/syntax/text.h"
#include "frontend/parse/reuse/digest.h"
#include "knowledge/rules/dating.h"
#include "knowledge/rules/signature.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

namespace gpucompat {

Likeness::Likeness(const UnitParse& parsed, const Footprint& footprint)
    : parsed_(parsed), history_(parsed.context.rules.history), footprint_(footprint), mentions_(footprint.mentions()),
      conditions_(parsed, mentions_.touched_macros) {}

const std::vector<std::string>& Likeness::words_of(const HistoryEntry& entry) {
    const auto [slot, is_new] = words_.try_emplace(&entry);
    if (is_new) {
        // The compiler's own calls pass every argument.
        const Defaults defaults = mentions_.implicit.contains(entry.name) ? Defaults::ignored : Defaults::marked;
        const std::string text =
            entry.kind == EntryKind::function ? types_of(describe_entry(entry), defaults) : entry.text;
        // What decides whether a use compiles, beyond the types.
        const std::string all = fmt::format("{} {} {}{}", text, entry.assertion, entry.attribute,
                                            entry.text.ends_with("= delete") ? " delete" : "");
        for (const Token& token : lex(all).tokens) {
            slot->second.emplace_back(token.text);
        }
    }
    return slot->second;
}

void Likeness::follow_includes(Release release, std::string_view architecture) {
    for (std::vector<const HistoryHeader*> pending = footprint_.included(); !pending.empty();) {
        const HistoryHeader& header = *pending.back();
        pending.pop_back();
        if (!headers_.insert(&header).second) {
            continue;
        }
        const ReleaseMask reference = reference_for(header, release);
        const HeaderStructure& structure = structure_of(history_, header, reference);
        for (const HeaderStructure::Step& step : structure.steps) {
            const Liveness liveness = conditions_.of_branch(header, reference, step.branch);
            if (liveness.is_dead || (step.entry->kind == EntryKind::warning && !footprint_.fails_on_warnings())) {
                continue;
            }
            if (step.included != nullptr) {
                pending.push_back(step.included);
            } else if (step.entry->kind == EntryKind::include) {
                parts_.insert(hash_of(std::string_view(step.entry->text).substr(1, step.entry->text.size() - 2)));
            } else {
                const bool is_open =
                    liveness.open_conditions != 0 && structure.is_under_test_of(step.entry->line, "__CUDA_ARCH");
                parts_.insert(liveness.open_conditions + hash_of(liveness.open_conditions == 0 ? header.path : "") +
                              hash_of(is_open ? architecture : ""));
            }
        }
    }
    headers_.insert(footprint_.indirect().begin(), footprint_.indirect().end());
    for (const std::vector<const HistoryHeader*>* const list : {&footprint_.included(), &mentions_.probed}) {
        for (const HistoryHeader* const header : *list) {
            // To nvcc it is all one whether a header is in the cccl folder.
            const Presence presence = header_presence(history_, *header, release);
            if (parsed_.unit.language != Language::cuda || presence != Presence::absent) {
                parts_.insert(
                    hash_of(parsed_.unit.language == Language::cuda ? spelling_of_header(header->path) : header->path) +
                    static_cast<std::uint64_t>(presence));
            }
        }
    }
}

/// `#define cuCtxCreate cuCtxCreate_v2` is of no account to code that knows the function by its plain name alone.
bool Likeness::only_renames(const HistoryEntry& macro) const {
    if (macro.kind != EntryKind::macro || mentions_.has_errors || mentions_.touched_macros.contains(macro.name) ||
        mentions_.tested_macros.contains(macro.name) || parsed_.context.facts.declared_names.contains(macro.name)) {
        return false;
    }
    const std::string_view target = trimmed(std::string_view(macro.text).substr(macro.name.size()));
    return (target == macro.name || !mentions_.names.contains(target)) &&
           std::ranges::any_of(history_.with_name(parsed_.context.release.family, macro.name),
                               [&](const HistoryEntry* other) {
                                   return other->kind == EntryKind::function &&
                                          (other->link.empty() ? other->name : other->link) == target;
                               });
}

std::optional<Likeness::VisibleEntry> Likeness::if_visible(const HistoryEntry& entry, Release release,
                                                           std::string_view architecture) {
    // Borrowed headers are the same for every release. Only what is said of their names differs.
    if (entry.header->path.empty() ? !mentions_.is_judged(entry.name) : !headers_.contains(entry.header)) {
        return std::nullopt;
    }
    const Dating dating = date_name(history_, *entry.header->component, entry.name, release);
    if (!dating.is_settled && !dating.is_carried && mentions_.names.contains(unqualified(entry.name))) {
        parts_.insert(hash_of(entry.name));
    }
    if ((!dating.shows(entry) && dating.older_form != &entry) || only_renames(entry)) {
        return std::nullopt;
    }
    const Liveness liveness = conditions_.of_entry(entry, dating.like);
    // The message of an error tells a hidden declaration from one that is gone.
    if (liveness.is_dead) {
        if (mentions_.has_errors) {
            parts_.insert(~hash_of(entry.name));
        }
        return std::nullopt;
    }
    const bool is_open = liveness.open_conditions != 0 &&
                         structure_of(history_, *entry.header, dating.like).is_under_test_of(entry.line, "__CUDA_ARCH");
    return VisibleEntry{&entry,
                        liveness.open_conditions + (is_open ? hash_of(architecture) : 0) +
                            (dating.deprecated.value_or(entry.deprecated) ? 1 + hash_of(entry.silenced_by) : 0)};
}

void Likeness::follow_names(Release release, std::string_view architecture) {
    std::unordered_set<std::string_view> reached;
    std::unordered_set<const HistoryEntry*> seen;
    std::vector<std::string_view> pending = footprint_.roots();
    while (!pending.empty()) {
        const std::string_view identifier = pending.back();
        pending.pop_back();
        if (!reached.insert(identifier).second) {
            continue;
        }
        for (const HistoryEntry* const entry : footprint_.entries_behind(identifier)) {
            const std::optional<VisibleEntry> visible =
                seen.insert(entry).second ? if_visible(*entry, release, architecture) : std::nullopt;
            if (!visible) {
                continue;
            }
            const std::vector<std::string>& words = words_of(*entry);
            pending.insert(pending.end(), words.begin(), words.end());
            visible_.push_back(*visible);
        }
    }
}

/// Where layout counts, so do a record's alignment and the order of its members.
std::string Likeness::layout_part(const HistoryEntry& entry) const {
    if (!mentions_.depends_on_layout()) {
        return {};
    }
    const auto is_earlier_field = [&](const VisibleEntry& other) {
        return other.entry->kind == EntryKind::field && other.entry->header == entry.header &&
               other.entry->line < entry.line &&
               other.entry->name.starts_with(entry.name.substr(0, entry.name.find("::") + 2));
    };
    return fmt::format("{} {}", entry.alignment,
                       entry.kind == EntryKind::field ? std::ranges::count_if(visible_, is_earlier_field) : 0);
}

/// It also counts which members stand in a union or a struct without a name.
void Likeness::follow_nesting(Release release) {
    if (!mentions_.depends_on_layout()) {
        return;
    }
    for (const auto& [record, circumstances] : visible_) {
        if (record->kind != EntryKind::record) {
            continue;
        }
        const HistoryHeader& header = *record->header;
        const ReleaseMask reference = reference_for(header, release);
        const std::vector<const HistoryEntry*> members = header.members_of(*record);
        std::string shape = record->name;
        for (std::size_t line = record->line + 1; !members.empty() && line <= members.back()->line; ++line) {
            const HistoryEntry& entry = header.entry(line);
            shape += (entry.releases & reference) == 0 ? "" : entry.kind == EntryKind::record ? "{" : ".";
        }
        if (contains(shape, "{")) {
            parts_.insert(hash_of(shape));
        }
    }
}

/// A macro of the project's rewrites every member and parameter of that name in the headers that follow it.
void Likeness::follow_macros(Release release) {
    for (const HistoryEntry* const entry : footprint_.entries_under_macros()) {
        if (headers_.contains(entry->header) && (entry->releases & reference_for(*entry->header, release)) != 0) {
            parts_.insert(hash_of(entry->text));
        }
    }
}

void Likeness::add_visible() {
    struct Entity {
        std::set<std::uint64_t> circumstances;
        std::set<std::string_view> sides;
    };
    const Facts& facts = parsed_.context.facts;
    const Language language = parsed_.unit.language;
    // To nvcc, the declarations of a function for the host and for the device are of one function.
    std::map<std::uint64_t, Entity> entities;
    std::map<std::uint64_t, Entity> device_only;
    std::set<std::uint64_t> on_host;
    for (const auto& [entry, circumstances] : visible_) {
        const bool collides = entry->defined && facts.declared_names.contains(entry->name);
        const std::uint64_t head =
            hash_of(fmt::format("{}|{}|{}|{}|{}|{}", entry->name, layout_part(*entry), static_cast<int>(entry->kind),
                                entry->nodiscard, collides, language == Language::hip ? entry->space : ""));
        std::vector<std::string> words = words_of(*entry);
        const std::uint64_t shape = mix(head, hash_of(join(words, " ")));
        // Code that calls a function only on the host cannot tell whether it has a device side too, unless an error's
        // message names it.
        const bool is_for_host = language == Language::cuda && !mentions_.has_errors && !entry->deprecated &&
                                 !facts.called_on_device.contains(entry->name) &&
                                 !facts.called_on_device.contains(entry->link);
        Entity& entity = (is_for_host && entry->space == "device" ? device_only : entities)[shape];
        entity.circumstances.insert(circumstances);
        if (is_for_host && contains(entry->space, "host")) {
            // A declaration for the device need not repeat the default arguments.
            on_host.insert(shape);
            if (std::erase(words, "=") > 0) {
                on_host.insert(mix(head, hash_of(join(words, " "))));
            }
        }
        for (const std::string_view side :
             split(language == Language::cuda ? std::string_view(entry->space) : "", ' ')) {
            entity.sides.insert(is_for_host && contains(entry->space, "host") ? "host" : side);
        }
    }
    for (const auto& [shape, entity] : device_only) {
        if (!on_host.contains(shape)) {
            entities.emplace(~shape, entity);
        }
    }
    for (const auto& [shape, entity] : entities) {
        parts_.insert(mix(
            shape, hash_of(fmt::format("{} {}", fmt::join(entity.circumstances, " "), fmt::join(entity.sides, " ")))));
    }
}

std::uint64_t Likeness::image_on(Release release, std::string_view architecture) {
    parts_.clear();
    headers_.clear();
    visible_.clear();
    conditions_.turn_to(release, architecture);
    follow_includes(release, architecture);
    follow_names(release, architecture);
    follow_nesting(release);
    follow_macros(release);
    add_visible();
    std::uint64_t key = mentions_.computes_with_version ? hash_of(id_of(release)) : 0;
    for (const std::uint64_t part : parts_) {
        key = mix(key, part);
    }
    return key;
}

} // namespace gpucompat
