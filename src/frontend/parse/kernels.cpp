#include "base/syntax/text.h"
#include "frontend/parse/locator.h"
#include "knowledge/rules/device_limits.h"
#include <algorithm>
#include <unordered_map>

namespace gpucompat {

namespace {

std::size_t parameter_bytes(CXCursor kernel) {
    long long bytes = 0;
    for (int i = 0; i < clang_Cursor_getNumArguments(kernel); ++i) {
        const CXType type = clang_getCanonicalType(
            clang_getArgType(clang_getCanonicalType(clang_getCursorType(kernel)), static_cast<unsigned>(i)));
        const long long alignment = std::max(clang_Type_getAlignOf(type), 1LL);
        bytes = ((bytes + alignment - 1) / alignment * alignment) + std::max(clang_Type_getSizeOf(type), 0LL);
    }
    return static_cast<std::size_t>(bytes);
}

std::optional<bool> constant_value(CXCursor condition) {
    CXEvalResult result = clang_isExpression(condition.kind) != 0 ? clang_Cursor_Evaluate(condition) : nullptr;
    const bool is_number = result != nullptr && clang_EvalResult_getKind(result) == CXEval_Int;
    const std::optional<bool> value =
        is_number ? std::optional(clang_EvalResult_getAsLongLong(result) != 0) : std::nullopt;
    clang_EvalResult_dispose(result);
    return value;
}

/// Of a string's escapes only the line end matters to PTX, as it ends a comment.
std::string unescaped(std::string_view spelled) {
    std::string text;
    for (std::size_t i = 0; i < spelled.size(); ++i) {
        text += spelled[i] != '\\' ? spelled[i] : spelled.substr(++i, 1) == "n" ? '\n' : ' ';
    }
    return text;
}

/// Clang's text of an asm statement stops at a register with one %, as in `mov.u32 %0, %laneid;`, which nvcc takes. So
/// it serves only where the statement is more than plain strings.
std::string assembly_of(CXCursor statement, Locator& locator) {
    FileOffset at;
    clang_getSpellingLocation(clang_getCursorLocation(statement), &at.file, nullptr, nullptr, &at.offset);
    if (at.file != nullptr) {
        const std::vector<Token>& tokens = locator.lexed(at.file).tokens;
        const auto keyword = std::ranges::lower_bound(tokens, at.offset, {}, &Token::offset);
        const auto open = std::find_if(keyword, tokens.end(), [](const Token& token) {
            return !contains(token.text, "asm") && !contains(token.text, "volatile");
        });
        std::string text;
        const bool is_open = open != tokens.end() && open->text == "(";
        for (auto token = is_open ? open + 1 : tokens.end(); token != tokens.end(); ++token) {
            if (is_one_of(token->text, {":", "::", ")"})) {
                return unescaped(text);
            }
            if (!token->text.starts_with('"') || token->text.size() < 2) {
                break;
            }
            text += token->text.substr(1, token->text.size() - 2);
        }
    }
    return take(clang_Cursor_getGCCAssemblyTemplate(statement));
}

/// ptxas sees only the code that a kernel can come to, so this follows the calls from each.
class DeviceCode {
public:
    DeviceCode(Locator& locator, Facts& facts) : locator_(locator), facts_(facts) {}

    void add_kernel(CXCursor declaration) {
        if (const std::optional<CXCursor> kernel = first_visit(declaration)) {
            facts_.kernels.push_back(
                {locator_.spot(clang_getCursorLocation(*kernel)), name_of(*kernel), parameter_bytes(*kernel)});
            pending_.push_back(*kernel);
        }
    }

    void run() {
        while (!pending_.empty()) {
            const CXCursor cursor = pending_.back();
            pending_.pop_back();
            visit(cursor);
        }
    }

private:
    /// The definition, if it is the project's and has not been met.
    std::optional<CXCursor> first_visit(CXCursor declaration) {
        const CXCursor definition = clang_getCursorDefinition(declaration);
        if (!is_function(definition) || locator_.owner_of(definition) != Owner::project) {
            return std::nullopt;
        }
        std::vector<CXCursor>& alike = seen_[clang_hashCursor(definition)];
        if (std::ranges::any_of(alike, [&](CXCursor other) { return clang_equalCursors(other, definition) != 0; })) {
            return std::nullopt;
        }
        return alike.emplace_back(definition);
    }

    void visit(CXCursor cursor) {
        if (cursor.kind == CXCursor_GCCAsmStmt) {
            facts_.inline_ptx.push_back(
                {locator_.spot(clang_getCursorLocation(cursor)), assembly_of(cursor, locator_)});
        } else if (cursor.kind == CXCursor_CallExpr) {
            const CXCursor called = clang_getCursorReferenced(cursor);
            if (called.kind == CXCursor_FunctionDecl && execution_space(called).empty()) {
                facts_.unmarked_calls.push_back(locator_.spot(clang_getCursorLocation(cursor)));
            }
            if (const std::optional<CXCursor> callee = first_visit(called)) {
                pending_.push_back(*callee);
            } else if (is_function(called) && ptx_of_function(qualified_name(called)) &&
                       locator_.owner_of(called) == Owner::sdk) {
                facts_.inline_ptx.push_back({locator_.spot(clang_getCursorLocation(cursor)), name_of(called)});
            }
        } else if (cursor.kind == CXCursor_LambdaExpr || cursor.kind == CXCursor_UnaryExpr) {
            return;
        }
        std::vector<CXCursor> children = children_of(cursor);
        // The optimiser drops what a constant condition skips.
        if (cursor.kind == CXCursor_IfStmt && children.size() >= 2) {
            if (const std::optional<bool> holds = constant_value(children.front())) {
                children = *holds ? std::vector{children[1]} : std::vector(children.begin() + 2, children.end());
            }
        } else if (cursor.kind == CXCursor_SwitchStmt && !children.empty() && constant_value(children.front())) {
            return;
        }
        pending_.insert(pending_.end(), children.begin(), children.end());
    }

    Locator& locator_;
    Facts& facts_;
    std::vector<CXCursor> pending_;
    std::unordered_map<unsigned, std::vector<CXCursor>> seen_;
};

} // namespace

void read_kernels(const std::vector<CXCursor>& kernels, Locator& locator, Facts& facts) {
    DeviceCode code(locator, facts);
    for (const CXCursor kernel : kernels) {
        code.add_kernel(kernel);
    }
    code.run();
}

} // namespace gpucompat
