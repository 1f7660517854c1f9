#include "commands/project/header_index.h"

#include "base/syntax/text.h"
#include "commands/compdb/file_kind.h"

#include <algorithm>

namespace gpucompat {
namespace {

constexpr int max_spelling_depth = 10;

/// The innermost folder around `file` that holds one of `folders`.
std::string_view scope_of(std::string_view file, const std::vector<std::string_view>& folders) {
    std::string_view scope = folder_above(file);
    for (; !scope.empty(); scope = folder_above(scope)) {
        const auto first = std::ranges::lower_bound(folders, scope);
        if (first != folders.end() && first->starts_with(scope)) {
            break;
        }
    }
    return scope;
}

/// Lower is likelier to be on a real search path.
std::ptrdiff_t remoteness(std::string_view path_from_scope) {
    const bool is_include = path_from_scope.ends_with("include/") || path_from_scope.ends_with("inc/");
    const bool is_stand_in =
        std::ranges::any_of(std::initializer_list<std::string_view>{"test", "mock", "stub", "example"},
                            [&](std::string_view word) { return contains(path_from_scope, word); });
    return 2 * std::ranges::count(path_from_scope, '/') - (is_include ? 1 : 0) + (is_stand_in ? 8 : 0);
}

} // namespace

HeaderIndex::HeaderIndex(std::set<std::string> files, const HeaderFamily& family_of) : files_(std::move(files)) {
    for (const std::string_view file : files_) {
        std::string_view folder = folder_above(file);
        for (int depth = 0; depth < max_spelling_depth && !folder.empty(); ++depth, folder = folder_above(folder)) {
            const std::string_view spelled = file.substr(folder.size());
            by_spelling_[spelled].folders.push_back(folder);
            if (depth < 2 && is_header(file) && is_standard_header(spelled)) {
                standard_shadows_.insert(folder);
            } else if (depth < 2 && is_header(file) && family_of(spelled)) {
                sdk_shadows_.insert(folder);
            }
        }
    }
    for (auto& [spelled, matches] : by_spelling_) {
        std::ranges::sort(matches.folders);
    }
}

std::size_t HeaderIndex::count(std::string_view spelled) const {
    const auto found = by_spelling_.find(spelled);
    return found == by_spelling_.end() ? 0 : found->second.folders.size();
}

std::string_view HeaderIndex::folder_for(std::string_view spelled, std::string_view includer, std::string_view unit) {
    const auto found = by_spelling_.find(spelled);
    if (found == by_spelling_.end()) {
        return {};
    }
    auto& [folders, best] = found->second;
    std::string_view scope = scope_of(includer, folders);
    if (const std::string_view own = scope_of(unit, folders); own.starts_with(scope)) {
        scope = own;
    }
    auto folder = std::ranges::lower_bound(folders, scope);
    const auto [choice, is_new] = best.try_emplace(folder->substr(0, scope.size()), *folder);
    for (; is_new && folder != folders.end() && folder->starts_with(scope); ++folder) {
        if (remoteness(folder->substr(scope.size())) < remoteness(choice->second.substr(scope.size()))) {
            choice->second = *folder;
        }
    }
    return choice->second;
}

} // namespace gpucompat
