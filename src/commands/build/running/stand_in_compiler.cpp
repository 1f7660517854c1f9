#include "commands/build/running/stand_in_compiler.h"

#include "base/io/file.h"
#include "base/syntax/text.h"
#include "knowledge/rules/components.h"
#include "machine/sdk/folders.h"

#include <fmt/format.h>

namespace gpucompat {
namespace {

using CommandWords = std::vector<std::string>;

constexpr std::string_view unrunnable_mark = "gpucompat_unrunnable";
constexpr const char* allow_undefined = "-Wl,--unresolved-symbols=ignore-all";

void extend(CommandWords& words, const CommandWords& more) {
    words.insert(words.end(), more.begin(), more.end());
}

/// A host compiler's own command, with other words in place of some arguments.
CommandWords with_replacements(const CompilerCall& call,
                               const std::vector<std::pair<CallArgument, CommandWords>>& replacements) {
    std::vector<CommandWords> pieces;
    std::ranges::transform(call.words, std::back_inserter(pieces),
                           [](const std::string& word) { return CommandWords{word}; });
    for (const auto& [argument, words] : replacements) {
        pieces[argument.index + argument.count - 1].clear();
        pieces[argument.index] = words;
    }
    CommandWords command = {call.tool.real};
    std::ranges::for_each(pieces, [&command](const CommandWords& piece) { extend(command, piece); });
    return command;
}

} // namespace

DeferredCompiler::DeferredCompiler(const StandIn& stand_in, const HostTools& host, Placeholders& placeholders,
                                   std::chrono::steady_clock::time_point deadline)
    : stand_in_(stand_in), host_(host), placeholders_(placeholders), deadline_(deadline) {
    fs::remove_all(placeholders.real_folder());
    fs::create_directory(placeholders.real_folder());
    host.sandbox().write(placeholders.real_folder() / "cuda-on-host.h", stand_in.text("cuda-on-host.h"));
}

void DeferredCompiler::run(const CommandWords& command, const fs::path& directory) const {
    const SessionResult result =
        run_confined(host_.sandbox(), command, directory.empty() ? placeholders_.real_folder() : directory,
                     host_.confined_environment(current_environment()), deadline_);
    if (result.status != 0 || result.timed_out) {
        throw CompilerFailure{result.log};
    }
}

std::size_t DeferredCompiler::defer(const CompilerCall& call, const std::optional<CallArgument>& source) {
    deferred_.push_back({call, source, source ? Contents() : contents_of(call)});
    return deferred_.size() - 1;
}

fs::path DeferredCompiler::file_of_library(const CompilerCall& call, const std::string& name) const {
    std::vector<fs::path> folders = call.library_folders;
    std::ranges::copy(stand_in_.library_folders(), std::back_inserter(folders));
    for (const fs::path& folder : folders) {
        for (const std::string& file : {"lib" + name + ".so", "lib" + name + ".a"}) {
            if (const fs::path path = folder / (name.starts_with(':') ? name.substr(1) : file); is_present(path)) {
                return path;
            }
        }
    }
    return {};
}

DeferredCompiler::Contents DeferredCompiler::contents_of(const CompilerCall& call) const {
    Contents contents;
    const auto add = [&](const fs::path& file) {
        // The stand-in's are not opened, which would count as the build's asking.
        if (!file.empty() && !is_within(resolved(file), stand_in_.root) && !contents.contains(file)) {
            contents[file] = placeholders_in(file);
            std::erase_if(contents[file], [this](std::size_t number) { return number >= deferred_.size(); });
        }
    };
    for (const CallArgument& input : call.inputs) {
        add(call.directory / input.value);
    }
    for (const CallArgument& library : call.libraries) {
        add(file_of_library(call, library.value));
    }
    return contents;
}

std::set<std::size_t> DeferredCompiler::objects_linked_by(const CompilerCall& call) const {
    std::set<std::size_t> objects;
    for (const auto& [file, numbers] : contents_of(call)) {
        objects.insert(numbers.begin(), numbers.end());
    }
    return objects;
}

fs::path DeferredCompiler::build(std::size_t number) {
    fs::path file = placeholders_.real_path(number);
    if (number >= deferred_.size()) {
        throw CompilerFailure{"this program is left from an earlier run of `gpucompat --build`; delete it\n"};
    }
    const auto& [call, source, contents] = deferred_[number];
    file += source ? ".o" : "";
    if (is_present(file)) {
        return file;
    }
    if (source) {
        compile(call, *source, file);
        return file;
    }
    CompilerCall redirected = call;
    redirected.output = call.output.value_or(CallArgument{call.words.size(), 1});
    redirected.words.resize(std::max(call.words.size(), redirected.output->index + 1));
    redirected.output->value = file;
    CommandWords command = link_command(redirected, contents);
    if (call.has("-shared --shared")) {
        extend(command, {"-Xlinker", "-soname", "-Xlinker", file});
    }
    run(command, call.directory);
    return file;
}

void DeferredCompiler::compile(const CompilerCall& call, const CallArgument& source, const fs::path& object) {
    if (!call.is_to_stand_in()) {
        std::vector<std::pair<CallArgument, CommandWords>> dropped;
        dropped.reserve(call.sources.size() + 1);
        for (const CallArgument& other : call.sources) {
            dropped.emplace_back(other, other.index == source.index ? CommandWords{other.value} : CommandWords());
        }
        if (call.output) {
            dropped.emplace_back(*call.output, CommandWords());
        }
        CommandWords command = with_replacements(call, dropped);
        extend(command, {"-o", object});
        run(command, call.directory);
    } else if (!compile_on_host(call, source, object)) {
        write_unrunnable(object);
    }
}

CommandWords DeferredCompiler::host_flags(const CompilerCall& call, const CallArgument& source) const {
    const Flags flags = FlagTranslator({}).translate(call.words, call.tool.compiler, call.directory);
    const Release release = stand_in_.order.release;
    const fs::path include = stand_in_.root / "include";
    CommandWords words = {source.language == Language::c ? host_.real_c() : host_.real_cxx(), "-w", "-fPIC",
                          "-isystem" + include.native(), "-isystem" + (include / cccl_folder).native()};
    if (call.tool.compiler == Compiler::nvcc) {
        extend(words, {"-D__NVCC__", fmt::format("-D__CUDACC_VER_MAJOR__={}", release.major),
                       fmt::format("-D__CUDACC_VER_MINOR__={}", release.minor),
                       fmt::format("-D__CUDACC_VER_BUILD__={}", stand_in_patch)});
    } else {
        words.emplace_back("-D__HIP_PLATFORM_AMD__");
        // They are how a build identifies the compiler, but would lead headers to what GCC lacks.
        if (!contains(bytes_if_readable(call.directory / source.value), "#include <")) {
            extend(words, {"-D__clang__", fmt::format("-D__clang_major__={}", stand_in_.clang_version()),
                           "-D__clang_minor__=0", "-D__clang_patchlevel__=0"});
            extend(words, source.language == Language::hip ? CommandWords{"-D__HIP__", "-D__HIPCC__"} : CommandWords());
        }
    }
    if (source.language == Language::cuda) {
        words.push_back("-include" + (placeholders_.real_folder() / "cuda-on-host.h").native());
    }
    if (!flags.standard.empty() && contains(flags.standard, "++") == (source.language != Language::c)) {
        words.push_back("-std=" + flags.standard);
    }
    std::ranges::copy_if(flags.arguments, std::back_inserter(words), [](const std::string& flag) {
        return !flag.starts_with("-W") && !contains(flag, "gpu-") && !contains(flag, "wavefront");
    });
    extend(words, {source.language == Language::c ? "-xc" : "-xc++", source.value});
    return words;
}

bool DeferredCompiler::compile_on_host(const CompilerCall& call, const CallArgument& source, const fs::path& object) {
    CommandWords command = host_flags(call, source);
    extend(command, {"-c", "-o", object});
    try {
        run(command, call.directory);
        return true;
    } catch (const CompilerFailure&) {
        if (source.language < Language::cuda) {
            throw;
        }
        return false;
    }
}

void DeferredCompiler::write_unrunnable(const fs::path& object) {
    const fs::path source = placeholders_.real_folder() / "unrunnable.c";
    host_.sandbox().write(
        source,
        fmt::format(
            "#include <stdio.h>\n__attribute__((weak)) int {0};\n"
            "__attribute__((weak)) int main(void) {{ fputs(\"no GPU is detected\\n\", stderr); return 100; }}\n",
            unrunnable_mark));
    run({host_.real_c(), "-fPIC", "-c", source, "-o", object}, {});
}

CommandWords DeferredCompiler::fill_library(const fs::path& file) {
    const std::optional<std::string> text = stand_in_.source_of(file);
    if (text && is_within(file, stand_in_.root) && fs::is_empty(file)) {
        const fs::path source = placeholders_.real_folder() / "library.c";
        const fs::path built = placeholders_.real_folder() / "library";
        host_.sandbox().write(source, *text);
        // The linker goes by a file's content, and the loader takes a name with a slash for a path.
        run({host_.real_c(), "-w", "-fPIC", file.extension() == ".a" ? "-c" : "-shared", source, "-o", built,
             "-Xlinker", "-soname", "-Xlinker", file},
            {});
        write_file(file, read_file(built));
    }
    return text ? CommandWords() : CommandWords{allow_undefined};
}

/// What to link in place of `file`, which is among the words if it is still needed.
CommandWords DeferredCompiler::real_input(const fs::path& file, const Contents& contents) {
    const auto held = contents.find(file);
    if (held == contents.end()) {
        CommandWords words = is_present(file) ? fill_library(resolved(file)) : CommandWords();
        words.push_back(file);
        return words;
    }
    CommandWords words;
    std::ranges::transform(held->second, std::back_inserter(words),
                           [this](std::size_t number) { return build(number); });
    const bool is_unrunnable =
        std::ranges::any_of(words.empty() ? CommandWords{file} : words, [](const fs::path& real) {
            return real.extension() == ".o" && contains(bytes_if_readable(real), unrunnable_mark);
        });
    if (!words.empty() && file.extension() == ".a") {
        const fs::path archive = placeholders_.real_folder() / fmt::format("archive-{}.a", ++archives_);
        words.insert(words.begin(), {"ar", "rcs", archive});
        run(words, {});
        words = {archive, file};
    }
    extend(words, words.empty() ? CommandWords{file} : CommandWords());
    extend(words, is_unrunnable ? CommandWords{allow_undefined} : CommandWords());
    return words;
}

CommandWords DeferredCompiler::link_command(const CompilerCall& call, const Contents& contents) {
    std::vector<std::pair<CallArgument, CommandWords>> replacements;
    replacements.reserve(call.words.size());
    for (const CallArgument& input : call.inputs) {
        replacements.emplace_back(input, real_input(call.directory / input.value, contents));
    }
    for (const CallArgument& library : call.libraries) {
        const fs::path file = file_of_library(call, library.value);
        CommandWords words = file.empty() ? CommandWords(1) : real_input(file, contents);
        // Whether the linker's search finds it is part of the answer.
        std::ranges::replace(words, file.native(), "-l" + library.value);
        replacements.emplace_back(library, std::move(words));
    }
    if (call.output) {
        replacements.emplace_back(*call.output, CommandWords{"-o", call.output->value});
    }
    if (!call.is_to_stand_in()) {
        return with_replacements(call, replacements);
    }
    CommandWords command = {host_.real_cxx(), "-Wl,--start-group"};
    for (const CallArgument& source : call.sources) {
        const fs::path object = call.directory / source.value;
        extend(command, real_input(object, {{object, {defer(call, source)}}}));
    }
    for (const auto& [argument, words] : replacements) {
        extend(command, words);
    }
    for (const std::string& name : stand_in_.implicit_libraries()) {
        const fs::path file = file_of_library({}, name);
        extend(command, file.empty() ? CommandWords{"-l" + name} : real_input(file, {}));
    }
    command.emplace_back("-Wl,--end-group");
    for (const std::vector<fs::path>& folders : {call.library_folders, stand_in_.library_folders()}) {
        std::ranges::transform(folders, std::back_inserter(command),
                               [](const fs::path& folder) { return "-L" + folder.native(); });
    }
    for (const std::string& option : call.linker_options) {
        extend(command, {"-Xlinker", option});
    }
    extend(command, call.has("-shared --shared") ? CommandWords{"-shared"} : CommandWords());
    extend(command, call.has("-v") && call.tool.compiler != Compiler::nvcc ? CommandWords{"-v"} : CommandWords());
    return command;
}

CommandWords DeferredCompiler::real_command(const CompilerCall& call) {
    if (call.stage == Stage::link && (!call.sources.empty() || !call.inputs.empty())) {
        return link_command(call, contents_of(call));
    }
    if (!call.is_to_stand_in()) {
        return with_replacements(call, {});
    }
    if (call.sources.empty()) {
        CommandWords command = {host_.real_cxx()};
        extend(command, call.words);
        return command;
    }
    CommandWords command = host_flags(call, call.sources.front());
    extend(command, {call.stage == Stage::dependencies ? "-MM" : "-E"});
    extend(command, call.has("-dM") ? CommandWords{"-dM"} : CommandWords());
    extend(command, call.output ? CommandWords{"-o", call.output->value} : CommandWords());
    return command;
}

} // namespace gpucompat
