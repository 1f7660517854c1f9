#include "commands/build/reading/compiler_words.h"

#include "base/syntax/text.h"
#include "commands/compdb/compiler_call.h"
#include "commands/compdb/compiler_program.h"
#include "commands/compdb/file_kind.h"
#include "commands/compdb/flag_table.h"
#include "commands/compdb/refusals.h"
#include "knowledge/rules/components.h"

#include <algorithm>
#include <utility>

namespace gpucompat::reading {
namespace fs = std::filesystem;
namespace {

/// The first byte and the length of the stretch of a file in which the letter at `anchor` is written.
std::pair<Origin, unsigned> written_stretch(TextView text, std::size_t anchor) {
    constexpr Origin longest_gap = 2; // The dot of 7.5 may have been taken out.
    const auto follows = [&](std::size_t i) {
        return text[i - 1].origin != 0 && text[i].origin > text[i - 1].origin &&
               text[i].origin - text[i - 1].origin <= (is_digit(text[i - 1].c) ? longest_gap : 1);
    };
    std::size_t first = anchor;
    std::size_t last = anchor;
    while (first > 0 && follows(first)) {
        --first;
    }
    while (last + 1 < text.size() && follows(last + 1)) {
        ++last;
    }
    return {text[first].origin, text[last].origin - text[first].origin + 1};
}

/// Sorts a command's words into those that it has surely, perhaps, and in a form that is not known. The flags' meaning
/// is left to `FlagTranslator`, as for any other command.
class WordReader {
public:
    WordReader(Evaluation& evaluation, const CompilerWords& given)
        : evaluation_(evaluation), files_(evaluation.files), given_(given),
          command_{
              .compiler = *compiler_named(given.program), .folder = given.folder, .place = files_.place_of(given.at)} {}

    void run() {
        const std::vector<Text>& words = given_.words;
        for (std::size_t i = 0; i < words.size(); ++i) {
            const FlagMatch match = match_flag(spelled_ = plain(words[i]));
            if (spelled_.starts_with('-')) {
                const bool takes_next = i + 1 < words.size() && takes_word(match, plain(words[i + 1]));
                sort_flag(match, std::span(words).subspan(i, takes_next ? 2 : 1));
                i += takes_next ? 1 : 0;
            } else if (!spelled_.empty()) {
                sort_operand(words[i]);
            }
        }
        const CompilerCall call = parse_compiler_call({given_.program, command_.compiler}, given_.folder, possible_);
        if (call.sources.empty() && call.inputs.empty() && call.stage == Stage::link && unknown_ == 0) {
            return;
        }
        add_flags(call);
        for (const CallArgument& source :
             call.stage > Stage::dependencies ? call.sources : std::vector<CallArgument>()) {
            add_source(call, source);
        }
        command_.unknown_flags = place_if(graver(unknown_, command_.sources.empty() ? 0 : evaluation_.changed_tree));
        evaluation_.build.commands.push_back(std::move(command_));
        add_link(call);
    }

private:
    std::optional<Place> place_if(Doubt doubt) const {
        return doubt != 0 ? std::optional(files_.place_of(doubt)) : std::nullopt;
    }

    void take(std::span<const Text> words, Doubt doubt) {
        for (const Text& word : words) {
            // A macro's value that is not known is tried as 0 and as 1.
            traced_.push_back({word, doubt});
            possible_.push_back(replaced(plain(word), {&unknown_letter, 1}, "1"));
            if (doubt == 0) {
                sure_.push_back(replaced(plain(word), {&unknown_letter, 1}, "0"));
            }
        }
    }

    void sort_operand(const Text& word) {
        const Doubt hidden = unknown_in(word);
        const bool is_source = source_language(spelled_).has_value();
        const bool is_file = spelled_.find_first_of("./", spelled_.rfind(unknown_letter) + 1) != std::string::npos;
        if (is_source && (hidden != 0 || (doubt_in(word) != 0 && is_filled(word).doubt == 0))) {
            evaluation_.lose_sources(doubt_in(word));
        } else if (spelled_.starts_with('@') || (!is_file && doubt_in(word) != 0 && !is_foreign(hidden))) {
            unknown_ = graver(unknown_, doubt_in(word) != 0 ? doubt_in(word) : given_.at);
        } else if (is_file || hidden == 0) {
            take({&word, 1}, hidden != 0 ? 0 : doubt_in(word));
        } else {
            has_foreign_ = true;
        }
    }

    void sort_flag(const FlagMatch& match, std::span<const Text> words) {
        using enum FlagAction;
        const Text whole = joined(words, " ");
        const Doubt hidden = unknown_in(whole);
        const FlagAction action = match.row != nullptr ? match.row->action : drop;
        const auto is_sure = [](const Letter& letter) { return letter.doubt == 0 || letter.c == unknown_letter; };
        const auto first_unsure = std::ranges::find_if_not(whole, is_sure);
        const Doubt doubt = first_unsure != whole.end() ? first_unsure->doubt : 0;
        const std::string text = plain(whole);
        const bool is_decisive = action == architecture || action == language || action == file ||
                                 (action == standard && command_.compiler >= Compiler::nvcc);
        const bool is_harmless = action == folder || action == keep_plain || action == host_compiler ||
                                 action == toolkit || (action == drop && match.row != nullptr) ||
                                 (action == linker && (contains(text, "rpath") || contains(text, "soname")));
        const bool hides_only_value = action == macro && text.find('=') < text.find(unknown_letter);
        if (is_one_of(spelled_.substr(0, spelled_.find('=')), {"--options-file", "-optf"})) {
            unknown_ = graver(unknown_, given_.at);
            return;
        }
        if (action == file && evaluation_.build.generates(plain(words.back()))) {
            unknown_ = graver(unknown_, given_.at);
        }
        if ((is_decisive && doubt_in(whole) != 0) ||
            (hidden != 0 && !is_foreign(hidden) && !is_harmless && !hides_only_value)) {
            unknown_ = graver(unknown_, doubt_in(whole));
        }
        if (action == forward && doubt_in(whole) != 0 && whole[0].doubt == 0) {
            // The list's other items are no less sure for that.
            for (const Text& item : pieces_of(
                     TextView(words.back()).last(words.size() > 1 ? words[1].size() : match.value.size()), ", ")) {
                if (unknown_in(item) == 0) {
                    take(std::vector<Text>{literal("-Xcompiler"), item}, doubt_in(item));
                }
            }
        } else if (hidden == 0 || hides_only_value || (action == drop && is_harmless)) {
            take(words, doubt);
        } else {
            has_foreign_ |= action == library;
            return;
        }
        possible_doubt_ = graver(possible_doubt_, action == drop ? 0 : doubt_in(whole));
    }

    void add_flags(const CompilerCall& call) {
        Flags all = files_.translator.translate(possible_, command_.compiler, given_.folder);
        std::size_t last_word = 0;
        std::size_t from = 0;
        for (const FlagValue& value : all.values) {
            const auto& [word, doubt] = traced_[value.word];
            from =
                value.word == std::exchange(last_word, value.word) && value.kind == ValueKind::architecture ? from : 0;
            const std::size_t start = plain(word).find(value.name, from);
            from = start + value.name.size();
            const TextView name = start != std::string::npos ? TextView(word).subspan(start, value.name.size()) : word;
            const auto digit = std::ranges::find_if(name, is_digit, &Letter::c);
            const bool is_numbered = value.kind <= ValueKind::standard && digit != name.end();
            const auto [origin, length] =
                written_stretch(name, is_numbered ? static_cast<std::size_t>(digit - name.begin()) : name.size() - 1);
            const bool is_used = value.kind != ValueKind::library || call.stage == Stage::link;
            if (is_left_blank(value)) {
                unknown_ = graver(unknown_, given_.at);
            } else if (is_used) {
                command_.values.push_back({value, command_.compiler, files_.place_of(origin != 0 ? origin : given_.at),
                                           origin != 0 ? length : 0, place_if(graver(doubt, evaluation_.doubt()))});
            }
        }
        command_.flags =
            sure_ == possible_ ? all : files_.translator.translate(sure_, command_.compiler, given_.folder);
        for (Flags* const flags : {&all, &command_.flags}) {
            flags->values.clear();
            if (!given_.chosen_architectures.empty()) {
                flags->architectures.push_back(given_.chosen_architectures);
            }
        }
        if (all != command_.flags) {
            command_.possible_flags = std::move(all);
            command_.why_possible = files_.place_of(possible_doubt_ != 0 ? possible_doubt_ : given_.at);
        }
    }

    void add_source(const CompilerCall& call, const CallArgument& argument) {
        using enum Destination;
        BuildSource source = {files_.real_path(given_.folder / argument.value), *argument.language,
                              place_if(graver(traced_[argument.index].second, evaluation_.doubt()))};
        if (given_.destination != unknown) {
            link(source, command_, given_.destination == program);
        }
        const fs::path output = call.output_for(argument.value).lexically_normal();
        evaluation_.contents[output].emplace(evaluation_.build.commands.size(), command_.sources.size());
        command_.sources.push_back(std::move(source));
    }

    static void link(BuildSource& source, const BuildCommand& command, bool is_program) {
        source.linkage.is_in_program |= is_program;
        if (command.compiler == Compiler::nvcc && !command.unknown_flags && !command.possible_flags) {
            source.linkage.kernel_stubs = command.flags.kernel_stubs;
        }
    }

    void add_link(const CompilerCall& call) {
        if (call.stage != Stage::link && call.stage != Stage::archive) {
            return;
        }
        std::vector<fs::path> inputs;
        inputs.reserve(call.inputs.size());
        for (const CallArgument& input : call.inputs) {
            inputs.push_back((given_.folder / input.value).lexically_normal());
        }
        bool has_cxx_library = command_.compiler >= Compiler::nvcc || has_foreign_ || unknown_ != 0 ||
                               !evaluation_.is_listed("c_compilers", fs::path(given_.program).filename().native());
        for (const CallArgument& library : call.libraries) {
            for (const fs::path& folder : call.library_folders) {
                inputs.push_back((folder / ("lib" + library.value + ".a")).lexically_normal());
            }
        }
        has_cxx_library |= std::ranges::any_of(
            possible_, [](const std::string& word) { return contains(word, "c++") && !contains(word, "std="); });
        auto& held = evaluation_.contents[call.output_for("").lexically_normal()];
        for (const fs::path& input : inputs) {
            const bool is_pattern = contains(input.native(), "*");
            for (auto each = evaluation_.contents.lower_bound(is_pattern ? fs::path() : input);
                 each != evaluation_.contents.end() && (is_pattern || each->first == input); ++each) {
                if (&each->second != &held && (!is_pattern || matches_any(each->first.native(), {input}))) {
                    evaluation_.spend(each->second.size());
                    held.insert(each->second.begin(), each->second.end());
                }
            }
        }
        if (call.stage == Stage::archive) {
            return;
        }
        const bool is_program = !call.has("-shared --shared -r");
        for (const auto& [number, index] : std::exchange(held, {})) {
            BuildCommand& compile = evaluation_.build.commands[number];
            link(compile.sources[index], compile, is_program);
            if (is_program && !has_cxx_library && evaluation_.doubt() == 0) {
                compile.sources[index].linkage.without_cxx_library = files_.place_of(given_.at);
            }
        }
    }

    Evaluation& evaluation_;
    BuildFiles& files_;
    const CompilerWords& given_;
    BuildCommand command_;
    std::string spelled_; ///< The word at hand.
    std::vector<std::string> sure_;
    std::vector<std::string> possible_;
    std::vector<std::pair<Text, Doubt>> traced_; ///< For each of `possible_`.
    Doubt possible_doubt_ = 0;
    Doubt unknown_ = 0;
    bool has_foreign_ = false;
};

} // namespace

void add_command(Evaluation& evaluation, const CompilerWords& command) {
    constexpr std::size_t steps_a_word = 20;
    evaluation.spend(command.words.size() * steps_a_word);
    WordReader(evaluation, command).run();
}

std::vector<Text> dotted_architecture_flags(Evaluation& evaluation, TextView list) {
    std::vector<Text> flags;
    for (const Text& item : pieces_of(list, "; \t")) {
        const std::size_t size = plain(item).ends_with("+PTX") ? item.size() - 4 : item.size();
        Text numbers = copied(TextView(item).first(size));
        if (const std::optional<Text> named = evaluation.fact("architecture names", plain(numbers), 0)) {
            numbers = doubted(*named, doubt_in(item));
            for (std::size_t i = 0; i < numbers.size(); ++i) {
                numbers[i].origin = item[0].origin + static_cast<Origin>(i % 4);
            }
        }
        for (const Text& dotted : pieces_of(numbers, " ")) {
            const Text number = substituted(dotted, literal("."), {});
            if (!matches_any(plain(dotted), {"[0-9].[0-9]", "[0-9][0-9].[0-9]", "*[0-9].[0-9][af]"})) {
                return {unknown(graver(doubt_in(item), origin_of(item)))};
            }
            const auto add = [&](const char* code) {
                flags.push_back(doubted(literal("-gencode"), doubt_in(item)));
                flags.push_back(doubted(literal("arch=compute_") + number + literal(code) + number, doubt_in(item)));
            };
            add(",code=sm_");
            if (size < item.size()) {
                add(",code=compute_");
            }
        }
    }
    return flags;
}

} // namespace gpucompat::reading
