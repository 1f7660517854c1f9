#include "base/syntax/text.h"
#include "commands/build/running/stand_in_compiler.h"

#include <fmt/ranges.h>

#include <cctype>

namespace gpucompat {
namespace {

std::optional<ProcessResult> answer_of_nvcc(const CompilerCall& call, const StandIn& stand_in) {
    std::vector<std::string> reals;
    std::vector<std::string> virtuals;
    for (const std::string& name : stand_in.catalog.architectures_on(stand_in.order.release)) {
        if (is_digit(name.back())) {
            reals.push_back(name);
            virtuals.push_back("compute" + name.substr(name.find('_')));
        }
    }
    if (call.has("--version -V")) {
        return ProcessResult{.out = stand_in.text("nvcc-version.txt")};
    }
    if (call.has("--help -h")) {
        return ProcessResult{.out = fmt::format("Usage  : nvcc [options] <inputfile>\n\n"
                                                "--gpu-architecture <arch>                       (-arch)\n"
                                                "        Allowed values for this option:  '{0}','{1}'.\n\n"
                                                "--gpu-code <code>,...                           (-code)\n"
                                                "        Allowed values for this option:  '{0}','{1}'.\n",
                                                fmt::join(virtuals, "','"), fmt::join(reals, "','"))};
    }
    if (call.has("--list-gpu-arch -arch-ls --list-gpu-code -code-ls")) {
        return ProcessResult{
            .out = fmt::format("{}\n", fmt::join(call.has("--list-gpu-arch -arch-ls") ? virtuals : reals, "\n"))};
    }
    if (call.sources.empty() && call.inputs.empty() && call.libraries.empty()) {
        return ProcessResult{
            .status = 1, .err = "nvcc fatal   : No input files specified; use option --help for more information\n"};
    }
    return std::nullopt;
}

} // namespace

std::optional<ProcessResult> answer_to_query(const CompilerCall& call, const StandIn& stand_in) {
    if (call.tool.compiler == Compiler::nvcc) {
        return answer_of_nvcc(call, stand_in);
    }
    const Release release = stand_in.order.release;
    const std::string hip =
        fmt::format("HIP version: {}.{}-0\n", version_of(runtime_number_of(release)), stand_in_patch);
    if (call.has("--version")) {
        return ProcessResult{.out = (call.tool.compiler == Compiler::hipcc ? hip : "") +
                                    stand_in.text("clang-version.txt")};
    }
    if (call.sources.empty() && call.inputs.empty() && call.has("-v")) {
        return ProcessResult{.err = stand_in.text("clang-version.txt") + verbose_lines(call, stand_in)};
    }
    return std::nullopt;
}

std::string verbose_lines(const CompilerCall& call, const StandIn& stand_in) {
    return !call.has("-v --verbose --dryrun -dryrun") ? ""
           : call.tool.compiler == Compiler::nvcc     ? stand_in.text("nvcc-verbose.txt")
                                                      : stand_in.text("clang-verbose.txt");
}

std::string refusal_message(const Refusal& refusal) {
    return fmt::format(fmt::runtime(refusal.kind == ValueKind::option ? "nvcc fatal   : Unknown option '{}'\n"
                                    : refusal.kind != ValueKind::architecture
                                        ? "nvcc fatal   : Value '{}' is not defined for option 'std'\n"
                                    : refusal.value.starts_with("gfx")
                                        ? "clang++: error: unsupported HIP gpu architecture: {}\n"
                                        : "nvcc fatal   : Unsupported gpu architecture '{}'\n"),
                       refusal.value);
}

} // namespace gpucompat
