#include "judge/scan/fetch.h"

#include "judge/scan/targets.h"
#include "knowledge/rules/components.h"
#include "knowledge/rules/pytorch.h"
#include "machine/sdk/folders.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace gpucompat {
namespace {

std::vector<Download> downloads_needed(const Project& project, Release release, const Toolkit* toolkit,
                                       bool has_pytorch, const History& history) {
    std::set<std::string> lacking;
    for (const std::vector<Unit>* const units : {&project.units, &project.headers}) {
        for (const Unit& unit : *units) {
            if (!is_judged_on(unit, release.family)) {
                continue;
            }
            if (release.family == Family::torch) {
                return downloads_for(release, {"torch"}, [toolkit](const std::string&) { return toolkit == nullptr; });
            }
            lacking.insert(unit.sdk_includes.begin(), unit.sdk_includes.end());
            if (has_pytorch && unit.uses_pytorch && unit.language >= Language::cuda) {
                lacking.insert(pytorch_facts().sdk_headers.begin(), pytorch_facts().sdk_headers.end());
            }
        }
    }
    std::erase_if(lacking, [&](const std::string& header) {
        const std::vector<const HistoryHeader*> known = history.find_header(release.family, header);
        return (toolkit != nullptr && (has_header(*toolkit, header) || has_library_of(*toolkit, header))) ||
               (!known.empty() && known.front()->is_generated &&
                history.presence_of_header(header, release) != Presence::unknown);
    });
    return downloads_for(release, lacking, [&](const std::string& header) {
        const Component* const component = layout_of(release.family).component_of(header);
        return toolkit == nullptr && component != nullptr && component->detail == Detail::names;
    });
}

std::string describe(const Download& download) {
    return title_of(download.release) + (download.part.empty() ? "" : "'s " + download.part);
}

bool is_allowed(const ScanOptions& options, const std::vector<Download>& downloads) {
    std::vector<std::string> names;
    int megabytes = 0;
    for (const Download& download : downloads) {
        // Beside --sdk the store is used only with leave, whatever it holds.
        if (!options.sdks.empty() || !is_present(folder_of(download))) {
            names.push_back(describe(download));
            megabytes += is_present(folder_of(download)) ? 0 : download.megabytes;
        }
    }
    return options.fetching == Fetching::on ||
           (!names.empty() && options.allows_download &&
            options.allows_download(
                fmt::format("the headers of {} ({} MB to download)", fmt::join(names, ", "), megabytes)));
}

void try_download(const Download& download, const ScanOptions& options) {
    // `fix` and `init` scan several times.
    static std::set<fs::path> failed;
    if (is_present(folder_of(download)) || failed.contains(folder_of(download))) {
        return;
    }
    const Announce tell = options.on_notice ? options.on_notice : [](const std::string&) {};
    for (std::optional<Download> way = download; way;) {
        try {
            install_download(*way, tell);
            return;
        } catch (const std::runtime_error& error) {
            way = fallback_for(*way);
            tell(
                fmt::format("could not fetch the headers of {}{}: {}", describe(download),
                            way ? " from NVIDIA, which leaves Debian's packages" : ", so the scan goes on without them",
                            error.what()));
            // The user's yes was to another size.
            way = way && is_allowed(options, {*way}) ? way : std::nullopt;
        }
    }
    failed.insert(folder_of(download));
}

} // namespace

FetchedHeaders fetch_headers(const ScanOptions& options, const Project& project, const ReleaseSet& targets,
                             const std::vector<Toolkit>& at_hand, const History& history) {
    const bool has_pytorch =
        std::ranges::count(targets, Family::torch, &Release::family) > 0 ||
        std::ranges::any_of(at_hand, [](const Toolkit& each) { return each.release.family == Family::torch; });
    std::vector<Download> downloads;
    for (const Release release : targets) {
        const auto toolkit = std::ranges::find(at_hand, release, &Toolkit::release);
        std::ranges::move(
            downloads_needed(project, release, toolkit == at_hand.end() ? nullptr : &*toolkit, has_pytorch, history),
            std::back_inserter(downloads));
    }
    std::erase_if(downloads, [&](const Download& download) {
        return !options.downloads_only_for.value_or(targets).contains(download.release) &&
               !is_present(folder_of(download));
    });
    const bool may_download = is_allowed(options, downloads);
    FetchedHeaders fetched;
    for (const Release release : targets) {
        const auto toolkit = std::ranges::find(at_hand, release, &Toolkit::release);
        if (toolkit != at_hand.end() && toolkit->root == resolved(folder_of({release}))) {
            fetched.substitutes[release] = substitutes_in({release});
        }
    }
    for (const Download& download : downloads) {
        if (may_download) {
            try_download(download, options);
        }
        if (!is_present(folder_of(download)) || (!may_download && !options.sdks.empty())) {
            if (options.fetching == Fetching::off) {
                fetched.not_fetched.insert(download.release);
            }
            continue;
        }
        std::ranges::move(substitutes_in(download), std::back_inserter(fetched.substitutes[download.release]));
        if (download.part.empty()) {
            std::ranges::move(toolkits_under(folder_of(download), "sdk install"), std::back_inserter(fetched.toolkits));
        } else {
            fetched.libraries[download.release].push_back(resolved(folder_of(download) / "include"));
        }
    }
    return fetched;
}

} // namespace gpucompat
