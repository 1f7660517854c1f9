#include "base/io/file.h"
#include "base/syntax/text.h"
#include "commands/build/reading/cmake_syntax.h"
#include "tools/fix/build_files/dialect.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpucompat::fix {
namespace {

struct CMakeCall {
    Lines bytes;
    std::string name; ///< In lower case.
    std::vector<std::string> words = {};
    std::size_t top = 0; ///< The start of the outermost block that it is part of, or its own.

    bool has(std::string_view word) const { return std::ranges::count(words, word) > 0; }
};

std::vector<CMakeCall> cmake_calls(const SourceFile& file) {
    std::vector<CMakeCall> calls;
    int depth = 0;
    for (const reading::CMakeCall& read : reading::parse_cmake(traced(file))) {
        CMakeCall call = {whole_lines(file, read.at, read.end), read.name};
        std::ranges::transform(read.arguments, std::back_inserter(call.words),
                               [](const reading::CMakeArgument& each) { return reading::plain(each.text); });
        call.top = depth > 0 ? calls.back().top : call.bytes.begin;
        depth += is_one_of(call.name, {"if", "foreach", "while", "function", "macro"}) ? 1
                 : call.name.starts_with("end")                                        ? -1
                                                                                       : 0;
        calls.push_back(std::move(call));
    }
    return calls;
}

/// The variable in which the call leaves the toolkit's release, if it does.
std::string_view release_variable_of(const CMakeCall& call) {
    if (is_one_of(call.name, {"project", "enable_language"}) && call.has("CUDA")) {
        return "CMAKE_CUDA_COMPILER_VERSION";
    }
    return call.name != "find_package" ? ""
           : call.has("CUDAToolkit")   ? "CUDAToolkit_VERSION"
           : call.has("CUDA")          ? "CUDA_VERSION"
                                       : "";
}

class CMakeDialect : public Dialect {
public:
    CMakeDialect(const SourceFile& file, ProjectCode& code, ReleaseQuery query)
        : file_(file), code_(code), query_(query), calls_(cmake_calls(file)) {}

    std::optional<Lines> piece_at(std::size_t offset) const override {
        const CMakeCall* const call = part_at(calls_, offset);
        return call == nullptr || is_one_of(call->name, {"if", "elseif", "foreach", "while"})
                   ? std::nullopt
                   : std::optional(call->bytes);
    }

    std::optional<std::string> choice(Lines piece, const Variants& variants) const override {
        const std::string_view line = file_.line_text(file_.line_of(piece.begin));
        const std::string_view indent = line.substr(0, line.find_first_not_of(" \t"));
        std::string text;
        for (const Variant& variant : variants) {
            text += &variant == &variants.back() ? fmt::format("{}else()\n", indent)
                                                 : fmt::format("{}{}if({})\n", indent, text.empty() ? "" : "else",
                                                               test_for(variant.since, piece.begin));
            std::string lines = variant.text.substr(0, variant.text.find_last_not_of("\r\n") + 1);
            // Blanks at the start of a line would become part of a string that goes on there.
            text +=
                indent_unit() + (contains(lines, "\"") ? lines : replaced(lines, "\n", '\n' + indent_unit())) + '\n';
        }
        return fmt::format("{}{}{}endif()\n", reasons_comment(variants, indent), text, indent);
    }

    std::optional<TextEdit> release_query(std::size_t offset) const override {
        const std::size_t top = part_at(calls_, offset)->top;
        if (!release_variable(offset).empty() ||
            contains(file_.text().substr(0, top), "OUTPUT_VARIABLE " + query_.variable())) {
            return std::nullopt;
        }
        const std::size_t at = above_comments(file_, top);
        return TextEdit{at, at, query_.lines("cmake") + '\n'};
    }

    std::vector<TextEdit> added_option(const std::string& option, Release since) const override {
        for (const CMakeCall& call : calls_) {
            if (release_variable_of(call) == "CMAKE_CUDA_COMPILER_VERSION") {
                const std::size_t end = call.bytes.end;
                return {{end, end,
                         fmt::format("if({})\n{}string(APPEND CMAKE_CUDA_FLAGS \" {}\")\nendif()\n",
                                     test_for(since, end), indent_unit(), option)}};
            }
        }
        return {};
    }

private:
    std::string indent_unit() const {
        for (const CMakeCall& call : calls_) {
            const std::string_view line = file_.line_text(file_.line_of(call.bytes.begin));
            if (const std::size_t size = line.find_first_not_of(" \t"); size > 0 && call.top != call.bytes.begin) {
                return std::string(line.substr(0, size));
            }
        }
        return "  ";
    }

    /// One that is set at `offset`: by this file, or by one above it before that adds any folder.
    std::string_view release_variable(std::size_t offset) const {
        if (query_.manner == Manner::cautious || query_.platform != Family::cuda) {
            return "";
        }
        const CMakeCall* const here = part_at(calls_, offset);
        for (const CMakeCall& call : calls_) {
            // Another block may not be entered.
            const bool has_run =
                call.top == call.bytes.begin || call.bytes.end == offset || (here != nullptr && call.top == here->top);
            if (call.bytes.end <= offset && has_run && !release_variable_of(call).empty()) {
                return release_variable_of(call);
            }
        }
        std::filesystem::path folder = std::filesystem::path(file_.path()).parent_path().parent_path();
        for (; file_.path().ends_with("CMakeLists.txt") && is_within(folder, code_.report.root) &&
               folder.has_relative_path();
             folder = folder.parent_path()) {
            const SourceFile* const above = code_.source(folder / "CMakeLists.txt");
            for (const CMakeCall& call : above != nullptr ? cmake_calls(*above) : std::vector<CMakeCall>()) {
                if (call.name == "add_subdirectory") {
                    break;
                }
                if (!release_variable_of(call).empty()) {
                    return release_variable_of(call);
                }
            }
        }
        return "";
    }

    std::string test_for(Release since, std::size_t offset) const {
        const std::string_view variable = release_variable(offset);
        return fmt::format("{} VERSION_GREATER_EQUAL {}", variable.empty() ? query_.variable() : variable,
                           version_of(runtime_number_of(since)));
    }

    const SourceFile& file_;
    ProjectCode& code_;
    ReleaseQuery query_;
    std::vector<CMakeCall> calls_;
};

} // namespace

std::unique_ptr<Dialect> cmake_dialect(const SourceFile& file, ProjectCode& code, ReleaseQuery query) {
    return std::make_unique<CMakeDialect>(file, code, query);
}

} // namespace gpucompat::fix
