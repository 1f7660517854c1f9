#pragma once

#include "base/syntax/sources.h"
#include "frontend/facts/facts.h"
#include "knowledge/rules/entry.h"

#include <functional>

namespace gpucompat {

/// What one parse shows of one header.
struct HeaderDeclarations {
    std::map<std::size_t, std::vector<Entry>> entries; ///< By offset. A macro can put several at one.
    std::vector<std::vector<ByteRange>> skipped;       ///< For each parse that read the header.
    bool has_errors = false;
};

/// Parses `source` and returns, by canonical path, the declarations of the headers that `is_wanted` picks.
std::map<std::string, HeaderDeclarations> read_declarations(const std::string& source,
                                                            const std::vector<std::string>& arguments, Sources& sources,
                                                            const std::function<bool(const std::string&)>& is_wanted);

/// Parses `source` and returns an entry of kind `name` for each public name in `namespaces`.
std::set<Entry> read_public_names(const std::string& source, const std::vector<std::string>& arguments,
                                  const std::vector<std::string>& namespaces);

} // namespace gpucompat
