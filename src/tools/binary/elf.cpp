#include "tools/binary/elf.h"

#include "tools/binary/bytes.h"

namespace gpucompat::binary {
using llvm::object::ELF64LE;

Elf::Elf(std::string_view bytes) : file_(value_of(llvm::object::ELF64LEFile::create(bytes))) {
    if (!bytes.starts_with(elf_magic)) {
        fail_as_damaged("an image of machine code is no ELF file");
    }
    headers_ = value_of(file_.sections());
    if (headers_.empty()) {
        throw Error("it has no table of sections, by which GPU code is found");
    }
    const llvm::StringRef names = value_of(file_.getSectionStringTable(headers_));
    for (const ELF64LE::Shdr& header : headers_) {
        // A cubin's sections of NVIDIA's own types may stand for memory, as NOBITS does.
        const bool is_stored = header.sh_type != llvm::ELF::SHT_NOBITS && header.sh_type != llvm::ELF::SHT_NULL &&
                               (header.sh_type < llvm::ELF::SHT_LOPROC || !(header.sh_flags & llvm::ELF::SHF_ALLOC));
        sections_.push_back({value_of(file_.getSectionName(header, names)), header.sh_addr,
                             is_stored ? slice(bytes, header.sh_offset, header.sh_size) : ""});
    }
    // These come last in a cubin, so only they show that its end is missing.
    require(file_.program_headers().takeError());
}

std::string_view Elf::section(std::string_view name) const {
    const auto found = std::ranges::find(sections_, name, &Section::name);
    return found == sections_.end() ? "" : found->bytes;
}

void Elf::visit_symbols(unsigned table, const SymbolVisitor& visit) const {
    const ELF64LE::Shdr* const header =
        std::ranges::find_if(headers_, [table](const ELF64LE::Shdr& each) { return each.sh_type == table; });
    if (header != headers_.end()) {
        const llvm::StringRef names = value_of(file_.getStringTableForSymtab(*header));
        for (const ELF64LE::Sym& symbol : value_of(file_.symbols(header))) {
            visit(value_of(symbol.getName(names)), symbol);
        }
    }
}

std::map<std::uint64_t, std::uint64_t> Elf::relocated_pointers(const Section& section) const {
    std::map<std::uint64_t, std::uint64_t> pointers;
    for (const ELF64LE::Shdr& header : headers_) {
        if (header.sh_type != llvm::ELF::SHT_RELA || !(header.sh_flags & llvm::ELF::SHF_ALLOC)) {
            continue;
        }
        for (const ELF64LE::Rela& relocation : value_of(file_.relas(header))) {
            if (const std::uint64_t place = relocation.r_offset - section.address; place < section.bytes.size()) {
                const ELF64LE::Sym* const symbol =
                    value_of(file_.getRelocationSymbol(relocation, value_of(file_.getSection(header.sh_link))));
                pointers[place] = (symbol != nullptr ? static_cast<std::uint64_t>(symbol->st_value) : 0) +
                                  static_cast<std::uint64_t>(relocation.r_addend);
            }
        }
    }
    return pointers;
}

Linkage Elf::linkage() const {
    Linkage linkage{.processor = header().e_machine};
    const std::string_view entries = section(".dynamic");
    const std::string_view strings = section(".dynstr");
    for (std::size_t at = 0; at < entries.size() && number_at<std::uint64_t>(entries, at) != 0; at += 16) {
        const auto text = [&] {
            const std::string_view rest =
                strings.substr(slice(strings, 0, number_at<std::uint64_t>(entries, at + 8)).size());
            return std::string(rest.substr(0, std::min<std::size_t>(rest.find('\0'), 65536)));
        };
        if (const std::uint64_t tag = number_at<std::uint64_t>(entries, at); tag == llvm::ELF::DT_NEEDED) {
            linkage.needed.push_back(text());
        } else if (tag == llvm::ELF::DT_SONAME) {
            linkage.soname = text();
        } else if (tag == llvm::ELF::DT_RPATH) {
            linkage.rpath = text();
        } else if (tag == llvm::ELF::DT_RUNPATH) {
            linkage.runpath = text();
        }
    }
    visit_symbols(llvm::ELF::SHT_DYNSYM, [&](std::string_view name, const ELF64LE::Sym& symbol) {
        if (symbol.isDefined()) {
            linkage.exports.push_back(name);
        } else if (symbol.getBinding() == llvm::ELF::STB_GLOBAL) {
            linkage.imports.push_back(name);
        }
    });
    return linkage;
}

} // namespace gpucompat::binary
