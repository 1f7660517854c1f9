#pragma once

#include "machine/toolchain/loader.h"
#include "tools/binary/binary.h"

namespace gpucompat::inspect {

/// What ld.so would do for a binary on this machine, from reading files alone.
class DynamicLoader {
public:
    /// The libraries in `preloaded` are taken to be in the process already.
    DynamicLoader(const binary::Binary& binary, std::vector<std::filesystem::path> preloaded, const Machine& machine);

    /// False for a binary of another system or processor, for which nothing is found.
    bool applies() const;

    /// Empty if there is no such library.
    std::filesystem::path find(const std::string& name) const;

    /// Those of `symbols` that nothing exports which the binary loads. The libraries in `first` are loaded too.
    std::vector<std::string> undefined(const std::vector<std::string_view>& symbols,
                                       const std::vector<std::string>& first) const;

private:
    std::optional<binary::Binary> open(const std::string& name, const binary::Binary& user) const;

    const binary::Binary& binary_;
    std::vector<std::filesystem::path> preloaded_;
    std::vector<LoaderFolder> system_;
};

} // namespace gpucompat::inspect
