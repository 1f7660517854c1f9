#pragma once
#include "io/drafts.h"
#include "parse/parse.h"
#include "parse/precompile/demand.h"
#include "rules/history.h"

namespace gpucompat {

/// Every unit has a first pass. Which of them need another is not known beforehand.
enum class PassOrder { first, later };

/// Where one unit's precompiled headers come from.
struct LayerSource {
    const Unit& unit;
    const HeaderDemand& demand;
    LeadingHeaders leading;
    Sources& sources;
    const History& history;
    const std::filesystem::path& root;
    const std::filesystem::path& folder; ///< Where they are kept.
    const Drafts& drafts;
};

/// What `parse` gives. It starts from the most precompiled headers that fit, and builds those that are in
/// demand. Any trouble with that leads to the plain parse. Throws `Error`.
/// No function body is skipped, not even in the SDK's headers: a template's body can break between releases.
Facts parse_sharing_headers(const LayerSource& source, const HeaderSet& headers, const ParseRequest& request,
                            PassOrder order);

} // namespace gpucompat
