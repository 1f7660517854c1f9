#include "base/syntax/text.h"
#include "knowledge/rules/library_headers.h"
#include "tools/explain/cause.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpucompat {
namespace {

/// "cudaDeviceProp" for "const struct cudaDeviceProp".
std::string_view bare_record(std::string_view type) {
    for (const std::string_view word : split(type.substr(0, type.find('<')), ' ')) {
        if (!is_one_of(word, {"const", "volatile", "struct", "class", "enum", "union"})) {
            return word;
        }
    }
    return {};
}

/// Thrust and CUB put their names in an inline namespace, as in "cub::CUB_200802_SM_520", which compilers print.
std::string name_in(const Inquiry& inquiry, const LogMessage& message) {
    std::string_view scope = bare_record(message.record);
    if (scope.empty()) {
        return inquiry.sdk_name(message.name);
    }
    if (const std::size_t last = scope.rfind("::");
        contains(unqualified(scope), "_SM_") || scope.ends_with("_NS") || unqualified(scope).starts_with("__")) {
        scope = scope.substr(0, last);
    }
    // A compiler names the struct behind a typedef, and on another release the typedef may stand for another.
    for (const Family family : all_families) {
        const std::string& name =
            inquiry.sdk_name(inquiry.knowledge.rules.history.member_name(scope, message.name, family));
        if (!name.empty()) {
            return name;
        }
    }
    // An enumerator is known without its enumeration, though code may name it with one.
    const std::string& plain = inquiry.sdk_name(message.name);
    const bool is_enumerator = !plain.empty() && inquiry.newest_form(plain).kind == EntityKind::enumerator;
    return is_enumerator && !inquiry.sdk_name(std::string(scope)).empty() ? plain : "";
}

bool is_in_toolkit(const Inquiry& inquiry, const LogMessage& message) {
    if (!message.place) {
        return false;
    }
    const std::string path = replaced(message.place->file, "\\", "/");
    const std::size_t include = path.rfind("/include/");
    return include != std::string::npos && inquiry.knowledge.rules.history.family_of_header(path.substr(include + 9)) &&
           std::ranges::any_of(inquiry.knowledge.log_rules.toolkit_folders,
                               [&](const std::string& folder) { return contains(path, folder); });
}

Cause mixed_headers() {
    return {
        .id = "mixed headers",
        .summary = "The headers of two toolkits are mixed: one of a toolkit's own headers lacks what another declares",
        .certainty = Certainty::likely,
        .steps = {"Look for a second toolkit, or for copies of its headers, in /usr/include, CPATH and the -I flags.",
                  "`gpucompat doctor` lists the toolkits that it finds, and what shadows them."}};
}

/// Its header, or else its library.
std::string home_of(const Declaration& form) {
    const std::string header = form.header.empty() ? library_header_for(form.name) : form.header;
    return header.empty() ? form.component : '<' + header + '>';
}

/// The release is not to blame, so the name was never brought in.
Cause not_included(const Inquiry& inquiry, const std::string& name, const Declaration& form, const ReleaseSet& with) {
    const std::optional<Release> toolkit = inquiry.toolkit(form.family);
    Cause cause{.id = "not included " + form.component,
                .symbols = {name},
                .summary = "not declared where used, though the toolkit should have it",
                .certainty = Certainty::likely,
                .details = {fmt::format("{} is in {} on {}.", name, home_of(form), inquiry.knowledge.describe(with))},
                .steps = {inquiry.knowledge.log_rules.advice_for(form.family, form.component).undeclared}};
    if (toolkit && with.size() < inquiry.knowledge.rules.catalog.releases(form.family).size()) {
        cause.steps.push_back(fmt::format("The log shows {}, but the compiler may have found the headers of another "
                                          "release. `gpucompat doctor` checks that.",
                                          title_of(*toolkit)));
    }
    return cause;
}

Cause of_other_platform(const std::string& name) {
    return {.id = "other platform",
            .symbols = {name},
            .summary = "CUDA's, in a build for ROCm",
            .certainty = Certainty::likely,
            .steps = {"Use HIP's name for it, or add it to the header that maps CUDA's names to HIP's."}};
}

Cause explain_missing(const Inquiry& inquiry, const LogMessage& message, const std::string& name,
                      const Declaration& form, const ReleaseSet& with) {
    const Knowledge& knowledge = inquiry.knowledge;
    const ReleaseSet without = knowledge.releases_without(name, form.family);
    const std::optional<Release> toolkit = inquiry.toolkit(form.family);
    if (message.kind == MessageKind::missing_name && is_in_toolkit(inquiry, message)) {
        return mixed_headers();
    }
    if (form.family != Family::rocm && inquiry.log.platforms == std::set{Family::rocm}) {
        return of_other_platform(name);
    }
    const bool is_ancient = toolkit && *toolkit < *knowledge.rules.catalog.releases(form.family).begin();
    if (is_ancient && without.empty()) {
        return Cause{.id = "ancient toolkit",
                     .symbols = {name},
                     .summary =
                         fmt::format("newer than {}, which the history does not reach back to", title_of(*toolkit)),
                     .certainty = Certainty::likely,
                     .builds_on = with,
                     .steps = {fmt::format("Build with {}.", knowledge.describe(with))}};
    }
    if (without.empty() || (toolkit && with.contains(*toolkit)) || inquiry.misses_basics(message, form)) {
        return not_included(inquiry, name, form, with);
    }
    const auto gone = without.upper_bound(*with.rbegin());
    const bool came = *without.begin() < *with.begin();
    const bool is_too_old = gone == without.end() || (toolkit && *toolkit < *with.begin());
    Cause cause{.symbols = {name}, .fails_on = without, .builds_on = with};
    if (is_too_old) {
        cause.summary =
            came ? fmt::format("added in {}", title_of(*with.begin())) : "missing from " + knowledge.describe(without);
        cause.certainty = toolkit || form.kind == EntityKind::field ? Certainty::certain : Certainty::likely;
        cause.details.push_back(toolkit ? fmt::format("{} is too old.", title_of(*toolkit))
                                        : "The toolkit is too old.");
    } else {
        cause.summary = fmt::format("removed in {}{}", title_of(*gone),
                                    came && !toolkit ? ", and added in " + version_of(*with.begin()) : "");
    }
    cause.id = knowledge.describe(with) + cause.summary;
    inquiry.add_migrations(cause, name, form.family,
                           form.kind == EntityKind::field ? FindingKind::missing_member : FindingKind::missing_name);
    cause.steps.push_back(fmt::format("Build with {}, or use it only under `#if {}`.", knowledge.describe(with),
                                      knowledge.condition_for(with, form.component)));
    const ComponentAdvice advice = knowledge.log_rules.advice_for(form.family, form.component);
    if (!is_too_old && !advice.removed.empty()) {
        cause.steps.push_back(advice.removed);
    }
    if (cause.certainty == Certainty::likely) {
        cause.steps.push_back(
            fmt::format("If the toolkit is new enough, it has the name in {}. {}", home_of(form), advice.undeclared));
    }
    return cause;
}

Cause explain_redefinition(const Knowledge& knowledge, const std::string& name, const Declaration& form,
                           const ReleaseSet& with) {
    return {.id = "redefinition " + knowledge.describe(with),
            .symbols = {name},
            .summary = "defined by the project, and by the toolkit too",
            .details = {fmt::format("{} declares it on {}. A release may also widen a declaration to the host, or "
                                    "to more GPU architectures.",
                                    home_of(form), knowledge.describe(with))},
            .fails_on = with,
            .steps = {"Keep the project's definition for the releases that lack one. `gpucompat scan --target " +
                      id_of(form.family) + "@all` shows which those are."}};
}

std::optional<Cause> explain_deprecated(const Inquiry& inquiry, const std::string& name) {
    const Family family = inquiry.family_of(name);
    ReleaseSet deprecated;
    ReleaseSet current;
    for (const Declaration& form : inquiry.knowledge.rules.history.declarations(name, family)) {
        (form.deprecated ? deprecated : current).insert(form.releases.begin(), form.releases.end());
    }
    if (deprecated.empty()) {
        return std::nullopt;
    }
    std::erase_if(current, [&](Release release) { return deprecated.contains(release); });
    Cause cause{
        .symbols = {name},
        .summary = fmt::format("deprecated in {}, and this build makes warnings errors", title_of(*deprecated.begin())),
        .fails_on = deprecated,
        .builds_on = current};
    cause.id = cause.summary;
    inquiry.add_migrations(cause, name, family, FindingKind::deprecated);
    cause.steps.emplace_back("Until the code is changed, build with -Wno-error=deprecated-declarations.");
    return cause;
}

} // namespace

std::optional<Cause> explain_name(const Inquiry& inquiry, const LogMessage& message) {
    const std::string name = name_in(inquiry, message);
    if (name.empty()) {
        return std::nullopt;
    }
    if (message.kind == MessageKind::deprecated) {
        return explain_deprecated(inquiry, name);
    }
    const Declaration form = inquiry.newest_form(name);
    const ReleaseSet with = inquiry.knowledge.rules.history.releases_with(name, form.family);
    if (with.empty()) {
        return std::nullopt;
    }
    return message.kind == MessageKind::redefinition ? explain_redefinition(inquiry.knowledge, name, form, with)
                                                     : explain_missing(inquiry, message, name, form, with);
}

} // namespace gpucompat
