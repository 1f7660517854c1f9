#include "knowledge/rules/migrations.h"

#include "base/syntax/text.h"
#include "knowledge/rules/components.h"
#include "knowledge/rules/migration_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

namespace gpucompat {
namespace {

/// A form's code without the marks of its variables.
void add_lines(std::vector<std::string>& lines, const Form& form) {
    const std::string& code = !form.body.empty() ? form.body : !form.definition.empty() ? form.definition : form.text;
    std::string plain = replaced(form.declaration + '\n' + code, "$name", "NAME");
    std::erase(plain, '$');
    for (const std::string_view line : split(plain, '\n')) {
        lines.emplace_back(line);
    }
}

/// Libraries also spell it in a typedef's name, as in `fooConstHandle_t`.
std::string without_const(const std::string& type) {
    return replaced(replaced(replaced(type, "const", ""), "Const", ""), " ", "");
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

bool names_symbol(const std::vector<std::string>& patterns, const std::string& symbol) {
    return matches_any(symbol, patterns);
}

std::optional<Safety> Migration::safety() const {
    if (rewrites.empty()) {
        return std::nullopt;
    }
    return std::ranges::any_of(rewrites, &std::string::empty, &Rewrite::any_caveat) ? Safety::safe : Safety::unsafe;
}

std::string Rewrite::any_caveat() const {
    const auto form = std::ranges::find_if_not(forms, &std::string::empty, &Form::caveat);
    return caveat.empty() && form != forms.end() ? form->caveat : caveat;
}

Migrations::Migrations(const Catalog& catalog, const std::vector<std::filesystem::path>& directories) {
    const std::vector<RuleFile> files = rule_files("migrations", directories);
    for (const RuleFile& file : std::views::reverse(files)) {
        for (Migration& migration : read_migrations(file, catalog)) {
            if (std::ranges::find(migrations_, migration.id, &Migration::id) == migrations_.end()) {
                migrations_.push_back(std::move(migration));
            }
        }
    }
    std::ranges::stable_partition(migrations_, [](const Migration& migration) { return !migration.is_general(); });
}

std::vector<const Migration*> Migrations::about(const std::string& symbol) const {
    std::vector<const Migration*> found;
    for (const Migration& migration : migrations_) {
        if (!migration.is_general() && names_symbol(migration.symbols, symbol)) {
            found.push_back(&migration);
        }
    }
    return found;
}

std::vector<const Migration*> Migrations::matching(const Finding& finding) const {
    std::vector<const Migration*> found;
    for (const Migration& migration : migrations_) {
        // The active PyTorch is judged with each toolkit.
        if (!finding.targets.empty() &&
            (migration.family == finding.targets.begin()->family || migration.family == Family::torch) &&
            migration.kinds.contains(finding.kind) && names_symbol(migration.symbols, finding.symbol)) {
            found.push_back(&migration);
        }
    }
    return found;
}

void Migrations::advise(Finding& finding) const {
    const std::vector<const Migration*> found = matching(finding);
    if (finding.guard || found.empty() || found.front()->is_general()) {
        return;
    }
    finding.rule = found.front()->id;
    if (!found.front()->advice.empty()) {
        finding.details.push_back(found.front()->advice);
    }
}

std::vector<std::string> guard_to_write(const Migration& migration, const std::string& symbol) {
    const auto rewrite = std::ranges::find_if(migration.rewrites, [&](const Rewrite& candidate) {
        return !candidate.forms.empty() && candidate.edit != EditKind::drop_base &&
               (symbol.empty() || names_symbol(candidate.symbols, symbol));
    });
    std::vector<std::string> lines;
    if (rewrite == migration.rewrites.end()) {
        return lines;
    }
    const Form& oldest = *std::ranges::min_element(rewrite->forms, {}, [](const Form& f) { return f.on.first; });
    const Form& newest = *std::ranges::max_element(rewrite->forms, {}, [](const Form& f) { return f.on.last; });
    const auto threshold = rewrite->guard.values.find(newest.on.first);
    if (newest.on.first <= oldest.on.first || threshold == rewrite->guard.values.end()) {
        add_lines(lines, newest);
        return lines;
    }
    lines.push_back(fmt::format("#if {} >= {}", rewrite->guard.name, threshold->second));
    add_lines(lines, newest);
    lines.emplace_back("#else");
    add_lines(lines, oldest);
    lines.emplace_back("#endif");
    return lines;
}

std::string_view id_of(Remedy remedy) {
    return remedy == Remedy::fix ? "fix" : remedy == Remedy::advice ? "advice" : "none";
}

bool differ_only_in_const(const Declaration& one, const Declaration& other) {
    const auto bare = [](const Parameter& parameter) { return without_const(parameter.type); };
    return one.kind == EntityKind::function && other.kind == EntityKind::function &&
           std::ranges::equal(one.parameters, other.parameters, {}, bare, bare) &&
           !std::ranges::equal(one.parameters, other.parameters, {}, &Parameter::type, &Parameter::type);
}

std::vector<BreakingChange> breaking_changes(const Migrations& migrations, const History& history, Family family) {
    const auto adapter = std::ranges::find_if(migrations.all(), [&](const Migration& migration) {
        return migration.family == family &&
               std::ranges::count(migration.rewrites, EditKind::convert_arguments, &Rewrite::edit) > 0;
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
