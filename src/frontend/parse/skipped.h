#pragma once

#include "frontend/facts/facts.h"
#include "frontend/parse/libclang.h"

#include <functional>

namespace gpucompat {

/// For each file that was read and for which `path_of` gives a path: the ranges that the preprocessor skipped
/// every time that it read the file, in order.
std::map<std::string, std::vector<ByteRange>> skipped_ranges(const TranslationUnit& unit,
                                                             const std::function<std::string(CXFile)>& path_of);

} // namespace gpucompat
