#pragma once

#include "tools/explain/log.h"

#include <sstream>

namespace gpucompat::test {

inline const Knowledge& knowledge() {
    static const Knowledge shared;
    return shared;
}

inline LogExplanation explain(const std::string& log) {
    std::istringstream input(log);
    return explain_log(knowledge(), input);
}

inline std::string explained(const std::string& log) {
    return format_explanation(knowledge(), explain(log));
}

/// Each cause as "[likely ]symbols: summary[ | releases that work]", one a line.
inline std::string causes_of(const std::string& log) {
    std::string text;
    for (const Cause& cause : explain(log).causes) {
        text += cause.certainty == Certainty::likely ? "likely " : "";
        for (const std::string& symbol : cause.symbols) {
            text += symbol + (&symbol == &cause.symbols.back() ? ": " : ", ");
        }
        text += cause.summary + (cause.builds_on ? " | " + knowledge().describe(*cause.builds_on) : "") + '\n';
    }
    return text;
}

} // namespace gpucompat::test
