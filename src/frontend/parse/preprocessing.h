#pragma once

#include "frontend/parse/hoisting.h"

namespace gpucompat {

/// Listens to what the preprocessor does, and puts that into the facts.
class Preprocessing : public Listener {
public:
    /// A file that this parse read.
    struct Read {
        std::vector<const Locator::File*> includes;
        std::vector<Digest> macros; ///< The names that it defines.
        bool is_forced = false;     ///< It came before the source's first line.
    };

    /// `hoisting` is null for a parse that starts from no precompiled header.
    Preprocessing(clang::Preprocessor& preprocessor, Locator& locator, const Hoisting* hoisting, Facts& facts);

    /// Adds what is known only once the last line has been read.
    void finish(Sources& sources);

    std::map<const Locator::File*, Read> reads;
    std::set<std::string> probed_includes; ///< By __has_include.

private:
    void on_file(clang::FileID id, LexedFileChangeReason reason) override;
    void on_include(clang::SourceLocation hash, llvm::StringRef spelled, clang::OptionalFileEntryRef found) override;
    void HasInclude(clang::SourceLocation at, llvm::StringRef spelled, bool is_angled,
                    clang::OptionalFileEntryRef found, clang::SrcMgr::CharacteristicKind kind) override;
    void MacroDefined(const clang::Token& name, const clang::MacroDirective* directive) override;
    void on_use(const clang::Token& name, const clang::MacroInfo& macro) override;
    void add_outside_macro(std::string_view name, std::vector<std::string_view>& wanted);

    const Hoisting* hoisting_;
    Facts& facts_;
    bool is_in_source_ = false;
    /// The project's last #include that had begun when each file was entered.
    llvm::DenseMap<clang::FileID, std::size_t> inclusions_;
};

} // namespace gpucompat
