#pragma once

#include "build/reading/cmake_variables.h"

namespace gpucompat::reading {

/// The targets of a CMake project, and what they ask of compilers and linkers.
class CMakeTargets {
public:
    explicit CMakeTargets(CMakeVariables& variables) : variables_(variables), evaluation_(variables.evaluation) {}

    /// Runs the commands of a CMakeLists.txt.
    void in_folder(const std::filesystem::path& folder, Origin at, const Evaluation::Body& body);
    const std::filesystem::path& folder() const { return folders_.back().path; }

    /// Returns whether it is a command that makes or changes targets.
    bool run_command(const std::string& name, const std::vector<Text>& arguments, Origin at);
    /// `name` is in lower case.
    void note_package(std::string name) { packages_.insert(std::move(name)); }
    Truth has_target(const std::string& name, Origin at);

    /// Adds each target's commands to the outcome.
    void finish();

private:
    using Properties = std::map<std::string, Text>;

    struct Target {
        std::filesystem::path folder;
        std::string type; ///< EXECUTABLE, SHARED, STATIC or INTERFACE. Empty if what made it was not understood.
        Properties properties;
        Origin at = 0;
        Origin doubt = 0;
        bool is_on_request = false;
    };

    struct Folder {
        std::filesystem::path path;
        Properties properties;
        std::vector<std::string> targets; ///< Its own.
    };

    void assign(Properties& properties, const std::string& name, Text value);
    void append(Properties& properties, const std::string& name, std::span<const Text> values);
    Target new_target(std::string type, Origin at);
    /// What CMake takes from a folder's variables at its end.
    void take_flags(Target& target);
    void add_target(const std::string& command, const std::vector<Text>& arguments, Origin at);
    void add_usage(const std::string& property, const std::vector<Text>& arguments);
    void set_properties(const std::string& command, const std::vector<Text>& arguments);

    /// The target, and those whose usage requirements reach it, each with the doubt on the way there.
    std::vector<std::pair<const Target*, Origin>> linked_by(const Target& target);
    /// A property's items with those that linked targets ask for, as they are for `language`.
    std::vector<Text> items_of(const Target& target, const std::string& property, const std::string& language);
    Text standard_of(const Target& target, const std::string& language);
    void add_compilation(const Target& target, const std::string& language, std::vector<Text> words);
    void add_compilations(const Target& target);
    void add_link(const Target& target);

    CMakeVariables& variables_;
    Evaluation& evaluation_;
    std::vector<Folder> folders_;
    std::map<std::string, Target> targets_;
    std::set<std::string> packages_;
    std::map<std::string, std::string> source_languages_; ///< Where LANGUAGE is set, by path.
    std::vector<Target> folder_defaults_;                 ///< What a target would get at the end of each folder.
};

/// A list with its generator expressions worked out for `language`, as far as they can be.
std::vector<Text> generated_items(Evaluation& evaluation, TextView list, const std::string& language);

} // namespace gpucompat::reading
