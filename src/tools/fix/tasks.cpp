#include "tools/fix/tasks.h"

#include "base/syntax/text.h"
#include "knowledge/rules/pytorch.h"
#include "tools/fix/rewrites.h"
#include "tools/fix/value_use.h"
#include "tools/fix/wrappers.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpucompat::fix {
namespace {

const std::map<EditKind, Proposals (*)(const BrokenUse&, const Rewrite&)> site_rewrites = {
    {EditKind::call, rewrite_call},
    {EditKind::name, rewrite_name},
    {EditKind::read, rewrite_read},
    {EditKind::header, rewrite_header},
    {EditKind::drop_base, drop_base},
    {EditKind::expand_alias, expand_alias},
    {EditKind::convert_arguments, convert_arguments},
    {EditKind::guard_definition, guard_definition},
    {EditKind::add_include, add_include},
    {EditKind::references_to_objects, references_to_objects},
    {EditKind::ptx_operand, add_ptx_operand}};

bool same_change(const Proposal& one, const Proposal& other) {
    return one.file == other.file && one.edits == other.edits &&
           std::ranges::equal(one.preambles, other.preambles, {}, &Preamble::text, &Preamble::text);
}

class Proposer {
public:
    Proposer(ProjectCode& code, const Goal& goal, const Migrations& migrations)
        : code_(code), report_(code.report), goal_(goal), migrations_(migrations) {
        for (const Finding& finding : report_.findings) {
            const SourceFile* const file = is_fixable(finding) ? code_.source(finding.place.file) : nullptr;
            if (file != nullptr) {
                fixable_[finding.place.file].insert(file->token_at(finding.place.line, finding.place.column));
            }
        }
    }

    /// Splits off the findings that cannot be mended with the others.
    void propose(Task task, std::vector<Task>& tasks) {
        const Finding& first = report_.findings[task.findings.front()];
        const SourceFile* const file = code_.source(task.place.file);
        for (const std::size_t index : task.findings) {
            task.failing.insert(report_.findings[index].targets.begin(), report_.findings[index].targets.end());
        }
        if (first.generated) {
            task.obstacle = "the file is generated or fetched";
        } else if (propose_for_build(task) || first.kind == FindingKind::flag) {
            task.obstacle = "no edit of the build files is known for it";
        } else if (file == nullptr || file->token_at(task.place.line, task.place.column) == file->tokens().size()) {
            task.obstacle = "the file is outside the project, or cannot be read";
        } else {
            for (std::size_t i = 0; i < task.findings.size() && task.proposals.empty(); ++i) {
                fill(task, *file, report_.findings[task.findings[i]]);
            }
            if (task.proposals.empty() && task.findings.size() == 1 &&
                drop_releases_before(first.symbol, task.failing)) {
                fill(task, *file, first);
            }
        }
        if (!task.proposals.empty() || task.findings.size() == 1) {
            tasks.push_back(std::move(task));
            return;
        }
        for (const std::size_t index : task.findings) {
            propose({task.place, {index}}, tasks);
        }
    }

private:
    /// A release that is too old for a name need not keep a newer one from being mended. False if that leaves all or
    /// none.
    bool drop_releases_before(const std::string& symbol, ReleaseSet& failing) const {
        const ReleaseSet having = goal_.rules.history.releases_with(symbol, failing.begin()->family);
        if (having.empty() || *having.begin() <= *failing.begin() || *having.begin() > *failing.rbegin()) {
            return false;
        }
        failing.erase(failing.begin(), failing.lower_bound(*having.begin()));
        return true;
    }

    bool is_fixable(const Finding& finding) const {
        return finding.severity == Severity::error && has_rewrite(finding, migrations_);
    }

    bool propose_for_build(Task& task) {
        const Finding& first = report_.findings[task.findings.front()];
        for (const Migration* const migration : migrations_.matching(first)) {
            for (const Rewrite& rewrite : migration->rewrites) {
                if (rewrite.edit != EditKind::build_value) {
                    continue;
                }
                for (const Manner manner : {Manner::natural, Manner::cautious}) {
                    for (Proposal& proposal : rewrite_build(code_, first, goal_, rewrite, manner)) {
                        if (task.proposals.empty() || !same_change(proposal, task.proposals.back())) {
                            task.proposals.push_back(std::move(proposal));
                        }
                    }
                }
            }
        }
        task.builds_nowhere = is_about_pytorch(first);
        task.edits_build = !task.proposals.empty();
        return task.edits_build;
    }

    void fill(Task& task, const SourceFile& file, const Finding& finding) {
        const std::size_t token = file.token_at(task.place.line, task.place.column);
        BrokenUse site = {code_, goal_, file, token, finding, task.failing, {}};
        std::ranges::remove_copy(fixable_[task.place.file], std::back_inserter(site.neighbours), token);
        if (finding.guard) {
            if (const SourceFile* const guard_file = code_.source(finding.guard->place.file)) {
                task.proposals = correct_guard(site, *guard_file);
            }
            if (finding.guard->kind == GuardFaultKind::undefined_macro ||
                finding.guard->kind == GuardFaultKind::conflicting_macro) {
                task.obstacle = fmt::format("the source is right; the build must define {} as the toolkit has it",
                                            finding.guard->macro);
                return;
            }
        }
        add_migrations(task, site);
        // An argument that a release lacks can hide that the whole call has another form there.
        const std::size_t open = enclosing_bracket(file, token);
        if (task.proposals.empty() && finding.kind == FindingKind::missing_name && file.spelling(open) == "(" &&
            is_identifier(file, open - 1) && !fixable_[task.place.file].contains(open - 1)) {
            Finding call = finding;
            call.kind = FindingKind::signature;
            call.symbol = file.spelling(open - 1);
            add_migrations(task, {code_, goal_, file, open - 1, call, task.failing, site.neighbours});
            std::erase_if(task.proposals,
                          [&](const Proposal& proposal) { return proposal.edits.empty() || !is_fixable(call); });
        }
        if (task.proposals.empty() && finding.kind == FindingKind::type) {
            add_for_pointer(task, site);
        }
        task.obstacle = !task.obstacle.empty() ? task.obstacle
                        : !is_fixable(finding) ? "no rewrite is known"
                        : goal_.portability == Portability::targets_only
                            ? "no one spelling of this use serves all the targets; try without --no-guards"
                            : "no known rewrite fits this use on every release where it fails";
    }

    /// A pointer whose type is deduced changes with the function, so the error is at its calls and the cure is not.
    void add_for_pointer(Task& task, const BrokenUse& site) {
        const SourceFile& file = site.file;
        const std::optional<std::size_t> function = function_behind_pointer(file, site.token);
        if (!function) {
            return;
        }
        Finding address = site.finding;
        address.kind = FindingKind::signature;
        address.symbol = file.spelling(*function);
        add_migrations(task, {code_, goal_, file, *function, address, task.failing, site.neighbours});
        std::erase_if(task.proposals, [](const Proposal& proposal) { return proposal.edits.size() != 1; });
        for (Proposal& proposal : task.proposals) {
            for (std::size_t i = statement_start(file, *function); i < *function; ++i) {
                if (const Token& token = file.tokens()[i]; token.text == address.symbol) {
                    proposal.edits.push_back({token.offset, token.end(), proposal.edits.front().text});
                }
            }
        }
    }

    void add_migrations(Task& task, BrokenUse site) {
        for (const Migration* const migration : migrations_.matching(site.finding)) {
            for (const Rewrite& rewrite : migration->rewrites) {
                if (!names_symbol(rewrite.symbols, site.finding.symbol)) {
                    continue;
                }
                site.audience = audience_of(site);
                for (const Manner manner : {Manner::natural, Manner::cautious}) {
                    site.manner = manner;
                    for (Proposal& proposal : apply(site, rewrite)) {
                        std::string fault = proposal.obstacle.empty() ? check_side(site, proposal) : proposal.obstacle;
                        fault = fault.empty() ? check_names(site, proposal) : fault;
                        if (!fault.empty()) {
                            task.obstacle = fault;
                            continue;
                        }
                        if (task.proposals.empty()) {
                            task.migration = migration->id;
                        }
                        if (std::ranges::none_of(task.proposals, std::bind_front(same_change, std::cref(proposal)))) {
                            task.proposals.push_back(std::move(proposal));
                        }
                    }
                }
            }
        }
    }

    Proposals apply(const BrokenUse& site, const Rewrite& rewrite) {
        if (rewrite.edit != EditKind::define_beside && rewrite.edit != EditKind::test_beside) {
            return rewrite.edit == EditKind::build_value ? Proposals() : site_rewrites.at(rewrite.edit)(site, rewrite);
        }
        const auto edit = [&](const SourceFile& file) {
            return rewrite.edit == EditKind::define_beside ? define_beside(file, rewrite)
                                                           : test_beside(site, file, rewrite);
        };
        Proposals found = edit(site.file);
        for (const SourceFile* const header : headers_naming(rewrite)) {
            found = found.empty() ? edit(*header) : found;
        }
        return found;
    }

    /// The project's headers that hold one of the macros that `rewrite` replaces.
    const std::vector<const SourceFile*>& headers_naming(const Rewrite& rewrite) {
        const auto [slot, is_new] = headers_.try_emplace(&rewrite);
        for (auto name = report_.project_files.begin(); is_new && name != report_.project_files.end(); ++name) {
            const SourceFile* const file = report_.checked_files.contains(*name) ? nullptr : code_.source(*name);
            const auto is_named = [&](const auto& setting) { return contains(file->text(), setting.first); };
            if (file != nullptr && std::ranges::any_of(rewrite.settings, is_named)) {
                slot->second.push_back(file);
            }
        }
        return slot->second;
    }

    ProjectCode& code_;
    const Report& report_;
    const Goal& goal_;
    const Migrations& migrations_;
    std::map<std::string, std::set<std::size_t>> fixable_; ///< Tokens, by file.
    std::map<const Rewrite*, std::vector<const SourceFile*>> headers_;
};

/// A file that is half migrated builds nowhere new, so the sites of one change in it are all as unsafe as any.
void share_caveats(std::vector<Task>& tasks) {
    std::map<std::pair<std::string, std::string>, unsigned> unsafe_lines;
    for (const Task& task : tasks) {
        if (!task.migration.empty() && !task.proposals.empty() && !task.best().caveat.empty()) {
            unsafe_lines.emplace(std::pair(task.place.file, task.migration), task.place.line);
        }
    }
    for (Task& task : tasks) {
        const auto sibling = unsafe_lines.find({task.place.file, task.migration});
        for (Proposal& proposal : task.proposals) {
            if (sibling != unsafe_lines.end() && proposal.caveat.empty()) {
                proposal.caveat = fmt::format("it goes with the unsafe rewrite on line {}", sibling->second);
            }
        }
    }
}

} // namespace

bool has_rewrite(const Finding& finding, const Migrations& migrations) {
    return std::ranges::any_of(migrations.matching(finding), [](const Migration* migration) {
        return !migration->is_general() && !migration->rewrites.empty();
    });
}

std::vector<Task> find_tasks(ProjectCode& code, const Goal& goal, const Migrations& migrations) {
    const Report& report = code.report;
    std::map<std::pair<Place, Family>, std::vector<std::size_t>> errors;
    for (std::size_t i = 0; i < report.findings.size(); ++i) {
        const Finding& finding = report.findings[i];
        if (finding.severity == Severity::error && !finding.targets.empty()) {
            errors[{finding.place, finding.targets.begin()->family}].push_back(i);
        }
    }
    Proposer proposer(code, goal, migrations);
    std::vector<Task> tasks;
    for (const auto& [key, findings] : errors) {
        proposer.propose({key.first, findings}, tasks);
    }
    share_caveats(tasks);
    part_wrappers(tasks, code);
    return tasks;
}

} // namespace gpucompat::fix
