#include "knowledge/predict/projection.h"
#include "knowledge/rules/rules.h"
#include "support/support.h"
#include "tools/extract/extract.h"

#include <catch2/catch.hpp>

#include <random>

using namespace gpucompat;
using namespace gpucompat::test;

TEST_CASE("the built-in history holds just what the extractor reads from real headers") {
    if (!have(sdk("rocm-6.4"))) {
        return;
    }
    const Toolkit toolkit = identify_toolkits(sdk("rocm-6.4")).front();
    const ReleaseFacts facts = extract_release(toolkit, toolkit);
    const Rules rules;
    REQUIRE(facts.outlines.size() > 50);
    for (const auto& [path, entries] : facts.outlines) {
        INFO(path);
        std::vector<Entry> stored;
        const HistoryHeader& header = *rules.history.find_header(Family::rocm, path).at(0);
        for (const ProjectedEntry& projected : project_header(rules.history, header, toolkit.release)) {
            stored.push_back(*projected.entry);
        }
        CHECK((stored == entries));
    }
}

TEST_CASE("a weave gives back each release's entries in their own order") {
    std::mt19937 random(7); // NOLINT(bugprone-random-generator-seed): a property test has to repeat
    std::vector<WovenEntry> weave;
    std::map<Release, std::vector<Entry>> originals;
    for (int minor = 0; minor < 20; ++minor) {
        std::vector<Entry>& entries = originals[{Family::cuda, 1, minor}];
        for (std::size_t count = random() % 30; count > 0; --count) {
            entries.push_back({.text = std::to_string(random() % 12)});
        }
        weave_in(weave, entries, {Family::cuda, 1, minor});
    }
    for (const auto& [release, entries] : originals) {
        std::vector<Entry> projected;
        for (const WovenEntry& woven : weave) {
            if (woven.releases.contains(release)) {
                projected.push_back(woven.entry);
            }
        }
        CHECK((projected == entries));
    }
}
