#pragma once

#include "gpucompat/scan.h"
#include "tools/explain/cause.h"

namespace gpucompat {

/// `scan`, or what stands in for it.
using Scanner = std::function<Report(const ScanOptions&)>;

/// How many files of a log are scanned.
inline constexpr std::size_t max_traced_files = 8;

/// Explains the errors that are about the project's own names, by scanning the files that they are in.
class Tracer {
public:
    Tracer(const Inquiry& inquiry, Scanner scanner) : inquiry_(inquiry), scanner_(std::move(scanner)) {}

    /// What a scan finds at the message's line. With no source at hand, only a member that GPU code misses in a type
    /// of its own gets a cause, a likely one.
    std::optional<Cause> explain(const LogMessage& message);

private:
    struct Scan {
        std::optional<Report> report;
        std::string failure;
    };

    const Scan* scan_for(const std::filesystem::path& file, const LogMessage& message);
    std::optional<Family> platform_for(const LogMessage& message) const;

    const Inquiry& inquiry_;
    Scanner scanner_;
    std::map<std::filesystem::path, Scan> scans_;
};

} // namespace gpucompat
