#pragma once

#include "commands/compdb/unit.h"
#include "frontend/facts/header_set.h"
#include "judge/analysis/tokens.h"
#include "judge/guards/guards.h"

namespace gpucompat {

/// How far an error of clang's can be taken for one of the real build's.
enum class Trust {
    full,     ///< The flags are the build's, and every header was found.
    inferred, ///< Every header was found, but the flags are a guess, or a header is parsed on its own.
    partial,  ///< A header is missing, so only what the history accounts for counts.
};

/// An error that nothing accounts for yet. It is a finding if the same line builds on another release.
struct OpenError {
    Finding finding;
    SourceOffset at;
    Meaning meaning = Meaning::other;
    bool is_about_sdk = false;    ///< It may be a misuse of the SDK's that the history cannot show.
    bool is_about_change = false; ///< It is about a declaration of the SDK's that differs among the releases.

    bool is_about_name() const { return meaning == Meaning::missing_name || meaning == Meaning::incomplete_type; }
};

struct Judgement {
    std::vector<Finding> findings;
    std::vector<OpenError> open_errors;
    std::map<std::string, UncheckedKind> unchecked; ///< By reason.
    Trust trust = Trust::full;
    std::set<std::string> passed_over; ///< Headers that are not the toolkit's and were not found, with inferred flags.
    /// The SDK's headers that one of those would have had to include, for the names that the file uses.
    std::set<std::string> needed_headers;
    bool lacks_component = false;    ///< A header of the SDK's was not found.
    bool has_broken_library = false; ///< With inferred flags, a header of another library's does not parse.
};

enum class Role { source, lone_header };

/// One parse, and how it came about.
struct UnitParse {
    const Context& context;
    const Guards& guards;
    const Unit& unit;
    Role role = Role::source;
    Evidence evidence = Evidence::parsed;
    const HeaderSet& headers;
    std::string architecture; ///< Empty for the host pass.
};

/// Turns the parse's errors into findings: each once, where its name is spelled, and without its echoes.
Judgement judge(const UnitParse& parsed);

/// Adds what is wrong with the #includes, and sets the verdict's trust. Returns whether one of them is a finding, after
/// which most other errors are its echoes.
bool judge_headers(const UnitParse& parsed, Judgement& judgement);

/// Adds the names that the release lacks, and the calls whose arguments it cannot take, in code that clang dropped
/// because of another error.
void sweep_tokens(const UnitParse& parsed, Judgement& judgement);

/// For a parse with errors that are no findings: a name of the SDK's that clang may have dropped with them, and that
/// is not declared alike on all of `targets`. It is given with its place.
std::optional<std::string> unjudged_name(const UnitParse& parsed, const ReleaseSet& targets);

/// Why the errors that are no findings leave the file unchecked, if they do. In a source that has all its headers any
/// does. Otherwise it must be able to hide a use of the SDK that differs among `targets`.
std::optional<std::string> reason_unchecked(const UnitParse& parsed, const Judgement& judgement,
                                            const ReleaseSet& targets);

/// Turns each open error that lies under a version test into a finding, or past a missing header into a doubt.
void judge_guarded_errors(const UnitParse& parsed, Judgement& judgement);

/// The `cause` of `blame_architecture`'s findings starts with this, and goes on with the architecture's number.
inline constexpr std::string_view architecture_cause = "compiled-for-sm_";

/// The finding for a use of a device function that the toolkit declares only for later architectures than one which the
/// unit names. Nothing for any other error.
std::optional<Finding> blame_architecture(const UnitParse& parsed, const Diagnostic& diagnostic, TokenRef site);

void judge_deprecations(const UnitParse& parsed, Judgement& judgement);

/// Adds the calls from host code to a __device__ function, and the reverse, in a source that has all its headers.
void judge_sides(const UnitParse& parsed, Judgement& judgement);

/// For a call of one of the project's own functions.
std::string describe_side_fault(const SideFault& call);

/// The kernel templates that the unit uses and does not instantiate, each with the releases on which that cannot link.
std::vector<Finding> judge_kernel_templates(const UnitParse& parsed);
/// What the parse's device code is compiled for on one release.
struct DeviceTarget {
    Release release;
    std::vector<std::string> architectures;
    bool is_known = true; ///< Else the build may choose any of them, and it is enough that one takes the code.
};

/// The inline PTX and the kernel parameters that the release's ptxas refuses. PTX that it was never asked about is
/// unchecked.
Judgement judge_device_code(const UnitParse& parsed, const DeviceTarget& target);

} // namespace gpucompat
