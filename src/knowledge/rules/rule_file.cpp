#include "knowledge/rules/rule_file.h"

#include "base/io/file.h"
#include "base/io/resource.h"
#include "gpucompat/error.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace gpucompat {

RuleFile read_rule_file(const fs::path& path) {
    Json content = parse_written_json(read_file(path), path.native());
    for (const char* const kind : {"migrations", "behaviour"}) {
        if (content.contains(kind)) {
            validate_json(content, kind, path.native());
            return {path.string(), kind, std::move(content)};
        }
    }
    throw Error(fmt::format(R"({} is no rule file: it needs a "migrations" or a "behaviour" list)", path.string()));
}

std::vector<fs::path> rule_paths(const std::vector<fs::path>& directories) {
    std::vector<fs::path> paths;
    for (const fs::path& directory : directories) {
        if (!fs::exists(directory)) {
            throw Error(
                fmt::format("{} does not exist; name a JSON rule file, or a folder of them", directory.string()));
        }
        if (!fs::is_directory(directory)) {
            paths.push_back(directory);
            continue;
        }
        const std::set<fs::path> sorted{fs::recursive_directory_iterator(directory),
                                        fs::recursive_directory_iterator()};
        std::ranges::copy_if(sorted, std::back_inserter(paths),
                             [](const fs::path& path) { return path.extension() == ".json"; });
    }
    return paths;
}

std::vector<RuleFile> rule_files(std::string_view kind, const std::vector<fs::path>& directories) {
    std::vector<RuleFile> files;
    for (const auto& [name, text] : resources_under(fmt::format("{}/", kind))) {
        files.push_back({std::string(name), std::string(kind), parse_json(text, name)});
    }
    for (const fs::path& path : rule_paths(directories)) {
        if (RuleFile file = read_rule_file(path); file.kind == kind) {
            files.push_back(std::move(file));
        }
    }
    return files;
}

} // namespace gpucompat
