#include "doctor/build_script.h"

#include <algorithm>
#include <cstdint>
#include <cstdlib>

using namespace gpucompat;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const std::string text(data, data + size);
    const std::ptrdiff_t lines = std::ranges::count(text, '\n') + 1;
    for (const ScriptSyntax syntax : {ScriptSyntax::cmake, ScriptSyntax::make}) {
        for (const Statement& statement : read_build_script(text, syntax, {Family::cuda, 12, 4})) {
            if (statement.words.empty() || statement.words.back().line > lines) {
                std::abort();
            }
        }
    }
    return 0;
}
