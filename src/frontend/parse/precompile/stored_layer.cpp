#include "frontend/parse/precompile/stored_layer.h"

#include "base/io/build_info.h"
#include "base/io/descriptor.h"
#include "base/io/digest.h"
#include "base/io/file.h"
#include "base/io/workers.h"
#include "base/syntax/text.h"

#include <algorithm>
#include <thread>

#include <fcntl.h>
#include <sys/file.h>

namespace gpucompat {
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

StoredLayer::StoredLayer(LayerStore& store, ParseRequest request, const std::string& key)
    : store_(store), request_(std::move(request)),
      stem_(store.folder / digest_of(build_identity() + join(environment_directories(), ":") + key)) {}

const Precompiled* StoredLayer::get() const {
    return layer_ && layer_->precompiled.is_usable ? &layer_->precompiled : nullptr;
}

/// Another worker may build them anew at any time.
std::string StoredLayer::own_files(const Precompiled& precompiled) const {
    return Fingerprints(request_.overlay, {}).of({.files = {precompiled.layers.begin(), precompiled.layers.end()}});
}

void StoredLayer::remember(std::shared_ptr<CheckedLayer> layer) {
    constexpr std::size_t most_layers = 64;
    if (store_.checked.size() >= most_layers) {
        store_.checked.clear();
    }
    layer->directories = searched_directories(request_.arguments);
    store_.checked[stem_] = layer_ = std::move(layer);
}

/// Covers the summary, the headers in it, and any that would now be found in their place.
std::string StoredLayer::seal(const Precompiled& precompiled, std::string_view summary) const {
    Inputs inputs{.directories = searched_directories(request_.arguments)};
    for (const Precompiled::File& file : precompiled.files) {
        inputs.files.emplace(file.path);
    }
    for (const std::vector<std::string>* const names :
         {&precompiled.headers, &precompiled.spelled_includes, &precompiled.probed_includes}) {
        inputs.spellings.insert(names->begin(), names->end());
    }
    return digest_of(summary) + store_.headers.of(inputs);
}

bool StoredLayer::load() {
    if (layer_) {
        return true;
    }
    if (const auto known = store_.checked.find(stem_);
        known != store_.checked.end() && known->second->directories == searched_directories(request_.arguments) &&
        known->second->own_files == own_files(known->second->precompiled)) {
        layer_ = known->second;
        return true;
    }
    if (!fs::exists(stem_ + ".summary")) {
        return false;
    }
    const std::shared_ptr<CheckedLayer> layer = std::make_shared<CheckedLayer>();
    const std::string bytes = read_file(stem_ + ".summary");
    const std::size_t end_of_seal = bytes.find('\n');
    const std::string_view summary = std::string_view(bytes).substr(end_of_seal + 1);
    if (!bytes.starts_with(digest_of(summary))) {
        return false;
    }
    layer->precompiled = Precompiled::from_bytes(summary);
    layer->own_files = own_files(layer->precompiled);
    if (seal(layer->precompiled, summary) + layer->own_files == bytes.substr(0, end_of_seal)) {
        remember(layer);
        std::error_code ignored;
        fs::last_write_time(stem_ + ".lock", store_.started, ignored);
    }
    return layer_ != nullptr;
}

void StoredLayer::build(LayerRequest layer) {
    const Descriptor lock(::open((stem_ + ".lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
    if (!take_lock(lock) || load()) {
        return;
    }
    layer.path = stem_ + ".pch";
    layer.draft = store_.drafts.path_for(layer.path);
    const std::shared_ptr<CheckedLayer> built = std::make_shared<CheckedLayer>();
    const Precompiled& precompiled = built->precompiled = precompile(request_, layer);
    restart_time_limit();
    if (precompiled.is_usable) {
        fs::rename(layer.draft, layer.path);
    }
    built->own_files = own_files(precompiled);
    const std::string summary = precompiled.to_bytes();
    const std::string sealed = seal(precompiled, summary) + built->own_files + '\n' + summary;
    if (std::ranges::none_of(precompiled.files, [this](const Precompiled::File& file) {
            return has_changed_since(file.path, store_.started) && !is_within(file.path, store_.folder);
        })) {
        store_.drafts.write(stem_ + ".summary", sealed);
        remember(built);
    }
}

} // namespace gpucompat
