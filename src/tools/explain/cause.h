#pragma once

#include "gpucompat/scan.h"
#include "tools/explain/log_reader.h"
#include "tools/explain/signatures.h"

namespace gpucompat {

/// Why some of a log's messages came about.
struct Cause {
    std::string id;                   ///< Messages whose causes have the same id are reported together.
    std::vector<std::string> symbols; ///< What the cause is about; they lead the headline.
    std::string summary;              ///< The rest of the headline.
    Certainty certainty = Certainty::certain;
    std::vector<std::string> details;
    std::optional<ReleaseSet> fails_on;  ///< The releases that give these messages, if the release is to blame.
    std::optional<ReleaseSet> builds_on; ///< The releases that do not.
    std::vector<std::string> steps;
    std::vector<LogMessage> messages;
};

/// `scan`, or what stands in for it.
using Scanner = std::function<Report(const ScanOptions&)>;

struct FileScan {
    std::optional<Report> report;
    std::string failure;
};

/// A log that has been read, and the means to judge it.
struct Inquiry {
    const Knowledge& knowledge;
    const LogContents& log;
    std::filesystem::path root; ///< Where the log's sources may be; empty if they are not to be looked for.
    const Scanner& scanner;

    /// The history's name for `spelled`, unless it may as well be the C library's or the project's. Else empty.
    const std::string& sdk_name(const std::string& spelled) const;

    const std::vector<Signature>& signatures(const std::string& name) const;

    /// The one release of `family` that the log shows. What a tool states outranks a path.
    std::optional<Release> toolkit(Family family) const;

    /// The family in which to judge `name`, which the history must know. CUDA and ROCm share some names.
    Family family_of(const std::string& name) const;

    /// The newest form of `name` in that family.
    Declaration newest_form(const std::string& name) const;

    /// The file under `root` that a path in the log stands for, though the build may have run in another folder.
    std::optional<std::filesystem::path> find_source(const LogMessage& message) const;

    /// Adds what the migrations say about such a fault with `name`.
    void add_migrations(Cause& cause, const std::string& name, Family family, FindingKind kind) const;

    /// Whether the log misses a name that every release has, in the same way and from the same component as
    /// `form`. Then its header or library is missing as a whole, and the release is not to blame.
    bool misses_basics(const LogMessage& message, const Declaration& form) const;

    // Answers that many messages need.
    mutable std::map<std::string, std::string> known_sdk_names;
    mutable std::map<std::string, std::vector<Signature>> known_signatures;
    mutable std::optional<std::set<std::string>> known_missing_basics;
    mutable std::map<std::filesystem::path, FileScan> known_scans;
};

/// The releases whose headers refer to the linker's `symbol`, which the history knows as `name`.
ReleaseSet releases_linking(const Inquiry& inquiry, const std::string& symbol, const std::string& name);

// Each of these gives nothing unless an SDK accounts for the message.

/// For `missing_name`, `missing_member`, `redefinition` and `deprecated`.
std::optional<Cause> explain_name(const Inquiry& inquiry, const LogMessage& message);
/// For calls and conversions that do not fit.
std::optional<Cause> explain_call(const Inquiry& inquiry, const LogMessage& message);
/// For `host_only` and `device_only`.
std::optional<Cause> explain_side(const Inquiry& inquiry, const LogMessage& message);
/// For `architecture` and `standard`.
std::optional<Cause> explain_flag(const Inquiry& inquiry, const LogMessage& message);
/// For `missing_header`, `missing_symbol` and `fault`, in turn.
std::optional<Cause> explain_header(const Inquiry& inquiry, const LogMessage& message);
std::optional<Cause> explain_symbol(const Inquiry& inquiry, const LogMessage& message);
std::optional<Cause> explain_fault(const Inquiry& inquiry, const LogMessage& message);

/// For errors about the project's own names: what a scan of the file finds at the message's line. With no source at
/// hand, only a member that GPU code misses in a type of its own gets a cause, a likely one.
std::optional<Cause> explain_by_scan(const Inquiry& inquiry, const LogMessage& message);

} // namespace gpucompat
