#include "judge/guards/scenarios.h"

#include "base/syntax/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpucompat {
namespace {

/// These are version macros although the history has only their names.
constexpr std::string_view template_library_macros[] = {"THRUST_", "CUB_", "CCCL_"};

bool sounds_like_version(std::string_view name) {
    return contains(name, "VERSION") || contains(name, "_VER_") || contains(name, "VersionM");
}

} // namespace

bool agrees(const VersionMacro& macro, long long value, Release release) {
    const long long least = macro.value_on(release);
    return value >= least && value < least + std::max(macro.per_minor, 1LL);
}

Scenarios::Scenarios(const Context& context)
    : text_(context), parsed_(text_), releases_(context.rules.catalog.releases(context.release.family)) {
    releases_.insert(context.release);
    for (const Decision& decision : parsed_.decisions()) {
        for (const MacroUse& use : decision.expansion.uses) {
            decisions_by_macro_[use.name.text].push_back(&decision);
        }
    }
}

std::string Scenarios::describe(const ReleaseSet& some) {
    return fmt::format("{} {}", title_of(context().release.family), describe_eras(some, releases()));
}

const std::vector<Declaration>& Scenarios::history_of(std::string_view name) {
    auto entry = histories_.find(name);
    if (entry == histories_.end()) {
        entry = histories_.emplace(name, context().rules.history.declarations(name)).first;
        std::erase_if(entry->second, [](const Declaration& one) { return one.kind != EntityKind::macro; });
    }
    return entry->second;
}

bool Scenarios::is_version_macro(std::string_view name) {
    if (context().rules.catalog.version_macro(name) != nullptr) {
        return true;
    }
    const auto is_prefix = [&](std::string_view prefix) { return name.starts_with(prefix); };
    return sounds_like_version(name) &&
           ((name.ends_with("_VERSION") && std::ranges::any_of(template_library_macros, is_prefix)) ||
            !history_of(name).empty());
}

bool Scenarios::has_known_values(std::string_view name) {
    const Family family = context().release.family;
    if (const VersionMacro* const macro = context().rules.catalog.version_macro(name)) {
        return macro->family == family;
    }
    return std::ranges::any_of(history_of(name), [&](const Declaration& one) {
        return one.family == family && (!one.value.empty() || !sounds_like_version(name));
    });
}

bool Scenarios::follows_release(std::string_view name) {
    return is_version_macro(name) || (has_known_values(name) && std::ranges::any_of(releases(), [&](Release release) {
                                          return context().rules.history.presence(name, release) == Presence::absent;
                                      }));
}

std::pair<Family, std::string> Scenarios::home_of(std::string_view name) {
    if (const VersionMacro* const macro = context().rules.catalog.version_macro(name)) {
        return {macro->family, macro->header};
    }
    const std::vector<Declaration>& forms = history_of(name);
    const auto own = std::ranges::find(forms, context().release.family, &Declaration::family);
    if (forms.empty()) {
        return {Family::cuda, ""};
    }
    const Declaration& form = own == forms.end() ? forms.front() : *own;
    return {form.family, form.header};
}

std::optional<std::string> Scenarios::definition_on(std::string_view name, Release release) {
    if (const VersionMacro* const macro = context().rules.catalog.version_macro(name)) {
        const long long now = parsed_.value_of(name, no_index).value_or(0);
        const long long patch = macro->has_patch && agrees(*macro, now, context().release) ? now % macro->per_minor : 0;
        return fmt::format(" {}", macro->value_on(release) + patch);
    }
    if (context().rules.history.presence(name, release) == Presence::absent) {
        return std::nullopt;
    }
    // Where the history has no headers, the last release before that has them is the best guess.
    std::optional<std::pair<Release, std::string>> best;
    for (const Declaration& form : history_of(name)) {
        for (const Release known : form.releases) {
            if (known.family == release.family && (!best || (known <= release && known > best->first))) {
                best = {known, " " + form.value};
            }
        }
    }
    return best ? std::optional(best->second) : std::nullopt;
}

const std::set<std::string_view>& Scenarios::named_macros() {
    if (!named_macros_) {
        named_macros_ = parsed_.outside_macros();
        for (const DirectiveRef line : directives_of(parsed_.files())) {
            const bool is_condition = text_.opens_branch(line);
            for (std::size_t i = line.directive().first_token; is_condition && i < line.directive().end_token; ++i) {
                named_macros_->insert(line.file->spelling(i));
            }
        }
        std::erase_if(*named_macros_, [&](std::string_view name) { return !follows_release(name); });
    }
    return *named_macros_;
}

ReplayChanges Scenarios::changes_for(Release release) {
    const Release own = context().release;
    ReplayChanges changed;
    MacroChanges& changes = changed.macros;
    for (const std::string_view name : named_macros()) {
        const VersionMacro* const macro = context().rules.catalog.version_macro(name);
        const Binding* const now = parsed_.binding(name, no_index);
        // A value that the command gives against the headers would be just as wrong on the other release.
        const bool is_stuck = macro != nullptr && now != nullptr && now->origin == MacroOrigin::command &&
                              !agrees(*macro, parsed_.value_of(name, no_index).value_or(0), own);
        const Macro* const definition_now = parsed_.macro(name, no_index);
        const bool takes_arguments = definition_now != nullptr && definition_now->form == MacroForm::function;
        if (release == own || is_stuck || takes_arguments || !has_known_values(name)) {
            continue;
        }
        if (const std::optional<std::string> definition = definition_on(name, release); !definition) {
            changes.undefined.emplace(name);
        } else if (macro == nullptr && !definition_on(name, own)) {
            changes.predefined.emplace(name, *definition);
        } else if (is_version_macro(name)) {
            changes.redefined.emplace(name, *definition);
        }
    }
    return changed;
}

ReplayChanges Scenarios::supposing_right(const std::set<std::string_view>& names) {
    ReplayChanges changed;
    std::vector<std::string> wanted(names.begin(), names.end());
    while (!wanted.empty()) {
        const std::string name = std::move(wanted.back());
        wanted.pop_back();
        const std::optional<std::string> definition =
            has_known_values(name) ? definition_on(name, context().release) : std::nullopt;
        if (definition && changed.fixed.emplace(name, *definition).second) {
            for (const MacroToken& token : macro_tokens(*definition)) {
                wanted.emplace_back(token.text);
            }
        }
    }
    return changed;
}

std::unique_ptr<Replay> Scenarios::replay(ReplayChanges changed) {
    return std::make_unique<Replay>(text_, &parsed_, std::move(changed));
}

std::unique_ptr<Replay> Scenarios::replay(Release release, const MacroRewrite& rewrite) {
    ReplayChanges changed = changes_for(release);
    changed.rewrite = rewrite;
    return replay(std::move(changed));
}

const Replay& Scenarios::on(Release release) {
    if (release == context().release) {
        return parsed_;
    }
    std::unique_ptr<Replay>& entry = on_[release];
    if (!entry) {
        entry = replay(changes_for(release));
    }
    return *entry;
}

const std::vector<const Replay*>& Scenarios::alternatives() {
    if (!alternatives_.empty()) {
        return alternatives_;
    }
    const auto own = releases().find(context().release);
    for (auto later = std::next(own), earlier = own; later != releases_.end() || earlier != releases_.begin();) {
        if (later != releases_.end()) {
            alternatives_.push_back(&on(*later++));
        }
        if (earlier != releases_.begin()) {
            alternatives_.push_back(&on(*--earlier));
        }
    }
    for (const char* const value : {" 999999999", " 1"}) {
        ReplayChanges changed;
        for (const std::string_view name : named_macros()) {
            if (is_version_macro(name)) {
                changed.macros.redefined.emplace(name, value);
            }
        }
        alternatives_.push_back(extremes_.emplace_back(replay(std::move(changed))).get());
    }
    return alternatives_;
}

ReleaseSet Scenarios::releases_where_active(TokenRef site) {
    ReleaseSet active = releases();
    std::erase_if(active, [&](Release release) { return !on(release).is_active(site); });
    return active;
}

bool Scenarios::tests_release() {
    return std::ranges::any_of(decisions_by_macro_, [this](const auto& entry) { return follows_release(entry.first); });
}

} // namespace gpucompat
