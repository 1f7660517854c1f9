#include "commands/project/pytorch_unit.h"

#include "base/io/file.h"
#include "base/syntax/text.h"
#include "knowledge/rules/pytorch.h"
#include "machine/sdk/folders.h"

#include <algorithm>

namespace gpucompat {
namespace {

/// A virtual environment has no headers of Python's. Its pyvenv.cfg names the folder of the real program.
fs::path base_of_environment(const fs::path& prefix) {
    const std::string settings = is_present(prefix / "pyvenv.cfg") ? read_file(prefix / "pyvenv.cfg") : "";
    for (const std::string_view line : split(settings, '\n')) {
        if (const std::size_t equals = line.find('=');
            equals != std::string_view::npos && trimmed(line.substr(0, equals)) == "home") {
            return resolved(trimmed(line.substr(equals + 1))).parent_path();
        }
    }
    return prefix;
}

/// The PyTorch in whose include folder, or below which, the flag has the compiler search.
std::optional<Toolkit> pytorch_searched_by(const std::string& flag) {
    const std::size_t end = flag.rfind("torch/include");
    const std::vector<Toolkit> found =
        end == std::string::npos || flag.starts_with("-include") || flag.starts_with("-D")
            ? std::vector<Toolkit>()
            : toolkits_under(flag.substr(0, flag.find('/', end)).substr(std::min(flag.find('/'), end)), "");
    return found.empty() ? std::nullopt : std::optional(found.back());
}

void add_folders(Unit& unit, const Toolkit& headers) {
    const auto search = [&unit](const char* flag, const fs::path& folder) {
        unit.arguments.push_back(flag + resolved(folder).native());
        unit.library_directories.push_back(resolved(folder));
    };
    for (const fs::path& folder : matches_under(headers.root, "{lib/python3*/*-packages/torch/include,include}")) {
        // conda keeps them beside other libraries', and perhaps a toolkit's, so that folder is searched last.
        const bool is_shared = is_present(folder.parent_path() / "conda-meta");
        for (const std::string& below : pytorch_facts().include_folders) {
            search(is_shared && below.empty() ? "-idirafter" : "-isystem", folder.native() + below);
        }
        // In conda's package those are links.
        for (const fs::path& part : is_shared ? std::vector<fs::path>() : matches_under(folder, "*/")) {
            if (!is_within(resolved(part), resolved(folder))) {
                unit.library_directories.push_back(resolved(part));
            }
        }
    }
    for (const fs::path& folder : matches_under(base_of_environment(headers.root), "include/python3*")) {
        search("-isystem", folder);
    }
    unit.assumptions.push_back({AssumptionKind::library, title_of(headers.release), headers.root.string()});
}

} // namespace

std::optional<Toolkit> pytorch_named_by(const Unit& unit) {
    std::optional<Toolkit> named;
    for (const std::string& flag : unit.arguments) {
        named = named ? named : pytorch_searched_by(flag);
    }
    return named;
}

Unit with_pytorch(Unit unit, Release release, const Toolkit* headers) {
    const PyTorchFacts& facts = pytorch_facts();
    const std::optional<Toolkit> named = pytorch_named_by(unit);
    std::erase_if(unit.arguments, [](const std::string& flag) { return pytorch_searched_by(flag).has_value(); });
    // A command that PyTorch's builder wrote has that release's standard.
    if (unit.language != Language::c &&
        (unit.standard.empty() ||
         (named && unit.standard.ends_with(standard_in(facts.usual_standards, named->release).second)))) {
        unit.standard = "c++" + standard_in(facts.usual_standards, release).second;
    }
    std::vector<std::string> flags = facts.flags;
    if (unit.language >= Language::cuda) {
        std::ranges::copy(unit.language == Language::cuda ? facts.cuda_flags : facts.hip_flags,
                          std::back_inserter(flags));
        unit.sdk_includes.insert(facts.sdk_headers.begin(), facts.sdk_headers.end());
    }
    for (const std::string& flag : flags) {
        if (unit.flag_source != FlagSource::database && !sets_macro(unit, flag.substr(2, flag.find('=') - 2))) {
            unit.arguments.push_back(flag);
        }
    }
    if (headers != nullptr) {
        add_folders(unit, *headers);
    }
    unit.pytorch = release;
    return unit;
}

} // namespace gpucompat
