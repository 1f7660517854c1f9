#include "knowledge/rules/conventions.h"

#include "base/io/json.h"
#include "base/syntax/text.h"
#include "knowledge/rules/components.h"

#include <algorithm>
#include <cctype>
#include <map>

namespace gpucompat {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PlatformConventions, words, main_headers, compiler_macros, header_macros,
                                   name_prefixes)

struct Conventions {
    std::map<std::string, std::vector<std::string>> switch_words;
    std::vector<std::string> not_switches;
    std::vector<std::string> vendored_folders;
    std::vector<std::string> host_macros;
    std::map<std::string, PlatformConventions> platforms;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Conventions, switch_words, not_switches, vendored_folders, host_macros, platforms)

namespace {

const Conventions& conventions() {
    static const Conventions all = resource_json("inference.json");
    return all;
}

} // namespace

const PlatformConventions& conventions_of(Family platform) {
    static const PlatformConventions& cuda = conventions().platforms.at(id_of(Family::cuda));
    static const PlatformConventions& rocm = conventions().platforms.at(id_of(Family::rocm));
    return platform_of(platform) == Family::cuda ? cuda : rocm;
}

const std::vector<std::string>& host_macros() {
    return conventions().host_macros;
}

bool is_vendored(const std::filesystem::path& relative) {
    const std::vector<std::string>& folders = conventions().vendored_folders;
    return std::ranges::any_of(relative, [&](const std::filesystem::path& part) {
        return std::ranges::find(folders, part.native()) != folders.end();
    });
}

std::optional<Family> platform_by_prefix(std::string_view name) {
    const auto is_capital = [](char c) { return c >= 'A' && c <= 'Z'; };
    for (const Family platform : all_platforms) {
        for (const std::string& prefix : conventions_of(platform).name_prefixes) {
            // A new word starts where the case changes, so `current` and `CUTOFF` are not the SDK's.
            if (name.size() > prefix.size() + 2 && name[0] == prefix[0] && name.starts_with(prefix) &&
                (prefix.back() == '_' ||
                 (name[prefix.size()] != '_' && is_capital(name[prefix.size()]) != is_capital(prefix.back())))) {
                return platform;
            }
        }
    }
    return std::nullopt;
}

SwitchName classify_switch(std::string_view macro, Family platform) {
    std::string capitals(macro);
    std::ranges::transform(capitals, capitals.begin(),
                           [](unsigned char c) { return static_cast<char>(std::toupper(c)); });
    const std::vector<std::string_view> words = split(capitals, '_');
    const auto among = [](const std::vector<std::string>& list) {
        return [&list](std::string_view word) { return std::ranges::count(list, word) > 0; };
    };
    const auto is_enabling = among(conventions().switch_words.at("enabling"));
    const auto is_own = [&](std::string_view word) {
        return among(conventions_of(platform).words)(word) || among(conventions().switch_words.at("gpu"))(word);
    };
    const bool names_own = std::ranges::any_of(words, is_own);
    const bool names_other =
        std::ranges::any_of(words, among(conventions_of(platform == Family::cuda ? Family::rocm : Family::cuda).words));
    if (matches_any(macro, conventions().not_switches) || (macro.starts_with('_') && !names_own && !names_other)) {
        return SwitchName::reserved;
    }
    if (names_other) {
        return SwitchName::other_platform;
    }
    if (std::ranges::any_of(words, among(conventions().switch_words.at("refusing")))) {
        return SwitchName::refusing;
    }
    // In USE_CUDA_GRAPHS the platform only says whose graphs they are.
    const auto last = std::find_if_not(words.rbegin(), words.rend(), is_enabling);
    if (last == words.rend() || !is_own(*last)) {
        return SwitchName::neutral;
    }
    const bool is_plain = last != words.rbegin() || words.size() == 1 || is_enabling(last[1]);
    return is_plain ? SwitchName::enabling : SwitchName::platform;
}

} // namespace gpucompat
