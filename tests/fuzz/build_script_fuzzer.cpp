#include "base/io/file.h"
#include "commands/build/described_builds.h"

#include <algorithm>
#include <cstdint>
#include <cstdlib>

using namespace gpucompat;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    static const TemporaryDirectory folder;
    static const Catalog catalog;
    const std::string text(data, data + size);
    const std::ptrdiff_t lines = std::ranges::count(text, '\n') + 1;
    for (const char* const name : {"Makefile", "CMakeLists.txt", "setup.py"}) {
        const std::filesystem::path root = folder.path() / name;
        if (std::filesystem::create_directory(root)) {
            write_file(root / name, "");
        }
        DescribedBuilds builds({.paths = {root}, .overlay = {{root / name, text}}}, root, catalog);
        for (const DescribedBuild& build : builds.read(Family::cuda)) {
            for (const BuildCommand& command : build.commands) {
                if (std::ranges::any_of(command.values,
                                        [&](const BuildValue& value) { return value.place.line > lines; })) {
                    std::abort();
                }
            }
        }
    }
    return 0;
}
