#include "frontend/parse/skipped.h"

namespace gpucompat {

void SkippedRanges::on_file(clang::FileID id, LexedFileChangeReason reason) {
    if (reason == LexedFileChangeReason::EnterFile && locator_.file(id).owner == Owner::project) {
        ++reads_[locator_.file(id).path].times;
    }
}

void SkippedRanges::SourceRangeSkipped(clang::SourceRange range, clang::SourceLocation last_word) {
    if (const Locator::File& file = locator_.file(range.getBegin()); file.owner == Owner::project) {
        const clang::SourceManager& sources = locator_.sources;
        std::map<std::size_t, int>& changes = reads_[file.path].depth_changes;
        ++changes[sources.getFileOffset(range.getBegin())];
        --changes[sources.getFileOffset(last_word) +
                  clang::Lexer::MeasureTokenLength(last_word, sources, preprocessor_.getLangOpts())];
    }
}

std::map<std::string, std::vector<ByteRange>> SkippedRanges::by_file() const {
    std::map<std::string, std::vector<ByteRange>> skipped;
    for (const auto& [path, reads] : reads_) {
        std::vector<ByteRange>& ranges = skipped[path];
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
