#pragma once

#include "judge/guards/guards.h"
#include "support/support.h"

namespace gpucompat::test {

const Rules& built_in_rules();

/// Whether the real toolkits that scenes use are there. See `have`.
bool have_scene_toolkits();

/// A small project, parsed with the real headers of one release. `main.cpp` is compiled, and an `@` marks a place.
class Scene {
public:
    Scene(std::string_view release, const std::string& main, const std::map<std::string, std::string>& headers = {},
          const std::vector<std::string>& flags = {});

    const Context& context() const { return context_; }
    const Guards& guards() const { return *guards_; }
    const Place& mark() const { return mark_; }

    /// An error at the mark, as the analysis hands it over.
    Finding error(FindingKind kind, const std::string& symbol, const std::string& message = "it fails") const;

private:
    Tree tree_;
    Sources sources_;
    Facts facts_;
    Context context_;
    Place mark_;
    std::optional<Guards> guards_;
};

/// Each note as "file:line".
std::vector<std::string> note_places(const Finding& finding);

} // namespace gpucompat::test
