#include "commands/build/running/recording_session.h"

#include "base/io/descriptor.h"
#include "base/io/process.h"
#include "base/io/signals.h"
#include "base/syntax/text.h"
#include "gpucompat/error.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <sstream>

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <sys/wait.h>

namespace gpucompat {
namespace fs = std::filesystem;
namespace {

constexpr std::size_t kept_log_bytes = std::size_t{1} << 20U;

/// Standard input ends when gpucompat does, however that comes about, and the build then ends too.
constexpr const char* guarded_shell = R"(exec 3<&0 </dev/null
{ read -r line <&3; kill 0; } >/dev/null 2>&1 &
/bin/sh -c "$1" 3<&-)";

std::pair<Descriptor, Descriptor> session_pipe() {
    int ends[2];
    if (::pipe2(ends, O_CLOEXEC) != 0) {
        throw Error(fmt::format("cannot start the build: {}", std::strerror(errno)));
    }
    return {Descriptor(ends[0]), Descriptor(ends[1])};
}

/// Ninja gives each command a process group of its own, so it takes the session to find them all.
bool kill_session_members(pid_t session) {
    bool has_found = false;
    std::error_code ignored;
    for (fs::directory_iterator entry("/proc", ignored), end; entry != end; entry.increment(ignored)) {
        const pid_t process = static_cast<pid_t>(std::strtol(entry->path().filename().c_str(), nullptr, 10));
        if (process > 0 && ::getsid(process) == session) {
            std::string stat;
            std::getline(std::ifstream(entry->path() / "stat"), stat);
            has_found |= ::kill(process, SIGKILL) == 0 && !contains(stat, ") Z ");
        }
    }
    return has_found;
}

/// A program with all that it starts.
class Session {
public:
    Session(const Sandbox& sandbox, const std::vector<std::string>& words, const fs::path& directory,
            const Environment& environment) {
        Descriptor input;
        Descriptor output;
        std::tie(input, lifeline_) = session_pipe();
        std::tie(log_, output) = session_pipe();
        ::fcntl(log_.get(), F_SETFL, O_NONBLOCK);
        id_ = sandbox.start(words, directory, environment, input, output);
    }
    Session(const Session&) = delete;
    Session& operator=(const Session&) = delete;
    ~Session() {
        ::kill(id_, SIGKILL);
        for (int round = 0; kill_session_members(id_) && round < 200; ++round) {
            ::poll(nullptr, 0, 5);
        }
        TEMP_FAILURE_RETRY(::waitpid(id_, nullptr, 0));
    }

    pid_t id() const { return id_; }

    /// Until it ends, `serve` is called whenever `calls` may have something to read.
    SessionResult wait(
        std::chrono::steady_clock::time_point deadline, const Descriptor& calls = {},
        const std::function<void()>& serve = [] {}) const {
        SessionResult result;
        for (std::optional<int> status; !status && !result.timed_out; serve()) {
            pollfd waiting[] = {{calls.get(), POLLIN, 0}, {log_.get(), POLLIN, 0}};
            ::poll(waiting, std::size(waiting), 20);
            throw_if_interrupted();
            status = exit_status();
            result.status = status.value_or(0);
            result.timed_out = !status && std::chrono::steady_clock::now() > deadline;
            log_.read_into(result.log);
            result.log.erase(0, result.log.size() - std::min(result.log.size(), kept_log_bytes));
        }
        return result;
    }

private:
    /// It is left unreaped, so that no other session can get its number.
    std::optional<int> exit_status() const {
        siginfo_t info = {};
        if (::waitid(P_PID, static_cast<id_t>(id_), &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid == 0) {
            return std::nullopt;
        }
        return info.si_code == CLD_EXITED ? info.si_status : 128 + info.si_status;
    }

    pid_t id_ = 0;
    Descriptor log_;
    Descriptor lifeline_;
};

struct Ancestor {
    std::vector<std::string> words;
    std::string name;
    std::pair<fs::path, fs::path> streams; ///< Standard output and standard error.

    bool is(std::initializer_list<std::string_view> names) const { return std::ranges::count(names, name) > 0; }
    bool has(std::initializer_list<std::string_view> options) const {
        return std::ranges::find_first_of(words, options) != words.end();
    }
};

std::vector<std::string> proc_list(pid_t process, std::string_view name) {
    std::ifstream file(fmt::format("/proc/{}/{}", process, name));
    std::vector<std::string> items;
    for (std::string item; std::getline(file, item, '\0');) {
        items.push_back(std::move(item));
    }
    return items;
}

fs::path proc_link(pid_t process, std::string_view name) {
    std::error_code ignored;
    return fs::read_symlink(fmt::format("/proc/{}/{}", process, name), ignored);
}

pid_t parent_process(pid_t process) {
    const std::vector<std::string> stat = proc_list(process, "stat");
    char state = 0;
    pid_t parent = 0;
    if (!stat.empty()) {
        std::istringstream(stat[0].substr(stat[0].rfind(')') + 1)) >> state >> parent;
    }
    return parent;
}

/// From the process itself up to `top`.
std::vector<Ancestor> ancestry(pid_t process, pid_t top) {
    std::vector<Ancestor> chain;
    for (; process > 1; process = process == top ? 0 : parent_process(process)) {
        Ancestor& ancestor = chain.emplace_back(proc_list(process, "cmdline"));
        ancestor.name = ancestor.words.empty() ? "" : fs::path(ancestor.words[0]).filename();
        ancestor.streams = {proc_link(process, "fd/1"), proc_link(process, "fd/2")};
    }
    return chain;
}

bool may_go_on_after_failure(std::string_view command) {
    return contains(command, "||") || contains(command, "then") || contains(command, "$?");
}

Purpose purpose_in(const std::vector<Ancestor>& chain) {
    if (std::ranges::any_of(chain, [](const Ancestor& ancestor) {
            return ancestor.is({"cmake"}) && !ancestor.has({"--build", "--install", "--workflow", "-P", "-E"});
        })) {
        return Purpose::configuration;
    }
    std::pair<fs::path, fs::path> streams = chain.front().streams;
    bool is_conditional = false;
    bool is_in_script = false;
    std::size_t driver = 1;
    for (; driver + 1 < chain.size(); ++driver) {
        const Ancestor& ancestor = chain[driver];
        if (ancestor.is({"sh", "bash", "dash", "zsh", "ksh"})) {
            const bool is_inline = ancestor.has({"-c", "-ec"});
            is_conditional |= is_inline && may_go_on_after_failure(ancestor.words.back());
            is_in_script |= !is_inline;
        } else if (ancestor.is({"cmake"})) {
            streams = ancestor.streams; // Its scripts pass on what they capture.
        } else if (!ancestor.is({"ccache", "time", "timeout", "xargs", "flock"})) {
            break;
        }
    }
    const Ancestor& above = chain[std::min(driver, chain.size() - 1)];
    const bool is_ninja = above.is({"ninja", "ninja-build", "samu"}); // It captures everything.
    if (!is_ninja && streams != above.streams) {
        return Purpose::quiet_question;
    }
    if (is_ninja || above.is({"make", "gmake"})) {
        return is_conditional ? Purpose::open_question : Purpose::step;
    }
    return is_conditional || is_in_script ? Purpose::open_question : Purpose::script;
}

/// Reads a running shell script's state from /proc. `top` is the process in which the build began.
Caller inspect_caller(pid_t script, pid_t top) {
    const std::vector<Ancestor> chain = ancestry(script, top);
    Caller caller = {.directory = proc_link(script, "cwd")};
    if (chain.empty() || chain.front().words.size() < 2) {
        return caller;
    }
    caller.arguments.assign(chain.front().words.begin() + 2, chain.front().words.end());
    caller.purpose = purpose_in(chain);
    for (const std::string& setting : proc_list(script, "environ")) {
        const std::size_t equals = setting.find('=');
        caller.environment[setting.substr(0, equals)] = setting.substr(equals + 1);
    }
    return caller;
}

void answer_call(const Sandbox& sandbox, const SessionRequest& request, pid_t top, const std::string& line) {
    pid_t process = 0;
    std::size_t tool = 0;
    std::istringstream(line) >> process >> tool;
    const fs::path wake_path = request.channel / fmt::format("{}.wake", process);
    const Descriptor wake(::open(wake_path.c_str(), O_RDWR | O_NOFOLLOW | O_CLOEXEC));
    if (wake.get() >= 0) {
        fs::remove(wake_path);
        sandbox.write(request.channel / fmt::format("{}.sh", process),
                      request.answer(tool, inspect_caller(process, top)));
        wake.write_all("\n");
    }
}

} // namespace

std::string calling_script(const fs::path& channel, std::size_t tool) {
    // The subshell leaves this process's own streams as they are, for `inspect_caller` to see.
    return fmt::format(R"(#!/bin/sh
command -p mkfifo {0}/$$.wake || exit
{{ (echo $$ {1} >{0}/calls); read -r gpucompat_answered <&9; }} 9<>{0}/$$.wake
. {0}/$$.sh
)",
                       shell_word(channel.native()), tool);
}

SessionResult run_session(const Sandbox& sandbox, const SessionRequest& request) {
    fs::remove_all(request.channel);
    fs::create_directory(request.channel);
    const fs::path calls_path = request.channel / "calls";
    ::mkfifo(calls_path.c_str(), S_IRUSR | S_IWUSR);
    const Descriptor calls(::open(calls_path.c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC));
    if (calls.get() < 0) {
        throw Error(fmt::format("cannot make the pipe {}: {}; set TMPDIR to a folder on a local disk",
                                calls_path.string(), std::strerror(errno)));
    }
    const Session shell(sandbox, {"/bin/sh", "-c", guarded_shell, "sh", request.command}, request.directory,
                        request.environment);
    std::string pending;
    return shell.wait(request.deadline, calls, [&] {
        calls.read_into(pending);
        for (std::size_t end = 0; (end = pending.find('\n')) != std::string::npos; pending.erase(0, end + 1)) {
            answer_call(sandbox, request, shell.id(), pending.substr(0, end));
        }
    });
}

SessionResult run_confined(const Sandbox& sandbox, const std::vector<std::string>& words, const fs::path& directory,
                           const Environment& environment, std::chrono::steady_clock::time_point deadline) {
    return Session(sandbox, words, directory, environment).wait(deadline);
}

} // namespace gpucompat
