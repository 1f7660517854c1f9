#include "base/io/drafts.h"

#include "base/io/file.h"

#include <fmt/format.h>

#include <random>

#include <unistd.h>

namespace gpucompat {

// Containers that share a cache can have the same process ids.
Drafts::Drafts(const fs::path& parent) : folder_(parent / fmt::format("drafts-{:x}", std::random_device()())) {}

Drafts::~Drafts() {
    std::error_code ignored;
    fs::remove_all(folder_, ignored);
}

fs::path Drafts::path_for(const fs::path& finished) const {
    fs::create_directories(folder_);
    return folder_ / fmt::format("{}-{}", ::getpid(), finished.filename().string());
}

void Drafts::write(const fs::path& path, std::string_view content) const {
    const fs::path draft = path_for(path);
    write_file(draft, content);
    fs::rename(draft, path);
}

} // namespace gpucompat
