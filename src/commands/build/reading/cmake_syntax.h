#pragma once

#include "commands/build/reading/traced_text.h"

namespace gpucompat::reading {

struct CMakeArgument {
    enum class Form { unquoted, quoted, bracket };

    Text text; ///< Without its quotes. Escapes and references stand as they are written.
    Form form = Form::unquoted;
};

struct CMakeCall {
    std::string name; ///< In lower case.
    std::vector<CMakeArgument> arguments;
    Origin at = 0;
    Origin end = 0; ///< Of its last letter.
};

/// The commands of a CMake file, without the comments. Any text is accepted.
std::vector<CMakeCall> parse_cmake(TextView text);

} // namespace gpucompat::reading
