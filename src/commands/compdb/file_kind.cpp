#include "commands/compdb/file_kind.h"

#include "base/io/resource.h"
#include "base/syntax/text.h"

#include <algorithm>

namespace gpucompat {
namespace {

bool ends_with_any(std::string_view path, std::initializer_list<std::string_view> endings) {
    return std::ranges::any_of(endings, [path](std::string_view ending) { return path.ends_with(ending); });
}

} // namespace

std::optional<Language> source_language(std::string_view path) {
    if (path.ends_with(".c")) {
        return Language::c;
    }
    if (path.ends_with(".cu")) {
        return Language::cuda;
    }
    if (path.ends_with(".hip")) {
        return Language::hip;
    }
    return ends_with_any(path, {".cpp", ".cc", ".cxx", ".c++", ".C", ".CPP"}) ? std::optional(Language::cxx)
                                                                              : std::nullopt;
}

bool is_header(std::string_view path) {
    return ends_with_any(path, {".h", ".hpp", ".cuh", ".hh", ".hxx", ".h++", ".H"});
}

bool is_includable(std::string_view path) {
    return is_header(path) || source_language(path) ||
           ends_with_any(path, {".inl", ".inc", ".ipp", ".tpp", ".tcc", ".txx", ".icc", ".def", ".cuinl"});
}

std::optional<std::string> template_output(std::string_view path) {
    for (const std::string_view ending : {".cmake.in", ".in.cmake", ".in", ".cmake", ".cmakein", ".meson"}) {
        if (path.ends_with(ending) && is_header(path.substr(0, path.size() - ending.size()))) {
            return std::string(path.substr(0, path.size() - ending.size()));
        }
    }
    return std::nullopt;
}

bool is_standard_header(std::string_view spelled) {
    static const std::vector<std::string_view> sorted_names = split(resource("standard-headers.txt"), '\n');
    return spelled.find_first_of("./") == std::string_view::npos || std::ranges::binary_search(sorted_names, spelled);
}

} // namespace gpucompat
