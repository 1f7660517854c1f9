#include "frontend/parse/reuse/name_table.h"

#include <algorithm>
#include <utility>

namespace gpucompat {

NameTable::Name& NameTable::operator[](Digest key) {
    const auto [slot, is_new] = names_.try_emplace(key);
    Name& name = slot->second;
    name.key = key;
    if (is_new && stored_ != nullptr) {
        const auto found = std::ranges::lower_bound(stored_->keys, key);
        if (found != stored_->keys.end() && *found == key) {
            const auto index = static_cast<std::size_t>(found - stored_->keys.begin());
            name.so_far = stored_->so_far[index];
            name.stored_mentions = std::span(stored_->mentions)
                                       .first(stored_->ends[index])
                                       .subspan(index == 0 ? 0 : stored_->ends[index - 1]);
        }
    }
    return name;
}

void NameTable::declare(Name& name, Digest text, std::span<Name* const> mentions) {
    name.so_far = mix(name.so_far, text) | 1U;
    name.mentions.insert(name.mentions.end(), mentions.begin(), mentions.end());
    for (std::vector<Name*> outdated = {&name}; !outdated.empty();) {
        Name& each = *outdated.back();
        outdated.pop_back();
        each.order = each.whole = 0;
        outdated.insert(outdated.end(), each.users.begin(), each.users.end());
        each.users.clear();
    }
}

/// Tarjan's search. Names that lead to one another share a digest, in which their order does not count.
void NameTable::close_over(Name& name) {
    name.order = name.lowest = ++visits_;
    const std::size_t depth = open_.size();
    open_.push_back(&name);
    for (const Digest key : std::exchange(name.stored_mentions, {})) {
        name.mentions.push_back(&(*this)[key]);
    }
    for (Name* const other : name.mentions) {
        other->users.push_back(&name);
        if (other->order == 0) {
            close_over(*other);
        }
        name.lowest = other->whole == 0 ? std::min(name.lowest, other->lowest) : name.lowest;
    }
    if (name.lowest != name.order) {
        return;
    }
    Digest sum = 0;
    for (const Name* const member : std::span(open_).subspan(depth)) {
        sum += mix(member->key, member->so_far);
        for (const Name* const other : member->mentions) {
            sum += other->whole;
        }
    }
    for (; open_.size() > depth; open_.pop_back()) {
        open_.back()->whole = mix(sum, 0) | 1U;
    }
}

Digest NameTable::whole(Name& name) {
    if (name.order == 0) {
        close_over(name);
    }
    return name.whole;
}

StoredNames NameTable::stored() {
    for (std::size_t i = 0; stored_ != nullptr && i < stored_->keys.size(); ++i) {
        (*this)[stored_->keys[i]];
    }
    StoredNames all;
    for (const auto& [key, name] : names_) {
        all.keys.resize(all.keys.size() + (name.so_far != 0 ? 1 : 0), key);
    }
    std::ranges::sort(all.keys);
    for (const Digest key : all.keys) {
        const Name& name = names_.at(key);
        std::vector<Digest> mentions(name.stored_mentions.begin(), name.stored_mentions.end());
        std::ranges::transform(name.mentions, std::back_inserter(mentions), &Name::key);
        std::ranges::sort(mentions);
        std::ranges::unique_copy(mentions, std::back_inserter(all.mentions));
        all.so_far.push_back(name.so_far);
        all.ends.push_back(all.mentions.size());
    }
    return all;
}

} // namespace gpucompat
