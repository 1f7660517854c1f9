#include "commands/compdb/file_kind.h"
#include "commands/project/dry_run.h"
#include "frontend/parse/invocation.h"
#include "frontend/parse/precompile/demand.h"
#include <algorithm>

namespace gpucompat {
namespace {

/// Whether the #include finds a header on the build's own search path, and not among the system's libraries.
bool finds_own_header(const Unit& unit, const Reach& reach, const DryRun::Include& include) {
    if (include.target->file == no_index) {
        return false;
    }
    const std::string& path = *reach.files[include.target->file].path;
    return is_within(path, folder_above(*include.from->path)) ||
           std::ranges::none_of(unit.arguments, [&](const std::string& argument) {
               return (argument.starts_with("-isystem") || argument.starts_with("-idirafter") ||
                       argument.starts_with("-I/usr/")) &&
                      is_within(path, directory_searched_by(argument));
           });
}

/// In a folder that the compiler searches unasked.
bool is_installed(const std::string& spelled) {
    return std::ranges::any_of(searched_directories({}), [&](const std::string& folder) {
        std::error_code ignored;
        return fs::exists(fs::path(folder) / spelled, ignored);
    });
}

} // namespace

LeadingHeaders leading_headers(const Unit& unit, IncludeGraph& includes) {
    const Reach reach = includes.reach(unit, nullptr);
    LeadingHeaders found = {.has_standard = unit.language == Language::cuda || unit.language == Language::hip};
    std::set<const ReachedFile*> foreign;
    bool has_ended = false;
    const ReachedFile* lacking = nullptr; // The file that includes a header which is missing.
    for (const DryRun::Include& include : dry_run(unit, reach).includes) {
        const std::string& spelled = include.target->line->spelled;
        const bool is_own = !foreign.contains(include.from) && finds_own_header(unit, reach, include);
        if (!is_own && include.target->file != no_index) {
            foreign.insert(&reach.files[include.target->file]);
        }
        if (foreign.contains(include.from)) {
            continue;
        }
        // Code after a missing header is apt to fail, and an error before the SDK's headers rules out hoisting them.
        has_ended = has_ended || (lacking != nullptr && (is_own || include.from != lacking));
        if (is_own || (unit.language == Language::cuda && spelled == implicit_cuda_header)) {
            continue;
        }
        if (is_standard_header(spelled)) {
            found.has_standard = found.has_standard || !spelled.ends_with(".h");
        } else if (!include.target->family && include.target->file == no_index && !is_installed(spelled)) {
            lacking = include.from;
        } else if (!has_ended && std::ranges::count(found.ordered, spelled) == 0) {
            found.ordered.push_back(spelled);
        }
    }
    return found;
}

} // namespace gpucompat
