#include "tools/fix/build_files/values.h"

#include "base/syntax/text.h"
#include "commands/compdb/flag_table.h"
#include "tools/fix/build_files/architecture_list.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

namespace gpucompat::fix {
namespace {

constexpr std::string_view word_ends = " \t\r\n;\"'()>";

class ValueMender {
public:
    ValueMender(const SourceFile& file, Lines piece, Release release, const Catalog& catalog, const Rewrite& rewrite)
        : file_(file), text_(file.text().substr(0, piece.end)), piece_(piece), release_(release), catalog_(catalog),
          rewrite_(rewrite) {}

    std::optional<Mended> run(const std::vector<RefusedValue>& values) {
        for (const RefusedValue& value : values) {
            if (value.accepted.contains(release_)) {
                mended_.kept.insert(value.name);
            } else if (!mend(value)) {
                return std::nullopt;
            }
        }
        std::ranges::move(without_needless_architectures(text_, piece_.begin, swaps_), std::back_inserter(edits_));
        std::ranges::sort(edits_);
        // Neighbours that are both dropped may share the blank between them.
        for (std::size_t i = 1; i < edits_.size(); ++i) {
            if (edits_[i].text.empty() && edits_[i - 1].text.empty() && edits_[i].begin + 1 == edits_[i - 1].end) {
                --edits_[i - 1].end;
                edits_[i - 1].begin -= contains(" ;,", text_.substr(edits_[i - 1].begin - 1, 1)) ? 1 : 0;
            }
        }
        edits_.erase(std::ranges::unique(edits_).begin(), edits_.end());
        if (std::ranges::adjacent_find(edits_, clash) != edits_.end()) {
            return std::nullopt;
        }
        mended_.text = edited(text_, piece_.begin, piece_.end, edits_);
        return mended_;
    }

private:
    std::string_view bytes(Lines range) const { return text_.substr(range.begin, range.end - range.begin); }

    bool mend(const RefusedValue& value) {
        return value.name.starts_with("gfx")           ? drop_target(value)
               : value.kind == ValueKind::architecture ? mend_architecture(value)
               : value.kind == ValueKind::standard     ? mend_standard(value)
               : value.kind == ValueKind::library      ? mend_library(value)
                                                       : mend_option(value);
    }

    /// The oldest for one that is too old, and the newest before it for one that is too new.
    std::string nearest_architecture(int number, bool is_too_new) const {
        const std::string special = ' ' + rewrite_.setting("never_instead") + ' ';
        std::set<int> taken;
        for (const auto& [gpus, numbers] : rewrite_.values) {
            for (const std::string& each : numbers) {
                if (catalog_.releases_with_architecture("sm_" + each).value_or(ReleaseSet()).contains(release_) &&
                    !contains(special, ' ' + each + ' ')) {
                    taken.insert(std::stoi(each));
                }
            }
        }
        const auto above = is_too_new ? taken.upper_bound(number) : taken.lower_bound(number);
        return above == (is_too_new ? taken.begin() : taken.end())
                   ? ""
                   : std::to_string(*(is_too_new ? std::prev(above) : above));
    }

    bool mend_architecture(const RefusedValue& value) {
        const std::string number = value.name.substr(value.name.find('_') + 1);
        if (number.empty() || !is_digit(number[0])) {
            return false;
        }
        const bool is_too_new = !value.accepted.empty() && release_ < *value.accepted.begin();
        const std::string renamed = is_too_new ? "" : rewrite_.setting(number);
        const std::string other = renamed.empty() ? nearest_architecture(std::stoi(number), is_too_new) : renamed;
        if (other.empty()) {
            return false;
        }
        mended_.oldest = is_too_new || !renamed.empty() ? mended_.oldest : "sm_" + other;
        const std::size_t before = swaps_.size();
        const unsigned line = file_.line_of(value.bytes.begin);
        const Lines around = {std::max(piece_.begin, file_.offset_of(line, 1)),
                              std::min(piece_.end, file_.offset_of(line + 1, 1))};
        for (const auto& [from, to] : {std::pair(number, other), std::pair(dotted(number), dotted(other))}) {
            for (std::size_t at = text_.find(from, around.begin); at < around.end; at = text_.find(from, at + 1)) {
                if ((at >= value.bytes.begin && at < value.bytes.end) || stands_alone(at, at + from.size())) {
                    swaps_.push_back({{at, at + from.size(), to}, is_too_new});
                }
            }
        }
        if (swaps_.size() == before && bytes(value.bytes).find_first_of("0123456789") == std::string_view::npos) {
            swaps_.push_back({{value.bytes.begin, value.bytes.end, dotted(other)}, is_too_new});
        }
        const auto gpus = std::ranges::find_if(rewrite_.values, [&](const auto& entry) {
            return std::ranges::count(entry.second, std::to_string(std::stoi(number))) > 0;
        });
        mended_.losses.push_back(gpus == rewrite_.values.end() ? "sm_" + number
                                                               : fmt::format("{} GPUs (sm_{})", gpus->first, number));
        return swaps_.size() > before;
    }

    /// AMD's GPUs do not run one another's code, so nothing can stand in for one.
    bool drop_target(const RefusedValue& value) {
        const std::size_t begin = std::max(text_.find_last_of(" \t\n;\"'(,", value.bytes.begin) + 1, piece_.begin);
        const std::size_t end = std::min(end_of_word(value.bytes.end), text_.find(',', value.bytes.end));
        const bool is_option = text_[begin] == '-' && !contains(bytes({begin, value.bytes.begin}), "-D");
        if (text_.substr(end).starts_with(',')) {
            edits_.push_back({value.bytes.begin, end + 1, ""});
        } else if (text_.substr(0, begin).ends_with(',')) {
            edits_.push_back({begin - 1, end, ""});
        } else {
            drop({is_option ? begin : value.bytes.begin, end});
        }
        mended_.losses.push_back(value.name);
        return bytes(value.bytes).starts_with("gfx");
    }

    static std::string dotted(std::string number) { return number.insert(number.find_last_of("0123456789"), "."); }

    bool stands_alone(std::size_t begin, std::size_t end) const {
        const auto joins = [](char c) { return is_name_character(c) || c == '.'; };
        const std::string_view head = text_.substr(0, begin);
        return (end == text_.size() || !joins(text_[end])) &&
               (head.empty() || !joins(head.back()) || head.ends_with("sm_") || head.ends_with("compute_") ||
                head.ends_with("lto_"));
    }

    bool mend_standard(const RefusedValue& value) {
        const std::string number = value.name.substr(value.name.size() - 2);
        std::string other = value.needed;
        for (int year = static_cast<int>(std::strtol(number.c_str(), nullptr, 10)); other.empty() && year > 0; --year) {
            const std::string older = fmt::format("{:02}", year);
            other =
                catalog_.releases_with_standard("c++" + older).value_or(ReleaseSet()).contains(release_) ? older : "";
        }
        const std::size_t at = bytes(value.bytes).rfind(number);
        if (at == std::string_view::npos || other.empty()) {
            return false;
        }
        edits_.push_back({value.bytes.begin + at, value.bytes.begin + at + number.size(), other});
        mended_.losses.push_back(fmt::format("C++{} (it gets C++{})", number, other));
        return true;
    }

    std::size_t end_of_word(std::size_t offset) const {
        return std::min(text_.find_first_of(word_ends, offset), text_.size());
    }

    void drop(Lines words) {
        const bool is_spaced = words.end < text_.size() && contains(" ;", text_.substr(words.end, 1));
        const bool follows =
            !is_spaced && words.begin > piece_.begin && contains(" ;", text_.substr(words.begin - 1, 1));
        edits_.push_back({words.begin - (follows ? 1 : 0), words.end + (is_spaced ? 1 : 0), ""});
    }

    bool mend_library(const RefusedValue& value) {
        const std::size_t separator = text_.find_last_of(" \t\n;\"'(=,", value.bytes.begin);
        const Lines word = {std::max(separator + 1, piece_.begin), end_of_word(value.bytes.begin)};
        const std::string written(bytes(word));
        const std::string successor = rewrite_.setting(value.name);
        const std::string other =
            written == "-l" + value.name && !successor.empty() ? "-l" + successor : rewrite_.setting(written);
        if (successor.empty()) {
            mended_.losses.push_back("the library " + value.name);
        }
        if (other.empty() || (other.starts_with('-') && contains(bytes(piece_), other))) {
            drop(word);
        } else {
            edits_.push_back({word.begin, word.end, other});
        }
        return contains(written, value.name);
    }

    bool mend_option(const RefusedValue& value) {
        Lines words = {value.bytes.begin, end_of_word(value.bytes.begin)};
        const std::size_t next = std::min(text_.find_first_not_of(" \t;\"',", words.end), text_.size());
        const std::string word(bytes(words));
        if (takes_word(match_flag(word), std::string(bytes({next, end_of_word(next)})))) {
            words.end = text_.substr(next).starts_with("$(") ? std::min(text_.find(')', next), text_.size() - 1) + 1
                                                             : end_of_word(next);
        }
        drop(words);
        mended_.losses.push_back(value.name);
        return word.starts_with(value.name);
    }

    const SourceFile& file_;
    std::string_view text_; ///< Up to the end of the piece.
    Lines piece_;
    Release release_;
    const Catalog& catalog_;
    const Rewrite& rewrite_;
    std::vector<TextEdit> edits_;
    std::vector<ArchitectureSwap> swaps_;
    Mended mended_;
};

} // namespace

std::optional<Mended> mend_values(const SourceFile& file, Lines piece, const std::vector<RefusedValue>& values,
                                  Release release, const Catalog& catalog, const Rewrite& rewrite) {
    return ValueMender(file, piece, release, catalog, rewrite).run(values);
}

} // namespace gpucompat::fix
