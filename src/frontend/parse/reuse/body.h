#pragma once

#include "frontend/facts/facts.h"
#include "frontend/parse/reuse/digest.h"

#include <deque>
#include <unordered_map>
#include <unordered_set>

namespace gpucompat {

/// The files from outside the project that declare something which code uses. One of them must have been included.
using NeededFiles = std::vector<Digest>;

/// How code comes to a function.
enum class CallKind {
    runs,
    optimised_away, ///< A constant condition skips it, so it is compiled, but ptxas does not see it.
    named,          ///< As in sizeof, or in a template that is yet to be instantiated.
    held,           ///< It is defined there, as a lambda is.
};

/// What the definition or the instance of one function shows. Of one from outside the project there are only `callees`.
struct Body {
    Digest function = 0; ///< 0 for a template, and for the code outside functions.
    bool is_projects = false;
    bool comes_with_user = false; ///< It has a body only because another uses it or holds it.
    bool is_held = false;
    bool asks_for_instance = false; ///< For one that is made at the end of the unit.
    bool is_always_emitted = false;
    bool is_for_device = false;
    bool is_for_device_alone = false;
    bool takes_callers_sides = false; ///< The compiler writes it.
    std::optional<Kernel> kernel;

    std::vector<std::pair<Digest, CallKind>> callees;
    std::vector<NeededFiles> needs;
    std::vector<Use> uses;
    std::vector<Use> resolved_calls;
    std::vector<Use> undefined_kernels;
    std::vector<SideFault> side_faults;
    std::vector<std::string> called_on_device;
    std::vector<SdkVariable> sdk_variables;
    std::vector<std::string> measured_records;
    std::vector<InlinePtx> inline_ptx;
    std::vector<std::string> declared_names;

    std::vector<const Body*> brought; ///< Those of `callees` that come with their user, once it is remembered.
};

/// Adds what the bodies of one parse show, given which of them nvcc compiles and which ptxas sees.
void add_bodies(const std::vector<const Body*>& bodies, Facts& facts);

/// The bodies in which earlier parses found nothing wrong, each under the digest of all that it depends on.
struct BodyMemory {
    std::deque<std::deque<Body>> bodies;
    std::unordered_map<Digest, const Body*> by_digest;
};

} // namespace gpucompat
