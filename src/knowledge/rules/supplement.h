#pragma once

#include "gpucompat/release.h"

#include <span>
#include <string>
#include <vector>

namespace gpucompat {

enum class ChangeKind { added, removed, changed, deprecated };
std::span<const std::string_view> names_of(ChangeKind);

/// When a symbol or a header changed, where no headers at hand say so. The change came after `after` and no later
/// than `by`. On the releases strictly between the two, it is not known which form holds.
struct DatedFact {
    std::string symbol; ///< As in `Declaration::name`, or a header's path.
    ChangeKind change = ChangeKind::added;
    Release after;
    Release by;
    /// For `changed` and `removed`: the older form as a C declaration or #define line, where the history lacks it.
    std::string before;
    std::string header; ///< The header that held `before`, for a symbol that the history lacks altogether.
    std::string source;
    std::string component;
};

// What rules/supplement/ says.

/// The facts about `symbol` in `family`, oldest first.
std::vector<DatedFact> supplement_facts(Family family, std::string_view symbol);

/// All the facts of `family`.
std::vector<DatedFact> supplement_facts(Family family);

/// Whether the supplement lists every addition to `component` from `release` up to the oldest extracted release.
/// Then a name with no fact already existed on `release`; otherwise that is unknown.
bool is_supplement_complete(Release release, std::string_view component);

/// Whether it lists every removal from `component`, and every change, from the newest extracted release up to
/// `release`. Then a name with no fact is as it was; otherwise that is unknown.
bool is_supplement_complete_up_to(Release release, std::string_view component);

} // namespace gpucompat
