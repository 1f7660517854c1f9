#include "tools/probe/worker.h"

#include <fmt/format.h>

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <system_error>
#include <thread>

namespace gpucompat::probe {
namespace {

/// Its size, and then its parts as CBOR, whose strings may hold any bytes.
std::string framed(const Message& message) {
    const auto& [status, text, error, advice] = message.outcome;
    std::string bytes;
    nlohmann::json::to_cbor({status, text, error, advice, message.data}, bytes);
    const std::size_t size = bytes.size();
    return bytes.insert(0, reinterpret_cast<const char*>(&size), sizeof size);
}

[[noreturn]] void serve(const std::function<void(const Worker::Send&)>& work, const Descriptor& pipe) {
    setpgid(0, 0);
    // Outside the terminal's group, Ctrl-C does not reach the worker, and writing there could stop it.
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    std::signal(SIGTTOU, SIG_IGN);
    const rlimit no_core = {0, 0};
    setrlimit(RLIMIT_CORE, &no_core);
    // Whatever a driver prints must stay out of the report.
    dup2(STDERR_FILENO, STDOUT_FILENO);

    const Worker::Send send = [&pipe](const Message& message) { pipe.write_all(framed(message)); };
    try {
        work(send);
    } catch (const Stop& stop) {
        send({stop.outcome});
    } catch (const std::exception& error) {
        send({{Status::fail, error.what()}});
    }
    _exit(0);
}

} // namespace

Worker::Worker(const std::function<void(const Send&)>& work) {
    int ends[2] = {};
    if (pipe2(ends, O_CLOEXEC) != 0) {
        throw std::system_error(errno, std::generic_category(), "cannot make a pipe");
    }
    pipe_ = Descriptor(ends[0]);
    const Descriptor writer(ends[1]);
    process_ = fork();
    if (process_ < 0) {
        throw std::system_error(errno, std::generic_category(), "cannot start a worker process");
    }
    if (process_ == 0) {
        pipe_ = Descriptor();
        serve(work, writer);
    }
    // Both sides set the group, so that it exists whichever runs first.
    setpgid(process_, process_);
}

Worker::~Worker() {
    end();
}

Message Worker::receive(Seconds limit, const std::string& activity) {
    const Deadline deadline = std::chrono::steady_clock::now() + limit;
    if (std::size_t size = 0; read(&size, sizeof size, deadline)) {
        if (std::string bytes(size, '\0'); read(bytes.data(), size, deadline)) {
            const nlohmann::json parts = nlohmann::json::from_cbor(bytes);
            return {{parts[0], parts[1], parts[2], parts[3]}, parts[4]};
        }
    }
    if (std::chrono::steady_clock::now() < deadline) {
        return {{Status::fail, activity + " " + end(), "",
                 "Check that the driver and toolkit are completely installed, and look in `dmesg` for a GPU fault."}};
    }
    end();
    return {{Status::fail, fmt::format("{} did not finish within the time limit of {:g} s", activity, limit.count()),
             "", "On a busy machine, raise --timeout. Otherwise look in `dmesg` for a GPU fault."}};
}

bool Worker::read(void* destination, std::size_t size, Deadline deadline) const {
    for (std::size_t done = 0; done < size;) {
        const std::chrono::milliseconds left =
            std::chrono::ceil<std::chrono::milliseconds>(deadline - std::chrono::steady_clock::now());
        pollfd request = {pipe_.get(), POLLIN, 0};
        if (left.count() <= 0) {
            return false;
        }
        if (poll(&request, 1, static_cast<int>(left.count())) <= 0) {
            continue;
        }
        const ssize_t count = ::read(pipe_.get(), static_cast<char*>(destination) + done, size - done);
        if (count <= 0) {
            return false;
        }
        done += static_cast<std::size_t>(count);
    }
    return true;
}

std::string Worker::end() {
    if (process_ < 0) {
        return "was ended";
    }
    const pid_t process = std::exchange(process_, -1);
    // A process that is already dying keeps its own exit status.
    kill(-process, SIGKILL);
    // Waiting frees the device for the next worker, but one that is stuck inside the kernel driver never dies.
    const Deadline deadline = std::chrono::steady_clock::now() + Seconds(5);
    int status = 0;
    while (waitpid(process, &status, WNOHANG) == 0) {
        if (std::chrono::steady_clock::now() > deadline) {
            return "is stuck in the kernel driver";
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    if (WIFSIGNALED(status)) {
        return std::string("crashed (") + strsignal(WTERMSIG(status)) + ")";
    }
    return "ended its process with status " + std::to_string(WEXITSTATUS(status));
}

} // namespace gpucompat::probe
