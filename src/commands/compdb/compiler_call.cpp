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
constexpr std::string_view not_libraries = "-lineinfo -lib -link -lto -ltoir -ldir";

bool is_listed(std::string_view word, std::string_view spellings) {
    return std::ranges::count(split(spellings, ' '), word) > 0;
}

class CallParser {
public:
    explicit CallParser(CompilerCall& call) : call_(call) {}

    void run() {
        const std::vector<std::string>& words = call_.words;
        for (std::size_t i = 0; i < words.size(); ++i) {
            if (words[i] == "-" || !words[i].starts_with('-')) {
                files_.push_back({{i, 1, words[i]}, language_});
                continue;
            }
            const FlagMatch match = match_flag(words[i]);
            const bool takes_next = match.takes_next_word && i + 1 < words.size() &&
                                    (match.row->action != FlagAction::warning_kinds ||
                                     (is_nvcc() && !words[i + 1].starts_with('-') && !contains(words[i + 1], ".")));
            add_option(words[i], {i, takes_next ? 2U : 1U, takes_next ? words[i + 1] : std::string(match.value)});
            i += takes_next ? 1 : 0;
        }
        for (auto& [file, named] : files_) {
            // nvcc's -x holds for every source, wherever it stands.
            file.language = language_of(file.value, is_nvcc() ? language_ : named);
            (file.language ? call_.sources : call_.inputs).push_back(file);
        }
    }

private:
    bool is_nvcc() const { return call_.tool.compiler == Compiler::nvcc; }

    std::vector<std::string> items_of(const std::string& value) const {
        return is_nvcc() ? split_comma_list(value) : std::vector{value};
    }

    std::optional<Language> language_of(const std::string& file, const std::string& named) const {
        if (named.empty() || named == "none" || (is_nvcc() && (file.ends_with(".o") || file.ends_with(".a")))) {
            return default_language({.file = file, .program = call_.tool.name, .compiler = call_.tool.compiler});
        }
        const std::vector<std::string> flag = {"-x", named};
        return named.ends_with("-header") ? std::nullopt
                                          : FlagTranslator({}).translate(flag, Compiler::gcc, {}).language;
    }

    void add_option(std::string_view word, CallArgument argument) {
        const std::string_view name = word.substr(0, word.find('='));
        const std::string value = argument.value;
        if (is_listed(name, "-odir --output-directory")) {
            call_.output_folder = value;
        } else if (is_listed(name, "-o --output-file")) {
            call_.output = std::move(argument);
        } else if (word.starts_with("-o") && !word.starts_with("-opt") && !word.starts_with("-obj")) {
            call_.output = {argument.index, 1, std::string(word.substr(2))};
        } else if (word.starts_with("-x") || is_listed(name, "--x --language")) {
            language_ = value;
        } else if (is_listed(name, "-MF --dependency-output")) {
            call_.dependency_file = value;
        } else if (is_listed(name, "-MT -MQ --dependency-target-name")) {
            call_.dependency_target = value;
        } else if (word.starts_with("-Wp,-MD,") || word.starts_with("-Wp,-MMD,")) {
            call_.dependency_file = split(word, ',').back();
        } else if (word.starts_with("-L") || name == "--library-path") {
            for (const std::string& folder : items_of(value)) {
                call_.library_folders.push_back(call_.directory / folder);
            }
        } else if ((word.starts_with("-l") || name == "--library") && !(is_nvcc() && is_listed(name, not_libraries))) {
            for (const std::string& library : items_of(value)) {
                call_.libraries.push_back({argument.index, argument.count, library});
            }
        } else if (is_listed(name, "-Xlinker --linker-options")) {
            std::ranges::copy(items_of(value), std::back_inserter(call_.linker_options));
        } else if (word.starts_with("-Wl,")) {
            std::ranges::copy(split_comma_list(word.substr(4)), std::back_inserter(call_.linker_options));
        }
    }

    CompilerCall& call_;
    std::string language_;
    std::vector<std::pair<CallArgument, std::string>> files_;
};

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
    CallParser(call).run();
    return call;
}

} // namespace gpucompat
