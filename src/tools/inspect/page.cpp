#include "tools/inspect/inspection.h"

#include "base/syntax/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpucompat::inspect {
namespace {
using binary::ImageKind;

/// Without repeats, and cut short unless all is to be listed.
std::string some_of(const std::vector<std::string>& names, const Inspection& inspection) {
    constexpr std::size_t few = 3;
    const std::set<std::string> distinct(names.begin(), names.end());
    std::vector<std::string> shown(distinct.begin(), distinct.end());
    shown.resize(inspection.lists_all ? shown.size() : std::min(shown.size(), few));
    return join(shown, ", ") +
           (shown.size() < distinct.size() ? fmt::format(" and {} more", distinct.size() - shown.size()) : "");
}

std::string gpu_title(const Gpu& gpu) {
    return gpu.titled(gpu.target());
}

/// "sm_90", "compute_90 (PTX 8.4)"
std::string image_title(const binary::Image& image) {
    if (image.kind == ImageKind::ptx) {
        return fmt::format("compute_{} (PTX {}.{})", image.target.substr(3), image.ptx_version / 10,
                           image.ptx_version % 10);
    }
    return image.target + (image.kind == ImageKind::link_time ? " (link-time)"
                           : image.kind == ImageKind::unknown ? " (of an unknown kind)"
                                                              : "");
}

bool is_marked(const Judgement& row) {
    return row.support <= Support::compiled && !row.optional.empty();
}

std::string legend_of(const Inspection& inspection) {
    std::vector<std::string> parts;
    if (std::ranges::any_of(inspection.grid, [](const Judgement& row) { return row.device.driver.has_value(); })) {
        parts.push_back("with driver " + driver_title(*inspection.driver));
    }
    if (std::ranges::any_of(inspection.grid, is_marked)) {
        parts.emplace_back("* without the kernels that are only for other GPUs");
    }
    return join(parts, "; ");
}

Page::Grid grid_for(const Inspection& inspection, Family family) {
    Page::Grid grid = {{{"GPU"}, {"Target"}, {"Runs"}, {family == Family::cuda ? "Oldest driver" : "Oldest ROCm"}}};
    for (const Judgement& row : inspection.grid) {
        const std::size_t place = static_cast<std::size_t>(row.support);
        const std::string oldest = !row.oldest              ? ""
                                   : family == Family::cuda ? driver_title(*row.oldest)
                                                            : version_of(*row.oldest);
        if (row.device.gpu.family == family && (row.support != Support::unknown || !row.left.empty())) {
            grid.push_back({{row.device.gpu.title},
                            {row.device.gpu.target()},
                            {std::array{"native", "compiled at load", "partly", "no", "?"}[place] +
                                 std::string(is_marked(row) ? "*" : ""),
                             std::array{"ok", "note", "broken", "broken", "incomplete"}[place]},
                            {oldest}});
        }
    }
    return grid;
}

std::string library_line(const NeededLibrary& library) {
    const std::string oldest = !library.oldest
                                   ? ""
                                   : fmt::format(", of {} or later{}", title_of(*library.oldest),
                                                 library.oldest_for.empty() ? "" : " for " + library.oldest_for);
    const std::string places[] = {library.path.string(), "among these files", "not found here", "not for this machine"};
    return fmt::format("needs {}{}: {}", library.name, oldest, places[static_cast<std::size_t>(library.whereabouts)]);
}

Page::Entry file_entry(const Input& input, const Inspection& inspection) {
    Page::Entry entry{input.binary.name};
    std::map<std::tuple<ImageKind, int, std::size_t, std::string>, std::size_t> images;
    for (const binary::Container& container : input.binary.containers) {
        for (const binary::Image& image : container.images) {
            ++images[{image.kind, image.sm, image.target.substr(0, image.target.find(':')).size(), image_title(image)}];
        }
    }
    std::vector<std::string> counts;
    counts.reserve(images.size());
    for (const auto& [image, count] : images) {
        counts.push_back(fmt::format("{} {}", count, std::get<3>(image)));
    }
    if (!counts.empty()) {
        entry.lines.push_back(counted(input.binary.containers.size(), "container") + ": " + join(counts, ", "));
    }
    for (const NeededLibrary& library : input.libraries) {
        entry.lines.push_back(library_line(library));
        if (!library.missing_symbols.empty()) {
            entry.lines.push_back("nothing there exports " + some_of(library.missing_symbols, inspection));
        }
    }
    return entry;
}

/// "container 3 (blur, sharpen)"
std::string container_title(const LeftBehind& left, const Inspection& inspection) {
    const binary::Container& container = *left.container;
    std::vector<std::string> kernels = left.input->kernels(container).value_or(std::vector<std::string>());
    std::ranges::transform(kernels, kernels.begin(), binary::function_name);
    return (container.object.empty() ? fmt::format("container {}", left.input->number_of(container))
                                     : container.object) +
           (kernels.empty() ? "" : " (" + some_of(kernels, inspection) + ")");
}

/// One entry for each file.
void list_left_behind(const Judgement& judgement, const Inspection& inspection, Page::Listing& listing) {
    for (const Input& input : inspection.inputs.files) {
        Page::Entry entry{fmt::format("on {}, in {}", gpu_title(judgement.device.gpu), input.binary.name)};
        for (const LeftBehind& left : judgement.left) {
            if (left.input == &input) {
                entry.lines.push_back((left.container != nullptr ? container_title(left, inspection) + ": " : "") +
                                      reason_of(left));
            }
        }
        if (judgement.unlisted.contains(&input)) {
            entry.lines.push_back(
                fmt::format("and up to {} more, which --verbose lists", judgement.unlisted.at(&input)));
        }
        if (!entry.lines.empty()) {
            listing.entries.push_back(std::move(entry));
        }
    }
}

Page::Entry verdict_entry(const Judgement& judgement, const Inspection& inspection) {
    const bool runs = judgement.support <= Support::compiled;
    const std::optional<Release> driver = judgement.device.driver;
    Page::Entry entry{fmt::format(
        "{}{}: {}", gpu_title(judgement.device.gpu), driver ? " with driver " + driver_title(*driver) : "",
        runs && !inspection.inputs.unreadable.empty()
            ? "not fully judged"
            : std::array{"the GPU code runs", "the GPU code runs, once it is compiled at load",
                         "only part of the GPU code runs", "the GPU code does not run",
                         judgement.left.empty() ? "no kernels were found"
                                                : "not fully judged"}[static_cast<std::size_t>(judgement.support)])};
    if ((!runs || !driver) && judgement.oldest && judgement.oldest->family == Family::cuda) {
        entry.lines.push_back("it takes driver " + driver_title(*judgement.oldest) + " or later");
    }
    if (!judgement.driver_fault.empty()) {
        entry.lines.push_back(judgement.driver_fault);
    }
    const std::span optional(judgement.optional);
    if (!optional.empty()) {
        entry.lines.push_back(fmt::format("note: {} for other GPUs did not count{}",
                                          counted(optional.size(), "container"),
                                          inspection.lists_all || optional.size() == 1 ? ":" : ", such as"));
    }
    for (const LeftBehind& left : optional.first(inspection.lists_all || optional.empty() ? optional.size() : 1)) {
        entry.lines.push_back(left.input->binary.name + ", " + container_title(left, inspection));
    }
    return entry;
}

Page::Listing verdicts_of(const Inspection& inspection) {
    Page::Listing verdicts{"Verdict"};
    for (const Judgement& judgement : inspection.asked) {
        verdicts.entries.push_back(verdict_entry(judgement, inspection));
    }
    for (const Trial& trial : inspection.trials) {
        verdicts.entries.push_back({"tried on this machine's " + trial.target + ": " + trial.message});
    }
    Page::Entry failing{inspection.is_about_here ? "these do not load here"
                                                 : "note: these do not load on this machine"};
    for (const Input& input : inspection.inputs.files) {
        std::vector<std::string> faults;
        for (const NeededLibrary& library : input.libraries) {
            if (!library.missing_symbols.empty() || (inspection.is_about_here && library.fails_here())) {
                faults.push_back(library.name + (library.missing_symbols.empty() ? " is not found" : " lacks symbols"));
            }
        }
        if (!faults.empty()) {
            failing.lines.push_back(input.binary.name + ": " + some_of(faults, inspection));
        }
    }
    if (!failing.lines.empty()) {
        verdicts.entries.push_back(failing);
    }
    if (inspection.asked.empty()) {
        verdicts.entries.push_back({"this machine has no GPU; name one with --gpu"});
    }
    return verdicts;
}

} // namespace

std::string reason_of(const LeftBehind& left) {
    if (left.selection.way == Way::refused) {
        return fmt::format("{} takes driver {} or later", left.selection.need->reason,
                           driver_title(left.selection.need->driver));
    }
    if (left.container == nullptr) {
        return left.fault;
    }
    std::vector<std::string> images;
    std::ranges::transform(left.container->images, std::back_inserter(images), image_title);
    return (left.selection.way == Way::unknown ? "gpucompat cannot judge " : "it has only ") + join(images, ", ");
}

Page page_of(const Inspection& inspection) {
    Page page{.title = "GPU code or libraries in " + counted(inspection.inputs.files.size(), "file"),
              .cells = Page::Cells::words,
              .legend = legend_of(inspection)};
    for (const Family family : {Family::cuda, Family::rocm}) {
        if (Page::Grid grid = grid_for(inspection, family); grid.size() > 1) {
            page.grids.push_back(std::move(grid));
        }
    }
    Page::Listing files{"Files"};
    for (const Input& input : inspection.inputs.files) {
        files.entries.push_back(file_entry(input, inspection));
    }
    Page::Listing left{"Left behind"};
    for (const Judgement& judgement : inspection.asked.empty() ? inspection.grid : inspection.asked) {
        if (!inspection.asked.empty() || judgement.support != Support::none) {
            list_left_behind(judgement, inspection, left);
        }
    }
    Page::Listing unreadable{"Not judged"};
    for (const binary::Unreadable& file : inspection.inputs.unreadable) {
        unreadable.entries.push_back({file.name, {file.reason}});
    }
    page.listings = {files, left, unreadable, verdicts_of(inspection)};
    std::erase_if(page.listings, [](const Page::Listing& listing) { return listing.entries.empty(); });
    return page;
}

} // namespace gpucompat::inspect
