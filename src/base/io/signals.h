#pragma once

#include <array>
#include <csignal>

namespace gpucompat {

inline constexpr std::array<int, 5> ending_signals = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE};

/// Lets the stack unwind, so that temporary files go, before the signal is raised again.
struct Interrupted {
    int signal = 0;
};

/// While one lives, a signal that would end the program is only noted.
class SignalCatcher {
public:
    SignalCatcher();
    SignalCatcher(const SignalCatcher&) = delete;
    SignalCatcher& operator=(const SignalCatcher&) = delete;
    ~SignalCatcher();

private:
    std::array<struct sigaction, ending_signals.size()> previous_ = {};
};

/// Throws `Interrupted` for a signal that was noted.
void throw_if_interrupted();

} // namespace gpucompat
