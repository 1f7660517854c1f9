#include "base/syntax/statement.h"
#include "tools/fix/expression.h"

#include <cstdlib>

// The readers of statements and expressions, from every token of a source file.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace gpucompat;
    const SourceFile file("fuzz.cu", std::string(data, data + size));
    const std::size_t count = file.tokens().size();
    for (std::size_t token = 0; token < count; ++token) {
        std::vector<TokenRange> ranges = arguments_of(file, token).value_or(std::vector<TokenRange>());
        if (const std::optional<TokenRange> object = fix::object_of(file, token)) {
            ranges.push_back(*object);
        }
        for (const TokenRange range : ranges) {
            if (range.first > range.end || range.end > count) {
                std::abort();
            }
            fix::is_pure(file, range);
            fix::is_null(file, range);
        }
        if (statement_around(file, token).end > count) {
            std::abort();
        }
    }
    return 0;
}
