#pragma once

#include "base/io/json.h"
#include "gpucompat/fix.h"
#include "gpucompat/report.h"
#include "outputs/report/outcome.h"
#include "outputs/report/text.h"

#include <span>

namespace gpucompat {

enum class Format { text, json, sarif, github, gitlab, junit, markdown, html };

std::span<const std::string_view> names_of(Format);

/// Whether the format has a use for `Outcome::patches`, which cost a second scan.
bool shows_patches(Format format);

std::string render(Format format, const Outcome& outcome, TextStyle style = {});

Json to_json(const Outcome& outcome);
std::string format_sarif(const Outcome& outcome);    ///< SARIF 2.1.0 as GitHub code scanning takes it.
std::string format_github(const Outcome& outcome);   ///< Workflow commands for annotations, then the matrix.
std::string format_gitlab(const Outcome& outcome);   ///< A Code Quality report.
std::string format_junit(const Outcome& outcome);    ///< A suite for each target, with a case for each file.
std::string format_markdown(const Outcome& outcome); ///< Short enough for a pull-request comment.
std::string format_html(const Outcome& outcome);     ///< One page that loads and runs nothing.

/// The finding's line without blanks and without what is not ASCII, so that neither a new indent nor another
/// encoding changes it. Empty for a finding that is about the file and not a line of it.
std::string code_of(const Finding& finding);

/// One for each finding, no two alike. They stay the same when lines move.
std::vector<std::string> fingerprints_of(const std::vector<Finding>& findings);

/// The fixes of `plan`, which was made for `report`, in the form that the formats show.
Patches patches_of(const FixPlan& plan, const Report& report);

} // namespace gpucompat
