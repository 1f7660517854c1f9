#include "tools/explain/cause.h"

#include "base/io/file.h"
#include "base/syntax/text.h"
#include "tools/explain/log_text.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpucompat {
namespace {

std::string origin_of(const LogMessage& message, const Declaration& form) {
    return message.kind == MessageKind::missing_symbol
               ? form.component
               : (message.place ? message.place->file : "") + ' ' + form.component;
}

} // namespace

const std::string& Inquiry::sdk_name(const std::string& spelled) const {
    const auto [entry, is_new] = known_sdk_names.try_emplace(spelled);
    if (const std::string name = is_new ? knowledge.known_name(spelled) : ""; !name.empty()) {
        const bool is_distinctive = std::ranges::any_of(
            knowledge.log_rules.sdk_prefixes, [&](const std::string& prefix) { return name.starts_with(prefix); });
        entry->second = is_distinctive ? name : "";
    }
    return entry->second;
}

const std::vector<Signature>& Inquiry::signatures(const std::string& name) const {
    const auto [entry, is_new] = known_signatures.try_emplace(name);
    if (is_new) {
        entry->second = signatures_of(knowledge, name, family_of(name));
    }
    return entry->second;
}

ReleaseSet releases_linking(const Inquiry& inquiry, const std::string& symbol, const std::string& name) {
    const Family family = inquiry.family_of(name);
    ReleaseSet releases = inquiry.knowledge.rules.history.releases_with(symbol, family);
    for (const Declaration& form : inquiry.knowledge.rules.history.declarations(name, family)) {
        if (form.link_name == symbol) {
            releases.insert(form.releases.begin(), form.releases.end());
        }
    }
    return releases;
}

bool Inquiry::misses_basics(const LogMessage& message, const Declaration& form) const {
    if (!known_missing_basics) {
        known_missing_basics.emplace();
        for (const LogMessage& other : log.messages) {
            const bool is_missing =
                other.kind == MessageKind::missing_symbol || other.kind == MessageKind::missing_name;
            const std::string name = is_missing ? sdk_name(other.name) : "";
            if (!name.empty() &&
                releases_linking(*this, other.name, name) == knowledge.rules.catalog.releases(family_of(name))) {
                known_missing_basics->insert(origin_of(other, newest_form(name)));
            }
        }
    }
    return known_missing_basics->contains(origin_of(message, form));
}

std::optional<Release> Inquiry::toolkit(Family family) const {
    for (const MessageKind kind : {MessageKind::stated_version, MessageKind::path_version}) {
        std::vector<Release> shown;
        for (const auto& [release, clue] : log.versions) {
            if (release.family == family && clue.kind == kind) {
                shown.push_back(release);
            }
        }
        if (!shown.empty()) {
            return shown.size() == 1 ? std::optional(shown.front()) : std::nullopt;
        }
    }
    return std::nullopt;
}

Family Inquiry::family_of(const std::string& name) const {
    std::set<Family> families;
    for (const Family family : all_families) {
        if (!knowledge.forms_of(name, family).empty()) {
            families.insert(family);
        }
    }
    if (families.contains(Family::nccl) && !log.platforms.contains(Family::rocm)) {
        return Family::nccl;
    }
    // With no sign of either, the one whose releases differ about the name has more to explain.
    if (families.size() > 1 && log.platforms.empty() && knowledge.releases_without(name, *families.begin()).empty() &&
        !knowledge.releases_without(name, *families.rbegin()).empty()) {
        return *families.rbegin();
    }
    // Code for ROCm is often CUDA's by descent, so signs of both mean ROCm.
    return families.contains(Family::rocm) && log.platforms.contains(Family::rocm) ? Family::rocm : *families.begin();
}

Declaration Inquiry::newest_form(const std::string& name) const {
    return knowledge.forms_of(name, family_of(name)).back();
}

std::optional<fs::path> Inquiry::find_source(const LogMessage& message) const {
    if (root.empty() || !message.place) {
        return std::nullopt;
    }
    const std::string path = replaced(message.place->file, "\\", "/");
    for (std::size_t begin = 0; begin < path.size(); begin = std::min(path.find('/', begin), path.size()) + 1) {
        std::error_code error;
        fs::path candidate = fs::canonical(root / path.substr(begin), error);
        // A log is anyone's text, so it never leads out of the project.
        if (!error && is_within(candidate, root) && fs::is_regular_file(candidate, error)) {
            return candidate;
        }
    }
    return std::nullopt;
}

void Inquiry::add_migrations(Cause& cause, const std::string& name, Family family, FindingKind kind) const {
    for (const Migration* const migration : knowledge.migrations.about(name)) {
        if (migration->family != family || !migration->kinds.contains(kind)) {
            continue;
        }
        cause.id += ' ' + migration->id;
        cause.details.push_back(migration->reason);
        if (!migration->advice.empty()) {
            cause.steps.push_back(as_sentence(migration->advice));
        }
        const std::optional<Safety> safety = migration->safety();
        cause.steps.push_back(safety
                                  ? fmt::format("`gpucompat fix{}` can rewrite it; `gpucompat explain {}` shows how.",
                                                safety == Safety::safe ? "" : " --unsafe", migration->id)
                                  : fmt::format("See `gpucompat explain {}`.", migration->id));
    }
}

} // namespace gpucompat
