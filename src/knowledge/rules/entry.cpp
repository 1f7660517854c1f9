#include "knowledge/rules/entry.h"

#include "base/io/json.h"

#include <algorithm>

namespace gpucompat {
namespace {

/// In the order of `EntryKind`.
constexpr std::string_view kind_names[] = {
    "function", "variable", "record",  "field", "enum",   "enumerator", "typedef", "macro", "name", "forward", "other",
    "scope",    "end",      "include", "undef", "pragma", "error",      "warning", "if",    "else", "endif"};

/// Those that follow the releases, in the order of a line.
constexpr std::pair<const char*, std::string Entry::*> texts[] = {
    {"text", &Entry::text},           {"record", &Entry::record},       {"space", &Entry::space},
    {"attribute", &Entry::attribute}, {"assertion", &Entry::assertion}, {"silenced_by", &Entry::silenced_by}};

constexpr std::pair<const char*, bool Entry::*> flags[] = {{"cxx_only", &Entry::cxx_only},
                                                           {"defined", &Entry::defined},
                                                           {"deprecated", &Entry::deprecated},
                                                           {"nodiscard", &Entry::nodiscard},
                                                           {"omitted", &Entry::omitted}};

} // namespace

std::string format_entry(const Entry& entry, std::string_view releases) {
    std::string line = "{";
    const auto add = [&line](std::string_view key, const Json& value) {
        if (value.is_string() ? !value.get_ref<const std::string&>().empty() : value != 0) {
            line.append(line.size() > 1 ? ",\"" : "\"").append(key).append("\":").append(value.dump());
        }
    };
    add("name", entry.name);
    add("link", entry.link);
    add("kind", kind_names[static_cast<std::size_t>(entry.kind)]);
    add("in", releases);
    for (const auto& [key, member] : texts) {
        add(key, entry.*member);
    }
    add("alignment", entry.alignment);
    for (const auto& [key, member] : flags) {
        if (entry.*member) {
            add(key, true);
        }
    }
    return line + '}';
}

Entry parse_entry(std::string_view line, std::string& releases) {
    const Json object = parse_json(line, "an entry of the history");
    Entry entry;
    const std::string kind = object.at("kind");
    entry.kind = static_cast<EntryKind>(std::ranges::find(kind_names, kind) - std::begin(kind_names));
    entry.name = object.value("name", "");
    entry.link = object.value("link", "");
    for (const auto& [key, member] : texts) {
        entry.*member = object.value(key, "");
    }
    entry.alignment = object.value("alignment", 0U);
    for (const auto& [key, member] : flags) {
        entry.*member = object.contains(key);
    }
    releases = object.at("in");
    return entry;
}

} // namespace gpucompat
