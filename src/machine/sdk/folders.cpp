#include "machine/sdk/folders.h"

#include "base/io/file.h"
#include "base/syntax/text.h"
#include "gpucompat/error.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include <glob.h>

namespace gpucompat {

bool is_present(const fs::path& path) {
    std::error_code ignored;
    return fs::exists(path, ignored);
}

std::string bytes_if_readable(const fs::path& file) {
    try {
        return read_file(file);
    } catch (const Error&) {
        return {};
    }
}

fs::path resolved(const fs::path& path) {
    const fs::path whole = path.empty() ? fs::current_path() : fs::absolute(path);
    std::error_code failure;
    fs::path result = fs::weakly_canonical(whole, failure);
    result = failure ? whole.lexically_normal() : result;
    return result.has_filename() ? result : result.parent_path();
}

std::vector<fs::path> matches_under(const fs::path& folder, std::string_view pattern) {
    std::string whole;
    for (const char c : (folder / "").string()) {
        whole += contains("*?[]{}\\", {&c, 1}) ? std::string{'\\', c} : std::string{c};
    }
    whole += pattern;
    glob_t found = {};
    std::vector<fs::path> paths;
    if (::glob(whole.c_str(), GLOB_BRACE | GLOB_NOSORT, nullptr, &found) == 0) {
        paths.assign(found.gl_pathv, found.gl_pathv + found.gl_pathc);
    }
    ::globfree(&found);
    std::ranges::sort(paths,
                      [](const fs::path& a, const fs::path& b) { return ::strverscmp(a.c_str(), b.c_str()) > 0; });
    return paths;
}

std::vector<fs::path> folders_in(const char* variable) {
    const char* const value = std::getenv(variable);
    const std::vector<std::string_view> entries = split(value != nullptr ? value : "", ':');
    return {entries.begin(), entries.end()};
}

} // namespace gpucompat
