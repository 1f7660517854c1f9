#include "commands/build/reading/cmake_syntax.h"

#include "base/syntax/text.h"

#include <algorithm>

namespace gpucompat::reading {
namespace {

class CMakeParser {
public:
    explicit CMakeParser(TextView text) : text_(text), spelled_(plain(text)) {}

    std::vector<CMakeCall> run() {
        std::vector<CMakeCall> calls;
        while (skip_blanks()) {
            const std::size_t start = at_;
            at_ = std::max(end_of_name(spelled_, at_), at_ + 1);
            const std::string name = lowercase(std::string_view(spelled_).substr(start, at_ - start));
            if (skip_blanks() && spelled_[at_] == '(') {
                calls.push_back({name, arguments(), text_[start].origin, text_[at_ - 1].origin});
            }
        }
        return calls;
    }

private:
    /// Passes over `[==[ ... ]==]`, and gives what it holds.
    std::optional<TextView> bracket() {
        const std::size_t second = spelled_.find_first_not_of('=', at_ + 1);
        if (spelled_[at_] != '[' || second == std::string::npos || spelled_[second] != '[') {
            return std::nullopt;
        }
        const std::string close = ']' + std::string(second - at_ - 1, '=') + ']';
        const std::size_t end = std::min(spelled_.find(close, second), spelled_.size());
        at_ = std::min(end + close.size(), spelled_.size());
        return text_.subspan(second + 1, end - second - 1);
    }

    /// Returns whether anything is left.
    bool skip_blanks() {
        while (at_ < spelled_.size() && contains(" \t\n#", {&spelled_[at_], 1})) {
            if (spelled_[at_++] == '#' && !bracket()) {
                at_ = std::min(spelled_.find('\n', at_), spelled_.size());
            }
        }
        return at_ < spelled_.size();
    }

    /// Up to one of `ends`. Quotes inside an unquoted argument, as in -DX="a b", are part of it.
    Text until(std::string_view ends) {
        const std::size_t start = at_;
        for (bool in_quotes = false; at_ < spelled_.size() && (in_quotes || !contains(ends, {&spelled_[at_], 1}));) {
            in_quotes = in_quotes != (spelled_[at_] == '"');
            at_ = std::min(at_ + (spelled_[at_] == '\\' ? 2 : 1), spelled_.size());
        }
        return copied(text_.subspan(start, at_ - start));
    }

    std::vector<CMakeArgument> arguments() {
        std::vector<CMakeArgument> list;
        ++at_;
        for (int depth = 1; skip_blanks();) {
            const char c = spelled_[at_];
            if (c == '(' || c == ')') {
                depth += c == '(' ? 1 : -1;
                if (++at_; depth == 0) {
                    break;
                }
                list.push_back({{text_[at_ - 1]}});
            } else if (c == '"') {
                ++at_;
                list.push_back({until("\""), CMakeArgument::Form::quoted});
                at_ = std::min(at_ + 1, spelled_.size());
            } else if (const std::optional<TextView> inside = bracket()) {
                list.push_back({copied(*inside), CMakeArgument::Form::bracket});
            } else {
                list.push_back({until(" \t\n()#")});
            }
        }
        return list;
    }

    TextView text_;
    std::string spelled_;
    std::size_t at_ = 0;
};

} // namespace

std::vector<CMakeCall> parse_cmake(TextView text) {
    return CMakeParser(text).run();
}

} // namespace gpucompat::reading
