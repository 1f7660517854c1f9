#include "knowledge/rules/migration_reader.h"

#include "base/io/resource.h"
#include "base/model/report_names.h"
#include "base/syntax/text.h"
#include "gpucompat/error.h"

#include <fmt/format.h>

#include <limits>

namespace gpucompat {
namespace {

using Strings = std::vector<std::string>;

EditKind edit_kind(const std::string& name) {
    static const std::map<std::string, EditKind> kinds = {
        {"call", EditKind::call},
        {"name", EditKind::name},
        {"read", EditKind::read},
        {"header", EditKind::header},
        {"drop-base", EditKind::drop_base},
        {"define-beside", EditKind::define_beside},
        {"test-beside", EditKind::test_beside},
        {"expand-alias", EditKind::expand_alias},
        {"convert-arguments", EditKind::convert_arguments},
        {"guard-definition", EditKind::guard_definition},
        {"add-include", EditKind::add_include},
        {"references-to-objects", EditKind::references_to_objects},
        {"build-value", EditKind::build_value},
        {"ptx-operand", EditKind::ptx_operand},
    };
    return kinds.at(name);
}

/// Unless it names its own, those that are about a use.
std::set<FindingKind> finding_kinds(const Json& migration) {
    const Strings of_uses = {"missing-name", "missing-member",  "signature", "type",
                             "header",       "missing-include", "deprecated"};
    std::set<FindingKind> kinds;
    std::ranges::transform(migration.value("kinds", of_uses), std::inserter(kinds, kinds.end()),
                           value_named<FindingKind>);
    return kinds;
}

/// Code is a string, or a list of lines.
std::string code_of(const Json& code) {
    return code.is_string() ? code.get<std::string>() : join(code.get<Strings>(), "\n");
}

void substitute(Json& value, const std::string& mark, const std::string& text) {
    if (value.is_string()) {
        std::string& held = value.get_ref<std::string&>();
        held = replaced(std::move(held), mark, text);
    } else if (value.is_structured()) {
        for (Json& part : value) {
            substitute(part, mark, text);
        }
    }
}

Release read_release(const std::string& version, Family family) {
    const std::optional<Release> release = parse_version(family, version);
    if (!release) {
        throw Error(fmt::format(R"("{}" is no release; write one as "12.4", and a span as "11.8..12.9")", version));
    }
    return *release;
}

ReleaseSpan read_span(const std::string& text, Family family) {
    constexpr int most = std::numeric_limits<int>::max();
    if (text == "none") {
        return {{family, 0, 0}, {family, 0, 0}};
    }
    const std::size_t dots = text.find("..");
    const std::string low = text.substr(0, dots);
    const std::string high = dots == std::string::npos ? text : text.substr(dots + 2);
    const ReleaseSpan span = {low.empty() ? Release{family, 0, 0} : read_release(low, family),
                              high.empty() ? Release{family, most, most} : read_release(high, family)};
    if (span.last < span.first) {
        throw Error(fmt::format(R"("{}" ends before it starts; put the older release first)", text));
    }
    return span;
}

GuardMacro read_guard(const Json& guard, Family family, const Catalog& catalog) {
    GuardMacro macro = {guard.at("macro"), guard.value("header", ""), guard.value("implied", true), {}};
    const VersionMacro* const known = catalog.version_macro(macro.name);
    if (guard.contains("values")) {
        for (const auto& [version, value] : guard["values"].items()) {
            macro.values[read_release(version, family)] = value;
        }
    } else if (known != nullptr && known->family == family) {
        macro.header = known->header;
        for (const Release release : catalog.releases(family)) {
            macro.values[release] = known->value_on(release);
        }
    } else {
        throw Error(fmt::format(R"({} is no version macro of {}; give its "values")", macro.name, title_of(family)));
    }
    return macro;
}

Form read_form(const Json& form, EditKind edit, Family family) {
    Form result = {read_span(form.value("on", ".."), family),
                   form.value("text", ""),
                   code_of(form.value("body", Json(""))),
                   code_of(form.value("definition", Json(""))),
                   code_of(form.value("declaration", Json(""))),
                   form.value("includes", Strings()),
                   form.value("unsafe", "")};
    if (result.text.empty() && result.body.empty() && result.definition.empty()) {
        throw Error(R"(a form needs a "text", a "body" or a "definition")");
    }
    if (edit == EditKind::call && !result.text.empty() && !(contains(result.text, "(") && result.text.ends_with(')'))) {
        throw Error(fmt::format(R"-("{}" is no call; write it as "name($first, $second)")-", result.text));
    }
    return result;
}

Rewrite read_rewrite(const Json& rewrite, Family family) {
    Rewrite result;
    result.edit = edit_kind(rewrite.at("edit"));
    result.caveat = rewrite.value("unsafe", "");
    result.settings = rewrite.value("settings", result.settings);
    if (result.edit == EditKind::references_to_objects) {
        resource("compat/" + result.setting("header"));
    }
    for (const Json& form : rewrite.value("forms", Json::array())) {
        result.forms.push_back(read_form(form, result.edit, family));
    }
    return result;
}

Migration read_migration(const Json& entry, const Json& file, const Catalog& catalog) {
    Migration migration;
    migration.id = entry.at("id");
    migration.family = parse_family(file.at("family").get<std::string>()).value();
    migration.kinds = finding_kinds(entry);
    migration.reason = entry.at("reason");
    migration.advice = entry.value("advice", "");
    migration.source = entry.at("source");
    for (const Json& row : expand_rows(entry)) {
        const Strings symbols = row.at("symbols");
        migration.symbols.insert(migration.symbols.end(), symbols.begin(), symbols.end());
        for (const Json& rewrite : row.value("rewrites", Json::array())) {
            Rewrite& added = migration.rewrites.emplace_back(read_rewrite(rewrite, migration.family));
            added.symbols = symbols;
            added.guard = read_guard(row.value("guard", file.at("guard")), migration.family, catalog);
            added.values = file.value("values", added.values);
        }
    }
    return migration;
}

} // namespace

std::vector<Json> expand_rows(const Json& migration) {
    if (!migration.contains("each")) {
        return {migration};
    }
    const Json& table = migration["each"];
    Json common = migration;
    common.erase("each");
    std::vector<Json> rows;
    for (std::size_t row = 1; row < table.size(); ++row) {
        if (table[row].size() != table[0].size()) {
            throw Error(fmt::format(R"(row {} of "each" has {} values, and its first row names {} columns)", row + 1,
                                    table[row].size(), table[0].size()));
        }
        rows.push_back(common);
        for (std::size_t column = 0; column < table[0].size(); ++column) {
            substitute(rows.back(), "{{" + code_of(table[0][column]) + "}}", code_of(table[row][column]));
        }
    }
    return rows;
}

std::vector<Migration> read_migrations(const RuleFile& file, const Catalog& catalog) {
    std::vector<Migration> migrations;
    for (const Json& entry : file.content.at("migrations")) {
        try {
            migrations.push_back(read_migration(entry, file.content, catalog));
        } catch (const Error& error) {
            throw Error(fmt::format("{}: in {}: {}", file.name, entry.value("id", ""), error.what()));
        }
    }
    return migrations;
}

} // namespace gpucompat
