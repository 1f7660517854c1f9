#include "tools/inspect/judge.h"

#include <algorithm>

namespace gpucompat::inspect {
namespace {
using binary::Container;
using binary::Role;

/// What becomes of a file's relocatable containers.
enum class DeviceLink {
    to_come,   ///< They are objects, for a link that is yet to be made.
    made,      ///< The device loads the result of their link.
    by_driver, ///< No such result has an image for the device, so the driver links them again.
};

DeviceLink device_link_of(const Input& input, const Device& device) {
    const std::vector<Container>& containers = input.binary.containers;
    std::set<std::pair<bool, bool>> results; // Whether each has kernels, and whether it lacks an image.
    for (const Container& container : containers) {
        if (container.role == Role::device_link &&
            std::ranges::count(containers, Role::relocatable, &Container::role) > 0) {
            results.emplace(input.has_kernels(container),
                            select_image(container, input.binary, device, Loader::any).way == Way::no_image);
        }
    }
    // nvcc adds an empty result to every program, which says nothing where there is a real one.
    return results.empty() ? DeviceLink::to_come : results.rbegin()->second ? DeviceLink::by_driver : DeviceLink::made;
}

/// A device link defines the function with which each of its inputs registers.
bool lacks_device_link(const binary::Binary& binary) {
    return std::ranges::any_of(binary.linkage.imports, [](std::string_view symbol) {
        return symbol.starts_with("__cudaRegisterLinkedBinary");
    });
}

struct Part {
    const Container* container;
    Selection selection;
    bool is_linked_by_driver;
};

/// The containers on which it depends whether the file runs.
std::vector<Part> parts_of(const Input& input, const Device& device) {
    const DeviceLink link = device_link_of(input, device);
    std::vector<Part> parts;
    for (const Container& container : input.binary.containers) {
        if (container.family != device.gpu.family) {
            continue;
        }
        const bool is_linked_by_driver = container.role == Role::relocatable && link == DeviceLink::by_driver;
        const Selection selection =
            select_image(container, input.binary, device, is_linked_by_driver ? Loader::driver_link : Loader::any);
        // A link passes over an input that has nothing for its architecture, whose kernels are then missing.
        const bool is_in_result =
            container.role == Role::relocatable && link == DeviceLink::made && selection.way != Way::no_image;
        const bool is_replaced =
            container.role == Role::device_link && link == DeviceLink::by_driver && selection.way == Way::no_image;
        if (!is_in_result && !is_replaced) {
            parts.push_back({&container, selection, is_linked_by_driver});
        }
    }
    return parts;
}

/// The driver's link also needs the inputs that have only device functions.
bool counts(const Input& input, const Part& part) {
    return input.has_kernels(*part.container) ||
           (part.is_linked_by_driver && !part.container->images.empty() && input.kernels(*part.container)->empty());
}

/// What all of the file takes, whichever images are chosen.
std::optional<Need> need_of(const Input& input) {
    std::optional<Need> need;
    if (const std::optional<Release> toolkit = input.binary.toolkit) {
        need = {{Family::cuda, toolkit->major, 0}, "code from " + title_of(*toolkit)};
    }
    for (const NeededLibrary& library : input.libraries) {
        raise(need, library.driver);
    }
    return need;
}

struct Tally {
    Judgement judgement;
    std::size_t listed;
    std::set<Way> ways; ///< Those of the containers that count.

    void add(const Input& input) {
        const Device& device = judgement.device;
        const std::optional<Need> need = device.gpu.family == Family::cuda ? need_of(input) : std::nullopt;
        if (need && device.driver && *device.driver < need->driver) {
            ways.insert(Way::refused);
            judgement.left.push_back({&input, nullptr, {Way::refused, need}});
            return;
        }
        if (device.gpu.family == Family::cuda && lacks_device_link(input.binary)) {
            ways.insert(Way::no_image);
            judgement.left.push_back(
                {.input = &input, .fault = "its relocatable code was not put through a device link"});
            return;
        }
        raise_oldest(need ? std::optional(need->driver) : std::nullopt);
        for (const NeededLibrary& library : input.libraries) {
            raise_oldest(device.gpu.family == Family::rocm ? library.oldest : std::nullopt);
        }
        const std::vector<Part> parts = parts_of(input, device);
        // A link fails as a whole, so none of its inputs runs without the others.
        const bool rest_runs = std::ranges::any_of(parts, [&](const Part& part) {
            return part.selection.runs() && !part.is_linked_by_driver && counts(input, part);
        });
        const bool chooses_native = input.chooses && std::ranges::any_of(parts, [&](const Part& part) {
                                        return part.selection.way == Way::native && counts(input, part);
                                    });
        const auto is_optional = [&](const Part& part) {
            // A library that chooses keeps its PTX for the GPUs that it has no machine code for.
            return part.selection.way == Way::no_image
                       ? rest_runs && (input.chooses || is_for_other_gpus(*part.container, device.gpu))
                       : chooses_native && part.selection.is_ptx;
        };
        const std::size_t first = judgement.left.size();
        for (const Part& part : parts) {
            if (is_optional(part)) {
                if (judgement.optional.size() >= listed || input.has_kernels(*part.container)) {
                    judgement.optional.push_back({&input, part.container, part.selection});
                }
                continue;
            }
            if (part.container->role != Role::relocatable) {
                judgement.loaded.emplace_back(&input, part.container);
            }
            if (part.selection.runs()) {
                add_running(input, part);
            } else if (judgement.left.size() - first >= listed && ways.contains(part.selection.way)) {
                ++judgement.unlisted[&input];
            } else if (counts(input, part)) {
                ways.insert(part.selection.way);
                judgement.left.push_back({&input, part.container, part.selection});
            }
        }
    }

    /// Only a container that would change the result is unpacked.
    void add_running(const Input& input, const Part& part) {
        const std::optional<Release> driver =
            part.selection.need ? std::optional(part.selection.need->driver) : std::nullopt;
        if ((!ways.contains(part.selection.way) || driver > judgement.oldest) && counts(input, part)) {
            ways.insert(part.selection.way);
            raise_oldest(driver);
        }
    }

    void raise_oldest(std::optional<Release> release) {
        if (release && release->family == judgement.device.gpu.family) {
            judgement.oldest = std::max(judgement.oldest, release);
        }
    }

    Support support() const {
        const bool runs = ways.contains(Way::native) || ways.contains(Way::compiled);
        if (ways.contains(Way::no_image) || ways.contains(Way::refused)) {
            return runs ? Support::partly : Support::none;
        }
        return ways.contains(Way::unknown) || !runs ? Support::unknown
               : ways.contains(Way::compiled)       ? Support::compiled
                                                    : Support::native;
    }
};

} // namespace

Judgement judge(const Inputs& inputs, const Device& device, const Catalog& catalog, std::size_t listed) {
    Tally tally{{device}, listed};
    for (const Input& input : inputs.files) {
        tally.add(input);
    }
    // Beside code for this vendor, that for the other is a second back end. Alone, it is all left behind.
    for (const Input& input : inputs.files) {
        const bool is_foreign =
            tally.ways.empty() && std::ranges::any_of(input.binary.containers, [&](const Container& container) {
                return container.family != device.gpu.family && input.has_kernels(container);
            });
        if (is_foreign) {
            tally.judgement.left.push_back(
                {.input = &input, .fault = "it has no " + title_of(device.gpu.family) + " code"});
            tally.ways.insert(Way::no_image);
        }
    }
    if (const ReleaseSet knowing = catalog.releases_with_architecture(device.gpu.processor).value_or(ReleaseSet());
        !knowing.empty()) {
        tally.raise_oldest(*knowing.begin());
    }
    Judgement& judgement = tally.judgement;
    judgement.support = tally.support();
    if (const std::optional<Release> last = device.gpu.last_driver;
        last && judgement.support != Support::unknown && std::max(device.driver, judgement.oldest) > last) {
        judgement.support = Support::none;
        judgement.driver_fault = "no driver after " + driver_title(*last) + " supports this GPU";
    } else if (device.driver && device.driver < judgement.oldest && judgement.support != Support::unknown) {
        judgement.support = Support::none;
        judgement.driver_fault = "no driver before " + driver_title(*judgement.oldest) + " supports this GPU";
    }
    if (judgement.support > Support::compiled) {
        judgement.oldest = device.driver ? judge(inputs, {device.gpu}, catalog, 1).oldest : std::nullopt;
    }
    return judgement;
}

} // namespace gpucompat::inspect
