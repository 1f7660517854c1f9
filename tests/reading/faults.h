#pragma once

#include "analysis/build_values.h"
#include "build/described_flags.h"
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

    std::vector<Finding> findings(const std::string& id, const std::vector<Unit>& configured = {}) {
        const Release release = parse_release(id).value();
        return judge_build_values(flags.values_on(release, configured), release, shared_catalog());
    }

    /// "line value" for each fault, with a question mark after a warning.
    std::string faults(const std::string& release, const std::vector<Unit>& configured = {}) {
        std::vector<std::string> found;
        for (const Finding& each : findings(release, configured)) {
            found.push_back(
                fmt::format("{} {}{}", each.place.line, each.symbol, each.severity == Severity::error ? "" : "?"));
        }
        return fmt::format("{}", fmt::join(found, ", "));
    }

    /// The standard, architectures and arguments with which k.cu is parsed.
    std::string flags_on(const std::string& release, const std::optional<Unit>& configured = std::nullopt) {
        const Unit unit = flags.unit_on(configured.value_or(Unit{tree.path() / "k.cu", Language::cuda, Compiler::nvcc}),
                                        parse_release(release).value());
        return fmt::format("{}|{}|{}", unit.standard, fmt::join(unit.architectures, " "),
                           fmt::join(unit.arguments, " "));
    }

    Tree tree;
    DescribedBuilds builds{{.paths = {tree.path()}}, tree.path(), shared_catalog()};
    DescribedFlags flags{builds, {}};
};

inline std::string faults_in(const std::string& name, const std::string& text,
                             const std::string& release = "cuda@13.0") {
    return ReadTree{{name, text}}.faults(release);
}

} // namespace gpucompat::test
