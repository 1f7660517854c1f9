#pragma once

#include "outputs/report/outcome.h"

#include <string>

namespace gpucompat {

enum class Colour { off, on };

/// `full` lists what `brief` only counts.
enum class Verbosity { brief, full };

struct TextStyle {
    Colour colour = Colour::off;
    Verbosity detail = Verbosity::brief;
};

/// On if the file descriptor is a terminal that can show it, and NO_COLOR is unset or empty.
Colour colour_for(int descriptor);

/// The findings as a compiler would give them, errors first; what went unchecked and what was assumed; the matrix and
/// the verdict.
std::string format_text(const Outcome& outcome, TextStyle style = {});

/// All of that but the matrix.
std::string format_findings(const Outcome& outcome, TextStyle style = {});

/// Only the matrix, the range that works and the totals. It holds no text of the project's.
std::string format_matrix(const Outcome& outcome, TextStyle style = {});

} // namespace gpucompat
