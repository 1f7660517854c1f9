#include "machine/toolchain/checks.h"

#include "base/io/process.h"
#include "base/syntax/text.h"
#include "knowledge/rules/catalog.h"
#include "machine/sdk/folders.h"

#include <fmt/format.h>

namespace gpucompat {

Check check_rocm_version(const Toolkit& toolkit) {
    const std::filesystem::path file = toolkit.root / ".info/version";
    // HIP's third number is a build number, so only rocm_version.h knows the patch level.
    const std::string own = toolkit.component("ROCm");
    Version headers = own.empty() ? numbers_of(toolkit.release) : leading_version(own);
    headers.resize(3);
    const auto mend = [&](const Version& version) {
        return fmt::format("Write {0} into it, as with `echo {0} | sudo tee {1}`, and configure the build again.",
                           dotted(version), shell_word(file));
    };
    const std::optional<std::string> text = text_of(file);
    if (!text) {
        const bool is_expected = is_present(file.parent_path()) || (toolkit.root != "/usr" && compiler_of(toolkit));
        return {"rocm-version", is_expected ? Health::warning : Health::ok,
                fmt::format("there is no readable {}{}; builds that take ROCM_VERSION from it need -DROCM_VERSION={}",
                            file.string(), is_expected ? "" : ", as is usual outside AMD's own packages",
                            (headers[0] * 10000) + (headers[1] * 100) + headers[2]),
                is_expected ? "Install the package rocm-core, which has the file." : ""};
    }
    const std::string_view content =
        trimmed(*text).substr(0, std::min<std::size_t>(trimmed(*text).find_first_of("\r\n"), 60));
    const Version found = leading_version(content);
    if (found.size() < 3) {
        const bool is_encoded =
            found.size() == 1 && found[0] / 10000 == headers[0] && found[0] / 100 % 100 == headers[1];
        return {
            "rocm-version", Health::error,
            fmt::format("{} holds '{}', and must hold N.N.N; RCCL's CMake files and others cannot read it, and leave "
                        "ROCM_VERSION undefined",
                        file.string(), content),
            mend(is_encoded ? Version{headers[0], headers[1], found[0] % 100} : headers)};
    }
    const std::string hip = toolkit.component("HIP");
    if (own.empty() && is_of(leading_version(hip), toolkit.release) && !release_with_runtime(toolkit.release)) {
        return {"rocm-version", Health::ok,
                fmt::format("{} holds '{}'; HIP {} does not tell which release it is of", file.string(), content, hip)};
    }
    if (found[0] != headers[0] || found[1] != headers[1]) {
        return {"rocm-version", Health::error,
                fmt::format(
                    "{} holds '{}', but the headers are of {}.{}, so ROCM_VERSION selects code for the wrong release",
                    file.string(), content, headers[0], headers[1]),
                mend(headers) + " If an upgrade stopped halfway, finish it instead."};
    }
    return {"rocm-version", Health::ok,
            fmt::format("{} holds '{}', which agrees with the headers", file.string(), content)};
}

} // namespace gpucompat
