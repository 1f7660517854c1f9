#include "predict/footprint.h"

#include "analysis/findings.h"
#include "io/digest.h"
#include "rules/dating.h"
#include "rules/diagnostic_rules.h"
#include "rules/signature.h"
#include "syntax/lexer.h"
#include "syntax/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpucompat {
namespace {

/// Whether `Type name = {1, 2}` or the like follows the token. An empty list and {0} fit any members.
bool has_value_list(const SourceFile& file, std::size_t type) {
    for (std::size_t i = type + 1; i <= type + 6 && file.spelling(i) != ";" && file.spelling(i) != "("; ++i) {
        if (file.spelling(i) == "{") {
            return file.spelling(i + 1) != "}" && file.spelling(i + 2) != "}";
        }
    }
    return file.spelling(type - 2) == "sizeof" || file.spelling(type - 2) == "offsetof";
}

bool is_constant_expression(const SourceFile& file, std::size_t token) {
    const TokenSpan statement = statement_around(file, token);
    for (std::size_t i = statement.first; i < statement.end; ++i) {
        const std::string_view word = file.spelling(i);
        if (word == "static_assert" || word == "_Static_assert" || word == "constexpr" || word == "template" ||
            word == "using" || word == "typedef") {
            return true;
        }
    }
    return false;
}

/// A function's result and parameter types, without the parameters' names.
std::string types_in(const Entry& function) {
    const Declaration declaration = describe_entry(function);
    std::string types = declaration.type;
    for (const Parameter& parameter : declaration.parameters) {
        types += ',' + parameter.type;
    }
    return types;
}

bool is_member(const StoredEntry& entry) {
    return entry.kind != EntryKind::name && contains(entry.name, "::");
}

/// The extracted release whose conditions and includes serve for `release`.
ReleaseMask carrier_of(const StoredHeader& header, Release release) {
    const ReleaseMask after = header.component->at_or_after(release) & header.releases;
    return after != 0 ? after : header.component->at_or_before(release) & header.releases;
}

} // namespace

Footprint::Footprint(const Trial& trial)
    : trial_(trial), store_(trial.context.rules.history.store()), family_(trial.context.release.family) {
    const Context& context = trial.context;
    // A macro for a version macro may be defined in a file that comes later here than its use.
    for (std::size_t aliases = no_index; aliases != version_aliases_.size();) {
        aliases = version_aliases_.size();
        borrowed_names_.clear();
        for (const auto& [path, skipped] : context.facts.project_files) {
            if (const SourceFile* const file = context.sources.find(path)) {
                collect_mentions(*file);
            }
        }
    }
    // These have the names that macros paste together.
    for (const Use& use : context.facts.uses) {
        mentions_.emplace(unqualified(use.name));
    }
    for (const Diagnostic& diagnostic : context.facts.diagnostics) {
        if (diagnostic.at.owner == Owner::project) {
            mentions_.insert(read_diagnostic(diagnostic).name);
        }
    }
    mentions_.erase("operator");
    for (const std::string& mention : mentions_) {
        reach(mention);
    }

    std::vector<std::string> spellings;
    if (trial.unit.language == Language::cuda) {
        spellings.emplace_back(implicit_cuda_header);
    }
    for (const Inclusion& inclusion : context.facts.inclusions) {
        if (inclusion.owner != Owner::project && context.rules.history.family_of_header(inclusion.spelled) == family_) {
            spellings.push_back(inclusion.spelled);
        }
    }
    for (const std::string& spelled : spellings) {
        const std::vector<const StoredHeader*> headers = store_.find_header(family_, spelled);
        included_.insert(included_.end(), headers.begin(), headers.end());
        if (headers.empty() || !headers.front()->is_generated) {
            borrowed_headers_.insert(spelled);
        }
    }
}

void Footprint::collect_mentions(const SourceFile& file) {
    const Context& context = trial_.context;
    for (std::size_t i = 0; i < file.tokens().size(); ++i) {
        const Token& token = file.tokens()[i];
        if (token.kind == TokenKind::header_name && token.text.size() > 2 && file.spelling(i - 1) == "(") {
            std::ranges::copy(store_.find_header(family_, token.text.substr(1, token.text.size() - 2)),
                              std::back_inserter(probed_));
        }
        // A condition that was tested lies in the range that it skips.
        const Directive* const directive = token.directive == no_index ? nullptr : &file.directives()[token.directive];
        const bool is_condition =
            directive != nullptr && (directive->name.starts_with("if") || directive->name.starts_with("elif"));
        if (token.kind != TokenKind::identifier || (!is_condition && !context.is_active(file.path(), token.offset))) {
            continue;
        }
        if (context.rules.catalog.version_macro(token.text) != nullptr || version_aliases_.contains(token.text)) {
            if (directive != nullptr && directive->name == "define") {
                version_aliases_.insert(file.spelling(directive->first_token));
            }
            computes_with_version_ =
                computes_with_version_ || (directive == nullptr && is_constant_expression(file, i));
            continue;
        }
        if (!mentions_.contains(token.text)) {
            mentions_.emplace(token.text);
        }
        if (directive == nullptr && has_value_list(file, i)) {
            initialised_.insert(token.text);
        }
        if (file.spelling(i - 1) == "::" && !store_.with_name(family_, qualified_at(file, i)).empty()) {
            borrowed_names_.push_back({&file, i});
        }
    }
}

void Footprint::reach(std::string_view identifier) {
    if (store_.catalog.version_macro(identifier) != nullptr || !reached_.emplace(identifier).second) {
        return;
    }
    for (const StoredEntry* const entry : store_.with_identifier(family_, identifier)) {
        if (!is_member(*entry) ||
            store_.records_behind(family_, entry->name.substr(0, entry->name.find("::"))).empty()) {
            take(*entry);
        }
    }
    for (const StoredFact& fact : store_.facts(family_, std::string(identifier))) {
        if (fact.older_form) {
            take(*fact.older_form);
        }
    }
}

void Footprint::take(const StoredEntry& entry) {
    if (!entries_.insert(&entry).second) {
        return;
    }
    if (entry.kind == EntryKind::record || entry.kind == EntryKind::enumeration) {
        take_members(entry);
    }
    const std::string text = entry.kind == EntryKind::function ? types_in(entry) : entry.text;
    for (const Token& token : lex(text).tokens) {
        if (token.kind == TokenKind::identifier && token.text != "operator") {
            reach(token.text);
        }
    }
}

void Footprint::take_members(const StoredEntry& record) {
    const StoredHeader& header = *record.header;
    const bool is_enumeration = record.kind == EntryKind::enumeration;
    // Only -Wswitch can tell of an enumerator that the code does not name.
    const bool takes_all =
        is_enumeration ? mentions_.contains("switch") &&
                             std::ranges::any_of(trial_.unit.arguments,
                                                 [](const std::string& flag) { return flag.starts_with("-Werror"); })
                       : std::ranges::any_of(initialised_, [&](std::string_view name) {
                             return store_.records_behind(family_, name).contains(record.name);
                         });
    bool has_methods = false;
    const std::string prefix = R"({"name":")" + record.name + "::";
    const std::string end = R"({"name":")" + record.name + R"(","kind":"end")";
    for (std::size_t line = record.line + 1; line < header.lines.size() && !record.name.empty(); ++line) {
        const std::string_view text = header.lines[line];
        if (text.starts_with(end) && (header.entry(line).releases & record.releases) == record.releases) {
            break;
        }
        if (is_enumeration ? !takes_all : !text.starts_with(prefix)) {
            continue;
        }
        const StoredEntry& member = header.entry(line);
        has_methods = has_methods || member.kind == EntryKind::function;
        if (member.is_entity() &&
            (takes_all || member.kind == EntryKind::function || mentions_.contains(unqualified(member.name)))) {
            take(member);
        }
    }
    if (has_methods) {
        for (const StoredEntry* const function : store_.with_identifier(family_, "operator")) {
            if (!is_member(*function) && contains(function->text, record.name + ' ')) {
                entries_.insert(function);
            }
        }
    }
}

const HeaderStructure& Footprint::structure(const StoredHeader& header, ReleaseMask release) const {
    const auto [slot, is_new] = structures_.try_emplace({&header, release});
    if (is_new) {
        slot->second = structure_of(store_, header, release);
    }
    return slot->second;
}

std::set<const StoredHeader*> Footprint::headers_on(Release release) const {
    std::set<const StoredHeader*> seen;
    for (std::vector<const StoredHeader*> pending = included_; !pending.empty();) {
        const StoredHeader* const header = pending.back();
        pending.pop_back();
        if (seen.insert(header).second) {
            std::ranges::copy(structure(*header, carrier_of(*header, release)).sdk_includes,
                              std::back_inserter(pending));
        }
    }
    return seen;
}

std::uint64_t Footprint::key_on(Release release, std::string_view architecture) const {
    std::set<std::uint64_t> parts;
    const std::set<const StoredHeader*> headers = headers_on(release);
    for (const StoredHeader* const header : headers) {
        const std::set<std::uint64_t>& effects = structure(*header, carrier_of(*header, release)).effects;
        parts.insert(effects.begin(), effects.end());
    }
    for (const std::vector<const StoredHeader*>* const list : {&included_, &probed_}) {
        for (const StoredHeader* const header : *list) {
            parts.insert(hash_of(header->path) + static_cast<std::uint64_t>(header_presence(store_, *header, release)));
        }
    }
    for (const StoredEntry* const entry : entries_) {
        const Dating dating = date_name(store_, *entry->header->component, entry->name, release);
        if (!dating.is_settled && mentions_.contains(unqualified(entry->name))) {
            parts.insert(hash_of(entry->name));
        }
        const bool is_reachable = entry->kind == EntryKind::name || headers.contains(entry->header);
        if (!is_reachable || (!dating.shows(*entry) && dating.older_form != entry)) {
            continue;
        }
        const Conditions conditions = structure(*entry->header, dating.like).conditions_at(entry->line);
        const auto [shape, is_new] = shapes_.try_emplace(entry);
        if (is_new) {
            const bool is_exact = entry->kind != EntryKind::function;
            shape->second = hash_of(fmt::format(
                "{}|{}|{}|{}|{}", entry->name, is_exact ? entry->text : shape_of(*entry), entry->space,
                entry->nodiscard, trial_.context.facts.declared_names.contains(entry->name) && entry->defined));
        }
        parts.insert(shape->second + conditions.hash + (entry->deprecated && !dating.not_yet_deprecated ? 1 : 0) +
                     (conditions.test_architecture ? hash_of(architecture) : 0));
    }
    const std::vector<std::uint64_t> sorted(parts.begin(), parts.end());
    return hash_of({reinterpret_cast<const char*>(sorted.data()), sorted.size() * sizeof(std::uint64_t)}) +
           (computes_with_version_ ? hash_of(id_of(release)) : 0);
}

std::set<std::string> Footprint::limits_on(Release release) const {
    std::set<std::string> limits;
    const std::set<const StoredHeader*> headers = headers_on(release);
    std::set<std::string_view> undated;
    for (const StoredEntry* const entry : entries_) {
        const std::string_view own = unqualified(entry->name);
        if (!mentions_.contains(own) || !headers.contains(entry->header) ||
            (!is_member(*entry) && trial_.context.facts.declared_names.contains(own))) {
            continue;
        }
        if (entry->omitted) {
            limits.insert(fmt::format("the history does not keep the body of the macro {}", entry->name));
        }
        if (!date_name(store_, *entry->header->component, entry->name, release).is_settled) {
            undated.insert(entry->name);
        }
    }
    for (const StoredHeader* const header : included_) {
        if (header->is_generated && header_presence(store_, *header, release) == Presence::unknown) {
            undated.insert(header->path);
        }
    }
    if (!undated.empty()) {
        limits.insert(fmt::format("the history does not say what {}{} was like on this release", *undated.begin(),
                                  undated.size() > 1 ? fmt::format(" or {} more", undated.size() - 1) : ""));
    }
    if (borrows_headers()) {
        limits.insert(fmt::format("the history has no declarations for {}", *borrowed_headers_.begin()));
    }
    return limits;
}

std::vector<Finding> Footprint::absent_borrowed_names(Release release) const {
    const Context& parsed = trial_.context;
    const Context context{parsed.facts, release, parsed.rules, parsed.sources, parsed.root};
    std::vector<Finding> findings;
    // Borrowed headers carry their own version macros, so a guard on one of those says nothing about this release.
    const std::set<std::string> tested = trial_.guards.tested_macros();
    if (!borrows_headers() || std::ranges::any_of(tested, [&](const std::string& macro) {
            return contains(macro, "VERSION") && store_.catalog.version_macro(macro) == nullptr &&
                   store_.with_name(family_, macro).empty() && !parsed.facts.declared_names.contains(macro) &&
                   !macro.starts_with('_');
        })) {
        return findings;
    }
    for (const TokenSite& site : borrowed_names_) {
        const std::string name = qualified_at(*site.file, site.token);
        const std::size_t directive = site.file->tokens()[site.token].directive;
        if (directive != no_index || store_.with_name(family_, name).front()->kind != EntryKind::name ||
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
