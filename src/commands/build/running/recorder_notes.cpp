#include "commands/build/running/recorder.h"

#include "base/io/file.h"
#include "base/syntax/text.h"
#include "commands/build/running/recording_origin.h"
#include "commands/compdb/file_kind.h"
#include "machine/sdk/folders.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpucompat {
namespace {

/// With the files behind each link to a folder of the project's.
std::vector<fs::path> through_links(const ScratchPaths& paths, const std::vector<fs::path>& written) {
    std::vector<fs::path> files;
    for (const fs::path& path : written) {
        std::error_code ignored;
        if (!fs::is_directory(path, ignored)) {
            files.push_back(path);
        } else if (is_within(resolved(path), paths.writable)) {
            for (fs::recursive_directory_iterator entry(path, ignored), end; entry != end; entry.increment(ignored)) {
                files.push_back(*entry);
            }
        }
    }
    return files;
}

/// Of the files that a build wrote, those that a compiler may read: its `sources`, headers, and any file with one of
/// the `included_names`. They are given as if it had run in the root.
Overlay generated_files(const ScratchPaths& paths, const std::vector<fs::path>& written,
                        const std::set<fs::path>& sources, std::set<std::string> included_names) {
    Overlay generated;
    std::vector<fs::path> rest = through_links(paths, written);
    const auto take = [&](const fs::path& file) {
        std::error_code ignored;
        if ((!is_header(file.native()) && !sources.contains(file) && !included_names.contains(file.filename())) ||
            !fs::is_regular_file(file, ignored)) {
            return false;
        }
        // Through a link, a finding belongs to the file that the user has.
        const fs::path target = resolved(file);
        const std::string text =
            target != file ? fmt::format("#include \"{}\"\n", target.native()) : bytes_if_readable(file);
        if (text.find('\0') == std::string::npos &&
            (target == file || !is_within(target, paths.scratch) || is_within(target, paths.writable))) {
            add_included_names(text, included_names);
            const fs::path place = paths.outward(file);
            if (resolved(place) == place && (!is_present(place) || bytes_if_readable(place) != paths.outward(text))) {
                generated[place] = paths.outward(text);
            }
        }
        return true;
    };
    while (std::erase_if(rest, take) > 0) {
    }
    return generated;
}

/// Whether it is a real object or PTX file that has to do with a GPU toolkit.
bool is_unrecorded_gpu_object(const fs::path& file) {
    if (file.extension() != ".o" && file.extension() != ".ptx" && file.extension() != ".cubin") {
        return false;
    }
    const std::string bytes = bytes_if_readable(file);
    for (const std::string_view prefix : {"cu", "cuda", "cublas", "__cuda", "hip", "__hip"}) {
        const std::string start = '\0' + std::string(prefix);
        for (std::size_t at = bytes.find(start); at != std::string::npos; at = bytes.find(start, at + 1)) {
            if (std::isupper(static_cast<unsigned char>(bytes[at + start.size()])) != 0) {
                return true;
            }
        }
    }
    return contains(bytes, ".target sm_") || contains(bytes, ".nv.info");
}

} // namespace

bool Recorder::names_toolkit(const CompilerCall& call) const {
    return call.is_to_stand_in() ||
           std::ranges::any_of(call.words,
                               [this](const std::string& word) { return contains(word, stand_in_.root.native()); }) ||
           std::ranges::any_of(call.libraries, [this](const CallArgument& library) {
               return stand_in_.catalog.platform_of_library(library.value).has_value();
           });
}

std::optional<Place> Recorder::link_without_cxx_library(const CompilerCall& call) const {
    const auto is_cxx = [](const std::string& word) { return contains(word, "c++") && !word.starts_with("-std"); };
    if (call.is_to_stand_in() || contains(call.tool.name, "++") || std::ranges::any_of(call.words, is_cxx)) {
        return std::nullopt;
    }
    Overlay scripts;
    for (const fs::path& script : copy_.scripts_read()) {
        if (const fs::path copied = paths_.inward(script); is_present(copied)) {
            scripts[script] = read_file(copied);
        }
    }
    const std::optional<WrittenValue> recipe = find_link_recipe(paths_.outward(call.output_for("")), scripts);
    return recipe ? Place{display_path(recipe->file, paths_.root), recipe->line, recipe->column} : Place{};
}

Flags Recorder::flags_of(const CompilerCall& call) const {
    std::vector<std::string> words = call.words;
    words.insert(words.end(), call.search_flags.begin(), call.search_flags.end());
    for (std::string& word : words) {
        word = paths_.without_stand_in(std::move(word));
    }
    Flags flags = FlagTranslator(paths_.copy).translate(words, call.tool.compiler, call.directory);
    flags.language.reset();
    flags.toolkits.clear();
    flags.host_compiler.clear();
    return flags;
}

Recorder::Compile& Recorder::add_compile(const CompilerCall& call, const CallArgument& source, Purpose purpose) {
    const fs::path file = resolved(call.directory / source.value);
    const Flags flags = flags_of(call);
    if (purpose == Purpose::step && !copy_.is_original(file) && is_within(file, paths_.writable) && is_present(file)) {
        generated_sources_[file] = read_file(file);
    }
    return compiles_.emplace_back(Compile{
        .command = {file, *source.language, call.tool.compiler, flags}, .purpose = purpose, .question = questions_});
}

void Recorder::note_link(const CompilerCall& call, std::set<std::size_t> objects) {
    objects.merge(compiler_.objects_linked_by(call));
    fs::path source;
    const bool is_program = !call.has("-shared --shared");
    const bool has_kernels = std::ranges::any_of(compiles_, [&objects](const Compile& compile) {
        return compile.command.language == Language::cuda && compile.placeholder &&
               objects.contains(*compile.placeholder);
    });
    const std::optional<Place> c_link = is_program && has_kernels ? link_without_cxx_library(call) : std::nullopt;
    for (Compile& compile : compiles_) {
        if (compile.placeholder && objects.contains(*compile.placeholder)) {
            Linkage& linkage = compile.command.linkage;
            linkage.is_in_program |= is_program;
            if (compile.command.compiler == Compiler::nvcc) {
                linkage.kernel_stubs = compile.command.flags.kernel_stubs;
                linkage.without_cxx_library = c_link ? c_link : linkage.without_cxx_library;
            }
            source = source.empty() ? paths_.outward(compile.command.file) : source.native();
        }
    }
    std::vector<std::string> names;
    std::ranges::transform(call.libraries, std::back_inserter(names), &CallArgument::value);
    for (const std::string& option : call.linker_options) {
        names.push_back(option.starts_with("-l") ? option.substr(2) : "");
    }
    for (const CallArgument& input : call.inputs) {
        names.push_back(is_present(call.directory / input.value) ? "" : library_name(input.value));
    }
    for (const std::string& name : names) {
        const bool is_supplied = std::ranges::any_of(call.library_folders, [&](const fs::path& folder) {
            return !is_within(resolved(folder), stand_in_.root) && !is_within(folder, "/usr") &&
                   (is_present(folder / ("lib" + name + ".so")) || is_present(folder / ("lib" + name + ".a")));
        });
        if (!name.empty() && !is_supplied) {
            recording_.libraries.emplace(name.starts_with(':') ? library_name(name.substr(1)) : name, source);
        }
    }
}

bool Recorder::is_part_of_build(const Compile& compile, const SessionResult& result) const {
    if (compile.placeholder) {
        return true;
    }
    const bool is_open = compile.purpose < Purpose::quiet_question;
    const fs::path& file = compile.command.file;
    if (compile.purpose == Purpose::configuration || !is_present(file) ||
        !(copy_.is_original(file) || (is_open && is_within(file, paths_.copy)))) {
        return false;
    }
    if (!is_present(failure_mark(compile.question))) {
        return true;
    }
    // A failure was only an answer, unless the build came to no further step and ended with it.
    const bool went_on = std::any_of(&compile, &compiles_.back() + 1,
                                     [](const Compile& later) { return later.placeholder.has_value(); });
    return result.status != 0 && !went_on &&
           (is_open || (compile.question == questions_ && contains(result.log, file.filename().native() + ":")));
}

Recording Recorder::finish(const SessionResult& result) {
    recording_.status = result.status;
    recording_.timed_out = result.timed_out;
    recording_.log = paths_.outward(result.log);
    std::vector<RecordedCommand>& commands = recording_.compiled.commands;
    std::set<std::string> names = copy_.included_names();
    std::set<fs::path> sources;
    for (Compile& compile : compiles_) {
        if (!is_part_of_build(compile, result)) {
            continue;
        }
        sources.insert(compile.command.file);
        RecordedCommand& command = commands.emplace_back(std::move(compile.command));
        command.file = paths_.outward(command.file);
        for (std::string& argument : command.flags.arguments) {
            argument = paths_.outward(std::move(argument));
            names.insert(fs::path(replaced(argument, "\"", "")).filename());
        }
    }
    // A parallel build has no order.
    std::ranges::sort(commands, {}, [](const RecordedCommand& command) {
        return std::tie(command.file, command.flags.arguments, command.flags.architectures);
    });
    const std::vector<fs::path> written = copy_.written_files();
    recording_.compiled.generated = generated_files(paths_, written, sources, std::move(names));
    for (const auto& [file, content] : generated_sources_) {
        recording_.compiled.generated.emplace(paths_.outward(file), paths_.outward(content));
    }
    // An #include may name a generated file by way of a link.
    for (const auto& [file, content] : Overlay(recording_.compiled.generated)) {
        for (const auto& [link, target] : copy_.links()) {
            if (const fs::path folder = paths_.outward(target); file != folder && is_within(file, folder)) {
                recording_.compiled.generated.emplace(paths_.outward(link / file.lexically_relative(folder)),
                                                      fmt::format("#include \"{}\"\n", file.native()));
            }
        }
    }
    for (const fs::path& file : written) {
        if (!outputs_.contains(file) && is_unrecorded_gpu_object(file)) {
            recording_.gaps.insert(
                fmt::format("{} was compiled out of sight; have the build take its compilers from PATH",
                            display_path(paths_.outward(file), paths_.root)));
            break;
        }
    }
    return std::move(recording_);
}

} // namespace gpucompat
