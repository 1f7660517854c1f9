#include "scan/demand.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpucompat {
namespace {

constexpr std::size_t most_sampled = 500;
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

std::string opening_key(const Unit& unit, const OpeningHeader& header) {
    return fmt::format("{}{}\n{}", demand_key(unit, {}), fmt::join(unit.arguments, "\n"), header.subject);
}

} // namespace

HeaderDemand::HeaderDemand(const std::vector<Order>& orders, const Overlay& overlay, const History& history) {
    Sources sources(overlay, Tables::dropped);
    const std::size_t sampled = std::min(orders.size(), most_sampled);
    for (std::size_t i = 0; i < sampled; ++i) {
        const Order& order = orders[i * orders.size() / sampled];
        const LeadingHeaders headers = leading_headers(*order.unit, sources, history);
        standard_parses_[order.unit->language] += headers.has_standard ? order.releases : 0;
        for (std::size_t count = 0; count <= headers.sdk.size(); ++count) {
            units_[demand_key(*order.unit, std::span(headers.sdk).first(count))].insert(order.unit);
        }
        for (const OpeningHeader& header : headers.opening) {
            units_[opening_key(*order.unit, header)].insert(order.unit);
        }
    }
}

bool HeaderDemand::wants_standard_headers(const Unit& unit) const {
    const auto found = standard_parses_.find(unit.language);
    return found != standard_parses_.end() && found->second >= parses_to_break_even;
}

std::size_t HeaderDemand::units_starting_with(const Unit& unit, std::span<const std::string> headers) const {
    return units_under(demand_key(unit, headers));
}

std::size_t HeaderDemand::units_opening_with(const Unit& unit, const OpeningHeader& header) const {
    return units_under(opening_key(unit, header));
}

std::size_t HeaderDemand::units_under(const std::string& key) const {
    const auto found = units_.find(key);
    return found == units_.end() ? 0 : found->second.size();
}

} // namespace gpucompat
