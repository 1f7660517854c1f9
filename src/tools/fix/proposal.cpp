#include "tools/fix/proposal.h"

#include "base/syntax/text.h"
#include "knowledge/rules/components.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <utility>

namespace gpucompat::fix {
namespace fs = std::filesystem;
namespace {

bool is_in_external_inline(const SourceFile& file, std::size_t token) {
    const std::size_t first = function_around(file, token).first;
    const TokenRange head = {first, file.find({first, token}, {"{"})};
    return !is_cxx(file) && !file.has(head, {"static"}) && file.has(head, {"inline", "__inline", "__inline__"});
}

/// C lets an inline function that is not static name no static one.
bool must_not_be_static(const BrokenUse& site) {
    if (std::ranges::none_of(site.code.compiled_with(site.file), [](const SourceFile* file) { return is_c(*file); })) {
        return false;
    }
    if (!site.in_macro_body()) {
        return is_in_external_inline(site.file, site.token);
    }
    return site.code.any_use(site.file, subject_of(site.file, site.directive()), is_in_external_inline);
}

} // namespace

std::vector<const Proposal*> Proposal::parts() const {
    std::vector<const Proposal*> all = {this};
    for (const Proposal& companion : companions) {
        all.push_back(&companion);
    }
    return all;
}

void Proposal::add_caveat(const std::string& text) {
    caveat += contains(caveat, text) ? "" : (caveat.empty() ? "" : "; ") + text;
}

void Proposal::include(const fs::path& header) {
    const std::string spelled = header.lexically_relative(fs::path(file->path()).parent_path());
    if (!includes_before(*file, spelled, anchor)) {
        preambles.push_back({Preamble::Role::include, fmt::format("#include \"{}\"\n", spelled)});
    }
}

void add_part(Proposals& whole, Proposal part) {
    if (whole.empty()) {
        whole.push_back(std::move(part));
        return;
    }
    whole.front().add_caveat(part.caveat);
    std::ranges::move(std::exchange(part.companions, {}), std::back_inserter(whole.front().companions));
    whole.front().companions.push_back(std::move(part));
}

Proposal appended(const SourceFile& file, const std::string& lines) {
    const std::size_t end = file.text().size();
    return {&file, end, {{end, end, lines}}, {}, ""};
}

Goal goal_of(const Report& report, const Rules& rules, Portability portability) {
    Goal goal = {rules, {}, portability};
    std::ranges::transform(report.targets, std::inserter(goal.targets, goal.targets.end()), &Target::release);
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
    const fs::path owner = site.manner == Manner::cautious ? path.filename() : is_unit ? fs::path() : path.stem();
    return wrapper_name(owner.string(), symbol);
}

std::string wrapper_name(const std::string& owner, std::string_view symbol) {
    std::string name = fmt::format("compat_{}_{}", owner, symbol);
    std::ranges::replace_if(name, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
    // Two underscores in a row are reserved in C++.
    const auto doubled = std::ranges::unique(name, [](char a, char b) { return a == '_' && b == '_'; });
    name.erase(doubled.begin(), doubled.end());
    return name;
}

Preamble wrapper_of(const BrokenUse& site, std::string_view symbol, std::string text) {
    Preamble wrapper = {Preamble::Role::wrapper, std::move(text), wrapper_name(site, symbol), std::string(symbol)};
    const std::vector<Declaration>& declared = site.code.sdk_declarations(site.finding.symbol);
    if (site.audience == Audience::sdk && contains(wrapper.text, "static inline") && !declared.empty() &&
        platform_of(declared.front().family) == declared.front().family) {
        const Component* const component = layout_of(declared.front().family).component_of(declared.front().header);
        wrapper.sdk_header = component != nullptr ? component->marker : "";
    }
    return wrapper;
}

std::string inline_function(const BrokenUse& site, std::string_view result, std::string_view name,
                            std::string_view parameters, std::string_view body) {
    constexpr std::size_t width = 100;
    const bool old_c = site.manner == Manner::cautious && !is_cxx(site.file);
    const std::string_view specifiers = must_not_be_static(site)
                                            ? "extern __inline __attribute__((gnu_inline, always_inline))"
                                        : old_c ? "static __inline"
                                                : "static inline";
    std::string head = fmt::format("{} {} {}(", specifiers, result, name);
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

bool is_c(const SourceFile& file) {
    return file.path().ends_with(".c");
}

bool is_cxx(const SourceFile& file) {
    return is_one_of(fs::path(file.path()).extension().native(),
                     {".cc", ".cpp", ".cxx", ".cu", ".hip", ".hpp", ".hh", ".hxx", ".cuh"});
}

} // namespace gpucompat::fix
