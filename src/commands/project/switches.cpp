#include "commands/project/dry_run.h"
#include "commands/project/inference.h"
#include "knowledge/rules/components.h"
#include "knowledge/rules/conventions.h"

#include <algorithm>
#include <iterator>
#include <ranges>

namespace gpucompat {
namespace {

using Switches = std::set<std::string, std::less<>>;

/// How many macros may have to be defined together, and how many sets of them are tried for one unit.
constexpr std::size_t most_nested_switches = 3;
constexpr int most_dry_runs = 40;

/// What shows that a unit is built for the GPU, the surest first.
enum class Sign { main_header, sdk_header, gpu_code, none };

Sign sign_of(const ResolvedInclude& include, Family platform) {
    if (!include.family || platform_of(*include.family) != platform) {
        return Sign::none;
    }
    return std::ranges::count(conventions_of(platform).main_headers, include.line->spelled) > 0 ? Sign::main_header
                                                                                                : Sign::sdk_header;
}

/// Looks for the switches that one unit needs.
class SwitchSearch {
public:
    SwitchSearch(const PlatformUnit& source, Family platform)
        : unit_(source.unit), reach_(*source.reach), platform_(platform) {
        for (const ReachedFile& file : reach_.files) {
            std::ranges::copy_if(file.outline->tested_macros, std::inserter(tested_, tested_.end()),
                                 [&](std::string_view name) { return !sets_macro(unit_, name); });
        }
    }

    struct Result {
        Sign sign = Sign::none;
        std::set<const ResolvedInclude*> main_includes;
        bool has_other_platform = false;
        std::vector<DryRun::Skipped> skipped;
    };

    /// Those of `chosen` that the unit tests, and any whose name says that it is for this.
    Switches own_among(const Switches& chosen) const {
        Switches own;
        for (const std::string_view name : tested_) {
            if (chosen.contains(name) || classify_switch(name, platform_) == SwitchName::enabling) {
                own.emplace(name);
            }
        }
        return own;
    }

    Result with(const Switches& switches) const {
        Unit unit = unit_;
        for (const std::string& name : switches) {
            unit.arguments.push_back("-D" + name);
        }
        DryRun run = dry_run(unit, reach_);
        Result result{.sign = run.gpu_code.contains(platform_) ? Sign::gpu_code : Sign::none,
                      .skipped = std::move(run.skipped)};
        for (const DryRun::Include& include : run.includes) {
            const Sign sign = sign_of(*include.target, platform_);
            result.sign = std::min(result.sign, sign);
            result.has_other_platform |=
                include.target->family && sign == Sign::none &&
                !matches_any(include.target->line->spelled, layout_of(platform_).other_headers);
            if (sign == Sign::main_header) {
                result.main_includes.insert(include.target);
            }
        }
        return result;
    }

    /// What to define beside `on` to come to the platform. Of the macros whose names do not speak of it, it takes
    /// those that bring in a sign as sure as `wanted`, or none if that is not given.
    Switches needed_beside(const Switches& on, std::optional<Sign> wanted) {
        const Result now = with(on);
        runs_ = 0;
        Switches found = search(on, now, now, wanted, 1);
        std::erase_if(found, [&](const std::string& name) { return on.contains(name); });
        return found;
    }

private:
    bool leads_to_gpu(const ReachedFile& file, std::size_t first, std::size_t end, std::vector<bool>& is_seen) const {
        const auto has_code = [&](const std::pair<std::size_t, Family>& branch) {
            return branch.second == platform_ && first <= branch.first && (branch.first < end || end == no_index);
        };
        return std::ranges::any_of(file.outline->gpu_branches, has_code) ||
               std::ranges::any_of(file.includes, [&](const ResolvedInclude& include) {
                   if (include.line->directive < first || include.line->directive >= end) {
                       return false;
                   }
                   const bool is_new = include.file != no_index && !is_seen[include.file];
                   if (is_new) {
                       is_seen[include.file] = true;
                   }
                   return sign_of(include, platform_) != Sign::none ||
                          (is_new && leads_to_gpu(reach_.files[include.file], 0, no_index, is_seen));
               });
    }

    /// The macros that may open a skipped branch with GPU code, the likeliest first.
    std::vector<std::string_view> candidates(const Result& now, const Switches& on, SwitchName least) const {
        std::set<std::string_view> names;
        for (const auto& [file, branch] : now.skipped) {
            const SourceFile& text = *file->outline->directives;
            const IfTree& tree = *file->outline->branches;
            std::size_t last = branch;
            while (tree.has_next(last)) {
                last = tree.end_of(last);
            }
            std::vector<bool> is_seen(reach_.files.size());
            const bool hides_gpu = leads_to_gpu(*file, branch, tree.end_of(last), is_seen);
            for (std::size_t i = text.directives()[branch].first_token; i < text.directives()[branch].end_token; ++i) {
                const std::string_view name = text.spelling(i);
                // One that is named for the platform may work through another macro.
                if (tested_.contains(name) && !on.contains(name) &&
                    classify_switch(name, platform_) >= (hides_gpu ? least : SwitchName::platform)) {
                    names.insert(name);
                }
            }
        }
        std::vector<std::string_view> ordered(names.begin(), names.end());
        std::ranges::stable_sort(ordered, std::greater(),
                                 [this](std::string_view name) { return classify_switch(name, platform_); });
        return ordered;
    }

    bool is_gain(const Result& start, const Result& next, SwitchName name, std::optional<Sign> wanted) const {
        if (next.has_other_platform && !start.has_other_platform && next.sign != Sign::main_header) {
            return false;
        }
        if (name < SwitchName::platform) {
            return next.sign <= wanted && next.sign < start.sign && !next.has_other_platform;
        }
        return next.sign < start.sign || (start.has_other_platform && !next.has_other_platform) ||
               !std::ranges::includes(start.main_includes, next.main_includes);
    }

    Switches search(const Switches& on, const Result& start, const Result& now, std::optional<Sign> wanted,
                    std::size_t depth) {
        std::vector<std::pair<Switches, Result>> tried;
        for (const std::string_view name : candidates(now, on, wanted ? SwitchName::neutral : SwitchName::platform)) {
            if (++runs_ > most_dry_runs) {
                break;
            }
            Switches more = on;
            more.emplace(name);
            Result next = with(more);
            if (is_gain(start, next, classify_switch(name, platform_), wanted)) {
                return more;
            }
            tried.emplace_back(std::move(more), std::move(next));
        }
        for (std::size_t i = 0; i < tried.size() && depth < most_nested_switches && start.sign == Sign::none; ++i) {
            if (Switches found = search(tried[i].first, start, tried[i].second, wanted, depth + 1); !found.empty()) {
                return without_idle(std::move(found), on);
            }
        }
        return {};
    }

    /// Leaves out the macros that the search defined on its way, and that the result does not depend on.
    Switches without_idle(Switches found, const Switches& kept) const {
        const Sign sign = with(found).sign;
        for (const std::string& name : Switches(found)) {
            found.erase(name);
            if (kept.contains(name) || with(found).sign > sign) {
                found.insert(name);
            }
        }
        return found;
    }

    const Unit& unit_;
    const Reach& reach_;
    Family platform_;
    std::set<std::string_view> tested_;
    int runs_ = 0;
};

} // namespace

void turn_on_gpu_build(std::vector<PlatformUnit>& units, Family platform) {
    std::vector<SwitchSearch> searches;
    searches.reserve(units.size());
    // A build gives its switches to every file, so one that some file needs is on for all.
    Switches chosen;
    for (const PlatformUnit& unit : units) {
        SwitchSearch& search = searches.emplace_back(unit, platform);
        chosen.merge(search.own_among(chosen));
        chosen.merge(search.needed_beside(search.own_among(chosen), std::nullopt));
    }
    // A macro whose name says nothing is taken for the switch only if no host file has another way to the platform.
    // Otherwise it is an option, as MULTINODE is.
    const auto is_host = [&](std::size_t i) { return units[i].unit.language <= Language::cxx; };
    const auto sign = [&](std::size_t i) { return searches[i].with(searches[i].own_among(chosen)).sign; };
    const auto all = std::views::iota(std::size_t{0}, units.size());
    for (const Sign wanted : {Sign::main_header, Sign::sdk_header}) {
        if (!chosen.empty() || std::ranges::any_of(all, [&](std::size_t i) {
                return (is_host(i) || wanted == Sign::sdk_header) && sign(i) != Sign::none;
            })) {
            break;
        }
        for (const std::size_t i : all) {
            if (sign(i) == Sign::none) {
                chosen.merge(searches[i].needed_beside(searches[i].own_among(chosen), wanted));
            }
        }
    }
    for (const std::size_t i : all) {
        const Switches own = searches[i].own_among(chosen);
        // Builds also give .cpp files to the GPU compiler, and such a file may have no other way to the SDK.
        if (Unit& unit = units[i].unit;
            unit.language == Language::cxx && units[i].may_be_for_device && sign(i) > Sign::sdk_header) {
            unit.language = platform == Family::cuda ? Language::cuda : Language::hip;
            if (sign(i) <= Sign::sdk_header) {
                unit.compiler = platform == Family::cuda ? Compiler::nvcc : Compiler::hipcc;
            } else {
                unit.language = Language::cxx;
            }
        }
        units[i].reaches_other_platform = searches[i].with(own).has_other_platform;
        for (const std::string& name : own) {
            assume_defined(units[i].unit, name);
        }
    }
}

} // namespace gpucompat
