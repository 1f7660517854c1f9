#pragma once

#include "frontend/parse/locator.h"
#include "frontend/parse/precompile/precompiled.h"

namespace gpucompat {

/// When a plain parse would have read each precompiled file. Time is the number of #includes carried out so far, in
/// any file.
class IncludeOrder {
public:
    static constexpr std::size_t never = static_cast<std::size_t>(-1);

    IncludeOrder(const Precompiled& precompiled, const std::vector<CXCursor>& top_level, Locator& locator);

    const Precompiled& precompiled;

    /// For an index in the precompiled files. What is in no file, or was forced in, is there at 0.
    std::size_t of(std::size_t file) const { return file < read_times_.size() ? read_times_[file] : 0; }

    /// When a byte of a file that is not precompiled is first read.
    std::size_t time_at(std::string_view path, std::size_t offset) const;

    /// The time before the project's inclusion with this index in `Facts::inclusions`.
    std::size_t time_of_inclusion(std::size_t index) const { return project_times_.at(index); }

    /// The index of the project's last inclusion that has begun by `time`; `no_index` if none has.
    std::size_t inclusion_at(std::size_t time) const;

    /// The index of the inclusion that the precompiled project's part stands for; `no_index` if there is none.
    std::size_t opening() const { return opening_; }

private:
    /// Returns the time at its end.
    std::size_t open_project_part(const ProjectPart& part, std::size_t time);
    void note_read(std::size_t file, std::size_t time);

    std::size_t opening_ = no_index;
    std::vector<std::size_t> read_times_;
    std::vector<std::size_t> project_times_;
    /// For each file, the time at each of its #includes and, under `never`, at its end.
    std::unordered_map<std::string_view, std::map<std::size_t, std::size_t>> marks_;
};

} // namespace gpucompat
