#pragma once

#include "outputs/gate/settings.h"

#include <ostream>

namespace gpucompat {

struct FirstSettings {
    std::string text;    ///< For .gpucompat.json. Empty if the project builds on no target.
    std::string summary; ///< For the user: what was chosen, and why the rest was left out.
};

/// Settings whose targets are those on which `report` is ok. They keep the flags and exclusions of `options`.
FirstSettings first_settings(const Report& report, const ScanOptions& options = {});

/// Scans on the targets of `options`, or else on every release of the families in use, and writes settings with those
/// that came out ok. If none did, it writes nothing and the verdict is not `passed`.
/// With an `action`, such as "OWNER/gpucompat@v0.1.0", it also writes a GitHub workflow that uses it; only that, if
/// there are settings already. Where reading is not enough it offers `--build auto`, which the workflow
/// then has too. It replaces no file. Throws `Error`.
Verdict run_init(ScanOptions options, const std::optional<std::string>& action, std::ostream& out);

} // namespace gpucompat
