#include "base/download/unpack.h"

#include "base/io/file.h"
#include "gpucompat/error.h"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <memory>
#include <optional>

namespace gpucompat {
namespace {

/// Far more than any toolkit's headers, and less than would fill a disk.
constexpr std::size_t max_unpacked_bytes = std::size_t{1} << 30U;

bool leaves_archive(const fs::path& path) {
    return path.is_absolute() || std::ranges::any_of(path, [](const fs::path& part) { return part == ".."; });
}

/// The rest of TOP/`folder`/REST.
std::optional<fs::path> path_under(const fs::path& path, const fs::path& folder) {
    const fs::path normal = path.lexically_normal();
    if (normal.empty() || leaves_archive(normal)) {
        return std::nullopt;
    }
    const fs::path rest = normal.lexically_relative(*normal.begin() / folder);
    return rest.empty() || leaves_archive(rest) ? std::nullopt : std::optional(rest);
}

} // namespace

void unpack_folder(std::string_view archive_bytes, std::string_view name, const fs::path& folder,
                   const fs::path& destination) {
    const std::unique_ptr<archive, int (*)(archive*)> reader(archive_read_new(), archive_read_free);
    const auto require = [&](bool is_read) {
        if (!is_read) {
            const char* const reason = archive_error_string(reader.get());
            throw Error(fmt::format("{} is damaged: {}", name, reason != nullptr ? reason : "it ends too early"));
        }
    };
    archive_read_support_filter_xz(reader.get());
    archive_read_support_filter_gzip(reader.get());
    archive_read_support_format_tar(reader.get());
    require(archive_read_open_memory(reader.get(), archive_bytes.data(), archive_bytes.size()) == ARCHIVE_OK);

    std::map<fs::path, fs::path> links;
    std::size_t total = 0;
    archive_entry* entry = nullptr;
    for (int status = 0; (status = archive_read_next_header(reader.get(), &entry)) != ARCHIVE_EOF;) {
        require(status >= ARCHIVE_WARN && archive_entry_pathname(entry) != nullptr);
        const fs::path path = archive_entry_pathname(entry);
        if (leaves_archive(path)) {
            throw Error(fmt::format("{} holds {}, which leaves its folder", name, path.string()));
        }
        const std::optional<fs::path> place = path_under(path, folder);
        if (!place || archive_entry_filetype(entry) == AE_IFDIR) {
            continue;
        }
        const char* const soft = archive_entry_symlink(entry);
        const char* const hard = archive_entry_hardlink(entry);
        if (soft != nullptr || hard != nullptr) {
            const std::optional<fs::path> target =
                path_under(soft != nullptr ? path.parent_path() / soft : hard, folder);
            if (!target) {
                throw Error(fmt::format("{} holds the link {}, which leaves its folder", name, path.string()));
            }
            links[*place] = *target;
            continue;
        }
        const std::size_t size = static_cast<std::size_t>(archive_entry_size(entry));
        total += size;
        if (size > max_source_bytes || total > max_unpacked_bytes) {
            throw Error(fmt::format("{} is too large for headers, at {}", name, path.string()));
        }
        std::string content(size, '\0');
        require(archive_read_data(reader.get(), content.data(), size) == archive_entry_size(entry));
        fs::create_directories((destination / *place).parent_path());
        write_file(destination / *place, content);
    }
    for (const auto& [place, target] : links) {
        if (!fs::is_regular_file(destination / target)) {
            throw Error(fmt::format("{} holds the link {}, which leads to no file", name, place.string()));
        }
        fs::create_directories((destination / place).parent_path());
        fs::copy_file(destination / target, destination / place, fs::copy_options::overwrite_existing);
    }
}

} // namespace gpucompat
