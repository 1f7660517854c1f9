#pragma once

#include "frontend/parse/compiler.h"

namespace gpucompat {

/// Listens for the ranges that the preprocessor skips in the project's files.
class SkippedRanges : public Listener {
public:
    using Listener::Listener;

    /// For each file that was read: the ranges that were skipped every time, in order.
    std::map<std::string, std::vector<ByteRange>> by_file() const;

private:
    struct Reads {
        int times = 0;
        std::map<std::size_t, int> depth_changes;
    };

    void on_file(clang::FileID id, LexedFileChangeReason reason) override;
    void SourceRangeSkipped(clang::SourceRange range, clang::SourceLocation last_word) override;

    std::map<std::string, Reads> reads_;
};

} // namespace gpucompat
