#pragma once

#include <chrono>
#include <ostream>

namespace gpucompat {

/// A line on a terminal that appears once a scan has taken `delay`, and is wiped when all is done.
class ProgressBar {
public:
    using Clock = std::chrono::steady_clock;

    explicit ProgressBar(std::ostream& terminal, Clock::duration delay = std::chrono::seconds(1))
        : terminal_(&terminal), next_draw_(Clock::now() + delay) {}

    void operator()(std::size_t done, std::size_t total);

private:
    std::ostream* terminal_;
    Clock::time_point next_draw_;
    std::size_t drawn_width_ = 0;
};

} // namespace gpucompat
