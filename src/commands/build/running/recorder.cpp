#include "commands/build/running/recorder.h"

#include "base/io/file.h"
#include "base/io/process.h"
#include "base/syntax/text.h"
#include "commands/build/running/stand_in_compiler.h"
#include "commands/compdb/compiler_program.h"
#include "commands/compdb/file_kind.h"
#include "machine/sdk/folders.h"

#include <fmt/format.h>

#include <utility>

namespace gpucompat {
namespace {

std::string printing(const ProcessResult& result) {
    return fmt::format("printf %s {}\nprintf %s {} >&2\nexit {}\n", shell_word(result.out), shell_word(result.err),
                       result.status);
}

/// With those that the compiler takes from the caller's environment. This process's own has no say.
std::vector<std::string> whole_arguments(const CompilerTool& tool, const Caller& caller) {
    Environment settings = caller.environment;
    settings.insert({{"NVCC_PREPEND_FLAGS", ""}, {"NVCC_APPEND_FLAGS", ""}, {"HIPCC_COMPILE_FLAGS_APPEND", ""}});
    return with_environment_flags(tool.compiler, caller.arguments, settings);
}

} // namespace

Recorder::Recorder(const ScratchPaths& paths, const ScratchCopy& copy, const HostTools& host, const StandIn& stand_in,
                   Placeholders& placeholders, CheckSource check, std::chrono::steady_clock::time_point deadline)
    : paths_(paths), copy_(copy), host_(host), stand_in_(stand_in), placeholders_(placeholders),
      check_(std::move(check)), compiler_(stand_in, host, placeholders, deadline) {}

std::string Recorder::answer(std::size_t tool, const Caller& caller) {
    try {
        if (tool == HostTools::builder) {
            was_asked_ = true;
            compiler_.build(std::strtoul(caller.arguments.at(0).c_str(), nullptr, 10));
            return "exit 0\n";
        }
        CompilerCall call;
        try {
            call = parse_compiler_call(host_.tool(tool), caller.directory, whole_arguments(host_.tool(tool), caller));
        } catch (const Error& error) {
            throw CompilerFailure{fmt::format("{}: {}\n", host_.tool(tool).name, error.what())};
        }
        for (const auto& [variable, flag] : {std::pair("CPATH", "-I"), std::pair("C_INCLUDE_PATH", "-idirafter"),
                                             std::pair("CPLUS_INCLUDE_PATH", "-idirafter")}) {
            const auto folders = caller.environment.find(variable);
            for (const std::string_view folder :
                 split(folders == caller.environment.end() ? std::string_view() : folders->second, ':')) {
                call.search_flags.push_back(flag + std::string(folder));
            }
        }
        if (!call.is_to_stand_in() && call.has("-D__CUDACC__") && call.has("-D__NVCC__")) {
            recording_.gaps.insert(
                "it ran an nvcc of this machine's, and not the stand-in; have it take nvcc from PATH "
                "or from CUDA_HOME");
            throw CompilerFailure{"gpucompat: this nvcc is not the stand-in\n"};
        }
        // The refusal could pass for the compiler's answer to a question.
        if (call.output && !host_.sandbox().allows(call.output_for(""))) {
            recording_.gaps.insert(fmt::format("it compiles to {}, which is outside its copy of the project",
                                               resolved(call.output_for("")).string()));
        }
        if (const std::optional<ProcessResult> reply =
                call.is_to_stand_in() ? answer_to_query(call, stand_in_) : std::nullopt) {
            was_asked_ = true;
            return printing(*reply);
        }
        if (const auto piped = std::ranges::find(call.sources, "-", &CallArgument::value);
            piped != call.sources.end() && call.is_to_stand_in()) {
            // It calls again, with its input in a file.
            const std::string file = shell_word((paths_.channel / fmt::format("input-{}", ++questions_)).native());
            std::string script = fmt::format("cat >{}\nexec \"$0\"", file);
            for (const std::string& word : caller.arguments) {
                script += " " + (word == "-" ? file : shell_word(word));
            }
            return script + "\n";
        }
        return can_defer(call, caller.purpose) ? defer(call, caller.purpose)
                                               : really_run(std::move(call), caller.purpose);
    } catch (const CompilerFailure& failure) {
        return printing({.status = 1, .err = failure.output});
    }
}

bool Recorder::can_defer(const CompilerCall& call, Purpose purpose) const {
    const bool is_project_code = std::ranges::all_of(call.sources, [&](const CallArgument& source) {
        const fs::path file = resolved(call.directory / source.value);
        return copy_.is_original(file) || (purpose == Purpose::step && source.value != "-" && is_present(file) &&
                                           !is_within(file, "/dev") && !is_within(file, "/proc"));
    });
    const auto exists = [&](const CallArgument& input) { return is_present(call.directory / input.value); };
    const auto is_toolkits = [&](const CallArgument& input) {
        return is_within(resolved(call.directory / input.value), stand_in_.root);
    };
    if (!is_project_code || call.has("--run -run --dryrun -dryrun -### -MG --version") ||
        (call.output && call.output->value.starts_with("/dev/"))) {
        return false;
    }
    // Lists of headers are redirected, and no question.
    if (call.stage == Stage::dependencies) {
        return purpose != Purpose::configuration && !call.sources.empty();
    }
    if (purpose != Purpose::step && purpose != Purpose::script) {
        return false;
    }
    switch (call.stage) {
    case Stage::object:
    case Stage::device_code:
    case Stage::syntax:
        return !call.sources.empty() && (call.inputs.empty() || call.is_to_stand_in());
    case Stage::device_link:
        return true;
    case Stage::link:
        // A missing file must fail as it would, unless it is the toolkit's, which is a finding.
        return !call.has("-r") &&
               (std::ranges::all_of(call.inputs, exists) || std::ranges::any_of(call.inputs, is_toolkits)) &&
               (!call.sources.empty() ||
                (purpose == Purpose::step && !call.inputs.empty() && !call.has("-x") &&
                 !is_header(call.inputs.front().value)) ||
                !compiler_.objects_linked_by(call).empty());
    default:
        return call.stage == Stage::archive;
    }
}

std::string Recorder::defer(const CompilerCall& call, Purpose purpose) {
    using enum Placeholders::Kind;
    const auto write = [&](Placeholders::Kind kind, std::size_t number, const fs::path& path) {
        if (!placeholders_.write(kind, number, path)) {
            throw CompilerFailure{fmt::format("{}: cannot write {}\n", call.tool.name, path.string())};
        }
    };
    if (stand_in_.order.is_strict && call.is_to_stand_in()) {
        refuse_flags(call);
    }
    recording_.uses_toolkit |= names_toolkit(call);
    if (call.is_to_stand_in() && (call.sources.empty() || call.stage == Stage::dependencies)) {
        std::ranges::copy(flags_of(call).values, std::back_inserter(recording_.link_values));
    }
    std::string rules;
    std::set<std::size_t> objects;
    std::string members;
    for (const CallArgument& source : call.sources) {
        if (call.stage == Stage::dependencies) {
            rules += dependency_rule(call, source.value);
            continue;
        }
        const std::size_t number = compiler_.defer(call, source);
        add_compile(call, source, purpose).placeholder = number;
        objects.insert(number);
        write_dependency_file(host_.sandbox(), call, source.value);
        if (call.stage == Stage::object) {
            write(object, number, call.output_for(source.value));
        } else if (call.stage == Stage::device_code) {
            host_.sandbox().write(call.output_for(source.value), "\n");
        } else if (call.stage == Stage::archive) {
            const fs::path member = placeholders_.real_path(number).native() + "-member.o";
            write(object, number, member);
            members += " " + shell_word(member.native());
        }
    }
    const std::string named = !call.dependency_file.empty() ? call.dependency_file
                              : call.output                 ? call.output->value
                                                            : "";
    if (call.stage == Stage::dependencies && !named.empty()) {
        host_.sandbox().write(call.directory / named, std::exchange(rules, ""));
    } else if (call.stage == Stage::link) {
        note_link(call, objects);
        write(call.has("-shared --shared") ? library : program, compiler_.defer(call, std::nullopt),
              call.output_for(""));
    } else if (call.stage == Stage::device_link) {
        write(object, Placeholders::nothing, call.output_for(""));
    } else if (call.stage == Stage::archive) {
        for (const CallArgument& input : call.inputs) {
            members += " " + shell_word(input.value);
        }
        return fmt::format("exec ar rcs {}{}\n", shell_word(call.output_for("").native()), members);
    }
    return printing({.out = rules});
}

} // namespace gpucompat
