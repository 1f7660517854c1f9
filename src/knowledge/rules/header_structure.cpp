#include "knowledge/rules/header_structure.h"

#include "base/syntax/text.h"

#include <algorithm>
#include <filesystem>

namespace gpucompat {
namespace {

HeaderStructure read_structure(const History& history, const HistoryHeader& header, ReleaseMask release) {
    HeaderStructure structure{.branches = {{}}};
    std::size_t open = 0;
    for (const HistoryEntry* const directive : header.directives()) {
        const HistoryEntry& entry = *directive;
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
                {&entry, entry.kind == EntryKind::include ? included_header(history, entry) : nullptr, open});
        }
        structure.changes.emplace_back(entry.line, open);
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

const HistoryHeader* included_header(const History& history, const HistoryEntry& include) {
    const std::string spelled = include.text.substr(1, include.text.size() - 2);
    const std::filesystem::path beside = std::filesystem::path(include.header->path).parent_path() / spelled;
    for (const std::string& path : {beside.lexically_normal().string(), spelled}) {
        const std::vector<const HistoryHeader*> found = history.find_header(include.header->component->family, path);
        if (!found.empty()) {
            return found.front();
        }
    }
    return nullptr;
}

const HeaderStructure& structure_of(const History& history, const HistoryHeader& header, ReleaseMask release) {
    std::shared_ptr<const HeaderStructure>& slot = history.structures_[{&header, release}];
    if (!slot) {
        slot = std::make_shared<HeaderStructure>(read_structure(history, header, release));
    }
    return *slot;
}

ReleaseMask reference_for(const HistoryHeader& header, Release release) {
    const ReleaseMask after = header.component->at_or_after(release) & header.releases;
    return after != 0 ? after : header.component->at_or_before(release) & header.releases;
}

} // namespace gpucompat
