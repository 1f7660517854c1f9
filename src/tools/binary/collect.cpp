#include "tools/binary/collect.h"

#include "base/io/descriptor.h"
#include "base/io/file.h"
#include "tools/binary/bytes.h"

#include <archive.h>
#include <archive_entry.h>

#include <fcntl.h>

#include <fstream>

namespace gpucompat::binary {
namespace {

constexpr std::size_t start_size = 4096;
/// A conda package holds an archive, which may hold a wheel.
constexpr int max_archive_depth = 3;

/// Any other archive that lies in a folder or a package is its data.
bool is_named_like_package(std::string_view name) {
    return name.ends_with(".whl") || name.ends_with(".conda") || name.ends_with(".tar.bz2") ||
           name.ends_with(".tar.zst");
}

/// The formats of these have too weak a mark to be told from other files by it, or may have been cut before it.
bool is_named_like_binary(std::string_view name) {
    return name.ends_with(".dll") || name.ends_with(".pyd");
}

std::string start_of(const fs::path& path) {
    std::ifstream file(path, std::ios::binary);
    std::string start(start_size, '\0');
    if (file.read(start.data(), start_size).bad() || !file.is_open()) {
        throw Error(fmt::format("it cannot be read: {}", std::strerror(errno)));
    }
    start.resize(static_cast<std::size_t>(file.gcount()));
    return start;
}

class ArchiveReader {
public:
    /// Each byte that is unpacked is taken from `budget`.
    ArchiveReader(const fs::path& path, std::uint64_t& budget) : budget_(budget) {
        archive_read_support_filter_gzip(reader_.get());
        archive_read_support_filter_bzip2(reader_.get());
        archive_read_support_filter_xz(reader_.get());
        archive_read_support_filter_zstd(reader_.get());
        archive_read_support_format_tar(reader_.get());
        // This way of reading needs the directory at the end, so that it notices where a file is cut.
        archive_read_support_format_zip_seekable(reader_.get());
        is_open_ = archive_read_open_filename(reader_.get(), path.c_str(), 1U << 16U) == ARCHIVE_OK;
    }

    bool is_open() const { return is_open_; }

    /// The name of the next member, or nothing at the end.
    std::optional<std::string> next() {
        archive_entry* entry = nullptr;
        const int status = archive_read_next_header(reader_.get(), &entry);
        if (status == ARCHIVE_EOF) {
            return std::nullopt;
        }
        check(status >= ARCHIVE_WARN);
        declared_ = static_cast<std::uint64_t>(archive_entry_size(entry));
        spend(declared_ + 512);
        return archive_entry_pathname(entry) != nullptr ? archive_entry_pathname(entry) : "?";
    }

    /// More of the member; empty at its end.
    std::string read(std::size_t size) {
        std::string bytes(size, '\0');
        const la_ssize_t count = archive_read_data(reader_.get(), bytes.data(), size);
        check(count >= 0);
        bytes.resize(static_cast<std::size_t>(count));
        const std::uint64_t paid = std::min<std::uint64_t>(declared_, bytes.size());
        declared_ -= paid;
        spend(bytes.size() - paid);
        return bytes;
    }

private:
    void check(bool is_read) const {
        if (!is_read) {
            const char* const reason = archive_error_string(reader_.get());
            fail_as_damaged(reason != nullptr ? reason : "it ends too early");
        }
    }

    void spend(std::uint64_t bytes) {
        if (bytes > budget_) {
            throw Error(fmt::format("it unpacks past the limit of {} times its size plus {} MiB; unpack it yourself, "
                                    "and inspect the folder",
                                    max_unpacking_ratio, unpacking_allowance >> 20U));
        }
        budget_ -= bytes;
    }

    std::unique_ptr<archive, int (*)(archive*)> reader_{archive_read_new(), archive_read_free};
    std::uint64_t& budget_;
    std::uint64_t declared_ = 0; ///< What is left of the member's size, as its header gives it.
    bool is_open_ = false;
};

struct Collector {
    const std::function<void(Binary)>& take;
    std::vector<Unreadable> unreadable;

    void add_binary(const fs::path& file, const std::string& name, int depth) const {
        Binary binary = read_binary_file(file);
        binary.name = name;
        binary.path = depth == 0 ? file : "";
        take(std::move(binary));
    }

    /// False if `file` is no archive. Members are never written under their own names.
    bool add_archive(const fs::path& file, const std::string& name, int depth, std::uint64_t& budget) {
        ArchiveReader archive(file, budget);
        if (!archive.is_open()) {
            if (is_named_like_package(file.native()) || depth > 0 || start_of(file).starts_with("PK")) {
                fail_as_damaged("it does not open as a zip or tar archive");
            }
            return false;
        }
        if (depth == max_archive_depth) {
            throw Error(fmt::format("it holds archives that are more than {} deep", max_archive_depth));
        }
        const TemporaryDirectory scratch;
        while (const std::optional<std::string> member = archive.next()) {
            std::string bytes = archive.read(start_size);
            const bool is_package = !bytes.empty() && is_named_like_package(*member);
            if (!is_package && !starts_like_binary(bytes) && (bytes.empty() || !is_named_like_binary(*member))) {
                continue;
            }
            const fs::path copy = scratch.path() / "member";
            const Descriptor out(::open(copy.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
            for (; !bytes.empty(); bytes = archive.read(1U << 18U)) {
                if (!out.write_all(bytes)) {
                    throw Error(fmt::format("it cannot be unpacked to {}: {}; TMPDIR names another folder",
                                            scratch.path().parent_path().string(), std::strerror(errno)));
                }
            }
            if (is_package) {
                add_archive(copy, name.ends_with(".conda") ? name : name + '/' + *member, depth + 1, budget);
            } else {
                noting_failure(name + '/' + *member, [&] { add_binary(copy, name + '/' + *member, depth + 1); });
            }
            fs::remove(copy); // A binary that was kept lives on in its mapping.
        }
        return true;
    }

    void add_file(const fs::path& file) {
        std::uint64_t budget = fs::file_size(file) * max_unpacking_ratio + unpacking_allowance;
        if (starts_like_binary(start_of(file)) || !add_archive(file, file, 0, budget)) {
            add_binary(file, file, 0);
        }
    }

    void add_folder(const fs::path& folder, std::set<fs::path>& seen) {
        std::vector<fs::directory_entry> entries(fs::directory_iterator(folder), fs::directory_iterator{});
        // Links come last, so that a file goes by its own name.
        std::ranges::sort(entries, {}, [](const fs::directory_entry& entry) {
            return std::pair<bool, const fs::path&>(entry.is_symlink(), entry.path());
        });
        for (const fs::directory_entry& entry : entries) {
            const std::string& name = entry.path().native();
            noting_failure(name, [&] {
                std::error_code is_dangling;
                if (!entry.is_symlink() && entry.is_directory()) {
                    add_folder(entry.path(), seen);
                } else if (entry.is_regular_file(is_dangling) &&
                           (is_named_like_package(name) || is_named_like_binary(name) ||
                            starts_like_binary(start_of(name))) &&
                           seen.insert(fs::canonical(name)).second) {
                    add_file(name);
                }
            });
        }
    }

    void noting_failure(const std::string& name, const std::function<void()>& work) {
        try {
            work();
        } catch (const std::runtime_error& error) {
            unreadable.push_back({name, error.what()});
        }
    }
};

} // namespace

std::vector<Unreadable> collect_binaries(const fs::path& path, const std::function<void(Binary)>& take) {
    Collector collector{take};
    try {
        if (std::set<fs::path> seen; fs::is_directory(path)) {
            collector.add_folder(path, seen);
        } else if (fs::is_regular_file(path)) {
            collector.add_file(path);
        } else {
            throw Error(fs::exists(path) ? "it is neither a file nor a folder" : "it does not exist");
        }
    } catch (const std::runtime_error& error) {
        throw Error(fmt::format("cannot inspect {}: {}", path.string(), error.what()));
    }
    return collector.unreadable;
}

} // namespace gpucompat::binary
