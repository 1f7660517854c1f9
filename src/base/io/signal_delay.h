#pragma once

#include <csignal>

namespace gpucompat {

/// While it lives, a signal that would end the program waits.
class SignalDelay {
public:
    SignalDelay() {
        sigset_t all = {};
        ::sigfillset(&all);
        ::pthread_sigmask(SIG_BLOCK, &all, &previous_);
    }
    SignalDelay(const SignalDelay&) = delete;
    SignalDelay& operator=(const SignalDelay&) = delete;
    ~SignalDelay() { ::pthread_sigmask(SIG_SETMASK, &previous_, nullptr); }

private:
    sigset_t previous_ = {};
};

} // namespace gpucompat
