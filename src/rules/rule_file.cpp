#include "rules/rule_file.h"

#include "gpucompat/error.h"
#include "io/resource.h"

#include <fmt/format.h>

#include <set>

namespace gpucompat {
namespace fs = std::filesystem;

RuleFile read_rule_file(const fs::path& path) {
    Json content = read_json(path);
    for (const char* const kind : {"migrations", "behaviour"}) {
        if (content.contains(kind)) {
            validate_json(content, kind, path.native());
            return {path.string(), kind, std::move(content)};
        }
    }
    throw Error(fmt::format(R"({} is no rule file: it needs a "migrations" or a "behaviour" list)", path.string()));
}

std::vector<RuleFile> rule_files(std::string_view kind, const std::vector<fs::path>& directories) {
    std::vector<RuleFile> files;
    for (const auto& [name, text] : resources_under(fmt::format("{}/", kind))) {
        files.push_back({std::string(name), std::string(kind), parse_json(text, name)});
    }
    for (const fs::path& directory : directories) {
        if (!fs::is_directory(directory)) {
            throw Error(
                fmt::format("the rule folder {} does not exist; name a folder of JSON rule files", directory.string()));
        }
        for (const fs::path& path :
             std::set<fs::path>(fs::recursive_directory_iterator(directory), fs::recursive_directory_iterator())) {
            if (path.extension() != ".json") {
                continue;
            }
            if (RuleFile file = read_rule_file(path); file.kind == kind) {
                files.push_back(std::move(file));
            }
        }
    }
    return files;
}

} // namespace gpucompat
