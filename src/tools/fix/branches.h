#pragma once

#include "tools/fix/proposal.h"

#include <functional>

namespace gpucompat::fix {

/// Whether code in `form` can be what fails at `site`.
bool explains_failure(const Form& form, const BrokenUse& site);

/// Which form of a rewrite to use on which releases, and the guard that picks among them.
class Branches {
public:
    struct Branch {
        const Form* form = nullptr;
        long long least = 0; ///< The guard macro's value from which it is taken; unused in the oldest.
    };

    using Writer = std::function<std::string(const Form&)>;

    /// The fewest forms that build where `original` fails and where it built. Nothing if there are none.
    static std::optional<Branches> choose(const BrokenUse& site, const Rewrite& rewrite, const Form& original);

    const std::vector<Branch>& all() const { return branches_; } ///< The newest first.
    const Form& original() const { return *original_; }
    const Rewrite& rewrite() const { return *rewrite_; }
    bool is_plain() const { return branches_.size() == 1; }
    /// Whether the builds without the SDK get the original form, and nothing else.
    bool spares_other_builds() const { return spares_other_builds_; }
    bool every(const std::function<bool(const Form&)>& test) const;

    /// The whole lines that `write` gives for each form, under #if, #elif and #else if there are several.
    std::string guarded(const Writer& write) const;

    /// A proposal with no edits yet, but with the caveat, and the includes and declarations that the forms need.
    Proposal proposal(const BrokenUse& site) const;

    /// Edits that put `lines` under the guard, with a copy for each other form that `change` makes.
    std::vector<TextEdit> guard_lines(const SourceFile& file, Lines lines,
                                      const std::function<std::vector<TextEdit>(const Form&)>& change) const;

private:
    void spare_other_builds(const BrokenUse& site);
    std::string at_least(long long value) const;
    std::string opening(std::size_t index) const;
    std::string only_in(std::size_t index, const std::string& lines) const;

    const Rewrite* rewrite_ = nullptr;
    const Form* original_ = nullptr;
    std::vector<Branch> branches_;
    bool spares_other_builds_ = false;
};

/// `lines`, left out on the releases before `first` if `guard` can tell those.
std::string only_from(const GuardMacro& guard, Release first, const std::string& lines);

/// The lines of the site's statement, if a guard around them can stand and reads better than a wrapper.
std::optional<Lines> statement_to_guard(const BrokenUse& site);

} // namespace gpucompat::fix
