#include "machine/store/packages.h"

#include "base/download/http.h"
#include "base/io/file.h"
#include "base/io/json.h"
#include "base/io/process.h"
#include "base/syntax/text.h"
#include "gpucompat/error.h"
#include "machine/sdk/folders.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <ranges>

namespace gpucompat {
namespace {

using Words = std::vector<std::string>;

constexpr std::chrono::hours download_limit(2);
constexpr const char* debian_mirror_variable = "GPUCOMPAT_DEBIAN_MIRROR";
constexpr const char* debian_keyring = "/usr/share/keyrings/debian-archive-keyring.gpg";

/// Unpacked whole, CUDA's libraries would take gigabytes.
constexpr const char* unpack_script = R"(dpkg-deb --fsys-tarfile "$0" | tar -x --no-same-owner --exclude='*.a' )"
                                      R"(--exclude='*.so' --exclude='*.so.*' --exclude=./usr/share)";

std::string output_of(std::string_view what, Words command, const Words& more, const fs::path& directory = {}) {
    command.insert(command.end(), more.begin(), more.end());
    const ProcessResult result = run_process(command, directory, download_limit);
    if (result.status != 0) {
        const std::string all = without_addresses(result.out + result.err);
        const std::size_t shown = 1500;
        throw Error(fmt::format("{} failed, and nothing was installed. It said:\n{}", what,
                                trimmed(std::string_view(all).substr(all.size() - std::min(all.size(), shown)))));
    }
    return result.out;
}

/// Has the client do `action` on conda-forge's packages, with these `settings` in its environment.
std::string conda_output(const Words& settings, const Words& action, const Words& specs) {
    const std::optional<fs::path> client = conda_client();
    if (!client) {
        throw Error("these headers come from conda-forge, and none of micromamba, mamba and conda is on PATH; install "
                    "one, or name a toolkit that you have with `gpucompat sdk add DIR`");
    }
    Words command = {"/usr/bin/env", "CONDA_SUBDIR=linux-64"};
    for (const Words& words :
         {settings, Words{*client}, action, Words{"--override-channels", "--channel", "conda-forge"}}) {
        command.insert(command.end(), words.begin(), words.end());
    }
    return output_of(client->filename().native(), command, specs);
}

std::optional<std::string> debian_mirror() {
    if (const char* const named = std::getenv(debian_mirror_variable)) {
        return named;
    }
    const std::string known =
        run_process({"apt-get", "indextargets", "--format", "$(REPO_URI)", "Origin: Debian", "Label: Debian"}).out;
    if (!trimmed(known).empty()) {
        return std::string(split(known, '\n')[0]);
    }
    // Container images delete the package lists, and then apt knows only the addresses.
    const std::string configured =
        run_process({"apt-get", "indextargets", "--no-release-info", "--format", "$(REPO_URI)", "Component: main"}).out;
    for (const std::string_view address : split(configured, '\n')) {
        if (address.ends_with("/debian/")) {
            return std::string(address);
        }
    }
    return std::nullopt;
}

bool has_debian_tools() {
    return find_program("apt-get") && find_program("dpkg-deb");
}

/// Where to look for the suite, in turn. Without Debian's keys, as on Ubuntu, only TLS can vouch for the packages.
Words debian_addresses(const std::string& suite) {
    const Json debian = resource_json("packages.json").at("debian");
    const std::string scheme = is_present(debian_keyring) ? "http://" : "https://";
    Words addresses = {debian_mirror().value_or(scheme + debian.at("address").get<std::string>())};
    if (std::getenv(debian_mirror_variable) == nullptr &&
        std::ranges::count(debian.at("ended_suites").get<Words>(), suite) > 0) {
        addresses.push_back(scheme + debian.at("archive").get<std::string>());
    }
    return addresses;
}

std::string sources_list(const std::string& address, const Words& suites) {
    const bool has_keys = is_present(debian_keyring);
    if (!has_keys && !address.starts_with("https://")) {
        throw Error(fmt::format("these headers come from Debian's packages, and nothing here can vouch for the mirror; "
                                "install debian-archive-keyring, or set {} to an https address",
                                debian_mirror_variable));
    }
    std::string sources;
    for (const std::string& suite : suites) {
        sources += fmt::format("deb [{}] {} {} main non-free\n",
                               has_keys ? fmt::format("signed-by={}", debian_keyring) : "trusted=yes", address, suite);
    }
    return sources;
}

/// `apt-get download --print-uris` prints: 'ADDRESS' NAME_VERSION_MACHINE.deb SIZE HASH
long long megabytes_if_versions_fit(const std::string& listing, const std::map<std::string, std::string>& packages) {
    long long bytes = 0;
    for (const std::string_view line : split(listing, '\n')) {
        const std::vector<std::string_view> fields = split(line, ' ');
        const std::vector<std::string_view> file = split(fields.size() > 2 ? fields[1] : "", '_');
        const auto wanted = file.size() > 1 ? packages.find(std::string(file[0])) : packages.end();
        if (wanted == packages.end()) {
            continue;
        }
        // NVIDIA's components have numbers of their own, with the release's after a tilde.
        if (!contains(fmt::format("~{}", file[1]), fmt::format("~{}.", wanted->second))) {
            throw Error(fmt::format("Debian now has {} {}, where {} is needed, so nothing was installed; name headers "
                                    "that you have with `gpucompat sdk add DIR`",
                                    file[0], file[1], wanted->second));
        }
        bytes += std::strtoll(std::string(fields[2]).c_str(), nullptr, 10);
    }
    return (bytes + 999'999) / 1'000'000;
}

} // namespace

std::optional<fs::path> conda_client() {
    for (const char* const name : {"micromamba", "mamba", "conda"}) {
        if (std::optional<fs::path> client = find_program(name)) {
            return client;
        }
    }
    // A shell that has been set up for one may know it only as a function.
    for (const char* const variable : {"MAMBA_EXE", "CONDA_EXE"}) {
        for (const fs::path& client : folders_in(variable)) {
            if (is_present(client)) {
                return client;
            }
        }
    }
    return std::nullopt;
}

std::string conda_package_url(const std::string& spec) {
    const std::string found = conda_output({}, {"search", "--json"}, {spec});
    // The clients differ in how they nest the packages.
    const Json fields = parse_json(found, "the conda client's answer").flatten();
    std::string url;
    for (const auto& [pointer, value] : fields.items()) {
        url = pointer.ends_with("/url") ? std::max(url, value.get<std::string>()) : url;
    }
    if (url.empty()) {
        throw Error(fmt::format("conda-forge has no {}", spec));
    }
    return url;
}

void unpack_conda_packages(Words specs, Dependencies dependencies, const fs::path& prefix) {
    if (dependencies == Dependencies::without) {
        specs.insert(specs.begin(), "--no-deps");
    }
    conda_output({"CONDA_REGISTER_ENVS=false"}, {"create", "--yes", "--prefix", prefix}, specs);
}

bool has_debian_mirror() {
    static const bool has_one = has_debian_tools() && debian_mirror();
    return has_one;
}

void unpack_debian_packages(const std::map<std::string, std::string>& packages, const Words& suites,
                            const fs::path& work, const Announce& announce) {
    if (!has_debian_tools()) {
        throw Error("these headers come from Debian's packages, which takes apt-get and dpkg-deb; install those, or "
                    "name headers that you have with `gpucompat sdk add DIR`");
    }
    for (const char* const folder : {"lists/partial", "cache/archives/partial", "empty", "root"}) {
        fs::create_directories(work / folder);
    }
    // The system's hooks are about the system's lists, and one of them empties its cache.
    write_file(work / "apt.conf", "#clear APT::Update::Pre-Invoke;\n#clear APT::Update::Post-Invoke;\n"
                                  "#clear APT::Update::Post-Invoke-Success;\n#clear APT::Default-Release;\n"
                                  "#clear Acquire::IndexTargets::deb::DEP-11;\n#clear APT::Architectures;\n"
                                  "APT::Update::Error-Mode any;\nAPT::Sandbox::User root;\nAcquire::Retries 3;\n");
    Words apt = {
        "apt-get", "-qq", "-c", work / "apt.conf", "-oAcquire::Languages=none", "-oDir::State::status=/dev/null"};
    for (const auto& [setting, name] :
         {std::pair("Etc::SourceList", "sources.list"), std::pair("Etc::SourceParts", "empty"),
          std::pair("Etc::Preferences", "preferences"), std::pair("Etc::PreferencesParts", "empty"),
          std::pair("State::Lists", "lists"), std::pair("Cache", "cache")}) {
        apt.push_back(fmt::format("-oDir::{}={}", setting, (work / name).string()));
    }
    const Words addresses = debian_addresses(suites[0]);
    for (const std::string& address : addresses) {
        write_file(work / "sources.list", sources_list(address, suites));
        try {
            output_of("apt-get update", apt, {"update"});
            break;
        } catch (const Error&) {
            if (&address == &addresses.back()) {
                throw;
            }
        }
    }
    apt.insert(apt.end(), {"-t", suites[0], "download"});
    std::ranges::copy(std::views::keys(packages), std::back_inserter(apt));
    announce(fmt::format(
        "downloading {} MB from Debian {}",
        megabytes_if_versions_fit(output_of("apt-get download", apt, {"--print-uris"}, work), packages), suites[0]));
    output_of("apt-get download", apt, {}, work);
    for (const fs::path& package : matches_under(work, "*.deb")) {
        output_of("unpacking " + package.filename().string(), {"bash", "-o", "pipefail", "-c", unpack_script},
                  {package}, work / "root");
        fs::remove(package);
    }
}

} // namespace gpucompat
