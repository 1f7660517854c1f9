#include "tools/fix/verifier.h"

#include "base/io/file.h"
#include "base/syntax/text.h"
#include "commands/compdb/file_kind.h"
#include "knowledge/rules/differences.h"
#include "knowledge/rules/pytorch.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpucompat::fix {
namespace {

std::string as_targets(const ReleaseSet& releases) {
    std::vector<std::string> ids;
    std::ranges::transform(releases, std::back_inserter(ids), [](Release release) { return id_of(release); });
    return join(ids, ",");
}

/// The releases on which the edited sources must keep building. Code that builds nowhere has none to lose.
ReleaseSet releases_to_keep(const Goal& goal, const Assembly& assembly) {
    ReleaseSet releases;
    for (const Task* const task : assembly.applied) {
        if (goal.portability == Portability::keep_releases && !task->edits_build && !task->builds_nowhere) {
            releases.merge(goal.rules.history.extracted_releases(task->failing.begin()->family));
        }
    }
    std::erase_if(releases, [&](Release release) { return goal.targets.contains(release); });
    return releases;
}

/// Whether the edited files cannot tell the two releases apart: by a version test of their own, or in the edited lines.
bool are_one_case(const Goal& goal, const Assembly& assembly, Release one, Release other) {
    const History& history = goal.rules.history;
    const Catalog& catalog = goal.rules.catalog;
    const auto is_version_macro = [&](const Token& token) { return catalog.version_macro(token.text) != nullptr; };
    ApiDifferences differences(history, catalog, {one, other});
    for (const auto& [path, file] : assembly.files) {
        std::string lines;
        for (const auto& [edit, owners] : file.edits) {
            lines += fmt::format("{}\n{}\n", file.before->line_text(file.before->line_of(edit.begin)), edit.text);
        }
        const SourceFile edited("", lines);
        differences.note_records(*file.before);
        for (std::size_t i = 0; i < edited.tokens().size(); ++i) {
            const std::string_view word = edited.spelling(i);
            const std::string_view header = word.size() > 2 ? word.substr(1, word.size() - 2) : "";
            if (history.presence_of_header(header, one) != history.presence_of_header(header, other) ||
                std::ranges::any_of(differences.names_at(edited, i), [&](const std::string& name) {
                    return history.presence(name, one) != history.presence(name, other) ||
                           differences.changes_form(name, std::nullopt);
                })) {
                return false;
            }
        }
        if (std::ranges::any_of(file.before->tokens(), is_version_macro)) {
            return false;
        }
    }
    return true;
}

/// The checked sources that are or include the file, the smallest first. What the build does not compile has no errors.
SourceFiles sources_with(const fs::path& path, ProjectCode& code) {
    const SourceFile* const edited = code.source(path);
    SourceFiles sources = edited != nullptr ? code.compiled_with(*edited) : SourceFiles();
    std::erase_if(sources, [&](const SourceFile* file) {
        return !code.report.checked_files.contains(display_path(file->path(), code.report.root));
    });
    std::ranges::stable_sort(sources, {}, [&](const SourceFile* file) { return code.included_by(*file).size(); });
    return sources;
}

/// In place of a header that many sources include, one of them in each language.
std::set<fs::path> distinct_cases(const std::set<fs::path>& paths, ProjectCode& code) {
    constexpr std::size_t few = 4;
    std::set<fs::path> cases;
    for (const fs::path& path : paths) {
        const SourceFiles sources = sources_with(path, code);
        std::set<fs::path> extensions;
        for (const SourceFile* const source : sources) {
            if (sources.size() <= few || extensions.insert(fs::path(source->path()).extension()).second) {
                cases.insert(source->path());
            }
        }
        if (sources.empty() && is_header(path.native()) && fs::exists(path)) {
            cases.insert(path);
        }
    }
    return cases;
}

/// The parser finds a file that is not on disk only by the very path under which it was given.
Overlay with_relative_paths(const Overlay& overlay) {
    Overlay all = overlay;
    for (const auto& [header, text] : overlay) {
        for (auto includer = overlay.begin(); !fs::exists(header) && includer != overlay.end(); ++includer) {
            const fs::path folder = includer->first.parent_path();
            all.try_emplace(folder / header.lexically_relative(folder), text);
        }
    }
    return all;
}

/// Sorts the errors after the edits into those that were there before and those that a task is to blame for.
class Comparison {
public:
    Comparison(const Goal& goal, const Assembly& assembly, const fs::path& root,
               std::function<const Report&()> baseline)
        : goal_(goal), assembly_(assembly), root_(root), baseline_(std::move(baseline)) {}

    Verification run(const Report& after) {
        verdict_.rescanned = after.project_files;
        for (const Finding& finding : after.findings) {
            if (finding.severity == Severity::error) {
                weigh(finding);
            }
        }
        for (const IgnoredError& error : after.ignored_errors) {
            weigh(error);
        }
        for (const Target& target : after.targets) {
            weigh(target, after.unchecked);
        }
        return std::move(verdict_);
    }

private:
    struct Origin {
        Place place;                     ///< In the text before the edits.
        std::vector<const Task*> owners; ///< The tasks that wrote it, or that changed the lines around it.
        bool is_new_text = false;
    };

    /// The lines of the site and of the proposal's edits, where those are in `file`.
    bool spans(const Task& task, const Place& place) const {
        const SourceFile& file = *task.best().file;
        if (place.file != task.place.file) {
            return false;
        }
        unsigned first = task.place.line;
        unsigned last = first;
        for (const TextEdit& edit : file.path() == path_of(place.file) ? task.best().edits : std::vector<TextEdit>()) {
            first = std::min(first, file.line_of(edit.begin));
            last = std::max(last, file.line_of(edit.end - std::min<std::size_t>(edit.end, 1)));
        }
        return first <= place.line && place.line <= last;
    }

    std::string path_of(const std::string& name) const { return fs::weakly_canonical(root_ / name).string(); }

    Origin origin_of(const Place& place) {
        Origin origin = {place, {}, false};
        if (const auto found = assembly_.files.find(path_of(place.file)); found != assembly_.files.end()) {
            const EditedFile& file = found->second;
            const SourceFile& after = edited_.try_emplace(found->first, found->first, file.after).first->second;
            const auto [edit, offset] = file.origin_of(after.offset_of(place.line, place.column));
            origin.place = {place.file, file.before->line_of(offset), file.before->column_of(offset)};
            if (edit != nullptr) {
                return {origin.place, edit->owners, true};
            }
        }
        std::ranges::copy_if(assembly_.applied, std::back_inserter(origin.owners),
                             [&](const Task* task) { return spans(*task, origin.place); });
        return origin;
    }

    bool failed_before(Release release, const std::function<bool(const Finding&)>& where) const {
        return std::ranges::any_of(baseline_().findings, [&](const Finding& old) {
            return old.severity == Severity::error && old.targets.contains(release) && where(old);
        });
    }

    /// An error in a task's own lines is excused where those lines had one that the task did not set out to mend.
    bool is_excused(const Task& task, const Finding& finding, Release release) {
        const auto in_lines = [&](const Finding& old) {
            const bool excuses = spans(task, old.place) && (!task.failing.contains(release) ||
                                                            (old.symbol == finding.symbol && old.place != task.place));
            if (excuses && goal_.targets.contains(release)) {
                verdict_.surviving.insert(old.place);
            }
            return excuses;
        };
        return failed_before(release, in_lines);
    }

    /// One error can hide another about the toolkit, as an unknown type hides the calls that use it. And beside a
    /// finding, a scan only counts the errors that may be its echo.
    bool is_unmasked(const Finding& finding, const Origin& origin, Release release) const {
        const bool about_toolkit = finding.kind == FindingKind::header || finding.kind == FindingKind::flag ||
                                   finding.kind == FindingKind::missing_include || is_about_pytorch(finding) ||
                                   !goal_.rules.history.declarations(finding.symbol).empty();
        const bool was_broken =
            std::ranges::any_of(assembly_.applied, [&](const Task* task) { return task->failing.contains(release); }) ||
            failed_before(release, [&](const Finding& old) { return old.place.file == finding.place.file; });
        const auto was_counted = [&] {
            return std::ranges::count(baseline_().ignored_errors, origin.place, &IgnoredError::place) > 0;
        };
        return !origin.is_new_text && was_broken &&
               (about_toolkit || !goal_.targets.contains(release) || was_counted());
    }

    void weigh(const Finding& finding) {
        const Origin origin = origin_of(finding.place);
        const auto is_here = [&](const Task* task) { return !origin.is_new_text && task->place == origin.place; };
        ReleaseSet fresh;
        for (const Release release : finding.targets) {
            const std::string fault = fmt::format("on {} the rewrite gives: {}", title_of(release), finding.message);
            const auto claimant = std::ranges::find_if(
                assembly_.applied, [&](const Task* task) { return is_here(task) && task->failing.contains(release); });
            const bool is_old = !origin.is_new_text &&
                                failed_before(release, [&](const Finding& old) { return old.place == origin.place; });
            const bool is_target = goal_.targets.contains(release);
            if (claimant != assembly_.applied.end()) {
                verdict_.faults.emplace(*claimant, fault);
            } else if (is_old ? std::ranges::any_of(assembly_.deferred, is_here)
                              : is_unmasked(finding, origin, release)) {
                if (is_target) {
                    fresh.insert(release);
                }
            } else if (is_old) {
                if (is_target) {
                    verdict_.surviving.insert(origin.place);
                }
            } else if (std::ranges::none_of(origin.owners,
                                            [&](const Task* task) { return is_excused(*task, finding, release); })) {
                blame(origin, fault);
            }
        }
        if (!fresh.empty()) {
            verdict_.fresh.emplace_back(finding).targets = std::move(fresh);
        }
    }

    /// Errors that the scan only counts matter here if they are new, and in the rewritten lines.
    void weigh(const IgnoredError& error) {
        const Origin origin = origin_of(error.place);
        const auto is_same = [&](const IgnoredError& old) {
            return old.place.file == error.place.file && old.message == error.message;
        };
        if (!origin.owners.empty() && std::ranges::none_of(baseline_().ignored_errors, is_same)) {
            blame(origin, "the rewrite gives: " + error.message);
        }
    }

    void weigh(const Target& target, const std::vector<Unchecked>& unchecked) {
        bool whole = true;
        for (const Unchecked& gap : unchecked) {
            if (!gap.targets.contains(target.release)) {
                continue;
            }
            whole = false;
            const auto is_same = [&](const Unchecked& old) {
                return old.file == gap.file && old.targets.contains(target.release);
            };
            if ((target.evidence == Evidence::parsed || gap.kind == UncheckedKind::unknown_build) &&
                std::ranges::none_of(baseline_().unchecked, is_same)) {
                verdict_.faults.emplace(nullptr, fmt::format("on {} the rewrite leaves {} unchecked: {}",
                                                             title_of(target.release), gap.file, gap.reason));
            }
        }
        if (whole || target.evidence == Evidence::parsed) {
            verdict_.checked.push_back(target);
        }
    }

    void blame(const Origin& origin, const std::string& fault) {
        for (const Task* const task : origin.owners.empty() ? std::vector<const Task*>{nullptr} : origin.owners) {
            verdict_.faults.emplace(task, fault);
        }
    }

    const Goal& goal_;
    const Assembly& assembly_;
    const fs::path& root_;
    std::function<const Report&()> baseline_; ///< Scanned only when it is first needed.
    std::map<std::string, SourceFile> edited_;
    Verification verdict_;
};

} // namespace

Verifier::Verifier(const Goal& goal, ScanOptions options, ProjectCode& code, std::size_t& parses)
    : goal_(goal), options_(std::move(options)), code_(code), parses_(parses) {
    options_.shard = {};
    options_.downloads_only_for = goal.targets;
}

Report Verifier::scan_parts(const Parts& parts, const Overlay& overlay) {
    constexpr std::chrono::seconds interval(5);
    ScanOptions options = options_;
    options.overlay = with_relative_paths(overlay);
    Report whole = {.root = code_.report.root};
    for (const auto& [releases, paths] : parts) {
        options.targets = as_targets(releases);
        options.affected_by = paths;
        options.on_progress = [&, &releases = releases](std::size_t /*done*/, std::size_t /*total*/) {
            ++parses_;
            if (options_.on_notice && std::chrono::steady_clock::now() - last_told_ >= interval) {
                last_told_ = std::chrono::steady_clock::now();
                options_.on_notice(fmt::format("checking the patch on {}{}: {} done", title_of(*releases.begin()),
                                               releases.size() > 1 ? " to " + title_of(*releases.rbegin()) : "",
                                               counted(parses_, "parse")));
            }
        };
        append(whole, scan(options));
    }
    return whole;
}

Verification Verifier::judge(const Assembly& assembly, const std::set<fs::path>& paths) {
    Overlay after = options_.overlay;
    for (const auto& [path, file] : assembly.files) {
        after[path] = file.after;
    }
    if (const std::string harm = harm_to_build(goal_, assembly, options_, after, code_.report.root); !harm.empty()) {
        // It is laid to one task by halving.
        return {.faults = {{nullptr, harm}}};
    }
    const bool edits_build = std::ranges::any_of(assembly.applied, &Task::edits_build);
    Parts parts = {{goal_.targets, edits_build ? std::nullopt : std::optional(paths)}};
    ReleaseSet scanned = goal_.targets;
    ReleaseSet kept;
    std::multimap<Release, Release> stands_for;
    for (const Release release : releases_to_keep(goal_, assembly)) {
        const auto alike = std::ranges::find_if(scanned, [&](Release other) {
            return other.family == release.family && are_one_case(goal_, assembly, other, release);
        });
        if (alike != scanned.end()) {
            stands_for.emplace(*alike, release);
        } else {
            kept.insert(*scanned.insert(release).first);
        }
    }
    if (!kept.empty()) {
        parts[kept] = distinct_cases(paths, code_);
    }
    const auto baseline = [&]() -> const Report& {
        const auto found = baselines_.find(parts);
        return found != baselines_.end() ? found->second : baselines_[parts] = scan_parts(parts, options_.overlay);
    };
    Verification verification = Comparison(goal_, assembly, code_.report.root, baseline).run(scan_parts(parts, after));
    for (const auto& [one, other] : stands_for) {
        if (std::ranges::count(verification.checked, one, &Target::release) > 0) {
            verification.checked.push_back({other, Evidence::predicted});
        }
    }
    return verification;
}

} // namespace gpucompat::fix
