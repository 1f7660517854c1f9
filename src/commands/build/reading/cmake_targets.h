#pragma once

#include "commands/build/reading/cmake_variables.h"

namespace gpucompat::reading {

/// The targets of a CMake project, and what they ask of compilers and linkers.
class CMakeTargets {
public:
    explicit CMakeTargets(CMakeVariables& variables) : variables_(variables), evaluation_(variables.evaluation) {}

    std::map<std::string, Doubt> languages; ///< Those that are enabled, each with the doubt on that.
    std::optional<Text> hip_architectures;  ///< Those of hip::device, once HIP's package is found.
    bool has_cuda_toolkit = false;
    bool may_import_any_name = false; ///< A package was found whose targets may have no :: in their names.

    enum class Listing { in_all, on_request };
    /// Runs the commands of a CMakeLists.txt.
    void in_folder(const std::filesystem::path& folder, Listing listing, const Evaluation::Body& body);
    const std::filesystem::path& folder() const { return folders_.back().path; }

    /// Returns whether it is a command that makes or changes targets.
    bool run_command(const std::string& name, const std::vector<Text>& arguments, Origin at);
    Truth has_target(const std::string& name, Origin at);

    /// What CMake compiles to try a GPU compiler, with the flags that are set by then.
    void add_compiler_check(const std::string& language, Origin at);
    /// Adds the commands of each target that a plain build makes.
    void finish();

private:
    /// Those in angle brackets are variables that CMake reads for the target.
    using Properties = std::map<std::string, Text>;

    struct Target {
        std::filesystem::path folder;
        std::string type; ///< EXECUTABLE, SHARED, STATIC, INTERFACE, ALIAS or CUSTOM.
        Properties properties;
        Origin at = 0;
        Doubt doubt = 0;
        Doubt unknown = 0; ///< A property or a custom command that is not understood.
        bool is_in_all = true;
        bool uses_find_cuda = false;

        const Text& operator[](const std::string& name) const;
    };

    struct Folder {
        std::filesystem::path path;
        Listing listing = Listing::in_all;
        Properties properties;
        std::vector<std::string> targets; ///< Its own.
    };

    /// SYSTEM and BEFORE count among the `keywords`.
    void append(Properties& properties, const std::string& name, std::span<const Text> values,
                std::span<const Text> keywords = {});
    Text absolute(const Text& path) const;
    Target* find_target(const Text& name, Origin at);
    void take_flags(Target& target);
    void add_target(const std::string& command, const std::vector<Text>& arguments, Origin at);
    void add_custom(const std::string& command, const std::vector<Text>& arguments, Origin at);
    void add_usage(const std::string& property, const std::vector<Text>& arguments, Origin at);
    void set_properties(const std::string& command, const std::vector<Text>& arguments, Origin at);
    void set_property(const std::string& kind, const Text& owner, const std::string& name, const Text& value,
                      std::string_view joint, Origin at);

    using Reached = std::vector<std::pair<const Target*, Doubt>>;
    /// The targets that `target` links, directly or not, each with the doubt on the way there.
    Reached linked_by(const Target& target, const char* property);
    /// A property's items with those that linked targets ask for, as they are for `language`.
    std::vector<Text> items_of(const Target& target, const std::string& property, const std::string& language);
    Text standard_of(const Target& target, const std::string& language);
    std::vector<Text> flags_of(const Target& target, const std::string& language);
    std::vector<Text> find_cuda_flags(const Target& target);
    void add_compilation(const Target& target, const std::string& language, std::vector<Text> sources,
                         bool is_in_program);
    void add_compilations(const Target& target, bool is_in_program);
    void add_link(const Target& target);

    CMakeVariables& variables_;
    Evaluation& evaluation_;
    std::vector<Folder> folders_;
    std::map<std::string, Target> targets_;
    std::map<std::pair<std::filesystem::path, std::filesystem::path>, Text> source_languages_; ///< By folder and file.
};

/// A list with its generator expressions worked out for `language` and the build type `configuration`.
std::vector<Text> generated_items(Evaluation& evaluation, TextView list, const std::string& language,
                                  const Text& configuration);

/// Runs project, enable_language, find_package and the other commands that look at the machine. Returns whether it is
/// one. `include` reads a module of the project's, if there is one.
bool run_finding_command(CMakeVariables& variables, CMakeTargets& targets, const std::string& name,
                         const std::vector<Text>& arguments, Origin at,
                         const std::function<void(const std::string&)>& include);

} // namespace gpucompat::reading
