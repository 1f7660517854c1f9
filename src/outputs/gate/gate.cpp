#include "outputs/gate/gate.h"

#include "base/io/file.h"
#include "base/model/printable.h"
#include "base/model/report_json.h"
#include "base/model/report_names.h"
#include "commands/project/project.h"
#include "gpucompat/fix.h"
#include "outputs/gate/outputs.h"
#include "outputs/gate/shards.h"
#include "outputs/report/formats.h"

#include <fmt/format.h>

#include <iostream>

namespace gpucompat {
namespace {

fs::path baseline_path(const GateOptions& gate, const fs::path& root) {
    return gate.baseline.value_or(root / baseline_file_name);
}

/// Reading the old baseline first also keeps --update-baseline from replacing a file that is none.
Baseline load_baseline(const GateOptions& gate, const fs::path& root) {
    const fs::path path = baseline_path(gate, root);
    if (gate.update_baseline) {
        check_destination(path);
    }
    if (fs::exists(path) && !(gate.update_baseline && fs::is_empty(path))) {
        return {read_json(path), path.native()};
    }
    if (gate.baseline && !gate.update_baseline) {
        throw Error(fmt::format("there is no baseline at {}; add --update-baseline to write one", path.string()));
    }
    return {};
}

Policy overridden(Policy policy, const GateOptions& gate) {
    if (!gate.fail_on.empty()) {
        policy.fail_on = value_named<Severity>(gate.fail_on);
    }
    if (gate.allow_incomplete) {
        policy.incomplete = *gate.allow_incomplete ? Incomplete::allowed : Incomplete::fails;
    }
    return policy;
}

Coverage coverage_of(const ScanOptions& options, const fs::path& root) {
    const auto is_root = [&](const fs::path& path) { return fs::weakly_canonical(fs::absolute(path)) == root; };
    const bool has_root = options.paths.empty() ? is_root(".") : std::ranges::any_of(options.paths, is_root);
    return options.affected_by ? Coverage::changes : has_root ? Coverage::whole : Coverage::paths;
}

/// A report is worth having without its patches, so a failure here is only mentioned.
void add_verified_patches(Outcome& outcome, Report report, const ScanOptions& options) {
    if (std::ranges::none_of(report.findings, [](const Finding& finding) { return finding.fix.has_value(); })) {
        return;
    }
    try {
        report.root = project_root(options.paths);
        const FixPlan plan = plan_fixes(report, options, {.allowed = Safety::unsafe});
        outcome.patches = patches_of(plan, report);
        outcome.whole_patch = plan.patch;
    } catch (const Error& error) {
        std::cerr << "gpucompat: the report has no patches: " << printable(error.what()) << '\n';
    }
}

Case scanned_case(const ScanOptions& options, const GateOptions& gate, const std::function<Report()>& run) {
    const fs::path root = project_root(options.paths);
    Case scanned{.policy = overridden(load_settings(root).policy, gate),
                 .baseline = load_baseline(gate, root),
                 .coverage = coverage_of(options, root),
                 .shard = options.shard};
    scanned.report = run();
    scanned.ignores = read_ignores(scanned.report);
    return scanned;
}

Verdict deliver(Case scanned, const ScanOptions& options, const GateOptions& gate, const std::vector<Output>& outputs,
                std::ostream& out) {
    if (gate.update_baseline) {
        const fs::path path = baseline_path(gate, project_root(options.paths));
        scanned.baseline = updated_baseline(scanned);
        const Json json = scanned.baseline.json();
        write_file(path, json_text(json));
        std::cerr << fmt::format("gpucompat: {} now accepts {}\n", printable(path.string()),
                                 counted(json.at("findings").size(), "finding"));
    }
    Outcome outcome = judge(scanned);
    const Format format = value_named<Format>(gate.format);
    // A patch is verified against the whole project, which a shard has not seen.
    if (scanned.shard.count == 1 && !outcome.report.findings.empty() &&
        (shows_patches(format) || std::ranges::any_of(outputs, shows_patches, &Output::format))) {
        add_verified_patches(outcome, scanned.report, options);
    }
    const auto rendered = [&](Format wanted, TextStyle style) {
        if (wanted != Format::json || !gate.for_merge) {
            return render(wanted, outcome, style);
        }
        Json json = to_json(outcome);
        json["shard"] = shard_json(scanned);
        return json_text(json);
    };
    out << rendered(format, gate.style) << std::flush;
    for (const Output& output : outputs) {
        write_output(output.file, rendered(output.format, {.detail = gate.style.detail}));
    }
    return verdict_on(outcome);
}

} // namespace

Verdict run_scan(ScanOptions options, const GateOptions& gate, std::ostream& out) {
    const std::vector<Output> outputs = parse_outputs(gate.outputs);
    Case scanned = scanned_case(options, gate, [&options] { return scan_offering_build(options); });
    mark_fixes(scanned.report, options);
    if (gate.on_scanned) {
        gate.on_scanned(scanned.report);
    }
    return deliver(std::move(scanned), options, gate, outputs, out);
}

Outcome scanned_outcome(const ScanOptions& options) {
    return judge(scanned_case(options, {}, [&options] { return scan(options); }));
}

Verdict run_merge(const std::vector<fs::path>& reports, ScanOptions options, const GateOptions& gate,
                  std::ostream& out) {
    const std::vector<Output> outputs = parse_outputs(gate.outputs);
    Case scanned = merge_shards(reports);
    scanned.policy = overridden(std::move(scanned.policy), gate);
    if (gate.baseline || gate.update_baseline) {
        scanned.baseline = load_baseline(gate, project_root(options.paths));
    }
    options.targets.clear();
    for (const Target& target : scanned.report.targets) {
        options.targets += (options.targets.empty() ? "" : ",") + id_of(target.release);
    }
    return deliver(std::move(scanned), options, gate, outputs, out);
}

} // namespace gpucompat
