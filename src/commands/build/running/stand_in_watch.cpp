#include "commands/build/running/stand_in_watch.h"

#include <cstring>

#include <sys/inotify.h>

namespace gpucompat {
namespace fs = std::filesystem;
namespace {

/// Its own entries, and those of the header folders that it links to.
std::vector<fs::directory_entry> entries_of(const StandIn& stand_in) {
    std::vector<fs::directory_entry> entries;
    std::vector<fs::path> starts = stand_in.order.headers;
    starts.push_back(stand_in.root);
    for (const fs::path& start : starts) {
        std::error_code ignored;
        entries.emplace_back(start, ignored);
        const fs::directory_options options =
            start == stand_in.root ? fs::directory_options::none : fs::directory_options::follow_directory_symlink;
        for (fs::recursive_directory_iterator entry(start, options, ignored), end; entry != end;
             entry.increment(ignored)) {
            entries.push_back(*entry);
        }
    }
    return entries;
}

} // namespace

StandInWatch::StandInWatch(const StandIn& stand_in)
    : events_(::inotify_init1(IN_NONBLOCK | IN_CLOEXEC)), compilers_(stand_in.compilers()) {
    for (const fs::directory_entry& entry : entries_of(stand_in)) {
        // A file that is opened through a link is not reported to the link's folder.
        std::error_code ignored;
        if (entry.is_directory(ignored) || (entry.is_symlink(ignored) && entry.exists(ignored))) {
            const int number = ::inotify_add_watch(events_.get(), entry.path().c_str(), IN_OPEN);
            is_blind_ |= number < 0;
            watched_.emplace(number, entry.path());
        }
    }
}

bool StandInWatch::has_seen_reading() const {
    for (std::string bytes; !is_blind_ && events_.read_into(bytes) > 0; bytes.clear()) {
        for (std::size_t at = 0; at < bytes.size();) {
            inotify_event event = {};
            std::memcpy(&event, &bytes[at], sizeof event);
            const auto folder = watched_.find(event.wd);
            if (folder == watched_.end() || event.len == 0 ||
                !compilers_.contains(folder->second / &bytes[at + sizeof event])) {
                return true;
            }
            at += sizeof event + event.len;
        }
    }
    return is_blind_;
}

std::set<fs::path> paths_in(const StandIn& stand_in) {
    std::set<fs::path> paths;
    std::error_code ignored;
    for (fs::recursive_directory_iterator
             entry(stand_in.root, fs::directory_options::follow_directory_symlink, ignored),
         end;
         entry != end; entry.increment(ignored)) {
        paths.insert(entry->path());
        // Its own links lead to what is listed anyway.
        if (entry->is_symlink(ignored) && fs::read_symlink(*entry, ignored).is_relative()) {
            entry.disable_recursion_pending();
        }
    }
    return paths;
}

} // namespace gpucompat
