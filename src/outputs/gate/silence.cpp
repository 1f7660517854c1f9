#include "outputs/gate/silence.h"

#include "base/io/file.h"
#include "base/syntax/source_file.h"
#include "base/syntax/text.h"
#include "knowledge/rules/components.h"

#include <fmt/format.h>

namespace gpucompat {
namespace {

constexpr std::string_view marker = "gpucompat:";
constexpr std::string_view keyword = "ignore";

std::optional<Severity> severity_of(const Finding& finding, const Severities& severities) {
    if (const auto exact = severities.find(finding.rule); exact != severities.end()) {
        return exact->second;
    }
    std::optional<Severity> severity = finding.severity;
    std::size_t longest = 0;
    for (const auto& [pattern, level] : severities) {
        if (pattern.size() > longest && matches_any(finding.rule, {pattern})) {
            longest = pattern.size();
            severity = level;
        }
    }
    return severity;
}

unsigned code_line_of(const SourceFile& file, const Token& comment) {
    const std::vector<Token>& tokens = file.tokens();
    const std::size_t next = file.token_at(comment.offset);
    const unsigned own = file.line_of(comment.offset);
    const bool follows_code = next > 0 && file.line_of(tokens[next - 1].end() - 1) == own;
    return follows_code || next == tokens.size() ? own : file.line_of(tokens[next].offset);
}

/// The rules in "[a, b] any words", or one empty rule if there are none.
std::vector<std::string_view> rules_in(std::string_view text) {
    const std::size_t close = text.find(']');
    const std::vector<std::string_view> rules =
        split(text.starts_with('[') && close != std::string_view::npos ? text.substr(1, close - 1) : "", ',');
    return rules.empty() ? std::vector<std::string_view>(1) : rules;
}

void read_comments(const SourceFile& file, std::set<Ignore>& ignores) {
    for (const Token& comment : file.comments()) {
        const std::size_t at = comment.text.find(marker);
        const std::string_view rest =
            at == std::string_view::npos ? "" : trimmed(comment.text.substr(at + marker.size()));
        if (!rest.starts_with(keyword)) {
            continue;
        }
        const Place place{file.path(), file.line_of(comment.offset + at), file.column_of(comment.offset + at)};
        // Where a lone CR ends lines, many count as one, and the comment would cover them all.
        if (contains(file.line_text(place.line), "\r")) {
            continue;
        }
        for (const std::string_view rule : rules_in(trimmed(rest.substr(keyword.size())))) {
            ignores.insert(
                {place, code_line_of(file, comment), std::string(rule), std::string(file.line_text(place.line))});
        }
    }
}

} // namespace

std::set<Ignore> read_ignores(const Report& report) {
    std::set<std::string> files = report.project_files;
    for (const Finding& finding : report.findings) {
        files.insert(finding.place.file);
    }
    std::set<Ignore> ignores;
    for (const std::string& file : files) {
        const std::filesystem::path path = report.root / file;
        // A header that the scan filled in from a template is on no disk.
        if (!std::filesystem::is_regular_file(path)) {
            continue;
        }
        if (std::string text = read_file(path); contains(text, marker)) {
            read_comments(SourceFile(file, std::move(text)), ignores);
        }
    }
    return ignores;
}

std::vector<Ignore> apply_ignores(Report& report, const std::set<Ignore>& ignores) {
    std::multimap<std::pair<std::string, unsigned>, const Ignore*> by_line;
    for (const Ignore& ignore : ignores) {
        // Its own line too, since a finding about a flag is on line 1 whatever stands there.
        by_line.emplace(std::pair(ignore.place.file, ignore.place.line), &ignore);
        by_line.emplace(std::pair(ignore.place.file, ignore.code_line), &ignore);
    }
    std::set<const Ignore*> used;
    std::erase_if(report.findings, [&](const Finding& finding) {
        bool covered = false;
        for (auto [entry, end] = by_line.equal_range({finding.place.file, finding.place.line}); entry != end; ++entry) {
            if (matches_any(finding.rule, {entry->second->rule})) {
                used.insert(entry->second);
                covered = true;
            }
        }
        return covered;
    });
    std::vector<Ignore> unused;
    std::ranges::copy_if(ignores, std::back_inserter(unused),
                         [&](const Ignore& each) { return !used.contains(&each); });
    return unused;
}

Finding unused_ignore_finding(const Ignore& ignore, const Report& report) {
    Finding finding{.rule = std::string(unused_ignore_rule),
                    .kind = FindingKind::advisory,
                    .severity = Severity::warning,
                    .symbol = ignore.rule.empty() ? std::string(keyword) : ignore.rule,
                    .place = ignore.place,
                    .length = static_cast<unsigned>(marker.size() - 1),
                    .message =
                        ignore.rule.empty()
                            ? "this comment names no rule, so it ignores nothing; write `gpucompat: ignore[RULE]`"
                            : fmt::format("there is no {} finding for this comment to ignore", ignore.rule),
                    .source_line = ignore.source_line};
    std::ranges::transform(report.targets, std::inserter(finding.targets, finding.targets.end()), &Target::release);
    return finding;
}

void apply_severities(Report& report, const Severities& severities) {
    std::erase_if(report.findings, [&](const Finding& finding) { return !severity_of(finding, severities); });
    for (Finding& finding : report.findings) {
        finding.severity = *severity_of(finding, severities);
    }
}

void drop_silenced(Report& report) {
    apply_ignores(report, read_ignores(report));
    const Severities severities = load_settings(report.root).policy.severities;
    std::erase_if(report.findings, [&](const Finding& finding) { return !severity_of(finding, severities); });
    settle(report);
}

} // namespace gpucompat
