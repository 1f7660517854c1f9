#include "tools/fix/device_side.h"

#include "base/syntax/text.h"

#include <algorithm>

namespace gpucompat::fix {
namespace {

bool is_kept_from_device(const SourceFile& file, std::size_t token) {
    return std::ranges::any_of(open_branches(file, file.tokens()[token].offset), [&](const BranchPath& branch) {
        std::string condition = branch_condition(file, branch);
        std::erase_if(condition, [](char c) { return c == ' ' || c == '(' || c == ')'; });
        return condition == "!defined__CUDA_ARCH__";
    });
}

/// Follows the project's macros, both those that mark a function and those that hold the code.
class DeviceSearch {
public:
    explicit DeviceSearch(const BrokenUse& site) : site_(site) {}

    bool reaches_device(const SourceFile& file, std::size_t token) {
        if (is_kept_from_device(file, token)) {
            return false;
        }
        for (std::size_t open = enclosing_bracket(file, token); open != no_index;
             open = enclosing_bracket(file, open)) {
            if (file.spelling(open) == "{" && has_device_head(file, open)) {
                return true;
            }
        }
        const std::size_t directive = file.tokens()[token].directive;
        return directive != no_index && file.directives()[directive].name == "define" &&
               is_expanded_on_device(subject_of(file, file.directives()[directive]));
    }

private:
    /// The head may be split by conditionals, as it is where a host compiler reads it too.
    bool has_device_head(const SourceFile& file, std::size_t brace) {
        for (std::size_t i = brace; i-- > 0;) {
            if (file.tokens()[i].directive != file.tokens()[brace].directive) {
                if (file.tokens()[brace].directive != no_index) {
                    break;
                }
            } else if (is_one_of(file.spelling(i), {";", "{", "}"})) {
                break;
            } else if (is_identifier(file, i) && marks_device(file.spelling(i))) {
                return true;
            }
        }
        return false;
    }

    bool marks_device(std::string_view word) {
        const auto holds_mark = [&](DirectiveRef definition) {
            return std::ranges::any_of(macro_of(*definition.file, definition.directive()).body,
                                       [&](const MacroToken& token) { return marks_device(token.text); });
        };
        return is_one_of(word, {"__device__", "__global__"}) ||
               (unmarked_.emplace(word).second &&
                std::ranges::any_of(site_.code.definitions(site_.file, word), holds_mark));
    }

    bool is_expanded_on_device(std::string_view macro) {
        const auto expands_it = [&](const SourceFile* file) {
            for (std::size_t i = 0; i < file->tokens().size(); ++i) {
                if (file->spelling(i) == macro && reaches_device(*file, i)) {
                    return true;
                }
            }
            return false;
        };
        return followed_.insert(macro).second && std::ranges::any_of(site_.code.compiled_with(site_.file), expands_it);
    }

    const BrokenUse& site_;
    std::set<std::string> unmarked_;
    std::set<std::string_view> followed_;
};

} // namespace

std::string check_side(const BrokenUse& site, const Proposal& proposal) {
    const bool adds_host_function = std::ranges::any_of(proposal.preambles, [](const Preamble& preamble) {
        return preamble.role == Preamble::Role::wrapper && contains(preamble.text, "inline ") &&
               !contains(preamble.text, "__device__");
    });
    return adds_host_function && DeviceSearch(site).reaches_device(site.file, site.token)
               ? "it is in device code, and what replaces it is a host function; pass the result in from the host"
               : "";
}

} // namespace gpucompat::fix
