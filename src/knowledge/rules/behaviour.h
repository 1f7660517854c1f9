#pragma once

#include "knowledge/rules/rules.h"

namespace gpucompat {

/// What a rule looks for.
enum class BehaviourPattern {
    null_result,     ///< A call that fills a function pointer, which is then not tested for null.
    status_only,     ///< A call whose status is tested, while the result that now tells of failure is not read.
    number_for_enum, ///< A value of a renumbered enumeration used as an index, or compared with a number.
    loaded_by_name,  ///< A lookup by name of a function that the headers turn into another symbol.
    old_numbering,   ///< A version that is divided or compared as in an encoding that the library has left.
    mentioned,       ///< Any use of a name, where no header shows what has changed about it.
};

/// A change between releases that no compiler reports.
struct BehaviourRule {
    std::string id; ///< "cuda/cuGetProcAddress-missing-symbol"
    Family family = Family::cuda;
    BehaviourPattern pattern = BehaviourPattern::status_only;
    std::vector<std::string> symbols; ///< The functions, or the enumeration, that it is about.
    ReleaseSet releases;              ///< Those with the new behaviour.
    std::string summary;              ///< What changed, as one sentence without its full stop.
    std::string advice;
    std::string source;
    std::size_t argument = 0;       ///< The argument that the pattern is about, counted from 1.
    std::vector<std::string> names; ///< Further names that the pattern needs; the schema says which.
};

/// The rules in rules/behaviour/, and those in the project's own rule folders.
class BehaviourRules {
public:
    /// Throws `Error` for a rule that is not valid.
    explicit BehaviourRules(const Rules& rules);

    const std::vector<BehaviourRule>& all() const { return rules_; }

private:
    std::vector<BehaviourRule> rules_;
};

} // namespace gpucompat
