#include "commands/project/dry_run.h"

#include "base/syntax/condition.h"
#include "knowledge/rules/conventions.h"

#include <algorithm>
#include <unordered_map>

namespace gpucompat {
namespace {

class DryRunner {
public:
    DryRunner(const Unit& unit, const Reach& reach) : reach_(reach), is_entered_(reach.files.size()) {
        define_all(host_macros());
        if (unit.language != Language::c) {
            define("__cplusplus=201703");
        }
        if (unit.language == Language::cuda || unit.language == Language::hip) {
            const PlatformConventions& platform =
                conventions_of(unit.language == Language::cuda ? Family::cuda : Family::rocm);
            define_all(platform.compiler_macros);
            define_all(platform.header_macros);
        }
        for (const std::string_view argument : unit.arguments) {
            if (argument.starts_with("-D")) {
                define(argument.substr(2));
            } else if (argument.starts_with("-U")) {
                macros_.erase(argument.substr(2));
            }
        }
    }

    DryRun run() {
        for (const std::size_t file : reach_.forced) {
            enter(file, 0);
        }
        enter(0, 0);
        return std::move(result_);
    }

private:
    /// A definition, which is read only if a condition asks for it.
    struct Definition {
        std::string_view value;
        const SourceFile* file = nullptr;
        const Directive* line = nullptr;
        std::optional<Macro> macro;
    };

    void define(std::string_view flag) {
        const std::size_t equals = flag.find('=');
        macros_[flag.substr(0, equals)] = {.value = equals == std::string_view::npos ? "1" : flag.substr(equals + 1)};
    }

    void define_all(const std::vector<std::string>& flags) {
        for (const std::string& flag : flags) {
            define(flag);
        }
    }

    bool holds(const SourceFile& file, const Directive& line) {
        const auto look_up = [this](std::string_view name) -> const Macro* {
            const auto found = macros_.find(name);
            if (found == macros_.end()) {
                return nullptr;
            }
            Definition& own = found->second;
            if (!own.macro) {
                own.macro = own.file != nullptr ? macro_of(*own.file, *own.line)
                                                : parse_macro(macro_tokens(own.value), MacroForm::object);
            }
            return &*own.macro;
        };
        const Expansion expansion =
            expand_macros(as_condition(line, macro_tokens(file, line.first_token, line.end_token)), look_up);
        // What only a compiler can answer is mostly whether a header or a feature is there.
        return line.name == "else" || Condition(expansion).holds().value_or(true);
    }

    void note_code(const FileOutline& outline, std::size_t branch) {
        for (const Family platform : all_platforms) {
            if (outline.gpu_branches.contains({branch, platform})) {
                result_.gpu_code.insert(platform);
            }
        }
    }

    /// Each file is read once, as nearly every header has a guard.
    void enter(std::size_t index, int depth) {
        if (index == no_index || is_entered_[index] || !reach_.files[index].outline->directives ||
            depth > max_include_depth) {
            return;
        }
        is_entered_[index] = true;
        const ReachedFile& reached = reach_.files[index];
        const SourceFile& file = *reached.outline->directives;
        note_code(*reached.outline, no_index);
        reached.outline->branches->walk(
            [&](std::size_t branch) {
                const bool is_taken = holds(file, file.directives()[branch]);
                if (is_taken) {
                    note_code(*reached.outline, branch);
                }
                if (!is_taken || reached.outline->branches->has_next(branch)) {
                    result_.skipped.push_back({&reached, branch});
                }
                return is_taken;
            },
            [&](std::size_t directive) { carry_out(reached, directive, depth); });
    }

    void carry_out(const ReachedFile& reached, std::size_t directive, int depth) {
        const SourceFile& file = *reached.outline->directives;
        const Directive& line = file.directives()[directive];
        const std::string_view subject = subject_of(file, line);
        if (line.name == "define" && !subject.empty()) {
            macros_[subject] = {.file = &file, .line = &line};
        } else if (line.name == "undef") {
            macros_.erase(subject);
        } else if (line.name.starts_with("include")) {
            const auto include = std::ranges::find(reached.includes, directive,
                                                   [](const ResolvedInclude& each) { return each.line->directive; });
            if (include == reached.includes.end()) {
                return;
            }
            result_.includes.push_back({&reached, &*include});
            if (include->family) {
                define_all(conventions_of(*include->family).header_macros);
            }
            enter(include->file, depth + 1);
        }
    }

    const Reach& reach_;
    std::vector<bool> is_entered_;
    std::unordered_map<std::string_view, Definition> macros_;
    DryRun result_;
};

} // namespace

DryRun dry_run(const Unit& unit, const Reach& reach) {
    return DryRunner(unit, reach).run();
}

} // namespace gpucompat
