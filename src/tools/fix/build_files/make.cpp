#include "base/syntax/text.h"
#include "commands/build/reading/make_variables.h"
#include "tools/fix/build_files/architecture_list.h"
#include "tools/fix/build_files/dialect.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpucompat::fix {
namespace {

/// A line with its continuations.
struct MakeLine {
    Lines bytes;
    std::string_view text;
    std::size_t top = 0; ///< The start of the outermost conditional or rule that it is part of, or its own.
    bool is_in_define = false;
    std::string word;
    std::optional<reading::MakeAssignment> assignment;

    bool is_recipe() const { return text.starts_with('\t'); }
    bool opens_test() const { return is_one_of(word, {"ifeq", "ifneq", "ifdef", "ifndef"}); }
    bool sets(std::string_view name) const {
        return assignment && plain(assignment->name) == name && !is_one_of(assignment->operation, {"+=", "!="});
    }
};

std::vector<MakeLine> make_lines(const SourceFile& file) {
    std::vector<MakeLine> all;
    int conditionals = 0;
    bool defining = false;
    bool in_rule = false;
    std::size_t top = 0;
    for (unsigned number = 1; file.offset_of(number, 1) < file.text().size(); ++number) {
        const std::size_t begin = file.offset_of(number, 1);
        while (file.line_text(number).ends_with('\\') && file.offset_of(number + 1, 1) < file.text().size()) {
            ++number;
        }
        const std::string_view text = file.text().substr(begin, file.offset_of(number + 1, 1) - begin);
        const reading::Text code =
            without_make_comment(logical_lines(reading::literal(replaced(std::string(text), "\r", "")))[0]);
        const auto [word, rest] = first_word_of(code);
        MakeLine line = {.bytes = {begin, begin + text.size()},
                         .text = text,
                         .word = word,
                         .assignment =
                             as_assignment(is_one_of(word, {"export", "override"}) ? rest : reading::TextView(code))};
        if (!stripped(code).empty() && !line.is_recipe() && !line.opens_test() && !is_one_of(word, {"else", "endif"})) {
            top = conditionals == 0 && !defining ? begin : top;
            in_rule = !line.assignment && find_outside_brackets(code, ":") < code.size();
        } else if (line.opens_test() && conditionals == 0 && !defining &&
                   (!in_rule || all.empty() || trimmed(all.back().text).empty())) {
            top = begin;
        }
        conditionals += line.opens_test() ? 1 : word == "endif" ? -1 : 0;
        line.is_in_define = defining = (defining || word == "define") && word != "endef";
        line.top = top;
        all.push_back(std::move(line));
    }
    return all;
}

/// A variable's value without the options after its program.
std::string_view program_in(std::string_view value) {
    std::size_t end = value.find(" -");
    while (end != std::string_view::npos &&
           std::ranges::count(value.substr(0, end), '(') > std::ranges::count(value.substr(0, end), ')')) {
        end = value.find(" -", end + 1);
    }
    return value.substr(0, end);
}

class MakeDialect : public Dialect {
public:
    MakeDialect(const SourceFile& file, ProjectCode& code, ReleaseQuery query)
        : file_(file), query_(query), lines_(make_lines(file)), nearby_(lines_) {
        for (const SourceFile* const other : code.build_files()) {
            const bool is_related = contains(other->text(), std::filesystem::path(file.path()).filename().string()) ||
                                    contains(file.text(), std::filesystem::path(other->path()).filename().string());
            if (other != &file && is_related && !contains(other->path(), "CMake") && !other->path().ends_with(".py")) {
                std::ranges::copy(make_lines(*other), std::back_inserter(nearby_));
            }
        }
    }

    std::optional<Lines> piece_at(std::size_t offset) const override {
        const MakeLine* const line = part_at(lines_, offset);
        return line == nullptr || line->is_in_define ||
                       ((line->opens_test() || line->word == "else") && !line->is_recipe())
                   ? std::nullopt
                   : std::optional(run_around(*line));
    }

    std::optional<std::string> choice(Lines piece, const Variants& variants) const override {
        if (part_at(lines_, piece.begin)->bytes.end < piece.end) {
            return reasons_comment(variants, "") + guarded_lines(variants);
        }
        std::string text;
        for (const Variant& variant : variants) {
            text += &variant == &variants.back() ? "else\n" : (text.empty() ? "" : "else ") + test_for(variant.since);
            text += variant.text + (variant.text.ends_with('\n') ? "" : "\n");
        }
        return reasons_comment(variants, "") + text + "endif\n";
    }

    std::optional<TextEdit> release_query(std::size_t offset) const override {
        const std::size_t top = part_at(lines_, offset)->top;
        if (contains(file_.text().substr(0, top), query_.variable() + " := $(shell ")) {
            return std::nullopt;
        }
        const std::string query = replaced(query_.lines("mk"), "@NVCC@", known_at(compiler(), top, 0));
        const std::size_t at = above_comments(file_, std::max(top, file_.offset_of(1, 1)));
        const bool follows_code = file_.line_of(at) > 1 && !trimmed(file_.line_text(file_.line_of(at) - 1)).empty();
        return TextEdit{at, at, fmt::format("{}{}\n", follows_code ? "\n" : "", query)};
    }

    std::vector<TextEdit> added_option(const std::string& option, Release since) const override {
        std::vector<TextEdit> edits;
        const std::string program = compiler();
        for (const MakeLine& line : lines_) {
            const std::size_t at = line.is_recipe() && !line.is_in_define ? line.text.find(program + ' ') : no_index;
            if (at == no_index || !(contains(line.text, " -c ") || contains(line.text, ".cu"))) {
                continue;
            }
            if (edits.empty()) {
                const std::size_t top = above_comments(file_, line.top);
                edits.push_back({top, top,
                                 release_query(line.bytes.begin).value_or(TextEdit()).text +
                                     fmt::format("{}NVCC_RELEASE_FLAGS += {}\nendif\n\n", test_for(since), option)});
            }
            const std::size_t end = line.bytes.begin + at + program.size();
            edits.push_back({end, end, " $(NVCC_RELEASE_FLAGS)"});
        }
        return edits;
    }

private:
    std::string test_for(Release since) const {
        return fmt::format("ifeq ($(call {}_at_least,{}),yes)\n", query_.platform == Family::cuda ? "cuda" : "hip",
                           version_of(runtime_number_of(since)));
    }

    /// Each line once, under the tests for the releases that have it.
    std::string guarded_lines(const Variants& variants) const {
        std::string text;
        for (const LineGroup& group : group_lines(variants)) {
            const std::string from = group.since ? test_for(*group.since) : "";
            const std::string until = group.until ? replaced(test_for(*group.until), "ifeq", "ifneq") : "";
            text += from + until + group.text + (group.since ? "endif\n" : "") + (group.until ? "endif\n" : "");
        }
        return text;
    }

    /// The line, with those next to it that each give the same variable one more architecture.
    Lines run_around(const MakeLine& line) const {
        const std::string_view name = variable_given_architecture(line.text);
        Lines run = line.bytes;
        for (const std::ptrdiff_t step : {-1, 1}) {
            for (std::ptrdiff_t i = &line - lines_.data() + step; !name.empty() && i >= 0 && i < std::ssize(lines_);
                 i += step) {
                const MakeLine& other = lines_[static_cast<std::size_t>(i)];
                if (variable_given_architecture(other.text) == name) {
                    run = {std::min(run.begin, other.bytes.begin), std::max(run.end, other.bytes.end)};
                } else if (!trimmed(other.text).starts_with('#') || contains(other.text, "\\")) {
                    break;
                }
            }
        }
        return run;
    }

    std::optional<std::string> first_value(std::string_view name) const {
        const auto line = std::ranges::find_if(nearby_, [&](const MakeLine& each) { return each.sets(name); });
        return line == nearby_.end() ? std::nullopt : std::optional(plain(stripped(line->assignment->value)));
    }

    /// nvcc as the recipes spell it.
    std::string compiler() const {
        for (const MakeLine& line : nearby_) {
            for (std::string_view word : split(line.is_recipe() ? line.text : "", ' ')) {
                word.remove_prefix(word.starts_with('@') ? 1 : 0);
                const bool is_variable =
                    word.starts_with('$') && word.size() > 3 && word.find_first_of(")}") == word.size() - 1;
                const std::string_view name = is_variable ? word.substr(2, word.size() - 3) : "";
                const std::string value = is_variable ? first_value(name).value_or("") : std::string(word);
                const std::string_view program = program_in(value);
                if (name == "NVCC" || program == "nvcc" || program.ends_with("/nvcc")) {
                    return std::string(word);
                }
            }
        }
        return first_value("NVCC") ? "$(NVCC)" : "nvcc";
    }

    /// `text` with a default for each variable that the file has yet to set at `offset`.
    std::string known_at(std::string_view text, std::size_t offset, int depth) const {
        std::string result;
        for (std::size_t open = text.find('$'); open != std::string_view::npos; open = text.find('$')) {
            const std::size_t close = std::min(text.find_first_of(")} ", open), text.size() - 1);
            const std::string_view reference = text.substr(open, close + 1 - open);
            const std::string_view name = reference.size() > 3 ? reference.substr(2, reference.size() - 3) : "";
            const bool is_set = std::ranges::any_of(
                lines_, [&](const MakeLine& line) { return line.bytes.end <= offset && line.sets(name); });
            const std::string value = is_set || depth > 4 ? "" : first_value(name).value_or("");
            result += text.substr(0, open);
            result += value.empty()
                          ? std::string(reference)
                          : fmt::format("$(or {},{})", reference, known_at(program_in(value), offset, depth + 1));
            text.remove_prefix(close + 1);
        }
        return result.append(text);
    }

    const SourceFile& file_;
    ReleaseQuery query_;
    std::vector<MakeLine> lines_;
    std::vector<MakeLine> nearby_; ///< With those of the files that it includes or that include it.
};

} // namespace

std::unique_ptr<Dialect> make_dialect(const SourceFile& file, ProjectCode& code, ReleaseQuery query) {
    return std::make_unique<MakeDialect>(file, code, query);
}

} // namespace gpucompat::fix
