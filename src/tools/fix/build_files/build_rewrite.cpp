#include "base/io/file.h"
#include "base/syntax/text.h"
#include "judge/analysis/build_values.h"
#include "knowledge/rules/pytorch.h"
#include "tools/fix/build_files/dialect.h"
#include "tools/fix/build_files/values.h"
#include "tools/fix/rewrites.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpucompat::fix {
namespace {

Lines bytes_at(const SourceFile& file, const Place& place, unsigned length) {
    const std::size_t begin = file.offset_of(place.line, place.column);
    return {begin, std::min(begin + length, file.text().size())};
}

std::optional<RefusedValue> refused_value(const SourceFile& file, const Finding& finding, const Catalog& catalog) {
    for (const ValueKind kind : {ValueKind::architecture, ValueKind::standard, ValueKind::library, ValueKind::option}) {
        const std::optional<ReleaseSet> accepted = releases_taking(kind, finding.symbol, catalog);
        if (accepted && finding.length > 0 && finding.kind == FindingKind::flag &&
            finding.severity == Severity::error) {
            return RefusedValue{kind, finding.symbol, bytes_at(file, finding.place, finding.length), *accepted};
        }
    }
    return std::nullopt;
}

/// "CUDA 12.0 has no sm_35, sm_37": why what is written for the releases before `since` does not serve there.
std::string reason_for(Release since, const Mended& before, const Mended& after,
                       const std::vector<RefusedValue>& values) {
    std::map<std::string, std::vector<std::string>> changes;
    const auto add = [&](const std::string& verb, const std::string& name) {
        if (std::ranges::count(changes[verb], replaced(name, "compute_", "sm_")) == 0) {
            changes[verb].push_back(replaced(name, "compute_", "sm_"));
        }
    };
    for (const RefusedValue& value : values) {
        const bool is_kept = after.kept.contains(value.name);
        if (is_kept != before.kept.contains(value.name)) {
            add(!value.needed.empty() ? "needs"
                : is_kept             ? "added"
                                      : "has no",
                value.needed.empty() ? value.name : "C++" + value.needed);
        }
    }
    if (!before.oldest.empty() && before.oldest != after.oldest) {
        add("has no", before.oldest);
    }
    std::vector<std::string> clauses;
    std::ranges::transform(changes, std::back_inserter(clauses),
                           [](const auto& change) { return change.first + ' ' + join(change.second, ", "); });
    return clauses.empty() ? "" : title_of(since) + ' ' + join(clauses, " and ");
}

std::string caveat_for(Release release, const Mended& before, const Mended& after) {
    std::vector<std::string> losses;
    std::set<std::string> told(before.losses.begin(), before.losses.end());
    for (const std::string& loss : after.losses) {
        if (!told.insert(loss).second) {
            continue;
        }
        // "Pascal GPUs (sm_60, sm_61)"
        const std::size_t number = loss.find("(sm_") + 1;
        if (number > 0 && !losses.empty() && losses.back().starts_with(loss.substr(0, number))) {
            losses.back().insert(losses.back().size() - 1, ", " + loss.substr(number, loss.size() - number - 1));
        } else {
            losses.push_back(loss);
        }
    }
    std::vector<std::string> clauses;
    if (!losses.empty()) {
        clauses.push_back("without " + join(losses, ", "));
    }
    if (!after.oldest.empty() && after.oldest != before.oldest) {
        clauses.push_back("for no GPU older than " + after.oldest);
    }
    return clauses.empty() ? "" : fmt::format("{} builds {}", title_of(release), join(clauses, ", and "));
}

/// Gives one piece of a build file a variant for each run of releases that needs one.
class PieceRewrite {
public:
    PieceRewrite(ProjectCode& code, const SourceFile& file, const Goal& goal, const Rewrite& rewrite,
                 ReleaseQuery query)
        : code_(code), file_(file), dialect_(dialect_of(file, code, query)), goal_(goal), rewrite_(rewrite) {}

    Proposals mend(const RefusedValue& wanted, Family family) {
        const std::optional<Lines> piece = dialect_ ? dialect_->piece_at(wanted.bytes.begin) : std::nullopt;
        if (!piece) {
            return {};
        }
        // All the file's choices share one query of the release, which comes before the first.
        std::size_t first = piece->begin;
        std::vector<RefusedValue> values = {wanted};
        for (const Finding& finding : code_.report.findings) {
            const std::optional<RefusedValue> value = code_.source(finding.place.file) == &file_
                                                          ? refused_value(file_, finding, goal_.rules.catalog)
                                                          : std::nullopt;
            if (const std::optional<Lines> other = value ? dialect_->piece_at(value->bytes.begin) : std::nullopt) {
                first = std::min(first, other->begin);
                if (piece->begin <= value->bytes.begin && value->bytes.end <= piece->end &&
                    value->bytes.begin != wanted.bytes.begin) {
                    values.push_back(*value);
                }
            }
        }
        std::ranges::sort(values, {}, [](const RefusedValue& value) { return value.bytes.begin; });
        Proposal proposal = {&file_, piece->begin, {}, {}, ""};
        const Variants variants = variants_of(*piece, values, family, proposal);
        const std::optional<std::string> text = variants.size() > 1 ? dialect_->choice(*piece, variants)
                                                : variants.empty()  ? std::nullopt
                                                                    : std::optional(variants.front().text);
        if (!text || (variants.size() > 1 && goal_.portability == Portability::targets_only)) {
            return {};
        }
        proposal.edits = {{piece->begin, piece->end, with_line_ends(*text, file_, piece->begin)}};
        if (std::optional<TextEdit> query = variants.size() > 1 ? dialect_->release_query(first) : std::nullopt) {
            query->text = with_line_ends(query->text, file_, query->begin);
            proposal.companions.push_back({&file_, query->begin, {*query}, {}, ""});
        }
        return {proposal};
    }

private:
    /// The releases with which the build can come to `piece`. All of them, if reading it never does.
    ReleaseSet reaching(Lines piece, const ReleaseSet& releases) const {
        const std::string name = display_path(file_.path(), code_.report.root);
        const auto is_in_piece = [&](const BuildValue& value) {
            const std::size_t at = file_.offset_of(value.place.line, value.place.column);
            return piece.begin <= at && at < piece.end && value.place.file == name;
        };
        ReleaseSet found;
        for (const Release release : releases) {
            for (const BuildCommand* const command : code_.build_commands(release)) {
                if (std::ranges::any_of(command->values, is_in_piece)) {
                    found.insert(release);
                }
            }
        }
        return std::ranges::find_first_of(found, goal_.targets) == found.end() ? releases : found;
    }

    Variants variants_of(Lines piece, const std::vector<RefusedValue>& values, Family family,
                         Proposal& proposal) const {
        const std::string_view original = file_.text().substr(piece.begin, piece.end - piece.begin);
        ReleaseSet releases = goal_.rules.catalog.releases(family);
        std::erase_if(releases, [&](Release release) {
            return goal_.portability == Portability::targets_only && !goal_.targets.contains(release);
        });
        const auto is_target = [&](Release release) {
            return goal_.targets.contains(release) ||
                   (release == *releases.rbegin() && goal_.targets.upper_bound(release) != goal_.targets.end() &&
                    goal_.targets.upper_bound(release)->family == family);
        };
        Variants variants;
        std::optional<Variant> run;
        Mended previous;
        for (const Release release : reaching(piece, releases)) {
            const std::optional<Mended> mended =
                mend_values(file_, piece, values, release, goal_.rules.catalog, rewrite_);
            if (!mended && is_target(release)) {
                return {};
            }
            if (!mended) {
                continue;
            }
            run = run && run->text == mended->text ? run : Variant{release, mended->text};
            // A release that is no target and failed before gets no variant of its own.
            if ((is_target(release) || run->text == original) &&
                (variants.empty() || variants.front().text != run->text)) {
                variants.insert(variants.begin(), *run);
                variants.front().reason = reason_for(run->since, previous, *mended, values);
                proposal.add_caveat(caveat_for(release, previous, *mended));
                previous = *mended;
            }
        }
        return variants;
    }

    ProjectCode& code_;
    const SourceFile& file_;
    std::unique_ptr<Dialect> dialect_;
    const Goal& goal_;
    const Rewrite& rewrite_;
};

Proposals raise_standard(ProjectCode& code, const Finding& finding, const Goal& goal, const Rewrite& rewrite,
                         ReleaseQuery query) {
    std::string needed = needed_standard(finding);
    const bool is_for_every_toolkit = is_about_pytorch(finding);
    for (const Finding& other : code.report.findings) {
        needed = is_for_every_toolkit && is_about_pytorch(other) ? std::max(needed, needed_standard(other)) : needed;
    }
    const ReleaseSet& known = goal.rules.catalog.releases(platform_of(finding.targets.begin()->family));
    const Release since = finding.targets.begin()->family == Family::torch ? *known.rbegin() : *finding.targets.begin();
    const ReleaseSet accepted(known.begin(), is_for_every_toolkit ? known.begin() : known.lower_bound(since));
    Goal on_toolkit = goal;
    on_toolkit.targets.insert(since);
    Proposals whole;
    std::set<Place> seen;
    for (const BuildCommand* const command :
         needed.empty() ? std::vector<const BuildCommand*>() : code.build_commands(since)) {
        const bool may_fail =
            is_for_every_toolkit || command->compiler == Compiler::nvcc ||
            std::ranges::count(command->values, finding.place, &BuildValue::place) > 0 ||
            std::ranges::count(command->sources, code.report.root / finding.place.file, &BuildSource::file) > 0;
        for (const BuildValue& value : command->values) {
            const bool is_older =
                may_fail && value.kind == ValueKind::standard && is_older_standard(value.name, needed);
            const SourceFile* const file =
                is_older && seen.insert(value.place).second ? code.source(value.place.file) : nullptr;
            if (file == nullptr) {
                continue;
            }
            const RefusedValue refused = {value.kind, value.name, bytes_at(*file, value.place, value.length), accepted,
                                          needed};
            for (Proposal& part : PieceRewrite(code, *file, on_toolkit, rewrite, query).mend(refused, since.family)) {
                part.caveat = is_for_every_toolkit ? "the code is compiled as C++" + needed : part.caveat;
                add_part(whole, std::move(part));
            }
        }
    }
    return whole;
}

Proposals add_option(ProjectCode& code, const std::string& option, const Finding& finding, const Catalog& catalog,
                     ReleaseQuery query) {
    const ReleaseSet taking =
        catalog.releases_with_option(option.substr(0, option.find('='))).value_or(finding.targets);
    Proposals whole;
    for (const SourceFile* const file : code.build_files()) {
        const std::unique_ptr<Dialect> dialect = dialect_of(*file, code, query);
        std::vector<TextEdit> edits =
            dialect && !taking.empty() ? dialect->added_option(option, *taking.begin()) : std::vector<TextEdit>();
        for (TextEdit& edit : edits) {
            edit.text = with_line_ends(edit.text, *file, edit.begin);
        }
        if (!edits.empty() && !contains(file->text(), option)) {
            add_part(whole, {file, 0, std::move(edits), {}, ""});
        }
    }
    return whole;
}

} // namespace

Proposals rewrite_build(ProjectCode& code, const Finding& finding, const Goal& goal, const Rewrite& rewrite,
                        Manner manner) {
    const ReleaseQuery query = {platform_of(finding.targets.begin()->family), manner};
    if (const std::string option = rewrite.setting(finding.rule); !option.empty()) {
        return add_option(code, option, finding, goal.rules.catalog, query);
    }
    if (finding.kind != FindingKind::flag) {
        return raise_standard(code, finding, goal, rewrite, query);
    }
    const SourceFile* const file = code.source(finding.place.file);
    const std::optional<RefusedValue> value =
        file != nullptr ? refused_value(*file, finding, goal.rules.catalog) : std::nullopt;
    return value ? PieceRewrite(code, *file, goal, rewrite, query).mend(*value, finding.targets.begin()->family)
                 : Proposals();
}

} // namespace gpucompat::fix
