#pragma once

#include "base/io/drafts.h"
#include "knowledge/rules/rules.h"
#include "machine/sdk/toolkit.h"

namespace gpucompat {

/// Whether the history reaches up to `release`.
bool can_predict(const History& history, Release release);

/// The headers that the toolkit's release has, the history can write, and this installation lacks, save for those
/// of the components that are `left_out`.
std::set<std::string> headers_lacking_in(const Toolkit& toolkit, const History& history,
                                         const std::set<std::string>& left_out = {});

/// The components whose headers need not be written: the large ones of which none is `included`, and those that one of
/// the `real` include folders holds.
std::set<std::string> needless_components(Family family, const std::set<std::string>& included,
                                          const std::vector<std::filesystem::path>& real);

struct HeaderOrder {
    Release release;
    /// Include folders for the headers that the history cannot write. The first that has one lends it.
    std::vector<std::filesystem::path> lenders;
    const std::set<std::string>* only = nullptr; ///< If set, no other header is written.
    std::set<std::string> left_out;              ///< The components whose headers are not written.
};

/// An include folder under `parent`, with the headers that the history can write and links to the rest. One that is
/// there already is used again.
std::filesystem::path generated_include_directory(const Rules& rules, const HeaderOrder& order,
                                                  const std::filesystem::path& parent, const Drafts& drafts);

} // namespace gpucompat
