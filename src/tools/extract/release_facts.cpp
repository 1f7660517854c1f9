#include "tools/extract/extract.h"

#include "base/io/file.h"
#include "base/syntax/text.h"
#include "frontend/parse/invocation.h"

#include <fmt/format.h>

#include <algorithm>

#include <fnmatch.h>

namespace gpucompat {
namespace {

/// Each header's file, by its path under the include folder.
using Files = std::map<std::string, std::string>;

/// The #include lines of one parse.
struct Group {
    std::string for_host;
    std::string for_gpu;
};

Files list_headers(const Toolkit& toolkit, const FamilyLayout& layout) {
    Files files;
    for (const fs::path& directory : toolkit.include_directories) {
        for (const fs::directory_entry& file : fs::recursive_directory_iterator(directory)) {
            const std::string path = file.path().lexically_relative(directory);
            if (file.is_regular_file() && layout.component_of(path) != nullptr) {
                files.emplace(path, fs::canonical(file));
            }
        }
    }
    return files;
}

bool is_public_header(std::string_view path) {
    return !contains(path, "detail/") && !contains(path, "details/") && !contains(path, "/_") &&
           !contains(path, "cmake") && !contains(path, "/agent/") && !contains(path, "/dispatch/") &&
           !contains(path, "/specializations/") && !path.ends_with(".inl");
}

std::string includes_for(const std::vector<std::string>& patterns, const Files& files) {
    std::string source;
    for (const std::string& pattern : patterns) {
        for (const auto& [path, file] : files) {
            const std::string spelled(spelling_of_header(path));
            if (::fnmatch(pattern.c_str(), spelled.c_str(), FNM_PATHNAME) == 0) {
                source += fmt::format("#include <{}>\n", spelled);
            }
        }
    }
    return source;
}

std::vector<std::string> arguments_for(const Configuration& configuration, const HeaderSet& headers) {
    Unit unit;
    unit.language = configuration.language == "c"     ? Language::c
                    : configuration.language == "c++" ? Language::cxx
                    : configuration.language == "hip" ? Language::hip
                                                      : Language::cuda;
    for (const std::string& macro : configuration.defines) {
        unit.arguments.push_back("-D" + macro);
    }
    return clang_arguments(unit, headers, configuration.architecture);
}

/// One macro can declare one thing in C++ and another in C.
void add_c_form(std::vector<Entry>& known, const std::vector<Entry>& in_c) {
    const auto same = [](const Entry& a, const Entry& b) { return a.kind == b.kind && a.name == b.name; };
    std::vector<Entry> declared = known;
    std::erase_if(declared, [](const Entry& entry) { return entry.cxx_only && entry.kind != EntryKind::function; });
    if (std::ranges::equal(declared, in_c, same)) {
        for (Entry& entry : known) {
            entry.cxx_only = entry.cxx_only && entry.kind != EntryKind::function;
        }
    } else if (known.front().kind != EntryKind::if_) {
        known.insert(known.begin(), {.kind = EntryKind::if_, .text = "defined(__cplusplus)"});
        known.push_back({.kind = EntryKind::else_});
        known.insert(known.end(), in_c.begin(), in_c.end());
        known.push_back({.kind = EntryKind::endif});
    }
}

/// The first parse that reaches a declaration gives its form.
void merge(HeaderDeclarations& all, HeaderDeclarations more, const Configuration& configuration) {
    const bool is_c = configuration.language == "c";
    if (is_c && more.has_errors) {
        return;
    }
    for (auto& [offset, entries] : more.entries) {
        std::vector<Entry>& known = all.entries[offset];
        if (known.empty()) {
            known = entries;
            for (Entry& entry : known) {
                entry.cxx_only = entry.cxx_only || (!is_c && entry.kind == EntryKind::function);
            }
        } else if (is_c) {
            add_c_form(known, entries);
        }
    }
    std::ranges::move(more.skipped, std::back_inserter(all.skipped));
}

} // namespace

ReleaseFacts extract_release(const Toolkit& toolkit, const Toolkit& platform) {
    const FamilyLayout& layout = layout_of(toolkit.release.family);
    const Files files = list_headers(toolkit, layout);
    HeaderSet header_set{toolkit.release, platform.release, Evidence::parsed, toolkit.include_directories};
    std::ranges::copy(platform.include_directories, std::back_inserter(header_set.include_directories));

    const TemporaryDirectory foreign;
    for (const auto& [path, text] : layout.foreign_headers) {
        fs::create_directories((foreign.path() / path).parent_path());
        write_file(foreign.path() / path, text + '\n');
    }
    header_set.include_directories.push_back(foreign.path());

    ReleaseFacts facts;
    std::vector<Group> groups;
    for (const Component& component : layout.components) {
        if (!files.contains(component.marker) && !files.contains(fmt::format("{}/{}", cccl_folder, component.marker))) {
            continue;
        }
        facts.components.insert(component.name);
        for (std::size_t i = 0; i < component.parse.size(); ++i) {
            const std::string source = includes_for(component.parse[i], files);
            if (component.detail == Detail::names) {
                // The second configuration is a recent device, on which every name is declared.
                facts.names[component.name].merge(read_public_names(
                    source, arguments_for(layout.configurations.at(1), header_set), component.namespaces));
            } else {
                groups.resize(std::max(groups.size(), i + 1));
                groups[i].for_host.insert(0, source);
                groups[i].for_gpu.insert(0, component.is_host_only ? "" : source);
            }
        }
    }

    Sources sources;
    std::map<std::string, ParsedHeader> headers;
    std::multimap<std::string, ParsedHeader*> by_file;
    for (const auto& [path, file] : files) {
        const Component& component = *layout.component_of(path);
        if (!facts.components.contains(component.name)) {
            continue;
        }
        if (component.detail == Detail::declarations) {
            headers[path].source = sources.find(file);
            by_file.emplace(file, &headers[path]);
        } else if (is_public_header(path)) {
            facts.borrowed_headers.insert(path);
        }
    }
    const auto is_wanted = [&by_file](const std::string& file) { return by_file.contains(file); };
    for (const Configuration& configuration : layout.configurations) {
        const bool is_host = configuration.language == "c" || configuration.language == "c++";
        for (const Group& group : groups) {
            const std::string& source = is_host ? group.for_host : group.for_gpu;
            for (const auto& [file, declarations] :
                 read_declarations(source, arguments_for(configuration, header_set), sources, is_wanted)) {
                for (auto [header, end] = by_file.equal_range(file); header != end; ++header) {
                    merge(header->second->declarations, declarations, configuration);
                }
            }
        }
    }
    facts.outlines = make_outlines(headers, layout);
    return facts;
}

} // namespace gpucompat
