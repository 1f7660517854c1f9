#pragma once

#include "frontend/parse/reuse/digest.h"

#include <span>
#include <unordered_map>
#include <vector>

namespace gpucompat {

/// A `NameTable` as a precompiled header leaves it.
struct StoredNames {
    std::vector<Digest> keys; ///< Sorted.
    std::vector<Digest> so_far;
    std::vector<std::size_t> ends; ///< Where each name's part of `mentions` ends.
    std::vector<Digest> mentions;
};

/// What each name stands for in one unit, as digests of the tokens that declare it outside functions and classes.
///
/// Whatever a look-up can find, by any qualifier or argument, has the name that is looked up or is a member of a class
/// that has. So all namespaces count as one here, and a declaration depends on every identifier that it spells.
class NameTable {
public:
    struct Name {
        Digest key = 0;
        /// Of its declarations up to now, each with the `so_far` that the names in it then had.
        Digest so_far = 0;
        std::size_t stamp = 0; ///< For the user of the table.

    private:
        friend class NameTable;
        std::span<const Digest> stored_mentions;
        std::vector<Name*> mentions;
        std::vector<Name*> users; ///< Those whose `whole` was worked out from this one's.
        std::size_t order = 0;
        std::size_t lowest = 0;
        Digest whole = 0;
    };

    /// `stored` may be null.
    explicit NameTable(const StoredNames* stored) : stored_(stored) {}

    Name& operator[](Digest key);
    static void declare(Name& name, Digest text, std::span<Name* const> mentions);

    /// Of all that the name leads to, as things stand: also of what was declared after the code that names it.
    Digest whole(Name& name);

    StoredNames stored();

private:
    void close_over(Name& name);

    const StoredNames* stored_;
    std::unordered_map<Digest, Name> names_;
    std::vector<Name*> open_;
    std::size_t visits_ = 0;
};

} // namespace gpucompat
