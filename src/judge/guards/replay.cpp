#include "judge/guards/replay.h"

#include "base/syntax/condition.h"

#include <algorithm>

namespace gpucompat {
namespace {

constexpr std::size_t max_replay_depth = 200;
constexpr std::size_t max_directives = 500'000;

} // namespace

Replay::Replay(UnitText& text, const Replay* parsed, ReplayChanges changes)
    : text_(text), parsed_(parsed), changes_(std::move(changes)) {
    if (const std::optional<MacroRewrite>& rewrite = changes_.rewrite) {
        rewritten_line_ = rewrite->old.start().directive_ref();
        if (rewritten_line_.directive().name == "define") {
            rewritten_macro_ = parse_macro(rewritten(rewritten_line_, rewritten_line_.directive().first_token + 1),
                                           form_of(*rewritten_line_.file, rewritten_line_.directive()));
        }
    }
    const Context& context = text_.context();
    bind_outside(context.facts.predefined, MacroOrigin::command, {});
    bind_outside(changes_.macros.predefined, MacroOrigin::command, {});
    for (const auto& [name, text] : changes_.fixed) {
        bindings_[name].push_back({time_++, MacroOrigin::command, {}, text});
    }
    std::vector<std::string> paths = context.facts.forced_headers;
    paths.push_back(context.facts.main_file);
    for (const std::string& path : paths) {
        if (const SourceFile* const file = context.sources.find(path)) {
            enter(*file, {}, 0);
        }
    }
}

void Replay::bind(std::string_view name, MacroOrigin origin, DirectiveRef line, std::string_view text) {
    if (!changes_.fixed.contains(name)) {
        bindings_[name].push_back({time_++, origin, line, text});
    }
}

void Replay::bind_outside(const MacroDefinitions& definitions, MacroOrigin origin, DirectiveRef line) {
    const MacroChanges& changes = changes_.macros;
    for (const auto& [name, text] : definitions) {
        if (const auto changed = changes.predefined.find(name); changed != changes.predefined.end()) {
            bind(name, origin, line, changed->second);
        } else if (!changes.undefined.contains(name)) {
            const auto redefined = changes.redefined.find(name);
            bind(name, origin, line, redefined == changes.redefined.end() ? text : redefined->second);
        }
    }
}

void Replay::enter(const SourceFile& file, DirectiveRef from, std::size_t depth) {
    const auto [entry, is_new] = visits_.try_emplace(&file);
    Visit& visit = entry->second;
    if (is_new) {
        visit = {.included_from = from, .time = time_, .steps = std::vector<Step>(file.directives().size())};
        files_.push_back(&file);
    }
    if (visit.is_once) {
        return;
    }
    const auto is_past_limit = [&] {
        const bool is_past = depth > max_replay_depth || ++directives_ > max_directives;
        is_guessed_ = is_guessed_ || is_past;
        return is_past;
    };
    const auto note_time = [&](std::size_t index) {
        visit.steps[index].time_after = std::min(visit.steps[index].time_after, time_);
    };
    text_.outline(file).walk(
        [&](std::size_t branch) {
            const bool is_taken = !is_past_limit() && decide({&file, branch}, visit.steps[branch]);
            if (is_taken) {
                note_time(branch);
            }
            return is_taken;
        },
        [&](std::size_t directive) {
            if (!is_past_limit()) {
                carry_out({&file, directive}, visit, depth);
                note_time(directive);
            }
        });
}

void Replay::carry_out(DirectiveRef line, Visit& visit, std::size_t depth) {
    const std::string_view name = line.directive().name;
    const std::string_view subject = line.subject();
    if ((name == "define" || name == "undef") && !subject.empty()) {
        bind(subject, MacroOrigin::project, line);
    } else if (name.starts_with("include") || name == "import") {
        include(line, visit.steps[line.index].visits++, depth);
    } else if (name == "error") {
        error_lines_.push_back(line);
    } else if (name == "pragma" && subject == "once") {
        visit.is_once = true;
    } else if (name == "pragma" && (subject == "push_macro" || subject == "pop_macro")) {
        const std::string_view quoted = line.file->spelling(line.directive().first_token + 2);
        const std::string_view macro = quoted.size() > 2 ? quoted.substr(1, quoted.size() - 2) : quoted;
        std::vector<std::optional<Binding>>& stack = pushed_[macro];
        if (subject == "push_macro") {
            const Binding* const now = binding(macro, time_);
            stack.push_back(now != nullptr ? std::optional(*now) : std::nullopt);
        } else if (!stack.empty()) {
            // A project's binding at anything but a #define undefines.
            const Binding old = stack.back().value_or(Binding{0, MacroOrigin::project, line, {}});
            bind(macro, old.origin, old.line, old.text);
            stack.pop_back();
        }
    }
}

void Replay::include(DirectiveRef line, std::size_t earlier_visits, std::size_t depth) {
    const std::span<const Inclusion* const> known = text_.inclusions_at(line);
    const Inclusion* inclusion = known.empty() ? nullptr : known[std::min(earlier_visits, known.size() - 1)];
    if (inclusion == nullptr && parsed_ != nullptr) {
        new_inclusions_.push_back(line);
        if (const SourceFile* const header = text_.guess_header(line)) {
            enter(*header, line, depth + 1);
            return;
        }
        const std::vector<Inclusion>& all = text_.context().facts.inclusions;
        const auto same = std::ranges::find(all, line.header(), &Inclusion::spelled);
        inclusion = same == all.end() ? nullptr : &*same;
    }
    if (inclusion == nullptr) {
        return;
    }
    if (inclusion->owner != Owner::project) {
        bind_outside(inclusion->defines, MacroOrigin::header, line);
    } else if (const SourceFile* const header = text_.context().sources.find(inclusion->resolved)) {
        enter(*header, line, depth + 1);
    }
}

bool Replay::decide(DirectiveRef branch, Step& step) {
    if (branch.directive().name == "else") {
        step.is_taken = parsed_ != nullptr || text_.was_taken(branch);
        return step.is_taken;
    }
    Decision decision = {branch, time_, false, false, expand_macros(condition_of(branch), macros_at(time_))};
    const std::optional<bool> value = Condition(decision.expansion).holds();
    if (parsed_ == nullptr) {
        // The facts join all visits of a file, so a branch that they show as taken may not have been taken this time.
        const Visit& visit = visits_.at(branch.file);
        const bool is_only_visit = visit.is_once || text_.times_included(*branch.file) <= (visit.included_from ? 1 : 0);
        decision.is_taken = text_.was_taken(branch) && (is_only_visit || value.value_or(true));
        decision.is_evaluated = value == decision.is_taken;
    } else {
        const Decision* const parsed = parsed_->decision_at(branch);
        const bool was_followed = parsed != nullptr && !parsed->is_evaluated;
        const bool is_as_parsed = was_followed && decision.expansion.is_complete &&
                                  std::ranges::equal(parsed->expansion.tokens, decision.expansion.tokens, {},
                                                     &MacroToken::text, &MacroToken::text);
        const bool was_misjudged = was_followed && Condition(parsed->expansion).holds().has_value();
        decision.is_taken = is_as_parsed ? parsed->is_taken : value.value_or(false);
        decision.is_evaluated = !is_as_parsed && value && !was_misjudged;
        is_guessed_ = is_guessed_ || (!is_as_parsed && !decision.is_evaluated);
    }
    if (step.decision == no_index || (decision.is_taken && !step.is_taken)) {
        step.decision = decisions_.size();
    }
    step.is_taken = step.is_taken || decision.is_taken;
    return decisions_.emplace_back(std::move(decision)).is_taken;
}

MacroTokens Replay::rewritten(DirectiveRef line, std::size_t first) const {
    const std::size_t end = line.directive().end_token;
    if (line != rewritten_line_) {
        return macro_tokens(*line.file, first, end);
    }
    const MacroRewrite& rewrite = *changes_.rewrite;
    MacroTokens tokens = macro_tokens(*line.file, first, rewrite.old.first);
    for (const MacroTokens& part : {macro_tokens(rewrite.text), macro_tokens(*line.file, rewrite.old.end, end)}) {
        tokens.insert(tokens.end(), part.begin(), part.end());
    }
    return tokens;
}

MacroTokens Replay::condition_of(DirectiveRef branch) const {
    return as_condition(branch.directive(), rewritten(branch, branch.directive().first_token));
}

Replay::Step Replay::step_at(DirectiveRef line) const {
    const auto visit = visits_.find(line.file);
    return visit == visits_.end() ? Step() : visit->second.steps[line.index];
}

bool Replay::is_active(TokenRef site) const {
    const DirectiveRef branch = {site.file, text_.outline(*site.file).around_token(site.token)};
    return branch ? is_taken(branch) : visits_.contains(site.file);
}

std::vector<CodeRange> Replay::code_beyond(const Replay& other) const {
    std::vector<CodeRange> ranges;
    for (const SourceFile* const file : files_) {
        std::size_t first = 0;
        const auto cut_at = [&](std::size_t end) {
            if (first < end && is_active({file, first}) && !other.is_active({file, first})) {
                ranges.push_back({file, first, end});
            }
            first = end;
        };
        for (const Directive& directive : file->directives()) {
            cut_at(file->token_at(directive.begin));
            cut_at(directive.end_token);
        }
        cut_at(file->tokens().size());
    }
    return ranges;
}

std::vector<DirectiveRef> Replay::path_to(TokenRef site) const {
    std::vector<DirectiveRef> path;
    for (const SourceFile* file = site.file; file != nullptr;) {
        const IfTree& outline = text_.outline(*file);
        for (std::size_t i = outline.around_token(site.token); i != no_index; i = outline.around(i)) {
            path.push_back({file, i});
        }
        const auto visit = visits_.find(file);
        const DirectiveRef from = visit == visits_.end() ? DirectiveRef() : visit->second.included_from;
        if (from) {
            path.push_back(from);
            site = first_token_of(from);
        }
        file = from.file;
    }
    return path;
}

std::optional<long long> Replay::value_of(std::string_view name, std::size_t time) const {
    const Expansion expansion = expand_macros(macro_tokens(name), macros_at(time));
    const Condition value(expansion);
    return value.nodes().empty()
               ? std::nullopt
               : value.value_of(value.nodes().size() - 1, [](std::string_view) { return std::nullopt; });
}

const Decision* Replay::decision_at(DirectiveRef branch) const {
    const std::size_t decision = step_at(branch).decision;
    return decision == no_index ? nullptr : &decisions_[decision];
}

std::size_t Replay::time_at(TokenRef site) const {
    const Visit& visit = visits_.at(site.file);
    const std::size_t before = text_.outline(*site.file).before_token(site.token);
    return before == no_index ? visit.time : visit.steps[before].time_after;
}

const Binding* Replay::binding(std::string_view name, std::size_t time) const {
    const auto found = bindings_.find(name);
    if (found == bindings_.end()) {
        return nullptr;
    }
    const auto after = std::ranges::lower_bound(found->second, time, {}, &Binding::time);
    return after == found->second.begin() ? nullptr : &*std::prev(after);
}

const Macro* Replay::macro(std::string_view name, std::size_t time) const {
    const Binding* const found = binding(name, time);
    if (found == nullptr) {
        return nullptr;
    }
    if (found->origin != MacroOrigin::project) {
        return &text_.macro(found->text);
    }
    if (found->line.directive().name != "define") {
        return nullptr;
    }
    return found->line == rewritten_line_ ? &rewritten_macro_ : &text_.macro(found->line);
}

MacroLookup Replay::macros_at(std::size_t time) const {
    return [this, time](std::string_view name) { return macro(name, time); };
}

std::set<std::string_view> Replay::outside_macros() const {
    std::set<std::string_view> names;
    for (const auto& [name, bindings] : bindings_) {
        if (std::ranges::any_of(bindings, [](const Binding& one) { return one.origin != MacroOrigin::project; })) {
            names.insert(name);
        }
    }
    return names;
}

bool same_branches(const Replay& a, const Replay& b) {
    return std::ranges::equal(a.decisions(), b.decisions(), [](const Decision& x, const Decision& y) {
        return x.line == y.line && x.is_taken == y.is_taken;
    });
}

} // namespace gpucompat
