#include "outputs/gate/outputs.h"

#include "base/io/file.h"
#include "gpucompat/error.h"

#include <fmt/format.h>

#include <fstream>

namespace gpucompat {

std::vector<Output> parse_outputs(const std::vector<std::string>& words) {
    const std::span<const std::string_view> names = names_of(Format{});
    std::vector<Output> outputs;
    for (const std::string& word : words) {
        const std::size_t equals = word.find('=');
        const auto name = std::ranges::find(names, word.substr(0, equals));
        if (equals == std::string::npos || equals + 1 == word.size() || name == names.end()) {
            throw Error(fmt::format("--output is '{}', and needs FORMAT=FILE with one of the formats {}", word,
                                    fmt::join(names, ", ")));
        }
        const fs::path file = fs::absolute(word.substr(equals + 1)).lexically_normal();
        check_destination(file);
        if (std::ranges::count(outputs, file, &Output::file) > 0) {
            throw Error(fmt::format("--output names {} twice; give each format a file of its own", file.string()));
        }
        outputs.push_back({static_cast<Format>(name - names.begin()), file});
    }
    return outputs;
}

void check_destination(const fs::path& file) {
    if (fs::is_directory(file)) {
        throw Error(fmt::format("cannot write {}: it is a folder; name a file", file.string()));
    }
    if (!fs::is_directory(fs::absolute(file).parent_path())) {
        throw Error(fmt::format("cannot write {}: its folder does not exist; make it first", file.string()));
    }
}

void write_output(const fs::path& file, std::string_view content) {
    const fs::file_status status = fs::symlink_status(file);
    const bool is_system_link = fs::is_symlink(status) && (is_within(file, "/dev") || is_within(file, "/proc"));
    if (!fs::is_other(status) && !is_system_link) {
        write_file(file, content);
    } else if (std::ofstream stream(file, std::ios::app); !(stream << content << std::flush)) {
        throw Error(fmt::format("cannot write {}", file.string()));
    }
}

} // namespace gpucompat
