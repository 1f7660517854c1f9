#include "tools/fix/diff.h"

#include <fmt/format.h>
#include <git2.h>

namespace gpucompat::fix {
namespace {

/// As git writes it: quoted if it has odd bytes, and ended with a tab if it has spaces, which `patch` needs.
std::string header_name(const std::string& path) {
    std::string escaped;
    for (const char c : path) {
        const unsigned char byte = static_cast<unsigned char>(c);
        escaped += byte < ' ' || c == '"' || c == '\\' ? fmt::format("\\{:03o}", byte) : std::string(1, c);
    }
    return escaped != path ? '"' + escaped + '"' : path.find(' ') != std::string::npos ? path + '\t' : path;
}

} // namespace

std::string unified_diff(const ChangedFile& file) {
    git_libgit2_init();
    git_diff_options options;
    git_diff_options_init(&options, GIT_DIFF_OPTIONS_VERSION);
    options.flags = GIT_DIFF_FORCE_TEXT | GIT_DIFF_INDENT_HEURISTIC;
    git_patch* patch = nullptr;
    git_buf buffer = {};
    const bool made = git_patch_from_buffers(&patch, file.before.data(), file.before.size(), "file", file.after.data(),
                                             file.after.size(), "file", &options) == 0 &&
                      git_patch_to_buf(&buffer, patch) == 0;
    const std::string text = made ? std::string(buffer.ptr, buffer.size) : git_error_last()->message;
    git_buf_dispose(&buffer);
    git_patch_free(patch);
    git_libgit2_shutdown();
    if (!made) {
        throw Error(fmt::format("cannot make a diff of {}: {}", file.file, text));
    }
    // libgit2's own header states a mode, which would not be the file's.
    const std::size_t hunks = text.find("\n@@");
    return hunks == std::string::npos
               ? ""
               : fmt::format("--- {}\n+++ {}{}", file.is_new ? "/dev/null" : header_name("a/" + file.file),
                             header_name("b/" + file.file), text.substr(hunks));
}

} // namespace gpucompat::fix
