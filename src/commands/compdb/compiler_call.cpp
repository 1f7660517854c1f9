#include "commands/compdb/compiler_call.h"

#include "base/syntax/text.h"
#include "commands/compdb/command_line.h"
#include "commands/compdb/database.h"
#include "commands/compdb/flag_table.h"

#include <algorithm>

namespace gpucompat {
namespace fs = std::filesystem;
namespace {

struct StageFlag {
    std::string_view spellings;
    Stage stage;
    std::string_view extension;
};

/// The first that a command has decides.
constexpr StageFlag stage_flags[] = {
    {"-M -MM --generate-dependencies --generate-nonsystem-dependencies", Stage::dependencies, ""},
    {"-E --preprocess", Stage::preprocess, ""},
    {"-fsyntax-only", Stage::syntax, ""},
    {"-S", Stage::assembly, ".s"},
    {"-ptx --ptx", Stage::device_code, ".ptx"},
    {"-cubin --cubin", Stage::device_code, ".cubin"},
    {"-fatbin --fatbin", Stage::device_code, ".fatbin"},
    {"-optix-ir --optix-ir", Stage::device_code, ".optixir"},
    {"-ltoir --ltoir", Stage::device_code, ".ltoir"},
    {"-cuda --cuda", Stage::device_code, ".cu.cpp.ii"},
    {"--genco --cuda-device-only --offload-device-only", Stage::device_code, ".co"},
    {"-dlink --device-link", Stage::device_link, ".o"},
    {"-lib --lib", Stage::archive, ".a"},
    {"-c --compile -dc --device-c -dw --device-w", Stage::object, ".o"},
};

/// nvcc's own, which look like -lNAME.
const std::initializer_list<std::string_view> not_libraries = {"-lineinfo", "-lib", "-link", "-lto", "-ltoir", "-ldir"};

std::optional<Language> language_of_input(const CompilerTool& tool, const std::string& file, const std::string& named) {
    if (named.empty() || named == "none" ||
        (tool.compiler == Compiler::nvcc && (file.ends_with(".o") || file.ends_with(".a")))) {
        return default_language({.file = file, .program = tool.name, .compiler = tool.compiler});
    }
    const std::vector<std::string> flag = {"-x", named};
    return named.ends_with("-header") ? std::nullopt : FlagTranslator({}).translate(flag, Compiler::gcc, {}).language;
}

/// `language` is what the last -x names.
void add_option(CompilerCall& call, std::string& language, std::string_view word, CallArgument argument) {
    const bool is_nvcc = call.tool.compiler == Compiler::nvcc;
    const std::string_view name = word.substr(0, word.find('='));
    const std::string value = argument.value;
    const auto items = [&] { return is_nvcc ? split_comma_list(value) : std::vector{value}; };
    if (is_one_of(name, {"-odir", "--output-directory"})) {
        call.output_folder = value;
    } else if (is_one_of(name, {"-o", "--output-file"})) {
        call.output = std::move(argument);
    } else if (word.starts_with("-o") && !word.starts_with("-opt") && !word.starts_with("-obj")) {
        call.output = {argument.index, 1, std::string(word.substr(2))};
    } else if (word.starts_with("-x") || is_one_of(name, {"--x", "--language"})) {
        language = value;
    } else if (is_one_of(name, {"-MF", "--dependency-output"})) {
        call.dependency_file = value;
    } else if (is_one_of(name, {"-MT", "-MQ", "--dependency-target-name"})) {
        call.dependency_target = value;
    } else if (word.starts_with("-Wp,-MD,") || word.starts_with("-Wp,-MMD,")) {
        call.dependency_file = split(word, ',').back();
    } else if (word.starts_with("-L") || name == "--library-path") {
        for (const std::string& folder : items()) {
            call.library_folders.push_back(call.directory / folder);
        }
    } else if ((word.starts_with("-l") || name == "--library") && !(is_nvcc && is_one_of(name, not_libraries))) {
        for (const std::string& library : items()) {
            call.libraries.push_back({argument.index, argument.count, library});
        }
    } else if (is_one_of(name, {"-Xlinker", "--linker-options"})) {
        std::ranges::copy(items(), std::back_inserter(call.linker_options));
    } else if (word.starts_with("-Wl,")) {
        std::ranges::copy(split_comma_list(word.substr(4)), std::back_inserter(call.linker_options));
    }
}

} // namespace

bool CompilerCall::has(std::string_view spellings) const {
    return std::ranges::any_of(split(spellings, ' '), [this](std::string_view spelling) {
        // What follows -Xptxas or -Xlinker is another program's.
        for (std::size_t i = 0; i < words.size(); ++i) {
            if (words[i] == spelling && (i == 0 || !match_flag(words[i - 1]).takes_next_word ||
                                         match_flag(words[i - 1]).row->action == FlagAction::warning_kinds)) {
                return true;
            }
        }
        return false;
    });
}

fs::path CompilerCall::output_for(const std::string& source) const {
    const fs::path usual = stage == Stage::link          ? "a.out"
                           : stage == Stage::archive     ? "a.a"
                           : stage == Stage::device_link ? "a_dlink.o"
                                                         : fs::path(source).stem().native() + extension;
    return output ? directory / output->value : directory / output_folder / usual;
}

CompilerCall parse_compiler_call(CompilerTool tool, fs::path directory, const std::vector<std::string>& words) {
    CompilerCall call = {.tool = std::move(tool), .directory = std::move(directory)};
    call.words = expand_response_files(words, call.directory);
    const auto decisive =
        std::ranges::find_if(stage_flags, [&call](const StageFlag& flag) { return call.has(flag.spellings); });
    if (decisive != std::end(stage_flags)) {
        call.stage = decisive->stage;
        call.extension = decisive->extension;
    }
    const bool is_nvcc = call.tool.compiler == Compiler::nvcc;
    std::string language;
    std::vector<std::pair<CallArgument, std::string>> files;
    for (std::size_t i = 0; i < call.words.size(); ++i) {
        if (call.words[i] == "-" || !call.words[i].starts_with('-')) {
            files.push_back({{i, 1, call.words[i]}, language});
            continue;
        }
        const FlagMatch match = match_flag(call.words[i]);
        const bool takes_next = match.takes_next_word && i + 1 < call.words.size() &&
                                (match.row->action != FlagAction::warning_kinds ||
                                 (is_nvcc && !call.words[i + 1].starts_with('-') && !contains(call.words[i + 1], ".")));
        add_option(call, language, call.words[i],
                   {i, takes_next ? 2U : 1U, takes_next ? call.words[i + 1] : std::string(match.value)});
        i += takes_next ? 1 : 0;
    }
    for (auto& [file, named] : files) {
        // nvcc's -x holds for every source, wherever it stands.
        file.language = language_of_input(call.tool, file.value, is_nvcc ? language : named);
        (file.language ? call.sources : call.inputs).push_back(file);
    }
    return call;
}

} // namespace gpucompat
