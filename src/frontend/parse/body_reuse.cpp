#include "frontend/parse/body_reuse.h"

#include "frontend/parse/names.h"

#include <clang/Sema/Sema.h>

namespace gpucompat {
namespace {

bool asks_for_instance(const Body& body, std::unordered_set<const Body*>& seen) {
    return seen.insert(&body).second &&
           (body.asks_for_instance ||
            std::ranges::any_of(body.brought, [&](const Body* other) { return asks_for_instance(*other, seen); }));
}

} // namespace

bool BodyReuse::skips(const clang::FunctionDecl& function, Digest digest) {
    const auto found = memory_.by_digest.find(definitions_[&function] = mix(digest, settings_));
    if (!may_spare || found == memory_.by_digest.end()) {
        return false;
    }
    spared_.emplace_back(found->second, function.getLocation());
    return true;
}

std::optional<Digest> BodyReuse::key_of(const clang::FunctionDecl& instance) {
    if (!instance.isTemplateInstantiation() || is_needed_at_once(instance)) {
        return std::nullopt;
    }
    const Identities::Identity identity = identities_.of(instance);
    return identity.is_local
               ? std::nullopt
               : std::optional(mix(mix(identity.id, identity.depends_on), mix(settings_, names_[any_operand].so_far)));
}

bool BodyReuse::spares(const clang::FunctionDecl& instance) {
    const std::optional<Digest> key = may_spare ? key_of(instance) : std::nullopt;
    const auto found = key ? memory_.by_digest.find(*key) : memory_.by_digest.end();
    if (found == memory_.by_digest.end()) {
        return false;
    }
    spared_.emplace_back(found->second, clang::SourceLocation());
    return true;
}

/// HIP's compiler holds back the errors of a function for both sides until it sees that code which is emitted comes to
/// it. It cannot see that through a body that was spared.
std::unordered_set<Digest>
BodyReuse::leading_to_deferred_errors(const std::unordered_map<Digest, const Body*>& bodies) {
    std::unordered_set<Digest> found;
    for (const auto& [function, deferred] : compiler_.getSema().DeviceDeferredDiags) {
        const auto is_error = [this](const clang::PartialDiagnosticAt& each) {
            return compiler_.getDiagnostics().getDiagnosticLevel(each.second.getDiagID(), each.first) >=
                   clang::DiagnosticsEngine::Error;
        };
        if (compiler_.getLangOpts().HIP && !function->isDependentContext() && std::ranges::any_of(deferred, is_error)) {
            found.insert(identities_.of(*function).id);
        }
    }
    for (std::size_t known = 0; known != found.size();) {
        known = found.size();
        for (const auto& [function, body] : bodies) {
            if (std::ranges::any_of(body->callees, [&](const auto& callee) { return found.contains(callee.first); })) {
                found.insert(function);
            }
        }
    }
    return found;
}

void BodyReuse::remember(References& references, const Diagnostics& diagnostics,
                         const std::unordered_map<Digest, const Body*>& bodies,
                         const std::unordered_set<Digest>& unsettled) {
    std::set<const clang::DeclContext*> faulty;
    for (const Diagnostics::Kept& entry : diagnostics.kept) {
        // An instance is made once, so its other users would seem to be free of its fault.
        if (entry.is_in_instance) {
            return;
        }
        for (const clang::DeclContext* scope = entry.scope; scope != nullptr; scope = scope->getLexicalParent()) {
            faulty.insert(scope);
        }
    }
    for (std::size_t i = 1; i < references.bodies.size(); ++i) {
        Body& body = references.bodies[i];
        for (const auto& [callee, reach] : body.callees) {
            if (const auto found = bodies.find(callee); found != bodies.end() && found->second->comes_with_user) {
                body.brought.push_back(found->second);
            }
        }
    }
    for (std::size_t i = 1; i < references.bodies.size(); ++i) {
        const Body& body = references.bodies[i];
        const clang::FunctionDecl& function = *references.functions[i];
        const auto own = definitions_.find(&function);
        std::unordered_set<const Body*> seen;
        const std::optional<Digest> key = own == definitions_.end()       ? key_of(function)
                                          : asks_for_instance(body, seen) ? std::nullopt
                                                                          : std::optional(own->second);
        if (key && !faulty.contains(&function) && !unsettled.contains(body.function)) {
            memory_.by_digest.emplace(*key, &body);
        }
    }
}

std::optional<BodyReuse::Spared> BodyReuse::finish(References& references, const Diagnostics& diagnostics) {
    // What seems unused or undefined may only be so for want of the bodies.
    const bool may_be_misled = std::ranges::any_of(diagnostics.kept, [](const Diagnostics::Kept& entry) {
        return entry.is_from_warning && entry.fact.is_error && entry.fact.meaning == Meaning::other;
    });
    if (may_be_misled && !spared_.empty()) {
        return std::nullopt;
    }
    std::unordered_map<Digest, const Body*> bodies;
    for (const Body& body : references.bodies) {
        bodies.emplace(body.function, &body);
    }
    Spared all;
    // The list grows as it is read.
    for (std::size_t i = 0; i < spared_.size(); ++i) { // NOLINT(modernize-loop-convert)
        const Body* const body = spared_[i].first;
        if (bodies.emplace(body->function, body).second) {
            all.push_back(spared_[i]);
            for (const Body* const brought : body->brought) {
                spared_.emplace_back(brought, brought->is_held ? all.back().second : clang::SourceLocation());
            }
        }
    }
    bodies.erase(0);
    const std::unordered_set<Digest> unsettled = leading_to_deferred_errors(bodies);
    if (std::ranges::any_of(all, [&](const auto& each) { return unsettled.contains(each.first->function); })) {
        return std::nullopt;
    }
    if (may_remember) {
        remember(references, diagnostics, bodies, unsettled);
    }
    return all;
}

} // namespace gpucompat
