#include "tools/probe/advice.h"

#include <algorithm>

namespace gpucompat::probe {
namespace {

const std::vector<std::pair<Words, std::string>> general_advice = {
    {{"CUDA_ERROR_NO_DEVICE", "cudaErrorNoDevice"},
     "Check that `nvidia-smi` lists a GPU. Ask the scheduler for one, or start the container with `--gpus all`."},
    {{"hipErrorNoDevice"}, "Check that `rocminfo` lists a GPU, and that this release of ROCm supports it."},
    {{"CUDA_ERROR_SYSTEM_DRIVER_MISMATCH", "cudaErrorSystemDriverMismatch"},
     "libcuda and the kernel module are of different releases. Reboot after a driver update, and take any "
     "cuda-compat folder out of the library path."},
    {{"CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE", "cudaErrorCompatNotSupportedOnDevice"},
     "A forward-compatibility libcuda is in use, which this GPU does not support. Take the cuda-compat folder out of "
     "the library path."},
    {{"CUDA_ERROR_SYSTEM_NOT_READY", "cudaErrorSystemNotReady"},
     "On a machine with NVSwitch, start nvidia-fabricmanager of the driver's release."},
    {{"CUDA_ERROR_DEVICE_UNAVAILABLE", "cudaErrorDevicesUnavailable"},
     "The device is in exclusive or prohibited compute mode. `nvidia-smi` shows the mode and who holds the device."},
    {{"CUDA_ERROR_OUT_OF_MEMORY", "cudaErrorMemoryAllocation", "hipErrorOutOfMemory"},
     "Other processes hold the device's memory. Run again when some is free."},
    {{"CUDA_ERROR_JIT_COMPILER_NOT_FOUND", "cudaErrorJitCompilerNotFound"},
     "libnvidia-ptxjitcompiler.so.1 is part of the driver: install it, or mount it in the container."},
    {{"CUDA_ERROR_JIT_COMPILATION_DISABLED", "cudaErrorJitCompilationDisabled"}, "Unset CUDA_DISABLE_PTX_JIT."},
    {{"cudaErrorInsufficientDriver", "cudaErrorCallRequiresNewerDriver"},
     "The runtime is newer than the driver. Update the driver, or use an older toolkit."},
    {{"CUDA_ERROR_INVALID_IMAGE", "cudaErrorInvalidKernelImage", "hipErrorInvalidImage"},
     "The driver cannot read this toolkit's code. Update the driver, or use a toolkit of its release."},
    {{"CUDA_ERROR_NOT_SUPPORTED", "cudaErrorNotSupported", "hipErrorNotSupported"},
     "A virtual machine, a container or the kernel module may withhold this feature. Keep a path that does without."},
    {{"CUDA_ERROR_ECC_UNCORRECTABLE", "cudaErrorECCUncorrectable"},
     "The device's memory has a fault. Show `nvidia-smi -q -d ECC` to whoever runs the machine."},
};

} // namespace

std::string advice_for(const std::string& error) {
    for (const auto& [errors, advice] : general_advice) {
        if (among(error, errors)) {
            return advice;
        }
    }
    return "Look in `dmesg` for a fault of the GPU or its driver, and run `gpucompat doctor`.";
}

std::string advice_for(const std::string& error, const Setup& setup, const Device& device) {
    if (error == "hipErrorNoBinaryForGpu") {
        return "The code has nothing for " + device.architecture + ". Add --offload-arch=" + device.processor() +
               " (CMake: " + device.processor() + " in CMAKE_HIP_ARCHITECTURES).";
    }
    const std::string sm = std::to_string(device.sm);
    const std::vector<int>& known = setup.toolkit.architectures;
    const bool toolkit_knows_it = known.empty() || std::ranges::find(known, device.sm) != known.end();
    const std::string add_native =
        toolkit_knows_it
            ? "Add -gencode arch=compute_" + sm + ",code=sm_" + sm + " (CMake: " + sm + " in CMAKE_CUDA_ARCHITECTURES)"
            : "Use a toolkit that knows sm_" + sm + ", which CUDA " + setup.toolkit.version.text() + " does not";
    if (error == "CUDA_ERROR_NO_BINARY_FOR_GPU" || error == "cudaErrorNoKernelImageForDevice") {
        return "The code has no kernel image for sm_" + sm + ", and no PTX that it can run. " + add_native + ".";
    }
    if (error == "CUDA_ERROR_INVALID_PTX" || error == "cudaErrorInvalidPtx") {
        return "PTX runs only on the architecture that it was made for and on later ones, and this GPU is sm_" + sm +
               ". Compile the PTX for compute_" + sm + " or lower.";
    }
    if (error == "CUDA_ERROR_UNSUPPORTED_PTX_VERSION" || error == "cudaErrorUnsupportedPtxVersion") {
        return "The PTX comes from a toolkit newer than the driver, which reads that of CUDA " +
               setup.driver.version.text() + " at most. " + add_native + ", or update the driver.";
    }
    return advice_for(error);
}

} // namespace gpucompat::probe
