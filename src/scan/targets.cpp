#include "scan/targets.h"

#include "io/build_info.h"
#include "predict/generated_headers.h"
#include "rules/components.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include <unistd.h>

namespace gpucompat {
namespace fs = std::filesystem;
namespace {

bool has_family(const std::vector<Toolkit>& toolkits, Family family) {
    return std::ranges::any_of(toolkits, [family](const Toolkit& toolkit) { return toolkit.release.family == family; });
}

std::set<Family> families_in(const Project& project) {
    std::set<Family> families;
    for (const std::vector<Unit>* const units : {&project.units, &project.headers}) {
        for (const Unit& unit : *units) {
            std::ranges::copy_if(all_families, std::inserter(families, families.end()),
                                 [&](Family family) { return is_judged_on(unit, family); });
        }
    }
    return families;
}

} // namespace

bool is_judged_on(const Unit& unit, Family family) {
    const Family platform = platform_of(family);
    if ((unit.language == Language::cuda && platform != Family::cuda) ||
        (unit.language == Language::hip && platform != Family::rocm)) {
        return false;
    }
    return std::ranges::any_of(unit.families,
                               [&](Family reached) { return reached == family || platform_of(reached) == family; });
}

void Targets::find_toolkits(const ScanOptions& options, const Project& project) {
    for (const fs::path& root : options.sdks) {
        std::ranges::move(identify_toolkits(root), std::back_inserter(toolkits_));
    }
    in_use_ = toolkits_.size();
    if (!options.sdks.empty()) {
        return;
    }
    std::vector<Toolkit> others;
    for (const fs::path& root : project.named_toolkits) {
        std::ranges::move(toolkits_under(root, "compile commands"), std::back_inserter(others));
    }
    std::ranges::move(installed_toolkits(), std::back_inserter(others));
    std::vector<Toolkit> stored = stored_toolkits();
    std::move(stored.rbegin(), stored.rend(), std::back_inserter(others));
    for (const Toolkit& toolkit : others) {
        if (!has_family(toolkits_, toolkit.release.family)) {
            toolkits_.push_back(toolkit);
        }
    }
    in_use_ = toolkits_.size();
    std::ranges::move(others, std::back_inserter(toolkits_));
}

Targets::Targets(const ScanOptions& options, const Project& project, const Rules& rules)
    : rules_(rules), root_(project.root) {
    find_toolkits(options, project);
    ReleaseSet at_hand;
    for (const Toolkit& toolkit : toolkits_) {
        at_hand.insert(toolkit.release);
    }
    releases_ = rules.catalog.parse_targets(options.targets, at_hand);
    if (releases_.empty()) {
        const std::set<Family> used = families_in(project);
        for (std::size_t i = 0; i < in_use_; ++i) {
            const Family family = toolkits_[i].release.family;
            // With only a part of the project in view, it cannot be told which families the rest uses.
            if (used.contains(family) || (used.empty() && platform_of(family) == family) || !options.sdks.empty()) {
                releases_.insert(toolkits_[i].release);
            }
        }
        if (std::ranges::any_of(releases_, [&](Release release) { return used.contains(release.family); })) {
            std::erase_if(releases_, [&](Release release) { return !used.contains(release.family); });
        }
        if (releases_.empty()) {
            const Family family = used.empty() ? Family::cuda : platform_of(*used.begin());
            const Release example = *rules.history.extracted_releases(family).rbegin();
            throw Error(fmt::format(
                "no {0} toolkit was found; name one with --sdk DIR, get headers with `gpucompat sdk install {1}`, "
                "or predict from the built-in history with --target {2}@all",
                title_of(family), id_of(example), id_of(family)));
        }
    }
    generated_ = cache_directory() / "headers";
    std::error_code failure;
    if (options.caching == Caching::off ||
        (fs::create_directories(generated_, failure), ::access(generated_.c_str(), W_OK) != 0)) {
        generated_ = scratch_.emplace().path();
    }
    generated_ = fs::canonical(generated_);
    drafts_.emplace(generated_);
}

const Toolkit* Targets::toolkit_of(Release release) const {
    const auto found = std::ranges::find(toolkits_, release, &Toolkit::release);
    return found == toolkits_.end() ? nullptr : &*found;
}

bool Targets::is_in_use(const Toolkit& toolkit) const {
    return std::ranges::count(std::span(toolkits_).first(in_use_), toolkit.release, &Toolkit::release) > 0;
}

const Toolkit* Targets::base_of(Release release) const {
    const auto distance = [release](const Toolkit& toolkit) {
        const Release own = toolkit.release;
        return std::tuple(own.family != release.family, std::abs(own.major - release.major),
                          own.major == release.major ? std::abs(own.minor - release.minor)
                          : own < release            ? -own.minor
                                                     : own.minor);
    };
    const auto nearest = std::ranges::min_element(toolkits_, {}, distance);
    return nearest != toolkits_.end() && nearest->release.family == release.family ? &*nearest : nullptr;
}

/// The release of `family` to use while another family's is judged.
std::optional<Release> Targets::companion(Family family) const {
    for (const Toolkit& toolkit : toolkits_) {
        if (toolkit.release.family == family) {
            return toolkit.release;
        }
    }
    const bool is_wanted = family == Family::cuda || std::ranges::count(releases_, family, &Release::family) > 0;
    return is_wanted ? std::optional(*rules_.history.extracted_releases(family).rbegin()) : std::nullopt;
}

std::vector<fs::path> Targets::directories_of(Release release, Evidence evidence) const {
    if (const Toolkit* const toolkit = toolkit_of(release); toolkit != nullptr && evidence == Evidence::parsed) {
        return toolkit->include_directories;
    }
    return {generated_include_directory(rules_, release, base_of(release), generated_, *drafts_)};
}

HeaderSet Targets::headers_for(Release release, Evidence evidence, const Unit& unit) const {
    HeaderSet headers{release, release, evidence, directories_of(release, evidence)};
    headers.own_directories = headers.include_directories;
    if (const Toolkit* const base = base_of(release); base != nullptr && evidence == Evidence::predicted) {
        std::ranges::copy(base->include_directories, std::back_inserter(headers.own_directories));
    }
    for (const Family family : all_families) {
        const bool is_platform = family == platform_of(release.family);
        const bool is_library = platform_of(family) == platform_of(release.family) && unit.families.contains(family);
        const std::optional<Release> other =
            family != release.family && (is_platform || is_library) ? companion(family) : std::nullopt;
        if (other) {
            std::ranges::copy(directories_of(*other, Evidence::parsed),
                              std::back_inserter(headers.include_directories));
            headers.platform = is_platform ? *other : headers.platform;
        }
    }
    return headers;
}

FileIdentity Targets::identify(const std::string& path, const HeaderSet& headers, const Unit& unit) const {
    if (path == unit.file) {
        return {Owner::project};
    }
    for (const fs::path& directory : headers.own_directories) {
        if (!is_within(path, directory)) {
            continue;
        }
        const std::string header(spelling_of_header(std::string_view(path).substr(directory.native().size() + 1)));
        // /usr/include and a conda prefix hold other libraries too.
        const std::optional<Family> family = rules_.history.family_of_header(header);
        const bool is_own = family ? *family == headers.release.family
                                   : layout_of(headers.release.family).component_of(header) != nullptr;
        return is_own ? FileIdentity{Owner::sdk, header} : FileIdentity{};
    }
    const bool is_companion = std::ranges::any_of(
        headers.include_directories, [&](const fs::path& directory) { return is_within(path, directory); });
    // A header outside the root is the project's too, unless it is the system's or the command takes it for that.
    const bool is_system = (root_ == "/" || !is_within(path, root_)) &&
                           (path.starts_with("/usr/") || is_within(path, clang_resource_directory()) ||
                            std::ranges::any_of(unit.arguments, [&](const std::string& flag) {
                                return (flag.starts_with("-isystem/") || flag.starts_with("-idirafter/")) &&
                                       is_within(path, flag.substr(flag.find('/')));
                            }));
    const bool is_built_in = is_within(path, fs::path(nvcc_prelude_path).parent_path()) || is_within(path, generated_);
    return {is_companion || is_system || is_built_in ? Owner::system : Owner::project};
}

std::string Targets::description() const {
    std::string text = root_.string();
    for (const Toolkit& toolkit : toolkits_) {
        text += fmt::format("|{} {}", id_of(toolkit.release), toolkit.root.string());
    }
    for (const Family family : all_families) {
        text += companion(family) ? '+' : '-';
    }
    return text;
}

} // namespace gpucompat
