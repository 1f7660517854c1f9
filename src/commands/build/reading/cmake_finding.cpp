#include "base/syntax/text.h"
#include "commands/build/reading/cmake_targets.h"
#include "commands/build/reading/compiler_words.h"
#include "machine/toolchain/version.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpucompat::reading {
namespace fs = std::filesystem;
namespace {

/// The toolkit is where it is looked for. Of other packages, only those that are required are known to be there.
class Finder {
public:
    using Include = std::function<void(const std::string&)>;

    Finder(CMakeVariables& variables, CMakeTargets& targets, const std::vector<Text>& arguments, Origin at,
           const Include& include)
        : variables_(variables), evaluation_(variables.evaluation), targets_(targets), arguments_(arguments), at_(at),
          include_(include) {}

    bool run(const std::string& name) {
        if (name == "project") {
            project();
        } else if (name == "enable_language") {
            std::ranges::for_each(arguments_, [this](const Text& language) { enable(language); });
        } else if (name == "check_language") {
            variables_.set("CMAKE_" + word(0) + "_COMPILER",
                           evaluation_.fact("cmake language " + word(0), "CMAKE_" + word(0) + "_COMPILER", at_)
                               .value_or(is_one_of(word(0), {"CUDA", "HIP"}) ? literal("NOTFOUND") : foreign(at_)));
        } else if (name == "find_package") {
            find_package();
        } else if (is_one_of(name, {"find_library", "find_program", "find_path", "find_file"})) {
            variables_.set_cached(word(0), found_file(name), CMakeVariables::Force::no);
        } else if (name == "cuda_select_nvcc_arch_flags") {
            const Text list = arguments_.size() > 1 ? joined(std::span(arguments_).subspan(1), ";") : unknown(at_);
            variables_.set(word(0), joined(dotted_architecture_flags(evaluation_, list), ";"));
            variables_.set(word(0) + "_readable", foreign(at_));
        } else if (evaluation_.is_listed("cmake_foreign_commands", name) &&
                   !evaluation_.mentions_toolkit(plain(joined(arguments_, " ")))) {
            add_foreign(word(0));
        } else {
            return false;
        }
        return true;
    }

private:
    std::string word(std::size_t i) const { return i < arguments_.size() ? plain(arguments_[i]) : ""; }
    bool has(std::string_view keyword) const { return std::ranges::count(arguments_, keyword, plain) > 0; }

    void add_section(const std::string& section) {
        const bool is_there = std::ranges::count(variables_.fact_sections, std::pair(section, Doubt{0})) > 0;
        variables_.fact_sections.insert(variables_.fact_sections.begin(), is_there ? 0 : 1,
                                        {section, evaluation_.doubt()});
    }

    void add_foreign(const std::string& package) {
        variables_.foreign_prefixes.insert(lowercase(package) + '_');
        targets_.may_import_any_name |= !evaluation_.is_listed("cmake_packages_with_namespace", package);
        if (std::ranges::count(variables_.fact_sections, "cmake packages", &std::pair<std::string, Doubt>::first) ==
            0) {
            variables_.fact_sections.emplace_back("cmake packages", 0);
        }
    }

    void project() {
        const Text folder = variables_.get("CMAKE_CURRENT_SOURCE_DIR", at_);
        const bool is_top = plain(folder) == plain(variables_.get("CMAKE_SOURCE_DIR", at_));
        variables_.set("PROJECT_NAME", arguments_[0]);
        variables_.set("PROJECT_SOURCE_DIR", folder);
        variables_.set("PROJECT_IS_TOP_LEVEL", literal(is_top ? "ON" : "OFF"));
        variables_.set_cached(word(0) + "_SOURCE_DIR", folder, CMakeVariables::Force::yes);
        variables_.set_cached("CMAKE_PROJECT_NAME", arguments_[0], CMakeVariables::Force::no);
        variables_.foreign_prefixes.insert({lowercase(word(0)) + "_version", lowercase(word(0)) + "_binary_dir"});
        bool names_language = false;
        for (std::size_t i = 1; i < arguments_.size(); ++i) {
            if (is_one_of(word(i), {"VERSION", "DESCRIPTION", "HOMEPAGE_URL"})) {
                ++i;
            } else if (word(i) != "LANGUAGES") {
                enable(arguments_[i]);
                names_language = true;
            }
        }
        for (const char* const language :
             names_language ? std::vector<const char*>() : std::vector<const char*>{"C", "CXX"}) {
            enable(literal(language));
        }
    }

    void enable(const Text& spelled) {
        const std::string language = plain(spelled);
        if (unknown_in(spelled) != 0) {
            evaluation_.lose_track(at_, "which language this enables");
        }
        evaluation_.under(doubt_in(spelled), [&] {
            const auto [slot, is_new] = targets_.languages.try_emplace(language, evaluation_.doubt());
            slot->second = evaluation_.doubt() == 0 ? 0 : slot->second;
            if (language != "CUDA" && language != "HIP") {
                return;
            }
            if ((language == "CUDA") != (evaluation_.platform == Family::cuda)) {
                evaluation_.stop(at_, "the build needs " + language);
                return;
            }
            add_section("cmake language " + language);
            if (is_new) {
                targets_.add_compiler_check(language, at_);
            }
            targets_.has_cuda_toolkit |= language == "CUDA";
            const std::string name = "CMAKE_" + language + "_ARCHITECTURES";
            const std::optional<Text> given = evaluation_.environment("CUDAARCHS", at_);
            if (language == "HIP" || given || variables_.follows("CMP0104")) {
                const Truth is_set = variables_.is_defined(name, at_);
                if (!is_set.holds || is_set.doubt != 0) {
                    variables_.set_cached(
                        name,
                        language == "HIP" ? literal("native")
                        : given           ? *given
                                : literal(evaluation_.catalog.default_architecture(evaluation_.release()).substr(3)),
                        CMakeVariables::Force::no);
                }
            }
        });
    }

    bool has_own_configuration(const std::string& package) const {
        return std::ranges::any_of(evaluation_.files.matches(evaluation_.files.root(), "*onfig.cmake", Depth::tree),
                                   [&](const fs::path& file) {
                                       return file.filename() == package + "Config.cmake" ||
                                              file.filename() == lowercase(package) + "-config.cmake";
                                   });
    }

    void find_package() {
        const std::string section = "cmake package " + lowercase(word(0));
        const bool is_toolkit = evaluation_.is_listed("cmake_toolkit_packages", lowercase(word(0)));
        if (is_toolkit && evaluation_.fact(section, "<version rule>", at_)) {
            find_toolkit(section);
        } else if (is_toolkit && has("REQUIRED")) {
            evaluation_.stop(at_, "the build needs " + word(0));
        } else if (is_toolkit) {
            variables_.set(word(0) + "_FOUND", literal("FALSE"));
        } else if (evaluation_.is_listed("cmake_gpu_packages", lowercase(word(0))) || doubt_in(arguments_[0]) != 0 ||
                   has_own_configuration(word(0)) ||
                   (evaluation_.is_listed("cmake_toolkit_parts", lowercase(word(0))) &&
                    !leading_version(word(1)).empty())) {
            add_foreign(word(0));
            evaluation_.lose_track(at_, "what the package " + word(0) + " asks of the compiler");
        } else {
            add_foreign(word(0));
            include_("Find" + word(0));
            if (has("REQUIRED")) {
                variables_.set(word(0) + "_FOUND", literal("TRUE"));
            }
        }
    }

    void find_toolkit(const std::string& section) {
        const Text number =
            evaluation_.fact(section, "<asks " + word(1), at_).value_or(arguments_.size() > 1 ? arguments_[1] : Text());
        const Version asked = leading_version(plain(number));
        if (contains(word(1), "...") || doubt_in(number) != 0 || has("EXACT")) {
            evaluation_.pass_over(at_, "which releases this accepts");
        } else if (!asked.empty()) {
            const Release oldest = {evaluation_.platform, asked[0], asked.size() > 1 ? asked[1] : 0};
            const Release own = runtime_number_of(evaluation_.release());
            // FindHIP.cmake, which takes any later one, answers to the name in capitals.
            const bool wants_major =
                plain(*evaluation_.fact(section, "<version rule>", at_)) == "same major" && word(0) != "HIP";
            if (own < oldest || (wants_major && own.major != oldest.major)) {
                const std::string message =
                    own < oldest
                        ? fmt::format("the build asks for {} or later", title_of(oldest))
                        : fmt::format("the build asks for {} {}, and that package accepts only its own major version",
                                      word(0), word(1));
                if (!has("REQUIRED")) {
                    variables_.set(word(0) + "_FOUND", literal("FALSE"));
                    return;
                }
                evaluation_.stop(at_, message, own < oldest ? std::optional(oldest) : std::nullopt);
            }
        }
        add_section(section);
        variables_.set(word(0) + "_FOUND", std::nullopt);
        variables_.set(word(0) + "_VERSION", std::nullopt);
        targets_.has_cuda_toolkit |= evaluation_.platform == Family::cuda;
        const Text chosen = variables_.get("GPU_TARGETS", at_);
        targets_.hip_architectures = chosen.empty() ? variables_.get("AMDGPU_TARGETS", at_) : chosen;
    }

    Text found_file(const std::string& command) {
        const std::size_t first = word(1) == "NAMES" ? 2 : 1;
        const Text& spelled = arguments_[std::min(first, arguments_.size() - 1)];
        const std::string name = fs::path(plain(spelled)).filename();
        const Catalog& catalog = evaluation_.catalog;
        const bool has_one_name = first == 1 || first + 1 == arguments_.size() ||
                                  evaluation_.is_listed("cmake_find_keywords", word(first + 1));
        if (command == "find_library" && has_one_name && catalog.platform_of_library(name) == evaluation_.platform) {
            if (!evaluation_.lacks_library(name)) {
                return literal("/usr/lib/lib") + spelled + literal(".so");
            }
            if (has("REQUIRED")) {
                evaluation_.stop(at_, "the build needs the library " + name);
            }
            return spelled + literal("-NOTFOUND");
        }
        if (const std::optional<Text> path =
                command == "find_program" ? evaluation_.fact("shell", "which " + name, at_) : std::nullopt) {
            return path->empty() ? literal("NOTFOUND") : *path;
        }
        const bool is_toolkit_file = evaluation_.mentions_toolkit(plain(joined(
            std::span(arguments_).subspan(1, std::min<std::size_t>(arguments_.size() - 1, has_one_name ? first : 3)),
            " ")));
        if (is_toolkit_file && has("REQUIRED")) {
            evaluation_.pass_over(at_, "whether this is found");
        }
        return is_toolkit_file ? unknown(at_) : foreign(at_);
    }

    CMakeVariables& variables_;
    Evaluation& evaluation_;
    CMakeTargets& targets_;
    const std::vector<Text>& arguments_;
    Origin at_;
    const Include& include_;
};

} // namespace

bool run_finding_command(CMakeVariables& variables, CMakeTargets& targets, const std::string& name,
                         const std::vector<Text>& arguments, Origin at,
                         const std::function<void(const std::string&)>& include) {
    return !arguments.empty() && Finder(variables, targets, arguments, at, include).run(name);
}

} // namespace gpucompat::reading
