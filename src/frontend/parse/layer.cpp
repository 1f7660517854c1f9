// Builds a layer of precompiled headers.
#include "frontend/parse/precompile/hoisting.h"
#include "frontend/parse/precompile/summary.h"

#include <algorithm>

namespace gpucompat {
namespace {

/// Nothing if the #include found no header of the project's, or one that cannot be precompiled.
std::optional<ProjectPart> project_part_of(const TranslationUnit& unit, Locator& locator, const Facts& facts) {
    std::vector<std::string> names = names_in_directives(locator);
    // Clang does not save the macros that were pushed.
    if (std::ranges::count(names, "push_macro") > 0) {
        return std::nullopt;
    }
    CXFile const source = clang_getFile(unit.get(), hoisting_source);
    for (const auto& [handle, file] : locator.files()) {
        if (file.includer == source && file.owner == Owner::project) {
            return ProjectPart{file.path, facts, std::move(names)};
        }
    }
    return std::nullopt;
}

bool holds_project(const Locator& locator) {
    return std::ranges::any_of(locator.files(), [](const std::pair<const CXFile, Locator::File>& each) {
        return each.second.owner == Owner::project;
    });
}

LayerOutcome judge_layer(const TranslationUnit& unit, const std::vector<CXCursor>& top_level, Locator& locator,
                         const ParseRequest& request, const LayerRequest& layer, const CountsAsError& counts_as_error) {
    std::optional<IncludeOrder> include_order;
    if (layer.below != nullptr) {
        include_order.emplace(*layer.below, top_level, locator);
    }
    Facts facts;
    std::optional<ProjectPart> part;
    if (layer.origin == Precompiled::Origin::project) {
        facts = read_facts(unit, top_level, locator, request, include_order ? &*include_order : nullptr);
        part = project_part_of(unit, locator, facts);
    } else {
        read_diagnostics(unit, locator, facts);
    }
    const bool has_error = std::ranges::any_of(facts.diagnostics, [&](const Diagnostic& diagnostic) {
        return (diagnostic.is_error && diagnostic.at.file == hoisting_source) || counts_as_error(diagnostic);
    });
    const std::size_t files = locator.files().size() + (layer.below != nullptr ? layer.below->files().size() : 0);
    const bool is_usable =
        files < Precompiled::no_file && !has_error &&
        (layer.origin == Precompiled::Origin::project ? part.has_value() : !holds_project(locator)) &&
        (!include_order || hoisting_is_harmless({unit, top_level, locator, request, facts, *include_order}));
    return is_usable ? LayerOutcome{true, std::move(part)} : LayerOutcome();
}

} // namespace

std::string precompile(const ParseRequest& request, const LayerRequest& layer, const CountsAsError& counts_as_error) {
    const bool is_for_project = layer.origin == Precompiled::Origin::project;
    Overlay overlay = request.overlay;
    std::string& source = overlay[hoisting_source];
    for (const std::string& header : layer.headers) {
        source.append("#include ").append(is_for_project ? header : '<' + header + '>').push_back('\n');
    }
    std::vector<std::string> arguments =
        layer.below != nullptr ? arguments_after(*layer.below, request.arguments) : request.arguments;
    // The project's templates wait for the end of each source, as what it declares can take part in them.
    if (!is_for_project) {
        arguments.insert(arguments.end(), {"-Xclang", "-fpch-instantiate-templates"});
    }
    const TranslationUnit unit(hoisting_source, arguments, overlay, ParseMode::precompiled);
    Locator locator(unit, request);
    const std::vector<CXCursor> top_level = children_of(unit.cursor());
    const LayerOutcome outcome = judge_layer(unit, top_level, locator, request, layer, counts_as_error);
    std::string summary = summarise(unit, top_level, locator, layer, outcome);
    if (outcome.is_usable &&
        clang_saveTranslationUnit(unit.get(), layer.draft.c_str(), CXSaveTranslationUnit_None) != 0) {
        throw Error("cannot write " + layer.draft.string());
    }
    return summary;
}

} // namespace gpucompat
