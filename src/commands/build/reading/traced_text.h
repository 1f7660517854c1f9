#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace gpucompat::reading {

/// A byte of one of the build files, as `BuildFiles` numbers them. 0 is nowhere.
using Origin = std::uint32_t;

/// The origin of what reading could not work out, or 0 for nothing.
using Doubt = std::uint32_t;

/// Marks a doubt about the machine or another library: where that is installed, whether it is, and its own flags. No
/// release of the toolkit changes the answer, and it holds no option of a GPU compiler's.
inline constexpr Doubt foreign_mark = Doubt{1} << 31U;

inline bool is_foreign(Doubt doubt) {
    return (doubt & foreign_mark) != 0;
}

/// The one that matters more.
inline Doubt graver(Doubt a, Doubt b) {
    return a == 0 || (is_foreign(a) && b != 0 && !is_foreign(b)) ? b : a;
}

/// A character of a build's value, which remembers where it was written.
struct Letter {
    char c = '\0';
    Origin origin = 0;
    Doubt doubt = 0; ///< The undecided condition on which its presence depends.
};

using Text = std::vector<Letter>;
using TextView = std::span<const Letter>;

/// Stands for any text, which only running the build would tell.
inline constexpr char unknown_letter = '\x01';

Text literal(std::string_view text);
Text unknown(Doubt doubt);
Text foreign(Origin at);
std::string plain(TextView text);
Text copied(TextView text);

Text& operator+=(Text& text, TextView more);
Text operator+(Text text, TextView more);

/// The gravest doubt of any letter, and that of an unknown letter.
Doubt doubt_in(TextView text);
Doubt unknown_in(TextView text);
/// With `doubt` on each known letter.
Text doubted(Text text, Doubt doubt);
/// Where its first written letter stands.
Origin origin_of(TextView text);

TextView stripped(TextView text);
/// The pieces between any of the separators, without the empty ones.
std::vector<Text> pieces_of(TextView text, std::string_view separators);
Text joined(std::span<const Text> pieces, std::string_view separator);
void add_all(std::vector<Text>& words, std::vector<Text> more);
/// Each of the pieces after `prefix`.
std::vector<Text> prefixed(std::string_view prefix, std::vector<Text> pieces);
Text substituted(TextView text, TextView from, TextView to);

/// A value that is `after` if an undecided condition holds, and else `before`. What they share stays certain, and the
/// other words of both are there perhaps.
Text either(const Text& before, const Text& after, char separator, Doubt doubt);

/// The answer to a test. With a doubt, `holds` means nothing.
struct Truth {
    bool holds = false;
    Doubt doubt = 0;
};

Truth operator!(Truth truth);
Truth both(Truth a, Truth b);
Truth any(Truth a, Truth b);
/// Whether there is more than blanks.
Truth is_filled(TextView text);
Truth are_equal(TextView a, TextView b);

} // namespace gpucompat::reading
