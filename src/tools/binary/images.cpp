#include "base/syntax/text.h"
#include "tools/binary/bytes.h"
#include "tools/binary/containers.h"
#include "tools/binary/elf.h"

#include <llvm/Demangle/Demangle.h>

#include <span>

namespace gpucompat::binary {
namespace {

constexpr std::string_view bitcode_magic = "BC\xC0\xDE";
constexpr unsigned cubin_entry_point = 0x10; ///< In a symbol's st_other.

struct Contents {
    std::optional<std::vector<std::string>> kernels;
    std::optional<Release> toolkit;
};

bool has_old_cubin_layout(const Elf& cubin) {
    return cubin.header().e_ident[llvm::ELF::EI_ABIVERSION] <= llvm::ELF::ELFABIVERSION_CUDA_V1;
}

unsigned sm_of(const Elf& cubin) {
    return (cubin.header().e_flags >> (has_old_cubin_layout(cubin) ? 0U : 8U)) & 0xFFU;
}

/// From CUDA 13 on, the suffix `a` is attribute 9 of .nv.compat, in which format 4 is followed by data.
bool is_architecture_specific(const Elf& cubin) {
    const std::string_view attributes = cubin.section(".nv.compat");
    for (std::size_t at = 0; at + 4 <= attributes.size();
         at += 4U + (attributes[at] == 4 ? number_at<std::uint16_t>(attributes, at + 2) : 0U)) {
        if (attributes[at + 1] == 9) {
            return attributes[at + 2] != 0;
        }
    }
    return (cubin.header().e_flags &
            (has_old_cubin_layout(cubin) ? llvm::ELF::EF_CUDA_ACCELERATORS_V1 : llvm::ELF::EF_CUDA_ACCELERATORS)) != 0;
}

std::optional<Release> toolkit_of(const Elf& cubin) {
    const std::string_view note = cubin.section(".note.nv.cuinfo");
    const std::uint32_t number = has_old_cubin_layout(cubin) ? static_cast<std::uint32_t>(cubin.header().e_version)
                                 : note.size() >= 30         ? number_at<std::uint16_t>(note, 28)
                                                             : 0U;
    return number < 10 || number > 999
               ? std::nullopt
               : std::optional(Release{Family::cuda, static_cast<int>(number / 10), static_cast<int>(number % 10)});
}

Contents machine_code_contents(std::string_view bytes, const Image& image) {
    const Elf elf(bytes);
    const bool is_cubin = elf.header().e_machine == llvm::ELF::EM_CUDA;
    if (is_cubin ? static_cast<int>(sm_of(elf)) / 10 != image.sm / 10
                 : elf.header().e_machine != llvm::ELF::EM_AMDGPU) {
        fail_as_damaged("the image for " + image.target + " holds code for something else");
    }
    std::vector<std::string> kernels;
    // A code object may be stripped of all but its dynamic symbols, of which a cubin has none.
    elf.visit_symbols(elf.section(".dynsym").empty() ? llvm::ELF::SHT_SYMTAB : llvm::ELF::SHT_DYNSYM,
                      [&](std::string_view name, const llvm::object::ELF64LE::Sym& symbol) {
                          if (symbol.isDefined() &&
                              (is_cubin ? (symbol.st_other & cubin_entry_point) != 0 : name.ends_with(".kd"))) {
                              kernels.emplace_back(name.substr(0, name.rfind(".kd")));
                          }
                      });
    // The oldest code objects have no kernel descriptors, and say so by their ABI version.
    if (!is_cubin && elf.header().e_ident[llvm::ELF::EI_ABIVERSION] == llvm::ELF::ELFABIVERSION_AMDGPU_HSA_V2) {
        return {};
    }
    return {kernels, is_cubin ? toolkit_of(elf) : std::nullopt};
}

Contents ptx_contents(std::string_view text) {
    if (!contains(text, ".version") || !contains(text, ".target")) {
        fail_as_damaged("an image of PTX has no .version or .target");
    }
    std::vector<std::string> kernels;
    constexpr std::string_view directive = ".entry";
    for (const std::string_view line : split(text, '\n')) {
        if (const std::size_t at = line.substr(0, line.find("//")).find(directive); at != std::string_view::npos) {
            const std::string_view name = trimmed(line.substr(at + directive.size()));
            kernels.emplace_back(name.substr(0, name.find_first_of("( \t")));
        }
    }
    return {kernels};
}

bool is_readable(const Image& image) {
    return (image.kind == ImageKind::machine_code || image.kind == ImageKind::ptx) &&
           image.packing != Packing::obfuscated;
}

/// How many bytes it takes to get at the image.
std::uint64_t cost_of(const Image& image) {
    return image.size + (image.packing == Packing::none ? 0 : image.offset);
}

Contents contents_of(const Image& image) {
    const std::unique_ptr<char[]> unpacked =
        image.packing == Packing::none ? nullptr : unpacked_start(image.packing, image.stored, cost_of(image));
    const std::string_view bytes =
        slice(unpacked ? std::string_view(unpacked.get(), cost_of(image)) : image.stored, image.offset, image.size);
    if (image.kind == ImageKind::ptx) {
        return ptx_contents(bytes);
    }
    return image.sm == 0 && bytes.starts_with(bitcode_magic) ? Contents() : machine_code_contents(bytes, image);
}

} // namespace

Container read_code_object(std::string_view bytes) {
    const Elf elf(bytes);
    const bool is_cubin = elf.header().e_machine == llvm::ELF::EM_CUDA;
    Image image;
    if (is_cubin) {
        image = nvidia_image(ImageKind::machine_code, sm_of(elf), is_architecture_specific(elf) ? 'a' : '\0');
    } else {
        // The metadata spells the target out, which needs no table of processors that could fall behind.
        const std::string_view note = elf.section(".note");
        const std::string_view id = note.substr(std::min(note.find("amdgcn-amd-amdhsa-"), note.size()));
        image = bundled_image(id.substr(0, id.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789:+-"))).value();
    }
    image.stored = bytes;
    image.size = bytes.size();
    return {.family = is_cubin ? Family::cuda : Family::rocm, .bytes = bytes, .images = {image}};
}

void check_images(Binary& binary) {
    std::vector<const Image*> images;
    std::uint64_t total = 0;
    for (const Container& container : binary.containers) {
        for (const Image& image : container.images) {
            if (is_readable(image)) {
                images.push_back(&image);
                total += std::min(cost_of(image), max_image_bytes);
            }
        }
    }
    constexpr std::size_t sample = 8;
    const std::size_t step = total <= checked_image_bytes ? 1 : (images.size() + sample - 1) / sample;
    for (std::size_t i = 0; i < images.size(); i += step) {
        // Only machine code names its toolkit.
        const Image* const cheapest = std::ranges::min(
            std::span(images).subspan(i, std::min(step, images.size() - i)), {},
            [](const Image* image) { return std::pair(image->kind != ImageKind::machine_code, cost_of(*image)); });
        binary.toolkit = std::max(binary.toolkit, contents_of(*cheapest).toolkit);
    }
}

std::optional<std::vector<std::string>> kernels_of(const Container& container) {
    // All images of a container are made from one source, so the cheapest speaks for the others.
    const auto cheapest = std::ranges::min_element(
        container.images, {}, [](const Image& image) { return std::pair(!is_readable(image), cost_of(image)); });
    if (cheapest == container.images.end()) {
        return std::vector<std::string>();
    }
    return is_readable(*cheapest) ? contents_of(*cheapest).kernels : std::nullopt;
}

std::string function_name(const std::string& symbol) {
    constexpr std::size_t longest = 4096; // The demangler recurses.
    llvm::ItaniumPartialDemangler demangler;
    const bool is_mangled =
        symbol.starts_with("_Z") && symbol.size() <= longest && !demangler.partialDemangle(symbol.c_str());
    const std::unique_ptr<char, void (*)(void*)> name(
        is_mangled ? demangler.getFunctionBaseName(nullptr, nullptr) : nullptr, std::free);
    return name != nullptr && *name != '\0' ? name.get() : symbol;
}

} // namespace gpucompat::binary
