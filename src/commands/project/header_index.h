#pragma once

#include "commands/project/include_search.h"
#include "commands/project/project.h"

#include <unordered_map>

namespace gpucompat {

/// The project's files by each way in which an #include could spell them. Folders end in a slash.
class HeaderIndex {
public:
    HeaderIndex(std::set<std::string> files, const HeaderFamily& family_of);
    HeaderIndex(const HeaderIndex&) = delete;
    HeaderIndex& operator=(const HeaderIndex&) = delete;

    std::size_t count(std::string_view spelled) const;

    /// The folder in which to find `spelled`: that of the match nearest to `includer`, and among equals to `unit`.
    /// Empty if nothing matches.
    std::string_view folder_for(std::string_view spelled, std::string_view includer, std::string_view unit);

    bool holds_standard_name(std::string_view folder) const { return standard_shadows_.contains(folder); }
    bool holds_sdk_name(std::string_view folder) const { return sdk_shadows_.contains(folder); }

private:
    struct Matches {
        std::vector<std::string_view> folders;                       ///< Sorted.
        std::unordered_map<std::string_view, std::string_view> best; ///< Under each folder that was asked about.
    };

    std::set<std::string> files_;
    std::unordered_map<std::string_view, Matches> by_spelling_;
    std::set<std::string_view> standard_shadows_;
    std::set<std::string_view> sdk_shadows_;
};

} // namespace gpucompat
