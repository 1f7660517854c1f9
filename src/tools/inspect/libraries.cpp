#include "tools/inspect/libraries.h"

#include "base/io/json.h"
#include "base/syntax/text.h"
#include "machine/sdk/folders.h"
#include "tools/inspect/loader.h"

#include <fnmatch.h>

#include <regex>

namespace gpucompat::inspect {
namespace {

const Json& library_rows() {
    static const Json rows = resource_json("gpu-libraries.json").at("libraries");
    return rows;
}

struct LibraryName {
    const Json* row = nullptr;
    int number = 0;
};

/// Takes apart libcudart.so.12, libcudart-9335f6a2.so.12.4.127, libcublas_static.a and cudart64_110.dll.
LibraryName library_name(std::string_view name) {
    static const std::regex form(
        R"((?:lib)?(.+?)(?:(?:-[0-9a-f]{8})*\.so(?:\.(\d{1,3})\b.*)?|_static.*\.a|(?:(?:64)?_(\d{1,2})[\d_]*)?\.dll))");
    const std::string file(name.substr(name.rfind('/') + 1, 255));
    std::smatch parts;
    if (std::regex_match(file, parts, form)) {
        for (const Json& row : library_rows()) {
            for (const Json& pattern : row.at("files")) {
                if (fnmatch(pattern.get_ref<const std::string&>().c_str(), parts.str(1).c_str(), FNM_CASEFOLD) == 0) {
                    return {&row, std::stoi("0" + parts.str(2) + parts.str(3))};
                }
            }
        }
    }
    return {};
}

/// Of `rows`, the one with the longest prefix of the symbol. A library that is not linked may have a longer one.
const Json* row_of_symbol(std::string_view symbol, const std::set<const Json*>& rows) {
    // A mangled name opens with capitals that say what it is: _ZN, _ZNK, _ZTVN.
    const std::string start =
        symbol.starts_with("_Z")
            ? "_Z" + std::string(symbol.substr(std::min(symbol.find_first_not_of("_ZNKTVISRO"), symbol.size()), 60))
            : std::string(symbol.substr(0, 60));
    std::pair<std::size_t, bool> best;
    const Json* owner = nullptr;
    for (const Json& row : library_rows()) {
        for (const Json& prefix : row.at("symbols")) {
            const std::string_view text = prefix.get<std::string_view>();
            if (const std::pair fit(text.size(), rows.contains(&row)); start.starts_with(text) && fit > best) {
                best = fit;
                owner = fit.second ? &row : nullptr;
            }
        }
    }
    return owner;
}

/// The release that brought the symbol. Nothing if the history knows of none without it.
std::optional<Release> release_that_added(std::string_view symbol, Family family, const History& history) {
    for (const std::string_view per_thread : {"_ptsz", "_ptds", "_spt"}) {
        symbol.remove_suffix(symbol.ends_with(per_thread) ? per_thread.size() : 0);
    }
    bool was_absent = false;
    for (const Release release : history.catalog.releases(family)) {
        const Presence presence = history.presence(symbol, release);
        if (presence == Presence::present) {
            return was_absent ? std::optional(release) : std::nullopt;
        }
        was_absent = was_absent || presence == Presence::absent;
    }
    return std::nullopt;
}

void date_library(NeededLibrary& library, const LibraryName& name, const std::vector<std::string_view>& imports,
                  const History& history) {
    const std::optional<Family> family = parse_family(name.row->value("family", ""));
    if (!family) {
        return;
    }
    const Json numbers = name.row->value("numbers", Json::object());
    if (name.number > 0) {
        library.oldest = numbers.is_string() ? Release{*family, name.number, 0}
                                             : parse_version(*family, numbers.value(std::to_string(name.number), ""));
    }
    for (const std::string_view symbol : imports) {
        if (const std::optional<Release> added = release_that_added(symbol, *family, history); added > library.oldest) {
            library.oldest = added;
            library.oldest_for = symbol;
        }
    }
    if (library.oldest && name.row->value("is_driver", false)) {
        library.driver = {*library.oldest, library.oldest_for};
    } else if (library.oldest && name.row->value("needs_driver", false)) {
        library.driver = {{*family, library.oldest->major, 0}, library.name};
    }
}

std::vector<std::filesystem::path> preloaded_folders(const std::set<const Json*>& rows, const Machine& machine) {
    const std::string prefix =
        machine.variable(machine.variable("VIRTUAL_ENV").empty() ? "CONDA_PREFIX" : "VIRTUAL_ENV");
    std::vector<std::filesystem::path> folders;
    for (const Json* const row : prefix.empty() ? std::set<const Json*>() : rows) {
        for (const std::string& pattern : row->value("folders", std::vector<std::string>())) {
            std::ranges::move(matches_under(prefix, pattern), std::back_inserter(folders));
        }
    }
    return folders;
}

std::vector<std::string> missing_symbols(const std::vector<std::string_view>& symbols, const std::string& library,
                                         const binary::Binary& binary, const std::set<std::string>& inspected,
                                         const DynamicLoader& loader) {
    const Json* const row = library_name(library).row;
    std::vector<std::string> loaded = {library};
    if (row->contains("folders")) { // All its files are in the process, linked with or not.
        for (const std::string& file : row->at("files").get<std::vector<std::string>>()) {
            loaded.push_back("lib" + file + ".so");
        }
    }
    const std::vector<std::string> missing = loader.undefined(symbols, loaded);
    // Nothing is known where a library that may have them is itself not there.
    const auto may_have_them = [&](const std::string& other) {
        const Json* const other_row = library_name(other).row;
        return (other_row == row || (other_row == nullptr && inspected.contains(other))) && loader.find(other).empty();
    };
    return missing.empty() || std::ranges::any_of(binary.linkage.needed, may_have_them) ? std::vector<std::string>()
                                                                                        : missing;
}

} // namespace

bool is_gpu_library(std::string_view name) {
    return library_name(name).row != nullptr;
}

bool chooses_its_kernels(std::string_view name) {
    const Json* const row = library_name(name).row;
    return row != nullptr && row->value("chooses", false);
}

std::vector<NeededLibrary> needed_libraries(const binary::Binary& binary, const std::set<std::string>& inspected,
                                            const History& history, const Machine& machine) {
    std::set<const Json*> rows;
    for (const std::string& name : binary.linkage.needed) {
        rows.insert(library_name(name).row);
    }
    rows.erase(nullptr);
    std::map<const Json*, std::vector<std::string_view>> imports;
    for (const std::string_view symbol : rows.empty() ? std::vector<std::string_view>() : binary.linkage.imports) {
        imports[row_of_symbol(symbol, rows)].push_back(symbol);
    }
    const DynamicLoader loader(binary, preloaded_folders(rows, machine), machine);
    std::vector<NeededLibrary> libraries;
    for (const std::string& name : binary.linkage.needed) {
        const LibraryName parts = library_name(name);
        if (parts.row == nullptr) {
            continue;
        }
        NeededLibrary& library = libraries.emplace_back(NeededLibrary{.name = name, .path = loader.find(name)});
        // The files of one library share its symbols, so the first speaks for all.
        const std::vector<std::string_view> symbols = std::exchange(imports[parts.row], {});
        date_library(library, parts, symbols, history);
        const bool is_on_its_own = binary.kind == binary::BinaryKind::program && !binary.path.empty();
        // The loader cannot be followed into an archive, whose own copy may be the one that it would take.
        if (inspected.contains(name) && !is_on_its_own && (library.path.empty() || binary.path.empty())) {
            library.whereabouts = Whereabouts::inspected;
            library.path.clear();
        } else if (!loader.applies()) {
            library.whereabouts = Whereabouts::not_sought;
        } else if (!library.path.empty()) {
            library.whereabouts = Whereabouts::found;
            library.missing_symbols = missing_symbols(symbols, name, binary, inspected, loader);
        }
    }
    return libraries;
}

} // namespace gpucompat::inspect
