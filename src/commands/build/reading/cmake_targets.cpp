#include "commands/build/reading/cmake_targets.h"

#include "base/syntax/text.h"

#include <algorithm>

namespace gpucompat::reading {
namespace fs = std::filesystem;
namespace {

/// Those that reading turns into flags. Each may also start with INTERFACE_.
bool is_followed_property(std::string_view name) {
    name.remove_prefix(name.starts_with("INTERFACE_") ? std::string_view("INTERFACE_").size() : 0);
    return is_one_of(name, {"COMPILE_OPTIONS", "COMPILE_DEFINITIONS", "COMPILE_FEATURES", "COMPILE_FLAGS",
                            "INCLUDE_DIRECTORIES", "LINK_LIBRARIES", "LINK_OPTIONS", "LINK_FLAGS", "SOURCES",
                            "CUDA_SEPARABLE_COMPILATION", "DEFINE_SYMBOL"}) ||
           name.ends_with("_ARCHITECTURES") || name.ends_with("_STANDARD") || name.ends_with("_STANDARD_REQUIRED") ||
           name.ends_with("_EXTENSIONS");
}

} // namespace

const Text& CMakeTargets::Target::operator[](const std::string& name) const {
    static const Text none;
    const auto found = properties.find(name);
    return found != properties.end() ? found->second : none;
}

void CMakeTargets::append(Properties& properties, const std::string& name, std::span<const Text> values,
                          std::span<const Text> keywords) {
    const Text items = doubted(literal(";") + joined(values, ";") + literal(";"), evaluation_.doubt());
    Text& list = properties[name + (std::ranges::count(keywords, "SYSTEM", plain) > 0 ? "<system>" : "")];
    list.insert(std::ranges::count(keywords, "BEFORE", plain) > 0 ? list.begin() : list.end(), items.begin(),
                items.end());
}

Text CMakeTargets::absolute(const Text& path) const {
    const bool is_rooted = path.empty() || contains(std::string{'/', '$', unknown_letter}, {&path[0].c, 1});
    return is_rooted ? path : doubted(literal(folder().native() + '/'), path[0].doubt) + path;
}

void CMakeTargets::in_folder(const fs::path& folder, Listing listing, const Evaluation::Body& body) {
    folders_.push_back(folders_.empty()
                           ? Folder{folder}
                           : Folder{folder, std::max(listing, folders_.back().listing), folders_.back().properties});
    body();
    for (const std::string& name : folders_.back().targets) {
        take_flags(targets_.at(name));
    }
    folders_.pop_back();
}

/// CMake reads these at the end of the target's folder.
void CMakeTargets::take_flags(Target& target) {
    const Text configuration = variables_.get("CMAKE_BUILD_TYPE", target.at);
    std::string suffix = '_' + plain(configuration);
    std::ranges::transform(suffix, suffix.begin(), [](unsigned char c) { return static_cast<char>(std::toupper(c)); });
    target.properties["<configuration>"] = configuration;
    for (const std::string name : {"C", "CXX", "CUDA", "HIP", "EXE_LINKER", "SHARED_LINKER"}) {
        const std::string variable = "CMAKE_" + name + "_FLAGS";
        target.properties['<' + name + '>'] = variables_.get(variable, target.at) + literal(" ") +
                                              (doubt_in(configuration) != 0 ? unknown(doubt_in(configuration))
                                               : configuration.empty() ? Text()
                                                                       : variables_.get(variable + suffix, target.at));
        target.properties['<' + name + " compiler>"] = variables_.get("CMAKE_" + name + "_COMPILER", target.at);
    }
    target.properties["<definitions>"] = folders_.back().properties["<definitions>"];
    if (target.uses_find_cuda && !target.properties.contains("<host>")) {
        target.properties["<host>"] =
            is_on(variables_.get("CUDA_PROPAGATE_HOST_FLAGS", target.at)).holds ? target["<CXX>"] : Text();
        target.properties["<nvcc>"] +=
            literal(" ") + variables_.get("CUDA_NVCC_FLAGS", target.at) + literal(" ") +
            variables_.get("CUDA_NVCC_FLAGS" + suffix, target.at) +
            literal(is_on(variables_.get("CUDA_SEPARABLE_COMPILATION", target.at)).holds ? " -dc" : "");
    }
}

CMakeTargets::Target* CMakeTargets::find_target(const Text& name, Origin at) {
    const auto found = targets_.find(plain(name));
    if (unknown_in(name) != 0 && !is_foreign(unknown_in(name))) {
        evaluation_.lose_track(at, "which target this changes");
    }
    return found != targets_.end() ? &found->second : nullptr;
}

void CMakeTargets::add_target(const std::string& command, const std::vector<Text>& arguments, Origin at) {
    const auto has = [&](std::string_view keyword) { return std::ranges::count(arguments, keyword, plain) > 0; };
    const bool is_shared = has("SHARED") || has("MODULE") || contains(command, "module") ||
                           (!has("STATIC") && !has("OBJECT") && is_on(variables_.get("BUILD_SHARED_LIBS", at)).holds);
    Target target = {.folder = folder(),
                     .properties = folders_.back().properties,
                     .at = at,
                     .doubt = graver(evaluation_.doubt(), is_filled(arguments[0]).doubt),
                     .is_in_all = !has("EXCLUDE_FROM_ALL") && folders_.back().listing == Listing::in_all,
                     .uses_find_cuda = command.starts_with("cuda_")};
    target.type = has("ALIAS") || has("INTERFACE") || has("IMPORTED") ? "INTERFACE"
                  : contains(command, "executable")                   ? "EXECUTABLE"
                  : is_shared                                         ? "SHARED"
                                                                      : "STATIC";
    for (const std::string language : {"C", "CXX", "CUDA", "HIP"}) {
        for (const char* const name :
             {"_STANDARD", "_STANDARD_REQUIRED", "_EXTENSIONS", "_ARCHITECTURES", "_SEPARABLE_COMPILATION"}) {
            target.properties[language + name] = variables_.get("CMAKE_" + language + name, at);
        }
    }
    if (target.type == "SHARED") {
        target.properties["DEFINE_SYMBOL"] =
            literal(replaced(replaced(plain(arguments[0]), "-", "_"), ".", "_") + "_EXPORTS");
    }
    const auto options = std::ranges::find(arguments.begin() + 1, arguments.end(), "OPTIONS", plain);
    const bool is_alias = has("ALIAS");
    for (const Text& argument : std::span(arguments.begin() + 1, options)) {
        for (const Text& item : cmake_list(argument)) {
            const bool is_keyword = plain(item).find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ_32") == std::string::npos;
            if (!is_keyword) {
                target.properties[is_alias ? "INTERFACE_LINK_LIBRARIES" : "SOURCES"] +=
                    literal(";") + (is_alias ? item : absolute(item));
            }
        }
    }
    if (target.uses_find_cuda) {
        target.properties["<nvcc>"] =
            joined({options == arguments.end() ? options : options + 1, arguments.end()}, " ");
        target.properties["LINK_LIBRARIES"] += literal(";cudart");
        take_flags(target);
    }
    // Each side of an undecided test may make it.
    const auto [slot, is_new] = targets_.try_emplace(plain(arguments[0]), target);
    if (is_new) {
        folders_.back().targets.push_back(slot->first);
    } else if (target.type != "INTERFACE") {
        slot->second.unknown = at;
        slot->second.properties["SOURCES"] += target["SOURCES"];
    }
}

void CMakeTargets::add_custom(const std::string& command, const std::vector<Text>& arguments, Origin at) {
    const bool is_target = command == "add_custom_target";
    const bool is_in_all = arguments.size() > 1 && plain(arguments[1]) == "ALL";
    Doubt unknown = 0;
    std::string section = "COMMAND";
    for (std::size_t i = !is_target ? 0 : is_in_all ? 2 : 1, start = i; i < arguments.size(); ++i) {
        const std::string word = plain(arguments[i]);
        const auto needed = targets_.find(
            word.ends_with('>') ? word.substr(word.rfind(':') + 1, word.size() - word.rfind(':') - 2) : word);
        unknown = needed != targets_.end() && !needed->second.is_in_all && section != "TARGET" ? at : unknown;
        if (evaluation_.is_listed("cmake_custom_keywords", word)) {
            section = word;
            start = i + 1;
        } else if (section == "OUTPUT" || section == "BYPRODUCTS") {
            evaluation_.build.generated.push_back({fs::path(word).filename(), evaluation_.files.place_of(at)});
        } else if (section == "COMMAND" && (i == start || is_one_of(plain(arguments[i - 1]), {"&&", "||", "|"}))) {
            const bool is_file_tool = word == "cmake" && i + 2 < arguments.size() && plain(arguments[i + 1]) == "-E" &&
                                      !is_one_of(plain(arguments[i + 2]), {"env", "chdir", "time"});
            unknown = is_file_tool || evaluation_.is_listed("harmless_programs", word) ? unknown : at;
        }
    }
    if (is_target) {
        targets_.try_emplace(plain(arguments[0]),
                             Target{.type = "CUSTOM", .at = at, .unknown = unknown, .is_in_all = is_in_all});
    } else if (unknown != 0) {
        evaluation_.pass_over(at, "what this command does");
    }
}

void CMakeTargets::add_usage(const std::string& property, const std::vector<Text>& arguments, Origin at) {
    Target* const target = find_target(arguments[0], at);
    std::string scope = property == "<dependencies>" ? "PRIVATE" : "PUBLIC";
    const std::span<const Text> keywords = std::span(arguments).first(std::min<std::size_t>(arguments.size(), 3));
    std::ptrdiff_t depth = 0;
    for (const Text& argument : std::span(arguments).subspan(target != nullptr ? 1 : arguments.size())) {
        const std::string word = replaced(plain(argument), "LINK_", "");
        if (is_one_of(word, {"PRIVATE", "PUBLIC", "INTERFACE"})) {
            scope = word;
        } else if (word == "debug") {
            target->unknown = at;
        } else if (!is_one_of(word, {"SYSTEM", "BEFORE", "AFTER", "optimized", "general"})) {
            std::vector<Text> items = {argument};
            // The pieces of a generator expression are put together again later.
            const bool is_piece = depth > 0 || contains(word, "$<");
            depth += std::ranges::count(word, '<') - std::ranges::count(word, '>');
            if ((property == "SOURCES" || property == "INCLUDE_DIRECTORIES") && !is_piece) {
                items = cmake_list(argument);
                std::ranges::transform(items, items.begin(), [this](const Text& item) { return absolute(item); });
            }
            evaluation_.under(is_filled(arguments[0]).doubt, [&] {
                if (scope != "INTERFACE") {
                    append(target->properties, property, items, keywords);
                }
                if (scope != "PRIVATE") {
                    append(target->properties, "INTERFACE_" + property, items, keywords);
                }
            });
        }
    }
}

void CMakeTargets::set_property(const std::string& kind, const Text& owner, const std::string& name, const Text& value,
                                std::string_view joint, Origin at) {
    if (evaluation_.is_listed("cmake_harmless_properties", name) || is_one_of(kind, {"CACHE", "TEST", "INSTALL"}) ||
        (kind == "GLOBAL" && (!name.starts_with("RULE_") || plain(value).ends_with("ccache")))) {
        if (kind == "CACHE" && name == "VALUE") {
            variables_.set_cached(plain(owner), value, CMakeVariables::Force::yes);
        }
    } else if (kind == "SOURCE" && name == "LANGUAGE" && unknown_in(owner) == 0) {
        source_languages_[{folder(), fs::path(plain(absolute(owner))).lexically_normal()}] =
            doubted(value, graver(evaluation_.doubt(), doubt_in(owner)));
    } else if (kind == "SOURCE" && name == "HEADER_FILE_ONLY") {
        source_languages_[{folder(), fs::path(plain(absolute(owner))).lexically_normal()}] = unknown(at);
    } else if (kind != "TARGET") {
        evaluation_.lose_track(at, "what the property " + name + " does");
    } else if (Target* const target = find_target(owner, at); target != nullptr && !is_followed_property(name)) {
        target->unknown = at;
        target->doubt = name.starts_with("EXCLUDE_") ? at : target->doubt;
    } else if (target != nullptr) {
        Text& old = target->properties[name];
        evaluation_.under(doubt_in(owner), [&] {
            old = evaluation_.assigned(old, joint == "=" ? value : old + literal(joint) + value,
                                       name.ends_with("FLAGS") ? ' ' : ';');
        });
    }
}

void CMakeTargets::set_properties(const std::string& command, const std::vector<Text>& arguments, Origin at) {
    const auto keyword = std::ranges::find_if(
        arguments, [](const Text& each) { return is_one_of(plain(each), {"PROPERTY", "PROPERTIES"}); });
    const std::span<const Text> rest(keyword == arguments.end() ? keyword : keyword + 1, arguments.end());
    const bool is_single = command == "set_property";
    const std::string kind = is_single                                  ? plain(arguments[0])
                             : command == "set_target_properties"       ? "TARGET"
                             : command == "set_source_files_properties" ? "SOURCE"
                                                                        : "DIRECTORY";
    std::vector<Text> owners =
        cmake_list(joined({arguments.begin() + (is_single && keyword != arguments.begin() ? 1 : 0), keyword}, ";"));
    const std::string_view joint = std::ranges::count(owners, "APPEND", plain) > 0          ? ";"
                                   : std::ranges::count(owners, "APPEND_STRING", plain) > 0 ? ""
                                                                                            : "=";
    std::erase_if(owners, [](const Text& owner) { return plain(owner).starts_with("APPEND"); });
    owners.resize(kind == "DIRECTORY" || kind == "GLOBAL" ? 1 : owners.size());
    for (const Text& owner : owners) {
        for (std::size_t i = 0; i < rest.size(); i += is_single ? rest.size() : 2) {
            set_property(kind, owner, plain(rest[i]),
                         joined(rest.subspan(i + 1, is_single || i + 1 == rest.size() ? std::dynamic_extent : 1), ";"),
                         joint, at);
        }
    }
}

bool CMakeTargets::run_command(const std::string& name, const std::vector<Text>& arguments, Origin at) {
    const std::string property = plain(evaluation_.fact("cmake properties", name, at).value_or(Text()));
    if (arguments.empty()) {
        return !property.empty();
    }
    if (evaluation_.is_listed("cmake_target_commands", name)) {
        add_target(name, arguments, at);
        if (name == "cuda_compile") { // It names the objects, which are made only for a target that takes them.
            targets_.at(plain(arguments[0])).is_in_all = false;
            variables_.set(plain(arguments[0]), literal("$<TARGET_OBJECTS:") + arguments[0] + literal(">"));
        }
    } else if (name.starts_with("add_custom_")) {
        add_custom(name, arguments, at);
    } else if (is_one_of(name, {"set_property", "set_target_properties", "set_source_files_properties",
                                "set_directory_properties"})) {
        set_properties(name, arguments, at);
    } else if (property.empty()) {
        return false;
    } else if (name.starts_with("target_") || name == "add_dependencies") {
        add_usage(property, arguments, at);
    } else if (property == "INCLUDE_DIRECTORIES") {
        std::vector<Text> folders = cmake_list(joined(arguments, ";"));
        std::erase_if(folders, [](const Text& each) { return is_one_of(plain(each), {"SYSTEM", "BEFORE", "AFTER"}); });
        std::ranges::transform(folders, folders.begin(), [this](const Text& each) { return absolute(each); });
        append(folders_.back().properties, property, folders, arguments);
        for (const std::string& earlier : folders_.back().targets) {
            append(targets_.at(earlier).properties, property, folders, arguments);
        }
    } else {
        append(folders_.back().properties, property,
               name == "add_compile_definitions" ? prefixed("-D", arguments) : arguments);
    }
    return true;
}

Truth CMakeTargets::has_target(const std::string& name, Origin at) {
    if (const auto found = targets_.find(name); found != targets_.end()) {
        return {true, found->second.doubt};
    }
    const std::string library(unqualified(name));
    if (name.starts_with("CUDA::") && has_cuda_toolkit && evaluation_.catalog.releases_with_library(library)) {
        return {!evaluation_.lacks_library(library)};
    }
    const bool may_be_imported =
        contains(name, "::") ? variables_.fact_sections.back().first == "cmake packages" : may_import_any_name;
    return {false, evaluation_.mentions_toolkit(name) && contains(name, "::") ? at
                   : may_be_imported                                          ? at | foreign_mark
                                                                              : 0};
}

} // namespace gpucompat::reading
