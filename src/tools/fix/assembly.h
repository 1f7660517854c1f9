#pragma once

#include "tools/fix/tasks.h"

namespace gpucompat::fix {

struct OwnedEdit {
    TextEdit edit;
    std::vector<const Task*> owners;
};

/// One file with the best proposals of some tasks applied.
struct EditedFile {
    const SourceFile* before = nullptr;
    std::vector<OwnedEdit> edits; ///< In order.
    std::string after;

    /// Where a byte of `after` came from: an edit, or else an offset in `before`.
    std::pair<const OwnedEdit*, std::size_t> origin_of(std::size_t offset) const;
};

struct Assembly {
    std::map<std::string, EditedFile> files; ///< By canonical path.
    std::vector<const Task*> applied;
    std::vector<const Task*> deferred; ///< Their edits clash with those of an earlier task.
};

/// Equal edits and equal preambles are made once.
Assembly assemble(const std::vector<const Task*>& tasks);

} // namespace gpucompat::fix
