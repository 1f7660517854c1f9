#include "base/io/resource.h"

#include "gpucompat/error.h"

#include <algorithm>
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
    std::ranges::copy_if(embedded_rules(), std::back_inserter(found),
                         [prefix](const Resource& file) { return file.first.starts_with(prefix); });
    return found;
}

} // namespace gpucompat
