#pragma once

#include "frontend/parse/locator.h"

#include <clang/Lex/Preprocessor.h>

namespace gpucompat {

/// Listens for the ranges that the preprocessor skips in the project's files.
class SkippedRanges : public clang::PPCallbacks {
public:
    SkippedRanges(const clang::Preprocessor& preprocessor, Locator& locator)
        : preprocessor_(preprocessor), locator_(locator) {}

    /// For each file that was read: the ranges that were skipped every time, in order.
    std::map<std::string, std::vector<ByteRange>> by_file() const;

private:
    struct Reads {
        int times = 0;
        std::map<std::size_t, int> depth_changes;
    };

    void LexedFileChanged(clang::FileID id, LexedFileChangeReason reason, clang::SrcMgr::CharacteristicKind kind,
                          clang::FileID previous, clang::SourceLocation from) override;
    void SourceRangeSkipped(clang::SourceRange range, clang::SourceLocation last_word) override;

    const clang::Preprocessor& preprocessor_;
    Locator& locator_;
    std::map<std::string, Reads> reads_;
};

} // namespace gpucompat
