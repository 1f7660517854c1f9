#pragma once

#include "frontend/parse/locator.h"
#include "frontend/parse/reuse/name_table.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/Preprocessor.h>

namespace gpucompat {

/// Watches the tokens that the parser is given, and fills a `NameTable` from them. Macros have been expanded by then,
/// so equal digests do not depend on how a header or a command came to them.
class TokenLog : public clang::PPCallbacks {
public:
    TokenLog(clang::CompilerInstance& compiler, Locator& locator, NameTable& names);

    /// Reads ahead through the body that opens with the brace `first`, of a function that is no template. Such a body
    /// makes no difference to those who use it, so it does not count towards its name. For one of the project's this
    /// gives the digest of all that it depends on: its declaration, or its whole class, and what the names there lead
    /// to.
    std::optional<Digest> read_body(const clang::FunctionDecl& function, const clang::Token& first);

    /// Declares all that is left.
    void finish();

    /// The declaration outside any class or function that this one lies in, or is.
    static const clang::NamedDecl& outermost(const clang::NamedDecl& declaration);

private:
    /// Some tokens, in order.
    struct Text {
        Digest digest = 0; ///< With what its names stood for so far.
        std::vector<NameTable::Name*> mentions;
    };

    struct Cursor {
        const clang::DeclContext* scope = nullptr;
        const clang::Decl* last = nullptr;
    };

    void PragmaDiagnosticPush(clang::SourceLocation at, llvm::StringRef space) override;
    void PragmaDiagnosticPop(clang::SourceLocation at, llvm::StringRef space) override;
    void PragmaDiagnostic(clang::SourceLocation at, llvm::StringRef space, clang::diag::Severity severity,
                          llvm::StringRef option) override;

    NameTable::Name& name_of(const clang::IdentifierInfo& identifier);
    void fold(std::span<const clang::Token> tokens, Text& text, std::size_t stamp);
    std::size_t end_of_block(std::size_t from, std::size_t depth);
    void take(std::size_t count);
    void pass(std::size_t end);
    void note_warnings();
    void close();
    void catch_up();
    void begin(const clang::Decl& declaration);
    std::vector<NameTable::Name*> operands_of(const clang::FunctionDecl* function);
    void add_names(const clang::Decl& declaration);

    clang::CompilerInstance& compiler_;
    Locator& locator_;
    NameTable& names_;
    llvm::DenseMap<const clang::IdentifierInfo*, NameTable::Name*> by_identifier_;
    std::vector<Cursor> cursors_;
    std::vector<clang::Token> tokens_;
    std::size_t taken_ = 0; ///< Those before this one are in `open_`, or in the table.
    Text open_;             ///< The declaration that is being read.
    std::vector<NameTable::Name*> declared_;
    std::vector<const clang::CXXRecordDecl*> open_classes_;
    std::size_t stamps_ = 1;
    std::size_t open_stamp_ = 1;
    Digest of_class_ = 0;          ///< If it is a class whose first body has been read.
    bool has_body_ended_ = false;  ///< That of a function outside a class, which ends the declaration.
    bool is_open_lasting_ = false; ///< It is a using-directive.
    Digest lasting_ = 0;           ///< Of those and the pragmas so far, which act on whatever follows.
    std::vector<Digest> warning_pragmas_ = {0};
    Digest warnings_ = 0; ///< What those pragmas have left in force at `taken_`.
};

/// The name under which an operator is declared that takes no class of any name.
inline constexpr Digest any_operand = 1;

} // namespace gpucompat
