#pragma once

#include "gpucompat/fix.h"
#include "knowledge/rules/migration.h"
#include "knowledge/rules/rules.h"
#include "tools/fix/layout.h"
#include "tools/fix/project_code.h"
#include "tools/fix/text_edit.h"

namespace gpucompat::fix {

/// What every rewrite of one run must hold to.
struct Goal {
    const Rules& rules;
    ReleaseSet targets;
    Portability portability = Portability::keep_releases;
};

Goal goal_of(const Report& report, const Rules& rules, Portability portability);

/// A first attempt is written as a person would write it. If that fails to build, a cautious one assumes less: no
/// macro is visible unless it is included, the language is C89, and the file may be included by another.
enum class Manner { natural, cautious };

/// The builds that see a site, besides those that the scan saw.
enum class Audience {
    sdk,          ///< All have the SDK.
    any_includer, ///< It is in a macro, which builds without the SDK define and never expand.
    port,         ///< The project defines the name itself for some build, as a port to another backend does.
};

/// A name in a file that fails on some releases.
struct BrokenUse {
    ProjectCode& code;
    const Goal& goal;
    const SourceFile& file;
    std::size_t token = 0;
    const Finding& finding;
    ReleaseSet failing;
    std::vector<std::size_t> neighbours; ///< The tokens of the file's other sites that have a rewrite.
    Manner manner = Manner::natural;
    Audience audience = Audience::sdk;

    std::size_t offset() const { return file.tokens()[token].offset; }
    bool in_macro_body() const { return file.tokens()[token].directive != no_index; }
    /// Only for a site that is in one.
    const Directive& directive() const { return file.directives()[file.tokens()[token].directive]; }
};

/// Lines that go at file scope somewhere before a site. Equal ones are written once a file.
struct Preamble {
    enum class Role { include, declaration, wrapper };

    Role role = Role::include;
    std::string text;
    std::string name = {};       ///< What a wrapper defines.
    std::string symbol = {};     ///< What it stands in for.
    std::string sdk_header = {}; ///< All that it needs, if it could stand in a header of its own.
};

/// One way to fix one site.
struct Proposal {
    const SourceFile* file = nullptr;
    std::size_t anchor = 0; ///< The offset that the preambles must precede.
    std::vector<TextEdit> edits;
    std::vector<Preamble> preambles;
    std::string caveat;                    ///< Empty if it is safe.
    std::vector<Proposal> companions = {}; ///< Changes elsewhere that are made with it or not at all.
    std::string obstacle = {};             ///< If set, it is no proposal, and this is the limit that was met.

    /// Itself and its companions.
    std::vector<const Proposal*> parts() const;
    void add_caveat(const std::string& text);
    /// Includes a header of the project's by its path from `file`, unless that comes before the anchor already.
    void include(const std::filesystem::path& header);
    Safety safety() const { return caveat.empty() ? Safety::safe : Safety::unsafe; }
};

using Proposals = std::vector<Proposal>;

/// Makes `part` a companion of the one proposal in `whole`, or that proposal if there is none yet.
void add_part(Proposals& whole, Proposal part);

/// Adds `lines` at the end of `file`.
Proposal appended(const SourceFile& file, const std::string& lines);

Preamble include_of(std::string_view header);

/// Whether an #include before `offset` names `header`.
bool includes_before(const SourceFile& file, std::string_view header, std::size_t offset);

/// The name for a wrapper of `symbol`. A header's wrappers carry its name, because several may meet in one unit.
std::string wrapper_name(const BrokenUse& site, std::string_view symbol);

/// The same for a wrapper that `owner` sets apart from others. It may be empty.
std::string wrapper_name(const std::string& owner, std::string_view symbol);

/// The wrapper `text`, which defines `wrapper_name(site, symbol)`.
Preamble wrapper_of(const BrokenUse& site, std::string_view symbol, std::string text);

/// A static inline function. `body` is whole lines.
std::string inline_function(const BrokenUse& site, std::string_view result, std::string_view name,
                            std::string_view parameters, std::string_view body);

/// `code` as the whole lines of a function's body.
std::string as_body(std::string_view code);

/// Whether the file is C++ by its name. A `.h` file may be either.
bool is_cxx(const SourceFile& file);
bool is_c(const SourceFile& file);

} // namespace gpucompat::fix
