#include "predict/structure.h"

#include "predict/projection.h"
#include "syntax/text.h"

#include <algorithm>

namespace gpucompat {
namespace {

bool is_structural(std::string_view line) {
    constexpr std::string_view starts[] = {R"({"kind":"if")",      R"({"kind":"else")",  R"({"kind":"endif")",
                                           R"({"kind":"include")", R"({"kind":"error")", R"({"kind":"warning")"};
    return line[2] == 'k'
               ? std::ranges::any_of(starts, [line](std::string_view start) { return line.starts_with(start); })
               : contains(line.substr(0, line.find(R"("in":)")), R"("kind":"undef")");
}

HeaderStructure read_structure(const History::Store& store, const StoredHeader& header, ReleaseMask release,
                               const std::vector<std::size_t>& lines) {
    HeaderStructure structure{.branches = {{}}};
    std::size_t open = 0;
    for (const std::size_t line : lines) {
        const StoredEntry& entry = header.entry(line);
        if ((entry.releases & release) == 0) {
            continue;
        }
        const HeaderStructure::Branch current = structure.branches[open];
        if (entry.kind == EntryKind::if_ || entry.kind == EntryKind::else_) {
            structure.branches.push_back(entry.kind == EntryKind::if_
                                             ? HeaderStructure::Branch{&entry, false, open}
                                             : HeaderStructure::Branch{current.test, true, current.parent});
            open = structure.branches.size() - 1;
        } else if (entry.kind == EntryKind::endif) {
            open = current.parent;
        } else if (entry.kind == EntryKind::undef) {
            structure.undefined.insert(entry.name);
        } else {
            structure.steps.push_back(
                {&entry, entry.kind == EntryKind::include ? included_header(store, entry) : nullptr, open});
        }
        structure.changes.emplace_back(line, open);
    }
    return structure;
}

} // namespace

std::size_t HeaderStructure::branch_at(std::size_t line) const {
    const auto next = std::ranges::upper_bound(changes, line, {}, &std::pair<std::size_t, std::size_t>::first);
    return next == changes.begin() ? 0 : std::prev(next)->second;
}

bool HeaderStructure::is_under_test_of(std::size_t line, std::string_view text) const {
    for (std::size_t branch = branch_at(line); branch != 0; branch = branches[branch].parent) {
        if (contains(branches[branch].test->text, text)) {
            return true;
        }
    }
    return false;
}

const HeaderStructure& structure_of(const History::Store& store, const StoredHeader& header, ReleaseMask release) {
    if (header.structures.empty()) {
        for (std::size_t line = 0; line < header.lines.size(); ++line) {
            if (is_structural(header.lines[line])) {
                header.structural_lines.push_back(line);
            }
        }
    }
    std::shared_ptr<const HeaderStructure>& slot = header.structures[release];
    if (!slot) {
        slot = std::make_shared<HeaderStructure>(read_structure(store, header, release, header.structural_lines));
    }
    return *slot;
}

ReleaseMask carrier_of(const StoredHeader& header, Release release) {
    const ReleaseMask after = header.component->at_or_after(release) & header.releases;
    return after != 0 ? after : header.component->at_or_before(release) & header.releases;
}

} // namespace gpucompat
