// Whether code gets onto the device at all, by each road.
#include "tools/probe/catalog.h"
#include "tools/probe/gpu.h"

namespace gpucompat::probe {
namespace {

Outcome versions(const Setup& setup) {
    const std::string driver = (setup.platform == Platform::cuda ? "the driver is for CUDA " : "the runtime is HIP ") +
                               setup.driver.version.text();
    const std::optional<Compatibility> verdict = setup.verdict();
    if (!verdict) {
        return {Status::pass, driver + "; there is no toolkit to compare it with"};
    }
    const std::string needed = setup.needed_version().text();
    const std::string message = name_of(*verdict) + ": " + driver + ", the toolkit is " + needed;
    if (verdict == Compatibility::unsupported) {
        return {Status::fail, message, "",
                (setup.platform == Platform::cuda ? "Install a driver for CUDA " : "Install the runtime of ROCm ") +
                    needed + ", or use toolkit " + setup.driver.version.text() + "."};
    }
    if (verdict == Compatibility::minor_compatible) {
        return {Status::pass, message, "",
                setup.platform == Platform::cuda
                    ? "Native code runs. This toolkit's PTX and newer entry points need a newer driver."
                    : "Functions added after the runtime's release are missing."};
    }
    return {Status::pass, message};
}

Outcome kfd_access(const Setup& /*setup*/) {
    Outcome outcome = check_kfd("/dev");
    if (outcome.status == Status::unsupported) {
        return {Status::unsupported, "the runtime reaches the GPU without /dev/kfd, as it does under WSL"};
    }
    return outcome;
}

Outcome launch_cuda(Gpu& gpu) {
    gpu.prove(gpu.load(built_in_ptx(), "affine"));
    return {Status::pass, "the built-in PTX ran through cuLaunchKernel"};
}

Outcome launch_hip(Gpu& gpu) {
    const Compilation compilation = gpu.setup.compilation(gpu.device, "affine");
    gpu.prove(gpu.load(compilation));
    return {Status::pass, "code from " + compilation.compiler_name() + " ran through hipModuleLaunchKernel"};
}

std::string runtime_error_name(const Library& runtime, int code) {
    return runtime.invoke(cu::cudaGetErrorName, code);
}

/// Registers the kernel as nvcc's generated host code does, and launches it as `<<<>>>` does.
Outcome launch_runtime(Gpu& gpu) {
    const Toolkit& toolkit = gpu.setup.toolkit;
    if (toolkit.runtime.empty()) {
        return {Status::skipped, "libcudart.so was not found", "", "Install a toolkit, or name its folder with --sdk."};
    }
    const Library runtime(toolkit.runtime, runtime_error_name);
    runtime.call(cu::cudaSetDevice, gpu.device.index);

    // The runtime keeps these addresses for as long as the process lives.
    static std::string image;
    static cu::FatBinary wrapper;
    static const char host_function = 0;
    try {
        image = gpu.image(gpu.setup.compilation(gpu.device, "affine"));
    } catch (const Stop&) {
        image = built_in_ptx(); // native-code tells why there is no code from the toolkit.
    }
    wrapper.image = image.c_str();
    void** module = runtime.invoke(cu::__cudaRegisterFatBinary, &wrapper);
    runtime.invoke(cu::__cudaRegisterFunction, module, &host_function, "affine", "affine", -1, nullptr, nullptr,
                   nullptr, nullptr, nullptr);
    if (runtime.find(cu::__cudaRegisterFatBinaryEnd.name) != nullptr) {
        runtime.invoke(cu::__cudaRegisterFatBinaryEnd, module);
    }

    Handle data = gpu.buffer();
    unsigned factor = 5;
    void* arguments[] = {static_cast<void*>(&data), &factor};
    runtime.call(cu::cudaLaunchKernel, &host_function, {}, {value_count}, arguments, 0, nullptr);
    runtime.call(cu::cudaDeviceSynchronize);
    gpu.expect(data, after_affine({factor}));
    return {Status::pass, "a kernel ran through cudaLaunchKernel of runtime " + toolkit.runtime_version.text()};
}

Outcome native_cuda(Gpu& gpu) {
    const Compilation compilation = gpu.setup.compilation(gpu.device, "affine");
    const std::string sm = std::to_string(gpu.setup.best_sm(gpu.device));
    if (compilation.output == Output::ptx) {
        return {Status::unsupported,
                "CUDA " + gpu.setup.toolkit.version.text() + " makes no native code for " + gpu.device.architecture, "",
                "Use a newer toolkit, or keep PTX in the build: -gencode arch=compute_" + sm + ",code=compute_" + sm +
                    "."};
    }
    gpu.prove(gpu.load(compilation));
    return {Status::pass, "sm_" + sm + " code from " + compilation.compiler_name() + " ran"};
}

Outcome native_hip(Gpu& gpu) {
    const Compilation compilation = plain_compilation(gpu.setup, gpu.device);
    gpu.prove(gpu.load(compilation));
    return {Status::pass, "a " + gpu.device.processor() + " code object from " + compilation.compiler_name() + " ran"};
}

/// The place of the number in the `.version` directive.
std::pair<std::size_t, std::size_t> version_span(const std::string& ptx) {
    const std::string directive = "\n.version ";
    const std::size_t start = ptx.find(directive) + directive.size();
    return {start, ptx.find('\n', start) - start};
}

Outcome ptx_jit(Gpu& gpu) {
    const Compilation compilation = ptx_compilation(gpu.setup, gpu.device);
    const std::string& ptx = gpu.image(compilation);
    const auto [start, length] = version_span(ptx);
    const std::string subject = "PTX " + ptx.substr(start, length) + " from " + compilation.compiler_name();
    try {
        gpu.prove(gpu.load(compilation));
    } catch (Stop& stop) {
        // A driver does not claim to read the PTX of a later toolkit.
        if (stop.outcome.error == "CUDA_ERROR_UNSUPPORTED_PTX_VERSION" && gpu.setup.verdict() != Compatibility::full) {
            stop.outcome.status = Status::unsupported;
        }
        stop.outcome.message = subject + ": " + stop.outcome.message;
        throw;
    }
    return {Status::pass, subject + " was compiled by the driver and ran"};
}

Outcome ptx_version(Gpu& gpu) {
    const std::string ptx = built_in_ptx();
    const auto [start, length] = version_span(ptx);
    // PTX 9 came with CUDA 13, 8 with 12, and so on. The search starts a major version above that.
    for (int tenths = (gpu.setup.driver.version.major - 3) * 10 + 9; tenths >= 32; --tenths) {
        const std::string version = Version{tenths / 10, tenths % 10}.text();
        Handle kernel = nullptr;
        try {
            kernel = gpu.load(std::string(ptx).replace(start, length, version), "affine");
        } catch (const Stop& stop) {
            if (stop.outcome.error != "CUDA_ERROR_UNSUPPORTED_PTX_VERSION" &&
                stop.outcome.error != "CUDA_ERROR_INVALID_PTX") {
                throw;
            }
            continue;
        }
        gpu.prove(kernel);
        return {Status::pass, "the newest PTX that the driver takes is " + version};
    }
    return {Status::fail, "the driver takes no version of PTX", "CUDA_ERROR_INVALID_PTX", "Reinstall the driver."};
}

} // namespace

std::vector<Probe> launch_probes() {
    const std::string launch = "A kernel runs through the driver API";
    const std::string native = "The toolkit's native code for this GPU runs";
    return {
        {.id = "versions",
         .platform = std::nullopt,
         .summary = "The driver's release serves the toolkit's",
         .code = Code::none,
         .when = When::always,
         .judge = versions},
        {.id = "kfd-access",
         .platform = Platform::rocm,
         .summary = "This user may open /dev/kfd and a render node",
         .code = Code::none,
         .judge = kfd_access},
        {"launch", Platform::cuda, launch, launch_cuda, Code::none, Needs(), When::always},
        {"launch", Platform::rocm, launch, launch_hip, Code::toolkit, Needs(), When::always},
        {"launch-runtime", Platform::cuda, "A kernel runs through the runtime API", launch_runtime},
        {"native-code", Platform::cuda, native, native_cuda, Code::toolkit},
        {"native-code", Platform::rocm, native, native_hip, Code::plain},
        {"ptx-jit", Platform::cuda, "The driver compiles and runs the toolkit's PTX", ptx_jit, Code::ptx},
        {"ptx-version", Platform::cuda, "The newest PTX version that the driver takes", ptx_version, Code::none},
    };
}

} // namespace gpucompat::probe
