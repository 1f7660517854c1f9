#pragma once

#include "base/io/json.h"
#include "base/syntax/text.h"
#include "support/support.h"

#include <catch2/catch.hpp>

namespace gpucompat::test {

/// A folder in which binaries are built and inspected.
struct Workshop : Tree {
    using Tree::Tree;

    /// Runs a shell command there, which must succeed.
    std::string shell(const std::string& command) const {
        const ProcessResult result = run_process({"bash", "-ec", command}, path());
        INFO(command << '\n' << result.err);
        REQUIRE(result.status == 0);
        return result.out;
    }

    /// `arguments` are a shell's words. `variables` replace those that lead to this machine's libraries.
    ProcessResult inspect(const std::string& arguments, const std::string& variables = "") const {
        return run_process({"bash", "-c",
                            "env -u LD_LIBRARY_PATH -u VIRTUAL_ENV -u CONDA_PREFIX " + variables + ' ' +
                                shell_word(build_directory() / "gpucompat") + " inspect " + arguments},
                           path());
    }

    Json report(const std::string& arguments, const std::string& variables = "") const {
        const ProcessResult result = inspect(arguments + " --format json", variables);
        INFO(result.err);
        return Json::parse(result.out);
    }

    /// The grid's cell for one GPU.
    std::string runs(const std::string& arguments, const std::string& gpu) const {
        const Json rows = report(arguments + " --gpu " + gpu).at("gpus");
        return std::ranges::find_if(rows, [](const Json& row) { return row.at("asked") == true; })->at("runs");
    }
};

inline bool have_program(const std::string& name) {
    return have(find_program(name).value_or(name));
}

template <class Number>
void put(std::string& bytes, std::size_t at, Number number) {
    bytes.replace(at, sizeof number, reinterpret_cast<const char*>(&number), sizeof number);
}

/// A fatbin with PTX 8.0 for one kernel, which takes no toolkit to make.
inline std::string ptx_fatbin(std::uint32_t sm, const std::string& kernel = "blur") {
    std::string ptx = "\n.version 8.0\n.target sm_" + std::to_string(sm) + "\n.visible .entry " + kernel + "()\n{\n}\n";
    ptx.resize((ptx.size() + 8) / 8 * 8);
    std::string bytes(80, '\0');
    put<std::uint64_t>(bytes, 0, 0x0010'0001'BA55ED50);
    put<std::uint64_t>(bytes, 8, 64 + ptx.size());
    put<std::uint64_t>(bytes, 16, 0x00000040'0101'0001);
    put<std::uint64_t>(bytes, 24, ptx.size());
    put<std::uint16_t>(bytes, 42, 8);
    put(bytes, 44, sm);
    return bytes + ptx;
}

/// Assembly for an object that holds the fatbin in `file` as nvcc's would.
inline std::string embedding(const std::string& file) {
    return ".section .nv_fatbin,\"a\"\n.balign 8\ncode: .incbin \"" + file +
           "\"\n.section .nvFatBinSegment,\"aw\"\n.long 0x466243b1, 1\n.quad code, 0\n";
}

} // namespace gpucompat::test
