#include "judge/scan/targets.h"

#include "frontend/parse/invocation.h"
#include "knowledge/predict/generated_headers.h"
#include "knowledge/rules/components.h"
#include "machine/toolchain/host_gcc.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include <fmt/ranges.h>
#include <unistd.h>

namespace gpucompat {
namespace {

const Toolkit* first_of_family(const std::vector<Toolkit>& toolkits, Family family) {
    const auto found = std::ranges::find(toolkits, family, [](const Toolkit& each) { return each.release.family; });
    return found == toolkits.end() ? nullptr : &*found;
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

/// The newest release of each family. A platform's previous series stays in use for years, so its last one counts too.
ReleaseSet current_releases(const std::set<Family>& families, const History& history) {
    ReleaseSet current;
    for (const Family family : families) {
        const ReleaseSet known = history.extracted_releases(family);
        if (known.empty()) {
            continue;
        }
        const Release newest = *known.rbegin();
        current.insert(newest);
        const auto series = known.lower_bound({family, newest.major, 0});
        if (platform_of(family) == family && series != known.begin()) {
            current.insert(*std::prev(series));
        }
    }
    return current;
}

void tell_of_default(const ReleaseSet& releases, const ScanOptions& options) {
    // `fix` and `init` scan several times.
    static std::set<ReleaseSet> told;
    if (options.on_notice && told.insert(releases).second) {
        std::vector<std::string> titles;
        std::ranges::transform(releases, std::back_inserter(titles), [](Release release) { return title_of(release); });
        options.on_notice(fmt::format("no toolkit was found, so the current releases are judged ({}); --target names "
                                      "others",
                                      fmt::join(titles, ", ")));
    }
}

} // namespace

bool is_judged_on(const Unit& unit, Family family) {
    const Family platform = platform_of(family);
    if ((unit.language == Language::cuda && platform != Family::cuda) ||
        (unit.language == Language::hip && platform != Family::rocm)) {
        return false;
    }
    if (family == Family::torch) {
        return unit.uses_pytorch && is_judged_on(unit, platform);
    }
    return std::ranges::any_of(unit.families,
                               [&](Family reached) { return reached == family || platform_of(reached) == family; });
}

void Targets::find_toolkits(const ScanOptions& options, const Project& project) {
    for (const fs::path& root : options.sdks) {
        std::ranges::move(identify_toolkits(root), std::back_inserter(toolkits_));
    }
    in_use_ = toolkits_.size();
    const Toolkit* const named = first_of_family(toolkits_, Family::torch);
    pytorch_ = named != nullptr ? *named : active_pytorch();
    if (pytorch_) {
        toolkits_.push_back(*pytorch_);
    }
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
        // The active PyTorch is judged with each toolkit, and is no target of its own unless it is named.
        if (toolkit.release.family != Family::torch && first_of_family(toolkits_, toolkit.release.family) == nullptr) {
            toolkits_.insert(toolkits_.begin() + static_cast<std::ptrdiff_t>(in_use_++), toolkit);
        }
    }
    std::ranges::move(others, std::back_inserter(toolkits_));
}

Targets::Targets(const ScanOptions& options, const Project& project, const Rules& rules)
    : rules_(rules), root_(project.root) {
    find_toolkits(options, project);
    ReleaseSet at_hand;
    std::ranges::transform(toolkits_, std::inserter(at_hand, at_hand.end()), &Toolkit::release);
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
            releases_ = current_releases(used.empty() ? std::set{Family::cuda} : used, rules.history);
            tell_of_default(releases_, options);
        }
    }
    std::set<StandardLibrary> required;
    for (const std::vector<Unit>* const units : {&project.units, &project.headers}) {
        for (const Unit& unit : *units) {
            sdk_includes_.insert(unit.sdk_includes.begin(), unit.sdk_includes.end());
            const StandardLibrary library = unit.language == Language::c ? StandardLibrary::c : StandardLibrary::cxx;
            if (!unit.families.empty() && required.insert(library).second) {
                require_headers_of(library, host_gcc(), searched_directories(unit.arguments));
            }
        }
    }
    ReleaseSet parsed = releases_;
    if (!releases_of(Family::torch).empty()) {
        parsed.insert(companion(Family::cuda));
    }
    fetched_ = fetch_headers(options, project, parsed, toolkits_, rules.history);
    std::ranges::copy(fetched_.toolkits, std::back_inserter(toolkits_));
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

ReleaseSet Targets::releases_of(Family family) const {
    ReleaseSet own = releases_;
    std::erase_if(own, [family](Release release) { return release.family != family; });
    return own;
}

Release Targets::companion(Family family) const {
    const Toolkit* const at_hand = first_of_family(toolkits_, family);
    return at_hand != nullptr ? at_hand->release : *rules_.history.extracted_releases(family).rbegin();
}

HeaderSet Targets::own_headers(Release release) const {
    const Evidence evidence = evidence_for(release);
    HeaderSet headers{release, release, evidence};
    if (const auto libraries = fetched_.libraries.find(release); libraries != fetched_.libraries.end()) {
        headers.fetched_directories = libraries->second;
    }
    // Generated headers link to what they borrow, and a file is known by the path with no link in it.
    headers.own_directories = headers.fetched_directories;
    if (const Toolkit* const base = base_of(release)) {
        std::ranges::copy(base->include_directories, std::back_inserter(headers.own_directories));
    }
    HeaderOrder order{.release = release,
                      .left_out = needless_components(release.family, sdk_includes_, headers.fetched_directories)};
    if (evidence == Evidence::predicted) {
        order.lenders = headers.own_directories;
    } else {
        headers.predicted_headers = headers_lacking_in(*toolkit_of(release), rules_.history, order.left_out);
        order.only = &headers.predicted_headers;
        headers.include_directories = toolkit_of(release)->include_directories;
    }
    try {
        if (evidence == Evidence::predicted || !headers.predicted_headers.empty()) {
            headers.include_directories.push_back(generated_include_directory(rules_, order, generated_, *drafts_));
            headers.own_directories.push_back(headers.include_directories.back());
        }
    } catch (const std::runtime_error&) {
        // On a full disk the real headers still serve every file that needs no more.
        if (evidence == Evidence::predicted) {
            throw;
        }
        headers.predicted_headers.clear();
    }
    std::ranges::copy(headers.fetched_directories, std::back_inserter(headers.include_directories));
    return headers;
}

HeaderSet Targets::headers_for(Release release, const Unit& unit) const {
    HeaderSet headers = own_headers(release);
    for (const Family family : all_families) {
        const bool is_platform = family == platform_of(release.family);
        const bool is_library = platform_of(family) == platform_of(release.family) && unit.families.contains(family);
        if (family != release.family && (is_platform || is_library)) {
            const Release other = companion(family);
            std::ranges::copy(own_headers(other).include_directories, std::back_inserter(headers.include_directories));
            headers.platform = is_platform ? other : headers.platform;
        }
    }
    return headers;
}

FileIdentity Targets::identify(const std::string& path, const HeaderSet& headers, const Unit& unit) const {
    if (path == unit.file.native()) {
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
        return is_own || headers.is_fetched(path) ? FileIdentity{Owner::sdk, header, unit.language == Language::cuda}
                                                  : FileIdentity{};
    }
    const auto holds_path = [&path](const fs::path& directory) { return is_within(path, directory); };
    if (std::ranges::any_of(unit.library_directories, holds_path) || host_gcc().holds(path)) {
        return {.is_trusted = true};
    }
    const bool is_companion = std::ranges::any_of(headers.include_directories, holds_path);
    // A header outside the root is the project's too, unless it is the system's or the command takes it for that.
    const bool is_system =
        (root_.native() == "/" || !is_within(path, root_)) &&
        (path.starts_with("/usr/") || std::ranges::any_of(unit.arguments, [&](const std::string& flag) {
             return (flag.starts_with("-isystem/") || flag.starts_with("-idirafter/")) &&
                    is_within(path, flag.substr(flag.find('/')));
         }));
    const bool is_built_in = is_within(path, folder_above(nvcc_prelude_path)) || is_within(path, generated_) ||
                             is_within(path, clang_resource_directory());
    return {is_companion || is_system || is_built_in ? Owner::system : Owner::project};
}

std::string Targets::description() const {
    std::string text = root_.string() + '|' + host_gcc().directory.string();
    for (const Toolkit& toolkit : toolkits_) {
        text += fmt::format("|{} {}", id_of(toolkit.release), toolkit.root.string());
    }
    for (const auto& [release, folders] : fetched_.libraries) {
        text += fmt::format("|{}", fmt::join(std::vector<std::string>(folders.begin(), folders.end()), "|"));
    }
    return text;
}

} // namespace gpucompat
