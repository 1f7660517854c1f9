#include "build/reading/cmake_variables.h"

#include "rules/build_conventions.h"
#include "rules/components.h"
#include "syntax/text.h"

#include <algorithm>

namespace gpucompat::reading {

std::vector<Text> cmake_list(TextView text) {
    return pieces_of(text, ";");
}

const CMakeVariables::Variable* CMakeVariables::find(const std::string& name, std::size_t levels_up) const {
    for (std::size_t i = scopes_.size() - levels_up; i-- > 0;) {
        if (const auto found = scopes_[i].find(name); found != scopes_[i].end()) {
            if (found->second.value) {
                return &found->second;
            }
            break;
        }
    }
    const auto cached = cache_.find(name);
    return cached == cache_.end() ? nullptr : &cached->second;
}

Truth CMakeVariables::is_defined(const std::string& name, Origin at) {
    const Text value = get(name, at);
    const Variable* const variable = find(name, 0);
    return variable != nullptr ? Truth{true, variable->maybe_unset} : Truth{!value.empty(), doubt_in(value)};
}

Text CMakeVariables::get(const std::string& name, Origin at) {
    evaluation.note_use(name);
    if (const Variable* const variable = find(name, 0)) {
        evaluation.spend(variable->value->size());
        return *variable->value;
    }
    if (std::optional<Text> fact = evaluation.fact("cmake", name, at)) {
        return std::move(*fact);
    }
    // FindCUDA's name for a library, which is NOTFOUND where there is none.
    if (name.starts_with("CUDA_") && name.ends_with("_LIBRARY") && name.size() > 13) {
        Text library = literal(name.substr(5, name.size() - 13));
        if (const std::optional<ReleaseSet> having = evaluation.catalog.releases_with_library(plain(library))) {
            for (std::size_t i = 0; i < library.size(); ++i) {
                library[i].origin = at + 5 + static_cast<Origin>(i);
            }
            const Truth is_there = evaluation.release_is_among(*having, at);
            return doubted(library + literal(is_there.holds ? "" : "-NOTFOUND"), is_there.doubt);
        }
    }
    const bool is_foreign =
        contains(name, std::string{unknown_letter}) || matches_any(name, build_conventions().set_by_cmake);
    return is_foreign ? unknown(at) : evaluation.unset(at);
}

void CMakeVariables::set(const std::string& name, Text value, std::size_t levels_up) {
    if (levels_up >= scopes_.size()) {
        return;
    }
    const Variable* const old = find(name, levels_up);
    const Origin doubt = evaluation.doubt();
    const Variable variable = {evaluation.assigned(old != nullptr ? *old->value : Text(), std::move(value), ';'),
                               doubt == 0       ? 0
                               : old != nullptr ? old->maybe_unset
                                                : doubt};
    if (levels_up > 0) {
        scopes_.back().try_emplace(name, old != nullptr ? *old : Variable());
    }
    scopes_[scopes_.size() - 1 - levels_up][name] = variable;
}

void CMakeVariables::unset(const std::string& name) {
    if (evaluation.doubt() == 0) {
        scopes_.back()[name] = {};
    } else if (find(name, 0) != nullptr) {
        set(name, {});
        scopes_.back()[name].maybe_unset = evaluation.doubt();
    }
}

void CMakeVariables::bind(const std::string& name, Text value) {
    scopes_.back()[name] = {std::move(value)};
}

void CMakeVariables::set_cached(const std::string& name, Text value) {
    Variable& variable = cache_.try_emplace(name, Variable{Text(), evaluation.doubt()}).first->second;
    variable.value = evaluation.assigned(*variable.value, std::move(value), ';');
}

void CMakeVariables::lose(const std::string& name, Origin at) {
    if (find(name, 0) != nullptr || !evaluation.fact("cmake", name, at)) {
        evaluation.under(at, [&] { set(name, unknown(at)); });
    }
}

void CMakeVariables::in_scope(const Evaluation::Body& body) {
    scopes_.emplace_back();
    body();
    scopes_.pop_back();
}

Text CMakeVariables::expand(TextView text, std::size_t& i, int depth) {
    Text result;
    for (; i < text.size() && (depth == 0 || text[i].c != '}'); ++i) {
        const std::string ahead =
            text[i].c == '$' ? plain(text.subspan(i, std::min<std::size_t>(text.size() - i, 5))) : "";
        if (text[i].c == '\\' && i + 1 < text.size()) {
            Letter escaped = text[++i];
            escaped.c = escaped.c == 'n' || escaped.c == 't' ? ' ' : escaped.c;
            result += text[i].c == '\n' ? Text() : Text{escaped};
        } else if ((ahead.starts_with("${") || ahead == "$ENV{") && depth < max_nesting) {
            i += ahead[1] == '{' ? 2U : 5U;
            const Origin at = text[i - 1].origin + 1;
            const Text name = expand(text, i, depth + 1);
            result +=
                doubt_in(name) != 0 ? unknown(at) : get(ahead[1] == '{' ? plain(name) : "ENV{" + plain(name) + '}', at);
        } else {
            result.push_back(text[i]);
        }
    }
    return result;
}

std::vector<CMakeArgument> CMakeVariables::expand(const std::vector<CMakeArgument>& arguments) {
    std::vector<CMakeArgument> result;
    for (const CMakeArgument& argument : arguments) {
        std::size_t i = 0;
        Text text = argument.form == CMakeArgument::Form::bracket ? argument.text : expand(argument.text, i, 0);
        evaluation.spend(argument.text.size());
        if (argument.form != CMakeArgument::Form::unquoted) {
            result.push_back({std::move(text), argument.form});
            continue;
        }
        for (Text& item : cmake_list(text)) {
            result.push_back({std::move(item)});
        }
    }
    return result;
}

void CMakeVariables::run_set(const std::vector<Text>& arguments, Origin at) {
    const std::string name = plain(arguments[0]);
    const auto end = std::find_if(arguments.begin() + 1, arguments.end(), [](const Text& argument) {
        return plain(argument) == "CACHE" || plain(argument) == "PARENT_SCOPE";
    });
    Text value = joined({arguments.begin() + 1, end}, ";");
    if (arguments.size() == 1) {
        unset(name);
    } else if (end == arguments.end() || plain(*end) == "PARENT_SCOPE") {
        set(name, std::move(value), end == arguments.end() ? 0 : 1);
    } else if (plain(arguments.back()) == "FORCE" || (end + 1 != arguments.end() && plain(end[1]) == "INTERNAL")) {
        set_cached(name, value);
        set(name, std::move(value));
    } else if (!is_cached(name)) {
        set_cached(name, evaluation.as_default(std::move(value), at));
    } else if (const Origin doubt = cache_[name].maybe_unset; doubt != 0) {
        evaluation.under(doubt, [&] { set_cached(name, std::move(value)); });
    }
}

bool CMakeVariables::run_list(const std::vector<Text>& arguments) {
    const std::string operation = plain(arguments[0]);
    const std::string name = plain(arguments[1]);
    const Text old = get(name, origin_of(arguments[1]));
    const Text given = joined(std::span(arguments).subspan(2), ";");
    if (operation == "APPEND" || operation == "PREPEND") {
        const Text between = literal(old.empty() || given.empty() ? "" : ";");
        set(name, operation == "APPEND" ? old + between + given : given + between + old);
        return true;
    }
    std::vector<Text> items = cmake_list(old);
    if (operation == "REMOVE_ITEM") {
        for (const Text& removed : cmake_list(given)) {
            for (Text& item : items) {
                if (has_unknown(removed) || plain(item) == plain(removed)) {
                    item = doubt_in(removed) != 0 ? doubted(item, doubt_in(removed)) : Text();
                }
            }
        }
        std::erase_if(items, [](const Text& item) { return item.empty(); });
    } else if (operation == "GET" || operation == "LENGTH" || operation == "FIND") {
        lose(plain(arguments.back()), origin_of(arguments[0]));
        return true;
    } else if (operation == "JOIN" && arguments.size() == 4) {
        set(plain(arguments[3]), joined(items, plain(arguments[2])));
        return true;
    } else if (operation != "SORT" && operation != "REMOVE_DUPLICATES" && operation != "REVERSE") {
        return false;
    }
    set(name, joined(items, ";"));
    return true;
}

bool CMakeVariables::run_string(const std::vector<Text>& arguments, Origin at) {
    const std::string operation = plain(arguments[0]);
    const std::span<const Text> rest = std::span(arguments).subspan(2);
    if (operation == "APPEND" || operation == "PREPEND" || operation == "CONCAT") {
        const Text old = operation == "CONCAT" ? Text() : get(plain(arguments[1]), at);
        // Text that grows past this is the content of a generated file, not flags, and costs a copy each time.
        constexpr std::size_t longest_flags = 4096;
        if (old.size() > longest_flags) {
            lose(plain(arguments[1]), at);
        } else {
            set(plain(arguments[1]), operation == "APPEND" ? old + joined(rest, "") : joined(rest, "") + old);
        }
    } else if (operation == "REPLACE" && arguments.size() > 3) {
        set(plain(arguments[3]), substituted(joined(rest.subspan(2), ""), arguments[1], arguments[2]));
    } else if (operation == "STRIP" && arguments.size() == 3) {
        set(plain(arguments[2]), copied(stripped(arguments[1])));
    } else {
        return false;
    }
    return true;
}

bool CMakeVariables::run_command(const std::string& name, const std::vector<Text>& arguments, Origin at) {
    if (name == "set") {
        run_set(arguments, at);
    } else if (name == "unset") {
        unset(plain(arguments[0]));
        if (arguments.size() > 1 && plain(arguments[1]) == "CACHE" && is_cached(plain(arguments[0]))) {
            set_cached(plain(arguments[0]), {});
            std::erase_if(cache_, [&](const auto& entry) {
                return entry.first == plain(arguments[0]) && evaluation.doubt() == 0;
            });
        }
    } else if (name == "option") {
        run_set({arguments[0], arguments.size() > 2 ? arguments[2] : literal("OFF"), literal("CACHE")}, at);
    } else {
        return arguments.size() > 1 &&
               (name == "list" ? run_list(arguments) : name == "string" && run_string(arguments, at));
    }
    return true;
}

} // namespace gpucompat::reading
