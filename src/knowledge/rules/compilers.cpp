#include "knowledge/rules/compilers.h"
#include "base/io/json.h"
#include "base/syntax/text.h"
#include "knowledge/rules/components.h"
#include "knowledge/rules/release_range.h"
#include <fmt/format.h>

namespace gpucompat {
namespace {

const Json& compiler_of(Family platform) {
    static const Json compilers = resource_json("compilers.json");
    return compilers.at(id_of(platform));
}

} // namespace

int cuda_arch_value(std::string_view architecture) {
    const std::string number(architecture.substr(architecture.find('_') + 1, 4));
    return static_cast<int>(std::strtol(number.c_str(), nullptr, 10)) * 10;
}

std::vector<std::string> compiler_macros(const CompilerPass& pass) {
    const int value = cuda_arch_value(pass.architecture);
    std::set<int> values = {value};
    std::ranges::transform(pass.architectures, std::inserter(values, values.end()), cuda_arch_value);
    values.erase(0);

    std::vector<std::string> macros;
    for (const Json& entry : compiler_of(pass.release.family).at("macros")) {
        const std::string definition = entry.at("define");
        if ((pass.is_gpu_source || entry.contains("any_source")) &&
            !select_releases(entry.value("releases", "0.."), {pass.release}).value().empty() &&
            matches_any(pass.architecture, entry.value("architectures", std::vector<std::string>{"*"})) &&
            (!values.empty() || !contains(definition, "{architectures}"))) {
            macros.push_back(fmt::format(fmt::runtime(definition), fmt::arg("major", pass.release.major),
                                         fmt::arg("minor", pass.release.minor), fmt::arg("architecture", value),
                                         fmt::arg("sm", value / 10),
                                         fmt::arg("architectures", fmt::to_string(fmt::join(values, ",")))));
        }
    }
    return macros;
}

bool host_may_refuse(std::string_view header, Release release, bool is_predicted, int gcc, int standard_year) {
    return std::ranges::any_of(compiler_of(platform_of(release.family)).at("host_doubts"), [&](const Json& doubt) {
        return matches_any(header, doubt.at("headers")) &&
               !select_releases(doubt.at("releases").get<std::string>(), {release}).value().empty() &&
               (doubt.contains("gcc") || doubt.contains("standard")
                    ? gcc != 0 && (gcc < doubt.value("gcc", 0) || standard_year < doubt.value("standard", 0))
                    : is_predicted);
    });
}

std::string parsed_architecture(std::string_view architecture) {
    return compiler_of(Family::rocm).at("parsed_as").value(architecture, std::string(architecture));
}

bool is_architecture_macro(std::string_view name, Family platform) {
    return matches_any(name, compiler_of(platform).at("architecture_macros"));
}

} // namespace gpucompat
