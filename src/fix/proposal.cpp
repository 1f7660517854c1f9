#include "fix/proposal.h"

#include "syntax/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

namespace gpucompat::fix {
namespace fs = std::filesystem;

Goal goal_of(const Report& report, const Rules& rules, Portability portability) {
    Goal goal = {rules, {}, portability};
    for (const Target& target : report.targets) {
        goal.targets.insert(target.release);
    }
    return goal;
}

Preamble include_of(std::string_view header) {
    return {Preamble::Role::include, fmt::format("#include <{}>\n", header), ""};
}

bool includes_before(const SourceFile& file, std::string_view header, std::size_t offset) {
    return std::ranges::any_of(file.directives(), [&](const Directive& directive) {
        return directive.end < offset && header_named_by(file, directive) == header;
    });
}

std::string wrapper_name(const BrokenUse& site, std::string_view symbol) {
    const fs::path path = site.file.path();
    const bool is_unit = is_one_of(path.extension().native(), {".c", ".cc", ".cpp", ".cxx", ".cu", ".hip"});
    std::string name = "compat_";
    if (!is_unit || site.manner == Manner::cautious) {
        name += (site.manner == Manner::cautious ? path.filename() : path.stem()).string() + '_';
    }
    name += symbol;
    std::ranges::replace_if(name, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
    // Two underscores in a row are reserved in C++.
    const auto doubled = std::ranges::unique(name, [](char a, char b) { return a == '_' && b == '_'; });
    name.erase(doubled.begin(), doubled.end());
    return name;
}

std::string inline_function(const BrokenUse& site, std::string_view result, std::string_view name,
                            std::string_view parameters, std::string_view body) {
    constexpr std::size_t width = 100;
    const bool old_c = site.manner == Manner::cautious && !is_cxx(site.file);
    std::string head = fmt::format("static {} {} {}(", old_c ? "__inline" : "inline", result, name);
    if (head.size() + parameters.size() >= width) {
        head += '\n';
        std::string line = "   ";
        for (const std::string_view parameter : split(parameters, ',')) {
            if (line.size() + parameter.size() + 2 > width) {
                head += std::exchange(line, "   ") + '\n';
            }
            line += fmt::format(" {},", parameter);
        }
        line.pop_back();
        return fmt::format("{}{})\n{{\n{}}}\n", head, line, body);
    }
    return fmt::format("{}{})\n{{\n{}}}\n", head, parameters.empty() ? "void" : parameters, body);
}

std::string as_body(std::string_view code) {
    return replaced("    " + replaced(std::string(code), "\n", "\n    "), "    #", "#") + '\n';
}

bool is_cxx(const SourceFile& file) {
    return is_one_of(fs::path(file.path()).extension().native(),
                     {".cc", ".cpp", ".cxx", ".cu", ".hip", ".hpp", ".hh", ".hxx", ".cuh"});
}

} // namespace gpucompat::fix
