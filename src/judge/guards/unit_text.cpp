#include "judge/guards/unit_text.h"
#include "commands/project/include_search.h"

#include <algorithm>

namespace gpucompat {
namespace fs = std::filesystem;

UnitText::UnitText(const Context& context) : context_(context) {
    for (const Inclusion& inclusion : context.facts.inclusions) {
        inclusions_[{inclusion.at.file, inclusion.at.offset}].push_back(&inclusion);
        ++times_included_[inclusion.resolved];
        if (inclusion.owner != Owner::system && inclusion.resolved.ends_with("/" + inclusion.spelled)) {
            (inclusion.owner == Owner::project ? project_folders_ : sdk_folders_)
                .insert(inclusion.resolved.substr(0, inclusion.resolved.size() - inclusion.spelled.size() - 1));
        }
    }
}

const Macro& UnitText::macro(DirectiveRef line) {
    const auto [entry, is_new] = project_macros_.try_emplace(line);
    if (is_new) {
        entry->second = macro_of(*line.file, line.directive());
    }
    return entry->second;
}

const Macro& UnitText::macro(std::string_view rest) {
    auto entry = outside_macros_.find(rest);
    if (entry == outside_macros_.end()) {
        entry = outside_macros_.try_emplace(std::string(rest)).first;
        entry->second = parse_macro(entry->first);
    }
    return entry->second;
}

std::span<const Inclusion* const> UnitText::inclusions_at(DirectiveRef line) const {
    const auto found = inclusions_.find({line.file->path(), line.directive().begin});
    return found == inclusions_.end() ? std::span<const Inclusion* const>() : found->second;
}

const SourceFile* UnitText::guess_header(DirectiveRef line) {
    const auto [entry, is_new] = guessed_headers_.try_emplace(line);
    const std::string_view spelled = line.header();
    if (!is_new || spelled.empty()) {
        return entry->second;
    }
    std::vector<std::string> folders = folders_around(line.file->path(), context_.root);
    folders.insert(folders.begin(), project_folders_.begin(), project_folders_.end());
    if (line.subject().starts_with('"')) {
        folders.emplace(folders.begin(), folder_above(line.file->path()));
    }
    return entry->second = header_in(folders, spelled);
}

const SourceFile* UnitText::sdk_header(std::string_view spelled) const {
    return header_in({sdk_folders_.begin(), sdk_folders_.end()}, spelled);
}

const SourceFile* UnitText::header_in(const std::vector<std::string>& folders, std::string_view spelled) const {
    const auto source_at = [this](const fs::path& path) { return context_.sources.find(path.lexically_normal()); };
    const std::optional<std::string> path = find_header(spelled, folders, source_at);
    return path ? source_at(*path) : nullptr;
}

bool UnitText::was_taken(DirectiveRef branch) {
    const auto skipped = context_.facts.project_files.find(branch.file->path());
    if (skipped == context_.facts.project_files.end()) {
        return false;
    }
    // A range reaches into the directive that ends it, so only one that covers the whole branch skips it.
    const DirectiveRef end = {branch.file, outline(*branch.file).end_of(branch.index)};
    const std::size_t last =
        end.index < branch.file->directives().size() ? end.directive().begin : branch.directive().end;
    const auto range = std::ranges::upper_bound(skipped->second, last, {}, &ByteRange::end);
    return range == skipped->second.end() || range->begin > branch.directive().begin;
}

} // namespace gpucompat
