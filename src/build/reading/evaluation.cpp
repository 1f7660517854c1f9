#include "build/reading/evaluation.h"

#include "io/file.h"
#include "project/file_tree.h"
#include "rules/build_conventions.h"
#include "rules/components.h"
#include "sdk/folders.h"
#include "syntax/text.h"
#include "toolchain/version.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace gpucompat::reading {
namespace fs = std::filesystem;

Evaluation::Evaluation(BuildFiles& files, const Catalog& catalog, Setup setup)
    : files(files), catalog(catalog), setup(std::move(setup)) {}

Origin Evaluation::doubt() const {
    for (const Origin doubt : {flow_.caller, flow_.scope, flow_.loop}) {
        if (doubt != 0) {
            return doubt;
        }
    }
    return flow_.branch;
}

Text Evaluation::assigned(const Text& before, Text after, char separator) {
    spend(after.size());
    return doubt() == 0 ? std::move(after) : either(before, after, separator, doubt());
}

Text Evaluation::as_default(Text value, Origin at) const {
    const std::string spelled = plain(stripped(value));
    const bool is_switch = spelled.size() < 2 || spelled.find_first_of("0123456789") == std::string::npos;
    if (setup.defaults == Defaults::taken || (setup.defaults == Defaults::open && !is_switch)) {
        return value;
    }
    return value.empty() ? unknown(at) : doubted(std::move(value), at);
}

void Evaluation::under(Origin doubt, const Body& body) {
    const Origin outside = flow_.branch;
    flow_.branch = outside != 0 ? outside : doubt;
    nested(body);
    flow_.branch = outside;
}

bool Evaluation::in_scope(const std::string& name, const Body& body) {
    if (!running_.insert(name).second) {
        return false;
    }
    const Flow outside = std::exchange(flow_, {.caller = doubt()});
    nested(body);
    flow_ = outside;
    running_.erase(name);
    return true;
}

bool Evaluation::in_file(const fs::path& path, const std::function<void(const Text&)>& body) {
    const Text* const text = files.text_of(path);
    if (text != nullptr) {
        spend(text->size());
        outcome.files.insert(files.real_path(path));
        in_scope(files.real_path(path), [&] { body(*text); });
    }
    return text != nullptr;
}

void Evaluation::for_each(const std::vector<Text>& items, const std::function<void(const Text&)>& body) {
    const Origin outside = flow_.loop;
    for (std::size_t i = 0; i < items.size() && !is_leaving(); ++i) {
        under(doubt_in(items[i]), [&] { body(items[i]); });
        flow_.exit = flow_.exit == Exit::iteration ? Exit::none : flow_.exit;
    }
    flow_.exit = flow_.exit == Exit::loop ? Exit::none : flow_.exit;
    flow_.loop = outside;
}

void Evaluation::leave(Exit exit) {
    if (flow_.branch == 0 && (exit != Exit::scope || flow_.loop == 0)) {
        flow_.exit = exit;
    } else {
        (exit == Exit::scope ? flow_.scope : flow_.loop) = flow_.branch != 0 ? flow_.branch : flow_.loop;
    }
}

Truth Evaluation::test(Origin at, const std::function<Truth()>& condition) {
    const bool was_testing = std::exchange(is_testing_, true);
    const Truth truth = condition();
    is_testing_ = was_testing;
    return {truth.holds, truth.doubt != 0 && at != 0 ? at : truth.doubt};
}

Text Evaluation::unset(Origin at) const {
    return is_testing_ ? as_default({}, at) : Text();
}

void Evaluation::note_use(const std::string& variable) {
    if (is_testing_ && (outcome.tested.empty() || outcome.tested.back() != variable)) {
        outcome.tested.push_back(variable);
    }
}

std::optional<Text> Evaluation::fact(const char* language, const std::string& name, Origin at) {
    const std::optional<std::string> value = build_fact(language, name, setup.platform);
    if (!value || !contains(*value, "<m")) {
        return value ? std::optional(literal(*value)) : std::nullopt;
    }
    outcome.depends_on_release = true;
    if (!setup.release) {
        return unknown(at);
    }
    return literal(replaced(replaced(*value, "<major>", std::to_string(setup.release->major)), "<minor>",
                            std::to_string(setup.release->minor)));
}

Truth Evaluation::release_is_among(const ReleaseSet& having, Origin at) {
    outcome.depends_on_release = true;
    if (!setup.release) {
        return {true, at};
    }
    return {having.contains(std::min(*setup.release, *catalog.releases(setup.platform).rbegin()))};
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
    doubt_ = doubt_ != 0 ? doubt_ : truth.doubt;
    evaluation_.under(doubt_, body);
    return true;
}

std::vector<Text> files_matching(BuildFiles& files, const fs::path& folder, TextView pattern) {
    const fs::path spelled = plain(pattern);
    if (has_unknown(pattern) || (spelled.is_absolute() && !is_within(spelled, folder))) {
        return {unknown(origin_of(pattern))};
    }
    std::vector<Text> names;
    const std::string relative = spelled.is_absolute() ? spelled.lexically_relative(folder) : spelled;
    for (const fs::path& path : files.matches(folder, relative)) {
        const fs::path name = spelled.is_absolute() ? path : path.lexically_relative(folder);
        names.insert(names.begin(), doubted(literal(name.native()), doubt_in(pattern)));
    }
    return names;
}

std::vector<Text> files_under(const fs::path& root, TextView pattern) {
    const std::string spelled = plain(pattern);
    const fs::path folder = fs::path(spelled.substr(0, spelled.find('*'))).parent_path();
    const std::vector<std::string> patterns = {"*/" + fs::path(spelled).filename().native()};
    std::vector<Text> names;
    if (is_within(folder, root) && is_present(folder)) {
        const FileTree tree =
            list_files(root, {folder}, [&](std::string_view path) { return matches_any(path, patterns); });
        for (const std::string& file : tree.files) {
            names.push_back(doubted(literal(file), doubt_in(pattern)));
        }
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
