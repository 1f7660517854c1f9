#include "support/support.h"
#include "tools/fix/diff.h"
#include "tools/fix/text_edit.h"

#include <catch2/catch.hpp>

#include <algorithm>
#include <random>

using namespace gpucompat;

namespace {

std::string random_text(std::mt19937& random, std::size_t most_pieces) {
    const std::vector<std::string> pieces = {"a",    "call(x);", " ",    "\t", "\n", "\n",
                                             "\r\n", "\xE9",     "--- ", "@@", "\\"};
    std::string text;
    for (std::size_t count = random() % (most_pieces + 1); count > 0; --count) {
        text += pieces[random() % pieces.size()];
    }
    return text;
}

} // namespace

TEST_CASE("edits that do not clash give one text in any order, and so does their diff") {
    std::mt19937 random(GENERATE(range(1U, 41U)));
    const std::string before = random_text(random, 80) + 'z';
    std::vector<fix::TextEdit> edits;
    for (int attempt = 0; attempt < 8; ++attempt) {
        const std::size_t begin = random() % (before.size() + 1);
        const fix::TextEdit edit = {begin, std::min(before.size(), begin + (random() % 6)),
                                    random_text(random, 3) + 'y'};
        if (std::ranges::none_of(edits,
                                 [&](const auto& other) { return clash(edit, other) || other.begin == begin; })) {
            edits.push_back(edit);
        }
    }
    const std::string after = fix::edited(before, 0, before.size(), edits);

    std::string expected = before;
    std::ranges::sort(edits, std::greater());
    for (const fix::TextEdit& edit : edits) {
        expected.replace(edit.begin, edit.end - edit.begin, edit.text);
    }
    CHECK(after == expected);

    const test::Tree tree{{"a b.c", before}, {"diff", fix::unified_diff({"a b.c", before, after})}};
    CHECK(run_process({"git", "apply", "diff"}, tree.path()).status == 0);
    CHECK(tree.read("a b.c") == expected);
}
