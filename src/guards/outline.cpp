#include "guards/outline.h"

#include <algorithm>

namespace gpucompat {

std::string_view Line::subject() const {
    return subject_of(*file, directive());
}

std::string Line::text() const {
    const std::string rest = file->joined(directive().first_token, directive().end_token);
    return std::string("#").append(directive().name).append(rest.empty() ? "" : " ").append(rest);
}

Site site_of(Line line) {
    return {line.file, line.file->token_at(line.directive().begin)};
}

} // namespace gpucompat
