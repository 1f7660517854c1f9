#include "machine/toolchain/loader.h"

#include "base/syntax/text.h"
#include "machine/sdk/folders.h"

#include <algorithm>

namespace gpucompat {
namespace fs = std::filesystem;

std::vector<LoaderFolder> loader_folders(const Machine& machine) {
    std::vector<LoaderFolder> folders;
    for (const fs::path& folder : machine.folders("LD_LIBRARY_PATH")) {
        folders.push_back({folder, "LD_LIBRARY_PATH"});
    }
    std::vector<fs::path> settings = matches_under(machine.system_root, "etc/{ld.so.conf,ld.so.conf.d/*.conf}");
    std::ranges::sort(settings);
    for (const fs::path& file : settings) {
        const std::string text = text_of(file).value_or("");
        for (const std::string_view line : split(text, '\n')) {
            if (line.starts_with('/')) {
                folders.push_back({machine.system_root / trimmed(line.substr(1, line.find('#') - 1)), file});
            }
        }
    }
    for (const fs::path& folder : matches_under(machine.system_root, "usr/{lib64,lib,lib/*-linux-gnu}")) {
        folders.push_back({folder, ""});
    }
    return folders;
}

bool is_stub(const fs::path& library) {
    return is_present(library) && resolved(library).parent_path().filename() == "stubs";
}

std::optional<fs::path> driver_library(const Machine& machine) {
    for (const LoaderFolder& folder : loader_folders(machine)) {
        if (const fs::path library = folder.path / "libcuda.so.1"; is_present(library) && !is_stub(library)) {
            return resolved(library);
        }
    }
    return std::nullopt;
}

} // namespace gpucompat
