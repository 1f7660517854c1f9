#pragma once

#include "base/io/descriptor.h"
#include "tools/probe/outcome.h"

#include <nlohmann/json.hpp>
#include <sys/types.h>

#include <chrono>
#include <functional>
#include <string>

namespace gpucompat::probe {

using Seconds = std::chrono::duration<double>;

/// What a worker reports: an outcome, and any data that goes with it. Its strings may hold any bytes.
struct Message {
    Outcome outcome;
    nlohmann::json data = nullptr;
};

/// A forked process that runs vendor code, which may crash or hang. The parent never loads such code itself.
class Worker {
public:
    using Send = std::function<void(const Message&)>;

    /// Starts `work` at once. An exception that leaves it is sent as its last message.
    explicit Worker(const std::function<void(const Send&)>& work);

    /// Kills the worker and the processes that it started.
    ~Worker();

    Worker(const Worker&) = delete;
    Worker& operator=(const Worker&) = delete;

    /// The next message. If the worker dies or `limit` passes first, a failure that says so of `activity`.
    Message receive(Seconds limit, const std::string& activity);

private:
    using Deadline = std::chrono::time_point<std::chrono::steady_clock, Seconds>;

    bool read(void* destination, std::size_t size, Deadline deadline) const;
    std::string end();

    pid_t process_ = -1;
    Descriptor pipe_;
};

} // namespace gpucompat::probe
