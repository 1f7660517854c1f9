#include "tools/doctor/checks.h"

#include "base/io/json.h"
#include "base/io/process.h"
#include "base/syntax/text.h"
#include "machine/sdk/folders.h"
#include "machine/toolchain/loader.h"

#include <fmt/format.h>

namespace gpucompat {
namespace fs = std::filesystem;
namespace {

Version kernel_module_version(const Machine& machine) {
    const std::string text = text_of(machine.system_root / "proc/driver/nvidia/version").value_or("");
    for (const std::string_view word : split(std::string_view(text).substr(0, text.find('\n')), ' ')) {
        if (Version version = leading_version(word); version.size() >= 2) {
            return version;
        }
    }
    return {};
}

/// NVIDIA writes 450.80.02, and 570.26.
std::string driver_name(const Version& version) {
    return version.size() == 3 ? fmt::format("{}.{:02}.{:02}", version[0], version[1], version[2]) : dotted(version);
}

Check verdict_on(Release release, const Version& driver) {
    const std::string full = toolchain_facts()["linux_drivers"].value(version_of(release), "");
    if (driver.empty()) {
        return {"driver", Health::ok,
                "no NVIDIA driver was found; building needs none" +
                    (full.empty() ? "" : ", and running is best with " + full + " or later")};
    }
    const std::string least = toolchain_facts()["minor_compatible_drivers"].value(std::to_string(release.major), full);
    const std::string found = "driver " + driver_name(driver);
    if (!full.empty() && driver >= leading_version(full)) {
        return {"driver", Health::ok,
                fmt::format("full: {} runs all that {} builds, which takes {}", found, title_of(release), full)};
    }
    if (!least.empty() && driver < leading_version(least)) {
        return {
            "driver", Health::error,
            fmt::format("unsupported: {} cannot run what {} builds, which takes {} or later", found, title_of(release),
                        least),
            fmt::format("Install driver {} or later, or build with an older toolkit.", full.empty() ? least : full)};
    }
    if (full.empty()) {
        return {
            "driver", Health::warning,
            fmt::format("{} is installed, but gpucompat does not know which one {} needs", found, title_of(release)),
            "Compare it with the table in that release's notes."};
    }
    return {
        "driver", Health::warning,
        fmt::format("minor-compatible: {} runs the machine code that {} builds, but cannot load its PTX or serve its "
                    "newest calls, which take {}",
                    found, title_of(release), full),
        fmt::format("Build for the GPU's own architecture (-arch=native), or install driver {} or later.", full)};
}

} // namespace

Check check_stubs(const Machine& machine) {
    for (const auto& [folder, named_by] : loader_folders(machine)) {
        const fs::path library = folder / "libcuda.so.1";
        const std::string removal =
            fmt::format("Take {} out of {}{}; give it only to the linker, with -L.", folder.string(), named_by,
                        named_by.starts_with('/') ? " and run ldconfig" : "");
        const bool is_stub_folder = resolved(folder).filename() == "stubs";
        if (is_stub(library)) {
            return {"driver-stub", Health::error,
                    fmt::format("programs load {} in place of the driver, and it is a stub that fails every call",
                                library.string()),
                    is_stub_folder ? removal : "rm " + shell_word(library)};
        }
        if (is_stub_folder && is_present(folder / "libcuda.so")) {
            return {"driver-stub", Health::warning,
                    fmt::format("{} has {}, so a program that opens libcuda.so gets a stub that fails every call",
                                named_by, folder.string()),
                    removal};
        }
        if (is_present(library)) {
            break;
        }
    }
    return {"driver-stub", Health::ok, "no stub libcuda is on the run-time path"};
}

Check check_driver(Release release, const Machine& machine) {
    const Version module = kernel_module_version(machine);
    const fs::path library = driver_library(machine).value_or("");
    Version driver = version_after(library.filename().native(), "libcuda.so.");
    // WSL's library is libcuda.so.1.1, whatever the driver.
    driver = driver > Version{100} ? driver : module;
    // The forward-compatibility package is made to be newer than the kernel's module.
    if (!module.empty() && driver != module && !(contains(library.native(), "/compat/") && driver > module)) {
        return {"driver", Health::error,
                fmt::format("the kernel's module is of driver {}, and {} of another; they must be the same",
                            driver_name(module), library.string()),
                "Reboot if the driver was just upgraded. Otherwise remove that library, or install the driver again."};
    }
    if (const std::optional<fs::path> tool = machine.program("nvidia-smi"); tool && driver.empty()) {
        driver = leading_version(
            run_process({*tool, "--query-gpu=driver_version", "--format=csv,noheader"}, {}, std::chrono::seconds(20))
                .out);
    }
    return verdict_on(release, driver);
}

} // namespace gpucompat
