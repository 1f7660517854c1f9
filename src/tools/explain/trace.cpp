#include "base/io/process.h"
#include "base/syntax/text.h"
#include "tools/explain/cause.h"
#include "tools/explain/log_text.h"

#include <fmt/format.h>

namespace gpucompat {
namespace fs = std::filesystem;
namespace {

/// How many files of a log are scanned.
constexpr std::size_t max_traced_files = 8;

std::string scan_command(const LogMessage& message, Family platform) {
    return fmt::format("gpucompat scan {} --target {}@all{}{}", message.place ? shell_word(message.place->file) : ".",
                       id_of(platform), message.defines.empty() ? "" : " -- ", fmt::join(message.defines, " "));
}

/// A qualified type is as likely to be another library's.
std::string own_record(const Inquiry& inquiry, const LogMessage& message) {
    const std::vector<std::string_view> words = identifiers_in(message.record);
    const bool is_own = message.kind == MessageKind::missing_member && !words.empty() &&
                        !contains(message.record, "::") && !contains(message.record, "<") &&
                        !contains(message.text, "namespace") && inquiry.knowledge.known_name(words.back()).empty() &&
                        words.back() != "std";
    return is_own ? std::string(words.back()) : "";
}

/// For an error in a header outside the project: the project's source that its notes or its command name.
std::optional<fs::path> source_behind(const Inquiry& inquiry, const LogMessage& message) {
    const std::string text = replaced(message.context + message.command, "\n", " ");
    for (const std::string_view word : message.place ? split(text, ' ') : std::vector<std::string_view>()) {
        const std::size_t begin = word.starts_with('\'') ? 1 : 0;
        const std::string name(word.substr(begin, word.find_first_of("(:'", begin) - begin));
        const fs::path extension = fs::path(name).extension();
        const bool is_source = extension == ".cu" || extension == ".hip" || extension == ".cpp" || extension == ".cc";
        if (std::optional<fs::path> file = is_source ? inquiry.find_source({.place = Place{name}}) : std::nullopt) {
            return file;
        }
    }
    return std::nullopt;
}

Cause cause_of(const Report& report, const Finding& finding) {
    Cause cause{.id = "traced " + (finding.cause.empty() ? finding.message : finding.cause),
                .summary = finding.message,
                .details = finding.details,
                .fails_on = finding.targets,
                .builds_on = ReleaseSet()};
    if (finding.guard) {
        cause.symbols = {finding.symbol};
        cause.summary = "behind a version guard on " + finding.guard->macro;
        cause.details.insert(cause.details.begin(), finding.message);
    }
    for (const Note& note : finding.notes) {
        cause.details.push_back(fmt::format("{}:{}: {}", note.place.file, note.place.line, note.message));
    }
    for (const Target& target : report.targets) {
        if (target.status == Status::ok) {
            cause.builds_on->insert(target.release);
        }
    }
    return cause;
}

std::optional<Family> platform_for(const Inquiry& inquiry, const LogMessage& message) {
    const std::string extension = message.place ? fs::path(message.place->file).extension().string() : "";
    if (extension == ".hip" || inquiry.log.platforms.contains(Family::rocm)) {
        return Family::rocm;
    }
    const bool is_cuda = extension == ".cu" || extension == ".cuh" || inquiry.log.platforms.contains(Family::cuda);
    return is_cuda ? std::optional(Family::cuda) : std::nullopt;
}

const FileScan* scan_for(const Inquiry& inquiry, const fs::path& file, const LogMessage& message) {
    if (!inquiry.known_scans.contains(file) && inquiry.known_scans.size() == max_traced_files) {
        return nullptr;
    }
    const auto [entry, is_new] = inquiry.known_scans.try_emplace(file);
    if (is_new) {
        const std::optional<Family> platform = platform_for(inquiry, message);
        try {
            entry->second.report =
                inquiry.scanner({.paths = {file},
                                 .targets = platform ? id_of(*platform) + "@all" : "cuda@all,rocm@all",
                                 .flags = message.defines,
                                 .rule_directories = inquiry.knowledge.rules.directories});
        } catch (const Error& error) {
            entry->second.failure = error.what();
        }
    }
    return &entry->second;
}

} // namespace

std::optional<Cause> explain_by_scan(const Inquiry& inquiry, const LogMessage& message) {
    const std::optional<fs::path> own = inquiry.find_source(message);
    const std::optional<fs::path> file = own ? own : source_behind(inquiry, message);
    const FileScan* const scan = file ? scan_for(inquiry, *file, message) : nullptr;
    if (scan != nullptr && scan->report) {
        for (const Finding& finding : scan->report->findings) {
            const std::optional<Release> toolkit = inquiry.toolkit(finding.targets.begin()->family);
            const bool fits = own ? finding.place.line == message.place->line &&
                                        (scan->report->root / finding.place.file).lexically_normal() == *file
                                  : !toolkit || finding.targets.contains(*toolkit);
            if (finding.severity == Severity::error && fits) {
                Cause cause = cause_of(*scan->report, finding);
                if (!own) {
                    cause.certainty = Certainty::likely;
                    cause.details.push_back(fmt::format("It starts at {}:{}.", finding.place.file, finding.place.line));
                }
                cause.steps.push_back(fmt::format("`gpucompat scan --target {}@all` shows every such line.",
                                                  id_of(finding.targets.begin()->family)));
                return cause;
            }
        }
    }
    const std::string record = own_record(inquiry, message);
    const std::optional<Family> platform = platform_for(inquiry, message);
    if (record.empty() || !platform) {
        return std::nullopt;
    }
    Cause cause{.id = "own members",
                .symbols = {record + "::" + message.name},
                .summary = "the project's own, and probably declared behind a version guard that this toolkit fails",
                .certainty = Certainty::likely,
                .details = {fmt::format("No SDK has a type {}.", record)},
                .steps = {fmt::format("In the project's folder, `{}` traces each member to the test that hides it.",
                                      scan_command(message, *platform))}};
    if (scan != nullptr) {
        cause.details.push_back(scan->report ? "A scan of the file with the log's -D flags shows no such guard. It may "
                                               "need the build's own flags (-p)."
                                             : "The file could not be scanned: " + scan->failure);
    }
    return cause;
}

} // namespace gpucompat
