#include "base/io/signals.h"

namespace gpucompat {
namespace {

volatile std::sig_atomic_t noted_signal = 0;

} // namespace

SignalCatcher::SignalCatcher() {
    struct sigaction action = {};
    action.sa_handler = [](int signal) { noted_signal = signal; };
    for (std::size_t i = 0; i < ending_signals.size(); ++i) {
        ::sigaction(ending_signals[i], nullptr, &previous_[i]);
        if (previous_[i].sa_handler != SIG_IGN) {
            ::sigaction(ending_signals[i], &action, nullptr);
        }
    }
}

SignalCatcher::~SignalCatcher() {
    for (std::size_t i = 0; i < ending_signals.size(); ++i) {
        ::sigaction(ending_signals[i], &previous_[i], nullptr);
    }
}

void throw_if_interrupted() {
    if (const int signal = noted_signal; signal != 0) {
        noted_signal = 0;
        throw Interrupted{signal};
    }
}

} // namespace gpucompat
