#include "guards/outline.h"

#include <algorithm>

namespace gpucompat {

std::string_view Line::subject() const {
    return directive().first_token < directive().end_token ? file->spelling(directive().first_token) : "";
}

std::string Line::text() const {
    const std::string rest = file->joined(directive().first_token, directive().end_token);
    return std::string("#").append(directive().name).append(rest.empty() ? "" : " ").append(rest);
}

Site site_of(Line line) {
    return {line.file, line.file->token_at(line.directive().begin)};
}

Outline::Outline(const SourceFile& file) : file_(file), entries_(file.directives().size()) {
    std::size_t open = no_index;
    for (std::size_t i = 0; i < entries_.size(); ++i) {
        const std::string_view name = file.directives()[i].name;
        const bool continues = open != no_index && (name == "else" || name.starts_with("elif"));
        const std::size_t group = continues ? entries_[open].group : i;
        if (continues || (open != no_index && name == "endif")) {
            entries_[open].end = i;
            open = entries_[open].around;
        }
        entries_[i].around = open;
        if (continues || name == "if" || name == "ifdef" || name == "ifndef") {
            entries_[i].group = group;
            entries_[i].end = entries_.size();
            open = i;
        }
    }
}

std::size_t Outline::before_token(std::size_t token) const {
    const std::vector<Directive>& directives = file_.directives();
    const auto after = std::ranges::upper_bound(directives, token, {}, &Directive::end_token);
    return after == directives.begin() ? no_index : static_cast<std::size_t>(after - directives.begin()) - 1;
}

std::size_t Outline::around_token(std::size_t token) const {
    if (const std::size_t own = file_.tokens()[token].directive; own != no_index) {
        return around(own);
    }
    const std::size_t before = before_token(token);
    return before == no_index || opens_branch(before) ? before : around(before);
}

bool Outline::defines_own_macro(std::size_t branch) const {
    const Line next = {&file_, branch + 1};
    if (next.index >= entries_.size() || next.directive().name != "define") {
        return false;
    }
    const Directive& own = file_.directives()[branch];
    const std::size_t count = own.end_token - own.first_token;
    if (own.name == "ifndef") {
        return file_.spelling(own.first_token) == next.subject();
    }
    return (count == 3 || count == 5) && file_.spelling(own.first_token) == "!" &&
           file_.spelling(own.first_token + (count == 3 ? 2 : 3)) == next.subject();
}

} // namespace gpucompat
