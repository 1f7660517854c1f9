#include "base/syntax/ptx.h"

#include "base/syntax/text.h"

#include <algorithm>
#include <cctype>

namespace gpucompat {
namespace {

/// Without comments, and without the escapes that clang writes for braces and bars.
std::string plain_ptx(std::string_view assembly) {
    std::string code;
    for (std::size_t at = 0; at < assembly.size(); ++at) {
        const std::string_view next = assembly.substr(at, 2);
        if (next == "//" || next == "/*") {
            at = std::min(next == "//" ? assembly.find('\n', at) : assembly.find("*/", at + 2), assembly.size());
            at += next == "/*" ? 1 : 0;
            code += ' ';
        } else if (next == "${") {
            at = std::min(assembly.find('}', at), assembly.size());
            code += "$0";
        } else if (is_one_of(next, {"$(", "$)", "$|"})) {
            code += next == "$(" ? '{' : next == "$)" ? '}' : '|';
            ++at;
        } else {
            code += std::isspace(static_cast<unsigned char>(assembly[at])) != 0 ? ' ' : assembly[at];
        }
    }
    return code;
}

/// The statement less the braces, labels and predicate before it.
std::string_view from_opcode(std::string_view statement) {
    for (;;) {
        statement.remove_prefix(std::min(statement.find_first_not_of(" {}"), statement.size()));
        const std::size_t end = statement.find_first_of(" .:{");
        const std::size_t colon = statement.find_first_not_of(' ', end);
        const std::size_t after_predicate = statement.find(' ', statement.find_first_not_of("@! "));
        if (statement.starts_with('@') && after_predicate != std::string_view::npos) {
            statement.remove_prefix(after_predicate);
        } else if (colon != std::string_view::npos && statement[colon] == ':') {
            statement.remove_prefix(colon + 1);
        } else {
            return statement;
        }
    }
}

/// Takes a name and its qualifiers, before each of which there may be blanks, from the start of `text`.
std::string take_dotted_name(std::string_view& text) {
    std::string name;
    do {
        text = trimmed(text);
        std::size_t end = end_of_name(text, 1);
        while (text.substr(end, 2) == "::") {
            end = end_of_name(text, end + 2);
        }
        name += text.substr(0, end);
        text.remove_prefix(end);
    } while (trimmed(text).starts_with('.'));
    return name;
}

std::size_t count_operands(std::string_view operands) {
    std::size_t count = trimmed(operands).empty() ? 0 : 1;
    int depth = 0;
    for (const char letter : operands) {
        depth += contains("{[(", {&letter, 1}) ? 1 : contains("}])", {&letter, 1}) ? -1 : 0;
        count += letter == ',' && depth == 0 ? 1 : 0;
    }
    return count;
}

std::vector<std::string> percent_names(std::string_view text) {
    std::vector<std::string> names;
    for (std::size_t at = text.find('%'); at < text.size() - 1 && !text.empty(); at = text.find('%')) {
        text.remove_prefix(at);
        if (std::isalpha(static_cast<unsigned char>(text[1])) != 0) {
            names.push_back(take_dotted_name(text));
        } else {
            text.remove_prefix(1);
        }
    }
    return names;
}

} // namespace

PtxCode read_ptx(std::string_view assembly) {
    const std::string code = plain_ptx(assembly);
    PtxCode read;
    for (std::size_t start = 0, end = 0; start < code.size(); start = end + 1) {
        end = std::min(code.find(';', start), code.size());
        std::string_view rest = from_opcode(std::string_view(code).substr(start, end - start));
        if (rest.starts_with('.') && end < code.size()) {
            std::ranges::move(percent_names(rest), std::inserter(read.declared, read.declared.end()));
        } else if (!rest.empty()) {
            std::string name = take_dotted_name(rest);
            read.uses.push_back(
                {std::move(name), end < code.size() ? std::optional(count_operands(rest)) : std::nullopt});
            for (std::string& operand : percent_names(rest)) {
                read.uses.push_back({std::move(operand), 0});
            }
        }
    }
    return read;
}

} // namespace gpucompat
