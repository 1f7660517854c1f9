#include "tools/advise/recipe.h"

#include "base/io/json.h"
#include "base/io/process.h"
#include "base/syntax/text.h"
#include "machine/store/packages.h"

#include "knowledge/rules/pytorch.h"
#include <fmt/format.h>

#include <algorithm>

namespace gpucompat::advise {
namespace {

using Blanks = std::map<std::string, std::string>;

/// The first entry of a list in the rules that is for the release, or null.
const Json* entry_for(const char* list, Release release) {
    for (const Json& entry : install_facts().at(list)) {
        const std::string ranges = entry.at("releases").value(id_of(release.family), "");
        if (std::ranges::any_of(split(ranges, ','),
                                [release](std::string_view range) { return in_range(numbers_of(release), range); })) {
            return &entry;
        }
    }
    return nullptr;
}

Blanks blanks_for(Release release) {
    const Json patch = install_facts().at("patches").value(version_of(release), Json{version_of(release) + ".0"});
    return {{"@RELEASE@", version_of(release)},
            {"@PATCH@", patch.front()},
            {"@DRIVER@", patch.back()},
            {"@PREFIX@", "\"$HOME\"/" + folder_name(release)}};
}

std::string filled(std::string text, const Blanks& blanks) {
    for (const auto& [blank, value] : blanks) {
        text = replaced(std::move(text), blank, value);
    }
    return text;
}

std::string packages_for(const Situation& situation) {
    std::set<std::string> names;
    for (const auto& [word, packages] : install_facts().at("packages").items()) {
        if (contains(situation.project_text, word)) {
            std::ranges::transform(split(packages.get_ref<const std::string&>(), ' '),
                                   std::inserter(names, names.end()),
                                   [](std::string_view name) { return ' ' + std::string(name); });
        }
    }
    return situation.report ? fmt::format("{}", fmt::join(names, ""))
                            : ' ' + install_facts().at("all_packages").get<std::string>();
}

/// A Makefile that names the toolkit's usual folder in a variable looks at no other, unless make is given that
/// variable.
std::optional<std::string> make_override(const Situation& situation, const std::string& home) {
    const std::string usual = install_facts().at("usual_roots").at(id_of(situation.platform));
    std::set<std::string> settings;
    for (const char* const name : {"GNUmakefile", "makefile", "Makefile"}) {
        const std::string text = situation.report ? text_of(situation.report->root / name).value_or("") : "";
        for (const std::string_view line : split(text, '\n')) {
            const std::string_view variable = line.substr(0, end_of_name(line, 0));
            const std::size_t equals = line.find('=');
            const std::string_view value = equals == std::string_view::npos ? "" : trimmed(line.substr(equals + 1));
            const bool is_assignment = line.find_first_not_of(" \t:?", variable.size()) == equals;
            if (is_assignment && !variable.empty() && value.starts_with(usual) &&
                value.find_first_not_of("-.0123456789/", usual.size()) == std::string_view::npos) {
                settings.insert(fmt::format("{}={}", variable, home));
            }
        }
    }
    return settings.empty() ? std::nullopt
                            : std::optional(fmt::format("export MAKEFLAGS=\"{}\"", fmt::join(settings, " ")));
}

/// Nothing if the release takes the host as it is.
std::optional<std::string> objection_to_host(const Toolkit& toolkit, const Situation& situation) {
    if (!situation.host) {
        return "there is no g++";
    }
    for (const Check& check :
         toolkit.release.family == Family::cuda ? objections_to(*situation.host, toolkit) : std::vector<Check>()) {
        if (check.health == Health::error) {
            return check.message;
        }
    }
    return std::nullopt;
}

/// The newest that the release takes and that no known fault speaks against, but none newer than the host's, whose
/// library must serve its objects.
int gcc_for(const Toolkit& toolkit, const Situation& situation) {
    constexpr int oldest_packaged = 9;
    constexpr int late_minor = 4;
    int major = newest_accepted(toolkit, Compiler::gcc).value_or(oldest_packaged);
    major = std::min(major, situation.host ? situation.host->version.at(0) : major);
    while (major > oldest_packaged && !objections_to({Compiler::gcc, {major, late_minor}, {2, 28}}, toolkit).empty()) {
        --major;
    }
    return std::max(major, oldest_packaged);
}

} // namespace

bool has_recipe(Release release) {
    return entry_for("recipes", release) != nullptr;
}

std::optional<std::string> container_of(Release release) {
    const Json* const entry = entry_for("containers", release);
    return entry == nullptr ? std::nullopt : std::optional(filled(entry->at("image"), blanks_for(release)));
}

std::optional<std::string> torch_command(Release release, const Situation& situation) {
    std::optional<std::pair<Release, Release>> best;
    for (const auto& [version, ids] : pytorch_facts().wheels) {
        for (const Release own : wheels_of(pytorch_release(version))) {
            if (own.family == release.family && own.major == release.major && own <= release &&
                (!situation.gpu || situation.gpu->sm >= install_facts().at("torch_oldest_gpu").value(id_of(own), 0))) {
                best = std::max(best, std::optional(std::pair(own, pytorch_release(version))));
            }
        }
    }
    if (!best) {
        return std::nullopt;
    }
    const auto& [own, version] = *best;
    return filled(install_facts().at("torch_command"),
                  {{"@TORCH@", version_of(version)},
                   {"@BUILD@", own.family == Family::cuda ? "cu" + replaced(version_of(own), ".", "")
                                                          : "rocm" + version_of(own)}});
}

Recipe recipe_for(Release release, const std::optional<Toolkit>& installed, const Situation& situation) {
    const Json& facts = install_facts();
    const Json* const way = installed ? nullptr : entry_for("recipes", release);
    const Toolkit toolkit = installed.value_or(Toolkit{.release = release});
    const std::optional<std::string> objection = objection_to_host(toolkit, situation);
    Recipe recipe;
    if (!installed && way == nullptr) {
        recipe.host_line = "the host does not matter, as the image has its own compiler and C library";
        recipe.commands = {fmt::format("apptainer shell {} docker://{}",
                                       entry_for("containers", release)->at("option").get<std::string>(),
                                       container_of(release).value_or(""))};
    } else {
        const bool needs_gcc = objection && release.family == Family::cuda;
        const std::optional<std::filesystem::path> client = conda_client();
        Blanks blanks = blanks_for(release);
        blanks.insert({{"@CONDA@", client ? client->filename().native() : "~/.local/bin/micromamba"},
                       {"@PACKAGES@", packages_for(situation)},
                       {"@GCC@", needs_gcc ? std::to_string(gcc_for(toolkit, situation)) : ""}});
        const std::string home = way != nullptr ? blanks.at("@PREFIX@") : shell_word(toolkit.root);
        const auto add = [&](const Json& lines) {
            for (const Json& line : lines) {
                recipe.commands.push_back(replaced(filled(line, blanks), "@HOME@", home));
            }
        };
        if (!client && (needs_gcc || (way != nullptr && way->value("needs_conda", false)))) {
            recipe.commands.push_back(facts.at("conda_client"));
        }
        add(way != nullptr ? way->at("commands") : Json::array());
        add(needs_gcc ? facts.at("host_compiler").at("commands") : Json::array());
        add(facts.at("variables").at(id_of(release.family)));
        if (std::optional<std::string> setting =
                make_override(situation, release.family == Family::cuda ? "$CUDA_HOME" : "$ROCM_PATH")) {
            recipe.commands.push_back(std::move(*setting));
        }
        const std::string remedy =
            needs_gcc ? "; so nvcc gets GCC " + blanks.at("@GCC@") + " with a C library of its own" : "";
        recipe.host_line = objection
                               ? fmt::format("on {}, {}{}", situation.host_title, *objection, remedy)
                               : fmt::format("{} has {} and glibc {}, which {} takes", situation.host_title,
                                             situation.host->title(), dotted(situation.host->glibc), title_of(release));
    }
    const bool has_torch =
        situation.torch && situation.torch->built_for && situation.torch->built_for->family == release.family;
    if (std::optional<std::string> wheel = torch_command(release, situation);
        wheel && situation.uses_torch && !has_torch) {
        recipe.commands.push_back(std::move(*wheel));
    }
    return recipe;
}

} // namespace gpucompat::advise
