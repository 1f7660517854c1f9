#include "gpucompat/fix.h"
#include "io/file.h"

#include <fmt/format.h>

#include <unistd.h>

namespace gpucompat {
namespace fs = std::filesystem;
namespace {

/// The file itself, so that a link to it stays a link.
fs::path checked_destination(const ChangedFile& file, const fs::path& root) {
    const auto refuse = [&](std::string_view why) {
        return Error(fmt::format("cannot write {}: {}. No file was changed.", file.file, why));
    };
    std::error_code error;
    fs::path path = fs::canonical(root / file.file, error);
    if (error) {
        throw refuse(error.message());
    }
    if (!is_within(path, fs::canonical(root))) {
        throw refuse("it leads out of the project's root");
    }
    // Replacing a file needs only its folder's permission, and root needs none, so the mode is asked too.
    constexpr fs::perms writable = fs::perms::owner_write | fs::perms::group_write | fs::perms::others_write;
    if ((fs::status(path).permissions() & writable) == fs::perms::none || ::access(path.c_str(), W_OK) != 0 ||
        ::access(path.parent_path().c_str(), W_OK) != 0) {
        throw refuse("it or its folder is read-only; make it writable, or leave out --write to get a patch");
    }
    if (read_file(path) != file.before) {
        throw refuse("it changed after it was read; run the command again");
    }
    return path;
}

} // namespace

void write_fixes(const FixPlan& plan) {
    std::vector<fs::path> paths;
    paths.reserve(plan.files.size());
    for (const ChangedFile& file : plan.files) {
        paths.push_back(checked_destination(file, plan.root));
    }
    for (std::size_t i = 0; i < paths.size(); ++i) {
        try {
            write_file(paths[i], plan.files[i].after);
        } catch (const Error& error) {
            throw Error(fmt::format("{}. {} of {} files were rewritten, and the others are as they were.", error.what(),
                                    i, paths.size()));
        }
    }
}

} // namespace gpucompat
