#include "tools/probe/compile.h"

#include "base/io/file.h"
#include "base/io/process.h"
#include "base/syntax/text.h"
#include "tools/probe/cuda_api.h"
#include "tools/probe/hip_api.h"
#include "tools/probe/toolkit.h"

#include <dlfcn.h>
#include <elf.h>
#include <sched.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <fstream>
#include <optional>
#include <span>
#include <stdexcept>

namespace gpucompat {
std::span<const std::pair<std::string_view, std::string_view>> probe_kernels();
}

namespace gpucompat::probe {
namespace {

bool mentions(const std::string& text, const Words& phrases) {
    return std::ranges::any_of(phrases, [&](const std::string& phrase) { return contains(text, phrase); });
}

[[noreturn]] void refuse(const Compilation& compilation, const std::string& log) {
    const std::string error = first_error(log);
    Outcome outcome = {Status::fail, compilation.compiler_name() + " did not compile the kernel: " + error, "",
                       "`gpucompat doctor` checks the toolkit and its host compiler."};
    if (mentions(error, {"Unsupported gpu architecture", "unsupported CUDA gpu architecture",
                         "unsupported HIP gpu architecture", "invalid target ID", "is not defined for option"})) {
        outcome.advice = "Take that architecture out of the build, or use a toolkit that knows it.";
    } else if (!compilation.rtc.empty() && mentions(error, {"open source file"})) {
        outcome.status = Status::skipped;
        outcome.advice = "Install the toolkit's headers, or name a complete toolkit with --sdk.";
    }
    throw Stop(outcome);
}

std::string fetch(const Library& rtc, Handle program, const Entry<int(Handle, std::size_t*)>& size_of,
                  const Entry<int(Handle, char*)>& get) {
    std::size_t size = 0;
    rtc.call(size_of, program, &size);
    std::string bytes(size, '\0');
    if (size != 0) {
        rtc.call(get, program, bytes.data());
    }
    return bytes;
}

std::string compile_in_process(const Compilation& compilation) {
    const bool cuda = compilation.platform == Platform::cuda;
    // NVRTC opens this by its bare name, which fails in a folder that is not on the library path.
    if (const fs::path builtins = library_in(fs::path(compilation.rtc).parent_path(), "libnvrtc-builtins");
        cuda && !builtins.empty()) {
        dlopen(builtins.c_str(), RTLD_NOW);
    }
    const Library rtc(compilation.rtc);
    const std::string file = compilation.kernel + ".cu";
    const std::string source(kernel_source(file));
    std::vector<const char*> flags;
    std::ranges::transform(compilation.flags, std::back_inserter(flags),
                           [](const std::string& flag) { return flag.c_str(); });

    Handle program = rtc.get(cuda ? cu::nvrtcCreateProgram : hip::hiprtcCreateProgram, source.c_str(), file.c_str(), 0,
                             nullptr, nullptr);
    if (rtc.invoke(cuda ? cu::nvrtcCompileProgram : hip::hiprtcCompileProgram, program, static_cast<int>(flags.size()),
                   flags.data()) != 0) {
        std::string log = cuda ? fetch(rtc, program, cu::nvrtcGetProgramLogSize, cu::nvrtcGetProgramLog)
                               : fetch(rtc, program, hip::hiprtcGetProgramLogSize, hip::hiprtcGetProgramLog);
        std::erase(log, '\0');
        refuse(compilation, log);
    }
    if (!cuda) {
        return fetch(rtc, program, hip::hiprtcGetCodeSize, hip::hiprtcGetCode);
    }
    return compilation.output == Output::ptx ? fetch(rtc, program, cu::nvrtcGetPTXSize, cu::nvrtcGetPTX)
                                             : fetch(rtc, program, cu::nvrtcGetCUBINSize, cu::nvrtcGetCUBIN);
}

template <class Record>
Record record_at(const std::string& object, std::size_t offset) {
    Record record = {};
    object.copy(reinterpret_cast<char*>(&record), sizeof record, offset);
    return record;
}

/// Clang has no option that leaves a fat binary alone, so it is taken from the host's object file.
std::string fat_binary_in(const std::string& object) {
    const Elf64_Ehdr header = record_at<Elf64_Ehdr>(object, 0);
    const auto section = [&](std::size_t index) {
        return record_at<Elf64_Shdr>(object, header.e_shoff + index * sizeof(Elf64_Shdr));
    };
    for (std::size_t index = 0; object.starts_with(ELFMAG) && index < header.e_shnum; ++index) {
        const Elf64_Shdr candidate = section(index);
        if (std::strcmp(&object.at(section(header.e_shstrndx).sh_offset + candidate.sh_name), ".nv_fatbin") == 0) {
            return object.substr(candidate.sh_offset, candidate.sh_size);
        }
    }
    throw Stop({Status::fail, "the compiler's object file holds no device code"});
}

Words mode_flags(const Compilation& compilation) {
    if (compilation.platform == Platform::rocm) {
        return {"-x", "hip", "-O2", "--cuda-device-only", "-c"};
    }
    if (compilation.dialect == Dialect::clang) {
        return {"-x", "cuda", "-O2", "-c"};
    }
    return {compilation.output == Output::ptx ? "-ptx" : compilation.output == Output::cubin ? "-cubin" : "-fatbin"};
}

std::string compile_with_command(const Compilation& compilation, const fs::path& folder) {
    fs::create_directory(folder);
    // So that a compiler that is killed leaves nothing behind.
    setenv("TMPDIR", folder.c_str(), 1);
    const std::string file = compilation.kernel + ".cu";
    std::ofstream(folder / file) << kernel_source(file);

    Words words = mode_flags(compilation);
    words.insert(words.begin(), compilation.compiler);
    words.insert(words.end(), compilation.flags.begin(), compilation.flags.end());
    words.insert(words.end(), {folder / file, "-o", folder / "image"});
    // The worker's own time limit ends it.
    const ProcessResult result = run_process(words, {}, std::chrono::hours(24));
    if (result.status != 0 || !fs::exists(folder / "image")) {
        refuse(compilation, result.out + result.err);
    }
    const std::string image = read_file(folder / "image");
    const bool host_object = compilation.platform == Platform::cuda && compilation.dialect == Dialect::clang;
    return host_object ? fat_binary_in(image) : image;
}

/// Those that this process may use, which under a batch scheduler are fewer than the machine has.
std::size_t processors() {
    cpu_set_t set;
    return sched_getaffinity(0, sizeof set, &set) == 0 ? static_cast<std::size_t>(CPU_COUNT(&set)) : 1;
}

} // namespace

std::string_view kernel_source(std::string_view file) {
    for (const auto& [name, text] : probe_kernels()) {
        if (name == file) {
            return text;
        }
    }
    throw std::logic_error("no kernel is built in as " + std::string(file));
}

std::string Compilation::compiler_name() const {
    if (rtc.empty()) {
        return fs::path(compiler).filename();
    }
    return platform == Platform::cuda ? "NVRTC" : "hiprtc";
}

Images compile_all(const std::set<Compilation>& compilations, Seconds limit) {
    std::optional<TemporaryDirectory> scratch;
    std::deque<Worker> running;
    Images images;
    auto oldest = compilations.begin();
    const auto collect_oldest = [&] {
        images[*oldest] = running.front().receive(limit, oldest->compiler_name());
        running.pop_front();
        ++oldest;
    };
    for (const Compilation& compilation : compilations) {
        if (running.size() >= processors()) {
            collect_oldest();
        }
        if (compilation.rtc.empty() && !scratch) {
            scratch.emplace();
        }
        const std::string number = std::to_string(images.size() + running.size());
        running.emplace_back([&](const Worker::Send& send) {
            send({{Status::pass, ""},
                  compilation.rtc.empty() ? compile_with_command(compilation, scratch->path() / number)
                                          : compile_in_process(compilation)});
        });
    }
    while (!running.empty()) {
        collect_oldest();
    }
    return images;
}

} // namespace gpucompat::probe
