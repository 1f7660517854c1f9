#pragma once

#include <filesystem>
#include <string_view>

namespace gpucompat {

/// A folder for the files that workers have yet to finish. It appears when first needed, and goes with this object in
/// the process that made it, so a worker that is killed leaves nothing behind.
class Drafts {
public:
    /// `parent` is on the file system on which the finished files go.
    explicit Drafts(const std::filesystem::path& parent);
    Drafts(const Drafts&) = delete;
    Drafts& operator=(const Drafts&) = delete;
    ~Drafts();

    /// Where this process may prepare what it will rename to `finished`.
    std::filesystem::path path_for(const std::filesystem::path& finished) const;

    /// Like `write_file`. Throws.
    void write(const std::filesystem::path& path, std::string_view content) const;

private:
    std::filesystem::path folder_;
};

} // namespace gpucompat
