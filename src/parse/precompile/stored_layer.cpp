#include "parse/precompile/stored_layer.h"

#include "cache/fingerprints.h"
#include "io/build_info.h"
#include "io/descriptor.h"
#include "io/digest.h"
#include "io/file.h"
#include "io/workers.h"
#include "syntax/text.h"

#include <algorithm>
#include <fstream>
#include <thread>

#include <fcntl.h>
#include <sys/file.h>

namespace gpucompat {
namespace fs = std::filesystem;
namespace {

/// It polls, because a worker that sleeps is taken for stalled, and the holder may belong to a suspended scan.
bool take_lock(const Descriptor& file) {
    constexpr std::chrono::milliseconds pause{10};
    constexpr std::chrono::seconds longest_wait{20};
    for (std::chrono::milliseconds waited{0}; waited < longest_wait; waited += pause) {
        if (::flock(file.get(), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) {
            return file.get() >= 0;
        }
        std::this_thread::sleep_for(pause);
    }
    return false;
}

} // namespace

StoredLayer::StoredLayer(const std::filesystem::path& folder, const Drafts& drafts, ParseRequest request,
                         const std::string& key)
    : drafts_(drafts), request_(std::move(request)),
      stem_(folder / digest_of(build_identity() + join(environment_directories(), ":") + key)) {}

/// Covers the summary, the precompiled files, the headers in them, and any that would now be found in their place.
std::string StoredLayer::seal(const Precompiled& precompiled, std::string_view summary) const {
    Inputs inputs{.files = {precompiled.layers().begin(), precompiled.layers().end()},
                  .directories = searched_directories(request_.arguments)};
    for (const Precompiled::File& file : precompiled.files()) {
        inputs.files.emplace(file.path);
    }
    if (const ProjectPart* const part = precompiled.project_part()) {
        for (const auto& [path, skipped] : part->facts.project_files) {
            inputs.directories.insert(fs::path(path).parent_path());
        }
    }
    for (const std::vector<std::string_view>* const names :
         {&precompiled.sdk_headers(), &precompiled.spelled_includes(), &precompiled.probed_includes()}) {
        for (const std::string_view name : *names) {
            inputs.spellings.emplace(name);
        }
    }
    return digest_of(summary) + Fingerprints(request_.overlay, {}).of(inputs);
}

bool StoredLayer::load() {
    if (precompiled_ || !fs::exists(stem_ + ".summary")) {
        return precompiled_.has_value();
    }
    stored_ = read_file(stem_ + ".summary");
    const std::size_t end_of_seal = stored_.find('\n');
    const std::string_view summary = std::string_view(stored_).substr(end_of_seal + 1);
    if (!stored_.starts_with(digest_of(summary))) {
        return false;
    }
    Precompiled precompiled(summary);
    if (seal(precompiled, summary) == stored_.substr(0, end_of_seal)) {
        precompiled_ = std::move(precompiled);
    }
    return precompiled_.has_value();
}

std::size_t StoredLayer::count_miss() const {
    std::ofstream(stem_ + ".lock", std::ios::app).put('.');
    return fs::file_size(stem_ + ".lock");
}

void StoredLayer::build(LayerRequest layer, const CountsAsError& counts_as_error) {
    const Descriptor lock(::open((stem_ + ".lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
    if (!take_lock(lock) || load()) {
        return;
    }
    const fs::file_time_type started = fs::file_time_type::clock::now();
    layer.path = stem_ + ".pch";
    layer.draft = drafts_.path_for(layer.path);
    stored_ = precompile(request_, layer, counts_as_error);
    restart_time_limit();
    Precompiled built(stored_);
    if (built.is_usable()) {
        fs::rename(layer.draft, layer.path);
    }
    const std::string sealed = seal(built, stored_) + '\n' + stored_;
    if (std::ranges::none_of(built.files(), [started](const Precompiled::File& file) {
            return has_changed_since(file.path, started);
        })) {
        drafts_.write(stem_ + ".summary", sealed);
        precompiled_ = std::move(built);
    }
}

} // namespace gpucompat
