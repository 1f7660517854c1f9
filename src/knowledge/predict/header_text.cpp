#include "base/syntax/text.h"
#include "knowledge/predict/projection.h"
#include "knowledge/rules/signature.h"

#include <fmt/format.h>
#include <optional>
#include <utility>

namespace gpucompat {
namespace {

std::string deprecation_of(const Entry& entry) {
    const std::string attribute = "__attribute__((deprecated)) ";
    return entry.silenced_by.empty() ? attribute
                                     : fmt::format("\n#if !defined({})\n{}\n#endif\n",
                                                   replaced(entry.silenced_by, " ", ") && !defined("), attribute);
}

std::string attributes_of(const ProjectedEntry& projected) {
    const Entry& entry = *projected.entry;
    std::string text;
    for (const std::string_view side : split(entry.space, ' ')) {
        text += fmt::format("__gpucompat_space({}) ", side);
    }
    if (entry.alignment != 0) {
        text += fmt::format("__attribute__((aligned({}))) ", entry.alignment);
    }
    if (!entry.attribute.empty()) {
        text += fmt::format("__attribute__(({})) ", entry.attribute);
    }
    return text + (projected.deprecated ? deprecation_of(entry) : "") +
           (entry.nodiscard ? "__gpucompat_nodiscard " : "");
}

std::string with_attributes(std::string text, const ProjectedEntry& projected) {
    const std::string attributes = attributes_of(projected);
    if (attributes.empty()) {
        return text;
    }
    std::size_t at = std::min(after_template_head(text), text.size());
    const EntryKind kind = projected.entry->kind;
    if (kind == EntryKind::record || kind == EntryKind::enumeration) {
        const bool is_scoped = text.starts_with("enum class ") || text.starts_with("enum struct ");
        at = std::min(text.find(' ', is_scoped ? text.find(' ') + 1 : at), text.size());
    } else if (kind == EntryKind::enumerator || text.substr(at).starts_with("using ")) {
        at = std::min(text.find(" = ", at), text.size());
    }
    return text.insert(at, ' ' + attributes);
}

std::string function_text(const ProjectedEntry& projected) {
    const Entry& entry = *projected.entry;
    // With no body a constant expression is known to be beyond the history; with a false one it would just be wrong.
    const bool has_body = (entry.defined || !entry.assertion.empty()) && !contains(entry.text, "constexpr ");
    const std::string check = entry.assertion.empty() ? "" : fmt::format(R"(static_assert({}, ""); )", entry.assertion);
    const std::string ending = entry.text.ends_with("{}") ? ""
                               : has_body                 ? " { " + check + "__builtin_unreachable(); }"
                                                          : ";";
    std::string text = with_attributes(entry.text, projected).append(ending);
    if (entry.cxx_only || !contains(entry.text, " = ")) {
        return text;
    }
    return fmt::format("#ifdef __cplusplus\n{}\n#else\n{}{}\n#endif", text,
                       with_attributes(without_defaults(entry), projected), ending);
}

std::string macro_text(const Entry& entry, Release release, const Catalog& catalog) {
    const VersionMacro* const version = catalog.version_macro(entry.name);
    const bool is_number = entry.text.find_first_not_of("0123456789 ", entry.name.size()) == std::string::npos;
    return version != nullptr && is_number && version->family == release.family
               ? fmt::format("#define {} {}", entry.name, version->value_on(release))
               : "#define " + entry.text;
}

std::string cxx_only(const Entry& entry, const std::string& text) {
    return entry.cxx_only ? fmt::format("#ifdef __cplusplus\n{}\n#endif", text) : text;
}

/// GCC takes no named type inside an anonymous record, so there a member's unnamed type loses the tag that the
/// history gave it, and is declared together with the member again.
class AnonymousRecords {
public:
    /// The text for an entry, where that is not the usual.
    std::optional<std::string> text_of(const Entry& entry) {
        if (const std::string tag = std::exchange(closed_, ""); !tag.empty()) {
            return replaced(entry.text, tag, "") + ';';
        }
        if (!entry.name.empty()) {
            return std::nullopt;
        }
        if (entry.kind == EntryKind::record || entry.kind == EntryKind::enumeration || entry.kind == EntryKind::scope) {
            const bool is_inner = entry.kind == EntryKind::record && contains(entry.text, " ") && !open_.empty() &&
                                  open_.back().is_anonymous;
            open_.push_back(
                {entry.kind == EntryKind::record && !contains(entry.text, " "), is_inner ? entry.text : ""});
            return is_inner ? std::optional(entry.text.substr(0, entry.text.find(' ')) + " {") : std::nullopt;
        }
        if (entry.kind == EntryKind::end && !open_.empty()) {
            closed_ = open_.back().dropped_tag;
            open_.pop_back();
        }
        return closed_.empty() ? std::nullopt : std::optional<std::string>("}");
    }

private:
    struct Open {
        bool is_anonymous = false;
        std::string dropped_tag;
    };

    std::vector<Open> open_; ///< Those without a name.
    std::string closed_;     ///< The tag that the last entry ended.
};

} // namespace

std::string header_text(const std::vector<ProjectedEntry>& entries, Release release, const Catalog& catalog) {
    std::vector<std::string> conditions;
    bool is_in_enumeration = false;
    const auto usual_text_of = [&](const ProjectedEntry& projected) -> std::string {
        const Entry& entry = *projected.entry;
        switch (entry.kind) {
        case EntryKind::function:
            return function_text(projected);
        case EntryKind::record:
        case EntryKind::enumeration:
            is_in_enumeration = entry.kind == EntryKind::enumeration;
            return with_attributes(entry.text, projected) + " {";
        case EntryKind::scope:
            return cxx_only(entry, entry.text + " {");
        case EntryKind::end:
            is_in_enumeration = false;
            // A namespace is in C++ alone, where a stray semicolon does no harm.
            return cxx_only(entry, entry.cxx_only ? "}" : "};");
        case EntryKind::enumerator:
            // The supplement knows some enumerators without their enumeration.
            return is_in_enumeration ? with_attributes(entry.text, projected) + ',' : "enum { " + entry.text + " };";
        case EntryKind::macro:
            return macro_text(entry, release, catalog);
        case EntryKind::include:
            return "#include " + entry.text;
        case EntryKind::undef:
            return "#undef " + entry.name;
        case EntryKind::pragma:
            return "#pragma " + entry.text;
        case EntryKind::error:
        case EntryKind::warning:
            return fmt::format("#{} {}", entry.kind == EntryKind::error ? "error" : "warning",
                               conditions.empty() ? "it must not be included" : "reached where " + conditions.back());
        case EntryKind::if_:
            conditions.push_back(entry.text);
            return "#if " + entry.text;
        case EntryKind::else_:
            conditions.back() = "!(" + conditions.back() + ')';
            return "#else";
        case EntryKind::endif:
            conditions.pop_back();
            return "#endif";
        default:
            return with_attributes(entry.text, projected) + (entry.text.ends_with(':') ? "" : ";");
        }
    };
    std::string text;
    AnonymousRecords anonymous;
    for (const ProjectedEntry& projected : entries) {
        const std::optional<std::string> own = anonymous.text_of(*projected.entry);
        text += own ? *own : usual_text_of(projected);
        text += '\n';
    }
    return fmt::format("#include <{}>\n{}", generated_prelude, text);
}

} // namespace gpucompat
