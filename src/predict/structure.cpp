#include "predict/structure.h"

#include "io/digest.h"
#include "predict/projection.h"
#include "syntax/text.h"

#include <algorithm>

namespace gpucompat {
namespace {

bool is_structural(std::string_view line) {
    constexpr std::string_view starts[] = {R"({"kind":"if")",      R"({"kind":"else")",  R"({"kind":"endif")",
                                           R"({"kind":"include")", R"({"kind":"error")", R"({"kind":"warning")"};
    return line[2] == 'k' &&
           std::ranges::any_of(starts, [line](std::string_view start) { return line.starts_with(start); });
}

} // namespace

Conditions HeaderStructure::conditions_at(std::size_t line) const {
    const auto next = std::ranges::upper_bound(changes, line, {}, &std::pair<std::size_t, Conditions>::first);
    return next == changes.begin() ? Conditions() : std::prev(next)->second;
}

HeaderStructure structure_of(const History::Store& store, const StoredHeader& header, ReleaseMask release) {
    HeaderStructure structure;
    std::vector<Conditions> open(1);
    for (std::size_t line = 0; line < header.lines.size(); ++line) {
        if (!is_structural(header.lines[line]) || (header.entry(line).releases & release) == 0) {
            continue;
        }
        const StoredEntry& entry = header.entry(line);
        if (entry.kind == EntryKind::if_) {
            open.push_back({open.back().hash + hash_of(replaced(entry.text, " ", "")),
                            open.back().test_architecture || contains(entry.text, "__CUDA_ARCH")});
        } else if (entry.kind == EntryKind::else_) {
            open.back().hash = ~open.back().hash;
        } else if (entry.kind == EntryKind::endif) {
            open.pop_back();
        } else if (entry.kind != EntryKind::include) {
            structure.effects.insert(open.back().hash);
        } else if (const StoredHeader* const included = included_header(store, entry)) {
            structure.sdk_includes.push_back(included);
        } else {
            structure.effects.insert(hash_of(entry.text.substr(1, entry.text.size() - 2)));
        }
        structure.changes.emplace_back(line, open.back());
    }
    return structure;
}

} // namespace gpucompat
