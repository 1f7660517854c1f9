#include "frontend/parse/reuse/body.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

namespace gpucompat {
namespace {

template <typename Item>
void settle(std::vector<Item>& all) {
    std::ranges::sort(all);
    all.erase(llvm::unique(all), all.end());
}

using BodyTest = bool (*)(const Body&);

/// The functions that are roots, and those of the `eligible` that they lead to by no weaker way than `weakest`.
std::unordered_set<Digest> reached_from(
    const std::vector<const Body*>& bodies, BodyTest is_root, CallKind weakest,
    BodyTest eligible = [](const Body& body) { return body.is_projects; }) {
    std::unordered_map<Digest, const Body*> unreached;
    std::vector<const Body*> pending;
    for (const Body* const body : bodies) {
        if (is_root(*body)) {
            pending.push_back(body);
        } else if (eligible(*body) && body->function != 0) {
            unreached.emplace(body->function, body);
        }
    }
    std::unordered_set<Digest> reached;
    for (std::size_t i = 0; i < pending.size(); ++i) {
        reached.insert(pending[i]->function);
        for (const auto& [callee, reach] : pending[i]->callees) {
            if (reach <= weakest && unreached.contains(callee)) {
                pending.push_back(unreached.extract(callee).mapped());
            }
        }
    }
    reached.erase(0);
    return reached;
}

} // namespace

void add_bodies(const std::vector<const Body*>& bodies, Facts& facts) {
    std::unordered_set<Digest> named;
    for (const Body* const body : bodies) {
        for (std::size_t i = 0; body->is_projects && i < body->callees.size(); ++i) {
            named.insert(body->callees[i].first);
        }
    }
    const std::unordered_set<Digest> assembled =
        reached_from(bodies, [](const Body& body) { return body.kernel.has_value(); }, CallKind::runs);
    const std::unordered_set<Digest> compiled = reached_from(
        bodies, [](const Body& body) { return body.kernel || (body.is_for_device && body.is_always_emitted); },
        CallKind::optimised_away);
    const std::unordered_set<Digest> used = reached_from(
        bodies, [](const Body& body) { return body.kernel || body.is_always_emitted; }, CallKind::optimised_away);
    const std::unordered_set<Digest> used_by_host = reached_from(
        bodies, [](const Body& body) { return !body.takes_callers_sides && !body.is_for_device_alone; }, CallKind::held,
        [](const Body& body) { return body.takes_callers_sides; });
    for (const Body* const body : bodies) {
        llvm::append_range(facts.uses, body->uses);
        llvm::append_range(facts.resolved_calls, body->resolved_calls);
        llvm::append_range(facts.sdk_variables, body->sdk_variables);
        facts.measured_records.insert(body->measured_records.begin(), body->measured_records.end());
        facts.called_on_device.insert(body->called_on_device.begin(), body->called_on_device.end());
        facts.declared_names.insert(body->declared_names.begin(), body->declared_names.end());
        for (SideFault fault : body->side_faults) {
            fault.is_compiled = fault.crossing == Crossing::variable
                                    ? used.contains(body->function)
                                    : fault.crossing != Crossing::call || fault.caller == Side::host ||
                                          compiled.contains(body->function);
            if (!used_by_host.contains(fault.through)) {
                facts.side_faults.push_back(std::move(fault));
            }
        }
        if (body->kernel) {
            facts.kernels.push_back(*body->kernel);
        }
        if (assembled.contains(body->function)) {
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
