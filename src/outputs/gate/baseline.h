#pragma once

#include "base/io/json.h"
#include "gpucompat/report.h"

#include <map>
#include <span>

namespace gpucompat {

/// Whether a scan took in the whole project, only some paths, or only what a change affects.
enum class Coverage { whole, paths, changes };

std::span<const std::string_view> names_of(Coverage);

/// The findings that a project has accepted. Each is known by its file, rule, symbol and code, and not by its line.
class Baseline {
public:
    Baseline() = default;
    /// Throws an `Error` that starts with `name`.
    Baseline(const Json& json, std::string_view name);

    Json json() const;

    /// Moves the accepted findings out of `report`, which must then be settled again. A finding stays for the targets
    /// that it has spread to, and so does a copy of an accepted line.
    std::vector<Finding> take_accepted(Report& report) const;

    /// Accepts the findings of `report`, and forgets those that it shows to be gone. What it did not look at is kept.
    void update(const Report& report, Coverage coverage);

private:
    struct Key {
        std::string file;
        std::string rule;
        std::string symbol;
        std::string severity;
        std::string code;

        friend std::strong_ordering operator<=>(const Key&, const Key&) = default;
        NLOHMANN_DEFINE_TYPE_INTRUSIVE(Key, file, rule, symbol, severity, code)
    };
    using Counts = std::map<Key, std::map<Release, std::size_t>>;

    static Key key_of(const Finding& finding);

    Counts counts_;
};

} // namespace gpucompat
