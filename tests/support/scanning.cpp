#include "support/scanning.h"

#include "base/io/json.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpucompat::test {

void write_database(const Tree& tree, const std::vector<std::string>& files, const std::vector<std::string>& flags) {
    Json entries = Json::array();
    for (const std::string& file : files) {
        std::vector<std::string> words = {file.ends_with(".c")     ? "gcc"
                                          : file.ends_with(".cu")  ? "nvcc"
                                          : file.ends_with(".hip") ? "hipcc"
                                                                   : "g++"};
        words.insert(words.end(), flags.begin(), flags.end());
        words.insert(words.end(), {"-c", file});
        entries.push_back({{"directory", tree.path()}, {"file", file}, {"arguments", words}});
    }
    tree.write("compile_commands.json", entries.dump());
}

ScanOptions options_for(const Tree& tree, const std::vector<std::string>& toolkits, const std::string& targets) {
    ScanOptions options{.paths = {tree.path()}, .targets = targets};
    std::ranges::transform(toolkits, std::back_inserter(options.sdks), sdk);
    return options;
}

std::vector<std::string> errors_on(const Report& report, const std::string& release) {
    std::vector<std::string> errors;
    for (const Finding& finding : report.findings) {
        if (finding.severity == Severity::error && finding.targets.contains(parse_release(release).value())) {
            errors.push_back(fmt::format("{}:{}:{} {}", finding.place.file, finding.place.line, finding.place.column,
                                         finding.symbol));
        }
    }
    return errors;
}

Status status_on(const Report& report, const std::string& release) {
    const auto target = std::ranges::find(report.targets, parse_release(release).value(), &Target::release);
    return report.targets.at(static_cast<std::size_t>(target - report.targets.begin())).status;
}

} // namespace gpucompat::test
