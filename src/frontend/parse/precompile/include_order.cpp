#include "frontend/parse/precompile/include_order.h"

#include <algorithm>

namespace gpucompat {

IncludeOrder::IncludeOrder(const Precompiled& precompiled, const std::vector<CXCursor>& top_level, Locator& locator)
    : precompiled(precompiled), read_times_(precompiled.files().size(), never) {
    for (std::size_t i = 0; i < read_times_.size(); ++i) {
        if (precompiled.files()[i].origin == Precompiled::Origin::forced) {
            note_read(i, 0);
        }
    }
    std::size_t time = 0;
    std::vector<std::string_view> open;
    const auto close_down_to = [&](std::string_view path) {
        for (; !open.empty() && open.back() != path; open.pop_back()) {
            marks_[open.back()].emplace(never, time);
        }
    };
    for (const CXCursor cursor : top_level) {
        if (cursor.kind != CXCursor_InclusionDirective) {
            continue;
        }
        const FileOffset at = expansion_of(clang_getCursorLocation(cursor));
        const Locator::File& includer = locator.file(at.file);
        close_down_to(includer.path);
        if (std::map<std::size_t, std::size_t>& marks = marks_[includer.path]; !marks.contains(never)) {
            marks.emplace(at.offset, time);
        }
        if (includer.owner == Owner::project) {
            project_times_.push_back(time);
        }
        const std::string& included = locator.file(clang_getIncludedFile(cursor)).path;
        if (const ProjectPart* const part = precompiled.project_part();
            part != nullptr && opening_ == no_index && includer.owner == Owner::project && included == part->header) {
            time = open_project_part(*part, time + 1);
            continue;
        }
        note_read(precompiled.index_of(included), ++time);
        if (!included.empty() && std::ranges::count(open, included) == 0) {
            open.emplace_back(included);
        }
    }
    close_down_to({});
    marks_[locator.main_file()].emplace(never, time);
}

std::size_t IncludeOrder::open_project_part(const ProjectPart& part, std::size_t time) {
    opening_ = project_times_.size() - 1;
    for (std::size_t i = 0; i < read_times_.size(); ++i) {
        if (const Precompiled::File& file = precompiled.files()[i]; file.origin == Precompiled::Origin::project) {
            read_times_[i] = time + file.inclusion;
        }
    }
    for (std::size_t i = 0; i < part.facts.inclusions.size(); ++i) {
        project_times_.push_back(time++);
    }
    // All that is left to judge in these files is their templates' instantiations, which come later.
    for (const auto& [path, skipped] : part.facts.project_files) {
        marks_[path].emplace(never, time);
    }
    return time;
}

void IncludeOrder::note_read(std::size_t file, std::size_t time) {
    for (std::vector<std::size_t> pending = {file}; !pending.empty();) {
        const std::size_t next = pending.back();
        pending.pop_back();
        if (of(next) == never) {
            read_times_[next] = time;
            std::ranges::copy(precompiled.files()[next].includes, std::back_inserter(pending));
        }
    }
}

std::size_t IncludeOrder::time_at(std::string_view path, std::size_t offset) const {
    const auto marks = marks_.find(path);
    if (marks == marks_.end()) {
        return 0;
    }
    const auto next = marks->second.lower_bound(offset);
    return next == marks->second.end() ? 0 : next->second;
}

std::size_t IncludeOrder::inclusion_at(std::size_t time) const {
    return static_cast<std::size_t>(std::ranges::lower_bound(project_times_, time) - project_times_.begin()) - 1;
}

} // namespace gpucompat
