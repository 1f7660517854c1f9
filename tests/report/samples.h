#pragma once

#include "outputs/report/outcome.h"

namespace gpucompat::test {

inline Release cuda(int major, int minor) {
    return {Family::cuda, major, minor};
}

/// An error about `symbol`, placed where `source_line` spells it.
inline Finding finding_at(const std::string& file, unsigned line, const std::string& source_line,
                          const std::string& symbol, const ReleaseSet& targets) {
    return {.rule = "cuda/removed",
            .kind = FindingKind::missing_name,
            .symbol = symbol,
            .place = {file, line, static_cast<unsigned>(source_line.find(symbol) + 1)},
            .length = static_cast<unsigned>(symbol.size()),
            .targets = targets,
            .message = symbol + " is missing",
            .source_line = source_line};
}

/// A settled report on CUDA 11.8, 12.0, 12.4 and 13.0.
inline Report report_of(std::vector<Finding> findings, std::vector<Unchecked> unchecked = {}) {
    Report report{.root = "/project",
                  .targets = {{cuda(11, 8)}, {cuda(12, 0)}, {cuda(12, 4)}, {cuda(13, 0)}},
                  .findings = std::move(findings),
                  .unchecked = std::move(unchecked),
                  .checked_files = {"a.c"}};
    settle(report);
    return report;
}

/// A finding with every optional part.
inline Finding full_finding() {
    Finding finding = finding_at("src/graph.cu", 12, "    use(context.graph);", "graph", {cuda(11, 8)});
    finding.details = {"12.0-  (a, b)"};
    finding.notes = {{{"src/config.h", 4, 2}, "it is declared under CUDART_VERSION >= 12000"}};
    finding.cause = "src/config.h:4";
    finding.guard = {GuardFaultKind::narrower_declaration, "CUDART_VERSION", {"src/config.h", 4, 5}, "a", "b", "c"};
    finding.needed_header = "cuda.h";
    finding.fix = Safety::unsafe;
    finding.generated = true;
    return finding;
}

} // namespace gpucompat::test
