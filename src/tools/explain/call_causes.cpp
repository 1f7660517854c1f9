#include "base/io/file.h"
#include "base/syntax/source_file.h"
#include "base/syntax/text.h"
#include "gpucompat/error.h"
#include "tools/explain/cause.h"
#include "tools/explain/log_text.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpucompat {
namespace {

/// A call can start this many lines above the argument that a compiler points at.
constexpr unsigned longest_call = 6;

/// One way to read a message: the function, the signatures that would give it, and those that the code is written for.
struct CallMatch {
    std::string name;
    std::vector<Signature> all;
    std::vector<Signature> failing;
    std::vector<Signature> fitting;
};

/// Whether the toolkit that wrote `message` may have declared the function as `have`.
bool may_have(const Knowledge& knowledge, const Signature& have, const LogMessage& message, const std::string& name) {
    const bool names_link = !message.name.empty() && message.name != name;
    const std::optional<std::size_t> count = message.signature.ends_with(')')
                                                 ? parameter_types(knowledge, message.signature, have.family()).size()
                                                 : message.expected;
    return (!names_link || have.link_names.contains(message.name)) && (!count || have.takes(*count));
}

/// Whether code that is written for `wanted` gives `message` when the toolkit declares `have`.
bool would_give(const Knowledge& knowledge, const Signature& have, const Signature& wanted, const LogMessage& message) {
    if (message.passed) {
        return wanted.takes(*message.passed) && !have.takes(*message.passed);
    }
    if (message.kind == MessageKind::too_few_arguments) {
        return wanted.required < have.required;
    }
    if (message.kind == MessageKind::too_many_arguments) {
        return wanted.types.size() > have.types.size();
    }
    if (contains(message.to, "(*)")) {
        return have.types == parameter_types(knowledge, message.from, have.family()) &&
               wanted.types == parameter_types(knowledge, message.to, have.family());
    }
    if (message.to.empty() && !message.position) {
        return true;
    }
    const std::string to = canonical_type(knowledge, message.to, have.family());
    const std::string from = canonical_type(knowledge, message.from, have.family());
    for (std::size_t i = 0; i < std::min(have.types.size(), wanted.types.size()); ++i) {
        if ((message.position && message.position != i + 1) || have.types[i] == wanted.types[i]) {
            continue;
        }
        if (to.empty()) {
            return (!contains(message.text, "makes pointer from") || is_number(knowledge, wanted.types[i])) &&
                   (!contains(message.text, "makes integer from") || is_number(knowledge, have.types[i]));
        }
        // The argument need not have the parameter's very type: any number does for a number, and NULL for a pointer.
        const bool fits =
            wanted.types[i] == from || (from == "void *" && wanted.types[i].ends_with('*')) ||
            (is_number(knowledge, from) && is_number(knowledge, wanted.types[i]) && !is_number(knowledge, to));
        if (have.types[i] == to && fits) {
            return true;
        }
    }
    return false;
}

std::optional<CallMatch> read_as(const Inquiry& inquiry, const std::string& name, const LogMessage& message) {
    CallMatch match{.name = name, .all = inquiry.signatures(name)};
    if (match.all.size() < 2) {
        return std::nullopt;
    }
    const std::optional<Release> toolkit = inquiry.toolkit(match.all.front().family());
    const auto explains = [&](const Signature& have, const Signature& wanted) {
        return &have != &wanted && may_have(inquiry.knowledge, have, message, name) &&
               would_give(inquiry.knowledge, have, wanted, message);
    };
    std::vector<const Signature*> suspects;
    for (const Signature& have : match.all) {
        if (std::ranges::any_of(match.all, [&](const Signature& wanted) { return explains(have, wanted); })) {
            suspects.push_back(&have);
        }
    }
    const auto is_shown = [&](const Signature* have) { return toolkit && have->releases.contains(*toolkit); };
    if (const auto shown = std::ranges::find_if(suspects, is_shown); shown != suspects.end()) {
        suspects = {*shown};
    }
    for (const Signature& each : match.all) {
        if (std::ranges::count(suspects, &each) > 0) {
            match.failing.push_back(each);
        } else if (std::ranges::any_of(suspects, [&](const Signature* have) { return explains(*have, each); })) {
            match.fitting.push_back(each);
        }
    }
    return suspects.empty() ? std::nullopt : std::optional(std::move(match));
}

/// The message's own lines, and those of the source that it points at if that is at hand.
std::string text_around(const Inquiry& inquiry, const LogMessage& message) {
    std::string text = message.context;
    if (const std::optional<std::filesystem::path> path = inquiry.find_source(message)) {
        try {
            const SourceFile file(path->string(), read_file(*path));
            const unsigned last = std::min(message.place->line, file.line_of(file.text().size()));
            for (unsigned line = last; line > 0 && line + longest_call > last; --line) {
                if (line < last && trimmed(file.line_text(line)).ends_with(';')) {
                    break;
                }
                text.append(file.line_text(line)).append("\n");
            }
        } catch (const Error&) {
            return text; // The log alone has to do.
        }
    }
    return text;
}

std::vector<CallMatch> readings_of(const Inquiry& inquiry, const LogMessage& message,
                                   const std::vector<std::string>& names) {
    std::vector<CallMatch> matches;
    for (const std::string& name : names) {
        if (std::optional<CallMatch> match = read_as(inquiry, name, message)) {
            matches.push_back(std::move(*match));
        }
    }
    return matches;
}

std::vector<std::string> functions_in(const Inquiry& inquiry, std::string_view text) {
    std::vector<std::string> names;
    for (const std::string_view word : identifiers_in(text)) {
        const std::string name = inquiry.knowledge.may_know(word) ? inquiry.sdk_name(std::string(word)) : "";
        if (!name.empty() && std::ranges::count(names, name) == 0 && !inquiry.signatures(name).empty()) {
            names.push_back(name);
        }
    }
    return names;
}

/// The changed functions of the SDK whose type the message names. Types of the language alone say too little.
std::vector<std::string> functions_for_types(const Inquiry& inquiry, const LogMessage& message) {
    const std::string types = message.to + ' ' + message.from;
    for (const std::string_view word : identifiers_in(types)) {
        if (const std::string type = inquiry.sdk_name(std::string(word)); !type.empty() && !message.to.empty()) {
            return inquiry.knowledge.changed_functions(inquiry.family_of(type));
        }
    }
    return {};
}

ReleaseSet releases_of(const std::vector<Signature>& signatures) {
    ReleaseSet releases;
    for (const Signature& signature : signatures) {
        releases.insert(signature.releases.begin(), signature.releases.end());
    }
    return releases;
}

std::string change_between(const Signature& older, const Signature& newer) {
    const std::string release = title_of(*newer.releases.begin());
    if (older.types.size() == newer.types.size()) {
        return older.types == newer.types ? "default arguments changed in " + release
                                          : "a parameter's type changed in " + release;
    }
    const std::size_t more = std::max(older.types.size(), newer.types.size());
    const std::size_t count = more - std::min(older.types.size(), newer.types.size());
    return fmt::format("{} {} in {}", more == newer.types.size() ? "gained" : "lost",
                       count == 1 ? "a parameter" : fmt::format("{} parameters", count), release);
}

Cause cause_of(const Inquiry& inquiry, const CallMatch& match) {
    const Knowledge& knowledge = inquiry.knowledge;
    Cause cause{.id = "call " + match.name, .symbols = {match.name}};
    for (const Signature& signature : match.all) {
        cause.details.push_back(fmt::format("{}: {}", knowledge.describe(signature.releases), signature.text));
    }
    if (match.fitting.empty()) {
        cause.summary = change_between(match.all[match.all.size() - 2], match.all.back());
        cause.certainty = Certainty::likely;
        inquiry.add_migrations(cause, match.name, match.all.front().family(), FindingKind::signature);
        cause.steps.emplace_back(
            "Compare the call with these signatures. The log does not show which one it is written for.");
        return cause;
    }
    cause.fails_on = releases_of(match.failing);
    cause.builds_on = releases_of(match.fitting);
    const Signature& wanted = match.fitting.back();
    const bool is_too_old = *match.failing.back().releases.begin() < *match.fitting.front().releases.begin();
    const auto next = std::ranges::find_if(
        match.failing, [&](const Signature& have) { return *have.releases.begin() > *wanted.releases.begin(); });
    if (is_too_old || next == match.failing.end()) {
        const Signature& first = is_too_old ? match.fitting.front() : wanted;
        cause.summary =
            fmt::format("{}, and this call{} needs that release", change_between(match.failing.back(), first),
                        first.types.size() == match.failing.back().types.size()
                            ? ""
                            : fmt::format(" with {} arguments", first.types.size()));
        const std::optional<Release> toolkit = inquiry.toolkit(wanted.family());
        cause.details.push_back(toolkit && cause.fails_on->contains(*toolkit) ? title_of(*toolkit) + " is too old."
                                                                              : "The toolkit is too old.");
    } else {
        cause.summary = change_between(wanted, *next) + ", and this call is written for the older form";
    }
    inquiry.add_migrations(cause, match.name, match.all.front().family(), FindingKind::signature);
    cause.steps.push_back(
        fmt::format("Build with {}, or keep this call under `#if {}` and write the other form for the rest.",
                    knowledge.describe(*cause.builds_on),
                    knowledge.condition_for(*cause.builds_on, inquiry.newest_form(match.name).component)));
    return cause;
}

/// With no function named, all that is known is what the candidates have in common.
Cause cause_among(const Inquiry& inquiry, const LogMessage& message, const std::vector<CallMatch>& matches) {
    Cause cause{.id = "conversion " + message.from + " to " + message.to, .certainty = Certainty::likely};
    cause.fails_on = cause.builds_on = ReleaseSet();
    std::vector<std::string> names;
    std::set<Release> changes;
    for (const CallMatch& match : matches) {
        names.push_back(match.name);
        cause.fails_on->merge(releases_of(match.failing));
        cause.builds_on->merge(releases_of(match.fitting));
        if (!match.fitting.empty()) {
            changes.insert(std::max(*match.failing.front().releases.begin(), *match.fitting.front().releases.begin()));
        }
    }
    std::erase_if(*cause.builds_on, [&](Release release) { return cause.fails_on->contains(release); });
    const bool is_pointer = contains(message.to, "(*)");
    cause.summary = fmt::format("A {} is '{}' on {}, and the code is written for another release{}",
                                is_pointer ? "function's type" : "parameter", is_pointer ? message.from : message.to,
                                inquiry.knowledge.describe(*cause.fails_on),
                                changes.size() == 1 ? ": it changed in " + title_of(*changes.begin()) : "");
    cause.details.push_back(
        fmt::format("The log does not name the function. These changed so: {}.", fmt::join(names, ", ")));
    cause.steps.push_back(fmt::format("Build with {}, or see `gpucompat explain` for the function that the line calls.",
                                      inquiry.knowledge.describe(*cause.builds_on)));
    return cause;
}

} // namespace

std::optional<Cause> explain_call(const Inquiry& inquiry, const LogMessage& message) {
    // nvcc's word for what an earlier error left without a type.
    if (contains(message.context, "<error-type>")) {
        return std::nullopt;
    }
    if (!message.name.empty()) {
        const std::string& name = inquiry.sdk_name(message.name);
        const std::optional<CallMatch> match = name.empty() ? std::nullopt : read_as(inquiry, name, message);
        return match ? std::optional(cause_of(inquiry, *match)) : std::nullopt;
    }
    const std::vector<std::string> named = functions_in(inquiry, text_around(inquiry, message));
    std::vector<CallMatch> matches = readings_of(inquiry, message, named);
    const bool is_guess = matches.empty();
    if (is_guess && named.empty()) {
        matches = readings_of(inquiry, message, functions_for_types(inquiry, message));
    }
    if (matches.empty()) {
        return std::nullopt;
    }
    if (is_guess && matches.size() > 1) {
        return cause_among(inquiry, message, matches);
    }
    Cause cause = cause_of(inquiry, matches.front());
    if (is_guess || matches.size() > 1) {
        cause.certainty = Certainty::likely;
    }
    return cause;
}

} // namespace gpucompat
