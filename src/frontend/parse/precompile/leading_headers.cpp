#include "frontend/parse/precompile/leading_headers.h"
#include "commands/compdb/file_kind.h"
#include "commands/project/dry_run.h"
#include "frontend/parse/invocation.h"
#include <algorithm>

namespace gpucompat {

namespace fs = std::filesystem;
namespace {

/// The #include that has nothing before it but comments and #pragma once, or `no_index`.
std::size_t opening_include(const SourceFile& file) {
    std::size_t token = 0;
    for (std::size_t i = 0; i < file.directives().size() && file.tokens()[token].directive == i; ++i) {
        const Directive& line = file.directives()[i];
        if (line.name != "pragma" || subject_of(file, line) != "once") {
            return line.name == "include" ? i : no_index;
        }
        token = line.end_token;
    }
    return no_index;
}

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

std::optional<OpeningHeader> as_opening(const Reach& reach, const DryRun::Include& include, Sources& sources) {
    const SourceFile* const file = sources.find(*include.from->path);
    const IncludeLine& line = *include.target->line;
    if (file == nullptr || opening_include(*file) != line.directive) {
        return std::nullopt;
    }
    const Directive& directive = file->directives()[line.directive];
    OpeningHeader header = {.subject = std::string(subject_of(*file, directive)),
                            .path = *reach.files[include.target->file].path,
                            .includer = file->path(),
                            .offset = directive.begin};
    // A link's own #includes are looked for beside the link.
    const fs::path beside = fs::path(file->path()).parent_path() / line.spelled;
    if (line.is_quoted && fs::weakly_canonical(beside) == header.path) {
        header.subject = '"' + (fs::weakly_canonical(beside.parent_path()) / beside.filename()).string() + '"';
    }
    return header;
}

} // namespace

LeadingHeaders leading_headers(const Unit& unit, IncludeGraph& includes, Sources& sources) {
    const Reach reach = includes.reach(unit, nullptr);
    LeadingHeaders found = {.has_standard = unit.language == Language::cuda || unit.language == Language::hip};
    std::vector<const ReachedFile*> chain = {&reach.files.front()}; // The opening files that are still being read.
    std::set<const ReachedFile*> foreign;
    bool is_opening = reach.forced.empty();
    bool has_ended = false;               // At another library's header, past which nothing is hoisted.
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
        if (const auto includer = std::ranges::find(chain, include.from); includer != chain.end()) {
            is_opening = is_opening && includer + 1 == chain.end();
            chain.erase(includer + 1, chain.end());
        }
        const std::optional<OpeningHeader> header =
            is_opening && is_own ? as_opening(reach, include, sources) : std::nullopt;
        is_opening = header.has_value();
        if (header) {
            found.opening.push_back(*header);
            chain.push_back(&reach.files[include.target->file]);
        } else if (!is_own && is_standard_header(spelled)) {
            found.has_standard = found.has_standard || !spelled.ends_with(".h");
        } else if (!is_own && !include.target->family) {
            has_ended = has_ended || include.target->file != no_index || is_installed(spelled);
            lacking = include.from;
        } else if (!is_own && !has_ended && std::ranges::count(found.sdk, spelled) == 0 &&
                   (unit.language != Language::cuda || spelled != implicit_cuda_header)) {
            found.sdk.push_back(spelled);
            for (std::size_t i = 0; i + 1 < chain.size(); ++i) {
                found.opening[i].sdk_headers = found.sdk.size();
            }
        }
    }
    return found;
}

} // namespace gpucompat
