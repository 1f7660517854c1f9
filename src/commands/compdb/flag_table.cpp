#include "commands/compdb/flag_table.h"

#include "base/syntax/text.h"

#include <unordered_map>

namespace gpucompat {
namespace {

using enum FlagForm;
using enum FlagAction;

// An allow-list. No row may pass on a flag that loads code, writes a file or redirects the file system.
constexpr FlagRow rows[] = {
    // With these, a word that is no flag and no value is a file. A later row for the same spelling wins.
    {"-L -l -B -isysroot", attached, drop},
    {"--library --library-path -odir --output-directory --dependency-output --dependency-target-name -t --threads "
     "-cudart --cudart -cudadevrt --cudadevrt -maxrregcount --maxrregcount -keep-dir --keep-dir -m --machine "
     "--optimize -ftz --ftz -prec-div --prec-div -prec-sqrt --prec-sqrt -fmad --fmad -diag-suppress --diag-suppress "
     "-diag-warn --diag-warn -diag-error --diag-error -split-compile --split-compile -run-args --run-args -dopt --dopt "
     "-compress-mode --compress-mode -target --sysroot "
     "--param -z -u -T -e -rpath -soname",
     valued, drop},

    {"-D", attached, macro, "-D"},
    {"--define-macro", valued, macro, "-D"},
    {"-U", attached, macro, "-U"},
    {"--undefine-macro", valued, macro, "-U"},
    {"-I", attached, folder, "-I"},
    {"--include-path --include-directory", valued, folder, "-I"},
    {"-isystem -cxx-isystem", attached, folder, "-isystem"},
    {"--system-include", valued, folder, "-isystem"},
    {"-iquote", attached, folder, "-iquote"},
    {"-idirafter", attached, folder, "-idirafter"},
    {"-include", attached, file, "-include"},
    {"--include --pre-include", valued, file, "-include"},
    {"-imacros", attached, file, "-imacros"},
    {"-x", attached, language},
    {"--x --language", valued, language},
    {"-std --std", valued, standard},
    {"-arch --gpu-architecture -code --gpu-code -gencode --generate-code --offload-arch --cuda-gpu-arch "
     "--amdgpu-target",
     valued, architecture},
    {"--cuda-path --rocm-path --hip-path", valued, toolkit},
    {"-ccbin --compiler-bindir", valued, host_compiler},
    {"-Xcompiler --compiler-options -Xpreprocessor", valued, forward},
    {"-Wp,", prefix, forward},
    {"-l", attached, library},
    {"--library", valued, library},
    {"-Xlinker --linker-options", valued, linker},
    {"-Wl,", prefix, linker},
    {"-static-global-template-stub --static-global-template-stub", valued, kernel_stubs},

    {"-Werror --Werror", valued, warning_kinds},
    {"-W -O -march= -ftemplate-depth= -fconstexpr-depth= -fconstexpr-steps= -fbracket-depth=", prefix, keep_plain},
    {"-w -pedantic -pedantic-errors -pthread -trigraphs -fopenmp -fopenmp-simd -fexceptions -fno-exceptions -frtti "
     "-fno-rtti -fpermissive -ffast-math -fno-fast-math -ffinite-math-only -fno-finite-math-only -fsigned-char "
     "-funsigned-char -fshort-enums -fshort-wchar -fms-extensions -fdeclspec -fchar8_t -fno-char8_t -fcoroutines "
     "-fgnu89-inline -ffreestanding -fno-builtin -fsized-deallocation -fno-sized-deallocation -faligned-new "
     "-fno-operator-names -fno-access-control -fblocks -fgpu-rdc -fno-gpu-rdc -fgpu-default-stream=per-thread "
     "-mwavefrontsize64 -mno-wavefrontsize64",
     bare, keep},
#if defined(__x86_64__)
    {"-m32 -mmmx -msse -msse2 -msse3 -mssse3 -msse4 -msse4.1 -msse4.2 -mavx -mavx2 -mavxvnni -mavx512f -mavx512bw "
     "-mavx512cd -mavx512dq -mavx512vl -mavx512vbmi -mavx512vnni -mavx512bf16 -mavx512fp16 -mamx-tile -mamx-int8 "
     "-mamx-bf16 -mfma -mf16c -mbmi -mbmi2 -mlzcnt -mpopcnt -maes -mpclmul -msha -mcx16 -mrdrnd -mrdseed -mxsave",
     bare, keep},
#endif
    {"-fsanitize=", prefix, sanitizers},
    {"-fopenmp=", prefix, keep, "-fopenmp"},
    {"--disable-warnings", bare, keep, "-w"},
    {"--no-exceptions -noeh", bare, keep, "-fno-exceptions"},
    {"--Wno-deprecated-declarations", bare, keep, "-Wno-deprecated-declarations"},
    {"--default-stream -default-stream", valued, keep, "-DCUDA_API_PER_THREAD_DEFAULT_STREAM=1", "per-thread"},

    {"--extended-lambda -extended-lambda --expt-extended-lambda -expt-extended-lambda", bare, nvcc_macro,
     "-D__CUDACC_EXTENDED_LAMBDA__"},
    {"--expt-relaxed-constexpr -expt-relaxed-constexpr", bare, nvcc_macro, "-D__CUDACC_RELAXED_CONSTEXPR__"},
    {"--relocatable-device-code -rdc", valued, nvcc_macro, "-D__CUDACC_RDC__", "true"},
    {"--device-c -dc", bare, nvcc_macro, "-D__CUDACC_RDC__"},
    {"--extensible-whole-program -ewp", bare, nvcc_macro, "-D__CUDACC_EWP__"},
    {"--device-debug -G", bare, nvcc_macro, "-D__CUDACC_DEBUG__"},

    // Unknown flags are dropped anyway. These begin like a flag above, or have a value that may look like one.
    {"-Wno-deprecated-gpu-targets -Wdefault-stream-launch -Wmissing-launch-bounds -Wext-lambda-captures-this -I- "
     "-ObjC -ObjC++ -Wa -Wl -Wp -lineinfo -link -lib -lto -ltoir",
     bare, drop},
    {"-o -MF -MT -MQ -MJ -Xclang -Xassembler -Xptxas -Xnvlink -Xarchive -Xcudafe -Xfatbin -Xcicc "
     "-Xcuda-ptxas -Xcuda-fatbinary -Xarch_device -Xoffload-linker -Xopenmp-target -Xanalyzer -mllvm -include-pch "
     "-isystem-after --ptxas-options --nvlink-options --archive-options --output-file -Ofc",
     valued, drop},
};

} // namespace

FlagMatch match_flag(std::string_view word) {
    static const std::unordered_map<std::string_view, const FlagRow*> by_spelling = [] {
        std::unordered_map<std::string_view, const FlagRow*> index;
        for (const FlagRow& row : rows) {
            for (const std::string_view spelling : split(row.spellings, ' ')) {
                index[spelling] = &row;
            }
        }
        return index;
    }();
    constexpr std::size_t longest_spelling = 40;
    for (std::size_t length = std::min(word.size(), longest_spelling); length >= 2; --length) {
        const auto found = by_spelling.find(word.substr(0, length));
        if (found == by_spelling.end()) {
            continue;
        }
        const FlagForm form = found->second->form;
        const std::string_view rest = word.substr(length);
        if (rest.empty()) {
            return {found->second, rest, form == attached || form == valued};
        }
        // nvcc also takes -I=x and -isystem=x.
        if (form == prefix || form == attached || (form == valued && rest[0] == '=')) {
            return {found->second, rest.substr(form != prefix && rest[0] == '=' ? 1 : 0)};
        }
    }
    return {};
}

bool is_arch_option(std::string_view word) {
    return is_one_of(word.substr(0, word.find('=')), {"-arch", "--gpu-architecture"});
}

bool is_nvcc_warning_kind(std::string_view kind) {
    return is_one_of(kind, {"all-warnings", "cross-execution-space-call", "reorder", "default-stream-launch",
                            "missing-launch-bounds", "ext-lambda-captures-this"});
}

bool takes_word(const FlagMatch& match, std::string_view next) {
    const std::string_view first = next.substr(0, next.find(','));
    return match.takes_next_word && (match.row->action != FlagAction::warning_kinds ||
                                     first == "deprecated-declarations" || is_nvcc_warning_kind(first));
}

} // namespace gpucompat
