#include "tools/probe/driver.h"

#include "tools/probe/cuda_api.h"
#include "tools/probe/hip_api.h"

#include <dlfcn.h>
#include <grp.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>

namespace gpucompat::probe {
namespace {

namespace fs = std::filesystem;

std::string cuda_error_name(const Library& driver, int code) {
    // A stub answers every call with this code, the call for an error's name too.
    if (code == cu::CUDA_ERROR_STUB_LIBRARY) {
        return "CUDA_ERROR_STUB_LIBRARY";
    }
    const char* name = nullptr;
    driver.invoke(cu::cuGetErrorName, code, &name);
    return name != nullptr ? name : "";
}

std::string hip_error_name(const Library& runtime, int code) {
    const char* name = runtime.invoke(hip::hipGetErrorName, code);
    return name != nullptr ? name : "";
}

/// Says that there is no device, and which variable hides them if one is set.
Outcome no_device(Outcome outcome, const std::string& vendor, const std::vector<const char*>& variables) {
    outcome.message = "no " + vendor + " GPU is visible: " + outcome.message;
    for (const char* variable : variables) {
        if (const char* value = std::getenv(variable)) {
            outcome.advice = std::string(variable) + " is set to '" + value + "'. Unset it, or name a device in it.";
        }
    }
    return outcome;
}

Library load_cuda() {
    try {
        return Library("libcuda.so.1", cuda_error_name);
    } catch (const Stop& stop) {
        throw Stop({Status::skipped, "no NVIDIA driver was found: " + stop.outcome.message, "",
                    "Install the driver; a toolkit does not bring one. Start a container with `--gpus all`."});
    }
}

Library start_cuda() {
    Library driver = load_cuda();
    const int code = driver.invoke(cu::cuInit, 0);
    if (code == cu::CUDA_ERROR_NO_DEVICE) {
        throw Stop(no_device(driver.failure("cuInit", code), "NVIDIA", {"CUDA_VISIBLE_DEVICES"}));
    }
    if (code != 0) {
        Outcome outcome = driver.failure("cuInit", code);
        const bool stub =
            code == cu::CUDA_ERROR_STUB_LIBRARY || fs::path(driver.path()).parent_path().stem() == "stubs";
        outcome.message = driver.path() + (stub ? " is a stub, not a driver: " : " does not start: ") + outcome.message;
        if (stub) {
            outcome.advice = "A stub is for linking only. Take its folder out of LD_LIBRARY_PATH and ld.so.conf.";
        }
        throw Stop(outcome);
    }
    return driver;
}

Library start_hip(const Toolkit& toolkit) {
    if (fs::path(toolkit.runtime).is_absolute()) {
        return Library(toolkit.runtime, hip_error_name);
    }
    for (const char* const candidate : {"libamdhip64.so", "libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5"}) {
        if (dlopen(candidate, RTLD_NOW) != nullptr) {
            return Library(candidate, hip_error_name);
        }
    }
    throw Stop({Status::skipped, "no HIP runtime was found: libamdhip64.so is not on the library path", "",
                "For an AMD GPU, install ROCm, or name its folder with --sdk."});
}

Version version_of(const Library& driver, Platform platform) {
    return platform == Platform::cuda ? Version::from_cuda(driver.get(cu::cuDriverGetVersion))
                                      : Version::from_hip(driver.get(hip::hipRuntimeGetVersion));
}

void list_cuda_devices(const Library& driver, std::vector<Device>& devices) {
    const int count = driver.get(cu::cuDeviceGetCount);
    if (count == 0) {
        throw Stop(no_device({Status::fail, "the driver counts 0 devices"}, "NVIDIA", {"CUDA_VISIBLE_DEVICES"}));
    }
    for (int index = 0; index < count; ++index) {
        const int device = driver.get(cu::cuDeviceGet, index);
        char name[256] = {};
        driver.call(cu::cuDeviceGetName, name, sizeof name - 1, device);
        const int major =
            driver.get(cu::cuDeviceGetAttribute, cu::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device);
        const int minor =
            driver.get(cu::cuDeviceGetAttribute, cu::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device);
        const int sm = major * 10 + minor;
        devices.push_back({index, name, "sm_" + std::to_string(sm), sm});
    }
}

void list_hip_devices(const Library& runtime, std::vector<Device>& devices) {
    int count = 0;
    const int code = runtime.invoke(hip::hipGetDeviceCount, &count);
    if (code == hip::hipErrorNoDevice || (code == 0 && count == 0)) {
        Outcome outcome = no_device(code == 0 ? Outcome{Status::fail, "the runtime counts 0 devices"}
                                              : runtime.failure("hipGetDeviceCount", code),
                                    "AMD", {"CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES"});
        if (const Outcome kfd = check_kfd("/dev"); kfd.status != Status::pass) {
            outcome.message += "; " + kfd.message;
            outcome.advice = kfd.advice;
            // MPI and other packages pull the runtime in on machines that have no AMD driver.
            outcome.status = kfd.status == Status::unsupported ? Status::skipped : Status::fail;
        }
        throw Stop(outcome);
    }
    runtime.check("hipGetDeviceCount", code);
    for (int index = 0; index < count; ++index) {
        const auto add = [&](const auto& device) { devices.push_back({index, device.name, device.architecture}); };
        if (runtime.find(hip::hipGetDevicePropertiesR0600.name) != nullptr) {
            add(runtime.get(hip::hipGetDevicePropertiesR0600, index));
        } else {
            add(runtime.get(hip::hipGetDeviceProperties, index));
        }
    }
}

Outcome denied(const fs::path& node) {
    struct stat status = {};
    stat(node.c_str(), &status);
    const group* owner = getgrgid(status.st_gid);
    const std::string name = owner != nullptr ? owner->gr_name : std::to_string(status.st_gid);
    return {Status::fail, "this user may not open " + node.string() + ", which belongs to group " + name, "",
            "Run `sudo usermod -aG " + name + " $USER` and log in again. Start a container with `--group-add " +
                std::to_string(status.st_gid) + "`."};
}

} // namespace

Library start_driver(const Toolkit& toolkit) {
    Library driver = toolkit.platform == Platform::cuda ? start_cuda() : start_hip(toolkit);
    driver.set_version(version_of(driver, toolkit.platform));
    return driver;
}

Message survey_driver(const Toolkit& toolkit) {
    // HIP may refuse even its version while it has no device, so the devices come first.
    const Library library = toolkit.platform == Platform::cuda ? start_cuda() : start_hip(toolkit);
    Driver driver = {.path = library.path()};
    if (toolkit.platform == Platform::cuda) {
        list_cuda_devices(library, driver.devices);
    } else {
        list_hip_devices(library, driver.devices);
    }
    driver.version = version_of(library, toolkit.platform);
    const std::string file = fs::path(driver.path).filename();
    const std::string stem = "libcuda.so.";
    // Under WSL the file is libcuda.so.1.1, which is no release.
    if (file.starts_with(stem) && !file.starts_with(stem + "1.") && file != stem + "1") {
        driver.release = file.substr(stem.size());
    }
    return {{Status::pass, ""}, driver};
}

Outcome check_kfd(const fs::path& devices) {
    const fs::path kfd = devices / "kfd";
    const std::string pass_them = "Start a container with `--device /dev/kfd --device /dev/dri`.";
    std::error_code ignored;
    if (!fs::exists(kfd, ignored)) {
        return {Status::unsupported, kfd.string() + " does not exist", "", "Load the amdgpu module. " + pass_them};
    }
    if (access(kfd.c_str(), R_OK | W_OK) != 0) {
        return denied(kfd);
    }
    Outcome outcome = {Status::fail, (devices / "dri").string() + " has no render node", "", pass_them};
    for (const fs::directory_entry& entry : fs::directory_iterator(devices / "dri", ignored)) {
        if (!entry.path().filename().string().starts_with("renderD")) {
            continue;
        }
        // A scheduler may grant some of the machine's GPUs only, so one open node is enough.
        if (access(entry.path().c_str(), R_OK | W_OK) == 0) {
            return {Status::pass, "this user may open " + kfd.string() + " and " + entry.path().string()};
        }
        outcome = denied(entry.path());
    }
    return outcome;
}

} // namespace gpucompat::probe
