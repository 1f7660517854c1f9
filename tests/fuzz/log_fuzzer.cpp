#include "tools/explain/log.h"

#include <cstdint>
#include <sstream>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    static const gpucompat::Knowledge knowledge;
    std::istringstream log(std::string(data, data + size));
    gpucompat::format_explanation(knowledge, gpucompat::explain_log(knowledge, log));
    return 0;
}
