#pragma once

#include "base/syntax/source_file.h"
#include "knowledge/rules/history.h"

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace gpucompat {

/// Whether a member's name, as `clockRate` and unlike `size`, points at the SDK's record without its type being known.
bool is_telling_member(std::string_view name);

/// Tells which of the names that a project spells are not declared alike on some releases of one family. It goes by
/// tokens, so it serves for code that was not parsed.
class ApiDifferences {
public:
    ApiDifferences(const History& history, const Catalog& catalog, const ReleaseSet& releases);

    /// Notes the SDK's records that the file names. A member with a name as common as `flags` counts only for those.
    void note_records(const SourceFile& file);

    /// The history's names that the token may stand for: the name itself, or each `Record::member`.
    std::vector<std::string> names_at(const SourceFile& file, std::size_t token);

    /// Whether a use that fits the name's declaration on one of the releases may not fit it on another that has it.
    bool changes_form(const std::string& name, std::optional<std::size_t> arguments);

    /// Whether one of the releases lacks what the token names, or has it in another form. The header of an #include
    /// counts too.
    bool differs_at(const SourceFile& file, std::size_t token);

private:
    const std::vector<Declaration>& forms_of(const std::string& name);

    const History& history_;
    Family family_;
    ReleaseSet releases_; ///< The newest that the history has stands for those beyond it.
    std::set<std::string, std::less<>> seen_;
    std::set<std::string> records_;
    std::map<std::string, std::vector<Declaration>> forms_;
};

/// Whether a call with this many arguments fits the count of one of the function's forms on `release`.
bool takes_count(const std::vector<Declaration>& forms, Release release, std::size_t arguments);

} // namespace gpucompat
