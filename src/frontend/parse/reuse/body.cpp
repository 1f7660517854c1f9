#include "frontend/parse/reuse/body.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <ranges>

namespace gpucompat {
namespace {

template <typename Item>
void settle(std::vector<Item>& all) {
    std::ranges::sort(all);
    all.erase(llvm::unique(all), all.end());
}

/// The project's bodies that the roots lead to, by no weaker way than `weakest`.
std::unordered_set<const Body*> reached_from(const std::unordered_map<Digest, const Body*>& bodies,
                                             bool (*is_root)(const Body&), CallKind weakest) {
    std::unordered_set<const Body*> reached;
    std::vector<const Body*> pending;
    for (const auto& [function, body] : bodies) {
        if (is_root(*body)) {
            pending.push_back(body);
        }
    }
    while (!pending.empty()) {
        const Body* const body = pending.back();
        pending.pop_back();
        if (!reached.insert(body).second) {
            continue;
        }
        for (const auto& [callee, reach] : body->callees) {
            if (const auto found = bodies.find(callee); reach <= weakest && found != bodies.end()) {
                pending.push_back(found->second);
            }
        }
    }
    return reached;
}

} // namespace

void add_bodies(const std::vector<const Body*>& bodies, Facts& facts) {
    std::unordered_map<Digest, const Body*> own;
    std::unordered_set<Digest> named;
    for (const Body* const body : bodies) {
        if (body->is_projects && body->function != 0) {
            own.emplace(body->function, body);
        }
        for (std::size_t i = 0; body->is_projects && i < body->callees.size(); ++i) {
            named.insert(body->callees[i].first);
        }
    }
    const std::unordered_set<const Body*> assembled =
        reached_from(own, [](const Body& body) { return body.kernel.has_value(); }, CallKind::runs);
    const std::unordered_set<const Body*> compiled = reached_from(
        own, [](const Body& body) { return body.kernel || (body.is_for_device && body.is_always_emitted); },
        CallKind::optimised_away);
    std::unordered_set<Digest> used_by_host;
    for (std::size_t known = 1; known != used_by_host.size();) {
        known = used_by_host.size();
        for (const Body* const body : bodies) {
            if (body->takes_callers_sides ? used_by_host.contains(body->function) : !body->is_for_device_alone) {
                const auto callees = std::views::keys(body->callees);
                used_by_host.insert(callees.begin(), callees.end());
            }
        }
    }
    for (const Body* const body : bodies) {
        llvm::append_range(facts.uses, body->uses);
        llvm::append_range(facts.resolved_calls, body->resolved_calls);
        llvm::append_range(facts.sdk_variables, body->sdk_variables);
        facts.measured_records.insert(body->measured_records.begin(), body->measured_records.end());
        facts.called_on_device.insert(body->called_on_device.begin(), body->called_on_device.end());
        facts.declared_names.insert(body->declared_names.begin(), body->declared_names.end());
        for (SideFault fault : body->side_faults) {
            fault.is_compiled =
                compiled.contains(body) || fault.caller == Side::host || fault.crossing == Crossing::constexpr_call;
            if (!used_by_host.contains(fault.through)) {
                facts.side_faults.push_back(std::move(fault));
            }
        }
        if (body->kernel) {
            facts.kernels.push_back(*body->kernel);
        }
        if (assembled.contains(body)) {
            llvm::append_range(facts.inline_ptx, body->inline_ptx);
        }
        if (body->function == 0 || body->is_always_emitted || named.contains(body->function)) {
            llvm::append_range(facts.undefined_kernels, body->undefined_kernels);
        }
    }
    // The order in which bodies come depends on which were remembered.
    settle(facts.uses);
    settle(facts.resolved_calls);
    settle(facts.undefined_kernels);
    settle(facts.sdk_variables);
    settle(facts.side_faults);
    settle(facts.kernels);
    settle(facts.inline_ptx);
}

} // namespace gpucompat
