#include "machine/store/nvidia_archives.h"

#include "base/download/http.h"
#include "base/download/unpack.h"
#include "base/io/json.h"
#include "base/syntax/text.h"
#include "gpucompat/error.h"
#include "knowledge/rules/release_range.h"

#include <fmt/format.h>

#include <cstdlib>
#include <regex>

namespace gpucompat {
namespace {

constexpr const char* mirror_variable = "GPUCOMPAT_NVIDIA_MIRROR";
constexpr std::size_t max_manifest_bytes = std::size_t{16} << 20U;
constexpr std::size_t max_archive_bytes = std::size_t{1} << 30U;

struct ComponentArchive {
    std::string path; ///< From the manifest's folder.
    std::string sha256;
    std::size_t bytes = 0;
};

const Json& archive_facts() {
    static const Json facts = resource_json("nvidia-archives.json");
    return facts;
}

std::vector<Json> components_for(Release release, std::string_view part) {
    const ReleaseSet published = releases_in_nvidia_archives();
    std::vector<Json> components;
    for (const Json& component : archive_facts()["components"]) {
        if ((part.empty() || component.value("part", "") == part) &&
            select_releases(component["releases"].get<std::string>(), published).value().contains(release)) {
            components.push_back(component);
        }
    }
    return components;
}

bool is_plain_path(const std::string& path) {
    static const std::regex plain(R"(\w[\w.+-]*(/\w[\w.+-]*)*)");
    return path.size() < 500 && std::regex_match(path, plain);
}

ComponentArchive archive_of(const Json& manifest, const std::string& manifest_name, const std::string& component) {
    const std::string platform = archive_facts()["platform"];
    ComponentArchive archive;
    try {
        const Json& entry = manifest.at(component).at(platform);
        archive = {entry.at("relative_path"), lowercase(entry.at("sha256").get<std::string>()),
                   std::strtoull(entry.at("size").get<std::string>().c_str(), nullptr, 10)};
    } catch (const Json::exception&) {
        throw Error(fmt::format("{} lacks the path, sum or size of {} for {}", manifest_name, component, platform));
    }
    if (!is_plain_path(archive.path)) {
        throw Error(fmt::format("{} puts {} at {}, which is no path within its folder", manifest_name, component,
                                archive.path));
    }
    if (archive.bytes == 0 || archive.bytes > max_archive_bytes) {
        throw Error(fmt::format("{} gives {} an impossible size", manifest_name, component));
    }
    return archive;
}

} // namespace

ReleaseSet releases_in_nvidia_archives() {
    ReleaseSet releases;
    for (const auto& [id, version] : archive_facts()["manifests"].items()) {
        releases.insert(parse_release(id).value());
    }
    return releases;
}

std::optional<int> megabytes_in_nvidia_archives(Release release, std::string_view part) {
    std::optional<int> megabytes;
    for (const Json& component : components_for(release, part)) {
        megabytes = megabytes.value_or(0) + component["megabytes"].get<int>();
    }
    return megabytes;
}

void unpack_nvidia_archives(Release release, std::string_view part, const std::filesystem::path& include,
                            const Announce& announce) {
    const char* const mirror = std::getenv(mirror_variable);
    const bool has_mirror = mirror != nullptr && *mirror != '\0';
    const std::string folder = has_mirror ? mirror : archive_facts()["address"].get<std::string>();
    const std::string name =
        fmt::format("redistrib_{}.json", archive_facts()["manifests"].at(id_of(release)).get<std::string>());
    try {
        const Json manifest = parse_json(download(folder, name, max_manifest_bytes), name);
        std::vector<ComponentArchive> archives;
        std::size_t bytes = 0;
        for (const Json& component : components_for(release, part)) {
            archives.push_back(archive_of(manifest, name, component["name"]));
            bytes += archives.back().bytes;
        }
        announce(fmt::format("downloading {} MB from {}", (bytes + 999'999) / 1'000'000,
                             has_mirror ? "the mirror of NVIDIA's archives" : "NVIDIA"));
        std::filesystem::create_directories(include);
        for (const ComponentArchive& archive : archives) {
            unpack_folder(checked_download(folder, archive.path, archive.bytes, archive.sha256), archive.path,
                          "include", include);
        }
    } catch (const Error& error) {
        throw Error(fmt::format("{}\nNothing was installed. Try again, or check {}{} and the proxy in https_proxy.",
                                error.what(), has_mirror ? "" : "the network, a mirror in ", mirror_variable));
    }
}

} // namespace gpucompat
