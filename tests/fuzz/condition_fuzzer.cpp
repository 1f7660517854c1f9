#include "base/syntax/condition.h"

#include <cstdlib>
#include <map>

// The input is a source file. Each #define is recorded, and every other directive is evaluated as an #if.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace gpucompat;
    const SourceFile file("fuzz.h", std::string(data, data + size));
    std::map<std::string_view, Macro> macros;
    const MacroLookup lookup = [&](std::string_view name) {
        const auto found = macros.find(name);
        return found == macros.end() ? nullptr : &found->second;
    };
    for (const Directive& directive : file.directives()) {
        if (directive.name == "define" && directive.first_token < directive.end_token) {
            const Token& name = file.tokens()[directive.first_token];
            macros[name.text] = parse_macro(file.text().substr(name.end(), directive.end - name.end()));
            continue;
        }
        const Expansion expansion =
            expand_macros(macro_tokens(file, directive.first_token, directive.end_token), lookup);
        const Condition condition(expansion);
        // What holds whatever the names stand for holds when they are 0.
        const std::optional<bool> regardless = condition.holds([](std::string_view) { return std::nullopt; });
        if (regardless && regardless != condition.holds()) {
            std::abort();
        }
    }
    return 0;
}
