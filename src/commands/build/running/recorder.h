#pragma once

#include "commands/build/running/recording.h"
#include "commands/build/running/scratch_copy.h"
#include "commands/build/running/stand_in_compiler.h"

namespace gpucompat {

/// Whether a CUDA or HIP source would compile on the release.
struct CheckResult {
    std::string errors; ///< As a compiler prints them. Empty if it compiles.
    std::string doubt;  ///< Why that cannot be told, if so.
};

using CheckSource = std::function<CheckResult(const RecordedCommand&)>;

/// Answers the compiler calls of one run. A step of the build gets a placeholder and is noted, to be judged later. Any
/// other call may be a question, and gets the release's true answer.
class Recorder {
public:
    Recorder(const ScratchPaths& paths, const ScratchCopy& copy, const HostTools& host, const StandIn& stand_in,
             Placeholders& placeholders, CheckSource check, std::chrono::steady_clock::time_point deadline);

    /// As `SessionRequest::answer`.
    std::string answer(std::size_t tool, const Caller& caller);

    /// Whether a compiler's answer may have told the release.
    bool was_asked() const { return was_asked_; }
    std::size_t compile_count() const { return compiles_.size(); }

    /// Call it before the copy is restored.
    Recording finish(const SessionResult& result);

private:
    struct Compile {
        RecordedCommand command; ///< With paths in the scratch folder.
        Purpose purpose = Purpose::step;
        std::optional<std::size_t> placeholder; ///< If it was not really compiled.
        std::size_t question = 0;               ///< If it was: which of the questions it belongs to.
    };

    bool can_defer(const CompilerCall& call, Purpose purpose) const;
    std::string defer(const CompilerCall& call, Purpose purpose);
    std::string really_run(CompilerCall call, Purpose purpose);
    /// These three throw `CompilerFailure` where the release's compiler would fail.
    void refuse_flags(const CompilerCall& call);
    /// Turns a link's sources into inputs. For any other stage it gives the shell commands that write the outputs.
    std::string compile_sources(CompilerCall& call);
    void compile_for_stand_in(const CompilerCall& call, const CallArgument& source,
                              const std::filesystem::path& object);
    bool names_toolkit(const CompilerCall& call) const;
    std::optional<Place> link_without_cxx_library(const CompilerCall& call) const;
    Flags flags_of(const CompilerCall& call) const;
    Compile& add_compile(const CompilerCall& call, const CallArgument& source, Purpose purpose);
    void note_link(const CompilerCall& call, std::set<std::size_t> objects);
    std::filesystem::path failure_mark(std::size_t question) const;
    bool is_part_of_build(const Compile& compile, const SessionResult& result) const;

    const ScratchPaths& paths_;
    const ScratchCopy& copy_;
    const HostTools& host_;
    const StandIn& stand_in_;
    Placeholders& placeholders_;
    CheckSource check_;
    DeferredCompiler compiler_;
    std::vector<Compile> compiles_;
    std::size_t questions_ = 0;
    bool was_asked_ = false;
    std::set<std::filesystem::path> outputs_; ///< Of the commands that were really run.
    Overlay generated_sources_;               ///< As they were when compiled, since Make deletes some.
    Recording recording_;
};

} // namespace gpucompat
