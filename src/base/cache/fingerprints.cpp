#include "base/cache/fingerprints.h"
#include "base/io/digest.h"
#include "base/io/file.h"
#include <cstdlib>
#include <fmt/format.h>
#include <sys/stat.h>

namespace gpucompat {

bool has_changed_since(const fs::path& file, fs::file_time_type time) {
    std::error_code absent;
    const fs::file_time_type changed = fs::last_write_time(file, absent);
    return !absent && changed >= time && changed <= fs::file_time_type::clock::now();
}

const std::string& Fingerprints::of_file(const std::string& path) {
    const auto [slot, is_new] = files_.try_emplace(path);
    struct stat status = {};
    if (!is_new) {
        return slot->second;
    }
    // The project's files go by their bytes, which a checkout leaves alone; toolkits are too large for that.
    // But a cache that travels between machines finds every file with a new inode and date.
    static const bool travels = std::getenv("GPUCOMPAT_PORTABLE_CACHE") != nullptr;
    if (const auto replaced = overlay_.find(path); replaced != overlay_.end()) {
        slot->second = digest_of(replaced->second);
    } else if (::stat(path.c_str(), &status) != 0) {
        slot->second = "none";
    } else if (travels || is_within(path, root_)) {
        slot->second = digest_of(read_file(path));
    } else {
        slot->second =
            fmt::format("{} {} {}.{}", status.st_ino, status.st_size, status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
    }
    return slot->second;
}

const std::unordered_set<std::string>& Fingerprints::listing(const std::string& directory) {
    const auto [slot, is_new] = listings_.try_emplace(directory);
    if (is_new) {
        std::error_code ignored;
        for (const fs::directory_entry& item : fs::directory_iterator(directory, ignored)) {
            // A link that is turned to another file changes what an #include finds, too.
            slot->second.insert(item.path().filename());
            if (item.is_symlink(ignored)) {
                links_[item.path()] = fs::read_symlink(item, ignored);
            }
        }
        for (const auto& [path, content] : overlay_) {
            if (path.parent_path() == directory) {
                slot->second.insert(path.filename());
            }
        }
    }
    return slot->second;
}

std::string Fingerprints::of(const Inputs& dependencies) {
    std::string state;
    for (const std::string& file : dependencies.files) {
        state.append(of_file(file)).push_back('|');
    }
    std::vector<std::pair<const std::string&, std::string>> spellings; // Each with its first part.
    spellings.reserve(dependencies.spellings.size());
    for (const std::string& spelled : dependencies.spellings) {
        spellings.emplace_back(spelled, spelled.substr(0, spelled.find('/')));
    }
    for (const std::string& directory : dependencies.directories) {
        const std::unordered_set<std::string>& names = listing(directory);
        for (const auto& [spelled, first] : spellings) {
            if (!first.starts_with('.') && !first.empty() && !names.contains(first)) {
                continue;
            }
            const std::size_t slash = spelled.rfind('/');
            const std::string parent = slash == std::string::npos
                                           ? directory
                                           : (first.empty() ? "" : directory + '/') + spelled.substr(0, slash);
            if (listing(parent).contains(spelled.substr(slash + 1))) {
                state.append(parent).append(spelled);
                for (const std::string& path : {directory + '/' + first, parent + '/' + spelled.substr(slash + 1)}) {
                    state.append(links_.contains(path) ? links_[path] : "|");
                }
            }
        }
    }
    return digest_of(state);
}

} // namespace gpucompat
