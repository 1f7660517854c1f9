#pragma once

#include "base/io/process.h"
#include "commands/build/running/stand_in.h"
#include "commands/build/running/stand_in_outputs.h"

#include <deque>

namespace gpucompat {

/// A command that had to be run for real, and failed.
struct CompilerFailure {
    std::string output;
};

/// Keeps the commands whose outputs are placeholders, and really runs them when something needs the result. The
/// functions that do so throw `CompilerFailure`.
class DeferredCompiler {
public:
    DeferredCompiler(const StandIn& stand_in, const HostTools& host, Placeholders& placeholders,
                     std::chrono::steady_clock::time_point deadline);

    /// Gives the number for a placeholder. Without a source it is the link that is deferred.
    std::size_t defer(const CompilerCall& call, const std::optional<CallArgument>& source);

    /// The real file behind a placeholder.
    std::filesystem::path build(std::size_t number);

    /// The host compiler's command that does what `call` asks, with every placeholder that it names built first.
    std::vector<std::string> real_command(const CompilerCall& call);

    /// Compiles a source of the stand-in's compilers with the host's, which cannot launch a kernel. So where that fails
    /// on CUDA or HIP, it gives false and does not throw.
    bool compile_on_host(const CompilerCall& call, const CallArgument& source, const std::filesystem::path& object);

    /// An object for GPU code. A program that has its `main` there ends as it would without a GPU.
    void write_unrunnable(const std::filesystem::path& object);

    /// The numbers of the compiles that went into a link, through archives too.
    std::set<std::size_t> objects_linked_by(const CompilerCall& call) const;

private:
    /// The placeholders that each input or library held when it was named.
    using Contents = std::map<std::filesystem::path, std::vector<std::size_t>>;

    struct Deferred {
        CompilerCall call;
        std::optional<CallArgument> source; ///< None for a link.
        Contents contents;
    };

    std::filesystem::path file_of_library(const CompilerCall& call, const std::string& name) const;
    Contents contents_of(const CompilerCall& call) const;
    std::vector<std::string> real_input(const std::filesystem::path& file, const Contents& contents);
    std::vector<std::string> link_command(const CompilerCall& call, const Contents& contents);
    std::vector<std::string> host_flags(const CompilerCall& call, const CallArgument& source) const;
    void compile(const CompilerCall& call, const CallArgument& source, const std::filesystem::path& object);
    std::vector<std::string> fill_library(const std::filesystem::path& file);
    void run(const std::vector<std::string>& command, const std::filesystem::path& directory) const;

    const StandIn& stand_in_;
    const HostTools& host_;
    Placeholders& placeholders_;
    std::chrono::steady_clock::time_point deadline_;
    std::deque<Deferred> deferred_;
    std::size_t archives_ = 0;
};

/// What a compiler of the stand-in's says to a command that only asks: its version, its help, its architectures.
std::optional<ProcessResult> answer_to_query(const CompilerCall& call, const StandIn& stand_in);

/// What it adds to standard error under -v, from which CMake learns the toolkit's folders.
std::string verbose_lines(const CompilerCall& call, const StandIn& stand_in);

/// The line with which nvcc stops.
std::string refusal_message(const Refusal& refusal);

} // namespace gpucompat
