#include "commands/build/running/stand_in_outputs.h"

#include "base/io/file.h"
#include "base/io/process.h"
#include "base/io/resource.h"
#include "base/syntax/text.h"
#include "machine/sdk/folders.h"

#include <fmt/ranges.h>

#include <fstream>

namespace gpucompat {
namespace {

constexpr std::string_view placeholder_mark = "gpucompat-deferred:";
constexpr std::size_t placeholder_digits = 8;

std::string c_string(const fs::path& path) {
    const std::vector<unsigned char> bytes(path.native().begin(), path.native().end());
    return fmt::format(R"("\{:03o}")", fmt::join(bytes, "\\"));
}

} // namespace

fs::path Placeholders::real_path(std::size_t number) const {
    return real_folder() / fmt::format("{:0{}}", number, placeholder_digits);
}

const std::string& Placeholders::pattern(Kind kind) {
    std::string& bytes = patterns_[kind];
    if (bytes.empty()) {
        std::ofstream(paths_.scratch / "deferred.c") << resource("stand-in/deferred.c");
        const ProcessResult result =
            run_process({host_.real_c(), "-w", "-fPIC", "deferred.c", "-o", "deferred",
                         kind == Kind::object    ? "-c"
                         : kind == Kind::library ? "-shared"
                                                 : "-DPROGRAM",
                         "-DBUILDER=" + c_string(host_.builder_script()), "-DREAL_FOLDER=" + c_string(real_folder())},
                        paths_.scratch);
        if (result.status != 0) {
            throw Error(fmt::format("--build needs a working host compiler, and {} failed on a small C file: {}",
                                    host_.real_c().string(), trimmed(result.err)));
        }
        bytes = read_file(paths_.scratch / "deferred");
    }
    return bytes;
}

bool Placeholders::write(Kind kind, std::size_t number, const fs::path& path) {
    std::string bytes = pattern(kind);
    bytes.replace(bytes.find(placeholder_mark) + placeholder_mark.size(), placeholder_digits,
                  real_path(number).filename());
    return host_.sandbox().write(path, bytes, kind == Kind::object ? 0644 : 0755);
}

std::vector<std::size_t> placeholders_in(const fs::path& file) {
    const std::string bytes = bytes_if_readable(file);
    std::vector<std::size_t> numbers;
    if (bytes.starts_with("!<thin>")) {
        const ProcessResult members = run_process({"ar", "t", fs::absolute(file)});
        for (const std::string_view member : split(members.out, '\n')) {
            std::ranges::copy(placeholders_in(member), std::back_inserter(numbers));
        }
    }
    for (std::size_t at = bytes.find(placeholder_mark); at != std::string::npos;
         at = bytes.find(placeholder_mark, at)) {
        at += placeholder_mark.size();
        numbers.push_back(std::strtoul(bytes.substr(at, placeholder_digits).c_str(), nullptr, 10));
    }
    return numbers;
}

std::string dependency_rule(const CompilerCall& call, const std::string& source) {
    const std::string object = call.stage != Stage::dependencies && call.output
                                   ? call.output->value
                                   : (call.output_folder / fs::path(source).stem()).native() + ".o";
    return fmt::format("{}{}: {}\n",
                       replaced(call.dependency_target.empty() ? object : call.dependency_target, " ", "\\ "),
                       call.tool.compiler == Compiler::nvcc ? " " : "", replaced(source, " ", "\\ "));
}

void write_dependency_file(const Sandbox& sandbox, const CompilerCall& call, const std::string& source) {
    if (!call.dependency_file.empty()) {
        sandbox.write(call.directory / call.dependency_file, dependency_rule(call, source));
    } else if (call.has("-MD -MMD --generate-dependencies-with-compile")) {
        sandbox.write(call.output_for(source).replace_extension(".d"), dependency_rule(call, source));
    }
}

} // namespace gpucompat
