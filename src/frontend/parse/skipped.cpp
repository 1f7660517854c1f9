#include "frontend/parse/skipped.h"

#include <algorithm>

namespace gpucompat {
namespace {

struct FileReads {
    std::string path;
    int times = 0;
    std::map<std::size_t, int> depth_changes;
};

using ReadsByFile = std::map<CXFile, FileReads>;

void add_ranges(CXSourceRangeList* ranges, ReadsByFile& by_file) {
    const std::unique_ptr<CXSourceRangeList, void (*)(CXSourceRangeList*)> list(ranges, clang_disposeSourceRangeList);
    for (unsigned i = 0; i < list->count; ++i) {
        const FileOffset begin = expansion_of(clang_getRangeStart(list->ranges[i]));
        if (const auto reads = by_file.find(begin.file); reads != by_file.end()) {
            ++reads->second.depth_changes[begin.offset];
            --reads->second.depth_changes[expansion_of(clang_getRangeEnd(list->ranges[i])).offset];
        }
    }
}

} // namespace

std::map<std::string, std::vector<ByteRange>> skipped_ranges(const TranslationUnit& unit,
                                                             const std::function<std::string(CXFile)>& path_of) {
    ReadsByFile by_file;
    clang_getInclusions(
        unit.get(),
        [](CXFile file, CXSourceLocation*, unsigned, CXClientData all) {
            ++(*static_cast<ReadsByFile*>(all))[file].times;
        },
        &by_file);
    for (auto& [file, reads] : by_file) {
        reads.path = path_of(file);
    }
    std::erase_if(by_file, [](const ReadsByFile::value_type& each) { return each.second.path.empty(); });
    // Asked for one file, libclang gives its first reads alone. Asked for all, it opens every precompiled header.
    if (std::ranges::any_of(by_file, [](const ReadsByFile::value_type& each) { return each.second.times > 1; })) {
        add_ranges(clang_getAllSkippedRanges(unit.get()), by_file);
    } else {
        for (const auto& [file, reads] : by_file) {
            add_ranges(clang_getSkippedRanges(unit.get(), file), by_file);
        }
    }

    std::map<std::string, std::vector<ByteRange>> skipped;
    for (const auto& [file, reads] : by_file) {
        std::vector<ByteRange>& ranges = skipped[reads.path];
        int depth = 0;
        for (const auto& [offset, change] : reads.depth_changes) {
            const bool was_dead = depth >= reads.times;
            depth += change;
            if (!was_dead && depth >= reads.times) {
                ranges.push_back({offset, offset});
            } else if (was_dead) {
                ranges.back().end = offset;
            }
        }
    }
    return skipped;
}

} // namespace gpucompat
