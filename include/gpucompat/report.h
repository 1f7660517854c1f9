#pragma once

#include "gpucompat/release.h"

#include <cstddef>
#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace gpucompat {

/// A position in the project. `file` is relative to the root. Lines and columns count from 1, columns in bytes
/// (a byte-order mark is not counted).
struct Place {
    std::string file;
    unsigned line = 1;
    unsigned column = 1;

    friend std::strong_ordering operator<=>(const Place&, const Place&) = default;
};

struct Note {
    Place place;
    std::string message;
};

enum class Severity { error, warning, note };

enum class Safety { safe, unsafe };

enum class FindingKind {
    missing_name,    ///< A function, type, enumerator or macro that the release lacks.
    missing_member,  ///< `symbol` is `Record::member`.
    signature,       ///< A call, or a function's address, that does not fit the release's declaration.
    type,            ///< Any other misuse of an SDK declaration.
    header,          ///< A header that is missing or refuses to be included. `symbol` is its name.
    missing_include, ///< A name that an SDK header brought in on other releases. `needed_header` declares it.
    redefinition,    ///< The project declares what the release does too.
    execution_space, ///< A host function called on the device, or the reverse.
    deprecated,
    flag,      ///< An architecture or language standard that the release's compiler refuses.
    refused,   ///< The project's own #error or static_assert under a version guard.
    guard,     ///< A suspect version guard, in code that builds.
    behaviour, ///< It builds, and behaves differently.
    advisory,  ///< About the scan itself: hidden code, a fault in the toolchain, an unused ignore comment.
};

enum class GuardFaultKind {
    undefined_macro,      ///< The version macro is not defined where it is tested.
    conflicting_macro,    ///< The version macro is defined against the headers' own version.
    wrong_encoding,       ///< The number is not in the macro's encoding.
    tested_apart,         ///< Major and minor are compared separately.
    equality,             ///< `==` where `>=` was meant.
    threshold,            ///< The number disagrees with the history.
    narrower_declaration, ///< The name is declared on fewer releases than those on which it is used.
};

/// The version test that is to blame for a finding.
struct GuardFault {
    GuardFaultKind kind = GuardFaultKind::threshold;
    std::string macro; ///< The version macro.
    Place place;       ///< Where the faulty text starts: in a condition, or in a macro that one uses.
    std::string text;  ///< That text, as it stands in the file.
    /// What should stand there instead. Empty if that is not known, or if the source is right.
    std::string corrected;
    /// For `narrower_declaration`: a preprocessor condition that holds exactly where the name is declared.
    std::string declared_when;
};

struct Finding {
    std::string rule;
    FindingKind kind = FindingKind::type;
    Severity severity = Severity::error;
    std::string symbol;  ///< As the user knows it: no `_v2`, and `Record::member` for a member.
    Place place;         ///< Where the name is spelled in the project.
    unsigned length = 0; ///< The bytes to underline.
    ReleaseSet targets;
    std::string message;
    std::vector<std::string> details; ///< Further lines: the signatures, the advice.
    std::vector<Note> notes;
    std::string cause; ///< Shared by findings with one cause; empty otherwise.
    std::optional<GuardFault> guard;
    std::string needed_header;
    std::optional<Safety> fix;
    std::string source_line; ///< The line at `place`, without its line end.
    bool generated = false;  ///< The file is generated or fetched, so it is never edited.
    /// For a member that is read: the call that filled its struct, if that and the call's other argument are unchanged.
    std::optional<Place> filled_at = {};
    bool is_on_device = false; ///< The use is in code that is compiled for the device.
};

enum class UncheckedKind {
    unexplained,   ///< The code does not parse, and no release accounts for that.
    limit,         ///< gpucompat lacks a release's headers or a rule, or its parser failed.
    input,         ///< A file cannot be read.
    no_code,       ///< Nothing uses the SDK.
    unknown_build, ///< Only running the build tells its commands.
    failed_build,  ///< The build was run, and failed or was not followed in full.
};

struct Unchecked {
    std::string file;
    ReleaseSet targets;
    std::string reason;
    UncheckedKind kind = UncheckedKind::unexplained;
    unsigned line = 0; ///< 0 for the whole file.
};

/// An error of clang's that nothing accounts for and that hides no use of the SDK.
struct IgnoredError {
    Place place;
    std::string message;

    friend std::strong_ordering operator<=>(const IgnoredError&, const IgnoredError&) = default;
};

enum class AssumptionKind {
    switch_on,        ///< A macro that the build is taken to define.
    missing_header,   ///< A header that is not the toolkit's and was not found.
    predicted_header, ///< One of the SDK's that no toolkit at hand has.
    library,          ///< A library whose headers and flags were found in the environment.
    build,            ///< A build file that was read. The detail is the setting that turns its GPU code on.
};

/// Something that the verdict takes for granted.
struct Assumption {
    AssumptionKind kind = AssumptionKind::switch_on;
    std::string name;   ///< The macro, header or library.
    std::string detail; ///< What stood in for it, or how to do better. It may be empty.
    ReleaseSet targets;
};

enum class Evidence { parsed, predicted };

enum class Status { ok, incomplete, broken };

struct Target {
    Release release;
    Evidence evidence = Evidence::parsed;
    Status status = Status::ok;
};

struct Report {
    std::filesystem::path root;
    std::vector<Target> targets;
    std::vector<Finding> findings;
    std::vector<Unchecked> unchecked;
    std::set<IgnoredError> ignored_errors;
    std::set<std::string> checked_files;  ///< The files that were parsed and reach a GPU header.
    std::set<std::string> project_files;  ///< Those, and every header of the project's that they include.
    std::set<std::string> driver_symbols; ///< The driver entry points that the project uses.
    std::vector<Assumption> assumptions;
    /// What may be only an echo of a file's errors. It counts as unchecked where those errors are silenced.
    std::vector<Unchecked> unchecked_behind_errors;
    ReleaseSet inferred_targets; ///< Those on which some command that was judged is not the build's own.
};

/// Adds the targets and results of `part` to `whole`. Call `settle` after the last one.
void append(Report& whole, Report part);

/// Joins findings and unchecked files that differ only in their targets, puts everything in a stable order that
/// does not depend on the order of `append`, and works out each target's status.
void settle(Report& report);

} // namespace gpucompat
