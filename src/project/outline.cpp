#include "project/outline.h"

#include "rules/components.h"

#include <algorithm>

namespace gpucompat {
namespace {

constexpr std::string_view compiler_macros[] = {"__CUDACC__", "__NVCC__", "__CUDA_ARCH__", "__HIPCC__",
                                                "__HIP__",    "__CUDA__", "__CUDACC_RTC__"};

enum class Branch { include_guard, ordinary, asks_for_compiler };

bool is_prefixed(std::string_view name, std::string_view prefix) {
    return name.size() > prefix.size() + 2 && name.starts_with(prefix) && name[prefix.size()] >= 'A' &&
           name[prefix.size()] <= 'Z';
}

class Outliner {
public:
    explicit Outliner(const SourceFile& file) : file_(file) {}

    FileOutline run() {
        const std::vector<Token>& tokens = file_.tokens();
        for (std::size_t i = 0; i < tokens.size(); ++i) {
            if (tokens[i].directive != no_index) {
                const Directive& directive = file_.directives()[tokens[i].directive];
                read_directive(directive, tokens[i].directive);
                i = std::max(i, directive.end_token - 1);
            } else if (tokens[i].kind == TokenKind::identifier) {
                read_name(tokens[i].text, i);
            } else if (tokens[i].text[0] == '<' && is_launch(i)) {
                outline_.has_kernels |= compiler_tests_ == 0;
                outline_.always_launches |= conditions_ == 0;
            }
        }
        return std::move(outline_);
    }

private:
    /// Not `operator<< <T>`, nor the marker of a merge conflict.
    bool is_launch(std::size_t i) const {
        return i > 0 && file_.spelling(i) == "<<" && file_.spelling(i + 1) == "<" &&
               file_.spelling(i - 1) != "operator" && file_.spelling(i - 1) != "<<";
    }

    void read_name(std::string_view name, std::size_t i) {
        if (name[0] == '_') {
            const bool counts = compiler_tests_ == 0 && !emulates_keywords_;
            outline_.has_kernels |= counts && name == "__global__";
            outline_.has_device_code |= counts && name == "__device__";
        } else if (name == "template" || name == "namespace" || name == "class") {
            outline_.has_cxx = true;
        } else if (std::ranges::count(launch_macros_, name) > 0) {
            outline_.has_kernels |= compiler_tests_ == 0;
        } else if (name[0] == 'c' || name[0] == 'h') {
            const bool is_hip = is_prefixed(name, "hip");
            if ((is_hip || is_prefixed(name, "cuda") || is_prefixed(name, "cu")) && file_.spelling(i + 1) == "(") {
                outline_.called_family = is_hip ? Family::rocm : Family::cuda;
            }
        }
    }

    void count(Branch branch, int step) {
        conditions_ += branch == Branch::include_guard ? 0 : step;
        compiler_tests_ += branch == Branch::asks_for_compiler ? step : 0;
    }

    void open_branch(const Directive& directive, std::size_t index) {
        const std::vector<Directive>& all = file_.directives();
        const bool is_guard = index < 2 && directive.name == "ifndef" && index + 1 < all.size() &&
                              file_.spelling(all[index + 1].first_token) == file_.spelling(directive.first_token);
        Branch branch = is_guard ? Branch::include_guard : Branch::ordinary;
        for (std::size_t i = directive.first_token; i < directive.end_token; ++i) {
            outline_.tests_hip_platform |= file_.spelling(i).starts_with("__HIP_PLATFORM_");
            branch = std::ranges::count(compiler_macros, file_.spelling(i)) > 0 ? Branch::asks_for_compiler : branch;
        }
        branches_.push_back(branch);
        count(branch, 1);
    }

    void read_directive(const Directive& directive, std::size_t index) {
        const std::string_view first =
            directive.first_token < directive.end_token ? file_.spelling(directive.first_token) : "";
        if (directive.name.starts_with("include")) {
            if (first.size() > 2 && file_.tokens()[directive.first_token].kind == TokenKind::header_name) {
                outline_.inclusions.push_back({std::string(first.substr(1, first.size() - 2)),
                                               first[0] == '"' && directive.name == "include", conditions_ > 0});
            } else {
                outline_.has_computed_include = true;
            }
        } else if (directive.name == "define") {
            outline_.defines_hip_platform |= first.starts_with("__HIP_PLATFORM_");
            emulates_keywords_ |= first == "__global__" || first == "__device__";
        } else if (directive.name.starts_with("if")) {
            open_branch(directive, index);
        } else if ((directive.name == "endif" || directive.name == "elif") && !branches_.empty()) {
            count(branches_.back(), -1);
            branches_.pop_back();
            if (directive.name == "elif") {
                open_branch(directive, index);
            }
        }
    }

    const SourceFile& file_;
    const std::vector<std::string>& launch_macros_ = layout_of(Family::rocm).launch_macros;
    FileOutline outline_;
    std::vector<Branch> branches_;
    int conditions_ = 0;
    int compiler_tests_ = 0;
    bool emulates_keywords_ = false;
};

} // namespace

FileOutline outline_of(const SourceFile& file) {
    return Outliner(file).run();
}

} // namespace gpucompat
