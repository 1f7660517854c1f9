#include "analysis/findings.h"
#include "analysis/wording.h"
#include "io/file.h"
#include "rules/diagnostic_rules.h"
#include "rules/history_store.h"
#include "syntax/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpucompat {
namespace {

/// A finding on the header's name in the #include at `site`.
Finding header_finding(const Context& context, TokenSite site) {
    const std::size_t directive =
        site.token < site.file->tokens().size() ? site.file->tokens()[site.token].directive : no_index;
    if (directive != no_index) {
        site.token = site.file->directives()[directive].first_token;
    }
    Finding finding = context.finding_at(site.file->path(), site.offset(), FindingKind::header);
    const std::string_view name = site.spelling();
    finding.symbol = name.size() > 2 && (name[0] == '<' || name[0] == '"') ? name.substr(1, name.size() - 2) : name;
    return finding;
}

/// The releases that have the header in the include folder itself, where a host compiler finds it.
ReleaseSet releases_outside_cccl(const Context& context, const std::string& spelled) {
    ReleaseSet releases;
    for (const StoredHeader* const header :
         context.rules.history.store().find_header(context.release.family, spelled)) {
        for (const Release release : context.rules.history.releases_with_header(spelled)) {
            if (header->path == spelled && (header->component->at_or_after(release) & header->releases) != 0) {
                releases.insert(release);
            }
        }
    }
    return releases;
}

/// For a header that the history lacks: an internal one in a folder of the SDK's, or a path from before its releases.
std::optional<std::string> explain_unknown(const Trial& trial, const std::string& spelled) {
    const Context& context = trial.context;
    const Component* const component = layout_of(context.release.family).component_of(spelled);
    if (component == nullptr || trial.evidence != Evidence::parsed || trial.unit.flag_source != FlagSource::database) {
        return std::nullopt;
    }
    const std::string folder = spelled.substr(0, spelled.find('/')) + '/';
    if (contains(spelled, "/") && context.rules.history.family_of_header(spelled)) {
        return fmt::format("{} is not in this release's {} folder", spelled, folder);
    }
    if (component->marker.ends_with('/' + spelled) &&
        context.rules.history.presence_of_header(component->marker, context.release) == Presence::present) {
        return fmt::format("{} is {} in this release", spelled, component->marker);
    }
    return std::nullopt;
}

/// Why the header's absence breaks the build. Nothing if it may just not be installed.
std::optional<std::string> explain_absence(const Trial& trial, const std::string& spelled) {
    const Context& context = trial.context;
    const History& history = context.rules.history;
    const std::vector<const StoredHeader*> known = history.store().find_header(context.release.family, spelled);
    if (known.empty()) {
        return explain_unknown(trial, spelled);
    }
    const Release newest = *context.rules.catalog.releases(context.release.family).rbegin();
    const Release release = std::min(context.release, newest);
    const Presence presence = history.presence_of_header(spelled, release);
    if (presence == Presence::absent) {
        return spelled + ' ' + availability(history.releases_with_header(spelled), release, context.rules.catalog);
    }
    const bool has_moved =
        std::ranges::any_of(known, [&](const StoredHeader* header) { return header->path != spelled; });
    const ReleaseSet outside = has_moved ? releases_outside_cccl(context, spelled) : ReleaseSet();
    const bool searches_there = trial.unit.compiler == Compiler::nvcc || trial.unit.language == Language::cuda ||
                                trial.unit.flag_source == FlagSource::inferred ||
                                std::ranges::count(trial.unit.toolkit_subdirectories, cccl_folder) > 0;
    if (has_moved && presence == Presence::present && !outside.contains(release) && !searches_there) {
        const ReleaseSet having = history.releases_with_header(spelled);
        return fmt::format(
            "{} is under include/{} since {}, which nvcc searches and the host compiler does not; add it with -I",
            spelled, cccl_folder, title_of(outside.empty() ? *having.begin() : *having.upper_bound(*outside.rbegin())));
    }
    return std::nullopt;
}

/// With inferred flags nobody expects the other libraries to be installed. A compile database says that they are.
void note_missing(const Trial& trial, const std::string& spelled, const std::string& remark, Judgement& verdict) {
    verdict.trust = Trust::partial;
    if (trial.context.rules.history.family_of_header(spelled)) {
        verdict.lacks_component = true;
        verdict.unchecked.insert(spelled + " was not found; the toolkit at hand lacks that component");
    } else if (trial.unit.flag_source == FlagSource::inferred) {
        verdict.passed_over.insert(spelled);
    } else {
        verdict.unchecked.insert(spelled + " was not found" + remark);
    }
}

/// A header that was found under its old name only because the scan searched its new folder.
void judge_old_name(const Trial& trial, const Inclusion& inclusion, Judgement& verdict) {
    const Context& context = trial.context;
    const FamilyLayout& layout = layout_of(context.release.family);
    const std::string moved(layout.moved_to(inclusion.spelled));
    const std::optional<TokenSite> site = site_at(context, inclusion.at);
    if (site && !moved.empty() && inclusion.resolved.ends_with(moved) && context.release > layout.last_at_top &&
        std::ranges::count(trial.unit.toolkit_subdirectories, moved.substr(0, moved.find('/'))) == 0) {
        Finding finding = header_finding(context, *site);
        finding.message = fmt::format("{} is {} after {}", inclusion.spelled, moved, title_of(layout.last_at_top));
        trial.guards.blame_guard(finding);
        verdict.findings.push_back(std::move(finding));
    }
}

bool judge_inclusion(const Trial& trial, const Inclusion& inclusion, Judgement& verdict) {
    const Context& context = trial.context;
    const History& history = context.rules.history;
    judge_old_name(trial, inclusion, verdict);
    const bool is_sdk_header = !history.store().find_header(context.release.family, inclusion.spelled).empty();
    // Another toolkit's copy in /usr/include does not make up for one that this release lacks.
    const bool is_missing = inclusion.resolved.empty() || (is_sdk_header && inclusion.owner == Owner::system);
    const bool is_dated_later = trial.evidence == Evidence::predicted && inclusion.owner == Owner::sdk &&
                                history.presence_of_header(inclusion.spelled, context.release) == Presence::absent;
    if (!is_missing && !is_dated_later) {
        return false;
    }
    const std::optional<TokenSite> site = site_at(context, inclusion.at);
    const std::optional<std::string> why = explain_absence(trial, inclusion.spelled);
    if (site && why) {
        Finding finding = header_finding(context, *site);
        finding.symbol = inclusion.spelled;
        finding.message = *why;
        trial.guards.blame_guard(finding);
        verdict.findings.push_back(std::move(finding));
        return true;
    }
    note_missing(trial, inclusion.spelled, "", verdict);
    return false;
}

/// An error inside the SDK that no template of the project's led to.
bool judge_error_inside(const Trial& trial, const Diagnostic& diagnostic, Judgement& verdict) {
    const Context& context = trial.context;
    const Reading reading = read_diagnostic(diagnostic);
    const bool is_directive = reading.meaning == Meaning::refusal && diagnostic.category == "User-Defined Issue";
    const std::vector<const StoredHeader*> known =
        context.rules.history.store().find_header(context.release.family, diagnostic.header);
    const bool is_generated = !known.empty() && known.front()->is_generated;
    if (reading.meaning == Meaning::missing_header &&
        (trial.evidence == Evidence::parsed || !context.rules.history.family_of_header(reading.name))) {
        note_missing(trial, reading.name, fmt::format("; {} includes it", diagnostic.header), verdict);
        return false;
    }
    if (trial.headers.is_predicted(diagnostic.header) && !(is_directive && is_generated)) {
        return false;
    }
    const bool collides =
        std::ranges::any_of(diagnostic.notes,
                            [](const DiagnosticNote& note) { return note.at.owner == Owner::project; }) ||
        std::ranges::count(diagnostic.macro_bodies, Owner::project, &Spot::owner) > 0;
    // The toolkit's own headers lean on what is built into nvcc.
    if (collides || (trial.unit.language == Language::cuda && reading.meaning != Meaning::refusal)) {
        return false;
    }
    if (!is_directive && context.release > *context.rules.catalog.releases(context.release.family).rbegin()) {
        verdict.trust = Trust::partial;
        verdict.unchecked.insert(fmt::format(
            "the headers of {} are beyond this libclang; build gpucompat with a newer one", title_of(context.release)));
        return false;
    }
    const bool is_certain = verdict.trust == Trust::full ||
                            (is_directive && verdict.trust == Trust::inferred && trial.role == Role::source);
    if (!is_certain) {
        verdict.trust = Trust::partial;
        if (verdict.unchecked.empty() && (verdict.passed_over.empty() || is_directive)) {
            verdict.unchecked.insert(
                fmt::format("{} does not parse with the flags at hand: {}", diagnostic.header, diagnostic.message));
        }
        return false;
    }
    const std::optional<TokenSite> site = site_of(context, diagnostic);
    Finding finding =
        site ? header_finding(context, *site) : context.finding_at(context.facts.main_file, 0, FindingKind::header);
    finding.symbol = site ? finding.symbol : diagnostic.header;
    finding.message =
        fmt::format("{} {}: {}", diagnostic.header,
                    is_directive ? "refuses to be included here" : "does not compile here", diagnostic.message);
    verdict.findings.push_back(std::move(finding));
    return true;
}

bool is_in_library(const Unit& unit, const std::string& path) {
    return std::ranges::any_of(unit.library_directories,
                               [&](const std::filesystem::path& folder) { return is_within(path, folder); });
}

bool concerns_sdk(const Context& context, const Diagnostic& diagnostic, const Reading& reading) {
    const bool lacks_name = reading.meaning == Meaning::missing_name || reading.meaning == Meaning::missing_member;
    return (lacks_name &&
            !context.rules.history.store().with_identifier(context.release.family, reading.name).empty()) ||
           (reading.meaning == Meaning::call && noted_entity(diagnostic) != nullptr);
}

} // namespace

bool judge_headers(const Trial& trial, Judgement& verdict) {
    const Facts& facts = trial.context.facts;
    if (trial.unit.flag_source == FlagSource::inferred || trial.role == Role::lone_header) {
        verdict.trust = Trust::inferred;
    }
    for (const auto& [path, skipped] : facts.project_files) {
        const SourceFile* const file = trial.context.sources.find(path);
        if (file != nullptr && contains(file->text(), "\r") && !contains(file->text(), "\n")) {
            verdict.unchecked.insert(trial.context.place_of(path, 0).file +
                                     " ends its lines in CR alone; save it with LF or CRLF");
        }
    }
    bool is_broken = false;
    for (const Inclusion& inclusion : facts.inclusions) {
        is_broken = judge_inclusion(trial, inclusion, verdict) || is_broken;
    }
    for (const Diagnostic& diagnostic : facts.diagnostics) {
        if (is_broken || diagnostic.is_instantiated || weight_for(diagnostic, trial.unit) != Weight::error) {
            continue;
        }
        if (diagnostic.at.owner == Owner::sdk) {
            is_broken = judge_error_inside(trial, diagnostic, verdict);
        } else if (const Reading reading = read_diagnostic(diagnostic);
                   diagnostic.at.owner == Owner::system && reading.meaning == Meaning::missing_header) {
            note_missing(trial, reading.name, "", verdict);
        } else if (diagnostic.at.owner == Owner::system && diagnostic.at.file.empty()) {
            verdict.trust = Trust::partial;
            verdict.unchecked.insert("the parser refuses its flags: " + diagnostic.message);
        } else if (diagnostic.at.owner == Owner::system && is_in_library(trial.unit, diagnostic.at.file)) {
            // Whoever moves to another toolkit installs the library's build for that one.
            verdict.has_broken_library = true;
        } else if (diagnostic.at.owner == Owner::system && concerns_sdk(trial.context, diagnostic, reading)) {
            verdict.unchecked.insert(fmt::format("{}, a header from outside the project, does not compile: {}",
                                                 diagnostic.at.file, diagnostic.message));
        }
    }
    return is_broken;
}

} // namespace gpucompat
