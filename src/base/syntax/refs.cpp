#include "base/syntax/refs.h"

namespace gpucompat {

std::string DirectiveRef::text() const {
    const std::string rest = file->joined(directive().first_token, directive().end_token);
    return std::string("#").append(directive().name).append(rest.empty() ? "" : " ").append(rest);
}

TokenRef first_token_of(DirectiveRef line) {
    return {line.file, line.file->token_at(line.directive().begin)};
}

} // namespace gpucompat
