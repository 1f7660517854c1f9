#pragma once

#include "base/syntax/refs.h"
#include "base/syntax/sources.h"
#include "commands/build/described_builds.h"
#include "commands/project/include_graph.h"
#include "knowledge/rules/history.h"

namespace gpucompat::fix {

using SourceFiles = std::vector<const SourceFile*>;

/// The project's code around the sites, in every branch of every #if and whether or not the scan compiled it. A
/// rewrite must hold in builds that the scan never saw. Files are read when they are first asked about.
class ProjectCode {
public:
    ProjectCode(const Report& scanned, Sources& sources, const History& known)
        : report(scanned), history(known), sources_(sources) {}

    /// By its path from the root. Null for a file that cannot be read, or that a link leads out of the root.
    const SourceFile* source(const std::filesystem::path& name);

    /// The same, but an empty file where there is none yet. Throws `Error` for a path that cannot be the project's.
    const SourceFile& source_or_new(const std::filesystem::path& name);

    /// "src/a.c:10"
    std::string place_text(const SourceFile& file, std::size_t offset) const;

    /// `file`, and then the project's headers that it reaches.
    const SourceFiles& included_by(const SourceFile& file) { return outlook_of(file).included; }

    /// Those, and the same for each file that includes `file`.
    const SourceFiles& compiled_with(const SourceFile& file);

    /// Whether every build of `file` has a header of the SDK's.
    bool always_has_sdk(const SourceFile& file) { return outlook_of(file).always_has_sdk; }

    /// Whether a source that is or includes `file` can be built without any header of the SDK's.
    bool is_built_without_sdk(const SourceFile& file);

    /// Each #define of `name` in the files that are compiled with `file`.
    std::vector<DirectiveRef> definitions(const SourceFile& file, std::string_view name);

    /// Whether one of those files names `name` outside all brackets, as the declaration of a global does.
    bool has_global(const SourceFile& file, std::string_view name);

    /// Whether `test` holds for a token that spells `name` in one of those files.
    bool any_use(const SourceFile& file, std::string_view name,
                 const std::function<bool(const SourceFile&, std::size_t token)>& test);

    /// The C-family files of the whole tree that hold `text`.
    std::vector<std::string> files_holding(std::string_view text);

    /// What reading the build files shows them to run with `release`.
    std::vector<const BuildCommand*> build_commands(Release release);

    /// The files that such reading comes to.
    SourceFiles build_files();

    /// What the history has under that name in any family.
    const std::vector<Declaration>& sdk_declarations(std::string_view name);

    const Report& report;
    const History& history;

private:
    struct Outlook {
        SourceFiles included;
        bool always_has_sdk = false;
    };
    struct Names {
        std::multimap<std::string_view, std::size_t> macros; ///< Their directives.
        std::set<std::string_view> globals;
    };

    const std::set<std::string>& tree();
    DescribedBuilds& builds();
    Reach reach_of(const std::string& path);
    const Outlook& outlook_of(const SourceFile& file);
    const SourceFiles& includers_of(const SourceFile& file);
    const Names& names_of(const SourceFile& file);

    Sources& sources_;
    std::optional<std::set<std::string>> tree_;
    std::optional<HeaderIndex> index_;
    std::optional<IncludeGraph> graph_;
    std::optional<DescribedBuilds> builds_;
    std::map<std::string, std::string> texts_;
    std::map<std::string, SourceFile> new_files_;
    std::map<const SourceFile*, Outlook> outlooks_;
    std::map<const SourceFile*, SourceFiles> includers_;
    std::map<const SourceFile*, SourceFiles> companions_;
    std::map<const SourceFile*, Names> names_;
    std::map<std::string, std::vector<std::string>, std::less<>> holders_;
    std::map<std::string, std::vector<Declaration>, std::less<>> declarations_;
};

} // namespace gpucompat::fix
