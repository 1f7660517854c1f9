#include "tools/doctor/build_files.h"

#include "knowledge/rules/catalog.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpucompat {

Check check_declared_minimum(const DeclaredMinimum& declared, const Toolkit& toolkit, ScanOptions options) {
    const Catalog catalog;
    const ReleaseSet& known = catalog.releases(declared.release.family);
    ReleaseSet candidates = {toolkit.release};
    candidates.insert(known.lower_bound(std::min(declared.release, toolkit.release)),
                      known.lower_bound(toolkit.release));
    const Release oldest = *candidates.begin();
    const std::string claim = fmt::format("this line declares {} as the minimum", title_of(declared.release));
    options.sdks = {toolkit.root};
    options.targets = id_of(oldest);
    const std::string command = fmt::format("`gpucompat scan --target {}..`", id_of(oldest));
    Report report;
    try {
        report = scan(options);
        // Only the files that break there are worth scanning for the releases since.
        options.affected_by.emplace();
        for (const Finding& finding : report.findings) {
            if (finding.severity == Severity::error) {
                options.affected_by->insert(report.root / finding.place.file);
            }
        }
        if (!options.affected_by->empty()) {
            for (const Release release : candidates) {
                options.targets += ',' + id_of(release);
            }
            report.findings = scan(options).findings;
        }
    } catch (const Error& error) {
        return {"declared-minimum", Health::warning,
                fmt::format("{}, which could not be checked: {}", claim, error.what()),
                "Mend that, and run " + command + ".", declared.place};
    }
    // The use that holds out longest sets the true minimum.
    const Finding* latest = nullptr;
    std::size_t count = 0;
    for (const Finding& finding : report.findings) {
        if (finding.severity == Severity::error && finding.targets.contains(oldest) &&
            !finding.targets.contains(toolkit.release)) {
            ++count;
            latest = latest == nullptr || *finding.targets.rbegin() > *latest->targets.rbegin() ? &finding : latest;
        }
    }
    if (latest != nullptr) {
        // Findings for one place are apart where their messages differ.
        Release last_broken = oldest;
        for (const Finding& finding : report.findings) {
            if (finding.severity == Severity::error && finding.place == latest->place &&
                !finding.targets.contains(toolkit.release)) {
                last_broken = std::max(last_broken, *finding.targets.rbegin());
            }
        }
        const Release needed = *candidates.upper_bound(last_broken);
        return {"declared-minimum", Health::warning,
                fmt::format("{}, but the code needs {} for {} at {}:{}", claim, version_of(needed), latest->symbol,
                            latest->place.file, latest->place.line),
                fmt::format("Raise it to {}, or guard {}; {} shows where.", version_of(needed),
                            count == 1 ? "that use" : fmt::format("all {} such uses", count), command),
                declared.place};
    }
    if (std::ranges::any_of(report.unchecked,
                            [oldest](const Unchecked& file) { return file.targets.contains(oldest); })) {
        return {"declared-minimum", Health::warning, claim + ", and some files could not be checked against it",
                command + " says which, and why.", declared.place};
    }
    return {"declared-minimum", Health::ok,
            fmt::format("{}, and nothing in the code needs more than {}", claim, version_of(oldest)), "",
            declared.place};
}

} // namespace gpucompat
