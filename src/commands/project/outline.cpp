#include "commands/project/outline.h"

#include "knowledge/rules/components.h"
#include "knowledge/rules/conventions.h"
#include "knowledge/rules/host_macros.h"

#include <algorithm>
#include <fmt/format.h>

namespace gpucompat {
namespace {

constexpr std::string_view compiler_macros[] = {"__CUDACC__", "__NVCC__", "__CUDA_ARCH__", "__HIPCC__",
                                                "__HIP__",    "__CUDA__", "__CUDACC_RTC__"};

/// What the conditions around a branch have in common.
struct Surroundings {
    bool is_conditional = false;
    bool asks_for_compiler = false;
};

std::string directives_only(const SourceFile& file) {
    std::string text;
    for (const Directive& line : file.directives()) {
        text += fmt::format("#{} {} \n", line.name, file.joined(line.first_token, line.end_token));
    }
    return text;
}

class Outliner {
public:
    explicit Outliner(const SourceFile& file) : file_(file), tree_(file), surroundings_(file.directives().size()) {}

    FileOutline run() {
        const std::vector<Token>& tokens = file_.tokens();
        for (std::size_t i = 0; i < tokens.size(); ++i) {
            alias_identity_macro(i);
            if (const std::size_t index = tokens[i].directive;
                index != no_index && tokens[i].offset == file_.directives()[index].begin) {
                read_directive(index);
            } else if (tokens[i].kind == TokenKind::identifier) {
                read_name(i);
            } else if (is_launch(i)) {
                read_launch(i);
            }
        }
        outline_.directives = std::make_unique<SourceFile>(file_.path(), directives_only(file_));
        outline_.branches = std::make_unique<IfTree>(*outline_.directives);
        note_tested_macros(*outline_.directives, *outline_.branches);
        return std::move(outline_);
    }

private:
    Surroundings in(std::size_t branch) const { return branch == no_index ? Surroundings() : surroundings_[branch]; }

    bool is_in_directive(std::size_t token) const { return file_.tokens()[token].directive != no_index; }

    /// Not `operator<< <T>`, nor the marker of a merge conflict.
    bool is_launch(std::size_t i) const {
        return i > 0 && file_.spelling(i) == "<<" && file_.spelling(i + 1) == "<" &&
               file_.spelling(i - 1) != "operator" && file_.spelling(i - 1) != "<<";
    }

    void note_kernel(std::size_t token) {
        const std::size_t branch = tree_.around_token(token);
        outline_.has_kernels |= !in(branch).asks_for_compiler;
        for (const Family platform : all_platforms) {
            outline_.gpu_branches.emplace(branch, platform);
        }
    }

    /// It is copied from the file for the first change.
    std::string& parser_text() {
        if (outline_.parser_text.empty()) {
            outline_.parser_text = file_.text();
        }
        return outline_.parser_text;
    }

    void alias_identity_macro(std::size_t i) {
        const Token& token = file_.tokens()[i];
        if (is_in_directive(i) && is_identity_macro(token.text) &&
            !is_one_of(file_.spelling(i - 1), {"define", "undef"})) {
            parser_text().replace(token.offset, token.text.size(), project_alias_of(token.text));
        }
    }

    void read_launch(std::size_t i) {
        if (!is_in_directive(i)) {
            note_kernel(i);
            outline_.always_launches |= !in(tree_.around_token(i)).is_conditional;
        }
        join_with_next(i);
        // The closing brackets stand before the arguments, or at the end of a macro.
        for (std::size_t end = i + 2; end + 1 < file_.tokens().size() && file_.spelling(end) != ";"; ++end) {
            if (file_.spelling(end) == ">>" && file_.spelling(end + 1) == ">") {
                join_with_next(end);
                break;
            }
        }
    }

    /// nvcc takes `<< <` for `<<<`, and clang does not.
    void join_with_next(std::size_t token) {
        const std::size_t gap = file_.tokens()[token].end();
        const std::size_t next = file_.tokens()[token + 1].offset;
        if (gap != next) {
            std::string& text = parser_text();
            std::rotate(&text[gap], &text[next], &text[next] + 1);
        }
    }

    void read_name(std::size_t i) {
        const std::string_view name = file_.spelling(i);
        const std::optional<Family> platform = platform_by_prefix(name);
        if (is_in_directive(i)) {
            const Directive& line = file_.directives()[file_.tokens()[i].directive];
            outline_.named_platform =
                platform && line.name == "define" && i > line.first_token ? platform : outline_.named_platform;
            return;
        }
        if ((name == "__global__" && !emulates_keywords_) || std::ranges::count(launch_macros_, name) > 0) {
            note_kernel(i);
        } else if (name == "__device__") {
            outline_.has_device_code |= !emulates_keywords_ && !in(tree_.around_token(i)).asks_for_compiler;
        } else if (name == "template" || name == "namespace" || name == "class") {
            outline_.has_cxx = true;
        } else if (platform) {
            outline_.named_platform = platform;
            if (file_.spelling(i + 1) == "(" && name.find('_') == std::string_view::npos) {
                outline_.gpu_branches.emplace(tree_.around_token(i), *platform);
            }
        }
    }

    void read_directive(std::size_t index) {
        const Directive& directive = file_.directives()[index];
        const std::string_view first = subject_of(file_, directive);
        if (directive.name.starts_with("include")) {
            if (first.size() > 2 && file_.tokens()[directive.first_token].kind == TokenKind::header_name) {
                outline_.inclusions.push_back({std::string(first.substr(1, first.size() - 2)),
                                               first[0] == '"' && directive.name == "include",
                                               in(tree_.around(index)).is_conditional, index});
            } else {
                outline_.has_computed_include = true;
            }
        } else if (directive.name == "define") {
            outline_.defines_hip_platform |= first.starts_with("__HIP_PLATFORM_");
            // nvcc reads its preprocessor's output again, so a macro can stand for a #pragma.
            if (const std::size_t hash = directive.first_token + 1;
                file_.joined(hash, std::min(hash + 2, directive.end_token)) == "#pragma") {
                parser_text().replace(file_.tokens()[hash].offset, 2, "//");
            }
            emulates_keywords_ |= first == "__global__" || first == "__device__";
        } else if (tree_.opens_branch(index)) {
            // An #else is as much a question about the compiler as its #if.
            Surroundings own = directive.name == "else" ? in(tree_.group_of(index)) : in(tree_.around(index));
            own.is_conditional |= index > 1 || !tree_.defines_own_macro(index);
            for (std::size_t i = directive.first_token; i < directive.end_token; ++i) {
                own.asks_for_compiler |= std::ranges::count(compiler_macros, file_.spelling(i)) > 0;
            }
            surroundings_[index] = own;
        }
    }

    void note_tested_macros(const SourceFile& file, const IfTree& tree) {
        const std::vector<Directive>& lines = file.directives();
        for (std::size_t index = 0; index < lines.size(); ++index) {
            // `#ifndef X`, `#define X 0` is a default, which a build may override.
            if (!tree.opens_branch(index) ||
                (tree.defines_own_macro(index) &&
                 (index == 0 || lines[index + 1].end_token == lines[index + 1].first_token + 1))) {
                continue;
            }
            for (std::size_t i = lines[index].first_token; i < lines[index].end_token; ++i) {
                if (file.tokens()[i].kind == TokenKind::identifier) {
                    outline_.tested_macros.insert(file.spelling(i));
                }
            }
        }
    }

    const SourceFile& file_;
    const IfTree tree_;
    const std::vector<std::string>& launch_macros_ = layout_of(Family::rocm).launch_macros;
    std::vector<Surroundings> surroundings_; ///< By the directive that opens a branch.
    FileOutline outline_;
    bool emulates_keywords_ = false;
};

} // namespace

FileOutline outline_of(const SourceFile& file) {
    return Outliner(file).run();
}

} // namespace gpucompat
