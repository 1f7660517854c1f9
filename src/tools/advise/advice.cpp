#include "tools/advise/advice.h"

#include "base/io/json.h"
#include "base/model/printable.h"
#include "tools/advise/choice.h"
#include "tools/advise/recipe.h"

#include <fmt/format.h>

namespace gpucompat::advise {
namespace {

std::vector<std::string> reasons_of(const Situation& situation, const Choice& choice, const Recipe& recipe) {
    std::vector<std::string> lines;
    if (!situation.report) {
        lines.push_back(fmt::format("no code that uses {} was found here", title_of(situation.platform)));
    }
    for (const Constraint& constraint : choice.constraints) {
        if (constraint.limiter != Limiter::supply || !choice.release) {
            lines.push_back(constraint.line);
        }
    }
    if (!situation.gpu) {
        lines.emplace_back("no GPU is known; name the one that will run it with --gpu");
    }
    if (!situation.driver && situation.platform == Family::cuda) {
        lines.emplace_back("no driver is known; name it with --driver");
    }
    if (choice.release) {
        lines.push_back(recipe.host_line);
    }
    return lines;
}

std::string advice_text(const std::vector<std::string>& reasons, const Choice& choice, const Recipe& recipe) {
    std::string text;
    const auto add = [&text](const std::vector<std::string>& lines, const char* indent) {
        for (const std::string& line : lines) {
            text += indent + printable(line) + '\n';
        }
    };
    add(reasons, "- ");
    if (!choice.release) {
        text += fmt::format("\nNothing fits: {}.\n", choice.conflict);
        add(choice.ways_out, "");
        return text;
    }
    text += choice.installed ? fmt::format("\nUse {}, which is in {}:\n\n", title_of(*choice.release),
                                           printable(choice.installed->root.native()))
                             : fmt::format("\nInstall {}. This needs no root:\n\n", title_of(*choice.release));
    add(recipe.commands, "    ");
    if (const std::optional<std::string> image = container_of(*choice.release);
        image && (choice.installed || has_recipe(*choice.release))) {
        text += fmt::format("\nOr build in the container {}\n", *image);
    }
    return text;
}

} // namespace

bool run_advise(Request request, Form form, std::ostream& out) {
    const Situation situation = situation_of(std::move(request));
    const Choice choice = choose(situation, Catalog());
    const Recipe recipe = choice.release ? recipe_for(*choice.release, choice.installed, situation) : Recipe();
    const std::vector<std::string> reasons = reasons_of(situation, choice, recipe);
    if (form == Form::text) {
        out << advice_text(reasons, choice, recipe);
        return choice.release.has_value();
    }
    const std::optional<std::string> image = choice.release ? container_of(*choice.release) : std::nullopt;
    const Json json = {{"schema", 1},
                       {"release", choice.release ? Json(id_of(*choice.release)) : Json()},
                       {"installed", choice.installed.has_value()},
                       {"commands", recipe.commands},
                       {"container", image ? Json(*image) : Json()},
                       {"constraints", reasons},
                       {"conflict", choice.release ? Json() : Json(choice.conflict)},
                       {"ways_out", choice.ways_out}};
    out << json.dump(2, ' ', false, Json::error_handler_t::replace) << '\n';
    return choice.release.has_value();
}

} // namespace gpucompat::advise
