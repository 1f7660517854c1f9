#pragma once
#include "base/cache/fingerprints.h"
#include "base/io/drafts.h"

namespace gpucompat {

/// The reports on single units, on disk. Anything wrong with it, from a damaged entry to a full disk, only makes it
/// miss.
///
/// An entry stands for one unit on one toolkit. A result depends only on the unit's flags, the rules, the program, the
/// files that the parse read, and which files there are where its #includes look. The key covers the first three, and
/// `Fingerprints` the rest.
class ResultCache {
public:
    /// Results and headers each have a budget, so that a few large headers cannot push out all the results.
    struct Budgets {
        std::uintmax_t results = std::uintmax_t{256} << 20U;
        std::uintmax_t headers = std::uintmax_t{2} << 30U;
    };

    ResultCache(const Overlay& overlay, const std::filesystem::path& root)
        : fingerprints_(overlay, root), after_parses_(overlay, root) {}

    std::optional<Report> find(const std::string& key);

    /// It keeps nothing if one of the files changed after `started`, when the parse may have seen other bytes.
    void keep(const std::string& key, const Report& report, const Inputs& dependencies,
              std::filesystem::file_time_type started, const Drafts& drafts);

    /// Removes what was used longest ago, until each part of the folder is within its budget.
    static void trim(const std::filesystem::path& folder, Budgets budgets);

private:
    Fingerprints fingerprints_;
    Fingerprints after_parses_; ///< Apart, as parses write headers that were not there to be found before.
};

std::string to_bytes(const Report& report);
Report report_from_bytes(std::string_view bytes);

} // namespace gpucompat
