#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

namespace gpucompat {

/// An instruction with its qualifiers, as "shfl.up.b32", or a name like a special register's, as "%tid.x".
struct PtxUse {
    std::string name;
    std::optional<std::size_t> operands; ///< Nothing if the text ends before the instruction does.

    friend bool operator==(const PtxUse&, const PtxUse&) = default;
};

struct PtxCode {
    std::vector<PtxUse> uses;
    std::set<std::string> declared; ///< The names with a % in its directives: "%r" for `.reg .b32 %r<4>;`.
};

/// Reads the text of an asm statement, as it is written or as clang hands it on.
PtxCode read_ptx(std::string_view assembly);

} // namespace gpucompat
