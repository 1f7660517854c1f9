#include "commands/build/reading/cmake_variables.h"

#include "base/syntax/text.h"

#include <algorithm>
#include <utility>

namespace gpucompat::reading {
namespace {

/// The value of ${CUDA_nvToolsExt_LIBRARY}, with the place of the library's name in that.
Text library_variable(Evaluation& evaluation, const std::string& variable, Origin at) {
    const std::size_t start = variable.find('_') + 1;
    Text name = literal(variable.substr(start, variable.rfind('_') - start));
    for (std::size_t i = 0; i < name.size(); ++i) {
        name[i].origin = at + static_cast<Origin>(std::string_view("${").size() + start + i);
    }
    return name + literal(evaluation.lacks_library(plain(name)) ? "-NOTFOUND" : "");
}

} // namespace

const CMakeVariables::Variable* CMakeVariables::find(const std::string& name, std::size_t levels_up) const {
    for (std::size_t level = scopes_.size() - levels_up; level-- > 0;) {
        if (const auto found = scopes_[level].find(name); found != scopes_[level].end()) {
            return &found->second;
        }
    }
    return nullptr;
}

CMakeVariables::Variable CMakeVariables::look_up(const std::string& name, Origin at) {
    evaluation.note_variable(name);
    const Variable* const own = find(name, 0);
    if (own != nullptr && own->value && own->maybe_unset == 0) {
        return *own;
    }
    Variable below = cache_.contains(name) ? cache_.at(name) : Variable();
    for (const auto& [section, doubt] : fact_sections) {
        if (!below.value) {
            std::optional<Text> fact = evaluation.fact(section, name, at);
            fact = fact && plain(*fact) == "<library>" ? library_variable(evaluation, name, at) : fact;
            below = {fact ? std::optional(doubted(*fact, doubt)) : fact, !fact                         ? 0
                                                                         : is_filled(*fact).doubt != 0 ? doubt_in(*fact)
                                                                                                       : doubt};
        }
    }
    const auto is_prefix = [lower = lowercase(name)](const std::string& prefix) { return lower.starts_with(prefix); };
    if (!below.value && std::ranges::any_of(foreign_prefixes, is_prefix)) {
        below = {foreign(at), at | foreign_mark};
    }
    if (own == nullptr || !own->value) {
        return below;
    }
    return {*own->value + (below.value ? literal(";") + doubted(*below.value, own->maybe_unset) : Text()),
            below.value ? below.maybe_unset : own->maybe_unset};
}

Truth CMakeVariables::is_defined(const std::string& name, Origin at) {
    const Variable variable = look_up(name, at);
    return {variable.value.has_value(), variable.maybe_unset};
}

Text CMakeVariables::get(const std::string& name, Origin at) {
    return look_up(name, at).value.value_or(Text());
}

void CMakeVariables::set(const std::string& name, std::optional<Text> value, std::size_t levels_up) {
    if (levels_up >= scopes_.size()) {
        return;
    }
    const Variable* const found = find(name, levels_up);
    const Variable old = found != nullptr && (levels_up > 0 || evaluation.doubt() != 0) ? *found : Variable();
    // A scope keeps the values with which it began.
    scopes_.back().try_emplace(name, old);
    Variable& variable = scopes_[scopes_.size() - 1 - levels_up][name];
    if (evaluation.doubt() == 0 || (!old.value && !value)) {
        variable = {std::move(value)};
    } else {
        const Doubt maybe_unset = old.value && value ? old.maybe_unset : evaluation.doubt();
        variable = {evaluation.assigned(old.value.value_or(Text()), value.value_or(Text()), ';'), maybe_unset};
    }
}

void CMakeVariables::append(const std::string& name, const Text& more, std::string_view separator, Origin at) {
    const auto own = scopes_.back().find(name);
    if (own == scopes_.back().end() || !own->second.value) {
        const Variable old = look_up(name, at);
        scopes_.back()[name] = {old.value.value_or(Text()), evaluation.doubt() == 0 ? 0
                                                            : old.value             ? old.maybe_unset
                                                                                    : evaluation.doubt()};
    }
    Text& value = *scopes_.back()[name].value;
    value += doubted(literal(value.empty() ? "" : separator) + more, evaluation.doubt());
}

void CMakeVariables::set_cached(const std::string& name, Text value, Force force) {
    const auto [slot, is_new] = cache_.try_emplace(name, Variable{Text(), evaluation.doubt()});
    Variable& variable = slot->second;
    if (is_new || force == Force::yes || variable.maybe_unset != 0) {
        evaluation.under(force == Force::yes ? 0 : variable.maybe_unset,
                         [&] { variable.value = evaluation.assigned(*variable.value, std::move(value), ';'); });
        variable.maybe_unset = evaluation.doubt() == 0 ? 0 : variable.maybe_unset;
    }
}

void CMakeVariables::bind(const std::string& name, std::optional<Text> value) {
    scopes_.back()[name] = {std::move(value)};
}

bool CMakeVariables::follows(const std::string& policy) {
    const std::string chosen = plain(get("<policy>" + policy, 0) + get("CMAKE_POLICY_DEFAULT_" + policy, 0));
    return chosen.empty() ? std::is_gteq(compare_versions(plain(get("<policies>", 0)),
                                                          plain(*evaluation.fact("cmake policies", policy, 0))))
                          : chosen.starts_with("NEW");
}

void CMakeVariables::in_scope(const Evaluation::Body& body) {
    scopes_.emplace_back();
    std::vector<std::map<std::string, Text>> outside = std::exchange(macro_arguments, {});
    body();
    macro_arguments = std::move(outside);
    scopes_.pop_back();
}

Text CMakeVariables::expand(TextView text, std::size_t& i, int depth) {
    Text result;
    for (; i < text.size() && (depth == 0 || text[i].c != '}'); ++i) {
        const std::string start =
            text[i].c == '$' ? plain(text.subspan(i, std::min<std::size_t>(text.size() - i, 7))) : "";
        const std::size_t open = start.starts_with("${")      ? 2
                                 : start.starts_with("$ENV{") ? 5
                                 : start == "$CACHE{"         ? 7
                                                              : 0;
        if (text[i].c == '\\' && i + 1 < text.size()) {
            Letter letter = text[++i];
            letter.c = letter.c == 'n' ? '\n' : letter.c == 't' ? '\t' : letter.c;
            result += text[i].c == '\n' ? Text() : letter.c == ';' ? unknown(letter.origin) : Text{letter};
        } else if (open == 0) {
            result.push_back(text[i]);
        } else {
            const Origin at = text[i].origin;
            Text name;
            evaluation.nested([&] { name = expand(text, i += open, depth + 1); });
            const std::string key = open == 5 ? "ENV{" + plain(name) + '}' : plain(name);
            const bool is_argument = !macro_arguments.empty() && macro_arguments.back().contains(key);
            const Text value = doubt_in(name) != 0 || open == 7 ? unknown(graver(doubt_in(name), open == 7 ? at : 0))
                               : is_argument                    ? macro_arguments.back().at(key)
                               : open == 5 && find(key, 0) == nullptr
                                   ? evaluation.environment(plain(name), at).value_or(Text())
                                   : get(key, at);
            evaluation.spend(value.size());
            result += value;
        }
    }
    return result;
}

std::vector<CMakeArgument> CMakeVariables::expand(std::span<const CMakeArgument> arguments) {
    std::vector<CMakeArgument> expanded;
    for (const CMakeArgument& argument : arguments) {
        std::size_t i = 0;
        evaluation.spend(argument.text.size());
        Text text = argument.form == CMakeArgument::Form::bracket ? argument.text : expand(argument.text, i, 0);
        for (Text& item :
             argument.form == CMakeArgument::Form::unquoted ? cmake_list(text) : std::vector<Text>{std::move(text)}) {
            expanded.push_back({std::move(item), argument.form});
        }
    }
    return expanded;
}

std::vector<Text> cmake_list(TextView text) {
    return pieces_of(text, ";");
}

} // namespace gpucompat::reading
