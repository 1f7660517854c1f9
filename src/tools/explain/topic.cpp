#include "tools/explain/topic.h"

#include "base/io/json.h"
#include "base/model/printable.h"
#include "base/syntax/text.h"
#include "gpucompat/error.h"
#include "knowledge/rules/behaviour.h"
#include "tools/explain/log_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace gpucompat {
namespace {

constexpr std::size_t longest_topic = 200;
constexpr std::size_t most_suggestions = 5;
constexpr std::size_t most_listed_symbols = 12;

void add_line(std::string& text, std::string_view line) {
    text += "  " + printable(line) + '\n';
}

void add_field(std::string& text, std::string_view label, std::string_view value) {
    if (!value.empty()) {
        add_line(text, fmt::format("{}{}", label, value));
    }
}

std::string list_of(std::vector<std::string> symbols) {
    if (symbols.size() > most_listed_symbols) {
        symbols.back() = fmt::format("and {} more", symbols.size() - most_listed_symbols + 1);
        symbols.erase(symbols.begin() + most_listed_symbols - 1, symbols.end() - 1);
    }
    return join(symbols, ", ");
}

/// `symbol` is empty when the rule itself is asked about.
std::string describe_migration(const Migration& migration, const std::string& symbol) {
    std::string text = printable(migration.id) + '\n';
    add_line(text, migration.reason);
    add_field(text, "", as_sentence(migration.advice));
    add_field(text, "About: ", symbol.empty() && !migration.is_general() ? list_of(migration.symbols) : "");
    if (const std::optional<Safety> safety = migration.safety()) {
        add_line(text, safety == Safety::safe ? "`gpucompat fix` can rewrite it."
                                              : "`gpucompat fix --unsafe` can rewrite it.");
        add_field(text, "Take care: ", safety == Safety::safe ? "" : migration.rewrites.front().any_caveat());
    }
    const std::vector<std::string> guard = guard_to_write(migration, symbol);
    add_field(text, "", guard.empty() ? "" : "To build on every release:");
    for (const std::string& line : guard) {
        add_line(text, "    " + line);
    }
    add_field(text, "Source: ", migration.source);
    return text;
}

std::string describe_behaviour(const Knowledge& knowledge, const BehaviourRule& rule) {
    std::string text = printable(rule.id) + '\n';
    add_line(text, rule.summary + '.');
    add_line(text, fmt::format("This is so on {}, and no compiler reports it.", knowledge.describe(rule.releases)));
    add_field(text, "", as_sentence(rule.advice));
    add_field(text, "About: ", list_of(rule.symbols));
    add_field(text, "Source: ", rule.source);
    return text;
}

/// The rules of findings that no curated rule covers, as in "cuda/missing-name", and the faults that logs show.
std::vector<KnownFault> general_rules(const Knowledge& knowledge) {
    std::vector<KnownFault> rules = knowledge.log_rules.faults;
    const Json document = resource_json("general-rules.json");
    for (const auto& [id, lines] : document.at("rules").items()) {
        rules.push_back({.id = id, .summary = lines.at(0), .advice = {lines.at(1).get<std::string>()}});
    }
    return rules;
}

std::string describe_fault(const KnownFault& fault) {
    std::string text = fault.id + '\n';
    add_line(text, fault.summary + '.');
    for (const std::string& step : fault.advice) {
        add_line(text, step);
    }
    return text;
}

/// One row for each run of releases on which `lines_on` gives the same lines.
std::string timeline(const ReleaseSet& releases, const std::function<std::vector<std::string>(Release)>& lines_on) {
    std::string text;
    for (auto first = releases.begin(); first != releases.end();) {
        const std::vector<std::string> lines = lines_on(*first);
        const auto last =
            std::find_if(first, releases.end(), [&](Release release) { return lines_on(release) != lines; });
        std::string range = describe_ranges(ReleaseSet(first, last), releases);
        for (const std::string& line : lines) {
            add_line(text, fmt::format("{:<10} {}", std::exchange(range, ""), line));
        }
        first = last;
    }
    return text;
}

std::string word_for(Presence presence) {
    return presence == Presence::present ? "present" : presence == Presence::absent ? "absent" : "not known";
}

std::string describe_symbol(const Knowledge& knowledge, const std::string& name, Family family) {
    const History& history = knowledge.rules.history;
    const std::vector<Declaration> forms = history.declarations(name, family);
    if (forms.empty()) {
        return "";
    }
    const Declaration& newest = forms.back();
    std::string text = fmt::format("{} ({}, {}{})\n", name, title_of(family), newest.component,
                                   newest.header.empty() ? "" : ", <" + newest.header + '>');
    text += timeline(knowledge.rules.catalog.releases(family), [&](Release release) {
        std::vector<std::string> lines;
        for (const Declaration& form : forms) {
            if (form.releases.contains(release)) {
                lines.push_back(form.text + (form.link_name.empty() ? "" : "  [links to " + form.link_name + ']') +
                                (form.deprecated ? "  [deprecated]" : ""));
            }
        }
        const Presence presence = history.presence(name, release);
        return lines.empty() || presence == Presence::unknown ? std::vector{word_for(presence)} : lines;
    });
    std::set<std::string_view> sources;
    const std::vector<DatedFact> facts = supplement_facts(family, name);
    for (const DatedFact& fact : facts) {
        const std::vector<std::string_view> each = split(fact.source, ';');
        sources.insert(each.begin(), each.end());
    }
    add_field(text, "Dated from: ", fmt::format("{}", fmt::join(sources, "; ")));
    if (!knowledge.releases_without(name, family).empty()) {
        add_field(text, "Use it under: #if ",
                  knowledge.condition_for(history.releases_with(name, family), newest.component));
    }
    return text;
}

std::string describe_header(const Knowledge& knowledge, const std::string& name) {
    const std::optional<Family> family = knowledge.rules.history.family_of_header(name);
    if (!family) {
        return "";
    }
    return fmt::format("<{}> ({})\n", printable(name), title_of(*family)) +
           timeline(knowledge.rules.catalog.releases(*family), [&](Release release) {
               return std::vector{word_for(knowledge.rules.history.presence_of_header(name, release))};
           });
}

std::string describe_architecture(const Knowledge& knowledge, const std::string& name) {
    const std::optional<ReleaseSet> releases =
        name.starts_with("sm_") || name.starts_with("compute_") || name.starts_with("gfx")
            ? knowledge.rules.catalog.releases_with_architecture(name)
            : std::nullopt;
    return releases ? fmt::format("{}\n  {} takes it on {}.\n", name, name.starts_with("gfx") ? "hipcc" : "nvcc",
                                  knowledge.describe(*releases))
                    : "";
}

/// A member or a rule is near to its last part too: "clockRate" finds "cudaDeviceProp::clockRate".
std::vector<std::string> near_names(std::string_view topic, const std::vector<std::string>& names) {
    const std::string wanted = lowercase(topic);
    const std::size_t farthest = std::min<std::size_t>(wanted.size() / 4, 4);
    std::set<std::tuple<std::size_t, std::size_t, std::string>> near;
    for (const std::string& name : names) {
        const std::string lower = lowercase(name);
        const std::string_view last = std::string_view(lower).substr(lower.find_last_of(":/") + 1);
        for (const std::string_view part : {std::string_view(lower), last}) {
            if (std::max(part.size(), wanted.size()) - std::min(part.size(), wanted.size()) <= farthest) {
                if (const std::size_t distance = edit_distance(wanted, part); distance <= farthest) {
                    near.emplace(distance, name.size(), name);
                    break;
                }
            }
        }
        if (wanted.size() > 5 && lower.starts_with(wanted)) {
            near.emplace(farthest, name.size(), name);
        }
    }
    std::vector<std::string> best;
    for (const auto& [distance, size, name] : near) {
        if (best.size() < most_suggestions && distance <= std::get<0>(*near.begin()) + 1 &&
            std::ranges::count(best, name) == 0) {
            best.push_back(name);
        }
    }
    return best;
}

[[noreturn]] void refuse(const Knowledge& knowledge, std::string_view topic, std::vector<std::string> names) {
    for (const Family family : all_families) {
        std::ranges::move(knowledge.rules.history.names(family), std::back_inserter(names));
    }
    const std::vector<std::string> near = near_names(topic, names);
    throw Error(fmt::format("'{}' is no symbol, header or rule that gpucompat knows; {}", printable(topic),
                            near.empty()
                                ? "name one such as cuCtxCreate or cudaDeviceProp::clockRate, or give a log with --log"
                                : fmt::format("did you mean {}?", fmt::join(near, ", "))));
}

} // namespace

std::string explain_topic(const Knowledge& knowledge, std::string_view topic) {
    if (topic.size() > longest_topic) {
        throw Error(fmt::format("a name has at most {} characters, and this has {}; give a log with --log",
                                longest_topic, topic.size()));
    }
    const std::string spelled = replaced(std::string(trimmed(topic)), "()", "");
    const std::string known = knowledge.known_name(spelled);
    const std::string name = known.empty() ? spelled : known;
    std::vector<std::string> parts = {describe_header(knowledge, name), describe_architecture(knowledge, name)};
    // A versioned spelling may be declared in its own right too, on other releases than the plain name leads to it.
    for (const std::string& symbol : std::set{name, spelled}) {
        for (const Family family : all_families) {
            parts.push_back(describe_symbol(knowledge, symbol, family));
        }
    }
    const bool is_symbol = std::ranges::any_of(parts, [](const std::string& part) { return !part.empty(); });
    for (const Migration* const migration :
         is_symbol ? knowledge.migrations.about(name) : std::vector<const Migration*>()) {
        parts.push_back(describe_migration(*migration, name));
    }
    std::vector<std::string> rule_ids;
    for (const Migration& migration : knowledge.migrations.all()) {
        rule_ids.push_back(migration.id);
        parts.push_back(migration.id == name ? describe_migration(migration, "") : "");
    }
    const BehaviourRules behaviour(knowledge.rules);
    for (const BehaviourRule& rule : behaviour.all()) {
        rule_ids.push_back(rule.id);
        parts.push_back(
            rule.id == name || std::ranges::count(rule.symbols, name) > 0 ? describe_behaviour(knowledge, rule) : "");
    }
    for (const KnownFault& fault : general_rules(knowledge)) {
        rule_ids.push_back(fault.id);
        const std::string_view id = std::string_view(name).substr(name.find('/') + 1);
        parts.push_back(fault.id == id ? describe_fault(fault) : "");
    }
    std::erase(parts, "");
    if (parts.empty()) {
        refuse(knowledge, spelled, std::move(rule_ids));
    }
    return join(parts, "\n");
}

} // namespace gpucompat
