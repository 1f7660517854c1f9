#include "base/model/printable.h"
#include "base/syntax/source_file.h"
#include "outputs/report/formats.h"

#include <algorithm>
#include <span>

namespace gpucompat {
namespace {

using Originals = std::map<std::string, SourceFile>;

Place in_code_points(Place place, const SourceFile& file) {
    place.column = code_point_column(file.line_text(place.line), place.column);
    return place;
}

/// The hunk for `edits`, which follow one another on lines that touch.
Hunk hunk_of(std::span<const Edit> edits, const SourceFile& file) {
    const std::size_t first = file.offset_of(edits.front().begin.line, 1);
    const Place& end = edits.back().end;
    const std::size_t last = file.offset_of(end.line + 1, 1);
    Hunk hunk{file.path(), edits.front().begin.line, std::string(file.text().substr(first, last - first))};
    std::size_t copied = first;
    for (const Edit& edit : edits) {
        hunk.after += file.text().substr(copied, edit.offset - copied);
        hunk.after += edit.text;
        copied = edit.offset + edit.length;
    }
    hunk.after += file.text().substr(copied, last - copied);
    return hunk;
}

Patch patch_of(const Fix& fix, const Originals& originals) {
    Patch patch{fix.safety, fix.caveat};
    const std::span<const Edit> edits = fix.edits;
    std::size_t first = 0;
    for (std::size_t i = 0; i < edits.size(); ++i) {
        const Edit& edit = edits[i];
        const SourceFile& file = originals.at(edit.begin.file);
        patch.replacements.push_back({in_code_points(edit.begin, file), in_code_points(edit.end, file), edit.text});
        if (i + 1 == edits.size() || edits[i + 1].begin.file != edit.end.file ||
            edits[i + 1].begin.line > edit.end.line + 1) {
            patch.hunks.push_back(hunk_of(edits.subspan(first, i + 1 - first), file));
            first = i + 1;
        }
    }
    return patch;
}

} // namespace

Patches patches_of(const FixPlan& plan, const Report& report) {
    Originals originals;
    for (const ChangedFile& file : plan.files) {
        originals.try_emplace(file.file, file.file, file.before);
    }
    Patches patches;
    for (const Fix& fix : plan.fixes) {
        const Finding& finding = report.findings.at(fix.finding);
        const auto is_known = [&](const Edit& edit) { return originals.contains(edit.begin.file); };
        if (!fix.edits.empty() && std::ranges::all_of(fix.edits, is_known)) {
            patches.emplace(std::tuple(finding.place, finding.rule, finding.symbol), patch_of(fix, originals));
        }
    }
    return patches;
}

} // namespace gpucompat
