#include "commands/build/reading/evaluation.h"

#include "base/io/file.h"
#include "base/syntax/text.h"
#include "commands/compdb/file_kind.h"
#include "knowledge/rules/build_conventions.h"
#include "knowledge/rules/conventions.h"
#include "machine/toolchain/version.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace gpucompat::reading {

Release Evaluation::release() {
    build.depends_on_release = true;
    return release_;
}

bool Evaluation::lacks_library(const std::string& name) {
    const std::optional<ReleaseSet> having = catalog.releases_with_library(name);
    return having && having != catalog.releases(platform) && catalog.refuses(having, release());
}

std::optional<Text> Evaluation::fact(const std::string& section, const std::string& name, Origin at) {
    const std::string value = build_fact(section, name, platform).value_or("<unset>");
    if (value == "<unset>" || value == "<unknown>" || value == "<foreign>") {
        return value == "<unset>" ? std::nullopt : std::optional(value == "<foreign>" ? foreign(at) : unknown(at));
    }
    const Release number = contains(value, "<m") ? runtime_number_of(release()) : Release();
    return literal(
        replaced(replaced(value, "<major>", std::to_string(number.major)), "<minor>", std::to_string(number.minor)));
}

std::optional<Text> Evaluation::environment(const std::string& name, Origin at) {
    const char* const value = is_listed("taken_from_environment", name) ? std::getenv(name.c_str()) : nullptr;
    return value != nullptr ? literal(value) : fact("environment", name, at);
}

bool Evaluation::is_listed(const char* list, std::string_view name) const {
    return gpucompat::is_listed(list, name, platform);
}

bool Evaluation::mentions_toolkit(std::string_view text) const {
    return is_listed("toolkit_words", lowercase(replaced(std::string(text), files.root().native(), "")));
}

Doubt Evaluation::doubt() const {
    return graver(graver(flow_.caller, flow_.scope), graver(flow_.loop, flow_.branch));
}

Text Evaluation::assigned(const Text& before, Text after, char separator) {
    spend(doubt() == 0 ? 0 : before.size());
    return doubt() == 0 ? std::move(after) : either(before, after, separator, doubt());
}

void Evaluation::under(Doubt doubt, const Body& body) {
    const Doubt outside = std::exchange(flow_.branch, graver(flow_.branch, doubt));
    nested(body);
    flow_.branch = outside;
}

void Evaluation::in_scope(const Body& body) {
    const Flow outside = std::exchange(flow_, {.caller = doubt()});
    nested(body);
    flow_ = outside;
}

bool Evaluation::in_file(const fs::path& path, const std::function<void(const Text&)>& body) {
    const Text* const text = files.text_of(path);
    if (text != nullptr) {
        spend(text->size());
        build.files.insert(files.real_path(path));
        in_scope([&] { body(*text); });
    }
    return text != nullptr;
}

void Evaluation::for_each(const std::vector<Text>& items, const std::function<void(std::size_t)>& body) {
    const Doubt outside = flow_.loop;
    for (std::size_t i = 0; i < items.size() && !is_leaving(); ++i) {
        // An item that is only partly unknown is surely there.
        under(is_filled(items[i]).doubt, [&] { body(i); });
        flow_.exit = flow_.exit == Exit::iteration ? Exit::none : flow_.exit;
    }
    flow_.exit = flow_.exit == Exit::loop ? Exit::none : flow_.exit;
    flow_.loop = outside;
}

void Evaluation::leave(Exit exit) {
    if (flow_.branch == 0 && (exit != Exit::scope || flow_.loop == 0)) {
        flow_.exit = exit;
    } else {
        (exit == Exit::scope ? flow_.scope : flow_.loop) = graver(flow_.branch, flow_.loop);
    }
}

Truth Evaluation::test(Origin at, const std::function<Truth()>& condition) {
    std::optional<Test> outside = std::exchange(test_, Test());
    const Truth truth = condition();
    for (const std::string& name : test_->variables) {
        const bool is_named_so = classify_switch(name, platform) >= SwitchName::platform;
        for (const std::string& value : test_->constants) {
            if (classify_switch(value, platform) == SwitchName::enabling ||
                (is_named_so && is_listed("true_words", lowercase(value)))) {
                possible_switches.insert({name, value});
            }
        }
        if (is_named_so) {
            possible_switches.insert({name, "1"});
        }
    }
    test_ = std::move(outside);
    // The test says more than the origin of a value, which may be nowhere.
    const bool is_placed = (truth.doubt & ~foreign_mark) > 1;
    return {truth.holds, truth.doubt == 0 || is_placed ? truth.doubt : at | (truth.doubt & foreign_mark)};
}

void Evaluation::note_variable(const std::string& name) {
    if (test_) {
        test_->variables.insert(name);
    }
}

void Evaluation::note_constant(TextView text) {
    if (test_ && doubt_in(text) == 0) {
        test_->constants.insert(plain(stripped(text)));
    }
}

void Evaluation::pass_over(Doubt at, std::string what) {
    build.gaps.push_back({files.place_of(at), std::move(what)});
}

void Evaluation::lose_track(Doubt at, std::string what) {
    pass_over(at, std::move(what));
    lost_ = lost_.value_or(files.place_of(at));
}

void Evaluation::lose_sources(Doubt at) {
    pass_over(at, "which files this stands for");
    build.unknown_sources = build.unknown_sources.value_or(files.place_of(at));
}

void Evaluation::note_file_work(const fs::path& folder, std::span<const Text> words, Origin at) {
    for (const Text& word : words) {
        const fs::path path = (folder / plain(word)).lexically_normal();
        const bool is_code = source_language(path.native()) || is_header(path.native());
        if (plain(word).starts_with('/') && !is_within(path, files.root()) && mentions_toolkit(path.native())) {
            pass_over(at, "whether the toolkit has " + plain(word));
        } else if (is_code ? files.exists(path) || contains(plain(word), "*")
                           : is_within(path, files.root()) && path != folder / "" && path != folder &&
                                 !files.matches(path, "*.h", Depth::tree).empty()) {
            changed_tree = graver(changed_tree, at);
        }
    }
}

void Evaluation::stop(Origin at, std::string message, std::optional<Release> minimum) {
    // Whoever builds a project has what it depends on, so a test of that is passed.
    if (doubt() == 0 && !build.refusal && !lost_) {
        build.refusal = {files.place_of(at), std::move(message), minimum};
    } else if (!is_foreign(doubt()) && !build.refusal) {
        pass_over(at, "whether the build stops here");
    }
}

void Evaluation::finish() {
    for (BuildCommand& command : lost_ ? std::span(build.commands) : std::span<BuildCommand>()) {
        command.unknown_flags = lost_;
        for (BuildValue& value : command.values) {
            value.condition = value.condition.value_or(*lost_);
        }
    }
}

void Evaluation::spend(std::size_t steps) {
    steps_ += steps + 1;
    if (steps_ > max_steps) {
        throw Error(
            fmt::format("its variables and loops pass the limit of {} million characters", max_steps / 1'000'000));
    }
}

void Evaluation::nested(const Body& body) {
    constexpr std::size_t steps_a_level = 10;
    if (++nesting_ > max_nesting) {
        throw Error(fmt::format("it nests deeper than the limit of {} levels", max_nesting));
    }
    spend(steps_a_level);
    body();
    --nesting_;
}

bool Branches::take(Origin at, const std::function<Truth()>& condition, const Evaluation::Body& body) {
    if (is_done_) {
        return false;
    }
    const Truth truth = evaluation_.test(at, condition);
    if (truth.doubt == 0 && !truth.holds) {
        return false;
    }
    is_done_ = truth.doubt == 0;
    doubt_ = graver(doubt_, truth.doubt);
    evaluation_.under(doubt_, body);
    return true;
}

std::vector<Text> files_matching(Evaluation& evaluation, const fs::path& folder, TextView pattern, Depth depth) {
    const fs::path spelled = plain(pattern);
    const fs::path whole = (folder / spelled).lexically_normal();
    const Origin at = origin_of(pattern);
    if (unknown_in(pattern) != 0 || !is_within(whole, evaluation.files.root())) {
        if (const std::optional<Text> is_there = evaluation.fact("files", spelled, at)) {
            return is_there->empty() ? std::vector<Text>()
                                     : std::vector<Text>{doubt_in(*is_there) != 0 ? *is_there : copied(pattern)};
        }
        return {unknown(
            graver(unknown_in(pattern), evaluation.mentions_toolkit(spelled.native()) ? at : at | foreign_mark))};
    }
    const std::vector<fs::path>& paths = evaluation.files.matches(folder, spelled, depth);
    std::vector<Text> names;
    names.reserve(paths.size());
    for (const fs::path& path : paths) {
        evaluation.spend(path.native().size());
        names.push_back(doubted(literal(path.native()), doubt_in(pattern)));
    }
    return names;
}

std::strong_ordering compare_versions(std::string_view a, std::string_view b) {
    Version first = leading_version(a);
    Version second = leading_version(b);
    first.resize(std::max(first.size(), second.size()));
    second.resize(first.size());
    return first <=> second;
}

} // namespace gpucompat::reading
