#include "commands/compdb/command_line.h"
#include "tools/probe/project.h"

#include <algorithm>
#include <regex>
#include <stdexcept>

namespace gpucompat::probe {
namespace {

bool strip_prefix(std::string& text, std::string_view prefix) {
    const bool found = text.starts_with(prefix);
    text.erase(0, found ? prefix.size() : 0);
    return found;
}

bool strip_suffix(std::string& text, std::string_view suffix) {
    const bool found = text.ends_with(suffix);
    text.resize(text.size() - (found ? suffix.size() : 0));
    return found;
}

std::string nvcc_flag(const std::string& spelling) {
    if (spelling == "native" || spelling == "all" || spelling == "all-major") {
        return "-arch=" + spelling;
    }
    std::string number = spelling;
    bool native = true;
    bool ptx = true;
    if (strip_prefix(number, "compute_") || strip_suffix(number, "-virtual")) {
        native = false;
    } else if (strip_suffix(number, "-real")) {
        ptx = false;
    } else if (const std::size_t dot = number.find('.'); dot != std::string::npos) {
        ptx = strip_suffix(number, "+PTX");
        number.erase(dot, 1);
    } else {
        strip_prefix(number, "sm_");
    }

    if (!std::regex_match(number, std::regex("[0-9]{2,3}[af]?"))) {
        throw std::runtime_error("--arch: '" + spelling +
                                 "' is not an architecture. Write it like sm_80, compute_80, " +
                                 "80-real, 8.0+PTX, native or gfx90a.");
    }
    const std::string code = native && ptx ? "[sm_" + number + ",compute_" + number + "]"
                             : native      ? "sm_" + number
                                           : "compute_" + number;
    return "-gencode=arch=compute_" + number + ",code=" + code;
}

} // namespace

std::vector<Build> builds_for(const std::string& architectures) {
    std::string list = architectures;
    std::ranges::replace(list, ',', ' ');
    std::ranges::replace(list, ';', ' ');
    Build cuda;
    Build rocm = {.platform = Platform::rocm, .dialect = Dialect::clang};
    for (const std::string& spelling : split_command(list)) {
        if (spelling.starts_with("gfx")) {
            rocm.architecture_flags.push_back("--offload-arch=" + spelling);
        } else {
            cuda.architecture_flags.push_back(nvcc_flag(spelling));
        }
    }
    std::vector<Build> builds = {cuda, rocm};
    std::erase_if(builds, [](const Build& build) { return build.architecture_flags.empty(); });
    if (builds.empty()) {
        throw std::runtime_error("--arch names no architecture. Give a list such as 80-real,90.");
    }
    return builds;
}

} // namespace gpucompat::probe
