#include "gpucompat/error.h"
#include "knowledge/rules/catalog.h"
#include "knowledge/rules/release_range.h"

#include <cstdlib>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace gpucompat;
    static const Catalog catalog;
    const std::string text(data, data + size);
    const ReleaseSet& known = catalog.releases(Family::cuda);
    const std::optional<ReleaseSet> selected = select_releases(text, known);
    if (selected && !selected->empty() && select_releases(format_releases(*selected, known), known) != selected) {
        std::abort();
    }
    try {
        catalog.parse_targets(text);
    } catch (const Error&) {
        return 0;
    }
    return 0;
}
