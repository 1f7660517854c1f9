#include "machine/toolchain/host_gcc.h"

#include "base/io/file.h"
#include "base/io/json.h"
#include "base/io/process.h"
#include "gpucompat/error.h"
#include "machine/sdk/folders.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include <sys/utsname.h>

namespace gpucompat {
namespace {

fs::path first_folder_with(const char* header, const std::vector<fs::path>& folders) {
    const auto found =
        std::ranges::find_if(folders, [&](const fs::path& folder) { return is_present(folder / header); });
    return found == folders.end() ? fs::path() : resolved(*found);
}

HostGcc gcc_in(const fs::path& prefix, const fs::path& directory) {
    const fs::path version = directory.filename();
    const fs::path triple = directory.parent_path().filename();
    // Most distributions' layout, a cross compiler's, conda-forge's and Gentoo's.
    std::vector<fs::path> layouts = {prefix / "include/c++" / version, prefix / triple / "include/c++" / version};
    std::ranges::copy(matches_under(directory, "include/{c++,g++-v*}"), std::back_inserter(layouts));
    return {resolved(directory), first_folder_with("cstdlib", layouts),
            first_folder_with("stdlib.h", {prefix / triple / "sysroot/usr/include"}),
            static_cast<int>(std::strtol(version.c_str(), nullptr, 10))};
}

std::vector<fs::path> gcc_prefixes() {
    std::vector<fs::path> prefixes;
    if (const std::optional<fs::path> compiler = find_program("g++")) {
        prefixes.push_back(resolved(*compiler).parent_path().parent_path());
    }
    const Json host = resource_json("host.json");
    for (const Json& pattern : host["gcc_prefixes"]) {
        std::ranges::copy(matches_under("/", pattern.get<std::string>()), std::back_inserter(prefixes));
    }
    std::ranges::copy(folders_in("CONDA_PREFIX"), std::back_inserter(prefixes));
    return prefixes;
}

} // namespace

bool HostGcc::holds(const fs::path& file) const {
    return is_within(file, directory) || is_within(file, cxx_headers) || is_within(file, c_headers);
}

HostGcc find_gcc(const std::vector<fs::path>& prefixes) {
    utsname machine = {};
    ::uname(&machine);
    HostGcc without_cxx;
    for (const fs::path& prefix : prefixes) {
        std::vector<fs::path> found =
            matches_under(prefix, fmt::format("{{lib,lib64}}/gcc/{}-*linux*/[0-9]*/crtbegin.o", machine.machine));
        std::ranges::stable_sort(found, [](const fs::path& a, const fs::path& b) {
            return ::strverscmp(a.parent_path().filename().c_str(), b.parent_path().filename().c_str()) > 0;
        });
        for (const fs::path& file : found) {
            HostGcc gcc = gcc_in(prefix, file.parent_path());
            if (!gcc.cxx_headers.empty()) {
                return gcc;
            }
            if (without_cxx.directory.empty()) {
                without_cxx = std::move(gcc);
            }
        }
    }
    return without_cxx;
}

const HostGcc& host_gcc() {
    static const HostGcc gcc = find_gcc(gcc_prefixes());
    return gcc;
}

void require_headers_of(StandardLibrary library, const HostGcc& gcc, std::set<std::string> searched) {
    searched.insert({gcc.cxx_headers, gcc.c_headers});
    searched.erase("");
    const bool is_cxx = library == StandardLibrary::cxx;
    if (first_folder_with(is_cxx ? "cstdlib" : "stdlib.h", {searched.begin(), searched.end()}).empty()) {
        throw Error(fmt::format("reading this code takes the headers of the {} library, and none were found. They come "
                                "with {}",
                                is_cxx ? "C++" : "C", resource_json("host.json")["install_gcc"].get<std::string>()));
    }
}

} // namespace gpucompat
