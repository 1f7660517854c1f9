#include "judge/analysis/findings.h"

#include "base/syntax/text.h"
#include "judge/analysis/wording.h"
#include "knowledge/rules/conventions.h"
#include "knowledge/rules/pytorch.h"

#include <algorithm>

#include <fmt/format.h>

namespace gpucompat {

Finding finding_for(const Context& context, TokenRef site, FindingKind kind, const std::string& symbol,
                    std::string message) {
    Finding finding = context.finding_at(site.file->path(), site.offset(), kind);
    finding.symbol = symbol;
    finding.message = std::move(message);
    return finding;
}

Finding finding_on(const Context& context, const Diagnostic& diagnostic, TokenRef fallback, FindingKind kind,
                   const std::string& name) {
    const std::optional<TokenRef> site = find_spelling(context, diagnostic, name);
    const bool is_alias = site && site->spelling() != unqualified(name);
    return finding_for(context, site.value_or(fallback), kind,
                       is_alias ? std::string(site->spelling())
                       : site   ? name
                                : context.rules.history.plain_name(name),
                       diagnostic.message);
}

Finding absent_name(const Context& context, TokenRef site, const std::string& symbol, FindingKind kind,
                    const ReleaseSet& having) {
    Finding finding = finding_for(context, site, kind, symbol,
                                  symbol + ' ' + availability(having, context.release, context.rules.catalog));
    const auto filling = context.facts.fillings.find({site.file->path(), site.offset(), Owner::project});
    if (filling != context.facts.fillings.end() && filling->second.file == site.file->path()) {
        finding.filled_at = context.place_of(filling->second.file, filling->second.offset);
    }
    return finding;
}

const SdkEntity* noted_entity(const Diagnostic& diagnostic) {
    const auto note =
        std::ranges::find_if(diagnostic.notes, [](const DiagnosticNote& each) { return each.entity.has_value(); });
    return note == diagnostic.notes.end() ? nullptr : &*note->entity;
}

Finding pytorch_finding(const Context& context, TokenRef site, FindingKind kind, const std::string& symbol,
                        std::string message) {
    Finding finding = finding_for(context, site, kind, symbol, std::move(message));
    finding.rule.replace(0, finding.rule.find('/'), id_of(Family::torch));
    return finding;
}

std::optional<Finding> removed_from_pytorch(const UnitParse& parsed, TokenRef site, FindingKind kind,
                                            const std::string& name) {
    const std::optional<Release> from =
        parsed.unit.pytorch ? removal_from_pytorch(name, *parsed.unit.pytorch) : std::nullopt;
    return from ? std::optional(pytorch_finding(parsed.context, site, kind, name,
                                                fmt::format("{} is gone from {} on", name, title_of(*from))))
                : std::nullopt;
}

bool is_guess(const UnitParse& parsed, const std::string& symbol) {
    if (parsed.evidence != Evidence::predicted && parsed.headers.predicted_headers.empty()) {
        return false;
    }
    const History& history = parsed.context.rules.history;
    const std::vector<Declaration> forms = history.declarations(symbol, parsed.context.release.family);
    const Presence presence = history.presence(symbol, parsed.context.release);
    const bool is_borrowed = !forms.empty() && forms.front().kind == EntityKind::name;
    if (forms.empty() || !parsed.headers.is_predicted(forms.front().header) ||
        (is_borrowed && has_real_templates(parsed))) {
        return false;
    }
    return presence == Presence::unknown || (is_borrowed && presence == Presence::present);
}

bool may_be_new(const Finding& finding, Release release, const History& history) {
    const std::string& name = finding.symbol;
    const bool is_missing = finding.kind == FindingKind::missing_name || finding.kind == FindingKind::missing_member;
    return is_missing && history.is_past_headers(release) && history.presence(name, release) == Presence::unknown &&
           (platform_by_prefix(name) || name.starts_with("__") ||
            !history.records_behind(release.family, name.substr(0, name.find("::"))).empty());
}

bool has_real_templates(const UnitParse& parsed) {
    return !parsed.headers.fetched_directories.empty() &&
           std::ranges::any_of(parsed.context.facts.files_read,
                               [&](const std::string& path) { return parsed.headers.is_fetched(path); });
}

} // namespace gpucompat
