#include "knowledge/rules/history.h"

#include "base/io/digest.h"
#include "base/io/json.h"
#include "base/io/resource.h"
#include "base/syntax/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <utility>

namespace gpucompat {
namespace {

/// The lines between a file's first and last, each without its comma.
std::vector<std::string_view> entry_lines(std::string_view file) {
    std::vector<std::string_view> lines;
    for (std::size_t start = file.find('\n') + 1; file[start] != ']';) {
        const std::size_t end = file.find('\n', start);
        if (end > start) {
            lines.push_back(file.substr(start, end - start - (file[end - 1] == ',' ? 1 : 0)));
        }
        start = end + 1;
    }
    return lines;
}

std::string_view identifier_of(std::string_view name) {
    return contains(name, "operator") && !contains(name, "_operator") && !contains(name, "operator_")
               ? "operator"
               : unqualified(name);
}

HistoryEntry older_form(const DatedFact& fact, const HistoryHeader* header) {
    constexpr std::string_view define = "#define ";
    HistoryEntry entry = {{.name = fact.symbol, .text = std::string(trimmed(fact.before))}, header};
    if (entry.text.ends_with(';')) {
        entry.text.pop_back();
    }
    if (entry.text.starts_with(define)) {
        entry.kind = EntryKind::macro;
        entry.text.erase(0, define.size());
    } else if (entry.text.starts_with("typedef")) {
        entry.kind = EntryKind::type_alias;
    } else if (contains(entry.name, "::")) {
        entry.kind = EntryKind::field;
    } else if (entry.text.starts_with(entry.name)) {
        entry.kind = EntryKind::enumerator;
    } else {
        entry.kind = contains(entry.text, "(") ? EntryKind::function : EntryKind::variable;
    }
    return entry;
}

/// It stands in the header that the fact names, or else in its component's main one.
std::optional<HistoryEntry> bare_name(const DatedFact& fact, const History& history, Family family) {
    const std::vector<Component>& components = layout_of(family).components;
    const auto component = std::ranges::find(components, fact.component, &Component::name);
    const std::vector<const HistoryHeader*> headers = history.find_header(
        family, fact.header.empty() && component != components.end() ? component->marker : fact.header);
    if (headers.empty()) {
        return std::nullopt;
    }
    return HistoryEntry{{.kind = EntryKind::name, .name = fact.symbol}, headers.front()};
}

} // namespace

History::FamilyData& History::load(Family family) const {
    const auto [slot, is_new] = families_.try_emplace(family);
    FamilyData& data = slot->second;
    if (!is_new) {
        return data;
    }
    const std::string prefix = fmt::format("history/{}/", id_of(family));
    std::map<std::string_view, std::string_view, std::less<>> files;
    for (const auto& [path, content] : resources_under(prefix)) {
        files[path.substr(prefix.size())] = content;
    }
    if (files.empty()) {
        return data;
    }
    const Json index = parse_json(files.at("index.json"), prefix);
    for (const Component& layout : layout_of(family).components) {
        const auto entry = index.at("components").find(layout.name);
        if (entry == index.at("components").end()) {
            continue;
        }
        HistoryComponent& component = data.components.emplace_back(HistoryComponent{&layout, family, {}});
        for (const std::string version : entry->at("releases")) {
            component.releases.push_back(parse_version(family, version).value());
        }
        for (const auto& [path, ranges] : entry->at("headers").items()) {
            const auto file = files.find("headers/" + path + ".json");
            const HistoryHeader& header = data.headers.emplace_back(
                path, component, mask_of(ranges, component),
                file != files.end() ? std::optional(entry_lines(file->second)) : std::nullopt);
            data.by_spelling.emplace(spelling_of_header(header.path), &header);
        }
        if (const auto file = files.find("names/" + replaced(layout.name, " ", "-") + ".json"); file != files.end()) {
            data.headers.emplace_back("", component, ~ReleaseMask{0}, entry_lines(file->second));
        }
    }
    return data;
}

const History::FamilyData& History::indexed(Family family) const {
    FamilyData& data = load(family);
    if (!data.index.empty()) {
        return data;
    }
    for (const HistoryHeader& header : data.headers) {
        for (std::size_t number = 0; number < header.size(); ++number) {
            for (const std::string_view each : header.names_at(number)) {
                if (!each.empty()) {
                    const std::string_view identifier = identifier_of(each);
                    data.index.emplace_back(hash_of(identifier), Line{identifier, each, &header, number});
                }
            }
        }
    }
    std::ranges::stable_sort(data.index, {}, &std::pair<std::uint64_t, Line>::first);
    return data;
}

std::vector<const HistoryHeader*> History::find_header(Family family, std::string_view spelled) const {
    std::vector<const HistoryHeader*> found;
    for (auto [entry, end] = load(family).by_spelling.equal_range(spelled); entry != end; ++entry) {
        found.push_back(entry->second);
    }
    return found;
}

std::vector<const HistoryEntry*> History::with_identifier(Family family, std::string_view identifier) const {
    std::vector<const HistoryEntry*> found;
    for (const auto& [hash, line] : std::ranges::equal_range(indexed(family).index, hash_of(identifier), {},
                                                             &std::pair<std::uint64_t, Line>::first)) {
        if (line.identifier == identifier) {
            found.push_back(&line.header->entry(line.number));
        }
    }
    return found;
}

std::vector<const HistoryEntry*> History::with_name(Family family, std::string_view name) const {
    std::vector<const HistoryEntry*> found;
    for (const auto& [hash, line] : std::ranges::equal_range(indexed(family).index, hash_of(identifier_of(name)), {},
                                                             &std::pair<std::uint64_t, Line>::first)) {
        if (line.name == name) {
            found.push_back(&line.header->entry(line.number));
        }
    }
    return found;
}

bool History::may_know(Family family, std::string_view identifier) const {
    constexpr std::size_t most_searches = 16;
    std::map<std::string, bool, std::less<>>& searched = searched_[family];
    if (const auto known = searched.find(identifier); known != searched.end()) {
        return known->second;
    }
    const auto loaded = families_.find(family);
    if (searched.size() >= most_searches || (loaded != families_.end() && loaded->second.unread_facts)) {
        return true;
    }
    const auto spells_it = [&](const std::string_view folder) {
        return std::ranges::any_of(resources_under(fmt::format("{}/{}/", folder, id_of(family))),
                                   [&](const Resource& file) {
                                       return ::memmem(file.second.data(), file.second.size(), identifier.data(),
                                                       identifier.size()) != nullptr;
                                   });
    };
    return searched[std::string(identifier)] = spells_it("history") || spells_it("supplement");
}

std::vector<std::string_view> History::all_names(Family family) const {
    std::vector<std::string_view> all;
    for (const auto& [hash, line] : indexed(family).index) {
        all.push_back(line.name);
    }
    for (const auto& [name, dated] : facts(family)) {
        if (std::ranges::any_of(dated, [](const HistoryFact& fact) { return fact.older_form.has_value(); })) {
            all.push_back(name);
        }
    }
    std::ranges::sort(all);
    all.erase(std::unique(all.begin(), all.end()), all.end());
    return all;
}

std::set<std::string> History::records_behind(Family family, std::string_view name) const {
    std::set<std::string> records;
    for (const HistoryEntry* const entry : with_name(family, name)) {
        if (entry->kind == EntryKind::record) {
            records.insert(entry->name);
        } else if (!entry->record.empty() && entry->record != name) {
            for (const HistoryEntry* const target : with_name(family, entry->record)) {
                records.insert(target->name);
            }
        }
    }
    return records;
}

std::unordered_map<std::string, std::vector<DatedFact>>& History::unread_facts(Family family) const {
    FamilyData& data = load(family);
    if (!data.unread_facts) {
        data.unread_facts.emplace();
        for (DatedFact& fact : supplement_facts(family)) {
            (*data.unread_facts)[std::string(unqualified(fact.symbol))].push_back(std::move(fact));
        }
    }
    return *data.unread_facts;
}

void History::read_facts(Family family, std::vector<DatedFact> dated_facts) const {
    std::unordered_map<std::string, std::vector<HistoryFact>> read;
    for (DatedFact& fact : dated_facts) {
        std::set<std::string> names = {fact.symbol};
        if (const std::size_t colons = fact.symbol.find("::"); colons != std::string::npos) {
            for (const std::string& record : records_behind(family, std::string_view(fact.symbol).substr(0, colons))) {
                names.insert(record + fact.symbol.substr(colons));
            }
        }
        for (const std::string& name : names) {
            fact.symbol = name;
            HistoryFact& stored = read[name].emplace_back(HistoryFact{fact, std::nullopt});
            if (fact.before.empty()) {
                continue;
            }
            const std::vector<const HistoryEntry*> entries = with_name(family, name);
            const std::vector<const HistoryHeader*> named = find_header(family, fact.header);
            if (!entries.empty() || !named.empty()) {
                // It replaces what C sees of the name, which another header may overload.
                const auto in_c = std::ranges::min_element(entries, {}, &HistoryEntry::cxx_only);
                stored.older_form = older_form(fact, named.empty() ? (*in_c)->header : named.front());
                // The supplement does not say on which side a function is, so it is on all that it has ever been.
                for (const HistoryEntry* const entry : entries) {
                    std::string& space = stored.older_form->space;
                    space = space.empty() || space == entry->space ? entry->space : "host device";
                }
            }
        }
    }
    for (auto& [name, dated] : read) {
        std::ranges::stable_sort(dated, {}, &HistoryFact::by);
        if (dated.size() == 1 && dated.front().change == ChangeKind::added &&
            name.find_first_of(":./") == std::string::npos && with_name(family, name).empty()) {
            dated.front().older_form = bare_name(dated.front(), *this, family);
        }
    }
    load(family).facts.merge(read);
}

const std::unordered_map<std::string, std::vector<HistoryFact>>& History::facts(Family family) const {
    for (auto& [ending, dated] : std::exchange(unread_facts(family), {})) {
        read_facts(family, std::move(dated));
    }
    return load(family).facts;
}

const std::vector<HistoryFact>& History::facts(Family family, const std::string& name) const {
    static const std::vector<HistoryFact> none;
    if (const auto unread = unread_facts(family).extract(std::string(unqualified(name)))) {
        read_facts(family, std::move(unread.mapped()));
    }
    const auto found = load(family).facts.find(name);
    return found == load(family).facts.end() ? none : found->second;
}

} // namespace gpucompat
