#include "base/io/file.h"
#include "base/io/json.h"
#include "base/syntax/if_tree.h"
#include "base/syntax/text.h"
#include "judge/analysis/wording.h"
#include "judge/scan/build_findings.h"
#include "knowledge/rules/conventions.h"
#include "knowledge/rules/release_range.h"

#include <fmt/format.h>

namespace gpucompat {
namespace {

/// Whether the file defines a kernel that is no template, outside any #if.
bool defines_kernel(const SourceFile& file) {
    const IfTree tree(file);
    bool is_template = false;
    for (std::size_t i = 0; i < file.tokens().size(); ++i) {
        const std::string_view word = file.spelling(i);
        is_template = word == "template" || (is_template && word != ";" && word != "{");
        if (word != "__global__" || is_template || file.tokens()[i].directive != no_index ||
            tree.around_token(i) != no_index) {
            continue;
        }
        if (file.spelling(file.find({i, file.tokens().size()}, {";", "{"})) == "{") {
            return true;
        }
    }
    return false;
}

/// What a source does with a function's name, outside any #if and any macro.
struct FunctionUse {
    std::size_t prototype = no_index;
    bool is_called = false;
    bool is_defined = false;
};

std::map<std::string_view, FunctionUse> mentions_in(const SourceFile& file) {
    const IfTree tree(file);
    std::map<std::string_view, FunctionUse> mentions;
    for (std::size_t i = 1; i < file.tokens().size(); ++i) {
        if (!platform_by_prefix(file.spelling(i))) {
            continue;
        }
        const std::string_view after =
            file.spelling(i + 1) == "(" ? file.spelling(file.matching_bracket(i + 1) + 1) : "";
        const bool follows_type = (file.tokens()[i - 1].kind == TokenKind::identifier &&
                                   !is_one_of(file.spelling(i - 1), {"return", "else"})) ||
                                  file.spelling(i - 1) == "*";
        FunctionUse& own = mentions[file.spelling(i)];
        own.is_defined |= after == "{" || file.spelling(i - 1) == "define";
        if (!after.empty() && file.tokens()[i].directive == no_index && tree.around_token(i) == no_index) {
            own.prototype = follows_type && after == ";" ? i : own.prototype;
            own.is_called |= !follows_type;
        }
    }
    return mentions;
}

} // namespace

std::vector<Finding> judge_links(const std::vector<BuildSource>& linked, Release release, const Rules& rules,
                                 Sources& sources, const std::filesystem::path& root) {
    static const Json guards = resource_json("toolchain.json").at("kernels_need_cxx_library");
    const bool needs_cxx_library =
        release.family == Family::cuda &&
        !select_releases(guards.at("cuda").get<std::string>(), {release}).value_or(ReleaseSet()).empty();
    std::vector<Finding> findings;
    std::set<std::string_view> defined;
    for (const BuildSource& source : linked) {
        const SourceFile* const file = sources.find(source.file);
        const std::string name = display_path(source.file, root);
        const std::optional<Place>& link = source.linkage.without_cxx_library;
        if (file != nullptr && link && needs_cxx_library && source.linkage.kernel_stubs != KernelStubs::unknown &&
            defines_kernel(*file)) {
            findings.push_back(
                {.rule = "cuda/link",
                 .kind = FindingKind::flag,
                 .symbol = "stdc++",
                 .place = link->file.empty() ? Place{name} : *link,
                 .message = fmt::format("the kernels of {} need the C++ library, which this link lacks", name),
                 .details = {guards.at("advice").get<std::string>()}});
        }
        for (const auto& [function, own] :
             file != nullptr ? mentions_in(*file) : std::map<std::string_view, FunctionUse>()) {
            defined.insert(own.is_defined ? function : "");
            const std::vector<Declaration> forms = own.prototype != no_index && own.is_called
                                                       ? rules.history.declarations(function, release.family)
                                                       : std::vector<Declaration>();
            // The driver's library is not the toolkit's, and keeps every function that it has had.
            if (!forms.empty() && forms[0].component != "driver" &&
                rules.history.presence(function, release) == Presence::absent) {
                const std::size_t offset = file->tokens()[own.prototype].offset;
                findings.push_back(
                    {.rule = id_of(release.family) + "/link",
                     .kind = FindingKind::flag,
                     .symbol = std::string(function),
                     .place = {name, file->line_of(offset), file->column_of(offset)},
                     .length = static_cast<unsigned>(function.size()),
                     .message = fmt::format(
                         "{} {}, so this declaration does not link", function,
                         availability(rules.history.releases_with(function, release.family), release, rules.catalog)),
                     .source_line = std::string(file->line_text(file->line_of(offset)))});
            }
        }
    }
    std::erase_if(findings, [&](const Finding& finding) { return defined.contains(finding.symbol); });
    return findings;
}

} // namespace gpucompat
