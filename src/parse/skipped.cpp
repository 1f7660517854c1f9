#include "parse/skipped.h"

#include <algorithm>

namespace gpucompat {
namespace {

struct Reading {
    std::string path;
    int times = 0;
    std::map<std::size_t, int> depth_changes;
};

using Readings = std::map<CXFile, Reading>;

void add_ranges(CXSourceRangeList* ranges, Readings& readings) {
    const std::unique_ptr<CXSourceRangeList, void (*)(CXSourceRangeList*)> list(ranges, clang_disposeSourceRangeList);
    for (unsigned i = 0; i < list->count; ++i) {
        const FileOffset begin = expansion_of(clang_getRangeStart(list->ranges[i]));
        if (const auto reading = readings.find(begin.file); reading != readings.end()) {
            ++reading->second.depth_changes[begin.offset];
            --reading->second.depth_changes[expansion_of(clang_getRangeEnd(list->ranges[i])).offset];
        }
    }
}

} // namespace

std::map<std::string, std::vector<ByteRange>> skipped_ranges(const TranslationUnit& unit,
                                                             const std::function<std::string(CXFile)>& path_of) {
    Readings readings;
    clang_getInclusions(
        unit.get(),
        [](CXFile file, CXSourceLocation*, unsigned, CXClientData all) {
            ++(*static_cast<Readings*>(all))[file].times;
        },
        &readings);
    for (auto& [file, reading] : readings) {
        reading.path = path_of(file);
    }
    std::erase_if(readings, [](const Readings::value_type& each) { return each.second.path.empty(); });
    // Asked for one file, libclang gives its first reading alone. Asked for all, it opens every precompiled header.
    if (std::ranges::any_of(readings, [](const Readings::value_type& each) { return each.second.times > 1; })) {
        add_ranges(clang_getAllSkippedRanges(unit.get()), readings);
    } else {
        for (const auto& [file, reading] : readings) {
            add_ranges(clang_getSkippedRanges(unit.get(), file), readings);
        }
    }

    std::map<std::string, std::vector<ByteRange>> skipped;
    for (const auto& [file, reading] : readings) {
        std::vector<ByteRange>& ranges = skipped[reading.path];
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
