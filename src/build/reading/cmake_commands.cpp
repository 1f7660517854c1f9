#include "build/reading/cmake_targets.h"
#include "build/reading/compiler_words.h"
#include "compdb/file_kind.h"
#include "sdk/folders.h"
#include "syntax/text.h"

#include <algorithm>

namespace gpucompat::reading {
namespace {

Text generated(Evaluation& evaluation, TextView text, std::size_t& i, std::string_view ends,
               const std::string& language);

/// What follows `$<`, up to its `>`.
Text generator_expression(Evaluation& evaluation, TextView text, std::size_t& i, const std::string& language) {
    const Origin at = text[i - 1].origin;
    const Text head = generated(evaluation, text, i, ":>", language);
    Text rest = i < text.size() && text[i].c == ':' ? generated(evaluation, text, ++i, ">", language) : Text();
    const std::string name = plain(head);
    const std::vector<Text> operands = pieces_of(rest, ",");
    Truth truth = {name == "AND"};
    if (name == "0" || name == "INSTALL_INTERFACE") {
        return doubted(doubt_in(head) != 0 ? rest : Text(), doubt_in(head));
    }
    if (name == "1" || name == "BUILD_INTERFACE" || name == "LINK_ONLY" || has_unknown(head)) {
        return doubted(std::move(rest), doubt_in(head));
    }
    if (name == "COMPILE_LANGUAGE" || name == "COMPILE_LANG_AND_ID") {
        truth.holds = std::ranges::count(operands, language, plain) > 0;
        truth.doubt = truth.holds && name.ends_with("ID") && !contains(plain(rest), "NVIDIA") ? at : 0;
    } else if (name == "AND" || name == "OR") {
        for (const Text& operand : operands) {
            truth = name == "AND" ? both(truth, is_on(operand)) : any(truth, is_on(operand));
        }
    } else if (name == "NOT" || name == "BOOL") {
        truth = name == "NOT" ? !is_on(rest) : is_on(rest);
    } else {
        return unknown(at);
    }
    return truth.doubt != 0 ? unknown(at) : literal(truth.holds ? "1" : "0");
}

Text generated(Evaluation& evaluation, TextView text, std::size_t& i, std::string_view ends,
               const std::string& language) {
    Text result;
    for (; i < text.size() && ends.find(text[i].c) == std::string_view::npos; ++i) {
        if (text[i].c == '$' && i + 1 < text.size() && text[i + 1].c == '<') {
            i += 2;
            evaluation.nested([&] { result += generator_expression(evaluation, text, i, language); });
        } else {
            result.push_back(text[i]);
        }
    }
    return result;
}

void add_flags_of(std::vector<Text>& words, TextView flags) {
    std::ranges::move(shell_words(substituted(substituted(flags, literal("SHELL:"), {}), literal(";"), literal(" "))),
                      std::back_inserter(words));
}

Text property_in(const std::map<std::string, Text>& properties, const std::string& name) {
    const auto found = properties.find(name);
    return found == properties.end() ? Text() : found->second;
}

} // namespace

std::vector<Text> generated_items(Evaluation& evaluation, TextView list, const std::string& language) {
    std::size_t i = 0;
    evaluation.spend(list.size());
    return cmake_list(generated(evaluation, list, i, "", language));
}

std::vector<std::pair<const CMakeTargets::Target*, Origin>> CMakeTargets::linked_by(const Target& target) {
    std::vector<std::pair<const Target*, Origin>> linked = {{&target, 0}};
    std::set<const Target*> seen = {&target};
    for (std::size_t i = 0; i < linked.size(); ++i) {
        const Text libraries =
            property_in(linked[i].first->properties, i == 0 ? "LINK_LIBRARIES" : "INTERFACE_LINK_LIBRARIES");
        for (const Text& name : generated_items(evaluation_, libraries, "")) {
            if (const auto found = targets_.find(plain(name));
                found != targets_.end() && seen.insert(&found->second).second) {
                linked.emplace_back(&found->second, linked[i].second != 0 ? linked[i].second : doubt_in(name));
            }
        }
    }
    return linked;
}

std::vector<Text> CMakeTargets::items_of(const Target& target, const std::string& property,
                                         const std::string& language) {
    Text list;
    for (const auto& [each, doubt] : linked_by(target)) {
        list += doubted(property_in(each->properties, each == &target ? property : "INTERFACE_" + property), doubt);
        list += literal(";");
    }
    return generated_items(evaluation_, list, language);
}

/// The number of the standard. CUDA and HIP fall back on that of C++, and a feature such as cuda_std_17 raises it.
Text CMakeTargets::standard_of(const Target& target, const std::string& language) {
    const auto own = [&](const std::string& name) { return property_in(target.properties, name); };
    const std::string owner = own(language + "_STANDARD").empty() && language != "C" ? "CXX" : language;
    Text standard = own(owner + "_STANDARD");
    const std::optional<ReleaseSet> having = evaluation_.catalog.releases_with_standard("c++" + plain(standard));
    // Unless it is required, CMake settles for the newest that the compiler has.
    if (const Truth required = is_on(own(owner + "_STANDARD_REQUIRED"));
        language == "CUDA" && having && !required.holds && *having != evaluation_.catalog.releases(Family::cuda)) {
        const Truth is_there = evaluation_.release_is_among(*having, origin_of(standard));
        standard = is_there.holds ? doubted(standard, is_there.doubt) : Text();
    }
    for (const Text& feature : items_of(target, "COMPILE_FEATURES", language)) {
        const std::string prefix = lowercase(language) + "_std_";
        const std::string number = plain(feature).substr(std::min(prefix.size(), feature.size()));
        if (plain(feature).starts_with(prefix) && number != "98" &&
            number > (standard.empty() ? "17" : plain(standard))) {
            standard = copied(TextView(feature).subspan(prefix.size()));
        }
    }
    // A package's target may ask for a later one.
    for (const Text& library : items_of(target, "LINK_LIBRARIES", "")) {
        const std::string name = plain(library);
        if (plain(standard) < "17" && !targets_.contains(name) && !name.starts_with("CUDA::") &&
            (contains(name, "::") || name == "torch" || (has_unknown(library) && !own("Torch_DIR").empty()))) {
            standard = doubted(standard, origin_of(library));
        }
    }
    return standard;
}

void CMakeTargets::add_compilation(const Target& target, const std::string& language, std::vector<Text> words) {
    const auto own = [&](const std::string& name) { return property_in(target.properties, name); };
    const std::vector<Text> libraries = items_of(target, "LINK_LIBRARIES", "");
    const bool is_hip = language == "HIP" || (language == "CXX" && evaluation_.setup.platform == Family::rocm &&
                                              std::ranges::count(libraries, "hip::device", plain) > 0);
    CompilerWords command = {language == "CUDA" ? Compiler::nvcc
                             : is_hip           ? Compiler::hipcc
                                                : Compiler::gcc,
                             target.folder, std::move(words), target.at, target.is_on_request};
    const bool is_wrapped = plain(own("WRAPPED")) == language;
    if (!is_wrapped) {
        add_flags_of(command.words, own(language + "_FLAGS"));
        const bool is_torch = !own("Torch_DIR").empty() && !has_unknown(own("Torch_DIR"));
        const Text architectures =
            (is_torch || (target.type.empty() && own("CUDA_ARCHITECTURES").empty())) && language == "CUDA"
                ? own("TORCH_CUDA_ARCH_LIST")
            : !own(language + "_ARCHITECTURES").empty() || !is_hip ? own(language + "_ARCHITECTURES")
            : !own("GPU_TARGETS").empty()                          ? own("GPU_TARGETS")
                                                                   : own("AMDGPU_TARGETS");
        if (is_on(architectures).holds) {
            std::ranges::move(architecture_flags(substituted(architectures, literal("default"), {})),
                              std::back_inserter(command.words));
        }
        command.has_default_architectures = architectures.empty() || contains(plain(architectures), "default");
        for (const Text& standard : cmake_list(standard_of(target, language))) {
            const std::string prefix = language == "CUDA" ? "-std=c++" : language == "C" ? "-std=gnu" : "-std=gnu++";
            command.words.push_back(literal(prefix) + standard);
        }
        add_flags_of(command.words, joined(items_of(target, "COMPILE_OPTIONS", language), " "));
    }
    if (is_wrapped || (target.type.empty() && language == "CUDA")) {
        add_flags_of(command.words, own("NVCC_FLAGS"));
    }
    add_flags_of(command.words, own("FOLDER_DEFINITIONS"));
    std::vector<Text> definitions = items_of(target, "COMPILE_DEFINITIONS", language);
    std::ranges::move(generated_items(evaluation_, own("FOLDER_COMPILE_DEFINITIONS"), language),
                      std::back_inserter(definitions));
    for (const Text& definition : definitions) {
        command.words.push_back(plain(definition).starts_with("-D") ? definition : literal("-D") + definition);
    }
    add_command(evaluation_, command);
}

void CMakeTargets::add_compilations(const Target& target) {
    std::map<std::string, std::vector<Text>> by_language;
    const std::string own_language = evaluation_.setup.platform == Family::cuda ? "CUDA" : "HIP";
    for (const Text& source : items_of(target, "SOURCES", "")) {
        const std::string name = plain(source);
        const auto set = source_languages_.find(
            source_languages_.empty() ? "" : evaluation_.files.real_path(target.folder / name).native());
        if (const std::optional<Language> language = source_language(name); set != source_languages_.end()) {
            by_language[set->second].push_back(source);
        } else if (language) {
            constexpr const char* names[] = {"C", "CXX", "CUDA", "HIP"};
            by_language[names[static_cast<int>(*language)]].push_back(source);
        } else if (name.ends_with(unknown_letter) && !property_in(target.properties, "WRAPPED").empty()) {
            by_language[own_language].push_back(source + literal(own_language == "CUDA" ? ".cu" : ".hip"));
        }
    }
    for (auto& [language, sources] : by_language) {
        const bool has_sure_source = std::ranges::any_of(
            sources, [](const Text& source) { return has_unknown(source) || doubt_in(source) == 0; });
        evaluation_.under(has_sure_source ? 0 : doubt_in(sources[0]),
                          [&] { add_compilation(target, language, sources); });
    }
}

void CMakeTargets::add_link(const Target& target) {
    CompilerWords command = {.folder = target.folder, .at = target.at, .is_on_request = target.is_on_request};
    add_flags_of(command.words, property_in(target.properties, "EXE_LINKER_FLAGS"));
    for (Text library : items_of(target, "LINK_LIBRARIES", "")) {
        const std::string name = plain(library);
        // CMake itself stops at a target or a path that was not found, even for a library that is never linked.
        const bool is_checked = name.starts_with("CUDA::") || name.ends_with("-NOTFOUND");
        if (targets_.contains(name) || (!is_checked && (target.type == "STATIC" || target.type == "INTERFACE"))) {
            continue;
        }
        library = substituted(substituted(library, literal("CUDA::"), {}), literal("-NOTFOUND"), {});
        library = name == "hip::host" || name == "hip::device" ? literal("amdhip64") : library;
        add_flags_of(command.words, name.starts_with('-') || contains(name, "/") ? library : literal("-l") + library);
    }
    add_command(evaluation_, command);
}

void CMakeTargets::finish() {
    const std::string language = evaluation_.setup.platform == Family::cuda ? "CUDA" : "HIP";
    for (auto& [name, target] : targets_) {
        if (target.type.empty()) {
            target.folder = folder_defaults_.back().folder;
            target.at = folder_defaults_.back().at;
        }
        evaluation_.under(target.doubt, [&] {
            add_compilations(target);
            add_link(target);
        });
    }
    const auto is_for_gpu = [](const BuildCommand& command) { return command.compiler >= Compiler::nvcc; };
    if (std::ranges::any_of(evaluation_.outcome.commands, is_for_gpu)) {
        return;
    }
    // Another project's macros make the targets, so these are all that is known of them.
    for (const auto& [name, target] : targets_) {
        if (target.type.empty()) {
            folder_defaults_.push_back(target);
        }
    }
    for (Target& target : folder_defaults_) {
        target.is_on_request = true;
        const auto is_set = [&](const std::string& name) {
            return !stripped(property_in(target.properties, name)).empty();
        };
        if (is_set(language + "_ARCHITECTURES") || is_set(language + "_STANDARD") || is_set(language + "_FLAGS") ||
            is_set(language == "CUDA" ? "NVCC_FLAGS" : "GPU_TARGETS") || is_set("TORCH_CUDA_ARCH_LIST") ||
            (contains(plain(property_in(target.properties, "COMPILE_FEATURES")), lowercase(language)))) {
            evaluation_.under(target.doubt, [&] { add_compilation(target, language, {}); });
        }
    }
}

} // namespace gpucompat::reading
