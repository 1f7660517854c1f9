#include "machine/store/store.h"

#include "base/io/descriptor.h"
#include "base/io/file.h"
#include "base/io/json.h"
#include "base/syntax/text.h"
#include "gpucompat/error.h"
#include "knowledge/rules/components.h"
#include "knowledge/rules/release_range.h"
#include "machine/sdk/folders.h"
#include "machine/store/nvidia_archives.h"

#include <fmt/format.h>

#include <algorithm>

#include <fcntl.h>
#include <sys/file.h>

namespace gpucompat {
namespace {

using Words = std::vector<std::string>;

/// Marks a folder as laid out here, so that it may be replaced.
constexpr const char* marker_name = "gpucompat-sdk.json";

constexpr std::string_view debian_nvcc_profile = R"x(TOP = $(_HERE_)/..
NVVMIR_LIBRARY_DIR = $(TOP)/nvvm/libdevice
PATH += $(_HERE_):
INCLUDES += "-I$(TOP)/include" $(_SPACE_)
)x";

const Json& package_facts() {
    static const Json facts = resource_json("packages.json");
    return facts;
}

/// A folder to work in, beside the result so that one rename finishes it. One process has it at a time, and clears
/// away what an interrupted one left.
class Workplace {
public:
    explicit Workplace(const fs::path& parent) : path_(parent / ".gpucompat-partial") {
        std::error_code failure;
        fs::create_directories(parent, failure);
        lock_ = Descriptor(::open(parent.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
        if (!failure) {
            TEMP_FAILURE_RETRY(::flock(lock_.get(), LOCK_EX));
            fs::remove_all(path_, failure);
            fs::create_directory(path_, failure);
        }
        if (failure) {
            throw Error(fmt::format("cannot write in {}: {}; choose another folder with --into or XDG_DATA_HOME",
                                    parent.string(), failure.message()));
        }
    }
    Workplace(const Workplace&) = delete;
    Workplace& operator=(const Workplace&) = delete;
    ~Workplace() {
        std::error_code ignored;
        fs::remove_all(path_, ignored);
    }

    fs::path operator/(const char* name) const { return path_ / name; }

private:
    fs::path path_;
    Descriptor lock_;
};

Words packages_of(const Json& set, const Json& compiler, const char* way) {
    Words packages = set[way];
    std::ranges::copy(compiler.value(way, Words()), std::back_inserter(packages));
    return packages;
}

void lay_out_from_debian(Release release, const Json& set, const Json& compiler, const Workplace& work,
                         const Announce& announce) {
    const fs::path out = work / "out";
    std::map<std::string, std::string> versions;
    for (const std::string& package : packages_of(set, compiler, "apt")) {
        const std::vector<Substitute> substitutes = substitutes_among(release, {package});
        versions[package] = substitutes.empty()
                                ? package_facts()["debian"]["own_numbers"].value(package, version_of(release))
                                : substitutes.front().version;
    }
    unpack_debian_packages(versions, set["suites"], work / "apt", announce);
    for (const Substitute& substitute : substitutes_among(release, set["apt"])) {
        announce(fmt::format("Debian has {} {}, where the release has {}", substitute.title, substitute.version,
                             substitute.own_version));
    }
    const fs::path root = work / "apt/root";
    fs::create_directory(out);
    fs::rename(root / "usr/include", out / "include");
    if (!compiler.empty()) {
        for (const auto& [from, to] : package_facts()["debian_nvcc"].get<std::map<std::string, std::string>>()) {
            fs::create_directories((out / to).parent_path());
            fs::rename(root / from, out / to);
        }
        write_file(out / "bin/nvcc.profile", debian_nvcc_profile);
    }
}

/// PyTorch's package keeps its headers beside its Python code, and that for the CPU lacks a few small ones.
void complete_pytorch(const fs::path& prefix, const fs::path& out) {
    for (const fs::path& file : matches_under(prefix, "lib/python3*/site-packages/torch/{include,version.py}")) {
        fs::copy(file, out / file.filename(), fs::copy_options::recursive | fs::copy_options::overwrite_existing);
    }
    for (const auto& [path, lines] : package_facts()["pytorch_stand_ins"].items()) {
        fs::create_directories((out / "include" / path).parent_path());
        write_file(out / "include" / path, join(lines.get<Words>(), "\n") + '\n');
    }
}

void lay_out_from_conda(const Json& set, const Json& compiler, const Workplace& work, const Announce& announce) {
    const fs::path out = work / "out";
    const fs::path prefix = work / "prefix";
    const fs::path target = "targets/x86_64-linux";
    announce(fmt::format("downloading about {} MB from conda-forge",
                         set["megabytes"].get<int>() + compiler.value("megabytes", 0)));
    Words packages = packages_of(set, compiler, "conda");
    if (set.value("unsolvable", false)) {
        std::ranges::transform(packages, packages.begin(), conda_package_url);
    }
    unpack_conda_packages(packages, Dependencies::without, prefix);
    if (compiler.empty()) {
        fs::create_directory(out);
        fs::copy(prefix / (is_present(prefix / target / "include") ? target : "") / "include", out / "include",
                 fs::copy_options::recursive);
        return;
    }
    fs::rename(prefix, out);
    fs::remove_all(out / "include");
    fs::create_directory_symlink(target / "include", out / "include");
    // nvcc looks for cicc there, and the package that links it would bring a host compiler along.
    if (!is_present(out / target / "nvvm")) {
        fs::create_directory_symlink("../../nvvm", out / target / "nvvm");
    }
}

/// The entry of rules/packages.json for a release's whole set, or for one part of it. Null if there is none.
Json packaged_set(Release release, const std::string& part) {
    for (const Json& each : package_facts()["parts"]) {
        if (each["name"] == part) {
            return each["sets"].value(id_of(release), Json());
        }
    }
    return part.empty() ? package_facts()["sets"].value(id_of(release), Json()) : Json();
}

/// For `sdk install` packages come first, as they hold the libraries' headers too. NVIDIA's archives serve where there
/// is no package, or no client for it.
HeaderSource source_to_install(Release release) {
    const Json set = packaged_set(release, "");
    return megabytes_in_nvidia_archives(release, "") &&
                   (set.is_null() || !(set.contains("apt") ? has_debian_mirror() : conda_client().has_value()))
               ? HeaderSource::nvidia
               : HeaderSource::packages;
}

/// For a scan NVIDIA's archives come before Debian's packages, which are far larger and have another Thrust.
std::optional<Download> download_of(Release release, const std::string& part) {
    const Json set = packaged_set(release, part);
    if (const std::optional<int> megabytes = megabytes_in_nvidia_archives(release, part);
        megabytes && !(set.contains("conda") && conda_client())) {
        return Download{release, part, *megabytes, HeaderSource::nvidia};
    }
    return set.is_null() ? std::nullopt : std::optional(Download{release, part, set["megabytes"]});
}

/// What marks headers that are laid out now.
std::string marker_for(const Download& download) {
    const Json set =
        download.source == HeaderSource::nvidia ? Json::object() : packaged_set(download.release, download.part);
    return Json{{"schema", 1},
                {"release", id_of(download.release)},
                {"packages", set.value("apt", set.value("conda", Words()))}}
               .dump() +
           '\n';
}

void lay_out(const Download& download, const Json& compiler, const Workplace& work, const Announce& announce) {
    const Json set = packaged_set(download.release, download.part);
    if (download.source == HeaderSource::nvidia) {
        unpack_nvidia_archives(download.release, download.part, work / "out/include", announce);
    } else if (set.contains("apt")) {
        lay_out_from_debian(download.release, set, compiler, work, announce);
    } else {
        lay_out_from_conda(set, compiler, work, announce);
    }
    if (download.release.family == Family::torch) {
        complete_pytorch(work / "prefix", work / "out");
    }
    write_file(work / "out" / marker_name, marker_for(download));
}

void install_host_compiler(const std::string& name, const fs::path& parent, const Announce& announce) {
    if (is_present(parent / name)) {
        return;
    }
    if (!conda_client()) {
        announce(fmt::format("this nvcc needs an older GCC, and there is no conda client to get {} with", name));
        return;
    }
    const Workplace work(parent);
    if (!is_present(parent / name)) {
        const Json& set = package_facts()["host_compilers"][name];
        announce(fmt::format("downloading about {} MB from conda-forge for {}", set["megabytes"].get<int>(), name));
        unpack_conda_packages(set["conda"], Dependencies::with, work / "prefix");
        fs::rename(work / "prefix", parent / name);
    }
}

bool holds(const fs::path& folder, Release release) {
    return std::ranges::count(toolkits_under(folder, ""), release, &Toolkit::release) > 0;
}

bool is_laid_out_here(const fs::path& folder) {
    return !fs::is_symlink(folder) && is_present(folder / marker_name);
}

/// Whether the set was made from other packages than it would be now.
bool is_outdated(const Download& set, const fs::path& folder) {
    return is_laid_out_here(folder) && set.source == HeaderSource::packages &&
           read_file(folder / marker_name) != marker_for(set);
}

void replace_set(const Download& set, const Json& compiler, const fs::path& folder, const Workplace& work,
                 const Announce& announce) {
    const Release release = set.release;
    if (fs::is_symlink(folder) || (is_present(folder) && !is_laid_out_here(folder))) {
        throw Error(fmt::format("{} is in the way: `sdk install` did not make it, and it lacks {}; move it "
                                "away, or use `gpucompat sdk remove` if it was added",
                                folder.string(), holds(folder, release) ? "nvcc" : "these headers"));
    }
    lay_out(set, compiler, work, announce);
    if (!holds(work / "out", release)) {
        const std::vector<Toolkit> found = toolkits_under(work / "out", "");
        throw Error(fmt::format("the packages for {} now hold {}, so nothing was installed; name headers that "
                                "you have with `gpucompat sdk add DIR`",
                                title_of(release), found.empty() ? "no toolkit" : title_of(found[0].release)));
    }
    if (is_present(folder)) {
        fs::rename(folder, work / "old");
    }
    fs::rename(work / "out", folder);
}

} // namespace

std::map<Release, std::string> packaged_releases() {
    std::map<Release, std::string> releases;
    for (const auto& [id, set] : package_facts()["sets"].items()) {
        releases[parse_release(id).value()] = set.contains("apt") ? "apt" : "conda";
    }
    for (const Release release : releases_in_nvidia_archives()) {
        if (source_to_install(release) == HeaderSource::nvidia) {
            releases[release] = "nvidia";
        }
    }
    return releases;
}

ReleaseSet select_packaged(std::string_view request) {
    const std::size_t at = request.find('@');
    const std::optional<Family> family = parse_family(request.substr(0, at));
    if (!family || at == std::string_view::npos) {
        throw Error(
            fmt::format("'{}' is not a release; write one as cuda@12.4, rocm@6.4, cudnn@9.8 or torch@2.6", request));
    }
    ReleaseSet offered;
    Words versions;
    for (const auto& [release, way] : packaged_releases()) {
        if (release.family == *family) {
            offered.insert(release);
            versions.push_back(version_of(release));
        }
    }
    const std::string_view range = request.substr(at + 1);
    ReleaseSet chosen = range == "all" ? offered : select_releases(range, offered).value_or(ReleaseSet());
    // A range must not fail halfway on a network that lets only the package clients out.
    const auto has_no_package = [](Release release) { return packaged_set(release, "").is_null(); };
    if (!std::ranges::all_of(chosen, has_no_package)) {
        std::erase_if(chosen, has_no_package);
    }
    if (chosen.empty()) {
        throw Error(fmt::format("gpucompat knows no package of {}; it can install {} {}. Other releases can be scanned "
                                "without their headers (--target), or added with `gpucompat sdk add DIR`",
                                request, title_of(*family), fmt::join(versions, ", ")));
    }
    return chosen;
}

fs::path install_sdk(Release release, Contents contents, const fs::path& parent, const Announce& announce) {
    const Json set = packaged_set(release, "");
    if (contents == Contents::with_compiler && set.is_null()) {
        throw Error(fmt::format("gpucompat knows no package of the nvcc of {}; without --with-compiler it can install "
                                "the headers",
                                title_of(release)));
    }
    const fs::path place = resolved(parent);
    fs::path folder = place / folder_name(release);
    const Json compiler = contents == Contents::with_compiler ? set.value("compiler", Json::object()) : Json::object();
    const Announce tell = [&](const std::string& line) { announce(id_of(release) + ": " + line); };
    const Download download = {release, "", 0, compiler.empty() ? source_to_install(release) : HeaderSource::packages};
    const auto is_finished = [&] {
        return holds(folder, release) && (compiler.empty() || is_present(folder / "bin/nvcc"));
    };
    if (!is_finished()) {
        const Workplace work(place);
        if (!is_finished()) { // Another process may have been at it.
            replace_set(download, compiler, folder, work, tell);
        }
    } else if (is_outdated(download, folder)) {
        try {
            replace_set(download, is_present(folder / "bin/nvcc") ? set.value("compiler", Json::object()) : compiler,
                        folder, Workplace(place), tell);
        } catch (const Error& error) {
            tell(fmt::format("the installed set stays, though the packages now have more headers: {}", error.what()));
        }
    }
    if (compiler.contains("host")) {
        install_host_compiler(compiler["host"], place, tell);
    }
    return folder;
}

std::vector<Download> downloads_for(Release release, const std::set<std::string>& lacking,
                                    const std::function<bool(const std::string&)>& is_in_set) {
    std::vector<Download> downloads;
    const auto part_with = [&](const std::string& header) -> std::optional<Download> {
        for (const Json& part : package_facts()["parts"]) {
            if (std::optional<Download> download =
                    matches_any(header, part["headers"]) ? download_of(release, part["name"]) : std::nullopt) {
                return download;
            }
        }
        return std::nullopt;
    };
    // A release that has a package gets its whole set rather than NVIDIA's part, so that it is parsed on any machine.
    const bool prefers_set = !packaged_set(release, "").is_null();
    const bool needs_set = std::ranges::any_of(lacking, [&](const std::string& header) {
        if (!is_in_set(header)) {
            return false;
        }
        const std::optional<Download> part = part_with(header);
        return !part || (prefers_set && packaged_set(release, part->part).is_null());
    });
    const std::optional<Download> set = needs_set ? download_of(release, "") : std::nullopt;
    if (set) {
        downloads.push_back(*set);
    }
    for (const std::string& header : lacking) {
        const std::optional<Download> part = part_with(header);
        // Where only NVIDIA has the set, a part's package still serves if that cannot be reached.
        if (part && !(set && prefers_set && is_in_set(header)) &&
            std::ranges::count(downloads, part->part, &Download::part) == 0) {
            downloads.push_back(*part);
        }
    }
    return downloads;
}

fs::path folder_of(const Download& download) {
    return download.part.empty() ? store_directory() / folder_name(download.release)
                                 : store_directory() / "parts" / (folder_name(download.release) + '-' + download.part);
}

std::optional<Download> fallback_for(const Download& download) {
    const Json set = packaged_set(download.release, download.part);
    return download.source == HeaderSource::nvidia && set.contains("apt")
               ? std::optional(Download{download.release, download.part, set["megabytes"]})
               : std::nullopt;
}

bool has_library_of(const Toolkit& toolkit, const std::string& header) {
    for (const Json& part : package_facts()["parts"]) {
        for (const std::string& pattern : part["headers"].get<Words>()) {
            if (matches_any(header, {pattern}) &&
                std::ranges::any_of(toolkit.include_directories, [&](const fs::path& folder) {
                    return !matches_under(folder, pattern).empty() ||
                           !matches_under(folder / cccl_folder, pattern).empty();
                })) {
                return true;
            }
        }
    }
    return false;
}

std::vector<Substitute> substitutes_in(const Download& download) {
    const fs::path folder = folder_of(download);
    if (!is_present(folder) || fs::is_symlink(folder)) {
        return {};
    }
    // Earlier versions marked no part, and preferred Debian's.
    const Json marker = is_laid_out_here(folder) ? read_json(folder / marker_name) : Json::object();
    const Json set = packaged_set(download.release, download.part);
    return substitutes_among(download.release,
                             marker.value("packages", set.contains("apt") ? set["apt"].get<Words>() : Words()));
}

void install_download(const Download& download, const Announce& announce) {
    const fs::path folder = folder_of(download);
    const Announce tell = [&](const std::string& line) {
        announce(fmt::format("{}{}: {}", download.part.empty() ? "" : download.part + " for ", id_of(download.release),
                             line));
    };
    const Workplace work(folder.parent_path());
    if (is_present(folder)) { // Another process may have been at it.
        return;
    }
    if (download.part.empty()) {
        replace_set(download, Json::object(), folder, work, tell);
    } else {
        lay_out(download, Json::object(), work, tell);
        fs::rename(work / "out", folder);
    }
}

std::vector<Toolkit> add_sdk(const fs::path& root) {
    std::vector<Toolkit> toolkits = identify_toolkits(root);
    for (const Toolkit& toolkit : toolkits) {
        const fs::path entry = store_directory() / folder_name(toolkit.release);
        if (is_present(entry) && resolved(entry) != toolkit.root) {
            throw Error(fmt::format("{0} is already at {1}; run `gpucompat sdk remove {0}` first",
                                    id_of(toolkit.release), resolved(entry).string()));
        }
    }
    const Workplace work(store_directory());
    for (const Toolkit& toolkit : toolkits) {
        const fs::path entry = store_directory() / folder_name(toolkit.release);
        if (!is_present(entry)) {
            fs::remove(entry); // A link to a toolkit that has gone.
            fs::create_directory_symlink(toolkit.root, entry);
        }
    }
    return toolkits;
}

void remove_sdk(std::string_view id) {
    const std::optional<Release> release = parse_release(id);
    const std::vector<fs::path> entries =
        release ? matches_under(store_directory(), fmt::format("{{{0},parts/{0}-*}}", folder_name(*release)))
                : std::vector<fs::path>();
    if (entries.empty()) {
        throw Error(
            fmt::format("{} is not among the releases from `sdk install`, `sdk add` and --fetch; `gpucompat sdk "
                        "list` shows them",
                        id));
    }
    for (const fs::path& entry : entries) {
        const Workplace work(entry.parent_path());
        fs::rename(entry, work / "old");
    }
}

} // namespace gpucompat
