#pragma once

#include "tools/explain/cause.h"

#include <istream>

namespace gpucompat {

struct LogExplanation {
    LogContents log;
    std::vector<Cause> causes;           ///< Each once, in the order of the log.
    std::vector<LogMessage> unexplained; ///< The errors that nothing accounts for.
};

/// Reads `input` to its end. Sources are looked for under `root`, unless that is empty. Throws `Error` if reading
/// fails.
LogExplanation explain_log(const Knowledge& knowledge, std::istream& input, const std::filesystem::path& root = {},
                           const Scanner& scanner = {});

/// The same for a file, or for standard input if `path` is "-", with the sources under the current folder.
LogExplanation explain_log_file(const Knowledge& knowledge, const std::filesystem::path& path, const Scanner& scanner);

std::string format_explanation(const Knowledge& knowledge, const LogExplanation& explanation);

} // namespace gpucompat
