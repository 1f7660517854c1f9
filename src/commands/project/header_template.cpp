#include "commands/project/header_template.h"

#include "base/io/encoding.h"
#include "base/syntax/text.h"
#include "knowledge/rules/conventions.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace gpucompat {
namespace {

std::string_view leading_name(std::string_view text) {
    return text.substr(0, end_of_name(text, 0));
}

struct TemplateDirective {
    std::string_view keyword;
    std::string_view name;
    std::string_view rest;
};

TemplateDirective directive_in(std::string_view line) {
    line = trimmed(line);
    if (!line.starts_with('#')) {
        return {};
    }
    line = trimmed(line.substr(1));
    const std::string_view keyword = leading_name(line);
    line = trimmed(line.substr(keyword.size()));
    const std::string_view name = leading_name(line);
    return {keyword, name, line.substr(name.size())};
}

/// Something that parses where a variable of unknown value stands, judged by the text before it.
std::string_view stand_in(std::string_view name, std::string_view before, std::string_view line) {
    const std::string_view lead = trimmed(before.substr(before.size() - std::min<std::size_t>(before.size(), 80)));
    if (lead.empty()) {
        return {};
    }
    if (lead.ends_with("typedef") || (line.starts_with("using ") && lead.ends_with('='))) {
        return "int";
    }
    for (const std::string_view wants_name : {"namespace", "define", "ifdef", "ifndef", "struct", "class", "::"}) {
        if (lead.ends_with(wants_name)) {
            return name;
        }
    }
    return "0";
}

std::string substituted(std::string_view line, const Definitions& definitions) {
    const std::string_view content = trimmed(line);
    std::string result;
    for (std::size_t i = 0; i < line.size(); ++i) {
        const std::size_t opener = line[i] == '@' ? 1 : line.substr(i, 2) == "${" ? 2 : 0;
        const std::string_view name = opener > 0 ? leading_name(line.substr(i + opener)) : "";
        const std::size_t closer = i + opener + name.size();
        if (name.empty() || line.substr(closer, 1) != (opener == 1 ? "@" : "}")) {
            result += line[i];
            continue;
        }
        const auto defined = definitions.find(name);
        result += defined != definitions.end() ? defined->second : stand_in(name, result, content);
        i = closer;
    }
    return result;
}

} // namespace

std::string fill_template(std::string_view text, const Definitions& definitions) {
    text.remove_prefix(mark_length(text));
    // An #undef is autoconf's placeholder unless the template is CMake's, or defines that name itself.
    const bool may_be_autoconf = !contains(text, "cmakedefine") && !contains(text, "mesondefine");
    std::set<std::string_view> own_names;
    for (const std::string_view line : split(text, '\n')) {
        if (const TemplateDirective directive = directive_in(line); directive.keyword == "define") {
            own_names.insert(directive.name);
        }
    }
    std::string result;
    // A switch may still be turned on for one platform, so its default waits until that is known.
    std::string defaults;
    for (std::size_t start = 0; start < text.size();) {
        const std::size_t end = std::min(text.find('\n', start), text.size());
        const std::string line = substituted(text.substr(start, end - start), definitions);
        const auto [keyword, name, rest] = directive_in(line);
        const auto defined = definitions.find(name);
        const bool is_option = keyword == "cmakedefine" || keyword == "cmakedefine01" || keyword == "mesondefine" ||
                               (keyword == "undef" && may_be_autoconf && !own_names.contains(name));
        // A comment that opens on the line must stay open.
        const std::string_view comment = rest.substr(std::min(rest.find("/*"), rest.size()));
        const bool is_unset = keyword == "define" && trimmed(rest) == "0" && line != text.substr(start, end - start) &&
                              std::ranges::any_of(all_platforms, [&](Family platform) {
                                  return classify_switch(name, platform) >= SwitchName::platform;
                              });
        if (is_unset || (keyword == "cmakedefine01" && defined == definitions.end())) {
            result += fmt::format("/* {} */{}", name, comment);
            defaults += fmt::format("\n#ifndef {0}\n#define {0} 0\n#endif\n", name);
        } else if (!is_option) {
            result += line;
        } else if (defined != definitions.end()) {
            // With the flag's own value, so that it is no redefinition.
            result += fmt::format("#define {} {}{}", name, defined->second, comment);
        } else {
            result += fmt::format("/* #undef {} */{}", name, comment);
        }
        result += text.substr(end, 1);
        start = end + 1;
    }
    return result + defaults;
}

} // namespace gpucompat
