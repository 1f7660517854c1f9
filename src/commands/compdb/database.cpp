#include "commands/compdb/database.h"

#include "base/io/file.h"
#include "base/io/json.h"
#include "base/syntax/text.h"
#include "commands/compdb/file_kind.h"
#include "machine/sdk/folders.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpucompat {
namespace {

constexpr std::string_view database_name = "compile_commands.json";

const std::string& file_of(const CompileCommand& command) {
    return command.file.native();
}

} // namespace

std::optional<fs::path> find_database(const std::optional<fs::path>& build_directory, const fs::path& root,
                                      const fs::path& first_path) {
    if (build_directory) {
        std::error_code ignored;
        const fs::path path =
            fs::is_regular_file(*build_directory, ignored) ? *build_directory : *build_directory / database_name;
        if (!is_present(path)) {
            throw Error(
                fmt::format("there is no {}; have the build write it (cmake -DCMAKE_EXPORT_COMPILE_COMMANDS=ON, "
                            "or bear -- make), or leave out -p to have the flags inferred",
                            path.string()));
        }
        return resolved(path);
    }
    for (fs::path folder = first_path; is_within(folder, root); folder = folder.parent_path()) {
        for (const char* const place : {"", "build/", "{build,_build,cmake-build,out}*/", "{build,out,out/build}/*/"}) {
            // Of several builds, the one configured last is the one in use.
            std::vector<fs::path> found = matches_under(folder, std::string(place).append(database_name));
            std::erase_if(found, [](const fs::path& path) { return !is_present(path); });
            if (!found.empty()) {
                return resolved(
                    std::ranges::max(found, {}, [](const fs::path& path) { return fs::last_write_time(path); }));
            }
        }
        if (folder == root) {
            break;
        }
    }
    return std::nullopt;
}

std::vector<CompileCommand> read_database(const fs::path& path) {
    const Json entries = read_json(path);
    if (!entries.is_array()) {
        throw Error(fmt::format("{} holds a JSON {}, and a compile database is an array; have the build write it again",
                                path.string(), entries.type_name()));
    }
    std::vector<CompileCommand> commands;
    for (const Json& entry : entries) {
        CompileCommand& command = commands.emplace_back();
        try {
            command.directory = path.parent_path() / entry.value("directory", "");
            command.file = resolved(command.directory / entry.at("file").get<std::string>());
            if (entry.contains("arguments")) {
                take_arguments(command, entry["arguments"].get<std::vector<std::string>>());
            } else {
                take_command_line(command, entry.at("command").get<std::string>());
            }
        } catch (const Json::exception&) {
            throw Error(fmt::format(R"(entry {} of {} needs a "file" string, and a "command" string )"
                                    R"(or an "arguments" array of strings; have the build write it again)",
                                    commands.size(), path.string()));
        }
    }
    if (!commands.empty() && std::ranges::all_of(commands, [](const CompileCommand& command) {
            return command.problem.ends_with("is empty");
        })) {
        throw Error(
            fmt::format("every entry of {} has an empty command; have the build write it again", path.string()));
    }
    // Ninja lists every step that reads a file, and not only the one that compiles it.
    std::set<fs::path> compiled;
    for (const CompileCommand& command : commands) {
        compiled.insert(command.problem.empty() ? command.file : fs::path());
    }
    std::erase_if(commands, [&](const CompileCommand& command) {
        return !command.problem.empty() && (compiled.contains(command.file) || !source_language(command.file.native()));
    });
    std::ranges::stable_sort(commands, {}, file_of);
    return commands;
}

const CompileCommand& nearest_command(const std::vector<CompileCommand>& commands, const fs::path& file) {
    const auto shared_length = [&file](const CompileCommand& command) {
        return std::ranges::mismatch(file.native(), file_of(command)).in1 - file.native().begin();
    };
    const auto next = std::ranges::lower_bound(commands, file.native(), {}, file_of);
    const bool is_before =
        next == commands.end() || (next != commands.begin() && shared_length(next[-1]) > shared_length(*next));
    return is_before ? next[-1] : *next;
}

std::optional<Language> default_language(const CompileCommand& command) {
    const std::optional<Language> language = source_language(command.file.native());
    if (command.compiler == Compiler::hipcc && language && language != Language::c) {
        return Language::hip;
    }
    const std::string_view name = std::string_view(command.program).substr(command.program.rfind('/') + 1);
    return language == Language::c && (contains(name, "++") || contains(name, "cxx")) ? Language::cxx : language;
}

std::vector<fs::path> toolkits_named_by(const CompileCommand& command, const Flags& flags) {
    std::vector<fs::path> roots = flags.toolkits;
    if ((command.compiler == Compiler::nvcc || command.compiler == Compiler::hipcc) &&
        fs::path(command.program).parent_path().filename() == "bin") {
        roots.push_back(resolved(command.directory / command.program).parent_path().parent_path());
    }
    return roots;
}

} // namespace gpucompat
