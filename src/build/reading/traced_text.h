#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace gpucompat::reading {

/// A byte of one of the build files, as `BuildFiles` numbers them. 0 is nowhere.
using Origin = std::uint32_t;

/// A character of a build's value, which remembers where it was written.
struct Letter {
    char c = '\0';
    std::uint16_t key = 0; ///< In a dictionary, the entry that it is part of.
    Origin origin = 0;
    Origin doubt = 0; ///< The undecided condition on which its presence depends.
};

using Text = std::vector<Letter>;
using TextView = std::span<const Letter>;

/// Stands for whatever only running the build would tell.
inline constexpr char unknown_letter = '\x01';

Text literal(std::string_view text);
Text unknown(Origin at);
std::string plain(TextView text);
Text copied(TextView text);

Text& operator+=(Text& text, TextView more);
Text operator+(Text text, TextView more);

bool has_unknown(TextView text);
/// The first doubt in it. An unknown letter is its own.
Origin doubt_in(TextView text);
/// With `doubt` on each letter that has none.
Text doubted(Text text, Origin doubt);
/// Where its first written letter stands.
Origin origin_of(TextView text);

TextView stripped(TextView text);
/// The pieces between any of the separators, without the empty ones.
std::vector<Text> pieces_of(TextView text, std::string_view separators);
Text joined(std::span<const Text> pieces, std::string_view separator);
/// Each of the pieces after `prefix`.
std::vector<Text> prefixed(std::string_view prefix, std::vector<Text> pieces);
Text substituted(TextView text, TextView from, TextView to);

/// A value that is `after` if the condition at `doubt` holds, and else `before`. What they share stays certain, and
/// the rest of both is kept in doubt.
Text either(const Text& before, const Text& after, char separator, Origin doubt);

/// The answer to a test. With a doubt, it is only a guess.
struct Truth {
    bool holds = false;
    Origin doubt = 0;
};

Truth operator!(Truth truth);
Truth both(Truth a, Truth b);
Truth any(Truth a, Truth b);

} // namespace gpucompat::reading
