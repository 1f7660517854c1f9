#include "scan/demand.h"

#include "io/digest.h"
#include "scan/workers.h"
#include "syntax/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpucompat {
namespace {

/// Reading this many at a time bounds the sources that are held, and spreads a large tree over the processors.
constexpr std::size_t units_in_batch = 200;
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

std::string standard_key(const Unit& unit) {
    return std::to_string(static_cast<int>(unit.language));
}

/// A line with a key's digest for each time that it is wanted.
std::string wants_of(std::span<const HeaderDemand::Order> orders, const Overlay& overlay, const History& history) {
    Sources sources(overlay, Tables::dropped);
    std::string lines;
    for (const HeaderDemand::Order& order : orders) {
        const LeadingHeaders headers = leading_headers(*order.unit, sources, history);
        std::vector<std::string> keys(headers.has_standard ? order.releases : 0, standard_key(*order.unit));
        for (std::size_t count = 0; count <= headers.sdk.size(); ++count) {
            keys.push_back(demand_key(*order.unit, std::span(headers.sdk).first(count)));
        }
        for (const OpeningHeader& header : headers.opening) {
            keys.push_back(opening_key(*order.unit, header));
        }
        for (const std::string& key : keys) {
            lines.append(digest_of(key)).push_back('\n');
        }
    }
    return lines;
}

/// A unit has an order for each toolkit, and counts once.
std::vector<HeaderDemand::Order> one_for_each_unit(const std::vector<HeaderDemand::Order>& orders) {
    std::map<const Unit*, std::size_t> places;
    std::vector<HeaderDemand::Order> merged;
    for (const HeaderDemand::Order& order : orders) {
        if (const auto [place, is_new] = places.try_emplace(order.unit, merged.size()); is_new) {
            merged.push_back(order);
        } else {
            merged[place->second].releases += order.releases;
        }
    }
    return merged;
}

} // namespace

HeaderDemand::HeaderDemand(const std::vector<Order>& orders, const Overlay& overlay, const History& history,
                           unsigned jobs) {
    const std::vector<Order> merged = one_for_each_unit(orders);
    const auto read_batch = [&](std::size_t batch) {
        const std::span<const Order> rest = std::span(merged).subspan(batch * units_in_batch);
        return wants_of(rest.first(std::min(rest.size(), units_in_batch)), overlay, history);
    };
    const auto add = [this](std::string_view lines) {
        for (const std::string_view digest : split(lines, '\n')) {
            ++counts_[std::string(digest)];
        }
    };
    if (merged.size() <= units_in_batch) {
        add(read_batch(0));
    } else {
        // A batch that fails costs only time.
        run_workers((merged.size() + units_in_batch - 1) / units_in_batch, jobs, read_batch,
                    [&](std::size_t, const WorkerResult& result) { add(result.output); });
    }
}

bool HeaderDemand::wants_standard_headers(const Unit& unit) const {
    return count_of(standard_key(unit)) >= parses_to_break_even;
}

std::size_t HeaderDemand::units_starting_with(const Unit& unit, std::span<const std::string> headers) const {
    return count_of(demand_key(unit, headers));
}

std::size_t HeaderDemand::units_opening_with(const Unit& unit, const OpeningHeader& header) const {
    return count_of(opening_key(unit, header));
}

std::size_t HeaderDemand::count_of(const std::string& key) const {
    const auto found = counts_.find(digest_of(key));
    return found == counts_.end() ? 0 : found->second;
}

} // namespace gpucompat
