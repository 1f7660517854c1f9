#include "tools/probe/worker.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstring>
#include <sstream>
#include <system_error>
#include <thread>

namespace gpucompat::probe {
namespace {

constexpr std::size_t outcome_parts = 4;

void write_message(std::FILE* stream, const Message& message) {
    const Outcome& outcome = message.outcome;
    std::vector<std::string> parts = {std::to_string(static_cast<int>(outcome.status)), outcome.message, outcome.error,
                                      outcome.advice};
    parts.insert(parts.end(), message.fields.begin(), message.fields.end());
    const std::size_t count = parts.size();
    std::fwrite(&count, sizeof count, 1, stream);
    for (const std::string& part : parts) {
        const std::size_t size = part.size();
        std::fwrite(&size, sizeof size, 1, stream);
        std::fwrite(part.data(), 1, size, stream);
    }
    std::fflush(stream);
}

[[noreturn]] void serve(const std::function<void(const Worker::Send&)>& work, int pipe) {
    setpgid(0, 0);
    // Outside the terminal's group, Ctrl-C does not reach the worker, and writing there could stop it.
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    std::signal(SIGTTOU, SIG_IGN);
    const rlimit no_core = {0, 0};
    setrlimit(RLIMIT_CORE, &no_core);
    // Whatever a driver prints must stay out of the report.
    dup2(STDERR_FILENO, STDOUT_FILENO);

    std::FILE* stream = fdopen(pipe, "w");
    const Worker::Send send = [stream](const Message& message) { write_message(stream, message); };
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
    process_ = fork();
    if (process_ < 0) {
        throw std::system_error(errno, std::generic_category(), "cannot start a worker process");
    }
    if (process_ == 0) {
        close(ends[0]);
        serve(work, ends[1]);
    }
    // Both sides set the group, so that it exists whichever runs first.
    setpgid(process_, process_);
    close(ends[1]);
    pipe_ = ends[0];
}

Worker::~Worker() {
    end();
    close(pipe_);
}

Message Worker::receive(Seconds limit, const std::string& activity) {
    const Deadline deadline = std::chrono::steady_clock::now() + limit;
    std::vector<std::string> parts;
    if (read(parts, deadline)) {
        return {{static_cast<Status>(std::stoi(parts[0])), parts[1], parts[2], parts[3]},
                {parts.begin() + outcome_parts, parts.end()}};
    }
    if (std::chrono::steady_clock::now() < deadline) {
        return {{Status::fail, activity + " " + end(), "",
                 "Check that the driver and toolkit are completely installed, and look in `dmesg` for a GPU fault."}};
    }
    end();
    std::ostringstream message;
    message << activity << " did not finish within the time limit of " << limit.count() << " s";
    return {{Status::fail, message.str(), "",
             "On a busy machine, raise --timeout. Otherwise look in `dmesg` for a GPU fault."}};
}

bool Worker::read(void* destination, std::size_t size, Deadline deadline) const {
    for (std::size_t done = 0; done < size;) {
        const std::chrono::milliseconds left =
            std::chrono::ceil<std::chrono::milliseconds>(deadline - std::chrono::steady_clock::now());
        pollfd request = {pipe_, POLLIN, 0};
        if (left.count() <= 0) {
            return false;
        }
        if (poll(&request, 1, static_cast<int>(left.count())) <= 0) {
            continue;
        }
        const ssize_t count = ::read(pipe_, static_cast<char*>(destination) + done, size - done);
        if (count <= 0) {
            return false;
        }
        done += static_cast<std::size_t>(count);
    }
    return true;
}

bool Worker::read(std::vector<std::string>& parts, Deadline deadline) const {
    std::size_t count = 0;
    if (!read(&count, sizeof count, deadline)) {
        return false;
    }
    parts.resize(count);
    for (std::string& part : parts) {
        std::size_t size = 0;
        if (!read(&size, sizeof size, deadline)) {
            return false;
        }
        part.resize(size);
        if (!read(part.data(), size, deadline)) {
            return false;
        }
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
