#include "knowledge/rules/device_limits.h"
#include "base/io/json.h"
#include "base/syntax/text.h"
#include "knowledge/rules/compilers.h"
#include "knowledge/rules/components.h"
#include "knowledge/rules/release_range.h"
#include <algorithm>
#include <ranges>

namespace gpucompat {
namespace {

using PtxWords = std::vector<std::string_view>;

const Json& limit_facts() {
    static const Json facts = resource_json("device-limits.json");
    return facts;
}

const Json& ptx_facts() {
    static const Json facts = resource_json("ptx.json");
    return facts;
}

PtxWords words_in(const Json& text) {
    return split(text.get_ref<const std::string&>(), ' ');
}

bool is_among(Release release, std::string_view ranges) {
    return !select_releases(ranges, {release}).value().empty();
}

/// The place of one qualifier in a form.
struct PtxSlot {
    PtxWords choices;
    bool is_optional = false;
};

struct PtxForm {
    std::vector<PtxSlot> slots;
    std::size_t operands = 0;
    const PtxGroup* group = nullptr;
};

/// Reads "ld|ldu.global?.u32|s32 2" and the like, and files each under its opcodes.
std::multimap<std::string_view, PtxForm> read_ptx_forms() {
    std::multimap<std::string_view, PtxForm> forms;
    for (std::size_t i = 0; i < ptx_groups().size(); ++i) {
        for (const Json& text : ptx_facts().at("groups")[i].at("forms")) {
            const PtxWords halves = words_in(text);
            const PtxWords parts = split(halves.at(0), '.');
            PtxForm form = {{}, std::stoul(std::string(halves.at(1))), &ptx_groups()[i]};
            for (const std::string_view part : parts | std::views::drop(1)) {
                form.slots.push_back({split(part.substr(0, part.find('?')), '|'), part.ends_with('?')});
            }
            for (const std::string_view opcode : split(parts.front(), '|')) {
                forms.emplace(opcode, form);
            }
        }
    }
    return forms;
}

/// What the qualifier is one of, where order matters. Any other is a kind of its own.
std::string_view ordered_kind_of(std::string_view qualifier) {
    static const std::map<std::string_view, std::string_view> kinds = [] {
        std::map<std::string_view, std::string_view> all;
        for (const Json& kind : ptx_facts().at("ordered")) {
            for (const std::string_view member : words_in(kind)) {
                all.emplace(member, kind.get_ref<const std::string&>());
            }
        }
        return all;
    }();
    const auto found = kinds.find(qualifier);
    return found == kinds.end() ? qualifier : found->second;
}

/// Whether each slot gets the first qualifier that is left of its kind, and none is left over.
bool fills(PtxWords qualifiers, const std::vector<PtxSlot>& slots) {
    for (const PtxSlot& slot : slots) {
        const auto chosen = std::ranges::find_first_of(qualifiers, slot.choices);
        if (chosen != qualifiers.end() &&
            chosen == std::ranges::find(qualifiers, ordered_kind_of(*chosen), ordered_kind_of)) {
            qualifiers.erase(chosen);
        } else if (!slot.is_optional) {
            return false;
        }
    }
    return qualifiers.empty();
}

/// "10a" for "100a" and "107a".
std::string family_of_architecture(std::string_view name) {
    const std::size_t minor = name.find_last_of("0123456789");
    return std::string(name).erase(std::min(minor, name.size()), 1);
}

} // namespace

bool PtxGroup::is_in(Release release) const {
    return std::ranges::any_of(std::views::values(releases),
                               [release](const std::string& ranges) { return is_among(release, ranges); });
}

std::optional<bool> PtxGroup::is_on(Release release, std::string_view architecture) const {
    static const PtxWords asked = words_in(ptx_facts().at("architectures"));
    const std::string_view name = architecture.substr(architecture.find('_') + 1);
    const bool was_asked = std::ranges::count(asked, name) > 0;
    std::set<bool> answers;
    for (const std::string_view other : asked) {
        if (was_asked ? other == name : family_of_architecture(other) == family_of_architecture(name)) {
            const auto found = releases.find(std::string(other));
            answers.insert(found != releases.end() && is_among(release, found->second));
        }
    }
    return answers.size() == 1 ? std::optional(*answers.begin()) : std::nullopt;
}

const std::vector<PtxGroup>& ptx_groups() {
    static const std::vector<PtxGroup> groups = [] {
        std::vector<PtxGroup> all;
        for (const Json& row : ptx_facts().at("groups")) {
            all.push_back({{}, row.at("example")});
            for (const auto& [ranges, architectures] : row.at("takes").items()) {
                for (const std::string_view architecture : words_in(architectures)) {
                    all.back().releases.emplace(architecture, ranges);
                }
            }
        }
        return all;
    }();
    return groups;
}

const PtxGroup* ptx_group_of(const PtxUse& use) {
    static const std::multimap<std::string_view, PtxForm> forms = read_ptx_forms();
    const PtxWords words = split(use.name, '.');
    if (words.empty()) {
        return nullptr;
    }
    const auto [first, last] = forms.equal_range(words.front());
    for (const PtxForm& form : std::views::values(std::ranges::subrange(first, last))) {
        if (form.operands == use.operands && fills({words.begin() + 1, words.end()}, form.slots)) {
            return form.group;
        }
    }
    return nullptr;
}

std::optional<std::string> ptx_of_function(const std::string& name) {
    const Json& functions = limit_facts().at("functions");
    return functions.contains(name) ? std::optional(functions[name].get<std::string>()) : std::nullopt;
}

bool is_built_in_for_device(const std::string& qualified_name) {
    static const std::vector<std::string> patterns = limit_facts().at("built_in_for_device");
    return matches_any(qualified_name, patterns);
}

std::size_t kernel_parameter_limit(Release release, std::string_view architecture) {
    std::size_t limit = 0;
    for (const Json& row : limit_facts().at("kernel_parameters")) {
        if (is_among(release, row.at("releases").get<std::string>()) &&
            cuda_arch_value(architecture) / 10 >= row.at("from").get<int>()) {
            limit = row.at("bytes");
        }
    }
    return limit;
}

} // namespace gpucompat
