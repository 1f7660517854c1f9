#include "judge/scan/unsure_macros.h"

#include "base/syntax/text.h"
#include "knowledge/rules/conventions.h"

#include <algorithm>

namespace gpucompat {
namespace {

bool is_tested(const Reach& reach, std::string_view name) {
    return std::ranges::any_of(reach.files,
                               [name](const ReachedFile& file) { return file.outline->tested_macros.contains(name); });
}

/// Adds what the lines of a header's template, or of the commands that print it, may define.
void add_generated(UnsureMacros& unsure, const GeneratedFile& header, bool is_missing, const Reach& reach,
                   Family platform) {
    const std::string_view text = *header.pattern;
    for (std::size_t at = text.find('#'); at != std::string_view::npos; at = text.find('#', at + 1)) {
        const std::string_view line = trimmed(text.substr(at + 1, text.find('\n', at) - at - 1));
        const std::string_view keyword = line.substr(0, end_of_name(line, 0));
        const std::string_view rest = trimmed(line.substr(keyword.size()));
        const std::string name(rest.substr(0, end_of_name(rest, 0)));
        const bool is_option = keyword.starts_with("cmakedefine");
        const bool has_value =
            keyword == "define" && (is_missing || line.find_first_of("@$") != std::string_view::npos);
        if ((is_option || has_value) && is_tested(reach, name) &&
            classify_switch(name, platform) != SwitchName::other_platform) {
            unsure.names.insert(name);
            unsure.place = unsure.place.value_or(header.place);
            unsure.gap = has_value ? BuildGap{header.place, "which value this gives " + name} : unsure.gap;
        }
    }
}

} // namespace

std::set<std::string> undefined_macros_of(const Unit& unit, const Reach& reach, Family platform) {
    std::set<std::string> names;
    for (const ReachedFile& file : reach.files) {
        for (const std::string_view name : file.outline->tested_macros) {
            const SwitchName kind = classify_switch(name, platform);
            if (kind != SwitchName::reserved && kind != SwitchName::other_platform && !sets_macro(unit, name)) {
                names.emplace(name);
            }
        }
    }
    for (const ReachedFile& file : reach.files) {
        for (const Directive& directive : file.outline->directives ? std::span(file.outline->directives->directives())
                                                                   : std::span<const Directive>()) {
            names.erase(
                std::string(directive.name == "define" ? subject_of(*file.outline->directives, directive) : ""));
        }
    }
    return names;
}

UnsureMacros unsure_macros_of(const Unit& unit, const Unit& possible, const Reach& reach, const BuildCommand& command,
                              const std::vector<GeneratedFile>& generated, const Project& project, Family platform) {
    UnsureMacros unsure = {.place = command.why_possible, .has_other_flags = unit.standard != possible.standard};
    const std::set<std::string_view> sure(unit.arguments.begin(), unit.arguments.end());
    for (const std::string& argument : possible.arguments) {
        const std::string name(macro_set_by(argument));
        const bool is_macro = !name.empty();
        if (sure.contains(argument) || (is_macro && !is_tested(reach, name))) {
            continue;
        }
        if (is_macro) {
            unsure.names.insert(name);
        }
        unsure.has_other_flags |=
            is_macro || argument.starts_with("-Werror") || argument.starts_with("-f") || argument.starts_with("-I");
    }
    if (command.unknown_flags) {
        unsure.gap = gap_of(command);
        // What is not known may take a definition back too, though hardly the one that selects the platform.
        for (const auto& [name, value] : definitions_in(unit.arguments)) {
            if (is_tested(reach, name) && classify_switch(name, platform) < SwitchName::platform) {
                unsure.names.insert(name);
            }
        }
    }
    for (const ReachedFile& file : generated.empty() ? std::span<const ReachedFile>() : reach.files) {
        for (const ResolvedInclude& include : file.includes) {
            const std::string name = std::filesystem::path(include.line->spelled).filename();
            const bool is_filled_in =
                include.file != no_index && project.filled_templates.contains(*reach.files[include.file].path);
            for (const GeneratedFile& header : generated) {
                if (header.name == name && header.pattern) {
                    add_generated(unsure, header, include.is_missing, reach, platform);
                } else if (header.name == name && (include.is_missing || is_filled_in)) {
                    unsure.gap = {header.place, "what this writes into " + name};
                }
            }
        }
    }
    if (unsure.gap) {
        unsure.names.merge(undefined_macros_of(unit, reach, platform));
        unsure.place = unsure.gap->place;
    }
    return unsure;
}

bool is_under_test_of(const SourceFile& file, unsigned line, const std::set<std::string>& macros) {
    const IfTree tree(file);
    const std::size_t token = file.token_at(line, 1);
    for (std::size_t branch = token < file.tokens().size() ? tree.around_token(token) : no_index; branch != no_index;
         branch = tree.around(tree.group_of(branch))) {
        for (const std::size_t earlier : tree.branches_up_to(branch)) {
            for (std::size_t i = file.directives()[earlier].first_token; i < file.directives()[earlier].end_token;
                 ++i) {
                if (macros.contains(std::string(file.spelling(i)))) {
                    return true;
                }
            }
        }
    }
    return false;
}

} // namespace gpucompat
