#include "commands/build/running/recording_harvest.h"

#include "base/io/file.h"
#include "base/syntax/text.h"
#include "commands/build/running/scratch_copy.h"
#include "commands/compdb/file_kind.h"
#include "machine/sdk/folders.h"

#include <fmt/format.h>

namespace gpucompat {
namespace fs = std::filesystem;
namespace {

std::string bytes_if_readable(const fs::path& file) {
    try {
        return read_file(file);
    } catch (const Error&) {
        return {};
    }
}

/// With the files behind each link to a folder of the project's.
std::vector<fs::path> through_links(const ScratchPaths& paths, const std::vector<fs::path>& written) {
    std::vector<fs::path> files;
    for (const fs::path& path : written) {
        std::error_code ignored;
        if (!fs::is_directory(path, ignored)) {
            files.push_back(path);
        } else if (is_within(resolved(path), paths.writable)) {
            for (fs::recursive_directory_iterator entry(path, ignored), end; entry != end; entry.increment(ignored)) {
                files.push_back(*entry);
            }
        }
    }
    return files;
}

} // namespace

Overlay generated_files(const ScratchPaths& paths, const std::vector<fs::path>& written,
                        const std::set<fs::path>& sources, std::set<std::string> included_names) {
    Overlay generated;
    std::vector<fs::path> rest = through_links(paths, written);
    const auto take = [&](const fs::path& file) {
        std::error_code ignored;
        if ((!is_header(file.native()) && !sources.contains(file) && !included_names.contains(file.filename())) ||
            !fs::is_regular_file(file, ignored)) {
            return false;
        }
        // Through a link, a finding belongs to the file that the user has.
        const fs::path target = resolved(file);
        const std::string text =
            target != file ? fmt::format("#include \"{}\"\n", target.native()) : bytes_if_readable(file);
        if (text.find('\0') == std::string::npos &&
            (target == file || !is_within(target, paths.scratch) || is_within(target, paths.writable))) {
            add_included_names(text, included_names);
            const fs::path place = paths.outward(file);
            if (resolved(place) == place && (!is_present(place) || bytes_if_readable(place) != paths.outward(text))) {
                generated[place] = paths.outward(text);
            }
        }
        return true;
    };
    while (std::erase_if(rest, take) > 0) {
    }
    return generated;
}

bool is_unrecorded_gpu_object(const fs::path& file) {
    if (file.extension() != ".o" && file.extension() != ".ptx" && file.extension() != ".cubin") {
        return false;
    }
    const std::string bytes = bytes_if_readable(file);
    for (const std::string_view prefix : {"cu", "cuda", "cublas", "__cuda", "hip", "__hip"}) {
        const std::string start = '\0' + std::string(prefix);
        for (std::size_t at = bytes.find(start); at != std::string::npos; at = bytes.find(start, at + 1)) {
            if (std::isupper(static_cast<unsigned char>(bytes[at + start.size()])) != 0) {
                return true;
            }
        }
    }
    return contains(bytes, ".target sm_") || contains(bytes, ".nv.info");
}

} // namespace gpucompat
