#include "commands/compdb/command_line.h"
#include "commands/compdb/flags.h"

#include <algorithm>
#include <cstdint>
#include <cstdlib>

using namespace gpucompat;

namespace {

bool is_harmless(std::string_view argument) {
    for (const std::string_view start : {"-fplugin", "-fpass-plugin", "-fmodule", "-mllvm", "-include-", "-imacros-"}) {
        if (argument.starts_with(start)) {
            return false;
        }
    }
    for (const std::string_view start :
         {"-D", "-U", "-I/", "-isystem/", "-iquote/", "-idirafter/", "-include", "-imacros"}) {
        if (argument.starts_with(start)) {
            return argument.size() > start.size() || start.ends_with('/');
        }
    }
    return argument.size() > 1 && argument[0] == '-' && std::string_view("WOfmptw").find(argument[1]) < 7 &&
           argument.find_first_of(",/ ") == std::string_view::npos;
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const std::vector<std::string> words = split_command(std::string(data, data + size));
    for (const Compiler dialect : {Compiler::gcc, Compiler::nvcc}) {
        const Flags flags = FlagTranslator("/project").translate(words, dialect, "/project/build");
        if (!std::ranges::all_of(make_unit("/project/a.cu", Language::cuda, dialect, flags, {}).arguments,
                                 is_harmless)) {
            std::abort();
        }
    }
    return 0;
}
