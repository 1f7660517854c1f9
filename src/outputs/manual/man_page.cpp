#include "base/io/build_info.h"
#include "base/syntax/text.h"
#include "outputs/manual/command.h"

#include <fmt/format.h>

#include <span>

namespace gpucompat {
namespace {

constexpr std::string_view page = R"(.TH GPUCOMPAT 1 "" "gpucompat {}" "User Commands"
.SH NAME
gpucompat \- find and fix what breaks between CUDA or ROCm releases
.SH SYNOPSIS
.B gpucompat
.I COMMAND
[\fIOPTIONS\fR] [\fB\-\-\fR \fICOMPILER FLAGS\fR]
.SH DESCRIPTION
gpucompat names each line of a C, C++, CUDA or HIP project that does not build on another release of the toolkit,
and rewrites it to build on all of them.
A release whose headers are at hand is parsed; any other is predicted from the API history.
.SH COMMANDS
{}.SH EXIT STATUS
.TP
.B 0
All was checked, and nothing breaks.
.TP
.B 1
A finding fails the scan.
.TP
.B 2
Bad usage, or gpucompat failed.
.TP
.B 3
No error was found, but something went unchecked.
.SH FILES
.TP
.I .gpucompat.json
The settings, at the project's root.
.TP
.I .gpucompat\-baseline.json
The accepted findings, at the project's root.
.TP
.I $XDG_CACHE_HOME/gpucompat
The cache.
.TP
.I $XDG_DATA_HOME/gpucompat
The headers that \fBgpucompat sdk install\fR got.
.SH ENVIRONMENT
.TP
.B NO_COLOR
Turns colour off.
.SH SEE ALSO
The full manual is in share/doc/gpucompat under the installation's prefix.
)";

std::string roff(const std::string& text) {
    return "\\&" + replaced(replaced(replaced(text, "\\", "\\e"), "-", "\\-"), "\n", " ");
}

} // namespace

std::string man_page(const std::vector<Command>& commands) {
    std::string body;
    for (const Command& command : std::span(commands).subspan(1)) {
        body += fmt::format(".SS {}\n{}\n", fmt::join(command.words, " "), roff(command.description));
        for (const CommandOption& option : command.options) {
            const std::string value = option.choices.empty() ? option.value : join(option.choices, "|");
            body += fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}\n", roff(join(option.names, ", ")),
                                roff(option.is_positional() && option.choices.empty() ? "" : value),
                                roff(option.description));
        }
    }
    return fmt::format(page, program_version(), body);
}

} // namespace gpucompat
