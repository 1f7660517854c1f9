#include "build/reading/readers.h"
#include "io/file.h"

#include <algorithm>
#include <cstdint>
#include <cstdlib>

using namespace gpucompat;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    static const TemporaryDirectory folder;
    static const Catalog catalog;
    const std::string text(data, data + size);
    const std::ptrdiff_t lines = std::ranges::count(text, '\n') + 1;
    for (const char* const name :
         {"Makefile", "CMakeLists.txt", "setup.py", "meson.build", "pyproject.toml", "configure.ac"}) {
        const std::filesystem::path file = folder.path() / name;
        if (!std::filesystem::exists(file)) {
            write_file(file, "");
        }
        reading::BuildFiles files(folder.path(), {{file, text}});
        reading::Evaluation evaluation(files, catalog, {});
        try {
            reading::read_build(evaluation, file);
        } catch (const Error&) {
            continue;
        }
        for (const BuildCommand& command : evaluation.outcome.commands) {
            if (std::ranges::any_of(command.values,
                                    [&](const BuildValue& value) { return value.place.line > lines; })) {
                std::abort();
            }
        }
    }
    return 0;
}
