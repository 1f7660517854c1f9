#include "outputs/listing/rule_listing.h"

#include "base/io/resource.h"
#include "base/model/printable.h"
#include "base/model/report_json.h"
#include "base/model/report_names.h"
#include "gpucompat/error.h"
#include "knowledge/rules/behaviour.h"
#include "knowledge/rules/migrations.h"
#include "knowledge/rules/rule_file.h"

#include <fmt/format.h>

namespace gpucompat {
namespace fs = std::filesystem;
namespace {

Release one_release(const Rules& rules, const std::string& word) {
    const ReleaseSet named = rules.catalog.parse_targets(word);
    if (named.size() != 1 || !rules.catalog.releases(named.begin()->family).contains(*named.begin())) {
        throw Error(fmt::format("'{}' is not one release that the history covers; write it as in cuda@12.4", word));
    }
    return *named.begin();
}

std::vector<std::string> texts_of(const std::vector<Declaration>& declarations) {
    std::vector<std::string> texts;
    texts.reserve(declarations.size());
    for (const Declaration& declaration : declarations) {
        texts.push_back(declaration.text +
                        (declaration.link_name.empty() ? "" : "  (as " + declaration.link_name + ')'));
    }
    return texts;
}

/// The schema for a built-in file, by its folder. Empty for one that has none.
std::string_view schema_for(std::string_view path) {
    if (path.starts_with("history/")) {
        return path.ends_with("/index.json") ? "history-index" : "history";
    }
    for (const std::string_view folder : {"migrations", "behaviour", "supplement"}) {
        if (path.starts_with(folder)) {
            return folder;
        }
    }
    return {};
}

} // namespace

void list_rules(const Rules& rules, ListingFormat format, std::ostream& out) {
    const Migrations migrations(rules.catalog, rules.directories);
    Json listing = {{"schema", 1}, {"rules", Json::array()}, {"breaking_changes", Json::array()}};
    for (const Migration& migration : migrations.all()) {
        listing["rules"].push_back({{"id", migration.id},
                                    {"offers", migration.rewrites.empty() ? "advice" : "fix"},
                                    {"reason", migration.reason}});
    }
    const BehaviourRules behaviour(rules);
    for (const BehaviourRule& rule : behaviour.all()) {
        listing["rules"].push_back({{"id", rule.id}, {"offers", "warning"}, {"reason", rule.summary}});
    }
    for (const Family family : all_families) {
        for (const BreakingChange& change : breaking_changes(migrations, rules.history, family)) {
            listing["breaking_changes"].push_back({{"symbol", change.name},
                                                   {"change", name_of(change.kind)},
                                                   {"release", id_of(change.release)},
                                                   {"remedy", id_of(change.remedy)},
                                                   {"rule", change.migration}});
        }
    }
    if (format == ListingFormat::json) {
        out << json_text(listing);
        return;
    }
    const auto word = [](const Json& entry, const char* key) { return printable(entry.at(key).get<std::string>()); };
    out << "Rules\n";
    for (const Json& rule : listing["rules"]) {
        out << fmt::format("  {:<8}{}\n", word(rule, "offers"), word(rule, "id"));
    }
    out << "\nBreaking changes, by the first release with headers that shows them\n";
    std::map<std::string, std::size_t> counts;
    for (const Json& change : listing["breaking_changes"]) {
        ++counts[word(change, "remedy")];
        out << fmt::format("  {:<8}{:<12}{:<9}{}{}\n", word(change, "remedy"), word(change, "release"),
                           word(change, "change"), word(change, "symbol"),
                           word(change, "rule").empty() ? "" : "  [" + word(change, "rule") + ']');
    }
    out << fmt::format("\n{} have a fix, {} have advice only, and {} have neither\n", counts["fix"], counts["advice"],
                       counts["none"]);
}

void diff_releases(const Rules& rules, const std::string& from, const std::string& to, ListingFormat format,
                   std::ostream& out) {
    const Release first = one_release(rules, from);
    const Release second = one_release(rules, to);
    if (first.family != second.family) {
        throw Error(fmt::format("{} and {} are of two families; name two releases of one", from, to));
    }
    const std::vector<Change> changes = rules.history.diff(first, second);
    Json listing = {{"schema", 1}, {"from", id_of(first)}, {"to", id_of(second)}, {"changes", Json::array()}};
    for (const ChangeKind kind :
         {ChangeKind::removed, ChangeKind::changed, ChangeKind::deprecated, ChangeKind::added}) {
        for (const Change& change : changes) {
            if (change.kind != kind) {
                continue;
            }
            const std::vector<std::string> before = texts_of(change.before);
            const std::vector<std::string> after = texts_of(change.after);
            if (format == ListingFormat::json) {
                listing["changes"].push_back(
                    {{"symbol", change.name}, {"change", name_of(kind)}, {"before", before}, {"after", after}});
                continue;
            }
            out << fmt::format("{:<11}{}\n", name_of(kind), change.name);
            if (kind == ChangeKind::changed) {
                out << fmt::format("  - {}\n  + {}\n", fmt::join(before, "\n  - "), fmt::join(after, "\n  + "));
            }
        }
    }
    out << (format == ListingFormat::json ? json_text(listing) : fmt::format("{} names differ\n", changes.size()));
}

void check_rules(const std::vector<fs::path>& paths, std::ostream& out) {
    std::size_t count = 0;
    for (const auto& [path, text] : paths.empty() ? resources_under("") : std::vector<Resource>()) {
        if (const std::string_view schema = schema_for(path); !schema.empty()) {
            validate_json(parse_json(text, path), schema, path);
            ++count;
        }
    }
    count += rule_paths(paths).size();
    // Loading finds what a schema cannot, such as a release that never was.
    const Rules rules(paths);
    const Migrations migrations(rules.catalog, paths);
    const BehaviourRules behaviour(rules);
    out << fmt::format("{} rule file(s) are valid\n", count);
}

} // namespace gpucompat
