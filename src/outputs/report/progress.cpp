#include "outputs/report/progress.h"

#include <fmt/format.h>

#include <utility>

namespace gpucompat {

void ProgressBar::operator()(std::size_t done, std::size_t total) {
    constexpr std::size_t width = 30;
    if (done >= total && drawn_width_ > 0) {
        *terminal_ << fmt::format("\r{:{}}\r", "", std::exchange(drawn_width_, 0)) << std::flush;
    } else if (done < total && Clock::now() >= next_draw_) {
        const std::string line =
            fmt::format("[{:{}}] {}/{}", std::string(width * done / total, '#'), width, done, total);
        drawn_width_ = std::max(drawn_width_, line.size());
        *terminal_ << fmt::format("\r{:{}}", line, drawn_width_) << std::flush;
        next_draw_ = Clock::now() + std::chrono::milliseconds(100);
    }
}

} // namespace gpucompat
