#include "knowledge/rules/migrations.h"

#include "base/syntax/text.h"

#include <algorithm>

namespace gpucompat {
namespace {

/// Libraries also spell it in a typedef's name, as in `fooConstHandle_t`.
std::string without_const(const std::string& type) {
    return replaced(replaced(replaced(type, "const", ""), "Const", ""), " ", "");
}

bool has_edit(const Migration& migration, EditKind edit) {
    return std::ranges::count(migration.rewrites, edit, &Rewrite::edit) > 0;
}

const Declaration* c_function(const std::vector<Declaration>& forms) {
    const auto found = std::ranges::find_if(
        forms, [](const Declaration& form) { return form.kind == EntityKind::function && !form.cxx_only; });
    return found == forms.end() ? nullptr : &*found;
}

void find_remedy(BreakingChange& change, const Migrations& migrations, Family family) {
    for (const Migration* const migration : migrations.about(change.name)) {
        const bool fixes = std::ranges::any_of(
            migration->rewrites, [&](const Rewrite& rewrite) { return names_symbol(rewrite.symbols, change.name); });
        const Remedy remedy = fixes ? Remedy::fix : Remedy::advice;
        if (migration->family == family && remedy < change.remedy) {
            change.remedy = remedy;
            change.migration = migration->id;
        }
    }
}

} // namespace

bool differ_only_in_const(const Declaration& one, const Declaration& other) {
    const auto bare = [](const Parameter& parameter) { return without_const(parameter.type); };
    return one.kind == EntityKind::function && other.kind == EntityKind::function &&
           std::ranges::equal(one.parameters, other.parameters, {}, bare, bare) &&
           !std::ranges::equal(one.parameters, other.parameters, {}, &Parameter::type, &Parameter::type);
}

std::vector<BreakingChange> breaking_changes(const Migrations& migrations, const History& history, Family family) {
    const auto adapter = std::ranges::find_if(migrations.all(), [&](const Migration& migration) {
        return migration.family == family && has_edit(migration, EditKind::convert_arguments);
    });
    std::vector<BreakingChange> changes;
    std::optional<Release> previous;
    for (const Release release : history.extracted_releases(family)) {
        for (const Change& change : previous ? history.diff(*previous, release) : std::vector<Change>()) {
            const Declaration* const before = c_function(change.before);
            const Declaration* const after = c_function(change.after);
            const bool reshaped =
                before != nullptr && after != nullptr &&
                !std::ranges::equal(before->parameters, after->parameters, {}, &Parameter::type, &Parameter::type);
            if (change.kind != ChangeKind::removed && !reshaped) {
                continue;
            }
            changes.push_back({change.name, reshaped ? ChangeKind::changed : change.kind, release, Remedy::none, ""});
            if (reshaped && adapter != migrations.all().end() && differ_only_in_const(*before, *after)) {
                changes.back().remedy = Remedy::fix;
                changes.back().migration = adapter->id;
            }
            find_remedy(changes.back(), migrations, family);
        }
        previous = release;
    }
    return changes;
}

} // namespace gpucompat
