#include "commands/project/project.h"

#include "base/io/file.h"
#include "commands/compdb/command_line.h"
#include "commands/compdb/compiler_program.h"
#include "commands/compdb/database.h"
#include "commands/compdb/file_kind.h"
#include "commands/project/file_tree.h"
#include "commands/project/header_template.h"
#include "commands/project/ignore_rules.h"
#include "commands/project/inference.h"
#include "commands/project/recorded_commands.h"
#include "machine/sdk/folders.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <unordered_set>
#include <utility>

namespace gpucompat {
namespace {

bool is_folder(const fs::path& path) {
    std::error_code ignored;
    return fs::is_directory(path, ignored);
}

void sort_and_merge(std::vector<Unit>& units) {
    // Commands that parse alike may still link otherwise, or hold other values that a release refuses.
    std::map<std::tuple<std::string, Linkage, std::vector<FlagValue>>, Unit> distinct;
    for (Unit& unit : std::exchange(units, {})) {
        distinct.try_emplace({identity_of(unit), unit.linkage, unit.values}, std::move(unit));
    }
    std::ranges::move(std::views::values(distinct), std::back_inserter(units));
}

class Loader {
public:
    Loader(const ScanOptions& options, const HeaderFamily& family_of)
        : options_(options), family_of_(family_of), project_{.root = project_root(options.paths)},
          excluded_(project_.root, options.exclude), translator_(project_.root) {
        for (const fs::path& path : options.paths.empty() ? std::vector<fs::path>{"."} : options.paths) {
            if (!is_present(path)) {
                throw Error(fmt::format("{} does not exist; name a source file or a folder to scan", path.string()));
            }
            if (is_folder(path)) {
                folders_.push_back(resolved(path));
            } else {
                named_files_.insert(resolved(path));
            }
        }
        const fs::path here = fs::current_path();
        extra_ = translator_.translate(expand_response_files(options.flags, here), Compiler::gcc, here);
        project_.given = extra_;
        count_toolkits(extra_.toolkits);
    }

    Project run() {
        read_commands();
        return load();
    }

    /// With the commands that it has read or is given, if any.
    Project load(const RecordedCommands* recorded = nullptr) {
        recorded_ = recorded;
        list_tree();
        Overlay overlay = options_.overlay;
        overlay.insert(project_.filled_templates.begin(), project_.filled_templates.end());
        project_.includes = std::make_shared<IncludeGraph>(family_of_, project_.root, std::move(overlay));
        for (const CompileCommand& command : commands_) {
            if (is_scanned(command.file)) {
                add_command(command);
            }
        }
        for (const RecordedCommand& command :
             recorded_ != nullptr ? std::span(recorded_->commands) : std::span<const RecordedCommand>()) {
            add_recorded(command);
        }
        add_unlisted_files();
        finish();
        return std::move(project_);
    }

private:
    bool is_named(const fs::path& file) const { return named_files_.contains(file); }

    bool is_configured() const { return project_.database || recorded_ != nullptr; }

    bool is_scanned(const fs::path& file) const {
        return (is_named(file) ||
                std::ranges::any_of(folders_, [&](const fs::path& f) { return is_within(file, f); })) &&
               !excluded_.ignores_with_parents(file.native());
    }

    void count_toolkits(const std::vector<fs::path>& roots) {
        for (const fs::path& root : std::set(roots.begin(), roots.end())) {
            ++toolkit_uses_[root];
        }
    }

    void read_commands() {
        const fs::path first = options_.paths.empty() ? fs::current_path() : resolved(options_.paths[0]);
        const std::optional<fs::path> path = find_database(options_.build_directory, project_.root, first);
        commands_ = path ? read_database(*path) : std::vector<CompileCommand>();
        // One that was only found, and builds another part of the tree, says nothing about these folders.
        const auto is_under_root = [this](const fs::path& file) { return is_within(file, project_.root); };
        const auto is_outside = [this](const CompileCommand& command) { return !is_scanned(command.file); };
        if (!options_.build_directory && named_files_.empty() && std::ranges::all_of(commands_, is_outside) &&
            std::ranges::any_of(commands_, is_under_root, &CompileCommand::file)) {
            commands_.clear();
        }
        if (commands_.empty()) {
            return;
        }
        project_.database = path;
        const auto is_here = [this](const CompileCommand& command) {
            return (is_within(command.file, project_.root) || is_scanned(command.file) || folders_.empty()) &&
                   is_present(command.file);
        };
        if (std::ranges::none_of(commands_, is_here)) {
            throw Error(fmt::format("{} lists no file that exists under {} (its first is {}), so it is stale or was "
                                    "written for another checkout; configure the build again here, or {} to have the "
                                    "flags inferred",
                                    path->string(), project_.root.string(), commands_[0].file.string(),
                                    options_.build_directory ? "leave out -p" : "delete it"));
        }
    }

    void list_tree() {
        std::vector<fs::path> starts = folders_;
        starts.insert(starts.begin(), project_.root);
        tree_ = list_files(project_.root, starts,
                           [](std::string_view path) { return is_includable(path) || template_output(path); });
        std::set<std::string> includable = tree_.files;
        const Definitions definitions = definitions_in(extra_.arguments);
        // With a database the build has been configured, and a filled template could hide the real header.
        for (const std::string& file : is_configured() ? std::set<std::string>() : tree_.files) {
            const std::optional<std::string> output = template_output(file);
            try {
                if (output && includable.insert(*output).second && !is_present(*output)) {
                    project_.filled_templates[*output] = fill_template(read_file(file), definitions);
                    template_of_[*output] = file;
                }
            } catch (const Error& error) {
                skip(file, error.what());
            }
        }
        project_.index = std::make_shared<HeaderIndex>(std::move(includable), family_of_);
    }

    void skip(const fs::path& file, std::string reason) {
        if (is_scanned(file) && (!options_.affected_by || options_.affected_by->contains(file))) {
            project_.skipped.push_back({file, std::move(reason)});
        }
    }

    /// Whether the file's units belong in the result. Notes why not, if it cannot be read.
    bool admits(const fs::path& file, const Reach& reach) {
        if (!reach.problem.empty()) {
            skip(file, reach.problem);
            return false;
        }
        for (const ReachedFile& reached : reach.files) {
            if (!reached.outline->parser_text.empty() && is_within(*reached.path, project_.root)) {
                project_.parser_text.try_emplace(*reached.path, reached.outline->parser_text);
            }
        }
        const auto has_changed = [this](const ReachedFile& reached) {
            const auto source = template_of_.find(*reached.path);
            return options_.affected_by->contains(source == template_of_.end() ? *reached.path : source->second);
        };
        return !options_.affected_by || std::ranges::any_of(reach.files, has_changed);
    }

    /// Headers take the language of their includers. One that both C and CUDA include may hold code for either.
    void note_included(Language includer, const Reach& reach) {
        for (std::size_t i = 1; i < reach.files.size(); ++i) {
            Language& language = included_as_.try_emplace(reach.files[i].path, includer).first->second;
            language = std::max(language, includer);
        }
        optional_sources_.insert(reach.optional_sources.begin(), reach.optional_sources.end());
    }

    Flags flags_of(const CompileCommand& command) {
        return translator_.translate(expand_response_files(command.words, command.directory), command.compiler,
                                     command.directory);
    }

    void add_command(const CompileCommand& command) {
        listed_.insert(command.file);
        if (!command.problem.empty()) {
            const Language language = source_language(command.file.native()).value();
            const Unit unit = make_unit(command.file, language, Compiler::gcc, {}, extra_);
            if (!families_of(language, project_.includes->reach(unit, project_.index.get())).empty()) {
                skip(command.file, command.problem + "; record the compiler's own commands with `bear` or --build");
            }
            return;
        }
        Flags flags;
        try {
            flags = flags_of(command);
        } catch (const Error& error) {
            skip(command.file, fmt::format("its compile command is incomplete: {}", error.what()));
            return;
        }
        const std::optional<Language> language = flags.language ? flags.language : default_language(command);
        if (!language) {
            return;
        }
        if (!is_present(command.file) && !options_.overlay.contains(command.file)) {
            skip(command.file, "the compile database lists it, but it does not exist; configure the build again, or "
                               "run it if it generates the file");
            return;
        }
        count_toolkits(toolkits_named_by(command, flags));
        add_unit(make_unit(command.file, extra_.language.value_or(*language), command.compiler, flags, extra_));
    }

    void add_recorded(const RecordedCommand& command) {
        // What the build generates beside the root belongs to the whole project.
        const bool is_generated = recorded_->generated.contains(command.file);
        if (is_scanned(command.file) ||
            (is_generated && !is_within(command.file, project_.root) && is_scanned(project_.root))) {
            listed_.insert(command.file);
            Unit unit = make_unit(command.file, command.language, command.compiler, command.flags, extra_);
            unit.linkage = command.linkage;
            unit.values = make_unit(command.file, command.language, command.compiler, {}, extra_).values;
            add_unit(std::move(unit));
        }
    }

    void add_unit(Unit unit) {
        unit.flag_source =
            recorded_ != nullptr && recorded_->may_lack_libraries ? FlagSource::build_files : FlagSource::database;
        const Reach reach = project_.includes->reach(unit, nullptr);
        unit.families = families_of(unit.language, reach);
        unit.sdk_includes = reach.sdk_includes;
        unit.uses_pytorch = reach.uses_pytorch;
        note_included(unit.language, reach);
        if (admits(unit.file, reach) && !unit.families.empty()) {
            project_.units.push_back(std::move(unit));
        }
    }

    Flags borrowed_flags(const fs::path& file) {
        try {
            return commands_.empty() ? Flags() : flags_of(nearest_command(commands_, file));
        } catch (const Error&) {
            return {};
        }
    }

    Flags starting_flags(const UnlistedFile& source, Family platform) {
        if (!commands_.empty()) {
            return source.borrowed;
        }
        std::vector<std::string> words;
        if (infer_language(source, extra_) >= Language::cuda) {
            words = with_environment_flags(platform == Family::cuda ? Compiler::nvcc : Compiler::hipcc, {});
        }
        return translator_.translate(words, Compiler::gcc, project_.root);
    }

    /// Of two files that include each other, the first stays one that nothing includes.
    void add_unlisted(const fs::path& file, Language usual) {
        UnlistedFile source{file, usual, borrowed_flags(file)};
        source.reach = project_.includes->reach(make_unit(file, usual, Compiler::gcc, source.borrowed, extra_),
                                                project_.index.get());
        const auto included = included_as_.find(source.reach.files[0].path);
        if (!source_language(file.native())) {
            const bool may_be_c = usual == Language::c && file.extension() == ".h" && !source.reach.own().has_cxx;
            source.language = included != included_as_.end() ? included->second
                              : may_be_c                     ? Language::c
                                                             : Language::cxx;
        }
        const Language language = infer_language(source, extra_);
        if (included == included_as_.end()) {
            note_included(language, source.reach);
        }
        if (!source.reach.problem.empty()) {
            skip(file, source.reach.problem);
        } else if (!families_of(language, source.reach).empty()) {
            unlisted_.push_back(std::move(source));
        }
    }

    void add_unlisted_files() {
        std::set<fs::path> files;
        bool has_c = false;
        bool has_cxx = false;
        for (const std::string& file : tree_.files) {
            const std::optional<Language> language = file.ends_with(".hip.cpp") ? Language::hip : source_language(file);
            (language == Language::c ? has_c : has_cxx) |= language.has_value();
            if ((language || is_header(file)) && is_scanned(file)) {
                const fs::path& real = *files.insert(resolved(file)).first;
                if (language >= Language::cuda && source_language(real.native()) < Language::cuda) {
                    named_as_[real] = *language;
                }
            }
        }
        for (const fs::path& file : named_files_) {
            if (!is_includable(file.native()) && !extra_.language && !listed_.contains(file)) {
                throw Error(fmt::format("{} is not named like a C, C++, CUDA or HIP file; if it is one, give its "
                                        "language, as in `-- -x cuda`",
                                        file.string()));
            }
            files.insert(file);
        }
        std::erase_if(files, [this](const fs::path& file) {
            return listed_.contains(file) || excluded_.ignores_with_parents(file.native());
        });
        add_unlisted_sources(files);
        for (const fs::path& file : files) {
            // A project is not built with the headers of another library's that it does not include.
            const bool is_own = is_named(file) || std::ranges::any_of(folders_, [&](const fs::path& folder) {
                                    return is_within(file, folder) && !is_vendored(file.lexically_relative(folder));
                                });
            if (is_includable(file.native()) && !source_language(file.native()) && is_own &&
                (recorded_ == nullptr || is_named(file))) {
                add_unlisted(file, has_c && !has_cxx ? Language::c : Language::cxx);
            }
        }
        std::vector<std::vector<Unit>> units =
            infer_units(unlisted_, std::bind_front(&Loader::starting_flags, this), extra_);
        for (std::size_t i = 0; i < units.size(); ++i) {
            const auto& [file, language, borrowed, reach] = unlisted_[i];
            // A source that is included under an #if, as for a unity build, is parsed alone as a header is.
            const bool is_part = (is_includable(file.native()) && !source_language(file.native())) ||
                                 (included_as_.contains(reach.files[0].path) && !is_named(file));
            if (admits(file, reach)) {
                std::ranges::move(units[i], std::back_inserter(is_part ? project_.headers : project_.units));
            }
        }
    }

    void add_unlisted_sources(const std::set<fs::path>& files) {
        std::unordered_set<std::string_view> reached_by_commands;
        for (const auto& [file, language] : included_as_) {
            reached_by_commands.insert(*file);
        }

        for (const fs::path& file : files) {
            const std::optional<Language> language = named_as_.contains(file)       ? named_as_.at(file)
                                                     : is_includable(file.native()) ? source_language(file.native())
                                                                                    : extra_.language;
            if (language && is_configured() && !is_named(file)) {
                if (language >= Language::cuda && !reached_by_commands.contains(file.native())) {
                    project_.unlisted_sources.push_back(file);
                }
            } else if (language) {
                add_unlisted(file, *language);
            }
        }
    }

    void finish() {
        sort_and_merge(project_.units);
        sort_and_merge(project_.headers);
        for (const auto& [file, language] : included_as_) {
            if (!is_named(*file) && !optional_sources_.contains(file)) {
                project_.included_headers.insert(*file);
            }
        }
        for (const SkippedFile& folder : tree_.unreadable_folders) {
            skip(folder.file, folder.reason);
        }
        std::vector<SkippedFile>& skipped = project_.skipped;
        std::ranges::stable_sort(skipped, {}, &SkippedFile::file);
        skipped.erase(std::ranges::unique(skipped, {}, &SkippedFile::file).begin(), skipped.end());
        for (const auto& [root, uses] : toolkit_uses_) {
            project_.named_toolkits.push_back(root);
        }
        std::ranges::stable_sort(project_.named_toolkits, std::greater(),
                                 [this](const fs::path& root) { return toolkit_uses_.at(root); });
        if (project_.database) {
            const fs::path folder = project_.database->parent_path();
            if (!is_within(project_.root, folder) &&
                (is_build_directory(folder) || folder.filename().native().starts_with("build"))) {
                tree_.build_directories.insert(folder);
            }
        }
        project_.generated_directories.assign(tree_.build_directories.begin(), tree_.build_directories.end());
    }

    const ScanOptions& options_;
    const HeaderFamily& family_of_;
    Project project_;
    IgnoreRules excluded_;
    FlagTranslator translator_;
    std::vector<fs::path> folders_;
    std::set<fs::path> named_files_;
    Flags extra_;
    std::vector<CompileCommand> commands_;
    const RecordedCommands* recorded_ = nullptr;
    std::set<fs::path> listed_;
    std::map<fs::path, Language> named_as_; ///< A .hip.cpp, and a file to which a .cu or a .hip is a link.
    std::vector<UnlistedFile> unlisted_;
    FileTree tree_;
    std::map<std::string, std::string> template_of_;
    std::unordered_map<const std::string*, Language> included_as_; ///< By the graph's own copy of each path.
    std::unordered_set<const std::string*> optional_sources_;
    std::map<fs::path, std::size_t> toolkit_uses_;
};

} // namespace

fs::path project_root(const std::vector<fs::path>& paths) {
    const fs::path first = resolved(paths.empty() ? "." : paths[0]);
    const fs::path start = is_folder(first) ? first : first.parent_path();
    for (fs::path folder = start; folder.has_relative_path(); folder = folder.parent_path()) {
        if (is_present(folder / ".git")) {
            return folder;
        }
    }
    const fs::path here = resolved(".");
    return is_within(first, here) || !is_folder(start) ? here : start;
}

Project load_project(const ScanOptions& options, const HeaderFamily& family_of, const RecordedCommands* recorded) {
    Loader loader(options, family_of);
    return recorded != nullptr ? loader.load(recorded) : loader.run();
}

Project infer_project(const ScanOptions& options, const HeaderFamily& family_of) {
    return Loader(options, family_of).load();
}

} // namespace gpucompat
