#include "gpucompat/error.h"
#include "tools/inspect/judge.h"

#include <cstdint>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace gpucompat;
    static const Catalog catalog;
    static const inspect::Gpu gpus[] = {inspect::parse_gpu("sm_90"), inspect::parse_gpu("gfx90a")};
    try {
        inspect::Inputs inputs;
        inputs.files.push_back({binary::read_binary({reinterpret_cast<const char*>(data), size})});
        const inspect::Input& input = inputs.files.front();
        for (const binary::Container& container : input.binary.containers) {
            for (const std::string& kernel : input.kernels(container).value_or(std::vector<std::string>())) {
                binary::function_name(kernel);
            }
        }
        for (const inspect::Gpu& gpu : gpus) {
            inspect::judge(inputs, {gpu}, catalog, SIZE_MAX);
        }
    } catch (const Error&) {
        return 0;
    }
    return 0;
}
