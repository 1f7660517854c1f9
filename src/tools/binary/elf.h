#pragma once

#include "tools/binary/binary.h"

#include <llvm/Object/ELF.h>

#include <functional>
#include <map>

namespace gpucompat::binary {

inline constexpr std::string_view elf_magic = "\177ELF";

struct Section {
    std::string_view name;
    std::uint64_t address = 0;
    std::string_view bytes;
};

/// A 64-bit little-endian ELF file, which is the only kind that holds GPU code. Every member throws `Error`.
class Elf {
public:
    explicit Elf(std::string_view bytes);

    const llvm::object::ELF64LE::Ehdr& header() const { return file_.getHeader(); }
    const std::vector<Section>& sections() const { return sections_; }
    /// Empty if there is no such section.
    std::string_view section(std::string_view name) const;

    using SymbolVisitor = std::function<void(std::string_view name, const llvm::object::ELF64LE::Sym&)>;
    /// `table` is SHT_SYMTAB or SHT_DYNSYM.
    void visit_symbols(unsigned table, const SymbolVisitor& visit) const;

    /// The addresses that the loader would write into `section`, by their place in it.
    std::map<std::uint64_t, std::uint64_t> relocated_pointers(const Section& section) const;

    Linkage linkage() const;

private:
    llvm::object::ELF64LEFile file_;
    llvm::object::ELF64LE::ShdrRange headers_;
    std::vector<Section> sections_;
};

} // namespace gpucompat::binary
