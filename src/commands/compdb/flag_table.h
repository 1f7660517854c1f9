#pragma once

#include <string_view>

namespace gpucompat {

enum class FlagForm {
    bare,     ///< -pthread
    prefix,   ///< -O2: the value is the rest of the word.
    attached, ///< -Ix or -I x
    valued,   ///< -arch=x or -arch x
};

enum class FlagAction {
    drop,
    keep,       ///< Passed on as it is, or as `output` if there is one.
    keep_plain, ///< The same, if the value has only the characters of a name or a number.
    macro,      ///< `output` and a definition or a name.
    folder,     ///< `output` and a folder to search.
    file,       ///< `output` and a file to include first.
    nvcc_macro, ///< nvcc defines `output` in CUDA sources.
    language,
    standard,
    architecture,
    forward,       ///< The value is a list of further flags, which go through the table too.
    warning_kinds, ///< nvcc's -Werror, or the host compiler's.
    sanitizers,    ///< GCC has a macro for some of them.
    toolkit,
    host_compiler,
    library,
    linker, ///< The value is a list of the linker's own words.
    kernel_stubs,
};

struct FlagRow {
    std::string_view spellings; ///< Separated by spaces.
    FlagForm form = FlagForm::bare;
    FlagAction action = FlagAction::drop;
    std::string_view output;
    std::string_view only_value; ///< If not empty, the flag is dropped with any other value.
};

struct FlagMatch {
    const FlagRow* row = nullptr; ///< Null for a flag that is not in the table, which is dropped.
    std::string_view value;
    bool takes_next_word = false;
};

/// Looks a word up among the flags of gcc, clang, nvcc and hipcc. The longest spelling that fits wins.
FlagMatch match_flag(std::string_view word);

/// Whether `next` is the flag's value. After -Werror it is for nvcc, and is not for gcc.
bool takes_word(const FlagMatch& match, std::string_view next);

/// -arch, of which nvcc takes only the last, and not -gencode or -code.
bool is_arch_option(std::string_view word);

/// Whether nvcc's -Werror takes it for a kind of warning that the host compiler does not have.
bool is_nvcc_warning_kind(std::string_view kind);

} // namespace gpucompat
