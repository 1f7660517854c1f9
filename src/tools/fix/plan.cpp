#include "base/io/file.h"
#include "commands/project/project.h"
#include "tools/fix/diff.h"
#include "tools/fix/verifier.h"
#include "tools/fix/wrappers.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpucompat {
namespace fix {
namespace {

/// Each round mends what the one before unmasked or had to put off.
constexpr int most_rounds = 4;

/// Rules out the proposals that edit a generated or fetched file. A finding says whether its own file is one, but a
/// guard or a macro may stand in another.
void spare_generated(std::vector<Task>& tasks, const ProjectCode& code, const ScanOptions& options) {
    const auto family_of = [&](std::string_view header) { return code.history.family_of_header(header); };
    std::optional<std::vector<fs::path>> folders;
    for (Task& task : tasks) {
        const auto is_generated = [&](const Proposal* part) {
            const fs::path path = part->file->path();
            if (path == code.report.root / task.place.file) {
                return false;
            }
            if (!folders) {
                folders = load_project(options, family_of).generated_directories;
            }
            const bool spared =
                std::ranges::any_of(*folders, [&](const fs::path& each) { return is_within(path, each); });
            task.obstacle = spared ? fmt::format("its cause is in {}, which is generated or fetched",
                                                 display_path(path, code.report.root))
                                   : task.obstacle;
            return spared;
        };
        std::erase_if(task.proposals,
                      [&](const Proposal& proposal) { return std::ranges::any_of(proposal.parts(), is_generated); });
    }
}

std::set<fs::path> edited_paths(const std::vector<Task*>& tasks) {
    std::set<fs::path> paths;
    for (const Task* const task : tasks) {
        for (const Proposal* const part : task->best().parts()) {
            paths.insert(part->file->path());
        }
    }
    return paths;
}

/// Finds proposals that hold together. It tries all at once, and halves a group only for a fault that has no owner.
class Selection {
public:
    Selection(Verifier& verifier, Safety allowed) : verifier_(verifier), allowed_(allowed) {}

    void select(std::vector<Task*> group) {
        while (true) {
            std::erase_if(group, [&](Task* task) { return !has_allowed(*task); });
            if (group.empty()) {
                return;
            }
            Verification verification = verifier_.judge(assemble(with(group)), edited_paths(group));
            if (verification.faults.empty()) {
                whole_ = accepted_.empty() ? std::optional(std::move(verification)) : std::nullopt;
                accepted_.insert(accepted_.end(), group.begin(), group.end());
                return;
            }
            if (!rule_out(group, verification)) {
                const auto middle = group.begin() + static_cast<std::ptrdiff_t>(group.size() / 2);
                select({group.begin(), middle});
                select({middle, group.end()});
                return;
            }
        }
    }

    Assembly assembly() const { return assemble(with({})); }

    Verification verification() {
        if (accepted_.empty()) {
            return {};
        }
        return whole_ ? *whole_ : verifier_.judge(assembly(), edited_paths(accepted_));
    }

private:
    std::vector<const Task*> with(const std::vector<Task*>& group) const {
        std::vector<const Task*> tasks(accepted_.begin(), accepted_.end());
        tasks.insert(tasks.end(), group.begin(), group.end());
        std::ranges::stable_sort(tasks, {}, &Task::place);
        return tasks;
    }

    bool has_allowed(Task& task) const {
        if (!task.proposals.empty() && task.best().safety() > allowed_) {
            task.obstacle = "it needs --unsafe, because " + task.best().caveat;
            task.proposals.clear();
        }
        return !task.proposals.empty();
    }

    /// False if the faults cannot be laid to any of `group`.
    static bool rule_out(const std::vector<Task*>& group, const Verification& verification) {
        bool any = false;
        for (Task* const task : group) {
            const auto fault = group.size() == 1 && !verification.faults.contains(task)
                                   ? verification.faults.begin()
                                   : verification.faults.find(task);
            if (fault != verification.faults.end()) {
                task->obstacle = fault->second;
                task->proposals.erase(task->proposals.begin());
                any = true;
            }
        }
        return any;
    }

    Verifier& verifier_;
    Safety allowed_;
    std::vector<Task*> accepted_;
    std::optional<Verification> whole_; ///< The verification on all of `accepted_`, if one scan held them all.
};

class Planner {
public:
    Planner(const Report& report, const ScanOptions& options, const FixOptions& fix_options)
        : options_(options), rules_(options.rule_directories), migrations_(rules_.catalog, rules_.directories),
          goal_(goal_of(report, rules_, fix_options.portability)), fix_options_(fix_options), report_(report) {
        plan_.root = report.root;
        for (Finding& finding : report_.findings) {
            if (fix_options.deprecated && finding.kind == FindingKind::deprecated &&
                has_rewrite(finding, migrations_)) {
                finding.severity = Severity::error;
            }
        }
    }

    FixPlan run() {
        for (round_ = 1; round_ <= most_rounds && !report_.findings.empty(); ++round_) {
            run_round();
        }
        for (const Finding& finding : report_.findings) {
            plan_.withheld.push_back({finding, "other rewrites uncovered it; run the command again"});
        }
        for (const auto& [path, file] : changed_) {
            plan_.files.push_back(file);
            plan_.patch += unified_diff(file);
        }
        return std::move(plan_);
    }

private:
    void run_round() {
        Sources sources(options_.overlay);
        ProjectCode code(report_, sources, rules_.history);
        std::vector<Task> tasks = find_tasks(code, goal_, migrations_);
        if (!fix_options_.header.empty()) {
            move_wrappers(tasks, code, fs::absolute(fix_options_.header));
        }
        spare_generated(tasks, code, options_);
        std::vector<Task*> group;
        std::ranges::transform(tasks, std::back_inserter(group), [](Task& task) { return &task; });
        Verifier verifier(goal_, options_, code, parses_);
        Selection selection(verifier, fix_options_.allowed);
        selection.select(group);
        const Assembly assembly = selection.assembly();
        Verification verification = selection.verification();
        for (const Task& task : tasks) {
            record(task, assembly, verification);
        }
        for (const Target& target : verification.checked) {
            (target.evidence == Evidence::parsed ? plan_.parsed : plan_.predicted).insert(target.release);
        }
        for (const auto& [path, file] : assembly.files) {
            const ChangedFile untouched = {display_path(path, plan_.root), std::string(file.before->text()), "",
                                           !fs::exists(path)};
            changed_.try_emplace(path, untouched).first->second.after = options_.overlay[path] = file.after;
        }
        plan_.files_with_equal_wrappers +=
            fix_options_.header.empty() ? files_with_equal_wrappers(assembly.applied) : 0;
        report_.findings = std::move(verification.fresh);
    }

    void record(const Task& task, const Assembly& assembly, const Verification& verification) {
        if (std::ranges::count(assembly.deferred, &task) > 0) {
            return;
        }
        const bool went_with_another =
            verification.rescanned.contains(task.place.file) && !verification.surviving.contains(task.place);
        for (const std::size_t index : task.findings) {
            const Finding& finding = report_.findings[index];
            if (task.proposals.empty()) {
                if (!went_with_another) {
                    plan_.withheld.push_back({finding, task.obstacle});
                }
            } else if (round_ > 1) {
                plan_.unmasked.push_back({finding, task.best().caveat});
            } else {
                plan_.fixes.push_back({index, task.best().safety(), task.best().caveat, edits_of(task)});
            }
            Finding rest = finding;
            std::erase_if(rest.targets, [&](Release release) { return task.failing.contains(release); });
            if (!task.proposals.empty() && !rest.targets.empty()) {
                const std::string newest = title_of(*rest.targets.rbegin());
                plan_.withheld.push_back({std::move(rest), fmt::format("up to {} nothing can replace it", newest)});
            }
        }
    }

    std::vector<Edit> edits_of(const Task& task) const {
        std::vector<Edit> edits;
        for (const auto& [path, edited_file] : assemble({&task}).files) {
            const SourceFile& file = *edited_file.before;
            const auto place_of = [&](std::size_t offset) {
                return Place{display_path(file.path(), plan_.root), file.line_of(offset), file.column_of(offset)};
            };
            for (const auto& [edit, owners] : edited_file.edits) {
                edits.push_back(
                    {place_of(edit.begin), place_of(edit.end), edit.begin, edit.end - edit.begin, edit.text});
            }
        }
        return edits;
    }

    ScanOptions options_; ///< Its overlay holds the rounds so far.
    Rules rules_;
    Migrations migrations_;
    Goal goal_;
    const FixOptions& fix_options_;
    Report report_; ///< Its findings are those of the next round.
    int round_ = 1;
    std::size_t parses_ = 0;
    std::map<std::string, ChangedFile> changed_;
    FixPlan plan_;
};

} // namespace
} // namespace fix

void mark_fixes(Report& report, const ScanOptions& options) {
    if (std::ranges::count(report.findings, Severity::error, &Finding::severity) == 0) {
        return;
    }
    const Rules rules(options.rule_directories);
    const Migrations migrations(rules.catalog, rules.directories);
    Sources sources(options.overlay);
    fix::ProjectCode code(report, sources, rules.history);
    std::vector<fix::Task> tasks =
        fix::find_tasks(code, fix::goal_of(report, rules, Portability::keep_releases), migrations);
    fix::spare_generated(tasks, code, options);
    for (const fix::Task& task : tasks) {
        for (const std::size_t index : task.findings) {
            Finding& finding = report.findings[index];
            const bool is_mended = !task.proposals.empty() && std::ranges::includes(task.failing, finding.targets);
            finding.fix = is_mended ? std::optional(task.best().safety()) : std::nullopt;
        }
    }
}

FixPlan plan_fixes(const Report& report, const ScanOptions& options, const FixOptions& fix_options) {
    return fix::Planner(report, options, fix_options).run();
}

} // namespace gpucompat
