#pragma once

#include "frontend/parse/parse.h"
#include "support/support.h"

#include <fmt/format.h>

namespace gpucompat::test {

/// The facts as lines of text, for a comparison.
inline std::set<std::string> lines_of(const Facts& facts) {
    const auto text = [](const SourceOffset& at) { return fmt::format("{}:{}", at.file, at.offset); };
    std::set<std::string> lines(facts.declared_names.begin(), facts.declared_names.end());
    lines.insert(facts.sdk_headers.begin(), facts.sdk_headers.end());
    for (const auto& [path, skipped] : facts.project_files) {
        lines.insert(path);
        for (const auto& range : skipped) {
            lines.insert(fmt::format("{} skips {}-{}", path, range.begin, range.end));
        }
    }
    for (std::size_t i = 0; i < facts.inclusions.size(); ++i) {
        const auto& inclusion = facts.inclusions[i];
        lines.insert(fmt::format("{} is inclusion {}, of {}", text(inclusion.at), i, inclusion.resolved));
        for (const auto& [name, definition] : inclusion.defines) {
            lines.insert(fmt::format("inclusion {} defines {}{}", i, name, definition));
        }
    }
    for (const auto& at : facts.macro_expansions) {
        lines.insert(text(at) + " expands");
    }
    for (const auto& use : facts.uses) {
        lines.insert(text(use.at) + " uses " + use.name);
    }
    for (const auto& variable : facts.sdk_variables) {
        lines.insert(text(variable.at) + " is a " + variable.record);
    }
    for (const auto& diagnostic : facts.diagnostics) {
        lines.insert(fmt::format("{} {} {}", text(diagnostic.at), diagnostic.message, diagnostic.notes.size()));
    }
    return lines;
}

/// A C++ source, main.cpp, whose SDK is the folder sdk/ beside it.
struct Source {
    Tree tree;
    Sources sources = Sources();

    ParseRequest request(const std::vector<std::string>& flags = {}) {
        std::vector<std::string> arguments = {"-xc++", "-isystem" + (tree.path() / "sdk").string(),
                                              fmt::format("-resource-dir={}", clang_resource_directory())};
        arguments.insert(arguments.end(), flags.begin(), flags.end());
        return {tree.path() / "main.cpp", arguments, sources.overlay(), sources, [this](const std::string& path) {
                    return is_within(path, tree.path() / "sdk")   ? FileIdentity{Owner::sdk, path}
                           : is_within(path, tree.path() / "lib") ? FileIdentity{.is_trusted = true}
                           : is_within(path, tree.path())         ? FileIdentity{Owner::project}
                                                                  : FileIdentity{};
                }};
    }
};

} // namespace gpucompat::test
