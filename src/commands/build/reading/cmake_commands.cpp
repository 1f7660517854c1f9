#include "base/syntax/text.h"
#include "commands/build/reading/cmake_targets.h"
#include "commands/build/reading/compiler_words.h"
#include "commands/build/reading/shell.h"
#include "commands/compdb/compiler_program.h"
#include "commands/compdb/file_kind.h"

#include <algorithm>

namespace gpucompat::reading {
namespace fs = std::filesystem;
namespace {

/// The flags for CUDA_ARCHITECTURES, HIP_ARCHITECTURES or GPU_TARGETS.
void add_architectures(CompilerWords& command, const Text& list, const std::string& language) {
    if (is_one_of(plain(list), {"native", "all", "all-major"}) && doubt_in(list) == 0) {
        command.chosen_architectures = plain(list);
        return;
    }
    for (const Text& item : is_on(list).holds ? cmake_list(list) : std::vector<Text>()) {
        const Text number = copied({item.begin(), std::ranges::find(item, '-', &Letter::c)});
        const Text as_virtual = literal("compute_") + number;
        const Text as_real = literal("sm_") + number;
        const Text code = plain(item).ends_with("-real")      ? as_real
                          : plain(item).ends_with("-virtual") ? as_virtual
                                                              : as_virtual + literal(",") + as_real;
        command.words.push_back(doubted(language == "HIP" ? literal("--offload-arch=") + item
                                                          : literal("--generate-code=arch=") + as_virtual +
                                                                literal(",code=[") + code + literal("]"),
                                        doubt_in(item)));
    }
}

} // namespace

CMakeTargets::Reached CMakeTargets::linked_by(const Target& target, const char* property) {
    Reached reached = {{&target, 0}};
    std::set<const Target*> seen = {&target};
    for (std::size_t i = 0; i < reached.size(); ++i) {
        const auto [from, doubt] = reached[i];
        const bool is_all = std::string_view(property) == "LINK_LIBRARIES";
        // A library may have hundreds of sources and of users, and only an expression among them names a target.
        const Text& sources = (*from)["SOURCES"];
        const Text list = is_all ? (*from)["LINK_LIBRARIES"] + (*from)["INTERFACE_LINK_LIBRARIES"] +
                                       (*from)["<dependencies>"] + literal(";") +
                                       TextView(std::ranges::find(sources, '$', &Letter::c), sources.end())
                                 : (*from)[i == 0 ? "LINK_LIBRARIES" : property];
        for (const Text& item : generated_items(evaluation_, list, "", target["<configuration>"])) {
            const auto found = targets_.find(replaced(plain(item), "<objects>", ""));
            if (found != targets_.end() && seen.insert(&found->second).second) {
                reached.emplace_back(&found->second, graver(doubt, doubt_in(item)));
            }
        }
    }
    return reached;
}

std::vector<Text> CMakeTargets::items_of(const Target& target, const std::string& property,
                                         const std::string& language) {
    std::vector<Text> items;
    std::set<std::string> seen;
    for (const auto& [each, doubt] : linked_by(target, "INTERFACE_LINK_LIBRARIES")) {
        for (Text& item : generated_items(evaluation_, (*each)[each == &target ? property : "INTERFACE_" + property],
                                          language, target["<configuration>"])) {
            // CMake passes each once.
            if (doubt_in(item) != 0 || doubt != 0 || seen.insert(plain(item)).second) {
                items.push_back(doubted(std::move(item), doubt));
            }
        }
    }
    return items;
}

Text CMakeTargets::standard_of(const Target& target, const std::string& language) {
    const bool borrows = (language == "CUDA" || language == "HIP") && target[language + "_STANDARD"].empty();
    const std::string owner = borrows ? "CXX" : language;
    Text number = target[owner + "_STANDARD"];
    bool is_required = is_on(target[owner + "_STANDARD_REQUIRED"]).holds;
    for (const Text& feature : items_of(target, "COMPILE_FEATURES", language)) {
        const std::string name = plain(feature);
        const bool applies = name.starts_with(lowercase(language) + "_std_") ||
                             (name.starts_with(lowercase(owner) + "_std_") && borrows);
        const Text asked = applies ? copied(TextView(feature).last(2)) : Text();
        // With no standard set, the compiler's own is kept if it is enough.
        if (year_of_standard(plain(asked)) > year_of_standard(number.empty() && !is_required ? "17" : plain(number))) {
            number = asked;
            is_required |= name.starts_with("cuda_");
        } else if (unknown_in(feature) != 0 && !is_foreign(unknown_in(feature))) {
            return unknown(unknown_in(feature));
        }
    }
    const Catalog& catalog = evaluation_.catalog;
    const std::string name = "c++" + (plain(number) == "98" ? "03" : plain(number));
    if (language == "CUDA" && !is_required && year_of_standard(plain(number)) > year_of_standard("14") &&
        catalog.refuses_standard(name, evaluation_.release())) {
        return {};
    }
    const Text& extensions = target[owner + "_EXTENSIONS"];
    const bool is_gnu = language != "CUDA" && (extensions.empty() || is_on(extensions).holds);
    return number.empty() ? number
                          : literal(is_gnu ? "-std=gnu" : "-std=c") + literal(language == "C" ? "" : "++") +
                                (name == "c++03" ? literal("03") : number);
}

std::vector<Text> CMakeTargets::flags_of(const Target& target, const std::string& language) {
    const auto words_of = [&](const Text& text) { return shell_words(evaluation_, target.folder, text); };
    std::vector<Text> words = words_of(target['<' + language + '>']);
    words.push_back(standard_of(target, language));
    add_all(words, words_of(target["COMPILE_FLAGS"]));
    for (Text& option : items_of(target, "COMPILE_OPTIONS", language)) {
        add_all(words, plain(option).starts_with("SHELL:") ? words_of(copied(TextView(option).subspan(6)))
                                                           : std::vector<Text>{std::move(option)});
    }
    if (language == "CUDA" && is_on(target["CUDA_SEPARABLE_COMPILATION"]).holds) {
        words.push_back(doubted(literal("-rdc=true"), doubt_in(target["CUDA_SEPARABLE_COMPILATION"])));
    }
    return words;
}

/// FindCUDA's script splits its flags at blanks too, and gives the host compiler its own.
std::vector<Text> CMakeTargets::find_cuda_flags(const Target& target) {
    std::vector<Text> words =
        shell_words(evaluation_, target.folder, substituted(target["<nvcc>"], literal(";"), literal(" ")));
    for (const Text& word : shell_words(evaluation_, target.folder, target["<host>"])) {
        if (plain(word) == "-std=c++11") {
            words.insert(words.begin(), word);
        } else if (!plain(word).starts_with("-std=")) {
            add_all(words, {doubted(literal("-Xcompiler"), word[0].c == unknown_letter ? 0 : word[0].doubt), word});
        }
    }
    return words;
}

void CMakeTargets::add_compilation(const Target& target, const std::string& language, std::vector<Text> sources,
                                   bool is_in_program) {
    using enum Destination;
    const std::vector<Text> libraries = items_of(target, "LINK_LIBRARIES", language);
    const auto device = std::ranges::find(libraries, "hip::device", plain);
    const bool is_hip = language == "HIP" || (language == "CXX" && device != libraries.end());
    const bool is_find_cuda = language == "CUDA" && target.uses_find_cuda;
    const Text& compiler = target['<' + language + " compiler>"];
    const std::string named = fs::path(plain(compiler)).filename();
    CompilerWords command = {.program = language == "CUDA" && !contains(named, "clang") ? "nvcc"
                                        : is_hip                                        ? "hipcc"
                                        : compiler_named(named)                         ? named
                                                                                        : "c++",
                             .folder = target.folder,
                             .words = {literal("-c")},
                             .at = target.at,
                             .destination = is_in_program             ? program
                                            : target.type == "SHARED" ? library
                                                                      : Destination::unknown};
    std::vector<Text>& words = command.words;
    std::vector<Text> definitions = items_of(target, "COMPILE_DEFINITIONS", language);
    if (target.type == "SHARED" && !target["DEFINE_SYMBOL"].empty()) {
        definitions.push_back(target["DEFINE_SYMBOL"]);
    }
    for (Text& item : definitions) {
        item = plain(item).starts_with("-D") ? item : doubted(literal("-D"), is_filled(item).doubt) + item;
    }
    for (Text& item : generated_items(evaluation_, target["<definitions>"], language, target["<configuration>"])) {
        item[0].c = plain(item).starts_with("/D") ? '-' : item[0].c; // CMake takes that spelling on every system.
        if (plain(item).starts_with("-D") && !contains(plain(item), " ")) {
            definitions.push_back(item);
        } else if (!is_find_cuda || plain(item).starts_with("-D")) {
            add_all(words, shell_words(evaluation_, target.folder, item));
        }
    }
    // CMake keeps them in a sorted set.
    std::ranges::sort(definitions, {}, [](const Text& item) { return std::pair(plain(item), doubt_in(item)); });
    definitions.erase(std::ranges::unique(definitions, {}, plain).begin(), definitions.end());
    words.insert(words.begin(), definitions.begin(), definitions.end());
    add_all(words, prefixed("-I", items_of(target, "INCLUDE_DIRECTORIES", language)));
    add_all(words, prefixed("-isystem", items_of(target, "INCLUDE_DIRECTORIES<system>", language)));
    if (!is_find_cuda && (language == "CUDA" || is_hip)) {
        add_architectures(command,
                          language == "CXX" ? hip_architectures.value_or(Text()) : target[language + "_ARCHITECTURES"],
                          is_hip ? "HIP" : language);
    }
    add_all(words, is_find_cuda ? find_cuda_flags(target) : flags_of(target, language));
    for (const Text& item : libraries) {
        add_all(words, shell_words(evaluation_, "/",
                                   doubted(evaluation_.fact("cmake imported flags", plain(item), 0).value_or(Text()),
                                           doubt_in(item))));
        words.push_back(is_foreign(unknown_in(item)) || unknown_in(item) == 0 ? Text()
                                                                              : reading::unknown(unknown_in(item)));
    }
    add_all(words, shell_words(evaluation_, "/",
                               has_cuda_toolkit ? *evaluation_.fact("cmake imported flags", "<toolkit>", 0) : Text()));
    words.push_back(target.unknown != 0 ? reading::unknown(target.unknown) : Text());
    add_all(words, {literal("-x"), doubted(literal(is_hip               ? "hip"
                                                   : language == "CUDA" ? "cu"
                                                   : language == "C"    ? "c"
                                                                        : "c++"),
                                           is_hip && language == "CXX" ? doubt_in(*device) : 0)});
    add_all(words, std::move(sources));
    add_command(evaluation_, command);
}

void CMakeTargets::add_compilations(const Target& target, bool is_in_program) {
    constexpr const char* names[] = {"C", "CXX", "CUDA", "HIP"};
    std::map<std::string, std::vector<Text>> sources;
    for (Text source : items_of(target, "SOURCES", "")) {
        const fs::path path = (target.folder / plain(source)).lexically_normal();
        const auto chosen = source_languages_.find({target.folder, path});
        const std::optional<Language> usual = source_language(path.native());
        if (chosen != source_languages_.end() && doubt_in(chosen->second) != 0) {
            evaluation_.lose_sources(doubt_in(chosen->second));
        } else if (chosen != source_languages_.end() || usual) {
            const std::string language =
                chosen != source_languages_.end() ? plain(chosen->second) : names[static_cast<std::size_t>(*usual)];
            const bool needs_language = language != "CUDA" || !target.uses_find_cuda;
            // CMake passes over the sources of a language that is not enabled.
            if (std::ranges::count(names, language) > 0 && (!needs_language || languages.contains(language))) {
                sources[language].push_back(doubted(std::move(source), needs_language ? languages[language] : 0));
            }
        } else if (unknown_in(source) != 0 && !is_foreign(unknown_in(source)) && !is_header(path.native())) {
            evaluation_.lose_sources(unknown_in(source));
        }
    }
    for (auto& [language, files] : sources) {
        add_compilation(target, language, std::move(files), is_in_program);
    }
}

void CMakeTargets::add_link(const Target& target) {
    const bool is_linked = target.type != "STATIC";
    CompilerWords command = {"c++", target.folder, {literal("objects.o")}, target.at};
    for (const auto& [each, doubt] : linked_by(target, "LINK_LIBRARIES")) {
        const Text list = (*each)["LINK_LIBRARIES"] + (each == &target ? Text() : (*each)["INTERFACE_LINK_LIBRARIES"]);
        for (const Text& item :
             generated_items(evaluation_, substituted(doubted(list, doubt), literal("-NOTFOUND"), {}), "",
                             target["<configuration>"])) {
            const std::string name = plain(item);
            const bool is_bare = name.find_first_of(std::string("/") + unknown_letter) == std::string::npos &&
                                 !name.starts_with('-') && library_name(name).empty();
            // A target that is not there stops CMake, whatever links it.
            if (!targets_.contains(name) && (is_linked || contains(name, "::"))) {
                add_all(command.words, is_bare ? prefixed("-l", {copied(TextView(item).last(unqualified(name).size()))})
                                               : shell_words(evaluation_, target.folder, item));
            }
        }
    }
    if (is_linked) {
        const Text options =
            substituted(joined(items_of(target, "LINK_OPTIONS", ""), " "), literal("LINKER:"), literal("-Wl,"));
        add_all(command.words, shell_words(evaluation_, target.folder,
                                           options + literal(" ") + target["LINK_FLAGS"] + literal(" ") +
                                               target[target.type == "SHARED" ? "<SHARED_LINKER>" : "<EXE_LINKER>"]));
    }
    add_command(evaluation_, command);
}

void CMakeTargets::add_compiler_check(const std::string& language, Origin at) {
    CompilerWords command = {language == "CUDA" ? "nvcc" : "hipcc", folder(),
                             shell_words(evaluation_, folder(), variables_.get("CMAKE_" + language + "_FLAGS", at)),
                             at};
    add_architectures(command, variables_.get("CMAKE_" + language + "_ARCHITECTURES", at), language);
    command.words.push_back(literal("check.o"));
    add_command(evaluation_, command);
}

void CMakeTargets::finish() {
    std::map<const Target*, Doubt> built;
    std::set<const Target*> in_programs;
    for (const auto& [name, target] : targets_) {
        for (const auto& [each, doubt] :
             target.is_in_all&& target.type != "INTERFACE" ? linked_by(target, "LINK_LIBRARIES") : Reached()) {
            const Doubt own = each == &target ? 0 : graver(target.doubt, doubt);
            Doubt& least = built.try_emplace(each, own).first->second;
            least = own == 0 ? 0 : least;
            in_programs.insert(target.type == "EXECUTABLE" && (each == &target || each->type == "STATIC") ? each
                                                                                                          : nullptr);
        }
    }
    for (const auto& [name, target] : targets_) {
        if (built.contains(&target) && target.type == "CUSTOM" && target.unknown != 0) {
            evaluation_.pass_over(target.unknown, "what this target does");
        } else if (built.contains(&target) && target.type != "CUSTOM" && target.type != "INTERFACE") {
            evaluation_.under(graver(target.doubt, built.at(&target)), [&, &own = target] {
                add_compilations(own, in_programs.contains(&own));
                add_link(own);
            });
        }
    }
}

} // namespace gpucompat::reading
