#include "judge/sharing/footprint.h"

#include "base/syntax/lexer.h"
#include "base/syntax/text.h"
#include "judge/analysis/findings.h"
#include "knowledge/rules/dating.h"
#include "knowledge/rules/header_structure.h"
#include "knowledge/rules/signature.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpucompat {
namespace {

bool is_member(const HistoryEntry& entry) {
    return entry.kind != EntryKind::name && contains(entry.name, "::");
}

} // namespace

Footprint::Footprint(const UnitParse& parsed)
    : parsed_(parsed), history_(parsed.context.rules.history), family_(parsed.context.release.family),
      mentions_(parsed), has_real_templates_(has_real_templates(parsed)) {
    const Context& context = parsed.context;
    for (const std::set<std::string, std::less<>>* const names : {&mentions_.names, &mentions_.owners}) {
        for (const std::string& mention : *names) {
            reach(mention);
            if (behind_.contains(mention)) {
                roots_.emplace_back(mention);
            }
        }
    }
    std::vector<std::string> spellings;
    if (parsed.unit.language == Language::cuda && family_ == Family::cuda) {
        spellings.emplace_back(implicit_cuda_header);
    }
    for (const Inclusion& inclusion : context.facts.inclusions) {
        if (inclusion.owner != Owner::project && history_.family_of_header(inclusion.spelled) == family_ &&
            !parsed.headers.is_fetched(inclusion.resolved)) {
            const std::string_view moved = layout_of(family_).moved_to(inclusion.spelled);
            spellings.emplace_back(moved.empty() ? inclusion.spelled : moved);
        }
    }
    // Another library's header may be what includes them.
    for (const Use& use : context.facts.uses) {
        const Component* const component = layout_of(family_).component_of(use.header);
        if (component != nullptr && !component->namespaces.empty() && !has_real_templates_ &&
            std::ranges::count(spellings, component, [this](const std::string& each) {
                return layout_of(family_).component_of(each);
            }) == 0) {
            spellings.push_back(component->marker);
        }
    }
    for (const std::string& spelled : spellings) {
        const std::vector<const HistoryHeader*> headers = history_.find_header(family_, spelled);
        included_.insert(included_.end(), headers.begin(), headers.end());
        if (headers.empty() || !headers.front()->is_generated) {
            borrowed_headers_.insert(spelled);
        }
    }
    // What no #include of the project's accounts for came through another library's header, or through the command.
    const std::set<const HistoryHeader*> reached = headers_on(context.release);
    for (const std::string& spelled : context.facts.sdk_headers) {
        for (const HistoryHeader* const header : history_.find_header(family_, spelled)) {
            if (header->is_generated && !reached.contains(header)) {
                indirect_.push_back(header);
            }
        }
    }
}

void Footprint::reach(std::string_view identifier) {
    const VersionMacro* const version = history_.catalog.version_macro(identifier);
    if ((version != nullptr && version->family == family_) || !reached_.emplace(identifier).second) {
        return;
    }
    for (const HistoryEntry* const entry : history_.with_identifier(family_, identifier)) {
        if (!is_member(*entry) ||
            history_.records_behind(family_, entry->name.substr(0, entry->name.find("::"))).empty()) {
            take(*entry, identifier);
        }
    }
    for (const HistoryFact& fact : history_.facts(family_, std::string(identifier))) {
        if (fact.older_form) {
            take(*fact.older_form, identifier);
        }
    }
}

void Footprint::take(const HistoryEntry& entry, std::string_view identifier) {
    behind_[std::string(identifier)].push_back(&entry);
    if (!entries_.insert(&entry).second) {
        return;
    }
    if (entry.kind == EntryKind::record || entry.kind == EntryKind::enumeration) {
        take_members(entry);
    }
    const std::string text =
        entry.kind == EntryKind::function ? types_of(describe_entry(entry), Defaults::ignored) : entry.text;
    for (const Token& token : lex(text).tokens) {
        if (token.kind == TokenKind::identifier && token.text != "operator") {
            reach(token.text);
        }
    }
}

const std::vector<const HistoryEntry*>& Footprint::entries_under_macros() const {
    if (under_macros_) {
        return *under_macros_;
    }
    std::set<std::string_view> macros = mentions_.touched_macros;
    for (const std::string_view argument : parsed_.unit.arguments) {
        if (argument.starts_with("-D")) {
            macros.insert(macro_set_by(argument.substr(0, argument.find('('))));
        }
    }
    // What the SDK spells in capitals is an entity, and is reached by its name. Reserved names are the compiler's.
    std::erase_if(macros, [](std::string_view name) {
        return name.starts_with('_') || std::ranges::none_of(name, [](char c) { return c >= 'a' && c <= 'z'; });
    });
    under_macros_.emplace();
    std::set<const HistoryHeader*> headers = headers_on(parsed_.context.release);
    headers.merge(headers_on(*history_.extracted_releases(family_).rbegin()));
    for (const HistoryHeader* const header : macros.empty() ? std::set<const HistoryHeader*>() : headers) {
        std::ranges::copy(header->entries_spelling(macros), std::back_inserter(*under_macros_));
    }
    return *under_macros_;
}

bool Footprint::fails_on_warnings() const {
    return std::ranges::any_of(parsed_.unit.arguments,
                               [](const std::string& flag) { return flag.starts_with("-Werror"); });
}

void Footprint::take_members(const HistoryEntry& record) {
    const bool is_enumeration = record.kind == EntryKind::enumeration;
    // Only -Wswitch can tell of an enumerator that the code does not name.
    const bool takes_all = is_enumeration ? mentions_.names.contains("switch") && fails_on_warnings()
                                          : mentions_.computes_with_layout ||
                                                std::ranges::any_of(mentions_.initialised, [&](std::string_view name) {
                                                    return history_.records_behind(family_, name).contains(record.name);
                                                });
    bool has_methods = false;
    if (is_enumeration && !takes_all) {
        return;
    }
    for (const HistoryEntry* const member : record.header->members_of(record)) {
        has_methods = has_methods || member->kind == EntryKind::function;
        if (takes_all || member->kind == EntryKind::function || mentions_.members.contains(unqualified(member->name))) {
            take(*member, unqualified(record.name));
        }
    }
    if (has_methods) {
        for (const HistoryEntry* const function : history_.with_identifier(family_, "operator")) {
            if (!is_member(*function) && contains(function->text, record.name + ' ')) {
                entries_.insert(function);
                behind_[std::string(unqualified(record.name))].push_back(function);
            }
        }
    }
}

std::span<const HistoryEntry* const> Footprint::entries_behind(std::string_view identifier) const {
    const auto found = behind_.find(identifier);
    return found == behind_.end() ? std::span<const HistoryEntry* const>() : found->second;
}

std::set<const HistoryHeader*> Footprint::headers_on(Release release) const {
    std::set<const HistoryHeader*> seen;
    for (std::vector<const HistoryHeader*> pending = included_; !pending.empty();) {
        const HistoryHeader* const header = pending.back();
        pending.pop_back();
        if (seen.insert(header).second) {
            for (const HeaderStructure::Step& step :
                 structure_of(history_, *header, reference_for(*header, release)).steps) {
                if (step.included != nullptr) {
                    pending.push_back(step.included);
                }
            }
        }
    }
    seen.insert(indirect_.begin(), indirect_.end());
    return seen;
}

std::set<std::string> Footprint::limits_on(Release release, Scope scope) const {
    std::set<std::string> limits;
    const auto is_predicted = [&](const std::string& header) {
        return scope != Scope::predicted || parsed_.headers.is_predicted(header);
    };
    const std::set<const HistoryHeader*> headers = headers_on(release);
    std::set<std::string_view> undated;
    for (const HistoryEntry* const entry : entries_) {
        const std::string_view own = unqualified(entry->name);
        if (!mentions_.names.contains(own) || !headers.contains(entry->header) || !is_predicted(entry->header->path) ||
            (!is_member(*entry) && parsed_.context.facts.declared_names.contains(own))) {
            continue;
        }
        if (entry->omitted) {
            limits.insert(fmt::format("the history does not keep the body of the macro {}", entry->name));
        }
        const Dating dating = date_name(history_, *entry->header->component, entry->name, release);
        const bool lacks_declaration =
            dating.older_form == entry && entry->kind == EntryKind::name && history_.is_past_headers(release);
        if (!dating.is_settled || lacks_declaration) {
            undated.insert(entry->name);
        }
    }
    for (const HistoryHeader* const header : included_) {
        if (header->is_generated && is_predicted(header->path) &&
            header_presence(history_, *header, release) == Presence::unknown) {
            undated.insert(header->path);
        }
    }
    if (!undated.empty()) {
        limits.insert(fmt::format("the history does not say what {}{} was like on this release", *undated.begin(),
                                  undated.size() > 1 ? fmt::format(" or {} more", undated.size() - 1) : ""));
    }
    if (const int year = year_of_standard(parsed_.unit.standard);
        parsed_.unit.language != Language::c && year > 0 && year < year_of_standard("11") && !included_.empty()) {
        limits.insert("the history does not say which headers need C++11");
    }
    for (const std::string& header : borrowed_headers_) {
        const Component* const component = layout_of(family_).component_of(header);
        if (is_predicted(header) && scope != Scope::described) {
            limits.insert(fmt::format("prediction cannot stand in for the headers of {}",
                                      component != nullptr && component->detail == Detail::names
                                          ? component->title
                                          : header.substr(0, header.find('/'))));
        }
    }
    return limits;
}

std::vector<Finding> Footprint::absent_borrowed_names(Release release) const {
    const Context& parsed = parsed_.context;
    const Context context{parsed.facts, release, parsed.rules, parsed.sources, parsed.root};
    std::vector<Finding> findings;
    // Borrowed headers carry their own version macros, so a guard on one of those says nothing about this release.
    const std::set<std::string> tested = parsed_.guards.tested_macros();
    if (!borrows_headers() || std::ranges::any_of(tested, [&](const std::string& macro) {
            return contains(macro, "VERSION") && history_.catalog.version_macro(macro) == nullptr &&
                   history_.with_name(family_, macro).empty() && !parsed.facts.declared_names.contains(macro) &&
                   !macro.starts_with('_');
        })) {
        return findings;
    }
    for (const TokenRef& site : mentions_.qualified_names) {
        const std::string name = qualified_at(*site.file, site.token);
        const std::size_t directive = site.file->tokens()[site.token].directive;
        if (directive != no_index || history_.with_name(family_, name).front()->kind != EntryKind::name ||
            parsed.rules.history.presence(name, release) != Presence::absent ||
            parsed.facts.declared_names.contains(site.spelling())) {
            continue;
        }
        const ReleaseSet having = parsed.rules.history.releases_with(name, family_);
        if (!having.empty() && (release < *having.begin() || release > *having.rbegin())) {
            findings.push_back(absent_name(context, site, name, FindingKind::missing_name, having));
        }
    }
    return findings;
}

} // namespace gpucompat
