#include "scan/precompile.h"

#include "io/build_info.h"
#include "io/descriptor.h"
#include "io/digest.h"
#include "parse/precompiled.h"
#include "rules/diagnostic_rules.h"
#include "scan/cache.h"
#include "scan/leading_headers.h"
#include "scan/workers.h"

#include <algorithm>

#include <fcntl.h>
#include <sys/file.h>

namespace gpucompat {
namespace fs = std::filesystem;
namespace {

/// The CUDA toolkit's headers lean on what is built into nvcc, so most errors that they have by themselves are no
/// finding.
bool can_matter(const Diagnostic& diagnostic, const Unit& unit) {
    if (weight_for(diagnostic, unit) != Weight::error) {
        return false;
    }
    const Meaning meaning = read_diagnostic(diagnostic).meaning;
    return unit.language != Language::cuda || meaning == Meaning::refusal || meaning == Meaning::missing_header ||
           diagnostic.at.owner == Owner::project || diagnostic.at.file.empty() || diagnostic.is_instantiated ||
           std::ranges::count(diagnostic.macro_bodies, Owner::project, &Spot::owner) > 0 ||
           std::ranges::count(diagnostic.notes, Owner::project,
                              [](const DiagnosticNote& note) { return note.at.owner; }) > 0;
}

/// One precompiled header in the cache: NAME.pch, NAME.summary, and NAME.wanted, which names the first unit to ask for
/// it and is the lock on building it.
class SharedHeaders {
public:
    SharedHeaders(const Workspace& workspace, const ParseRequest& request, std::vector<std::string> headers)
        : request_(request), headers_(std::move(headers)),
          is_weighty_([&workspace](const Diagnostic& diagnostic) { return can_matter(diagnostic, workspace.unit); }) {
        std::string key = build_identity() + std::to_string(static_cast<int>(workspace.unit.compiler));
        for (const std::string& argument : request.arguments) {
            // The project's folders count only if they shadow a header, which the fingerprint shows.
            const std::string directory = searched_by(argument);
            if (directory.empty() || request.identify(directory + "/.").owner != Owner::project) {
                key.append(argument).push_back('\0');
            }
            if (!directory.empty()) {
                directories_.insert(directory);
            }
        }
        for (const std::string& header : headers_) {
            key.append(header).push_back('\0');
        }
        stem_ = cache_directory() / "headers" / digest_of(key);
    }

    std::optional<Facts> parse() {
        try {
            if (!load()) {
                build();
            }
            return precompiled_ && precompiled_->is_usable() ? parse_after(*precompiled_, request_, is_weighty_)
                                                             : std::nullopt;
        } catch (const std::exception&) {
            return std::nullopt;
        }
    }

private:
    static std::string searched_by(const std::string& argument) {
        for (const std::string_view flag : {"-I/", "-isystem/", "-iquote/", "-idirafter/"}) {
            if (argument.starts_with(flag)) {
                return argument.substr(flag.size() - 1);
            }
        }
        return {};
    }

    /// Covers the summary, the precompiled file, the headers in it, and any that would now be found in their place.
    std::string seal(const Precompiled& precompiled, std::string_view summary) const {
        Inputs inputs{.files = {precompiled.path()}, .directories = directories_};
        for (const Precompiled::File& file : precompiled.files()) {
            inputs.files.emplace(file.path);
        }
        for (const std::vector<std::string_view>* const names :
             {&precompiled.headers(), &precompiled.spelled_includes(), &precompiled.probed_includes()}) {
            for (const std::string_view name : *names) {
                inputs.spellings.emplace(name);
            }
        }
        return digest_of(summary) + Fingerprints(request_.overlay, {}).of(inputs);
    }

    bool load() {
        if (!fs::exists(stem_ + ".summary")) {
            return false;
        }
        stored_ = read_file(stem_ + ".summary");
        const std::size_t end_of_seal = stored_.find('\n');
        const std::string_view summary = std::string_view(stored_).substr(end_of_seal + 1);
        if (!stored_.starts_with(digest_of(summary))) {
            return false;
        }
        Precompiled precompiled(stem_ + ".pch", summary);
        if (seal(precompiled, summary) == stored_.substr(0, end_of_seal)) {
            precompiled_ = std::move(precompiled);
        }
        return precompiled_.has_value();
    }

    void build() {
        // While another worker builds it, parsing is better than waiting.
        const Descriptor lock(::open((stem_ + ".wanted").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
        std::string first_unit;
        if (lock.get() < 0 || ::flock(lock.get(), LOCK_EX | LOCK_NB) != 0 || lock.read_into(first_unit) < 0) {
            return;
        }
        if (first_unit.empty()) {
            lock.write_all(request_.file);
            return;
        }
        if (first_unit == request_.file || load()) {
            return;
        }
        const fs::file_time_type started = fs::file_time_type::clock::now();
        // libclang writes beside the path and renames.
        stored_ = precompile(request_, headers_, stem_ + ".pch", is_weighty_);
        restart_time_limit();
        Precompiled built(stem_ + ".pch", stored_);
        const std::string sealed = seal(built, stored_) + '\n' + stored_;
        const bool has_changed = std::ranges::any_of(built.files(), [started](const Precompiled::File& file) {
            std::error_code absent;
            const fs::file_time_type changed = fs::last_write_time(file.path, absent);
            return !absent && changed >= started && changed <= fs::file_time_type::clock::now();
        });
        if (!has_changed) {
            write_file(stem_ + ".summary", sealed);
            precompiled_ = std::move(built);
        }
    }

    const ParseRequest& request_;
    std::vector<std::string> headers_;
    IsWeighty is_weighty_;
    std::set<std::string> directories_ = {"/usr/local/include", "/usr/include"};
    std::string stem_;
    std::string stored_; ///< What `precompiled_` points into.
    std::optional<Precompiled> precompiled_;
};

} // namespace

Facts parse_sharing_headers(const Workspace& workspace, const ParseRequest& request) {
    // A header that the command forces in may be the project's.
    if (!request.questions.empty() || std::ranges::count(request.arguments, "-include") > 0) {
        return parse(request);
    }
    std::optional<Facts> facts;
    if (std::vector<std::string> headers = leading_headers(workspace, request); !headers.empty()) {
        facts = SharedHeaders(workspace, request, std::move(headers)).parse();
    }
    if (!facts && (workspace.unit.language == Language::cuda || workspace.unit.language == Language::hip)) {
        facts = SharedHeaders(workspace, request, {}).parse();
    }
    return facts ? std::move(*facts) : parse(request);
}

} // namespace gpucompat
