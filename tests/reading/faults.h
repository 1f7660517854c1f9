#pragma once

#include "commands/build/described_builds.h"
#include "judge/analysis/build_values.h"
#include "support/support.h"

#include <fmt/format.h>

namespace gpucompat::test {

inline const Catalog& shared_catalog() {
    static const Catalog catalog;
    return catalog;
}

/// A tree with k.cu and main.cpp, and the reader of its build files.
struct ReadTree {
    ReadTree(std::initializer_list<std::pair<const std::string, std::string>> files) : tree(files) {
        tree.write("k.cu", "");
        tree.write("main.cpp", "");
    }

    const std::vector<DescribedBuild>& builds_on(const std::string& id) {
        const Release release = parse_release(id).value();
        return builds.read(release.family, release);
    }

    std::vector<Finding> findings(const std::string& id) {
        std::vector<BuildValue> values;
        for (const DescribedBuild& build : builds_on(id)) {
            for (const BuildCommand& command : build.commands) {
                values.insert(values.end(), command.values.begin(), command.values.end());
            }
        }
        std::vector<Finding> found;
        for (RefusedBuildValue& each : judge_build_values(values, parse_release(id).value(), shared_catalog())) {
            found.push_back(std::move(each.finding));
        }
        return found;
    }

    /// The first thing that reading did not understand.
    std::optional<BuildGap> gap(const std::string& release) {
        for (const DescribedBuild& build : builds_on(release)) {
            if (std::optional<BuildGap> found = first_gap(build)) {
                return found;
            }
        }
        return std::nullopt;
    }

    /// "line value" for each fault, with a question mark after a warning; then "line stops" and "line not known".
    std::string faults(const std::string& release) {
        std::vector<std::string> found;
        for (const Finding& each : findings(release)) {
            found.push_back(
                fmt::format("{} {}{}", each.place.line, each.symbol, each.severity == Severity::error ? "" : "?"));
        }
        for (const DescribedBuild& build : builds_on(release)) {
            if (build.refusal) {
                found.push_back(fmt::format("{} stops", build.refusal->place.line));
            }
        }
        if (const std::optional<BuildGap> unknown = gap(release)) {
            found.push_back(fmt::format("{} not known", unknown->place.line));
        }
        return fmt::format("{}", fmt::join(found, ", "));
    }

    /// The standard, architectures and arguments that the file's first command surely has.
    std::string flags_on(const std::string& release, const std::string& file = "k.cu") {
        const Flags& flags = builds.commands_for(tree.path() / file, parse_release(release).value()).at(0)->flags;
        return fmt::format("{}|{}|{}", flags.standard, fmt::join(flags.architectures, " "),
                           fmt::join(flags.arguments, " "));
    }

    Tree tree;
    DescribedBuilds builds{{.paths = {tree.path()}}, tree.path(), shared_catalog()};
};

inline std::string faults_in(const std::string& name, const std::string& text,
                             const std::string& release = "cuda@13.0") {
    return ReadTree{{name, text}}.faults(release);
}

} // namespace gpucompat::test
