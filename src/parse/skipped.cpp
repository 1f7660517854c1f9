#include "parse/skipped.h"

namespace gpucompat {
namespace {

struct Reading {
    int times = 0;
    std::map<std::size_t, int> depth_changes;
};

} // namespace

std::map<std::string, std::vector<ByteRange>> skipped_ranges(const TranslationUnit& unit,
                                                             const std::function<std::string(CXFile)>& path_of) {
    using Readings = std::map<CXFile, Reading>;
    Readings readings;
    clang_getInclusions(
        unit.get(),
        [](CXFile file, CXSourceLocation*, unsigned, CXClientData all) {
            ++(*static_cast<Readings*>(all))[file].times;
        },
        &readings);
    const std::unique_ptr<CXSourceRangeList, void (*)(CXSourceRangeList*)> list(clang_getAllSkippedRanges(unit.get()),
                                                                                clang_disposeSourceRangeList);
    for (unsigned i = 0; i < list->count; ++i) {
        const FileOffset begin = expansion_of(clang_getRangeStart(list->ranges[i]));
        if (const auto reading = readings.find(begin.file); reading != readings.end()) {
            ++reading->second.depth_changes[begin.offset];
            --reading->second.depth_changes[expansion_of(clang_getRangeEnd(list->ranges[i])).offset];
        }
    }

    std::map<std::string, std::vector<ByteRange>> skipped;
    for (const auto& [file, reading] : readings) {
        const std::string path = path_of(file);
        if (path.empty()) {
            continue;
        }
        std::vector<ByteRange>& ranges = skipped[path];
        int depth = 0;
        for (const auto& [offset, change] : reading.depth_changes) {
            const bool was_dead = depth >= reading.times;
            depth += change;
            if (!was_dead && depth >= reading.times) {
                ranges.push_back({offset, offset});
            } else if (was_dead) {
                ranges.back().end = offset;
            }
        }
    }
    return skipped;
}

} // namespace gpucompat
