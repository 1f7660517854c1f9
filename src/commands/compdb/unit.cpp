#include "commands/compdb/unit.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpucompat {

std::string identity_of(const Unit& unit) {
    std::string text = fmt::format("{}\n{} {} {} {} {}\n{}\n{}\n{}\n{}\n", unit.file.native(),
                                   static_cast<int>(unit.language), static_cast<int>(unit.compiler),
                                   static_cast<int>(unit.flag_source), static_cast<int>(unit.linkage.kernel_stubs),
                                   unit.standard, fmt::join(unit.arguments, "\n"), fmt::join(unit.architectures, " "),
                                   fmt::join(unit.assembled_only, " "), fmt::join(unit.toolkit_subdirectories, " "));
    for (const Family family : unit.families) {
        text += id_of(family) + ' ';
    }
    return text + (unit.pytorch ? id_of(*unit.pytorch) : "");
}

int year_of_standard(std::string_view standard) {
    static const std::map<std::string, int> drafts = {{"", 0},      {"0x", 2011}, {"1y", 2014}, {"1z", 2017},
                                                      {"2a", 2020}, {"2b", 2023}, {"2c", 2026}};
    const std::string end(standard.substr(standard.size() - std::min<std::size_t>(standard.size(), 2)));
    return drafts.contains(end) ? drafts.at(end)
                                : static_cast<int>(std::strtol(end.c_str(), nullptr, 10)) + (end < "89" ? 2000 : 1900);
}

std::string_view macro_set_by(std::string_view argument) {
    return argument.starts_with("-D") || argument.starts_with("-U") ? argument.substr(2, argument.find('=') - 2) : "";
}

Definitions definitions_in(const std::vector<std::string>& arguments) {
    Definitions definitions;
    for (const std::string& argument : arguments) {
        const std::string name(macro_set_by(argument));
        definitions.erase(name);
        if (argument.starts_with("-D")) {
            definitions[name] = argument.size() == name.size() + 2 ? "1" : argument.substr(name.size() + 3);
        }
    }
    return definitions;
}

bool sets_macro(const Unit& unit, std::string_view name) {
    return std::ranges::count(unit.arguments, name, macro_set_by) > 0;
}

void assume_defined(Unit& unit, const std::string& definition) {
    unit.arguments.push_back("-D" + definition);
    unit.assumptions.push_back({AssumptionKind::switch_on, definition});
}

} // namespace gpucompat
