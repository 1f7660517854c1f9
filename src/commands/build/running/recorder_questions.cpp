#include "commands/build/running/recorder.h"

#include "base/io/process.h"
#include "base/syntax/text.h"
#include "commands/build/running/stand_in_compiler.h"
#include "machine/sdk/folders.h"

#include <fmt/format.h>

#include <utility>

namespace gpucompat {
namespace fs = std::filesystem;
namespace {

/// The host compiler passes over such code, or cannot know whether it is right.
bool may_hold_device_code(const fs::path& source) {
    const std::string text = bytes_if_readable(source);
    return std::ranges::any_of(
        std::initializer_list<const char*>{"__global__", "__device__", "__CUDA_ARCH__", "__HIP_DEVICE_COMPILE__"},
        [&text](const char* word) { return contains(text, word); });
}

} // namespace

void Recorder::compile_for_stand_in(const CompilerCall& call, const CallArgument& source, const fs::path& object) {
    const RecordedCommand command = {resolved(call.directory / source.value), *source.language, call.tool.compiler,
                                     flags_of(call)};
    const bool is_built = compiler_.compile_on_host(call, source, object);
    if (command.language >= Language::cuda && (!is_built || may_hold_device_code(command.file))) {
        const CheckResult result = check_(command);
        if (!result.errors.empty()) {
            fs::remove(object);
            throw CompilerFailure{result.errors};
        }
        if (!result.doubt.empty()) {
            recording_.gaps.insert("it asks the compiler what cannot be answered: " + result.doubt);
        }
    }
    if (!is_built) {
        compiler_.write_unrunnable(object);
    }
}

void Recorder::refuse_flags(const CompilerCall& call) {
    const Flags flags = flags_of(call);
    recording_.last_denied.clear();
    for (const Refusal& refusal :
         refusals_in(call.tool.compiler, flags.values, stand_in_.order.release, stand_in_.catalog)) {
        if (refusal.kind != ValueKind::library && !stand_in_.order.tolerated.contains(refusal)) {
            recording_.last_denied.push_back({refusal, {}, flags.architectures});
        }
    }
    if (!recording_.last_denied.empty()) {
        throw CompilerFailure{refusal_message(recording_.last_denied.front().refusal)};
    }
}

std::string Recorder::compile_sources(CompilerCall& call) {
    std::string script;
    for (const CallArgument& source : std::exchange(call.sources, {})) {
        const fs::path object = placeholders_.real_folder() / fmt::format("check-{}-{}.o", questions_, source.index);
        try {
            compile_for_stand_in(call, source, object);
        } catch (const CompilerFailure& failure) {
            throw CompilerFailure{verbose_lines(call, stand_in_) + failure.output};
        }
        write_dependency_file(host_.sandbox(), call, source.value);
        const std::string output = shell_word(call.output_for(source.value).native());
        if (call.stage == Stage::link) {
            call.inputs.push_back({source.index, 1, object});
        } else if (call.stage == Stage::device_code) {
            script += fmt::format("echo >{} || exit\n", output);
        } else if (call.stage != Stage::syntax) {
            script += fmt::format("cat {} >{} || exit\n", shell_word(object.native()), output);
        }
    }
    if (call.stage == Stage::device_link) {
        placeholders_.write(Placeholders::Kind::object, Placeholders::nothing, call.output_for(""));
    }
    return script;
}

fs::path Recorder::failure_mark(std::size_t question) const {
    return paths_.channel / fmt::format("failed-{}", question);
}

std::string Recorder::really_run(CompilerCall call, Purpose purpose) {
    const fs::path mark = failure_mark(++questions_);
    const bool compiles = call.stage > Stage::dependencies;
    was_asked_ |= call.is_to_stand_in() || !call.sources.empty();
    for (const CallArgument& source : call.sources) {
        if (compiles) {
            add_compile(call, source, purpose);
        }
        outputs_.insert(resolved(call.output_for(source.value)));
    }
    outputs_.insert(resolved(call.output_for(call.inputs.empty() ? "" : call.inputs.front().value)));
    host_.sandbox().write(mark, "");
    std::string script;
    if (call.is_to_stand_in()) {
        refuse_flags(call);
        script = fmt::format("printf %s {} >&2\n", shell_word(verbose_lines(call, stand_in_)));
        if (call.has("--dryrun -dryrun -###")) {
            return script;
        }
        if (call.has("--run -run") && call.sources.empty() && call.inputs.size() == 1 &&
            !call.inputs[0].value.ends_with(".o")) {
            return fmt::format("exec {}\n", shell_word(replaced(call.inputs[0].value, "\"", "")));
        }
        const bool is_done =
            compiles && call.stage != Stage::link && (!call.sources.empty() || call.stage == Stage::device_link);
        script += compiles ? compile_sources(call) : "";
        if (is_done) {
            fs::remove(mark);
            return script;
        }
    }
    if (call.stage == Stage::link && purpose != Purpose::configuration && purpose != Purpose::quiet_question) {
        recording_.uses_toolkit |= names_toolkit(call);
        note_link(call, {});
    }
    // ccache would take the next gcc on PATH for the real one.
    script += fmt::format("PATH={}", shell_word(current_environment()["PATH"]));
    for (const std::string& word : compiler_.real_command(call)) {
        script += " " + shell_word(word);
    }
    script += fmt::format(" || exit\ncommand -p rm -f {}\n", shell_word(mark.native()));
    return call.has("--run -run") ? script + fmt::format("exec {}\n", shell_word(call.output_for("").native()))
                                  : script;
}

} // namespace gpucompat
