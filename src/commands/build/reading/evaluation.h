#pragma once

#include "commands/build/described_build.h"
#include "commands/build/reading/build_files.h"
#include "knowledge/rules/catalog.h"

#include <functional>

namespace gpucompat::reading {

inline constexpr std::size_t max_steps = 50'000'000;
inline constexpr int max_nesting = 200;

/// A setting on the build's command line, such as GPU=1. One without a name is a goal for make.
struct Switch {
    std::string name;
    std::string value;

    friend std::strong_ordering operator<=>(const Switch&, const Switch&) = default;
};

enum class Exit { none, iteration, loop, scope };

/// What the readers of all build languages share: which branches are taken, and how surely. An undecided branch is
/// read too, and leaves its doubt on all that it assigns and runs.
class Evaluation {
public:
    using Body = std::function<void()>;

    /// The build is read on x86-64 Linux, with that release installed in its usual place.
    Evaluation(BuildFiles& files, const Catalog& catalog, Release release)
        : files(files), catalog(catalog), platform(release.family), release_(release) {}

    BuildFiles& files;
    const Catalog& catalog;
    const Family platform;
    DescribedBuild build;
    std::set<Switch> possible_switches; ///< Those whose names speak of the platform.
    Doubt changed_tree = 0;             ///< What has changed the sources or the headers so far.
    /// The sources in each object and archive, as the numbers of a command and of its source.
    std::map<std::filesystem::path, std::set<std::pair<std::size_t, std::size_t>>> contents;

    /// Counts as asking for it.
    Release release();
    bool lacks_library(const std::string& name);
    /// What rules/build-files.json says of a name.
    std::optional<Text> fact(const std::string& section, const std::string& name, Origin at);
    /// Nothing if the variable is not set.
    std::optional<Text> environment(const std::string& name, Origin at);
    bool is_listed(const char* list, std::string_view name) const;
    /// Whether the text may have to do with a GPU toolkit.
    bool mentions_toolkit(std::string_view text) const;

    Doubt doubt() const;
    /// What a variable holds once `after` is assigned to it here.
    Text assigned(const Text& before, Text after, char separator);

    void under(Doubt doubt, const Body& body);
    /// Runs the body of a function or a file.
    void in_scope(const Body& body);
    /// The same with the text of a file, if it is there.
    bool in_file(const std::filesystem::path& path, const std::function<void(const Text&)>& body);
    /// Runs `body` with the number of each item.
    void for_each(const std::vector<Text>& items, const std::function<void(std::size_t)>& body);
    /// `continue`, `break` or `return`.
    void leave(Exit exit);
    bool is_leaving() const { return flow_.exit != Exit::none; }

    /// Decides a condition, and notes the switches that it may be asking for.
    Truth test(Origin at, const std::function<Truth()>& condition);
    void note_variable(const std::string& name);
    void note_constant(TextView text);

    /// Something that reading does not follow, and that may compile GPU code.
    void pass_over(Doubt at, std::string what);
    /// The same for what may also change any variable, so that no command is known.
    void lose_track(Doubt at, std::string what);
    /// The list of a build's sources passes through something unknown.
    void lose_sources(Doubt at);
    /// A tool writes, moves or removes what these words name. If that is code, later commands may not see the tree as
    /// it is.
    void note_file_work(const std::filesystem::path& folder, std::span<const Text> words, Origin at);
    /// The build refuses to go on.
    void stop(Origin at, std::string message, std::optional<Release> minimum = std::nullopt);
    /// Call it when all is read.
    void finish();

    /// Both throw `Error` past their limit.
    void spend(std::size_t steps);
    void nested(const Body& body);

private:
    struct Flow {
        Doubt caller = 0;
        Doubt branch = 0;
        Doubt loop = 0;  ///< The loop may have been left.
        Doubt scope = 0; ///< The function or file may have been.
        Exit exit = Exit::none;
    };
    struct Test {
        std::set<std::string> variables;
        std::set<std::string> constants;
    };

    Release release_;
    Flow flow_;
    std::optional<Test> test_;
    std::optional<Place> lost_;
    std::size_t steps_ = 0;
    int nesting_ = 0;
};

/// An `if` with its `else` branches, taken in order.
class Branches {
public:
    explicit Branches(Evaluation& evaluation) : evaluation_(evaluation) {}

    /// Runs `body` unless the branch is surely not taken. Returns whether it ran.
    bool take(Origin at, const std::function<Truth()>& condition, const Evaluation::Body& body);

private:
    Evaluation& evaluation_;
    Doubt doubt_ = 0;
    bool is_done_ = false;
};

/// The files that a shell pattern matches, as `BuildFiles::matches` gives them. The toolkit's compiler is wherever a
/// build looks for it.
std::vector<Text> files_matching(Evaluation& evaluation, const std::filesystem::path& folder, TextView pattern,
                                 Depth depth = Depth::folder);

/// Holds the numbers of two versions against each other, with missing ones taken for 0.
std::strong_ordering compare_versions(std::string_view a, std::string_view b);

} // namespace gpucompat::reading
