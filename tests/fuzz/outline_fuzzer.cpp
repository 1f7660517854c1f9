#include "commands/project/outline.h"

#include <cstdlib>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const gpucompat::SourceFile file("fuzz.cu", std::string(data, data + size));
    if (gpucompat::outline_of(file).inclusions.size() > file.directives().size()) {
        std::abort();
    }
    return 0;
}
