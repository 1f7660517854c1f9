#include "tools/inspect/loader.h"

#include "base/syntax/text.h"
#include "gpucompat/error.h"
#include "machine/sdk/folders.h"

#include <deque>
#include <unordered_set>

namespace gpucompat::inspect {
namespace fs = std::filesystem;
namespace {

void add_run_path(std::vector<fs::path>& folders, const std::string& list, const binary::Binary& owner) {
    // A program's origin is where it really is, and a library's is where it was found.
    const fs::path origin =
        (owner.kind == binary::BinaryKind::program ? resolved(owner.path) : owner.path).parent_path();
    for (const std::string_view entry : split(list, ':')) {
        const std::string folder = replaced(std::string(entry), "${ORIGIN}", "$ORIGIN");
        if (!owner.path.empty() || !contains(folder, "$ORIGIN")) {
            folders.emplace_back(replaced(folder, "$ORIGIN", origin.empty() ? "." : origin.native()));
        }
    }
}

} // namespace

DynamicLoader::DynamicLoader(const binary::Binary& binary, std::vector<fs::path> preloaded, const Machine& machine)
    : binary_(binary), preloaded_(std::move(preloaded)), system_(loader_folders(machine)) {}

bool DynamicLoader::applies() const {
    static const int own_processor = binary::read_linkage("/proc/self/exe").linkage.processor;
    return binary_.linkage.processor == own_processor;
}

std::optional<binary::Binary> DynamicLoader::open(const std::string& name, const binary::Binary& user) const {
    std::vector<fs::path> folders = preloaded_;
    for (const binary::Binary* const owner : {&user, &binary_}) {
        if (user.linkage.runpath.empty() && owner->linkage.runpath.empty()) {
            add_run_path(folders, owner->linkage.rpath, *owner);
        }
    }
    // A RUNPATH comes after LD_LIBRARY_PATH, and before the system's own folders.
    const auto own =
        std::ranges::find_if(system_, [](const LoaderFolder& each) { return each.named_by != "LD_LIBRARY_PATH"; });
    std::ranges::transform(system_.begin(), own, std::back_inserter(folders), &LoaderFolder::path);
    add_run_path(folders, user.linkage.runpath, user);
    std::ranges::transform(own, system_.end(), std::back_inserter(folders), &LoaderFolder::path);
    for (const fs::path& folder : contains(name, "/") ? std::vector<fs::path>{""} : folders) {
        try {
            if (std::error_code unreadable; fs::is_regular_file(folder / name, unreadable)) {
                if (binary::Binary library = binary::read_linkage(folder / name);
                    library.linkage.processor == binary_.linkage.processor) {
                    return library;
                }
            }
        } catch (const Error&) {
            continue; // The loader too passes over a library of another class.
        }
    }
    return std::nullopt;
}

fs::path DynamicLoader::find(const std::string& name) const {
    const std::optional<binary::Binary> library = applies() ? open(name, binary_) : std::nullopt;
    return library ? library->path.lexically_normal() : "";
}

std::vector<std::string> DynamicLoader::undefined(const std::vector<std::string_view>& symbols,
                                                  const std::vector<std::string>& first) const {
    std::unordered_set<std::string_view> wanted(symbols.begin(), symbols.end());
    std::deque<binary::Binary> loaded;
    std::deque<std::pair<std::string, const binary::Binary*>> waiting;
    const auto add_needs = [&waiting](const std::vector<std::string>& names, const binary::Binary& user) {
        for (const std::string& name : names) {
            waiting.emplace_back(name, &user);
        }
    };
    add_needs(first, binary_);
    add_needs(binary_.linkage.needed, binary_);
    for (std::set<std::string> seen; !waiting.empty() && !wanted.empty(); waiting.pop_front()) {
        const auto [name, user] = waiting.front();
        if (std::optional<binary::Binary> library = seen.insert(name).second ? open(name, *user) : std::nullopt) {
            for (const std::string_view symbol : library->linkage.exports) {
                wanted.erase(symbol);
            }
            library->linkage.exports = {};
            library->storage.clear();
            loaded.push_back(std::move(*library));
            add_needs(loaded.back().linkage.needed, loaded.back());
        }
    }
    std::vector<std::string> missing(wanted.begin(), wanted.end());
    std::ranges::sort(missing);
    return missing;
}

} // namespace gpucompat::inspect
