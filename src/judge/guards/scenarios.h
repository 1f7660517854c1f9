#pragma once

#include "judge/guards/replay.h"

namespace gpucompat {

/// Which number of a release or library a version macro, or an expression of them, stands for.
enum class VersionPart { major, minor, whole };

using DecisionsByMacro = std::unordered_map<std::string_view, std::vector<const Decision*>>;

/// The parse's directives as they would run on other releases. Each replay is made when it is first needed.
class Scenarios {
public:
    explicit Scenarios(const Context& context);

    UnitText& text() { return text_; }
    const Context& context() const { return text_.context(); }
    const Replay& parsed() const { return parsed_; }

    /// The known releases of the parse's family, and its own.
    const ReleaseSet& releases() const { return releases_; }
    /// "CUDA 12.0-13.2"
    std::string describe(const ReleaseSet& some);

    /// One of the catalog's, or a library's own.
    bool is_version_macro(std::string_view name);
    /// A version macro, or another that only some releases define.
    bool follows_release(std::string_view name);
    /// Whether `on` knows how the macro changes from release to release.
    bool has_known_values(std::string_view name);
    /// The family that defines a version macro, and the header to include for it. The header may be empty.
    std::pair<Family, std::string> home_of(std::string_view name);

    /// The same command on another release: a macro that the build leaves undefined stays so.
    ReplayChanges changes_for(Release release);
    const Replay& on(Release release);
    /// The parse's own release, with `names` defined throughout as that release defines them.
    ReplayChanges supposing_right(const std::set<std::string_view>& names);
    std::unique_ptr<Replay> replay(ReplayChanges changed);
    std::unique_ptr<Replay> replay(Release release, const MacroRewrite& rewrite);

    /// The other releases, nearest first, and then two with every version macro far below and far above them all.
    const std::vector<const Replay*>& alternatives();

    ReleaseSet releases_where_active(TokenRef site);

    /// The decisions of the parse that depend on each macro, once for each time that they ask about it.
    const DecisionsByMacro& decisions_by_macro() const { return decisions_by_macro_; }

    /// Whether a reached condition depends on a macro that follows the release.
    bool tests_release();

private:
    const std::vector<Declaration>& history_of(std::string_view name);
    std::optional<std::string> definition_on(std::string_view name, Release release);
    const std::set<std::string_view>& named_macros();

    UnitText text_;
    Replay parsed_;
    ReleaseSet releases_;
    std::map<std::string, std::vector<Declaration>, std::less<>> histories_;
    std::optional<std::set<std::string_view>> named_macros_;
    DecisionsByMacro decisions_by_macro_;
    std::map<Release, std::unique_ptr<Replay>> on_;
    std::vector<std::unique_ptr<Replay>> extremes_;
    std::vector<const Replay*> alternatives_;
};

/// Whether `value` is what the macro holds on `release`, with any patch level.
bool agrees(const VersionMacro& macro, long long value, Release release);

} // namespace gpucompat
