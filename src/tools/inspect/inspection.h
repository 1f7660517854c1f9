#pragma once

#include "outputs/report/page.h"
#include "tools/inspect/device.h"

namespace gpucompat::inspect {

struct Request {
    std::vector<std::filesystem::path> paths;
    std::vector<std::string> gpus; ///< By default those of the settings, or else this machine's.
    std::string driver;            ///< Likewise.
    bool tries_on_device = false;
    bool lists_all = false;
    std::string format = "text";
    std::vector<std::string> outputs; ///< Each "FORMAT=FILE".
};

struct Inspection {
    Inputs inputs;
    std::optional<Release> driver;
    std::vector<Judgement> asked; ///< Of the GPUs that the code must run on.
    std::vector<Judgement> grid;  ///< Of those and the well-known ones, by their targets.
    bool is_about_here = false;   ///< No GPU was named, so this machine's libraries count too.
    bool lists_all = false;
    std::vector<Trial> trials;
};

Verdict verdict_of(const Inspection& inspection);

Page page_of(const Inspection& inspection);
Json json_of(const Inspection& inspection);

/// All of `gpucompat inspect`. Throws `Error`.
Verdict run_inspect(Request request, std::ostream& out);

// The words that the page and JSON share.
std::string reason_of(const LeftBehind& left);

} // namespace gpucompat::inspect
