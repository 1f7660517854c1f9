#include "base/io/file.h"
#include "base/syntax/text.h"
#include "judge/analysis/build_values.h"
#include "judge/analysis/findings.h"
#include "judge/analysis/wording.h"
#include "knowledge/rules/dating.h"
#include "knowledge/rules/history.h"
#include "knowledge/rules/pytorch.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpucompat {
namespace {

/// The header's name in the #include at `site`.
TokenRef header_name_at(TokenRef site) {
    const DirectiveRef line = site.token < site.file->tokens().size() ? site.directive_ref() : DirectiveRef();
    return line ? TokenRef{site.file, line.directive().first_token} : site;
}

Finding header_finding(const Context& context, TokenRef site) {
    site = header_name_at(site);
    Finding finding = context.finding_at(site.file->path(), site.offset(), FindingKind::header);
    const std::string_view name = site.spelling();
    finding.symbol = name.size() > 2 && (name[0] == '<' || name[0] == '"') ? name.substr(1, name.size() - 2) : name;
    return finding;
}

/// The releases that have the header in the include folder itself, where a host compiler finds it.
ReleaseSet releases_outside_cccl(const Context& context, const std::string& spelled) {
    ReleaseSet releases;
    for (const HistoryHeader* const header : context.rules.history.find_header(context.release.family, spelled)) {
        for (const Release release : context.rules.history.releases_with_header(spelled)) {
            if (header->path == spelled &&
                (date_header(context.rules.history, *header, release).like & header->releases) != 0) {
                releases.insert(release);
            }
        }
    }
    return releases;
}

/// For a header that the history lacks: an internal one in a folder of the SDK's, or a path from before its releases.
std::optional<std::string> explain_unknown(const UnitParse& parsed, const std::string& spelled) {
    const Context& context = parsed.context;
    const Component* const component = layout_of(context.release.family).component_of(spelled);
    if (component == nullptr || parsed.evidence != Evidence::parsed ||
        parsed.unit.flag_source != FlagSource::database) {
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
std::optional<std::string> explain_absence(const UnitParse& parsed, const std::string& spelled) {
    const Context& context = parsed.context;
    const History& history = context.rules.history;
    const std::vector<const HistoryHeader*> known = history.find_header(context.release.family, spelled);
    if (known.empty()) {
        return explain_unknown(parsed, spelled);
    }
    const Release release =
        history.presence_of_header(spelled, context.release) == Presence::unknown
            ? std::min(context.release, *history.extracted_releases(context.release.family).rbegin())
            : context.release;
    const Presence presence = history.presence_of_header(spelled, release);
    if (presence == Presence::absent) {
        return spelled + ' ' + availability(history.releases_with_header(spelled), release, context.rules.catalog);
    }
    const bool has_moved =
        std::ranges::any_of(known, [&](const HistoryHeader* header) { return header->path != spelled; });
    const ReleaseSet outside = has_moved ? releases_outside_cccl(context, spelled) : ReleaseSet();
    const bool searches_there = parsed.unit.compiler == Compiler::nvcc || parsed.unit.language == Language::cuda ||
                                parsed.unit.flag_source == FlagSource::inferred ||
                                std::ranges::count(parsed.unit.toolkit_subdirectories, cccl_folder) > 0;
    if (has_moved && presence == Presence::present && !outside.contains(release) && !searches_there) {
        const ReleaseSet having = history.releases_with_header(spelled);
        return fmt::format(
            "{} is under include/{} since {}, which nvcc searches and the host compiler does not; add it with -I",
            spelled, cccl_folder, title_of(outside.empty() ? *having.begin() : *having.upper_bound(*outside.rbegin())));
    }
    return std::nullopt;
}

/// With inferred flags nobody expects the other libraries to be installed. A compile database says that they are.
void note_missing(const UnitParse& parsed, const std::string& spelled, const std::string& remark,
                  Judgement& judgement) {
    judgement.trust = Trust::partial;
    if (parsed.context.rules.history.family_of_header(spelled)) {
        judgement.lacks_component = true;
        judgement.unchecked.emplace(spelled + " was not found; the toolkit at hand lacks that component",
                                    UncheckedKind::limit);
    } else if (parsed.unit.flag_source != FlagSource::database) {
        judgement.passed_over.insert(spelled);
    } else {
        judgement.unchecked.emplace(spelled + " was not found" + remark, UncheckedKind::unexplained);
    }
}

/// A header that was found under its old name only because the scan searched its new folder.
void judge_old_name(const UnitParse& parsed, const Inclusion& inclusion, Judgement& judgement) {
    const Context& context = parsed.context;
    const FamilyLayout& layout = layout_of(context.release.family);
    const std::string moved(layout.moved_to(inclusion.spelled));
    const std::optional<TokenRef> site = site_at(context, inclusion.at);
    if (site && !moved.empty() && inclusion.resolved.ends_with(moved) && context.release > layout.last_at_top &&
        std::ranges::count(parsed.unit.toolkit_subdirectories, moved.substr(0, moved.find('/'))) == 0) {
        Finding finding = header_finding(context, *site);
        finding.message = fmt::format("{} is {} after {}", inclusion.spelled, moved, title_of(layout.last_at_top));
        parsed.guards.blame_guard(finding);
        judgement.findings.push_back(std::move(finding));
    }
}

bool judge_inclusion(const UnitParse& parsed, const Inclusion& inclusion, Judgement& judgement) {
    const Context& context = parsed.context;
    const History& history = context.rules.history;
    judge_old_name(parsed, inclusion, judgement);
    const bool is_sdk_header = !history.find_header(context.release.family, inclusion.spelled).empty();
    // Another toolkit's copy in /usr/include does not make up for one that this release lacks.
    const bool is_missing = inclusion.resolved.empty() || (is_sdk_header && inclusion.owner == Owner::system);
    const bool is_dated_later = parsed.evidence == Evidence::predicted && inclusion.owner == Owner::sdk &&
                                history.presence_of_header(inclusion.spelled, context.release) == Presence::absent;
    if (!is_missing && !is_dated_later) {
        return false;
    }
    const std::optional<TokenRef> site = site_at(context, inclusion.at);
    if (std::optional<Finding> removal =
            site ? removed_from_pytorch(parsed, header_name_at(*site), FindingKind::header, inclusion.spelled)
                 : std::nullopt) {
        judgement.findings.push_back(std::move(*removal));
        return true;
    }
    if (const std::optional<std::string> why = explain_absence(parsed, inclusion.spelled); site && why) {
        Finding finding = finding_for(context, header_name_at(*site), FindingKind::header, inclusion.spelled, *why);
        parsed.guards.blame_guard(finding);
        judgement.findings.push_back(std::move(finding));
        return true;
    }
    note_missing(parsed, inclusion.spelled, "", judgement);
    return false;
}

/// An error inside the SDK that no template of the project's led to.
bool judge_error_inside(const UnitParse& parsed, const Diagnostic& diagnostic, Judgement& judgement) {
    const Context& context = parsed.context;
    const bool is_directive = diagnostic.meaning == Meaning::directive;
    const std::vector<const HistoryHeader*> known =
        context.rules.history.find_header(context.release.family, diagnostic.header);
    const bool is_generated = !known.empty() && known.front()->is_generated;
    if (diagnostic.meaning == Meaning::missing_header &&
        (parsed.evidence == Evidence::parsed || !context.rules.history.family_of_header(diagnostic.name))) {
        note_missing(parsed, diagnostic.name, fmt::format("; {} includes it", diagnostic.header), judgement);
        return false;
    }
    if (parsed.headers.is_predicted(diagnostic.header) && !(is_directive && is_generated)) {
        return false;
    }
    // What a macro of the project's has garbled gives further errors, which do not name it.
    const auto garbles = [&](const Diagnostic& other) {
        return !other.is_instantiated && other.at.file == diagnostic.at.file && other.is_error &&
               std::ranges::count(other.macro_bodies, Owner::project, &SourceOffset::owner) > 0;
    };
    const bool collides =
        std::ranges::any_of(diagnostic.notes,
                            [](const DiagnosticNote& note) { return note.at.owner == Owner::project; }) ||
        garbles(diagnostic) || (!is_directive && std::ranges::any_of(context.facts.diagnostics, garbles));
    // The toolkit's own headers lean on what is built into nvcc.
    if (collides || (parsed.unit.language == Language::cuda && !is_refusal(diagnostic))) {
        return false;
    }
    if (!is_directive && parsed.evidence == Evidence::parsed &&
        context.rules.history.is_past_headers(context.release)) {
        judgement.trust = Trust::partial;
        judgement.unchecked.emplace(
            fmt::format("the headers of {} are beyond this Clang; update gpucompat", title_of(context.release)),
            UncheckedKind::limit);
        return false;
    }
    const bool is_certain = judgement.trust == Trust::full ||
                            (is_directive && judgement.trust == Trust::inferred && parsed.role == Role::source);
    if (!is_certain) {
        judgement.trust = Trust::partial;
        if (judgement.unchecked.empty() && (judgement.passed_over.empty() || is_directive)) {
            judgement.unchecked.emplace(
                fmt::format("{} does not parse with the flags at hand: {}", diagnostic.header, diagnostic.message),
                UncheckedKind::unexplained);
        }
        return false;
    }
    const std::optional<TokenRef> site = site_of(context, diagnostic);
    Finding finding =
        site ? header_finding(context, *site) : context.finding_at(context.facts.main_file, 0, FindingKind::header);
    finding.symbol = site ? finding.symbol : diagnostic.header;
    finding.message =
        fmt::format("{} {}: {}", diagnostic.header,
                    is_directive ? "refuses to be included here" : "does not compile here", diagnostic.message);
    judgement.findings.push_back(std::move(finding));
    return true;
}

bool is_in_library(const Unit& unit, const std::string& path) {
    return std::ranges::any_of(unit.library_directories,
                               [&](const std::filesystem::path& folder) { return is_within(path, folder); });
}

/// Adds that PyTorch needs a newer language standard than the build gives.
bool judge_standard_of_pytorch(const UnitParse& parsed, Judgement& judgement) {
    const std::vector<Inclusion>& inclusions = parsed.context.facts.inclusions;
    const auto first = std::ranges::find_if(inclusions, is_pytorch_header, &Inclusion::spelled);
    const std::optional<TokenRef> site = first != inclusions.end() ? site_at(parsed.context, first->at) : std::nullopt;
    const auto [from, needed] = standard_in(pytorch_facts().needed_standards, *parsed.unit.pytorch);
    if (!site || !is_older_standard(parsed.unit.standard, needed)) {
        return false;
    }
    judgement.findings.push_back(pytorch_finding(parsed.context, header_name_at(*site), FindingKind::header,
                                                 title_of(from) + " and later",
                                                 fmt::format("{} and later need C++{}", title_of(from), needed)));
    return true;
}

bool concerns_sdk(const Context& context, const Diagnostic& diagnostic) {
    const bool lacks_name =
        diagnostic.meaning == Meaning::missing_name || diagnostic.meaning == Meaning::missing_member;
    return (lacks_name && !context.rules.history.with_identifier(context.release.family, diagnostic.name).empty()) ||
           (diagnostic.meaning == Meaning::call && noted_entity(diagnostic) != nullptr);
}

} // namespace

bool judge_headers(const UnitParse& parsed, Judgement& judgement) {
    const Facts& facts = parsed.context.facts;
    if (parsed.unit.flag_source != FlagSource::database || parsed.role == Role::lone_header) {
        judgement.trust = Trust::inferred;
    }
    for (const auto& [path, skipped] : facts.project_files) {
        const SourceFile* const file = parsed.context.sources.find(path);
        if (file == nullptr) {
            judgement.unchecked.emplace(parsed.context.place_of(path, 0).file + " is no file that can be read",
                                        UncheckedKind::input);
        } else if (contains(file->text(), "\r") && !contains(file->text(), "\n")) {
            judgement.unchecked.emplace(parsed.context.place_of(path, 0).file +
                                            " ends its lines in CR alone; save it with LF or CRLF",
                                        UncheckedKind::input);
        }
    }
    bool is_broken = parsed.unit.pytorch && judge_standard_of_pytorch(parsed, judgement);
    for (const Inclusion& inclusion : facts.inclusions) {
        is_broken = judge_inclusion(parsed, inclusion, judgement) || is_broken;
    }
    for (const Diagnostic& diagnostic : facts.diagnostics) {
        if (is_broken || diagnostic.is_instantiated || !diagnostic.is_error) {
            continue;
        }
        if (diagnostic.at.owner == Owner::sdk) {
            is_broken = judge_error_inside(parsed, diagnostic, judgement);
        } else if (diagnostic.at.owner == Owner::system && diagnostic.meaning == Meaning::missing_header) {
            note_missing(parsed, diagnostic.name, "", judgement);
        } else if (diagnostic.at.owner == Owner::system && diagnostic.at.file.empty()) {
            judgement.trust = Trust::partial;
            judgement.unchecked.emplace("the parser refuses its flags: " + diagnostic.message, UncheckedKind::limit);
        } else if (diagnostic.at.owner == Owner::system && is_in_library(parsed.unit, diagnostic.at.file)) {
            judgement.has_broken_library = true;
        } else if (diagnostic.at.owner == Owner::system && concerns_sdk(parsed.context, diagnostic)) {
            judgement.unchecked.emplace(fmt::format("{}, a header from outside the project, does not compile: {}",
                                                    diagnostic.at.file, diagnostic.message),
                                        UncheckedKind::unexplained);
        }
    }
    return is_broken;
}

} // namespace gpucompat
