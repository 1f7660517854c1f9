#include "commands/build/running/scratch_paths.h"

#include "base/io/file.h"
#include "base/syntax/text.h"
#include "machine/sdk/folders.h"

#include <algorithm>
#include <cctype>

namespace gpucompat {
namespace {

constexpr std::string_view vanished_scratch = "/gpucompat-build";
constexpr std::string_view shared_temporary = "/tmp";

bool continues_file_name(char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || contains("_.+-", {&c, 1});
}

/// True in `-I/opt` and `${X:-/opt}`, and false in `$(PREFIX)/opt` and `sysroot/opt`.
bool starts_absolute_path(std::string_view text, std::size_t at) {
    std::size_t start = at;
    while (start > 0 && continues_file_name(text[start - 1])) {
        --start;
    }
    return (start == at || text[start] == '-') && (start == 0 || !contains("/)}@", text.substr(start - 1, 1)));
}

std::string_view file_name_at(std::string_view text, std::size_t at) {
    text.remove_prefix(std::min(at, text.size()));
    return {text.begin(), std::ranges::find_if_not(text, continues_file_name)};
}

} // namespace

ScratchPaths::ScratchPaths(fs::path scratch_folder, fs::path project_root)
    : scratch(std::move(scratch_folder)), root(std::move(project_root)), writable(scratch / "run"),
      copy(writable / "work" / root.filename()), temporary(writable / "tmp"), outside(writable / "outside"),
      channel(scratch / "channel"), real(scratch / "real") {
    redirect(root, copy);
    for (const fs::path& home : folders_in("HOME")) {
        const fs::path below = root.lexically_relative(resolved(home));
        for (const fs::path spelling : {"~", "$HOME", "${HOME}", "$(HOME)"}) {
            if (is_within(root.parent_path(), resolved(home))) {
                redirect(spelling / below, copy);
            }
        }
    }
    redirect(shared_temporary, temporary);
}

void ScratchPaths::redirect(const fs::path& from, const fs::path& to) {
    redirections_.emplace_back(from, to);
}

std::string ScratchPaths::inward(std::string text) const {
    for (const auto& [from, to] : redirections_) {
        for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + 1)) {
            const std::string_view rest = file_name_at(text, at + from.size());
            const bool is_root = from == root.native();
            const bool is_version = !is_root && fs::path(to).parent_path() == scratch && rest.size() > 1 &&
                                    rest[0] == '-' && rest.find_first_not_of("0123456789.", 1) == std::string::npos;
            if (!starts_absolute_path(text, at) || (!rest.empty() && !is_version) ||
                text.compare(at, scratch.native().size(), scratch.native()) == 0) {
                continue;
            }
            // A root such as /src is also the end of many a path that a script puts together.
            const std::string_view next = file_name_at(text, at + from.size() + 1);
            if (is_root && root.parent_path() == "/" &&
                (text[at + from.size()] != '/' || next.empty() || !is_present(root / next))) {
                continue;
            }
            if (from == shared_temporary && text[at + from.size()] == '/' && !next.empty() &&
                is_present(fs::path(from) / next)) {
                continue;
            }
            text.replace(at, from.size() + rest.size(), to);
            at += to.size() - 1;
        }
    }
    return text;
}

std::string ScratchPaths::without_stand_in(std::string text) const {
    for (const Family platform : {Family::cuda, Family::rocm}) {
        text = replaced(std::move(text), toolkit(platform).native(),
                        (fs::path(vanished_scratch) / id_of(platform)).native());
    }
    return text;
}

std::string ScratchPaths::outward(std::string text) const {
    text = replaced(std::move(text), copy.native(), root.native());
    text = replaced(std::move(text), outside.native(), "");
    text = replaced(std::move(text), (copy.parent_path() / "").native(), (root.parent_path() / "").native());
    return replaced(std::move(text), scratch.native(), vanished_scratch);
}

} // namespace gpucompat
