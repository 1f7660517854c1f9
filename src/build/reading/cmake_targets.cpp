#include "build/reading/cmake_targets.h"

#include "sdk/folders.h"
#include "syntax/text.h"

#include <algorithm>

namespace gpucompat::reading {
namespace fs = std::filesystem;
namespace {

constexpr std::pair<std::string_view, const char*> folder_commands[] = {
    {"add_compile_options", "COMPILE_OPTIONS"},
    {"add_definitions", "DEFINITIONS"},
    {"add_compile_definitions", "COMPILE_DEFINITIONS"},
    {"link_libraries", "LINK_LIBRARIES"}};

constexpr std::pair<std::string_view, const char*> usage_commands[] = {
    {"target_compile_options", "COMPILE_OPTIONS"},   {"target_compile_definitions", "COMPILE_DEFINITIONS"},
    {"target_compile_features", "COMPILE_FEATURES"}, {"target_link_libraries", "LINK_LIBRARIES"},
    {"target_link_options", "LINK_LIBRARIES"},       {"target_sources", "SOURCES"}};

bool is_word_among(const Text& word, std::string_view words) {
    return contains(words, ' ' + plain(word) + ' ');
}

} // namespace

void CMakeTargets::assign(Properties& properties, const std::string& name, Text value) {
    properties[name] = evaluation_.assigned(properties[name], std::move(value), ';');
}

void CMakeTargets::append(Properties& properties, const std::string& name, std::span<const Text> values) {
    assign(properties, name, properties[name] + literal(";") + joined(values, ";"));
}

void CMakeTargets::in_folder(const fs::path& folder, Origin at, const Evaluation::Body& body) {
    folders_.push_back({folder, folders_.empty() ? Properties() : folders_.back().properties});
    body();
    folder_defaults_.push_back(new_target("", at));
    take_flags(folder_defaults_.back());
    for (const std::string& name : folders_.back().targets) {
        take_flags(targets_.at(name));
    }
    folders_.pop_back();
}

CMakeTargets::Target CMakeTargets::new_target(std::string type, Origin at) {
    Target target = {folder(), std::move(type), folders_.back().properties, at, evaluation_.doubt()};
    for (const std::string language : {"C", "CXX", "CUDA", "HIP"}) {
        for (const char* const property : {"_ARCHITECTURES", "_STANDARD", "_STANDARD_REQUIRED"}) {
            target.properties[language + property] = variables_.get("CMAKE_" + language + property, at);
        }
    }
    return target;
}

void CMakeTargets::take_flags(Target& target) {
    const Text build_type = variables_.get("CMAKE_BUILD_TYPE", target.at);
    for (const std::string language : {"C", "CXX", "CUDA", "HIP", "EXE_LINKER"}) {
        Text& flags = target.properties[language + "_FLAGS"] =
            variables_.get("CMAKE_" + language + "_FLAGS", target.at);
        for (const std::string type : {"RELEASE", "RELWITHDEBINFO", "DEBUG"}) {
            const Text more = literal(" ") + variables_.get("CMAKE_" + language + "_FLAGS_" + type, target.at);
            const bool is_chosen = lowercase(plain(build_type)) == lowercase(type);
            flags += doubted(more, is_chosen ? doubt_in(build_type) : origin_of(more));
        }
    }
    for (const char* const property : {"DEFINITIONS", "COMPILE_DEFINITIONS"}) {
        target.properties[std::string("FOLDER_") + property] = folders_.back().properties[property];
    }
    for (const char* const name : {"GPU_TARGETS", "AMDGPU_TARGETS", "TORCH_CUDA_ARCH_LIST", "Torch_DIR"}) {
        target.properties[name] = variables_.get(name, target.at);
    }
    if (target.type.empty()) {
        target.properties["NVCC_FLAGS"] = variables_.get("CUDA_NVCC_FLAGS", target.at);
    }
}

void CMakeTargets::add_target(const std::string& command, const std::vector<Text>& arguments, Origin at) {
    const std::string name = plain(arguments[0]);
    Target made = new_target(command.ends_with("executable") ? "EXECUTABLE"
                             : command.ends_with("library")  ? "STATIC"
                                                             : "SHARED",
                             at);
    std::string list = "SOURCES";
    for (const Text& argument : std::span(arguments).subspan(1)) {
        const std::string word = plain(argument);
        if (is_word_among(argument, " STATIC SHARED MODULE OBJECT INTERFACE IMPORTED ALIAS ")) {
            made.type = word == "MODULE" || word == "SHARED"   ? "SHARED"
                        : word == "STATIC" || word == "OBJECT" ? "STATIC"
                                                               : "INTERFACE";
            list = word == "ALIAS" ? "INTERFACE_LINK_LIBRARIES" : list;
        } else if (word == "OPTIONS" || word == "HIPCC_OPTIONS") {
            list = "NVCC_FLAGS";
        } else if (word == "EXCLUDE_FROM_ALL") {
            made.is_on_request = true;
        } else {
            made.properties[list] += literal(";") + argument;
        }
    }
    // FindCUDA and FindHIP write the compiler's commands themselves, with these flags alone.
    if (command.starts_with("cuda_") || command.starts_with("hip_")) {
        made.properties["NVCC_FLAGS"] = variables_.get(command[0] == 'c' ? "CUDA_NVCC_FLAGS" : "HIP_HIPCC_FLAGS", at) +
                                        literal(";") + made.properties["NVCC_FLAGS"];
        made.properties["WRAPPED"] = literal(command[0] == 'c' ? "CUDA" : "HIP");
    }
    // Two branches may each make a target of one name.
    std::string key = name;
    if (const auto old = targets_.find(name); old != targets_.end() && !old->second.type.empty()) {
        key += ' ' + std::to_string(targets_.size());
    }
    targets_[key] = std::move(made);
    folders_.back().targets.push_back(key);
}

void CMakeTargets::add_usage(const std::string& property, const std::vector<Text>& arguments) {
    Target& target = targets_[plain(arguments[0])];
    std::string scope = "PUBLIC";
    for (Text argument : std::span(arguments).subspan(1)) {
        if (is_word_among(argument, " PUBLIC PRIVATE INTERFACE ")) {
            scope = plain(argument);
            continue;
        }
        if (property == "SOURCES" && !argument.empty() && argument[0].c != '/' && argument[0].c != '$') {
            argument = literal(folder().native() + '/') + argument;
        }
        // What a static library links, even privately, is linked by its users.
        const bool is_handed_on = scope != "PRIVATE" || (property == "LINK_LIBRARIES" && target.type == "STATIC");
        for (const std::string& name :
             {scope != "INTERFACE" ? property : "", is_handed_on ? "INTERFACE_" + property : ""}) {
            if (!name.empty()) {
                target.properties[name] += literal(";") + doubted(argument, evaluation_.doubt());
            }
        }
    }
}

void CMakeTargets::set_properties(const std::string& command, const std::vector<Text>& arguments) {
    const bool is_single = command == "set_property";
    const bool is_for_sources = is_single ? plain(arguments[0]) == "SOURCE" : command != "set_target_properties";
    const auto keyword = std::ranges::find(arguments, is_single ? "PROPERTY" : "PROPERTIES", plain);
    if (arguments.end() - keyword < 2 || (is_single && !is_for_sources && plain(arguments[0]) != "TARGET")) {
        return;
    }
    const std::span<const Text> owners(arguments.begin() + (is_single ? 1 : 0), keyword);
    const bool appends =
        std::ranges::any_of(owners, [](const Text& word) { return plain(word).starts_with("APPEND"); });
    const std::span<const Text> rest(keyword + 1, arguments.end());
    for (const Text& owner : owners) {
        for (std::size_t i = 0; i < rest.size() && !plain(owner).starts_with("APPEND");
             i += is_single ? rest.size() : 2) {
            const std::span<const Text> values =
                rest.subspan(i + 1).first(is_single ? rest.size() - 1 : std::min<std::size_t>(1, rest.size() - i - 1));
            const std::string property = plain(rest[i]);
            if (is_for_sources && (property == "LANGUAGE" || property == "HIP_SOURCE_PROPERTY_FORMAT")) {
                source_languages_[evaluation_.files.real_path(folder() / plain(owner))] =
                    property[0] == 'H' ? "HIP" : plain(joined(values, ""));
            } else if (!is_for_sources && appends) {
                append(targets_[plain(owner)].properties, property, values);
            } else if (!is_for_sources) {
                assign(targets_[plain(owner)].properties, property, joined(values, ";"));
            }
        }
    }
}

bool CMakeTargets::run_command(const std::string& name, const std::vector<Text>& arguments, Origin at) {
    for (const auto& [command, property] : folder_commands) {
        if (name == command) {
            append(folders_.back().properties, property, arguments);
            return true;
        }
    }
    for (const auto& [command, property] : usage_commands) {
        if (name == command) {
            add_usage(property, arguments);
            return true;
        }
    }
    if (name == "set_property" || name == "set_target_properties" || name == "set_source_files_properties") {
        set_properties(name, arguments);
    } else if (contains(" add_executable add_library cuda_add_executable cuda_add_library hip_add_executable "
                        "hip_add_library pybind11_add_module nanobind_add_module python_add_library cuda_compile "
                        "cuda_compile_ptx cuda_compile_fatbin cuda_compile_cubin ",
                        ' ' + name + ' ')) {
        add_target(name, arguments, at);
    } else {
        return false;
    }
    return true;
}

Truth CMakeTargets::has_target(const std::string& name, Origin at) {
    if (const auto found = targets_.find(name); found != targets_.end() && !found->second.type.empty()) {
        return {true, found->second.doubt};
    }
    const std::optional<ReleaseSet> having =
        name.starts_with("CUDA::") ? evaluation_.catalog.releases_with_library(unqualified(name)) : std::nullopt;
    if (having) {
        return evaluation_.release_is_among(*having, at);
    }
    // A package's targets have a namespace, or begin like the package.
    const bool may_be_imported =
        contains(name, "::") || std::ranges::any_of(packages_, [&](const std::string& package) {
            return lowercase(name).starts_with(package);
        });
    return {may_be_imported, may_be_imported || evaluation_.setup.defaults == Defaults::unknown ? at : 0};
}

} // namespace gpucompat::reading
