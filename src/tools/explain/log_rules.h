#pragma once

#include "knowledge/rules/catalog.h"
#include "tools/explain/message_pattern.h"

namespace gpucompat {

/// What a line of a log tells.
enum class MessageKind {
    missing_name,
    missing_member,
    too_few_arguments,
    too_many_arguments,
    mismatch, ///< Any other call or conversion that does not fit.
    redefinition,
    deprecated,
    host_only,   ///< Device code calls a function that is for the host.
    device_only, ///< The reverse.
    missing_header,
    missing_symbol, ///< From a linker or a loader.
    architecture,
    standard,
    fault,          ///< One of `LogRules::faults`.
    stated_version, ///< A tool says which release it is.
    path_version,   ///< A path or an image's tag holds a release.
    platform,       ///< A sign that the build is one for CUDA or for ROCm.
    other,          ///< A compiler's error that no pattern matches.
};

enum class Certainty { certain, likely };

/// A cause that its message alone gives away.
struct KnownFault {
    std::string id;
    std::string summary;
    std::vector<std::string> advice;
    Certainty certainty = Certainty::certain;
    std::optional<Family> platform;  ///< Set if other builds give its messages too, so that the log must show this one.
    ReleaseSet builds_on;            ///< Empty unless the release is to blame.
    std::vector<std::string> places; ///< Patterns for the files in which an error with no other cause stands for it.
};

struct PatternMeaning {
    MessageKind kind = MessageKind::other;
    Family family = Family::cuda;  ///< For versions and platforms.
    std::size_t fault = 0;         ///< For `fault`: its index.
    bool is_bare_name = false;     ///< The pattern is one identifier, which source code may hold too.
    std::vector<std::string> also; ///< What the line must hold besides.
};

/// What to tell people about a component of the history.
struct ComponentAdvice {
    std::string guard_macro;
    std::string library;    ///< The linker's flag for it.
    std::string undeclared; ///< Why else a name of its may be undeclared.
    std::string not_found;  ///< What to do about a header that is not found.
    std::string outdated;   ///< What to do when its library is older than the headers.
    std::string removed;    ///< What to check when code uses a name that is gone.
};

/// rules/log-patterns.json, and the faults of rules/toolchain.json.
struct LogRules {
    explicit LogRules(const Catalog& catalog);

    ComponentAdvice advice_for(Family family, const std::string& component) const;

    PatternSet patterns;
    std::vector<PatternMeaning> meanings; ///< One for each pattern.
    std::vector<KnownFault> faults;
    std::vector<std::string> toolkit_folders; ///< Parts of a path that show it to be in a toolkit.
    std::vector<std::string> failures;        ///< Words with which any tool tells of an error.
    std::vector<std::string> failed_steps;    ///< Those with which a build names the step that it stopped.
    std::vector<std::string> windows_signs;
    std::vector<std::string> sdk_prefixes; ///< How names start that only an SDK has, unlike "sqrt" or "min".
    std::map<Release, std::size_t> newest_gcc;
    std::map<std::pair<Family, std::string>, ComponentAdvice> components;
};

} // namespace gpucompat
