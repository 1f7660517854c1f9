#include "tools/inspect/selection.h"

#include "base/syntax/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpucompat::inspect {
namespace {
using binary::Image;
using binary::ImageKind;

std::string_view processor_of(const Image& image) {
    return std::string_view(image.target).substr(0, image.target.find(':'));
}

bool fits_amd(const Image& image, const Gpu& gpu) {
    const std::string_view processor = processor_of(image);
    return image.kind == ImageKind::spirv || image.kind == ImageKind::unknown ||
           ((processor == gpu.processor || processor == gpu.also) &&
            std::ranges::all_of(split(std::string_view(image.target).substr(processor.size()), ':'),
                                [&](std::string_view feature) { return gpu.has_feature(feature); }));
}

bool is_jetson(int sm) {
    return std::ranges::any_of(known_gpus(), [sm](const Gpu& gpu) { return gpu.sm == sm && gpu.is_jetson; });
}

bool is_own(const Image& image, const Gpu& gpu) {
    return image.sm == gpu.sm || (!gpu.also.empty() && gpu.also == "sm_" + std::to_string(image.sm));
}

/// A Jetson takes these only with a newer driver.
bool is_borrowed(const Image& image, const Gpu& gpu) {
    return gpu.is_jetson && image.kind == ImageKind::machine_code && !is_own(image, gpu);
}

bool fits_nvidia(const Image& image, const Gpu& gpu) {
    if (is_own(image, gpu)) {
        return true;
    }
    if (image.sm > gpu.sm || image.suffix == 'a') {
        return false;
    }
    if (image.kind != ImageKind::machine_code && image.suffix == 0) {
        return true;
    }
    return image.sm / 10 == gpu.sm / 10 && !is_jetson(image.sm) && (!gpu.is_jetson || gpu.takes_other_cubins);
}

/// The driver takes the image that is highest by this.
std::pair<int, int> preference(const Image& image, const Device& device) {
    if (is_borrowed(image, device.gpu) && device.driver < device.gpu.takes_other_cubins) {
        return {1, image.sm};
    }
    return {image.kind == ImageKind::machine_code ? 4
            : image.kind == ImageKind::link_time  ? 2
            : image.kind == ImageKind::unknown    ? 0
                                                  : 3,
            image.sm};
}

Selection selection_of(const Image& image, const binary::Binary& binary, const Device& device, Loader loader) {
    if (image.kind == ImageKind::unknown) {
        return {Way::unknown};
    }
    Selection selection{image.kind == ImageKind::machine_code && loader == Loader::any ? Way::native : Way::compiled};
    if (image.kind == ImageKind::ptx) {
        const std::optional<Release> first = first_driver_for_ptx(image.ptx_version);
        Release past_known = newest_driver_of_known_ptx();
        ++past_known.minor;
        selection.need = {first.value_or(past_known),
                          fmt::format("PTX {}.{}", image.ptx_version / 10, image.ptx_version % 10)};
        selection.is_ptx = true;
        selection.way = !first && device.driver >= past_known ? Way::unknown : selection.way;
    } else if (loader == Loader::driver_link && binary.toolkit) {
        // A driver runs the cubins of a newer minor release, but does not link them.
        selection.need = {*binary.toolkit, "relocatable code from " + title_of(*binary.toolkit)};
    }
    if (device.gpu.family == Family::cuda && image.packing == binary::Packing::zstd) {
        raise(selection.need, Need{first_driver_for_zstd(), "code that is compressed with zstd"});
    }
    if (is_borrowed(image, device.gpu)) {
        raise(selection.need, Need{*device.gpu.takes_other_cubins, "a cubin for " + image.target + " on a Jetson"});
    }
    if (selection.need && device.driver && *device.driver < selection.need->driver) {
        selection.way = Way::refused;
    }
    return selection;
}

} // namespace

void raise(std::optional<Need>& need, const std::optional<Need>& other) {
    if (other && (!need || need->driver < other->driver)) {
        need = other;
    }
}

Selection select_image(const binary::Container& container, const binary::Binary& binary, const Device& device,
                       Loader loader) {
    const Image* chosen = nullptr;
    for (const Image& image : container.images) {
        if ((container.family == Family::cuda ? fits_nvidia : fits_amd)(image, device.gpu) &&
            (loader == Loader::any || image.kind != ImageKind::link_time) &&
            (chosen == nullptr || preference(image, device) > preference(*chosen, device))) {
            chosen = &image;
        }
    }
    return chosen == nullptr ? Selection() : selection_of(*chosen, binary, device, loader);
}

bool is_for_other_gpus(const binary::Container& container, const Gpu& gpu) {
    return std::ranges::all_of(container.images, [&](const Image& image) {
        // AMD's numbers rise only within a line: gfx9xx, or gfx10xx and later.
        const std::string_view processor = processor_of(image);
        return gpu.family == Family::cuda ? image.suffix != 0 || image.sm > gpu.sm
                                          : processor.size() == gpu.processor.size() && processor > gpu.processor;
    });
}

} // namespace gpucompat::inspect
