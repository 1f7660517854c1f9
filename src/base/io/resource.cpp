#include "base/io/resource.h"

#include "gpucompat/error.h"

#include <string>

namespace gpucompat {

std::string_view resource(std::string_view path) {
    for (const auto& [name, content] : embedded_rules()) {
        if (name == path) {
            return content;
        }
    }
    throw Error("this build of gpucompat lacks rules/" + std::string(path));
}

std::vector<Resource> resources_under(std::string_view prefix) {
    std::vector<Resource> found;
    for (const Resource& file : embedded_rules()) {
        if (file.first.starts_with(prefix)) {
            found.push_back(file);
        }
    }
    return found;
}

} // namespace gpucompat
