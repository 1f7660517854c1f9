#include "commands/build/running/recording_origin.h"

#include "base/io/file.h"
#include "base/syntax/text.h"

#include <regex>

namespace gpucompat {
namespace {

constexpr std::size_t longest_script_line = 2000;

struct ScriptLine {
    std::string text;
    std::string code;          ///< Without its comment.
    std::size_t statement = 0; ///< Its first line. A backslash or an open bracket joins lines.
};

std::vector<ScriptLine> script_lines(std::string_view text) {
    std::vector<ScriptLine> lines;
    std::ptrdiff_t depth = 0;
    bool continues = false;
    for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
        end = std::min(text.find('\n', start), text.size());
        std::string line(text.substr(start, std::min(end - start, longest_script_line)));
        line.erase(line.find_last_not_of('\r') + 1);
        const std::string code = line.substr(0, line.find('#'));
        lines.push_back({line, code, continues ? lines.back().statement : lines.size()});
        depth += std::ranges::count_if(code, [](char c) { return c == '(' || c == '['; }) -
                 std::ranges::count_if(code, [](char c) { return c == ')' || c == ']'; });
        depth = trimmed(line).empty() ? 0 : std::max<std::ptrdiff_t>(depth, 0);
        continues = depth > 0 || code.ends_with('\\');
    }
    return lines;
}

struct Mention {
    std::string value; ///< "70" for sm_70, 70-real and 7.0+PTX.
    std::size_t column = 0;
    std::size_t length = 0;
    bool is_plain = false; ///< It can mean nothing else.
};

std::vector<Mention> mentions_in(const std::string& code, ValueKind kind) {
    static const std::regex architecture(
        R"((compute_|sm_|lto_)?(\d{1,2})\.?(\d[af]?)|(native|all-major|all)|(gfx\w+))");
    static const std::regex standard(R"((c\+\+|gnu\+\+|std_)?(\d\d)())");
    static const std::regex word(R"((-l|lib|::|CUDA_|--?)?([A-Za-z][\w-]*?)()(?=_LIBRARY|[^\w-]|$))");
    const std::regex& pattern = kind == ValueKind::architecture ? architecture
                                : kind == ValueKind::standard   ? standard
                                                                : word;
    const auto joins = [&](std::size_t at) {
        return at < code.size() && (std::isalnum(static_cast<unsigned char>(code[at])) != 0 || code[at] == '.');
    };
    std::vector<Mention> mentions;
    for (std::sregex_iterator match(code.begin(), code.end(), pattern), end; match != end; ++match) {
        const std::size_t column = static_cast<std::size_t>(match->position());
        const std::size_t length = static_cast<std::size_t>(match->length());
        if (&pattern == &word || (!joins(column - 1) && !joins(column + length))) {
            mentions.push_back(
                {match->str(2) + match->str(3) + match->str(4) + match->str(5), column, length, (*match)[1].matched});
        }
    }
    return mentions;
}

std::string bare_value(const std::string& value, ValueKind kind) {
    const std::vector<Mention> mentions = mentions_in(value, kind);
    return kind == ValueKind::library || mentions.empty() ? value : mentions.front().value;
}

bool speaks_of(std::string_view statement, ValueKind kind) {
    static const std::regex architecture(R"(arch|compute|gencode|gpu|\bsms?\b|\bccs?\b|_sm|_cc|sm_|capab)");
    static const std::regex standard("std|standard");
    return kind <= ValueKind::standard &&
           std::regex_search(lowercase(statement), kind == ValueKind::architecture ? architecture : standard);
}

} // namespace

std::optional<WrittenValue> find_written_value(const RefusedUse& use, const Overlay& scripts) {
    const ValueKind kind = use.refusal.kind;
    const std::string wanted = bare_value(use.refusal.value, kind);
    std::set<std::string> beside = {wanted};
    for (const std::string& name : kind == ValueKind::architecture ? use.beside : std::vector<std::string>()) {
        beside.insert(bare_value(name, kind));
    }
    static const std::regex only_tests(
        R"(^\s*@?(else\s*)?(ifn?eq|if|elseif|elif|message|echo|print|\$\((info|warning|error))\b)", std::regex::icase);
    std::optional<WrittenValue> best;
    std::tuple<bool, bool, double, bool, std::size_t> best_rank;
    for (const auto& [file, text] : scripts) {
        const std::vector<ScriptLine> lines = script_lines(text);
        for (std::size_t i = 0; i < lines.size(); ++i) {
            if (!contains(replaced(lines[i].code, ".", ""), wanted)) {
                continue;
            }
            const std::vector<Mention> own = mentions_in(lines[i].code, kind);
            const auto mention = std::ranges::find(own, wanted, &Mention::value);
            if (mention == own.end()) {
                continue;
            }
            std::string statement;
            std::set<std::string> listed;
            for (std::size_t j = lines[i].statement; j < lines.size() && lines[j].statement == lines[i].statement;
                 ++j) {
                statement += lines[j].code;
                for (const Mention& other :
                     kind == ValueKind::architecture ? mentions_in(lines[j].code, kind) : std::vector{*mention}) {
                    listed.insert(other.value);
                }
            }
            statement.resize(std::min(statement.size(), longest_script_line));
            const double shared = static_cast<double>(
                std::ranges::count_if(listed, [&](const std::string& value) { return beside.contains(value); }));
            const double likeness = shared / (static_cast<double>(listed.size() + beside.size()) - shared);
            const bool is_telling =
                mention->is_plain || speaks_of(statement, kind) || shared > 1 || kind > ValueKind::standard;
            const bool is_for_gpu = contains(statement, "CUDA") || contains(statement, "NVCC") ||
                                    contains(statement, "nvcc") || contains(statement, "cuda");
            const std::size_t nearness =
                is_within(use.source, file.parent_path()) ? file.parent_path().native().size() : 0;
            const std::tuple rank(!std::regex_search(statement, only_tests), use.source.empty() || nearness > 0,
                                  likeness, is_for_gpu, nearness);
            if (is_telling && (!best || rank > best_rank)) {
                best_rank = rank;
                best = {file, static_cast<unsigned>(i + 1), static_cast<unsigned>(mention->column + 1),
                        static_cast<unsigned>(mention->length), lines[i].text};
            }
        }
    }
    return best;
}

std::optional<WrittenValue> find_link_recipe(const fs::path& program, const Overlay& scripts) {
    static const std::regex links(
        R"(^\t[\s@+-]*(\$[({](G?CC|LD|LINK[\w.]*)[)}]|g?cc|clang)\s(?!(.*\s)?-(c|shared)\b))");
    std::optional<WrittenValue> best;
    std::pair<bool, bool> best_rank;
    for (const auto& [file, text] : scripts) {
        const std::vector<ScriptLine> lines = script_lines(text);
        std::string_view targets;
        for (std::size_t i = 0; i < lines.size(); ++i) {
            const std::string& code = lines[i].code;
            if (!code.starts_with('\t') && contains(code, ":")) {
                targets = std::string_view(code).substr(0, code.find(':'));
            }
            const std::pair rank(contains(targets, program.filename().native()),
                                 is_within(program, file.parent_path()));
            if ((!best || rank > best_rank) && code.starts_with('\t') && std::regex_search(code, links)) {
                best_rank = rank;
                best = {file, static_cast<unsigned>(i + 1), 2, 0, lines[i].text};
            }
        }
    }
    return best;
}

} // namespace gpucompat
