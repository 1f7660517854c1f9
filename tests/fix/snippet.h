#pragma once

#include "base/syntax/text.h"
#include "support/support.h"
#include "tools/fix/assembly.h"

namespace gpucompat::test::snippets {

inline const Rules& rules() {
    static const Rules loaded;
    return loaded;
}

/// A file whose errors are marked with `^`, before the name.
struct Snippet {
    std::string text;
    std::string failing = "cuda@13.0";
    FindingKind kind = FindingKind::signature;
    std::string owner; ///< What goes before the name in the symbol.
    std::string name = "a.c";
    std::optional<GuardFault> guard;
    Portability portability = Portability::keep_releases;
    std::map<std::string, std::string> others; ///< The project's other files.
    std::optional<Place> filled_at;
};

struct Rewritten {
    std::string text;
    std::string caveat;
};

inline Rewritten rewrite(Snippet snippet) {
    static const Migrations migrations(rules().catalog);
    std::vector<std::size_t> marks;
    for (std::size_t at = snippet.text.find('^'); at != std::string::npos; at = snippet.text.find('^')) {
        marks.push_back(at);
        snippet.text.erase(at, 1);
    }
    const test::Tree tree{{snippet.name, snippet.text}};
    for (const auto& [name, text] : snippet.others) {
        tree.write(name, text);
    }
    const SourceFile file(snippet.name, snippet.text);
    const ReleaseSet failing = rules().catalog.parse_targets(snippet.failing);
    Report report;
    report.root = tree.path();
    for (const std::size_t at : marks) {
        Finding& finding = report.findings.emplace_back();
        finding.kind = snippet.kind;
        finding.symbol = snippet.owner + std::string(file.spelling(file.token_at(at)));
        finding.place = {snippet.name, file.line_of(at), file.column_of(at)};
        finding.targets = failing;
        finding.guard = snippet.guard;
        finding.filled_at = snippet.filled_at;
    }
    Sources sources;
    const fix::Goal goal = {rules(), failing, snippet.portability};
    fix::ProjectCode code(report, sources, rules().history);
    const std::vector<fix::Task> tasks = fix::find_tasks(code, goal, migrations);
    std::vector<const fix::Task*> chosen;
    for (const fix::Task& task : tasks) {
        if (!task.proposals.empty()) {
            chosen.push_back(&task);
        }
    }
    if (chosen.empty()) {
        return {"none: " + tasks.at(0).obstacle, ""};
    }
    return {fix::assemble(chosen).files.at(tree.path() / snippet.name).after, chosen[0]->best().caveat};
}

inline std::string in_function(const std::string& body) {
    return "#include <cuda.h>\n\nint f(void)\n{\n" + body + "\n}\n";
}

inline Rewritten read_of(const std::string& body) {
    return rewrite({.text = in_function(body), .kind = FindingKind::missing_member, .owner = "cudaDeviceProp::"});
}

} // namespace gpucompat::test::snippets
