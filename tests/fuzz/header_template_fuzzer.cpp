#include "commands/project/header_template.h"
#include "commands/project/outline.h"

#include <algorithm>
#include <cstdint>
#include <cstdlib>

using namespace gpucompat;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const std::string text(data, data + size);
    const std::string filled = fill_template(text, definitions_in({"-DA", "-DB=two words", "-DC="}));
    // Findings in a filled header are reported at the template's lines.
    if (std::ranges::count(filled, '\n') != std::ranges::count(text, '\n')) {
        std::abort();
    }
    outline_of(SourceFile("config.h", filled));
    return 0;
}
