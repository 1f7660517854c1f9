#pragma once

#include "gpucompat/report.h"

#include <map>

namespace gpucompat {

/// The releases from `first` to `last`. An open end takes in releases that the catalog does not know.
struct ReleaseSpan {
    Release first;
    Release last;

    /// Of any family, since the active PyTorch is judged with each toolkit.
    bool contains(Release release) const {
        release.family = first.family;
        return first <= release && release <= last;
    }
    bool is_empty() const { return last.major == 0; }
};

/// The macro that a rewrite tests to tell releases apart.
struct GuardMacro {
    std::string name;
    std::string header;                  ///< The header that defines it.
    bool implied = true;                 ///< Whether whatever declares the rule's symbols includes that header.
    std::map<Release, long long> values; ///< The least value that it has on a release.
};

/// One way to say a thing, and where it builds. docs/migrations.md describes each member.
struct Form {
    ReleaseSpan on;
    std::string text;
    std::string body;
    std::string definition;
    std::string declaration;
    std::vector<std::string> includes;
    std::string caveat; ///< What may differ when other code is rewritten to this form.
};

enum class EditKind {
    call,
    name,
    read,
    header,
    drop_base,
    define_beside,
    test_beside,
    expand_alias,
    convert_arguments,
    guard_definition,
    add_include,
    references_to_objects,
    build_value,
    ptx_operand,
};

/// Forms that mean the same, so that code in any one can be rewritten to the others.
struct Rewrite {
    EditKind edit = EditKind::name;
    std::vector<std::string> symbols;
    std::vector<Form> forms;
    GuardMacro guard;
    std::string caveat; ///< What may differ. Empty if the rewrite is safe.
    /// The edit's own settings, such as "filled_by" or "only_as".
    std::map<std::string, std::string> settings;
    std::map<std::string, std::vector<std::string>> values; ///< By type, constants that correspond by position.

    std::string setting(const std::string& key) const { return settings.contains(key) ? settings.at(key) : ""; }
    std::string any_caveat() const; ///< Its own, or else a form's.
};

/// What to do about one change, for a family of names.
struct Migration {
    std::string id;
    Family family = Family::cuda;
    std::vector<std::string> symbols; ///< Names, or patterns as the shell has them.
    std::set<FindingKind> kinds;
    std::string reason;
    std::string advice;
    std::string source;
    std::vector<Rewrite> rewrites; ///< In order of preference. None if there is only advice.

    /// Whether it is about no names in particular, and takes its facts from the history.
    bool is_general() const { return symbols == std::vector<std::string>{"*"}; }
    /// The safety of its best rewrite, if it has one.
    std::optional<Safety> safety() const;
};

/// Whether one of `patterns` names `symbol`.
bool names_symbol(const std::vector<std::string>& patterns, const std::string& symbol);

} // namespace gpucompat
