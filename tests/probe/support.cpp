#include "support.h"

#include <catch2/catch.hpp>
#include <nlohmann/json.hpp>

#include <cstdlib>
#include <fstream>
#include <sstream>

#ifndef GPUCOMPAT_BUILD_DIR
#define GPUCOMPAT_SOURCE_DIR "."
#define GPUCOMPAT_BUILD_DIR "build"
#endif

namespace gpucompat::probe::test {

namespace fs = std::filesystem;

fs::path source_directory() {
    return GPUCOMPAT_SOURCE_DIR;
}

fs::path stand_in_library() {
    return GPUCOMPAT_BUILD_DIR "/tests/probe/stand-ins/libstand-in.so";
}

Folder::Folder() {
    std::string pattern = fs::temp_directory_path() / "probe test-XXXXXX";
    REQUIRE(mkdtemp(pattern.data()) != nullptr);
    path = pattern;
}

Folder::~Folder() {
    std::error_code ignored;
    fs::remove_all(path, ignored);
}

fs::path Folder::write(const std::string& name, const std::string& content) const {
    fs::create_directories((path / name).parent_path());
    std::ofstream(path / name) << content;
    return path / name;
}

fs::path Folder::link(const std::string& name, const fs::path& target) const {
    fs::create_directories((path / name).parent_path());
    fs::create_symlink(target, path / name);
    return path / name;
}

CommandResult run_program(const Words& environment, const Words& arguments) {
    Words words = {"env"};
    words.insert(words.end(), environment.begin(), environment.end());
    words.emplace_back(GPUCOMPAT_BUILD_DIR "/gpucompat-probe");
    words.insert(words.end(), arguments.begin(), arguments.end());
    return run_command(words);
}

Run::Run(const Words& environment, Words arguments) {
    arguments.insert(arguments.end(), {"--format", "json"});
    const CommandResult result = run_program(environment, arguments);
    status = result.status;
    output = result.output;
    INFO(output);
    const auto json = nlohmann::json::parse(output);
    if (json.at("devices").empty()) {
        return;
    }
    for (const auto& probe : json.at("devices").at(0).at("probes")) {
        const auto text = [&](const char* key) {
            return probe.at(key).is_null() ? "" : probe.at(key).get<std::string>();
        };
        probes[text("id")] = {text("status"), text("message"), text("error"), text("advice")};
    }
}

Words Run::with(const std::string& wanted) const {
    Words ids;
    for (const auto& [id, row] : probes) {
        if (row.status == wanted) {
            ids.push_back(id);
        }
    }
    return ids;
}

std::string Run::at(const std::string& pointer) const {
    return nlohmann::json::parse(output).at(nlohmann::json::json_pointer(pointer)).dump();
}

} // namespace gpucompat::probe::test
