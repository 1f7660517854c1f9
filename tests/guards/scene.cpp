#include "guards/scene.h"

#include "base/syntax/text.h"
#include "frontend/parse/parse.h"

namespace gpucompat::test {
namespace fs = std::filesystem;

const Rules& built_in_rules() {
    static const Rules rules;
    return rules;
}

bool have_scene_toolkits() {
    return have(sdk("cuda-11.8")) && have(sdk("cuda-12.4")) && have(sdk("cuda-13.0")) && have(sdk("rocm-5.7")) &&
           have(sdk("rocm-6.4"));
}

Scene::Scene(std::string_view release, const std::string& main, const std::map<std::string, std::string>& headers,
             const std::vector<std::string>& flags)
    : context_{facts_, *parse_release(release), built_in_rules(), sources_, fs::canonical(tree_.path())} {
    std::map<std::string, std::string> files = headers;
    files["main.cpp"] = main;
    for (const auto& [name, text] : files) {
        tree_.write(name, replaced(text, "@", ""));
        if (const std::size_t at = text.find('@'); at != std::string::npos) {
            mark_ = context_.place_of(context_.root / name, at);
        }
    }
    const fs::path include = fs::canonical(sdk(replaced(std::string(release), "@", "-")) / "include");
    Unit unit;
    unit.file = context_.root / "main.cpp";
    unit.arguments = {"-D__HIP_PLATFORM_AMD__", "-I" + context_.root.string()};
    for (const std::string& flag : flags) {
        unit.arguments.push_back(replaced(flag, "ROOT", context_.root.string()));
    }
    const auto identify = [&](const std::string& path) {
        return is_within(path, context_.root) ? FileIdentity{Owner::project, ""}
               : is_within(path, include)     ? FileIdentity{Owner::sdk, display_path(path, include)}
                                              : FileIdentity{Owner::system, ""};
    };
    const HeaderSet set = {context_.release, context_.release, Evidence::parsed, {include}, {}};
    facts_ = parse({unit.file, clang_arguments(unit, set, ""), sources_.overlay(), sources_, identify});
    guards_.emplace(context_);
}

Finding Scene::error(FindingKind kind, const std::string& symbol, const std::string& message) const {
    Finding finding;
    finding.kind = kind;
    finding.symbol = symbol;
    finding.place = mark_;
    finding.message = message;
    return finding;
}

std::vector<std::string> note_places(const Finding& finding) {
    std::vector<std::string> places;
    places.reserve(finding.notes.size());
    for (const Note& note : finding.notes) {
        places.push_back(note.place.file + ":" + std::to_string(note.place.line));
    }
    return places;
}

} // namespace gpucompat::test
