#include "machine/toolchain/machine.h"

#include "base/io/encoding.h"
#include "base/io/file.h"
#include "base/io/process.h"
#include "base/syntax/text.h"
#include "gpucompat/error.h"

#include <unistd.h>

namespace gpucompat {

Machine Machine::current() {
    Machine machine;
    for (char** entry = environ; *entry != nullptr; ++entry) {
        const std::string setting = *entry;
        machine.environment.emplace(setting.substr(0, setting.find('=')), setting.substr(setting.find('=') + 1));
    }
    return machine;
}

std::string Machine::variable(const std::string& name) const {
    const auto found = environment.find(name);
    return found == environment.end() ? "" : found->second;
}

std::vector<fs::path> Machine::folders(const std::string& name) const {
    const std::string value = variable(name);
    const std::vector<std::string_view> entries = split(value, ':');
    return {entries.begin(), entries.end()};
}

std::optional<fs::path> Machine::program(const std::string& name) const {
    for (const fs::path& folder : folders("PATH")) {
        if (std::optional<fs::path> found = find_program(folder / name)) {
            return found;
        }
    }
    return std::nullopt;
}

std::optional<std::string> text_of(const fs::path& path) {
    try {
        const std::string text = read_file(path);
        return text.substr(mark_length(text));
    } catch (const Error&) {
        return std::nullopt;
    }
}

} // namespace gpucompat
