#include "commands/compdb/flags.h"

#include "base/syntax/text.h"
#include "commands/compdb/command_line.h"
#include "commands/compdb/flag_table.h"
#include "machine/sdk/folders.h"

#include <algorithm>
#include <cctype>

namespace gpucompat {
namespace fs = std::filesystem;
namespace {

constexpr int max_forwarding_depth = 4;

constexpr std::pair<std::string_view, Language> language_names[] = {
    {"c", Language::c},     {"c-header", Language::c}, {"c++", Language::cxx}, {"c++-header", Language::cxx},
    {"cu", Language::cuda}, {"cuda", Language::cuda},  {"hip", Language::hip}};

bool starts_with_name(std::string_view text) {
    return !text.empty() && (std::isalpha(static_cast<unsigned char>(text[0])) != 0 || text[0] == '_');
}

bool is_plain(std::string_view text) {
    return std::ranges::all_of(text, [](char c) { return is_name_character(c) || contains("-+=.#", {&c, 1}); });
}

/// clang will not parse at all for a processor of another kind than this machine's.
bool is_foreign_processor(std::string_view word) {
#if defined(__x86_64__)
    return word.starts_with("-march=arm") || word.starts_with("-march=rv");
#else
    return word.starts_with("-march=") && !word.starts_with("-march=arm") && word != "-march=native";
#endif
}

/// Takes the names out of `arch=compute_75,code=[sm_75,compute_75]`, `gfx90a:xnack-` and the like.
void add_architectures(Flags& flags, std::string_view option, std::string value, FlagValue each) {
    bool is_code = option.starts_with("-code") || option.starts_with("--gpu-code");
    std::ranges::replace_if(value, [](char c) { return contains("=[]\"'\\; ", {&c, 1}); }, ',');
    for (std::string_view name : split(value, ',')) {
        name = name.substr(0, name.find(':'));
        if (name != "arch" && name != "code" && !name.empty() && name[0] != '-' && is_plain(name)) {
            each.name = name;
            flags.values.push_back(each);
            if (!each.is_overridden) {
                add_once(flags.architectures, name);
            }
            if (!is_code && !each.is_overridden) {
                flags.compiled_architectures.emplace(name);
            }
        }
        is_code = name == "code" || (is_code && name != "arch");
    }
}

void add_warning_kinds(Flags& flags, std::string_view kinds) {
    for (const std::string_view kind : split(kinds.empty() ? "all-warnings" : kinds, ',')) {
        if (kind == "all-warnings") {
            flags.arguments.emplace_back("-Werror");
        } else if (is_plain(kind) && !is_nvcc_warning_kind(kind)) {
            flags.arguments.push_back("-Werror=" + std::string(kind));
        }
    }
}

/// Adds the libraries among a linker's own words.
void add_linker_words(Flags& flags, std::string_view list, std::size_t word) {
    for (const std::string& item : split_command(replaced(std::string(list), ",", " "))) {
        const std::string name = item.starts_with("-l:")  ? library_name(item.substr(3))
                                 : item.starts_with("-l") ? item.substr(2)
                                                          : library_name(item);
        if (!name.empty()) {
            flags.values.push_back({ValueKind::library, name, word});
        }
    }
}

/// nvcc hands such a list to a shell, which splits it again.
std::vector<std::string> forwarded_words(std::string_view list) {
    std::vector<std::string> words;
    for (const std::string& item : split_comma_list(list)) {
        std::ranges::move(split_command(item), std::back_inserter(words));
    }
    return words;
}

} // namespace

void FlagTranslator::add_folder(Flags& flags, std::string_view option, const fs::path& path) {
    const auto [entry, is_new] = folders_.try_emplace(path.native());
    Folder& folder = entry->second;
    if (is_new) {
        folder.path = resolved(path);
        folder.toolkit = toolkit_folder(folder.path, root_);
    }
    if (!folder.toolkit) {
        flags.arguments.push_back(std::string(option) + folder.path);
        return;
    }
    flags.toolkits.push_back(folder.toolkit->root);
    if (!folder.toolkit->subdirectory.empty()) {
        add_once(flags.toolkit_subdirectories, folder.toolkit->subdirectory);
    } else if (folder.toolkit->is_shared) {
        flags.arguments.push_back("-idirafter" + folder.path);
    }
}

void FlagTranslator::add(Flags& flags, std::span<const std::string> words, Compiler dialect, const fs::path& directory,
                         int depth) {
    for (std::size_t i = 0; i < words.size(); ++i) {
        // CMake names a precompiled header's source to clang as: -Xclang -include -Xclang FILE
        const bool is_wrapped =
            i + 3 < words.size() && words[i] == "-Xclang" && words[i + 1] == "-include" && words[i + 2] == "-Xclang";
        const std::string& word = words[is_wrapped ? i + 1 : i];
        i += is_wrapped ? 2 : 0;
        const FlagMatch match = match_flag(word);
        if (dialect == Compiler::nvcc && word.starts_with('-') &&
            (match.row == nullptr || match.row->form != FlagForm::attached)) {
            flags.values.push_back(
                {ValueKind::option, word.starts_with("-std=") ? word : word.substr(0, word.find('=')), i});
        }
        if (match.row == nullptr) {
            add_linker_words(flags, word.starts_with('-') ? "" : word, i);
            continue;
        }
        const FlagRow& row = *match.row;
        const bool takes_next = i + 1 < words.size() && takes_word(match, words[i + 1]);
        const std::string value(takes_next ? words[++i] : match.value);
        if ((!row.only_value.empty() && value != row.only_value) || value.find('\0') != std::string::npos) {
            continue;
        }
        const auto items = [&] {
            return dialect == Compiler::nvcc || value.empty() ? split_comma_list(value) : std::vector{value};
        };
        switch (row.action) {
        case FlagAction::drop:
            break;
        case FlagAction::library:
            for (const std::string& item : items()) {
                add_linker_words(flags, "-l" + item, i);
            }
            break;
        case FlagAction::linker:
            add_linker_words(flags, value, i);
            break;
        case FlagAction::kernel_stubs:
            flags.kernel_stubs = value == "false" ? KernelStubs::shared : KernelStubs::local;
            break;
        case FlagAction::keep:
            flags.arguments.emplace_back(row.output.empty() ? word : row.output);
            break;
        case FlagAction::keep_plain:
            if (is_plain(value) && !is_foreign_processor(word)) {
                flags.arguments.push_back(word);
            }
            break;
        case FlagAction::macro:
            for (const std::string& item : items()) {
                if (starts_with_name(item)) {
                    flags.arguments.push_back(std::string(row.output) + item.substr(0, item.find_first_of("\r\n")));
                }
            }
            break;
        case FlagAction::folder:
            for (const std::string& item : items()) {
                add_folder(flags, row.output, directory / item);
            }
            break;
        case FlagAction::file:
            // A name that is not in the working folder is left for the search path.
            for (const std::string& item : items()) {
                const bool is_searched = starts_with_name(item) && !is_present(directory / item);
                flags.arguments.push_back(std::string(row.output) +
                                          (is_searched ? item : resolved(directory / item).string()));
            }
            break;
        case FlagAction::nvcc_macro:
            add_once(flags.nvcc_macros, row.output);
            break;
        case FlagAction::language:
            for (const auto& [name, language] : language_names) {
                flags.language = name == value ? language : flags.language;
            }
            break;
        case FlagAction::standard:
            flags.standard = starts_with_name(value) && is_plain(replaced(value, ":", "")) ? value : flags.standard;
            if (depth == 0) {
                flags.values.push_back({ValueKind::standard, value, i});
            }
            break;
        case FlagAction::architecture:
            // nvcc takes only the last -arch.
            add_architectures(flags, word, value,
                              {.kind = ValueKind::architecture,
                               .word = i,
                               .is_overridden = dialect == Compiler::nvcc && is_arch_option(word) &&
                                                std::ranges::any_of(words.subspan(i + 1), is_arch_option)});
            break;
        case FlagAction::forward:
            if (depth < max_forwarding_depth) {
                const std::size_t known = flags.values.size();
                add(flags, forwarded_words(value), Compiler::gcc, directory, depth + 1);
                for (FlagValue& forwarded : std::span(flags.values).subspan(known)) {
                    forwarded.word = i;
                }
            }
            break;
        case FlagAction::warning_kinds:
            add_warning_kinds(flags, value);
            break;
        case FlagAction::sanitizers:
            for (const auto& [name, macro] :
                 {std::pair("address", "-D__SANITIZE_ADDRESS__=1"), std::pair("thread", "-D__SANITIZE_THREAD__=1")}) {
                if (std::ranges::count(split(value, ','), name) > 0) {
                    flags.arguments.emplace_back(macro);
                }
            }
            break;
        case FlagAction::host_compiler:
            flags.host_compiler = value;
            break;
        case FlagAction::toolkit:
            flags.toolkits.push_back(resolved(directory / value));
            break;
        }
    }
}

Flags FlagTranslator::translate(std::span<const std::string> words, Compiler dialect, const fs::path& directory) {
    Flags flags;
    add(flags, words, dialect, directory, 0);
    if (std::ranges::count(flags.nvcc_macros, "-D__CUDACC_RDC__") > 0) {
        flags.kernel_stubs = KernelStubs::shared;
    }
    return flags;
}

std::string library_name(const fs::path& file) {
    const std::string name = file.filename();
    const std::size_t end = name.ends_with(".a") ? name.size() - 2 : name.find(".so");
    return name.starts_with("lib") && end != std::string::npos ? name.substr(3, end - 3) : "";
}

Unit make_unit(const fs::path& file, Language language, Compiler compiler, const Flags& flags, const Flags& extra) {
    Unit unit = {.file = file, .language = language, .compiler = compiler};
    if (compiler == Compiler::gcc && (language == Language::cuda || language == Language::hip)) {
        unit.compiler = language == Language::cuda ? Compiler::nvcc : Compiler::hipcc;
    }
    for (const Flags* const part : {&flags, &extra}) {
        unit.arguments.insert(unit.arguments.end(), part->arguments.begin(), part->arguments.end());
        // A library is judged with the link, and one -std for every file is meant for those of its language.
        std::ranges::copy_if(part->values, std::back_inserter(unit.values), [&](const FlagValue& value) {
            return value.kind != ValueKind::library && (value.kind != ValueKind::standard || language != Language::c) &&
                   (unit.compiler == Compiler::nvcc || language == Language::hip);
        });
        for (const std::string& macro : part->nvcc_macros) {
            if (language == Language::cuda) {
                add_once(unit.arguments, macro);
            }
        }
        if (!part->standard.empty() && contains(part->standard, "++") == (language != Language::c)) {
            unit.standard = part->standard;
        }
        for (const std::string& name : part->architectures) {
            const bool is_amd = name.starts_with("gfx");
            const bool is_for_another = language == Language::hip    ? contains(name, "_")
                                        : language == Language::cuda ? is_amd
                                                                     : unit.compiler != Compiler::nvcc;
            if (!is_for_another) {
                add_once(unit.architectures, name);
            }
            if (!flags.compiled_architectures.contains(name) && !extra.compiled_architectures.contains(name)) {
                unit.assembled_only.insert(name);
            }
        }
        for (const std::string& name : part->toolkit_subdirectories) {
            add_once(unit.toolkit_subdirectories, name);
        }
    }
    return unit;
}

} // namespace gpucompat
