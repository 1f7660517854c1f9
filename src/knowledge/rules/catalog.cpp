#include "knowledge/rules/catalog.h"

#include "base/io/json.h"
#include "base/syntax/text.h"
#include "gpucompat/error.h"
#include "knowledge/rules/compilers.h"
#include "knowledge/rules/release_range.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

namespace gpucompat {
namespace {

using Table = std::map<std::string, std::string>;

VersionMacro read_version_macro(const Json& entry, Family family) {
    const std::string source = entry.at("source");
    const Json older = entry.value("older_encoding", Json::object());
    return {.name = entry.at("name"),
            .family = family,
            .per_major = entry.at("major"),
            .per_minor = entry.at("minor"),
            .has_patch = entry.value("patch", false),
            .source = source == "header"     ? MacroSource::header
                      : source == "compiler" ? MacroSource::compiler
                                             : MacroSource::build,
            .header = entry.value("header", ""),
            .older_until = parse_version(family, older.value("until", "")),
            .older_per_major = older.value("major", 0LL),
            .counts_runtime = entry.value("counts_runtime", false)};
}

/// Those of `known` that are among the `takers`, or were not `asked` and lie next to one. Both are lists of versions.
ReleaseSet interpolated(const std::string& takers, const std::string& asked, const ReleaseSet& known) {
    const ReleaseSet taking = select_releases(replaced(takers, " ", ","), known).value();
    const ReleaseSet measured = select_releases(replaced(asked, " ", ","), known).value();
    ReleaseSet releases;
    for (const Release release : known) {
        const auto next = measured.lower_bound(release);
        const bool is_measured = next != measured.end() && *next == release;
        if ((next != measured.end() && taking.contains(*next)) ||
            (!is_measured && next != measured.begin() && taking.contains(*std::prev(next)))) {
            releases.insert(release);
        }
    }
    return releases;
}

/// Each value holds from its release on. The first one also serves the releases before it.
std::string value_on(const std::map<Release, std::string>& values, Release release) {
    auto entry = values.upper_bound(release);
    if (entry != values.begin() && std::prev(entry)->first.family == release.family) {
        --entry;
    }
    return entry == values.end() ? std::string() : entry->second;
}

/// The runtime's number, by release.
const std::map<Release, Release>& runtime_numbers() {
    static const std::map<Release, Release> numbers = [] {
        const Json families = resource_json("releases.json").at("families");
        std::map<Release, Release> all;
        for (const Family family : all_families) {
            for (const auto& [release, number] : families.at(id_of(family)).value("runtime_numbers", Table())) {
                all[parse_version(family, release).value()] = parse_version(family, number).value();
            }
        }
        return all;
    }();
    return numbers;
}

} // namespace

Release runtime_number_of(Release release) {
    const auto found = runtime_numbers().find(release);
    return found == runtime_numbers().end() ? release : found->second;
}

std::optional<Release> release_with_runtime(Release number) {
    bool has_parted = false;
    for (const auto& [release, own] : runtime_numbers()) {
        if (own == number) {
            return release;
        }
        has_parted = has_parted || (own.family == number.family && own < number);
    }
    return has_parted ? std::nullopt : std::optional(number);
}

long long VersionMacro::value_on(Release release) const {
    const Release counted = counts_runtime ? runtime_number_of(release) : release;
    return (counted.major * (older_until && release <= *older_until ? older_per_major : per_major)) +
           (counted.minor * per_minor);
}

Catalog::Catalog() {
    const Json document = resource_json("releases.json");
    for (const Family family : all_families) {
        const Json& entry = document.at("families").at(id_of(family));
        ReleaseSet& known = releases_[family];
        for (const std::string version : entry.at("releases")) {
            known.insert(parse_version(family, version).value());
        }
        for (const Json& macro : entry.at("version_macros")) {
            version_macros_.push_back(read_version_macro(macro, family));
        }
        for (const auto& [key, table] : {std::pair("architectures", &architectures_),
                                         std::pair("standards", &standards_), std::pair("options", &options_)}) {
            for (const auto& [spellings, ranges] : entry.value(key, Table())) {
                for (const std::string_view name : split(spellings, ' ')) {
                    table->emplace(name, select_releases(ranges, known).value());
                }
            }
        }
        for (const auto& [key, values] : {std::pair("default_architectures", &default_architectures_),
                                          std::pair("assumed_architectures", &assumed_architectures_)}) {
            for (const auto& [ranges, name] : entry.value(key, Table())) {
                (*values)[*select_releases(ranges, known).value().begin()] = name;
            }
        }
    }
    const Json measured = resource_json("nvcc-options.json");
    newest_asked_ =
        parse_version(Family::cuda, split(measured.at("asked").get_ref<const std::string&>(), ' ').back()).value();
    for (const auto& [name, takers] : measured.at("options").get<Table>()) {
        options_.emplace(name, interpolated(takers, measured.at("asked"), releases(Family::cuda)));
    }
    const std::string checking = document.at("families").at("cuda").at("checks_overridden_architecture");
    checking_overridden_ = select_releases(checking, releases(Family::cuda)).value();
    read_libraries();
}

void Catalog::read_libraries() {
    static const Json toolkits = resource_json("stand-in/toolkits.json");
    for (const Family platform : {Family::rocm, Family::cuda}) {
        const ReleaseSet& known = releases(platform);
        for (const Json& group : toolkits.at(id_of(platform)).at("libraries")) {
            const ReleaseSet having =
                group.contains("releases") ? *select_releases(group["releases"].get<std::string>(), known) : known;
            for (const std::string path : group.at("names")) {
                const std::size_t start = path.rfind('/') + 1 + std::string_view("lib").size();
                libraries_[path.substr(start, path.find('.', start) - start)] = {platform, having};
            }
        }
    }
    static const Json toolchain = resource_json("toolchain.json");
    for (const Json& removed : toolchain.at("removed_libraries")) {
        Library& library = libraries_.at(removed.at("name"));
        const ReleaseSet lacking = *select_releases(removed.at("cuda").get<std::string>(), releases(Family::cuda));
        std::erase_if(library.releases, [&](Release release) { return lacking.contains(release); });
        library.advice = removed.at("advice");
    }
}

const ReleaseSet& Catalog::releases(Family family) const {
    return releases_.at(family);
}

ReleaseSet Catalog::parse_targets(std::string_view list, const ReleaseSet& at_hand) const {
    ReleaseSet targets;
    for (const std::string_view item : split(list, ',')) {
        const std::size_t at = item.find('@');
        const std::optional<Family> family = parse_family(item.substr(0, at));
        if (!family || at == std::string_view::npos) {
            throw Error(fmt::format("unknown target '{}'; write cuda, rocm, cudnn, nccl or torch, then @ and the "
                                    "releases, as in cuda@12.4, cuda@11.8..13.2, cuda@12.. or rocm@all",
                                    item));
        }
        ReleaseSet known = releases(*family);
        std::ranges::copy_if(at_hand, std::inserter(known, known.end()),
                             [&](Release release) { return release.family == *family; });
        const std::string_view range = item.substr(at + 1);
        ReleaseSet selected = range == "all" ? known : select_releases(range, known).value_or(ReleaseSet());
        if (const std::optional<Release> one = parse_release(item); one && !known.empty() && *known.rbegin() < *one) {
            selected = {*one};
        }
        if (selected.empty()) {
            throw Error(fmt::format("unknown target '{}'; the releases of {} are {}", item, title_of(*family),
                                    fmt::join(std::views::transform(known, version_of), " ")));
        }
        targets.merge(selected);
    }
    return targets;
}

const VersionMacro* Catalog::version_macro(std::string_view name) const {
    const auto found = std::ranges::find(version_macros_, name, &VersionMacro::name);
    return found == version_macros_.end() ? nullptr : &*found;
}

std::optional<Release> Catalog::in_older_encoding(const VersionMacro& macro, long long number) const {
    if (!macro.older_until) {
        return std::nullopt;
    }
    const ReleaseSet& known = releases(macro.family);
    const Release first = *known.upper_bound(*macro.older_until);
    if (number <= 0 || number >= macro.value_on(first)) {
        return std::nullopt;
    }
    // Where the minor number outgrows its digit, people run on into the next: 9120 for 9.12.
    const int major = static_cast<int>(number / macro.older_per_major);
    const long long rest = number % macro.older_per_major;
    const Release by_one_digit = {macro.family, major, static_cast<int>(rest / macro.per_minor)};
    const Release by_two_digits = {macro.family, major, static_cast<int>(rest * 10 / macro.per_minor)};
    const bool has_two = by_one_digit.minor > 0 && by_two_digits.minor % 10 != 0 && known.contains(by_two_digits);
    const Release meant = has_two ? by_two_digits : by_one_digit;
    return meant > first && known.contains(meant) ? std::optional(meant) : std::nullopt;
}

std::optional<ReleaseSet> Catalog::releases_with_architecture(std::string_view name) const {
    name = name.substr(0, name.find(':'));
    const auto found = architectures_.find(name.substr(name.find('_') + 1));
    return found == architectures_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<ReleaseSet> Catalog::releases_with_standard(std::string_view name) const {
    const auto found = standards_.find(name);
    return found == standards_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<ReleaseSet> Catalog::releases_with_option(std::string_view name) const {
    const auto found = options_.find(name);
    return found == options_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<ReleaseSet> Catalog::releases_with_library(std::string_view name) const {
    const auto found = libraries_.find(name);
    return found == libraries_.end() ? std::nullopt : std::optional(found->second.releases);
}

std::optional<Family> Catalog::platform_of_library(std::string_view name) const {
    const auto found = libraries_.find(name);
    return found == libraries_.end() ? std::nullopt : std::optional(found->second.platform);
}

std::string Catalog::advice_for_library(std::string_view name) const {
    const auto found = libraries_.find(name);
    return found == libraries_.end() ? "" : found->second.advice;
}

bool Catalog::refuses(const std::optional<ReleaseSet>& having, Release release) const {
    return having && !having->contains(std::min(release, *releases(release.family).rbegin()));
}

bool Catalog::refuses_architecture(std::string_view name, Release release) const {
    const std::optional<ReleaseSet> having = releases_with_architecture(name);
    return having ? refuses(having, release) : release.family == Family::cuda && release <= newest_asked_;
}

bool Catalog::refuses_standard(std::string_view name, Release release) const {
    const std::optional<ReleaseSet> having = releases_with_standard(name);
    return refuses(having, release) && (!having->empty() || releases(release.family).contains(release));
}

std::vector<std::string> Catalog::architectures_on(Release release) const {
    std::vector<std::string> names;
    for (const auto& [name, having] : architectures_) {
        if (cuda_arch_value(name) != 0 && !refuses(having, release)) {
            names.push_back("sm_" + name);
        }
    }
    std::ranges::stable_sort(names, {}, cuda_arch_value);
    return names;
}

std::string Catalog::default_architecture(Release release) const {
    return value_on(default_architectures_, release);
}

std::string Catalog::assumed_architecture(Release release) const {
    return value_on(assumed_architectures_, release);
}

} // namespace gpucompat
