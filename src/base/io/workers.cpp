#include "base/io/workers.h"

#include "base/io/descriptor.h"
#include "gpucompat/error.h"

#include <fmt/format.h>

#include <csignal>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <fstream>
#include <list>
#include <vector>

#include <algorithm>
#include <fcntl.h>
#include <limits>
#include <malloc.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>

namespace gpucompat {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int exit_with_message = 70;

std::chrono::seconds time_limit{0}; ///< Zero outside a worker.

using Work = std::function<std::string(std::size_t)>;

/// An error's message has no zero byte, so it cannot be taken for this.
std::string heading_for(std::size_t bytes) {
    return fmt::format("{}{:020}", '\0', bytes);
}

bool is_capped(int resource) {
    rlimit cap = {};
    return ::getrlimit(resource, &cap) != 0 || cap.rlim_cur != RLIM_INFINITY;
}

/// A parser's heap only grows, and faulting it in by small pages takes a tenth of a typical parse. The kernel's advice
/// holds only for what is mapped already, so the heap is first made as large as most parses need.
void prefer_huge_pages() {
    constexpr int heap_bytes = 128 << 20;
    constexpr int largest_heap_block = 32 << 20;
    if (is_capped(RLIMIT_AS)) {
        return;
    }
    ::mallopt(M_MMAP_THRESHOLD, largest_heap_block);
    ::mallopt(M_TRIM_THRESHOLD, std::numeric_limits<int>::max());
    ::mallopt(M_TOP_PAD, heap_bytes);
    char* const start = static_cast<char*>(::sbrk(0));
    void* volatile const block = ::operator new(largest_heap_block / 2);
    ::operator delete(block);
    ::madvise(start, static_cast<std::size_t>(static_cast<char*>(::sbrk(0)) - start), MADV_HUGEPAGE);
}

/// Reads the numbers of jobs from `channel`, and answers each with the size of its output and then the output.
[[noreturn]] void be_worker(const Descriptor& channel, pid_t parent, const WorkerLimits& limits, const Work& work) {
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (::getppid() != parent) {
        ::_exit(1);
    }
    for (const int signal : ending_signals) {
        std::signal(signal, SIG_DFL);
    }
    // LLVM prints its own account of a crash, and a source may include /dev/stdin.
    const int null = ::open("/dev/null", O_RDWR);
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
        ::dup2(null, stream);
    }
    const rlimit no_core = {0, 0};
    ::setrlimit(RLIMIT_CORE, &no_core);
    prefer_huge_pages();
    time_limit = limits.processor_time;
    try {
        for (std::size_t job = 0; TEMP_FAILURE_RETRY(::read(channel.get(), &job, sizeof job)) == sizeof job;) {
            restart_time_limit();
            const std::string output = work(job);
            if (!channel.write_all(fmt::format("{}{}", heading_for(output.size()), output))) {
                break;
            }
        }
        ::_exit(1);
    } catch (const std::bad_alloc&) {
        std::abort(); // As LLVM does.
    } catch (const std::exception& error) {
        ::_exit(channel.write_all(error.what()) ? exit_with_message : 1);
    }
}

/// The cap that the program was started under, and that ends a process with this signal.
std::string cap_behind(int signal) {
    const bool is_for_time = signal == SIGXCPU || signal == SIGKILL;
    rlimit cap = {};
    if (::getrlimit(is_for_time ? RLIMIT_CPU : RLIMIT_AS, &cap) != 0 || cap.rlim_cur == RLIM_INFINITY) {
        return {};
    }
    return is_for_time ? fmt::format("; `ulimit -t` allows it only {} s", cap.rlim_cur)
                       : fmt::format("; `ulimit -v` allows it only {} MiB", cap.rlim_cur >> 20U);
}

class Worker {
public:
    Worker(const WorkerLimits& limits, const Work& work) : limits_(limits) {
        int ends[2];
        if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
            throw Error(fmt::format("cannot start a worker: {}", std::strerror(errno)));
        }
        channel = Descriptor(ends[0]);
        const Descriptor other_end(ends[1]);
        const pid_t parent = ::getpid();
        process_ = ::fork();
        if (process_ < 0) {
            throw Error(fmt::format("cannot start a worker: {}; try a lower -j", std::strerror(errno)));
        }
        if (process_ == 0) {
            be_worker(other_end, parent, limits, work);
        }
    }
    Worker(const Worker&) = delete;
    Worker& operator=(const Worker&) = delete;
    ~Worker() {
        if (process_ > 0) {
            ::kill(process_, SIGKILL);
            TEMP_FAILURE_RETRY(::waitpid(process_, nullptr, 0));
        }
    }

    /// If the process is gone, that shows at the next `receive`.
    void start(std::size_t next) {
        job = next;
        result = {};
        idle_looks_ = 0;
        TEMP_FAILURE_RETRY(::send(channel.get(), &job, sizeof job, MSG_NOSIGNAL));
    }

    /// Reads what it has written. Returns whether its job is over, one way or another.
    bool receive() {
        if (channel.read_into(result.output) <= 0) {
            finish();
            return true;
        }
        const std::size_t heading = heading_for(0).size();
        const bool is_whole =
            result.output.size() >= heading && result.output.starts_with(heading_for(result.output.size() - heading));
        result.output.erase(0, is_whole ? heading : 0);
        return is_whole;
    }

    /// What earlier jobs left in it must not bring a later one near a limit.
    bool can_go_on() const {
        constexpr std::size_t share_of_limit = 8;
        return process_ > 0 && result.failure.empty() && resident < limits_.memory / share_of_limit &&
               !is_capped(RLIMIT_CPU) && !is_capped(RLIMIT_AS);
    }

    /// Ends a worker that has grown too large, or has long been asleep.
    void watch() {
        if (Clock::now() - last_look_ < std::chrono::milliseconds(250)) {
            return;
        }
        // Counting looks, not time, keeps a scan that was suspended from taking its workers for stalled.
        last_look_ = Clock::now();
        clockid_t clock = 0;
        timespec used = {};
        if (::clock_getcpuclockid(process_, &clock) == 0 && ::clock_gettime(clock, &used) == 0) {
            idle_looks_ =
                used.tv_sec == used_.tv_sec && used.tv_nsec == used_.tv_nsec && is_asleep() ? idle_looks_ + 1 : 0;
            used_ = used;
        }
        std::size_t pages[2] = {};
        std::ifstream(fmt::format("/proc/{}/statm", process_)) >> pages[0] >> pages[1];
        resident = pages[1] * static_cast<std::size_t>(::getpagesize());
        if (resident > limits_.memory) {
            result.failure = fmt::format("parsing it took more than {} MiB of memory", limits_.memory >> 20U);
        } else if (idle_looks_ > limits_.idle_time.count() * 4) {
            result.failure = "the parser stalled on it, as on an #include of a pipe or a device";
        }
        if (!result.failure.empty()) {
            ::kill(process_, SIGKILL);
        }
    }

    std::size_t job = 0;
    Descriptor channel;
    WorkerResult result;
    std::size_t resident = 0; ///< Its memory, when it was last watched.

private:
    void finish() {
        int status = 0;
        TEMP_FAILURE_RETRY(::waitpid(process_, &status, 0));
        process_ = 0;
        if (!result.failure.empty()) {
            return;
        }
        const int signal = WIFEXITED(status) ? 0 : WTERMSIG(status);
        if (signal == 0) {
            result.has_crashed = WEXITSTATUS(status) != exit_with_message;
            result.failure = result.has_crashed ? "the parser gave up on it" : result.output;
        } else if (signal == SIGPROF) {
            result.failure = fmt::format("parsing it took more than {} seconds", limits_.processor_time.count());
        } else {
            result.has_crashed = signal != SIGKILL && signal != SIGXCPU;
            result.failure =
                fmt::format("the parser {} it ({}){}", result.has_crashed ? "crashed on" : "was killed while on",
                            ::strsignal(signal), cap_behind(signal));
        }
    }

    /// As opposed to waiting for a processor or a slow disk.
    bool is_asleep() const {
        std::string stat;
        std::getline(std::ifstream(fmt::format("/proc/{}/stat", process_)), stat);
        return stat.find(") S ") != std::string::npos;
    }

    const WorkerLimits& limits_;
    pid_t process_ = 0;
    Clock::time_point last_look_ = Clock::now();
    timespec used_ = {};
    long idle_looks_ = 0;
};

} // namespace

std::size_t usable_memory() {
    std::size_t bytes = std::numeric_limits<std::size_t>::max();
    std::ifstream machine("/proc/meminfo");
    for (std::string word; machine >> word;) {
        if (std::size_t kibibytes = 0; word == "MemAvailable:" && machine >> kibibytes) {
            bytes = kibibytes << 10U;
        }
    }
    // A group with no limit has "max" there.
    std::string group;
    std::getline(std::ifstream("/proc/self/cgroup"), group);
    for (group.erase(0, group.find('/')); group.starts_with('/');
         group.resize(group.size() == 1 ? 0 : std::max<std::size_t>(group.rfind('/'), 1))) {
        if (std::size_t limit = 0; std::ifstream("/sys/fs/cgroup" + group + "/memory.max") >> limit) {
            bytes = std::min(bytes, limit);
        }
    }
    return bytes;
}

void restart_time_limit() {
    const itimerval timer = {{0, 0}, {time_limit.count(), 0}};
    ::setitimer(ITIMER_PROF, &timer, nullptr);
}

void run_workers(std::size_t count, unsigned jobs, const std::function<std::string(std::size_t)>& work,
                 const std::function<void(std::size_t, WorkerResult)>& on_result, const WorkerLimits& limits,
                 const std::function<void(std::size_t)>& on_wait) {
    const SignalCatcher catcher;
    std::list<Worker> workers;
    // Until one has shown more, each is taken for a parse of ordinary size.
    std::size_t largest = std::size_t{256} << 20U;
    const auto has_room_for = [&](std::size_t running) {
        return running == 1 ||
               (running <= jobs && (limits.shared_memory == 0 || running * largest <= limits.shared_memory));
    };
    for (std::size_t next = 0; next < count || !workers.empty();) {
        while (next < count && has_room_for(workers.size() + 1)) {
            workers.emplace_back(limits, work).start(next++);
        }
        std::vector<pollfd> channels;
        channels.reserve(workers.size());
        for (const Worker& worker : workers) {
            channels.push_back({worker.channel.get(), POLLIN, 0});
        }
        ::poll(channels.data(), channels.size(), 250);
        throw_if_interrupted();
        if (on_wait) {
            on_wait(std::ranges::min_element(workers, {}, &Worker::job)->job);
        }
        auto worker = workers.begin();
        for (const pollfd& channel : channels) {
            if (channel.revents == 0 || !worker->receive()) {
                worker->watch();
                largest = std::max(largest, (worker++)->resident);
                continue;
            }
            const std::size_t job = worker->job;
            const bool goes_on = next < count && worker->can_go_on() && has_room_for(workers.size());
            WorkerResult result = std::move(worker->result);
            if (goes_on) {
                (worker++)->start(next++);
            } else {
                worker = workers.erase(worker);
            }
            on_result(job, std::move(result));
        }
    }
}

} // namespace gpucompat
