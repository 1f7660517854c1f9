#include "commands/build/running/recorded_caller.h"

#include "base/syntax/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <set>
#include <sstream>

namespace gpucompat {
namespace fs = std::filesystem;
namespace {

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

} // namespace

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

} // namespace gpucompat
