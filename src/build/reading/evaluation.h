#pragma once

#include "build/reading/build_files.h"
#include "compdb/build_command.h"
#include "rules/catalog.h"

#include <functional>

namespace gpucompat::reading {

inline constexpr std::size_t max_steps = 20'000'000;
inline constexpr int max_nesting = 200;

enum class Defaults {
    taken,   ///< The build is started with no arguments.
    open,    ///< The user may set any switch, so a test of one is undecided.
    unknown, ///< Something that cannot be read may have set any variable.
};

/// The circumstances in which a build is read: Linux, with this toolkit installed.
struct Setup {
    Family platform = Family::cuda;
    std::optional<Release> release; ///< Without one, a test of the toolkit's version is undecided.
    Defaults defaults = Defaults::taken;
    std::map<std::string, std::string> switches; ///< As on the command line: GPU=1.
};

struct Outcome {
    std::vector<BuildCommand> commands;
    std::vector<BuildValue> minimums;
    std::set<std::filesystem::path> files; ///< Those that were read.
    std::vector<std::string> tested;       ///< The variables that conditions asked for, in order.
    bool depends_on_release = false;
    bool hands_settings_down = false; ///< It starts builds in folders that are not known, with variables of its own.
};

enum class Exit { none, iteration, loop, scope };

/// What the readers of all build languages share: which branches are taken, and how surely. An undecided branch is
/// read too, and leaves its doubt on all that it assigns and runs.
class Evaluation {
public:
    using Body = std::function<void()>;

    Evaluation(BuildFiles& files, const Catalog& catalog, Setup setup);

    BuildFiles& files;
    const Catalog& catalog;
    Setup setup;
    Outcome outcome;

    Origin doubt() const;
    /// What a variable holds once `after` is assigned to it here.
    Text assigned(const Text& before, Text after, char separator);
    /// A value that the user may replace.
    Text as_default(Text value, Origin at) const;

    void under(Origin doubt, const Body& body);
    /// Runs the body of a function or a file, unless the one called `name` is running already. Returns whether it ran.
    bool in_scope(const std::string& name, const Body& body);
    /// The same with the text of a file, if it is there.
    bool in_file(const std::filesystem::path& path, const std::function<void(const Text&)>& body);
    void for_each(const std::vector<Text>& items, const std::function<void(const Text&)>& body);
    /// `continue`, `break` or `return`.
    void leave(Exit exit);
    bool is_leaving() const { return flow_.exit != Exit::none; }

    /// Decides a condition, and notes the variables that it asks for.
    Truth test(Origin at, const std::function<Truth()>& condition);
    /// What a variable that nothing has set stands for. With open defaults a condition cannot rely on that.
    Text unset(Origin at) const;
    void note_use(const std::string& variable);

    /// What rules/build-files.json says of a name in a language, on this machine and release.
    std::optional<Text> fact(const char* language, const std::string& name, Origin at);
    /// Whether the release has what only `having` have.
    Truth release_is_among(const ReleaseSet& having, Origin at);

    /// Both throw `Error` past their limit.
    void spend(std::size_t steps);
    void nested(const Body& body);

private:
    struct Flow {
        Origin caller = 0;
        Origin branch = 0;
        Origin loop = 0;  ///< The loop may have been left.
        Origin scope = 0; ///< The function or file may have been.
        Exit exit = Exit::none;
    };

    Flow flow_;
    std::set<std::string> running_;
    std::size_t steps_ = 0;
    int nesting_ = 0;
    bool is_testing_ = false;
};

/// An `if` with its `else` branches, taken in order.
class Branches {
public:
    explicit Branches(Evaluation& evaluation) : evaluation_(evaluation) {}

    /// Runs `body` unless the branch is surely not taken. Returns whether it ran.
    bool take(Origin at, const std::function<Truth()>& condition, const Evaluation::Body& body);

private:
    Evaluation& evaluation_;
    Origin doubt_ = 0;
    bool is_done_ = false;
};

/// The files that a shell pattern matches, spelled as the pattern is.
std::vector<Text> files_matching(BuildFiles& files, const std::filesystem::path& folder, TextView pattern);
/// The files under the folder of an absolute pattern, at any depth, whose names match its last part.
std::vector<Text> files_under(const std::filesystem::path& root, TextView pattern);

/// Holds the numbers of two versions against each other, with missing ones taken for 0.
std::strong_ordering compare_versions(std::string_view a, std::string_view b);

} // namespace gpucompat::reading
