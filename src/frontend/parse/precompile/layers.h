#pragma once
#include "frontend/parse/parse.h"
#include "frontend/parse/precompile/demand.h"
#include "frontend/parse/precompile/stored_layer.h"
#include "knowledge/rules/history.h"

namespace gpucompat {

/// Where one unit's precompiled headers come from.
struct LayerSource {
    const Unit& unit;
    const HeaderDemand& demand;
    LeadingHeaders leading;
    const History& history;
    LayerStore& store;
    std::string& misled; ///< The last file that a layer misled, which it would on the other sides and releases too.
    bool is_extra_pass = false; ///< One that few units need.
};

/// What `parse` gives. It starts from the most precompiled headers that fit, and builds those that are in
/// demand. Any trouble with that leads to the plain parse. Throws `Error`.
Facts parse_sharing_headers(const LayerSource& source, const HeaderSet& headers, const ParseRequest& request);

} // namespace gpucompat
