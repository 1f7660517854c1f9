#pragma once

#include "base/io/signals.h"

#include <chrono>
#include <cstddef>
#include <functional>
#include <string>

namespace gpucompat {

struct WorkerLimits {
    std::chrono::seconds processor_time{180}; ///< For one parse.
    std::chrono::seconds idle_time{5};        ///< Waiting without work, as on an #include of a named pipe.
    std::size_t memory = std::size_t{6} << 30U;
    /// For all of them together, if it is not 0. Fewer run at a time once one has grown past its share.
    std::size_t shared_memory = 0;
};

/// The bytes that the machine has free, or that this process's control group allows, whichever is less.
std::size_t usable_memory();

struct WorkerResult {
    std::string output;
    std::string failure;      ///< Why there is no output; empty on success.
    bool has_crashed = false; ///< It ended itself without a word, as LLVM does on a full disk too.
};

/// Runs `work(i)` for each i below `count`, in forked processes and `jobs` at a time, and hands the results to
/// `on_result` as they come. A process goes on to another `i`, with all that it has in memory, until one fails. No
/// worker outlives the call or the calling process. If a signal asks the program to end, it throws `Interrupted`.
/// Several times a second, `on_wait` is told the `i` that has been running longest.
void run_workers(std::size_t count, unsigned jobs, const std::function<std::string(std::size_t)>& work,
                 const std::function<void(std::size_t, WorkerResult)>& on_result, const WorkerLimits& limits = {},
                 const std::function<void(std::size_t)>& on_wait = {});

/// In a worker: starts the limit on processor time anew.
void restart_time_limit();

} // namespace gpucompat
