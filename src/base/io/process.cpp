#include "base/io/process.h"

#include "base/io/descriptor.h"
#include "base/io/working_folder.h"
#include "gpucompat/error.h"

#include <array>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <sstream>

#include <algorithm>
#include <cctype>
#include <climits>
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>

namespace gpucompat {

ProcessResult run_process(const std::vector<std::string>& arguments, const std::filesystem::path& directory,
                          std::chrono::seconds limit) {
    std::array<Descriptor, 2> readers;
    std::array<Descriptor, 2> writers;
    for (std::size_t i = 0; i < readers.size(); ++i) {
        int ends[2];
        if (::pipe2(ends, O_CLOEXEC) != 0) {
            throw Error(std::string("cannot make a pipe: ") + std::strerror(errno));
        }
        readers[i] = Descriptor(ends[0]);
        writers[i] = Descriptor(ends[1]);
    }
    posix_spawn_file_actions_t actions;
    ::posix_spawn_file_actions_init(&actions);
    ::posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    ::posix_spawn_file_actions_adddup2(&actions, writers[0].get(), STDOUT_FILENO);
    ::posix_spawn_file_actions_adddup2(&actions, writers[1].get(), STDERR_FILENO);
    std::vector<char*> words(arguments.size() + 1, nullptr);
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        words[i] = const_cast<char*>(arguments[i].c_str());
    }
    pid_t child = 0;
    const WorkingFolder inside(directory);
    const int failure = inside.failure() != 0
                            ? inside.failure()
                            : ::posix_spawnp(&child, words[0], &actions, nullptr, words.data(), environ);
    ::posix_spawn_file_actions_destroy(&actions);
    writers = {};
    if (failure != 0) {
        return {.status = 127, .err = "cannot run " + arguments[0] + ": " + std::strerror(failure)};
    }

    ProcessResult result;
    const std::chrono::steady_clock::time_point deadline = std::chrono::steady_clock::now() + limit;
    std::array<pollfd, 2> waiting = {pollfd{readers[0].get(), POLLIN, 0}, pollfd{readers[1].get(), POLLIN, 0}};
    int status = 0;
    // A child may close its output and go on.
    while (waiting[0].fd >= 0 || waiting[1].fd >= 0 || ::waitpid(child, &status, WNOHANG) == 0) {
        if (std::chrono::steady_clock::now() > deadline) {
            result.timed_out = true;
            ::kill(child, SIGKILL);
            TEMP_FAILURE_RETRY(::waitpid(child, &status, 0));
            break;
        }
        if (::poll(waiting.data(), waiting.size(), waiting[0].fd >= 0 || waiting[1].fd >= 0 ? 100 : 1) <= 0) {
            continue;
        }
        for (std::size_t i = 0; i < waiting.size(); ++i) {
            if (waiting[i].revents != 0 && readers[i].read_into(i == 0 ? result.out : result.err) <= 0) {
                waiting[i].fd = -1;
            }
        }
    }
    result.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    return result;
}

std::optional<std::filesystem::path> find_program(const std::string& name) {
    const char* const path = std::getenv("PATH");
    const bool is_path = name.find('/') != std::string::npos;
    std::istringstream folders(is_path ? "." : path != nullptr ? path : "");
    for (std::string folder; std::getline(folders, folder, ':');) {
        const std::filesystem::path program = is_path ? name : folder + '/' + name;
        std::error_code ignored;
        if (!folder.empty() && std::filesystem::is_regular_file(program, ignored) &&
            ::access(program.c_str(), X_OK) == 0) {
            return std::filesystem::absolute(program);
        }
    }
    return std::nullopt;
}

std::string shell_word(const std::string& text) {
    const auto is_plain = [](unsigned char c) {
        return std::isalnum(c) != 0 || c > SCHAR_MAX ||
               std::string_view("_./-+:,@").find(static_cast<char>(c)) != std::string_view::npos;
    };
    if (!text.empty() && std::ranges::all_of(text, is_plain)) {
        return text;
    }
    std::string quoted = "'";
    for (const char c : text) {
        quoted += c == '\'' ? std::string(R"('\'')") : std::string(1, c);
    }
    return quoted + '\'';
}

} // namespace gpucompat
