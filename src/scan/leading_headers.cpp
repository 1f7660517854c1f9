#include "scan/leading_headers.h"

#include "parse/invocation.h"
#include "project/file_kind.h"

#include <algorithm>

namespace gpucompat {
namespace fs = std::filesystem;
namespace {

constexpr int deepest_guess = 64;

using MacroNames = std::set<std::string, std::less<>>;

/// Follows `defined`, `!`, `&&` and `||`, and takes any version that is compared for a recent one.
class RoughCondition {
public:
    RoughCondition(const SourceFile& file, const Directive& line, const MacroNames& defined)
        : file_(file), defined_(defined), next_(line.first_token), end_(line.end_token) {}

    bool holds(int depth = 0) {
        bool any = false;
        bool all = operand(depth);
        while (next_ < end_ && !accept(")")) {
            if (accept("||")) {
                any = any || all;
                all = operand(depth);
            } else if (accept("&&")) {
                all = operand(depth) && all;
            } else {
                ++next_;
            }
        }
        return any || all;
    }

private:
    bool accept(std::string_view text) {
        const bool is_next = next_ < end_ && file_.spelling(next_) == text;
        next_ += is_next ? 1 : 0;
        return is_next;
    }

    bool operand(int depth) {
        if (depth > deepest_guess) {
            return false;
        }
        if (accept("!")) {
            return !operand(depth + 1);
        }
        accept("defined");
        if (accept("(")) {
            return holds(depth + 1);
        }
        const std::string_view word = file_.spelling(next_++);
        const std::string_view after = file_.spelling(next_);
        return !after.starts_with('<') && (after.starts_with('>') || word == "1" || defined_.contains(word));
    }

    const SourceFile& file_;
    const MacroNames& defined_;
    std::size_t next_;
    std::size_t end_;
};

class Scout {
public:
    Scout(const Unit& unit, Sources& sources, const History& history)
        : unit_(unit), sources_(sources), history_(history) {
        if (unit.language != Language::c) {
            defined_.emplace("__cplusplus");
        }
        if (unit.language == Language::hip) {
            defined_.insert({"__HIP__", "__HIPCC__"});
        } else if (unit.language == Language::cuda) {
            defined_.insert({"__CUDACC__", "__NVCC__"});
        }
        for (const std::string& argument : unit.arguments) {
            if (argument.starts_with("-D")) {
                defined_.insert(argument.substr(2, argument.find('=') - 2));
            }
        }
        for (const std::string_view flag : {"-iquote", "-I"}) {
            for (const std::string& argument : unit.arguments) {
                if (argument.starts_with(flag) && !argument.starts_with("-I/usr/")) {
                    directories_.emplace_back(argument.substr(flag.size()));
                }
            }
        }
    }

    LeadingHeaders run() {
        found_.has_standard = unit_.language == Language::cuda || unit_.language == Language::hip;
        for (const std::string& argument : unit_.arguments) {
            is_opening_ = is_opening_ && !argument.starts_with("-include");
            if (argument.starts_with("-include/")) {
                read(argument.substr(argument.find('/')), 0);
            }
        }
        read(unit_.file, 0);
        return std::move(found_);
    }

private:
    enum class Branch { taken, sought, done };

    void read(const std::string& path, int depth) {
        const SourceFile* const file =
            depth < deepest_guess && seen_.insert(path).second ? sources_.find(path) : nullptr;
        std::vector<Branch> branches = {Branch::taken};
        for (std::size_t i = 0; file != nullptr && i < file->directives().size(); ++i) {
            const Directive& line = file->directives()[i];
            const std::string_view subject = file->spelling(line.first_token);
            is_opening_ = is_opening_ && follows_no_code(*file, i) &&
                          (line.name == "include" || (line.name == "pragma" && subject == "once"));
            const auto decided = [&] {
                const bool holds = line.name == "else" || RoughCondition(*file, line, defined_).holds();
                return holds != line.name.ends_with("ndef") ? Branch::taken : Branch::sought;
            };
            if (line.name.starts_with("if")) {
                branches.push_back(branches.back() == Branch::taken ? decided() : Branch::done);
            } else if (line.name.starts_with("el")) {
                branches.back() = branches.back() == Branch::sought ? decided() : Branch::done;
            } else if (line.name == "endif" && branches.size() > 1) {
                branches.pop_back();
            } else if (branches.back() == Branch::taken && line.name == "define") {
                defined_.emplace(subject);
            } else if (branches.back() == Branch::taken && line.name == "include") {
                include(*file, line, depth);
                is_opening_ = false;
            }
        }
    }

    static bool follows_no_code(const SourceFile& file, std::size_t directive) {
        const std::size_t first = directive == 0 ? 0 : file.directives()[directive - 1].end_token;
        return file.tokens()[first].directive == directive;
    }

    void include(const SourceFile& from, const Directive& line, int depth) {
        const std::string_view subject = from.spelling(line.first_token);
        if (subject.size() < 3 || (subject.front() != '<' && subject.front() != '"')) {
            has_ended_ = true;
            return;
        }
        const std::string spelled(subject.substr(1, subject.size() - 2));
        if (const std::optional<OpeningHeader> header = find(from, line, spelled)) {
            const bool opens = is_opening_;
            if (opens) {
                found_.opening.push_back(*header);
            }
            read(header->path, depth + 1);
            if (opens) {
                found_.opening[static_cast<std::size_t>(depth)].sdk_headers = found_.sdk.size();
            }
        } else if (is_standard_header(spelled)) {
            found_.has_standard = found_.has_standard || !spelled.ends_with(".h");
        } else if (!history_.family_of_header(spelled)) {
            has_ended_ = true;
        } else if (!has_ended_ && std::ranges::count(found_.sdk, spelled) == 0 &&
                   (unit_.language != Language::cuda || spelled != implicit_cuda_header)) {
            found_.sdk.push_back(spelled);
        }
    }

    std::optional<OpeningHeader> find(const SourceFile& from, const Directive& line, const std::string& spelled) const {
        const std::string subject(from.spelling(line.first_token));
        for (std::size_t i = subject.starts_with('"') ? 0 : 1; i <= directories_.size(); ++i) {
            const fs::path path = (i == 0 ? fs::path(from.path()).parent_path() : directories_[i - 1]) / spelled;
            std::error_code ignored;
            if (fs::is_regular_file(path, ignored) || sources_.overlay().contains(path.lexically_normal())) {
                // A link's own #includes are looked for beside the link.
                const fs::path beside = fs::weakly_canonical(path.parent_path(), ignored) / path.filename();
                return OpeningHeader{.subject = i == 0 ? '"' + beside.string() + '"' : subject,
                                     .path = fs::weakly_canonical(path, ignored),
                                     .includer = from.path(),
                                     .offset = line.begin};
            }
        }
        return std::nullopt;
    }

    const Unit& unit_;
    Sources& sources_;
    const History& history_;
    MacroNames defined_ = {"__GNUC__", "__clang__", "__linux__", "__linux", "__unix__", "__x86_64__"};
    std::vector<fs::path> directories_;
    std::set<std::string> seen_;
    bool is_opening_ = true;
    bool has_ended_ = false; ///< At another library's header, past which nothing is hoisted.
    LeadingHeaders found_;
};

} // namespace

LeadingHeaders leading_headers(const Unit& unit, Sources& sources, const History& history) {
    return Scout(unit, sources, history).run();
}

} // namespace gpucompat
