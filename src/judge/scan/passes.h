#pragma once

#include "frontend/parse/precompile/layers.h"
#include "frontend/parse/reuse/body.h"
#include "judge/analysis/judge.h"
#include "judge/scan/targets.h"
#include "judge/sharing/likeness.h"

#include <memory>

namespace gpucompat {

/// What makes one parse of a worker's quicker for those before it.
struct Shortcuts {
    HeaderDemand demand;
    LayerStore store;
    BodyMemory memory;
    std::string misled;
};

/// What a worker needs to parse one unit.
struct Workspace {
    const Rules& rules;
    const Targets& targets;
    Sources& sources;
    const Overlay& parser_overlay; ///< That of `sources`, with the spellings that only nvcc takes put into clang's.
    IncludeGraph& includes;
    std::filesystem::path root;
    Unit unit;
    Role role = Role::source;
    Shortcuts* shortcuts = nullptr; ///< Null where each parse must be a plain one.
    bool is_only_warned = false; ///< The build does not compile it so, and an error that nothing explains is dropped.
    bool may_amend = false;      ///< Whether the unit's flags are a guess that a parse may still improve.
};

/// One parse, with what is derived from it. Its parts refer to each other, so it does not move.
class Pass {
public:
    /// `architecture` is empty for the host pass. Throws `Error`.
    Pass(const Workspace& workspace, const HeaderSet& headers, const std::string& architecture,
         const std::vector<SourceOffset>& questions = {});

    const HeaderSet headers;
    const Facts facts;
    const Context context;
    const Guards guards;
    const UnitParse parsed;

    const Footprint& footprint() const;

    /// Two releases with equal images get the same verdict from this pass.
    std::uint64_t image_on(Release release) const;

    /// The architecture of this pass on another release, whose compiler may have another default.
    std::string architecture_on(Release release) const;

    /// The architectures for which the release's compiler reads the code as this pass does.
    DeviceTarget device_target(Release release) const;

private:
    const Workspace& workspace_;
    mutable std::optional<Footprint> footprint_;
    mutable std::optional<Likeness> likeness_;
};

using Passes = std::vector<std::unique_ptr<Pass>>;

/// The passes that the unit needs: one, and another for each side or architecture that its code can tell from those.
Passes run_passes(const Workspace& workspace, const HeaderSet& headers);

/// Parses the unit against other releases, and turns each open error into a finding whose line builds on one of them:
/// the difference between the two releases accounts for it. Past a missing header it goes by the passes that
/// are `made` anyway. Those that it makes are kept in `witnesses`, for the unit's other passes.
void seek_witnesses(const Workspace& workspace, const Pass& pass, const Passes& made, Passes& witnesses,
                    Judgement& judgement);

} // namespace gpucompat
