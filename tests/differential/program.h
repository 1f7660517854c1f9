#pragma once

#include "knowledge/rules/rules.h"

#include <functional>
#include <map>
#include <string>
#include <vector>

namespace gpucompat::test {

/// One use of something that differs between releases. A backquote in its code stands for the piece's number.
struct Piece {
    std::string header;
    std::string code;
    std::string before_header;      ///< What must precede the #include.
    std::vector<std::string> wraps; ///< Each has an `@` for what it surrounds, the innermost first.
    bool is_in_header = false;
};

enum class Route { plain, through_macro, through_library, by_command };

struct Program {
    std::string extension;
    std::vector<Piece> pieces;
    Route route = Route::plain;
    std::vector<std::string> flags;

    /// By name. `main` is compiled, and those under `library/` belong outside the project.
    std::map<std::string, std::string> files() const;
    std::vector<std::string> all_flags(const std::filesystem::path& library) const;
    std::string text() const;

    /// Each program that has one part less.
    std::vector<Program> simpler() const;
};

/// The same seed gives the same program, so long as the history is the same. `has_header` says whether every one of
/// `releases` has that header installed.
Program generate(unsigned seed, const Rules& rules, const ReleaseSet& releases,
                 const std::function<bool(const std::string&)>& has_header);

} // namespace gpucompat::test
