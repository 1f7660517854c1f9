#pragma once

#include "commands/build/running/stand_in_host.h"

namespace gpucompat {

/// Small valid ELF files that stand for what was not compiled. Each carries a number, which survives `ar`, `strip`
/// and being copied.
class Placeholders {
public:
    enum class Kind { object, library, program };

    /// The number of an object that needs no real one.
    static constexpr std::size_t nothing = 99999999;

    Placeholders(const HostTools& host, const ScratchPaths& paths) : host_(host), paths_(paths) {}

    /// Where a placeholder program looks for the real one, once it has called the builder.
    std::filesystem::path real_folder() const { return paths_.real; }
    std::filesystem::path real_path(std::size_t number) const;

    /// False if `path` cannot be written. Throws `Error` if the host compiler does not work.
    bool write(Kind kind, std::size_t number, const std::filesystem::path& path);

private:
    const std::string& pattern(Kind kind);

    const HostTools& host_;
    const ScratchPaths& paths_;
    std::map<Kind, std::string> patterns_;
};

/// The numbers of the placeholders in a file or an archive, in order.
std::vector<std::size_t> placeholders_in(const std::filesystem::path& file);

/// A rule for Make in which the output depends on its source alone.
std::string dependency_rule(const CompilerCall& call, const std::string& source);

/// Writes that rule where -MD asks for one.
void write_dependency_file(const Sandbox& sandbox, const CompilerCall& call, const std::string& source);

} // namespace gpucompat
