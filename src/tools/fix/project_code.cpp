#include "tools/fix/project_code.h"

#include "base/io/file.h"
#include "base/syntax/text.h"
#include "commands/compdb/file_kind.h"
#include "commands/project/file_tree.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpucompat::fix {
namespace {

bool reaches_sdk_unconditionally(const Reach& reach) {
    std::vector<std::size_t> certain = {0};
    for (std::size_t i = 0; i < certain.size(); ++i) {
        for (const ResolvedInclude& include : reach.files[certain[i]].includes) {
            if (include.line->is_conditional) {
                continue;
            }
            if (include.family) {
                return true;
            }
            if (include.file != no_index && std::ranges::count(certain, include.file) == 0) {
                certain.push_back(include.file);
            }
        }
    }
    return false;
}

} // namespace

const SourceFile* ProjectCode::source(const fs::path& name) {
    std::error_code error;
    const fs::path path = fs::weakly_canonical(report.root / name, error);
    return !error && is_within(path, report.root) ? sources_.find(path.string()) : nullptr;
}

const SourceFile& ProjectCode::source_or_new(const fs::path& name) {
    if (const SourceFile* const file = source(name)) {
        return *file;
    }
    const fs::path path = fs::weakly_canonical(report.root / name);
    if (fs::exists(path) || !is_within(path, report.root) || !fs::is_directory(path.parent_path())) {
        throw Error(fmt::format("cannot make the header {}: name a file in a folder of the project, under {}",
                                path.string(), report.root.string()));
    }
    return new_files_.try_emplace(path.string(), path.string(), "").first->second;
}

std::string ProjectCode::place_text(const SourceFile& file, std::size_t offset) const {
    return fmt::format("{}:{}", display_path(file.path(), report.root), file.line_of(offset));
}

const std::set<std::string>& ProjectCode::tree() {
    if (!tree_) {
        tree_ = list_files(report.root, {report.root}, is_includable).files;
        for (const auto& [path, text] : sources_.overlay()) {
            tree_->insert(path.string());
        }
    }
    return *tree_;
}

Reach ProjectCode::reach_of(const std::string& path) {
    if (!graph_) {
        const HeaderFamily family_of = [this](std::string_view header) { return history.family_of_header(header); };
        index_.emplace(tree(), family_of);
        graph_.emplace(family_of, report.root, sources_.overlay());
    }
    return graph_->reach({.file = path}, &*index_);
}

const ProjectCode::Outlook& ProjectCode::outlook_of(const SourceFile& file) {
    const auto [slot, is_new] = outlooks_.try_emplace(&file);
    if (is_new) {
        const Reach reach = reach_of(file.path());
        slot->second.included = {&file};
        for (const ReachedFile& reached : reach.files) {
            if (const SourceFile* const header = source(*reached.path); header != nullptr && header != &file) {
                slot->second.included.push_back(header);
            }
        }
        slot->second.always_has_sdk =
            source_language(file.path()) == Language::cuda || reaches_sdk_unconditionally(reach);
    }
    return slot->second;
}

const SourceFiles& ProjectCode::includers_of(const SourceFile& file) {
    const auto [slot, is_new] = includers_.try_emplace(&file, SourceFiles{&file});
    SourceFiles& found = slot->second;
    for (std::size_t i = 0; is_new && i < found.size(); ++i) {
        const SourceFile* const header = found[i];
        for (const std::string& path : files_holding(fs::path(header->path()).filename().string())) {
            const SourceFile* const other = source(path);
            if (other != nullptr && std::ranges::count(found, other) == 0 &&
                std::ranges::count(included_by(*other), header) > 0) {
                found.push_back(other);
            }
        }
    }
    return found;
}

const SourceFiles& ProjectCode::compiled_with(const SourceFile& file) {
    const auto [slot, is_new] = companions_.try_emplace(&file);
    if (is_new) {
        std::set<const SourceFile*> seen;
        for (const SourceFile* const includer : includers_of(file)) {
            std::ranges::copy_if(included_by(*includer), std::back_inserter(slot->second),
                                 [&](const SourceFile* other) { return seen.insert(other).second; });
        }
    }
    return slot->second;
}

bool ProjectCode::is_built_without_sdk(const SourceFile& file) {
    return std::ranges::any_of(includers_of(file), [&](const SourceFile* includer) {
        return source_language(includer->path()) && !always_has_sdk(*includer);
    });
}

const ProjectCode::Names& ProjectCode::names_of(const SourceFile& file) {
    const auto [slot, is_new] = names_.try_emplace(&file);
    for (std::size_t i = 0; is_new && i < file.directives().size(); ++i) {
        if (file.directives()[i].name == "define") {
            slot->second.macros.emplace(subject_of(file, file.directives()[i]), i);
        }
    }
    for (std::size_t i = 0; is_new && i < file.tokens().size(); ++i) {
        const Token& token = file.tokens()[i];
        if (token.directive != no_index) {
            continue;
        }
        const bool is_transparent = is_one_of(file.spelling(i - 2), {"extern", "enum"}) ||
                                    is_one_of(file.spelling(i - 1), {"namespace", "enum", "*"}) ||
                                    file.spelling(i + 1) == "*";
        if (is_one_of(token.text, {"(", "[", "{"}) && !is_transparent && file.matching_bracket(i) != no_index) {
            i = file.matching_bracket(i);
        } else if (token.kind == TokenKind::identifier) {
            slot->second.globals.insert(token.text);
        }
    }
    return slot->second;
}

std::vector<DirectiveRef> ProjectCode::definitions(const SourceFile& file, std::string_view name) {
    std::vector<DirectiveRef> found;
    for (const SourceFile* const other : compiled_with(file)) {
        for (auto [at, end] = names_of(*other).macros.equal_range(name); at != end; ++at) {
            found.push_back({other, at->second});
        }
    }
    return found;
}

bool ProjectCode::has_global(const SourceFile& file, std::string_view name) {
    return std::ranges::any_of(compiled_with(file),
                               [&](const SourceFile* other) { return names_of(*other).globals.contains(name); });
}

bool ProjectCode::any_use(const SourceFile& file, std::string_view name,
                          const std::function<bool(const SourceFile&, std::size_t)>& test) {
    for (const SourceFile* const other : compiled_with(file)) {
        for (std::size_t i = 0; i < other->tokens().size(); ++i) {
            if (other->spelling(i) == name && test(*other, i)) {
                return true;
            }
        }
    }
    return false;
}

std::vector<std::string> ProjectCode::files_holding(std::string_view text) {
    for (const std::string& path : texts_.empty() ? tree() : std::set<std::string>()) {
        const auto replacement = sources_.overlay().find(path);
        try {
            texts_[path] = replacement != sources_.overlay().end() ? replacement->second : read_file(path);
        } catch (const Error&) {
            texts_[path] = "";
        }
    }
    const auto [slot, is_new] = holders_.try_emplace(std::string(text));
    for (auto file = texts_.begin(); is_new && file != texts_.end(); ++file) {
        if (contains(file->second, text)) {
            slot->second.push_back(file->first);
        }
    }
    return slot->second;
}

DescribedBuilds& ProjectCode::builds() {
    if (!builds_) {
        const ScanOptions whole_tree = {.paths = {report.root}, .overlay = sources_.overlay()};
        builds_.emplace(whole_tree, report.root, history.catalog);
    }
    return *builds_;
}

std::vector<const BuildCommand*> ProjectCode::build_commands(Release release) {
    std::vector<const BuildCommand*> commands;
    for (const DescribedBuild& build : builds().read(release.family, release)) {
        for (const BuildCommand& command : build.commands) {
            commands.push_back(&command);
        }
    }
    return commands;
}

SourceFiles ProjectCode::build_files() {
    std::set<fs::path> paths;
    for (const DescribedBuild& build : builds().read(Family::cuda)) {
        paths.insert(build.files.begin(), build.files.end());
    }
    SourceFiles files;
    for (const fs::path& path : paths) {
        if (const SourceFile* const file = source(path)) {
            files.push_back(file);
        }
    }
    return files;
}

const std::vector<Declaration>& ProjectCode::sdk_declarations(std::string_view name) {
    const auto [slot, is_new] = declarations_.try_emplace(std::string(name));
    if (is_new) {
        slot->second = history.declarations(name);
    }
    return slot->second;
}

} // namespace gpucompat::fix
