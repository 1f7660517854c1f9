#include "base/syntax/arguments.h"
#include "base/syntax/text.h"
#include "judge/analysis/judge.h"
#include "knowledge/rules/conventions.h"
#include "knowledge/rules/differences.h"

#include <fmt/format.h>

namespace gpucompat {

namespace {

/// What of the SDK's clang is known to have looked at.
class Judged {
public:
    Judged(const UnitParse& parsed, const ReleaseSet& targets)
        : context_(parsed.context), differences_(context_.rules.history, context_.rules.catalog, targets) {
        for (const Use& use : context_.facts.uses) {
            uses_.emplace(use.at.file, use.at.offset);
        }
        for (const Use& call : context_.facts.resolved_calls) {
            calls_.emplace(call.at.file, call.at.offset);
            called_.insert(context_.rules.history.plain_name(call.name));
        }
        for (const SourceOffset& spot : context_.facts.macro_expansions) {
            if (const std::optional<TokenRef> site = site_at(context_, spot)) {
                expanded_.insert(site->spelling());
            }
        }
    }

    void note_records(const SourceFile& file) { differences_.note_records(file); }

    /// The name at the token, if it needed a judgement that it did not get.
    std::optional<std::string> missed_at(const SourceFile& file, std::size_t index) {
        const Token& token = file.tokens()[index];
        if (token.kind != TokenKind::identifier || context_.facts.declared_names.contains(token.text) ||
            !is_compiled(file, token)) {
            return std::nullopt;
        }
        const bool is_call = file.spelling(index + 1) == "(";
        const std::pair<std::string_view, std::size_t> place(file.path(), token.offset);
        // Clang places what a macro's body holds at the macro's use.
        if (is_call ? calls_.contains(place) || (token.directive != no_index && called_.contains(token.text))
                    : uses_.contains(place)) {
            return std::nullopt;
        }
        for (std::string& name : differences_.names_at(file, index)) {
            const bool is_sdk_name = platform_by_prefix(name) || contains(name, "::") || name.starts_with("__");
            const bool is_method = is_call && (file.spelling(index - 1) == "." || file.spelling(index - 1) == "->");
            if (is_sdk_name && !is_method &&
                (context_.rules.history.presence(name, context_.release) == Presence::absent ||
                 differences_.changes_form(name, argument_count(file, index)))) {
                return std::move(name);
            }
        }
        return std::nullopt;
    }

    bool was_missed(const std::string& pasted) {
        const std::vector<Diagnostic>& diagnostics = context_.facts.diagnostics;
        return !called_.contains(pasted) && !context_.facts.declared_names.contains(pasted) &&
               std::ranges::count(diagnostics, pasted, &Diagnostic::name) == 0 &&
               !context_.rules.history.with_name(context_.release.family, pasted).empty() &&
               (context_.rules.history.presence(pasted, context_.release) == Presence::absent ||
                differences_.changes_form(pasted, std::nullopt));
    }

private:
    bool is_compiled(const SourceFile& file, const Token& token) const {
        const Directive* const line = token.directive == no_index ? nullptr : &file.directives()[token.directive];
        return (line == nullptr || (line->name == "define" && expanded_.contains(file.spelling(line->first_token)))) &&
               context_.is_active(file.path(), token.offset);
    }

    const Context& context_;
    ApiDifferences differences_;
    std::set<std::pair<std::string_view, std::size_t>> uses_;
    std::set<std::pair<std::string_view, std::size_t>> calls_;
    std::set<std::string, std::less<>> called_;
    std::set<std::string_view> expanded_;
};

} // namespace

std::optional<std::string> unjudged_name(const UnitParse& parsed, const ReleaseSet& targets) {
    const Context& context = parsed.context;
    Judged judged(parsed, targets);
    std::vector<const SourceFile*> files;
    for (const auto& [path, skipped] : context.facts.project_files) {
        if (const SourceFile* const file = context.sources.find(path)) {
            judged.note_records(*file);
            files.push_back(file);
        }
    }
    for (const SourceFile* const file : files) {
        for (std::size_t i = 0; i < file->tokens().size(); ++i) {
            if (const std::optional<std::string> name = judged.missed_at(*file, i)) {
                const Place place = context.place_of(file->path(), file->tokens()[i].offset);
                return fmt::format("{} at {}:{}", *name, place.file, place.line);
            }
        }
    }
    const std::set<std::string>& pasted = context.facts.pasted_names;
    const auto missed = std::ranges::find_if(pasted, [&](const std::string& name) { return judged.was_missed(name); });
    return missed == pasted.end() ? std::nullopt : std::optional(*missed + ", which a macro pastes together,");
}

} // namespace gpucompat
