#include "frontend/parse/precompile/demand.h"

#include "base/io/digest.h"

#include <fmt/format.h>

namespace gpucompat {
namespace {

/// Precompiling the standard headers costs about what this many parses gain by it.
constexpr std::size_t parses_to_break_even = 4;

std::string demand_key(const Unit& unit, std::span<const std::string> headers) {
    std::string key = fmt::format("{} {} {}\n{}\n", static_cast<int>(unit.language), unit.standard,
                                  fmt::join(unit.architectures, " "), fmt::join(headers, " "));
    for (const std::string& argument : unit.arguments) {
        if (!argument.starts_with("-I") && !argument.starts_with("-iquote") && !argument.starts_with("-include")) {
            key.append(argument).push_back('\n');
        }
    }
    return key;
}

} // namespace

HeaderDemand::HeaderDemand(const std::map<const Unit*, std::size_t>& releases, IncludeGraph& includes) {
    for (const auto& [unit, count] : releases) {
        const LeadingHeaders headers = leading_headers(*unit, includes);
        standard_parses_[unit->language] += headers.has_standard ? count : 0;
        for (std::size_t length = 0; length <= headers.ordered.size(); ++length) {
            ++counts_[digest_of(demand_key(*unit, std::span(headers.ordered).first(length)))];
        }
    }
}

bool HeaderDemand::wants_standard_headers(const Unit& unit) const {
    return standard_parses_.contains(unit.language) && standard_parses_.at(unit.language) >= parses_to_break_even;
}

std::size_t HeaderDemand::units_starting_with(const Unit& unit, std::span<const std::string> headers) const {
    const auto found = counts_.find(digest_of(demand_key(unit, headers)));
    return found == counts_.end() ? 0 : found->second;
}

} // namespace gpucompat
