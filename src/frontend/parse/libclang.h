#pragma once

#include "gpucompat/scan.h"

#include <clang-c/Index.h>

#include <memory>
#include <string>
#include <vector>

namespace gpucompat {

/// Copies and frees.
std::string take(CXString text);

/// The cursor's children, in order.
std::vector<CXCursor> children_of(CXCursor cursor);

inline std::string name_of(CXCursor cursor) {
    return take(clang_getCursorSpelling(cursor));
}

/// With its namespaces and records, but not the inline or unnamed ones, or an unscoped enumeration.
std::string qualified_name(CXCursor cursor);

/// A declaration on one line, without its body or attributes.
std::string printed(CXCursor cursor);

/// Those of "host", "device" and "global" that a declaration is marked with, in that order, separated by spaces.
std::string execution_space(CXCursor cursor);

bool is_function(CXCursor cursor);
bool is_record(CXCursor cursor);

/// A byte in a file.
struct FileOffset {
    CXFile file = nullptr;
    unsigned offset = 0;
};

/// Where the outermost macro was expanded.
FileOffset expansion_of(CXSourceLocation location);
/// The same, but a macro's argument stays where it was written.
FileOffset written_at(CXSourceLocation location);

/// The path with no links in it.
std::string canonical_path(CXFile file);

enum class ParseMode {
    whole,
    declarations, ///< Function bodies are skipped.
    precompiled,  ///< To be saved as a precompiled header.
};

class TranslationUnit {
public:
    /// Throws `Error` if clang cannot even start, as with a flag that it refuses.
    TranslationUnit(const std::string& file, const std::vector<std::string>& arguments, const Overlay& overlay,
                    ParseMode mode);

    CXTranslationUnit get() const { return unit_.get(); }
    CXCursor cursor() const { return clang_getTranslationUnitCursor(get()); }

private:
    std::unique_ptr<void, void (*)(CXIndex)> index_;
    std::unique_ptr<CXTranslationUnitImpl, void (*)(CXTranslationUnit)> unit_;
};

/// The bytes that the parse read.
std::string_view text_of(const TranslationUnit& unit, CXFile file);

} // namespace gpucompat
