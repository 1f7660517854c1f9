#pragma once

#include "judge/scan/build_plan.h"
#include "judge/scan/targets.h"

namespace gpucompat {

/// A release of PyTorch is judged by a parse on one toolkit, with that release's headers as a library.
class PyTorchTargets {
public:
    PyTorchTargets(const Targets& targets, const Catalog& catalog) : targets_(targets), catalog_(catalog) {}

    /// The way as it is parsed for a target: with that PyTorch, or else with its command's or the one in use.
    const Way* way_for(const Way& way, Release target);

    /// Keeps what the parse of such a way says of the PyTorch that it was made for.
    void add(const Way& way, Report parse);

    /// The verdicts that were kept. An error that another release does not have in that file is a finding.
    std::vector<std::pair<const Way*, Report>> take_verdicts(Sources& sources, const std::filesystem::path& root);

    /// What the extension builder of the target's PyTorch refuses: an architecture, or the toolkits beside it.
    std::vector<Finding> judge_builder(const DescribedBuild& build, Release target) const;

private:
    const Targets& targets_;
    const Catalog& catalog_;
    std::map<std::pair<const Way*, Release>, Way> ways_;
    std::vector<std::pair<const Way*, Report>> verdicts_;
};

} // namespace gpucompat
