#include "tools/extract/extract.h"

#include <algorithm>
#include <cstdint>
#include <map>

namespace gpucompat {

void weave_in(std::vector<WovenEntry>& weave, const std::vector<Entry>& entries, Release release) {
    std::map<Entry, std::size_t> numbers;
    const auto number_of = [&numbers](const Entry& entry) {
        return numbers.try_emplace(entry, numbers.size()).first->second;
    };
    std::vector<std::size_t> old(weave.size());
    std::vector<std::size_t> fresh(entries.size());
    std::ranges::transform(weave, old.begin(), number_of, &WovenEntry::entry);
    std::ranges::transform(entries, fresh.begin(), number_of);

    // common[i][j] is the length of the longest common subsequence of old[i..] and fresh[j..].
    std::vector<std::vector<std::uint16_t>> common(old.size() + 1, std::vector<std::uint16_t>(fresh.size() + 1));
    for (std::size_t i = old.size(); i-- > 0;) {
        std::uint16_t* const row = common[i].data();
        const std::uint16_t* const below = common[i + 1].data();
        const std::size_t* const others = fresh.data();
        const std::size_t own = old[i];
        for (std::size_t j = fresh.size(); j-- > 0;) {
            row[j] = own == others[j] ? static_cast<std::uint16_t>(below[j + 1] + 1)
                                      : (below[j] > row[j + 1] ? below[j] : row[j + 1]);
        }
    }

    std::vector<WovenEntry> merged;
    for (std::size_t i = 0, j = 0; i < old.size() || j < fresh.size();) {
        if (i < old.size() && j < fresh.size() && old[i] == fresh[j]) {
            merged.push_back(std::move(weave[i++]));
            merged.back().releases.insert(release);
            ++j;
        } else if (j == fresh.size() || (i < old.size() && common[i + 1][j] >= common[i][j + 1])) {
            merged.push_back(std::move(weave[i++]));
        } else {
            merged.push_back({entries[j++], {release}});
        }
    }
    weave = std::move(merged);
}

} // namespace gpucompat
