#include "tools/binary/bytes.h"
#include "tools/binary/containers.h"
#include "tools/binary/elf.h"

#include <llvm/Object/COFF.h>

#include <ranges>

namespace gpucompat::binary {
namespace {

/// A wrapper registers a container with the runtime: a magic number, a version, the container's address, and one more.
constexpr std::size_t wrapper_size = 24;
constexpr std::uint32_t device_link_wrapper = 2;

/// Windows keeps eight letters of a section's name.
bool is_named(const Section& section, std::string_view name) {
    return section.name == name || section.name == name.substr(0, 8);
}

bool holds_wrappers(const Section& section) {
    return is_named(section, ".nvFatBinSegment") || is_named(section, ".hipFatBinSegment");
}

bool holds_containers(const Section& section) {
    return is_named(section, ".nv_fatbin") || is_named(section, "__nv_relfatbin") || is_named(section, ".hip_fatbin");
}

std::vector<Container> containers_in(const std::vector<Section>& sections) {
    std::vector<Container> containers;
    Container unlinked{.family = Family::rocm, .role = Role::relocatable};
    for (const Section& section : sections) {
        if (holds_containers(section)) {
            for (Container& container :
                 read_containers(section.bytes, section.name.starts_with(".hip") ? Family::rocm : Family::cuda)) {
                container.role = section.name.starts_with("__nv_rel") ? Role::relocatable : Role::whole;
                containers.push_back(std::move(container));
            }
        } else if (section.name.starts_with(bundle_magic)) { // An object from -fgpu-rdc has a section for each target.
            if (std::optional<Image> image = bundled_image(section.name.substr(bundle_magic.size()))) {
                image->kind = image->kind == ImageKind::machine_code ? ImageKind::link_time : image->kind;
                unlinked.images.push_back(std::move(*image));
            }
        } else if (section.name == ".llvm.offloading" && !section.bytes.empty()) {
            throw Error("its GPU code is in LLVM's offloading format, which gpucompat does not read");
        }
    }
    if (!unlinked.images.empty()) {
        containers.push_back(std::move(unlinked));
    }
    return containers;
}

using Pointers = std::map<std::uint64_t, std::uint64_t>;

/// Marks the results of device links, and checks that no wrapper has lost its container.
void follow_wrappers(const Section& wrappers, const Pointers& relocated, const std::vector<Section>& sections,
                     Binary& binary) {
    if (binary.containers.empty() && !wrappers.bytes.empty()) {
        throw Error("it registers GPU code that it does not hold: that was moved to another file, or is lost");
    }
    std::map<const char*, Container*> starts;
    for (Container& container : binary.containers) {
        starts.emplace(container.bytes.data(), &container);
    }
    for (std::size_t at = 0; at + wrapper_size <= wrappers.bytes.size(); at += wrapper_size) {
        const std::uint64_t address =
            relocated.contains(at + 8) ? relocated.at(at + 8) : number_at<std::uint64_t>(wrappers.bytes, at + 8);
        const auto home = std::ranges::find_if(sections, [address](const Section& section) {
            return holds_containers(section) && address - section.address < section.bytes.size();
        });
        // An object has no addresses yet, and that of a device link holds just one container.
        Container* container = binary.containers.size() == 1 ? binary.containers.data() : nullptr;
        if (binary.kind != BinaryKind::objects && home != sections.end()) {
            container = starts[home->bytes.data() + (address - home->address)];
            if (container == nullptr) {
                fail_as_damaged("a container that it registers is not there");
            }
        }
        if (container != nullptr && number_at<std::uint32_t>(wrappers.bytes, at + 4) == device_link_wrapper) {
            container->role = Role::device_link;
        }
    }
}

/// What lies at an address. LLVM's iterators over imports trust the tables to end, so those are read through this.
std::string_view rest_of_section(const std::vector<Section>& sections, std::uint64_t address) {
    for (const Section& section : sections) {
        if (address - section.address < section.bytes.size()) {
            return section.bytes.substr(address - section.address);
        }
    }
    fail_as_damaged("its imports lie outside its sections");
}

Linkage windows_linkage(const llvm::object::COFFObjectFile& file, const std::vector<Section>& sections) {
    const auto at = [&](std::uint64_t relative) { return rest_of_section(sections, file.getImageBase() + relative); };
    const auto text_at = [&](std::uint64_t relative) { return at(relative).substr(0, at(relative).find('\0')); };
    Linkage linkage;
    const llvm::object::data_directory* const directory = file.getDataDirectory(llvm::COFF::IMPORT_TABLE);
    if (!file.is64() || directory == nullptr || directory->RelativeVirtualAddress == 0) {
        return linkage;
    }
    const std::string_view libraries = at(directory->RelativeVirtualAddress);
    for (std::size_t row = 0; number_at<std::uint32_t>(libraries, row + 12) != 0; row += 20) {
        linkage.needed.emplace_back(text_at(number_at<std::uint32_t>(libraries, row + 12)).substr(0, 260));
        const std::string_view names = at(number_at<std::uint32_t>(libraries, row + 16));
        for (std::size_t i = 0; number_at<std::int64_t>(names, i) != 0; i += 8) {
            if (linkage.imports.size() > file.getData().size() / 8) {
                fail_as_damaged("its tables of imports overlap");
            }
            if (number_at<std::int64_t>(names, i) > 0) { // The others are imported by number.
                linkage.imports.push_back(text_at(number_at<std::uint64_t>(names, i) + 2));
            }
        }
    }
    return linkage;
}

} // namespace

Binary read_elf_file(std::string_view bytes) {
    const Elf elf(bytes);
    Binary binary{.kind = elf.header().e_type == llvm::ELF::ET_REL ? BinaryKind::objects
                          : elf.header().e_type == llvm::ELF::ET_EXEC || !elf.section(".interp").empty()
                              ? BinaryKind::program
                              : BinaryKind::shared_library,
                  .containers = containers_in(elf.sections()),
                  .linkage = elf.linkage()};
    for (const Section& section : std::views::filter(elf.sections(), holds_wrappers)) {
        follow_wrappers(section, elf.relocated_pointers(section), elf.sections(), binary);
    }
    return binary;
}

Binary read_windows_file(std::string_view bytes) {
    const std::unique_ptr<llvm::object::COFFObjectFile> file =
        value_of(llvm::object::COFFObjectFile::create({bytes, ""}));
    std::vector<Section> sections;
    for (const llvm::object::SectionRef& reference : file->sections()) {
        const llvm::object::coff_section& header = *file->getCOFFSection(reference);
        sections.push_back(
            {value_of(reference.getName()), reference.getAddress(),
             header.PointerToRawData == 0 ? "" : slice(bytes, header.PointerToRawData, file->getSectionSize(&header))});
    }
    Binary binary{.kind = file->isRelocatableObject()                                 ? BinaryKind::objects
                          : (file->getCharacteristics() & llvm::COFF::IMAGE_FILE_DLL) ? BinaryKind::shared_library
                                                                                      : BinaryKind::program,
                  .containers = containers_in(sections),
                  .linkage = windows_linkage(*file, sections)};
    for (const Section& section : std::views::filter(sections, holds_wrappers)) {
        follow_wrappers(section, {}, sections, binary);
    }
    return binary;
}

} // namespace gpucompat::binary
