#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace gpucompat {

/// Where the checks learn about the machine, so that they can be shown another one.
struct Machine {
    std::map<std::string, std::string> environment;
    std::filesystem::path system_root = "/";

    static Machine current();

    std::string variable(const std::string& name) const;
    /// The entries of a variable that lists folders.
    std::vector<std::filesystem::path> folders(const std::string& name) const;
    /// The first program of that name on PATH.
    std::optional<std::filesystem::path> program(const std::string& name) const;
};

/// A file's text without its byte-order mark. Nothing if it cannot be read.
std::optional<std::string> text_of(const std::filesystem::path& path);

} // namespace gpucompat
