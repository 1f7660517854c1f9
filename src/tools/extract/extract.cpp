#include "tools/extract/extract.h"

#include "base/io/file.h"
#include "base/io/json.h"
#include "base/syntax/text.h"
#include "knowledge/rules/components.h"
#include "knowledge/rules/release_range.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpucompat {
namespace {

struct FamilyWeave {
    std::map<std::string, ReleaseSet> components;
    Json index = {{"schema", 1}}; ///< As yet without the headers.
    std::map<std::string, ReleaseSet> headers;
    std::map<std::string, std::vector<WovenEntry>> entries;
    std::map<std::string, std::map<Entry, ReleaseSet>> names;
};

void add_release(FamilyWeave& weave, const Toolkit& toolkit, const ReleaseFacts& facts) {
    const Release release = toolkit.release;
    for (const std::string& component : facts.components) {
        weave.components[component].insert(release);
        Json& entry = weave.index["components"][component];
        entry["releases"].push_back(version_of(release));
        entry["headers"] = Json::object();
        if (const auto version = toolkit.components.find(component); version != toolkit.components.end()) {
            entry["versions"][version_of(release)] = version->second;
        }
    }
    for (const auto& [path, entries] : facts.outlines) {
        weave.headers[path].insert(release);
        weave_in(weave.entries[path], entries, release);
    }
    for (const std::string& path : facts.borrowed_headers) {
        weave.headers[path].insert(release);
    }
    for (const auto& [component, names] : facts.names) {
        for (const Entry& name : names) {
            weave.names[component][name].insert(release);
        }
    }
}

template <typename Entries>
std::string format_entries(const Entries& entries, const ReleaseSet& among) {
    std::vector<std::string> lines;
    lines.reserve(entries.size());
    for (const auto& [entry, releases] : entries) {
        lines.push_back(format_entry(entry, format_releases(releases, among)));
    }
    return fmt::format("{{\"schema\":1,\"entries\":[\n{}\n]}}\n", fmt::join(lines, ",\n"));
}

/// Each range is written against the releases on which its component was installed: absent is not removed.
void add_files(std::map<std::string, std::string>& files, Family family, const FamilyWeave& weave) {
    const FamilyLayout& layout = layout_of(family);
    Json index = weave.index;
    for (const auto& [path, releases] : weave.headers) {
        const std::string& component = layout.component_of(path)->name;
        const ReleaseSet& among = weave.components.at(component);
        index["components"][component]["headers"][path] = format_releases(releases, among);
        if (const auto entries = weave.entries.find(path); entries != weave.entries.end()) {
            files[fmt::format("{}/headers/{}.json", id_of(family), path)] = format_entries(entries->second, among);
        }
    }
    for (const auto& [component, names] : weave.names) {
        files[fmt::format("{}/names/{}.json", id_of(family), replaced(component, " ", "-"))] =
            format_entries(names, weave.components.at(component));
    }
    files[id_of(family) + "/index.json"] = index.dump(1) + '\n';
}

} // namespace

std::map<std::string, std::string> extract_history(std::vector<Toolkit> toolkits,
                                                   const std::function<void(Release)>& on_start) {
    std::ranges::stable_sort(toolkits, {}, &Toolkit::release);
    toolkits.erase(std::ranges::unique(toolkits, {}, &Toolkit::release).begin(), toolkits.end());
    std::map<Family, FamilyWeave> weaves;
    std::map<Family, const Toolkit*> newest; // So far. A platform sorts before the families that are used on it.
    for (const Toolkit& toolkit : toolkits) {
        const Family family = toolkit.release.family;
        newest[family] = &toolkit;
        const Toolkit* const platform = newest[platform_of(family)];
        if (platform == nullptr) {
            throw Error(fmt::format("the headers of {} include CUDA's; add a CUDA toolkit", title_of(family)));
        }
        on_start(toolkit.release);
        add_release(weaves[family], toolkit, extract_release(toolkit, *platform));
    }
    std::map<std::string, std::string> files;
    for (const auto& [family, weave] : weaves) {
        add_files(files, family, weave);
    }
    return files;
}

std::vector<Toolkit> toolkits_to_extract(const std::vector<fs::path>& folders) {
    std::vector<Toolkit> toolkits = folders.empty() ? stored_toolkits() : std::vector<Toolkit>();
    for (const fs::path& folder : folders) {
        std::vector<Toolkit> found = toolkits_under(folder, "--sdk");
        if (found.empty() && fs::is_directory(folder)) {
            for (const fs::directory_entry& inner : fs::directory_iterator(folder)) {
                std::ranges::move(toolkits_under(inner, "--sdk"), std::back_inserter(found));
            }
        }
        std::ranges::move(found.empty() ? identify_toolkits(folder) : found, std::back_inserter(toolkits));
    }
    std::erase_if(toolkits, [](const Toolkit& each) { return layout_of(each.release.family).components.empty(); });
    if (toolkits.empty()) {
        throw Error(
            "there are no header sets to read; name a folder of them with --sdk, or run `gpucompat sdk install`");
    }
    return toolkits;
}

void write_history(const std::map<std::string, std::string>& files, const fs::path& folder) {
    for (const Family family : all_families) {
        // Only a folder that holds a history is emptied.
        if (files.contains(id_of(family) + "/index.json") && fs::exists(folder / id_of(family) / "index.json")) {
            fs::remove_all(folder / id_of(family) / "headers");
            fs::remove_all(folder / id_of(family) / "names");
        }
    }
    for (const auto& [path, content] : files) {
        fs::create_directories((folder / path).parent_path());
        write_file(folder / path, content);
    }
}

} // namespace gpucompat
