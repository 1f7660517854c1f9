#include "tools/binary/binary.h"

#include "tools/binary/bytes.h"
#include "tools/binary/containers.h"
#include "tools/binary/elf.h"

#include <llvm/BinaryFormat/Magic.h>
#include <llvm/Object/Archive.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/SaveAndRestore.h>

#include <sys/mman.h>

namespace gpucompat::binary {
namespace {

/// The mapped file that is being read. Its pages count as the program's memory until they are given back.
thread_local llvm::MemoryBuffer* mapped_file = nullptr;
constexpr std::size_t max_resident_bytes = std::size_t{16} << 20U;

void give_back_pages() {
    if (mapped_file != nullptr && mapped_file->getBufferKind() == llvm::MemoryBuffer::MemoryBuffer_MMap) {
        ::madvise(const_cast<char*>(mapped_file->getBufferStart()), mapped_file->getBufferSize(), MADV_DONTNEED);
    }
}

bool starts_like_bundle(std::string_view start) {
    return start.starts_with(bundle_magic) || start.starts_with(compressed_bundle_magic);
}

bool is_windows_file(std::string_view bytes) {
    const llvm::file_magic magic = llvm::identify_magic(bytes);
    return magic == llvm::file_magic::coff_object || magic == llvm::file_magic::pecoff_executable;
}

/// Nothing for a file of another kind.
std::optional<Binary> read_single_file(std::string_view bytes) {
    if (bytes.starts_with(fatbin_magic) || starts_like_bundle(bytes)) {
        return Binary{.kind = BinaryKind::gpu_code,
                      .containers = read_containers(bytes, starts_like_bundle(bytes) ? Family::rocm : Family::cuda)};
    }
    if (!bytes.starts_with(elf_magic)) {
        return is_windows_file(bytes) ? std::optional(read_windows_file(bytes)) : std::nullopt;
    }
    const std::string_view layout = slice(bytes, llvm::ELF::EI_CLASS, 2);
    if (layout == "\1\1" || layout == "\1\2" || layout == "\2\2") { // 32 bits, or big-endian.
        return Binary();
    }
    const unsigned processor = number_at<std::uint16_t>(bytes, 18);
    return processor == llvm::ELF::EM_CUDA || processor == llvm::ELF::EM_AMDGPU
               ? Binary{.kind = BinaryKind::gpu_code, .containers = {read_code_object(bytes)}}
               : read_elf_file(bytes);
}

Binary read_static_library(std::string_view bytes) {
    const std::unique_ptr<llvm::object::Archive> archive = value_of(llvm::object::Archive::create({bytes, ""}));
    if (archive->isThin()) {
        throw Error("it is a thin archive, which only names its objects: inspect those");
    }
    std::vector<llvm::object::Archive::Child> members;
    llvm::Error error = llvm::Error::success();
    for (const llvm::object::Archive::Child& member : archive->children(error)) {
        members.push_back(member);
        give_back_pages();
    }
    require(std::move(error));
    // A library that is cut between two members shows it only by its index, whose last entry is of the last of them.
    if (const std::string_view index = archive->getSymbolTable();
        archive->kind() == llvm::object::Archive::K_GNU && !index.empty()) {
        const std::uint64_t count = llvm::byteswap(number_at<std::uint32_t>(index, 0));
        slice(bytes, llvm::byteswap(number_at<std::uint32_t>(index, 4 * count)), 1);
    }
    Binary library;
    for (const llvm::object::Archive::Child& member : members) {
        give_back_pages();
        const std::string name = value_of(member.getName()).str();
        for (Container& container : read_single_file(value_of(member.getBuffer())).value_or(Binary()).containers) {
            container.object = name;
            library.containers.push_back(std::move(container));
        }
    }
    return library;
}

std::shared_ptr<llvm::MemoryBuffer> map_file(const std::filesystem::path& path) {
    llvm::ErrorOr<std::unique_ptr<llvm::MemoryBuffer>> file = llvm::MemoryBuffer::getFile(path.native(), false, false);
    if (!file) {
        throw Error("it cannot be read: " + file.getError().message());
    }
    return std::move(*file);
}

} // namespace

std::vector<Container> read_containers(std::string_view bytes, Family family) {
    std::vector<Container> containers;
    for (std::size_t at = 0, resident = 0; (at = bytes.find_first_not_of('\0', at)) != std::string_view::npos;) {
        containers.push_back(family == Family::cuda ? read_fatbin(bytes.substr(at)) : read_bundle(bytes.substr(at)));
        at += containers.back().bytes.size();
        if (at - resident > max_resident_bytes) {
            give_back_pages();
            resident = at;
        }
    }
    return containers;
}

bool starts_like_binary(std::string_view start) {
    const llvm::file_magic magic = llvm::identify_magic(start);
    return start.starts_with(elf_magic) || start.starts_with(fatbin_magic) || starts_like_bundle(start) ||
           magic == llvm::file_magic::archive || magic == llvm::file_magic::pecoff_executable;
}

Binary read_binary(std::string_view bytes) {
    std::optional<Binary> binary =
        llvm::identify_magic(bytes) == llvm::file_magic::archive ? read_static_library(bytes) : read_single_file(bytes);
    if (!binary) {
        throw Error("it is no program, library, object, GPU code or package");
    }
    check_images(*binary);
    return std::move(*binary);
}

Binary read_binary_file(const std::filesystem::path& path) {
    const std::shared_ptr<llvm::MemoryBuffer> file = map_file(path);
    const llvm::SaveAndRestore reading(mapped_file, file.get());
    Binary binary = read_binary(file->getBuffer());
    give_back_pages();
    binary.storage = {file};
    return binary;
}

Binary read_linkage(const std::filesystem::path& path) {
    const std::shared_ptr<llvm::MemoryBuffer> file = map_file(path);
    return {.path = path, .linkage = Elf(file->getBuffer()).linkage(), .storage = {file}};
}

} // namespace gpucompat::binary
