#include "tools/probe/compile.h"

#include <span>
#include <stdexcept>

namespace gpucompat {

std::span<const std::pair<std::string_view, std::string_view>> probe_kernels();

std::string_view probe::kernel_source(std::string_view file) {
    for (const auto& [name, text] : probe_kernels()) {
        if (name == file) {
            return text;
        }
    }
    throw std::logic_error("no kernel is built in as " + std::string(file));
}

} // namespace gpucompat
