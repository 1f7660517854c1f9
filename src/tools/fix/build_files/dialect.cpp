#include "tools/fix/build_files/dialect.h"

#include "base/io/resource.h"
#include "base/syntax/text.h"
#include "commands/project/file_tree.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <sstream>
#include <utility>

namespace gpucompat::fix {
namespace {

/// Whether a script or a recipe has a shell read the file, which then can hold no conditional of make's.
bool is_read_by_shell(const std::filesystem::path& file, ProjectCode& code) {
    const auto may_be_script = [](std::string_view path) {
        return is_one_of(std::filesystem::path(path).extension().native(), {"", ".sh", ".bash", ".mk"});
    };
    const std::string name = file.filename();
    const auto reads_it = [&](const std::string& path) {
        const SourceFile* const script = code.source(path);
        return script != nullptr && std::ranges::any_of(split(script->text(), '\n'), [&](std::string_view line) {
                   const std::string head = ' ' + replaced(std::string(line.substr(0, line.find(name))), "\t", " ");
                   return contains(line, name) && (contains(head, " . ") || contains(head, " source "));
               });
    };
    return file.has_extension() &&
           std::ranges::any_of(list_files(code.report.root, {code.report.root}, may_be_script).files, reads_it);
}

} // namespace

std::string ReleaseQuery::lines(std::string_view extension) const {
    return std::string(resource(fmt::format("compat/{}.{}", lowercase(variable()), extension)));
}

reading::Text traced(const SourceFile& file) {
    reading::Text text;
    for (std::size_t i = file.offset_of(1, 1); i < file.text().size(); ++i) {
        if (file.text()[i] != '\r') {
            text.push_back({.c = file.text()[i], .origin = static_cast<reading::Origin>(i)});
        }
    }
    return text;
}

std::unique_ptr<Dialect> dialect_of(const SourceFile& file, ProjectCode& code, ReleaseQuery query) {
    const std::filesystem::path path = file.path();
    const std::string stem = path.stem();
    if (path.filename() == "CMakeLists.txt" || path.extension() == ".cmake") {
        return cmake_dialect(file, code, query);
    }
    if (path.extension() == ".py") {
        return query.platform == Family::cuda ? python_dialect(file) : nullptr;
    }
    // Automake has conditionals of its own, and takes none of make's.
    const bool is_make = is_one_of(stem, {"Makefile", "makefile", "GNUmakefile", "make", "Make"}) ||
                         is_one_of(path.extension().native(), {".mk", ".mak", ".make", ".inc"});
    return is_make && path.extension() != ".am" && !is_read_by_shell(path, code) ? make_dialect(file, code, query)
                                                                                 : nullptr;
}

std::vector<LineGroup> group_lines(const Variants& variants) {
    std::vector<LineGroup> lines;
    for (const Variant& variant : variants | std::views::reverse) {
        const std::optional<Release> since = lines.empty() ? std::nullopt : std::optional(variant.since);
        std::vector<LineGroup> merged;
        auto next = lines.begin();
        const auto end_up_to = [&](std::vector<LineGroup>::iterator last) {
            for (; next != last; ++next) {
                merged.push_back({next->since, next->until ? next->until : since, next->text});
            }
        };
        std::vector<LineGroup> added;
        std::istringstream stream(variant.text);
        for (std::string text; std::getline(stream, text);) {
            text += '\n';
            const auto same = std::find_if(next, lines.end(),
                                           [&](const LineGroup& each) { return !each.until && each.text == text; });
            if (same != lines.end()) {
                end_up_to(same);
                std::ranges::move(std::exchange(added, {}), std::back_inserter(merged));
                merged.push_back(*next++);
            } else {
                added.push_back({since, std::nullopt, text});
            }
        }
        end_up_to(lines.end());
        std::ranges::move(added, std::back_inserter(merged));
        lines = std::move(merged);
    }
    // A comment goes with the line below it.
    for (std::size_t i = lines.size(); i-- > 1;) {
        if (trimmed(lines[i - 1].text).starts_with('#')) {
            lines[i - 1] = {lines[i].since, lines[i].until, lines[i - 1].text};
        }
    }
    std::vector<LineGroup> groups;
    for (const LineGroup& line : lines) {
        if (groups.empty() || groups.back().since != line.since || groups.back().until != line.until) {
            groups.push_back({line.since, line.until, ""});
        }
        groups.back().text += line.text;
    }
    return groups;
}

std::string reasons_comment(const Variants& variants, std::string_view indent) {
    std::string lines;
    for (const Variant& variant : variants) {
        if (!variant.reason.empty() && &variant != &variants.back()) {
            lines.insert(0, fmt::format("{}# {}.\n", indent, variant.reason));
        }
    }
    return lines;
}

std::size_t above_comments(const SourceFile& file, std::size_t offset) {
    unsigned line = file.line_of(offset);
    while (line > 1 && file.line_text(line - 1).starts_with('#') && !file.line_text(line - 1).starts_with("#!")) {
        --line;
    }
    // Comments from the first line on are about the file.
    return line == 1 ? offset : file.offset_of(line, 1);
}

} // namespace gpucompat::fix
