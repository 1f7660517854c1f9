#include "judge/guards/suspects.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpucompat {
namespace {

constexpr long long largest_factor = 100'000'000;
constexpr long long largest_digit = 9;
/// How far beyond the known releases a test may look. Minor numbers that have always had one digit keep to one.
constexpr long long majors_ahead = 8;
constexpr long long minors_ahead = 10;

/// A release, and the factor by which a number spells its major part.
struct VersionSpelling {
    Release release;
    long long per_major = 0;
};

bool is_power_of_ten(long long number) {
    while (number >= 10 && number % 10 == 0) {
        number /= 10;
    }
    return number == 1;
}

bool fits_encoding(long long number, const VersionMacro& encoding, const ReleaseSet& known) {
    const int longest = std::ranges::max(known, {}, &Release::minor).minor;
    const auto fits = [&](long long per_major) {
        const long long minor = encoding.per_minor == 0 ? 0 : number % per_major / encoding.per_minor;
        return number / per_major >= 2 && number / per_major <= known.rbegin()->major + majors_ahead &&
               minor <= (longest > largest_digit ? longest + minors_ahead : largest_digit);
    };
    return fits(encoding.per_major) || (encoding.older_until && fits(encoding.older_per_major));
}

/// The known release that `number` spells with other powers of ten.
std::optional<VersionSpelling> other_reading(long long number, const ReleaseSet& known) {
    for (long long per_major = 1; per_major <= largest_factor; per_major *= 10) {
        for (long long per_minor = 1; per_minor < per_major || per_minor == 1; per_minor *= 10) {
            // Of two digits for the minor and two for the patch, as in 60201, the patch may be anything.
            const long long patch = per_major == 10'000 && per_minor == 100 ? number % per_minor : 0;
            for (const Release release : known) {
                if (release.minor * per_minor < per_major && patch <= largest_digit &&
                    (release.major * per_major) + (release.minor * per_minor) + patch == number) {
                    return VersionSpelling{release, per_major};
                }
            }
        }
    }
    return std::nullopt;
}

/// For `(major) * 1000 + (minor) * 100`: the same with the factors of `encoding`.
std::optional<MacroRewrite> with_factors(const VersionTest& test, const VersionMacro& encoding) {
    std::vector<TokenRef> factors = test.literals;
    std::erase_if(factors, [](TokenRef site) {
        return !site.is_in("define") ||
               (site.file->spelling(site.token - 1) != "*" && site.file->spelling(site.token + 1) != "*");
    });
    if (factors.size() != 2 || test.literals.size() != 4 || factors[0].directive_ref() != factors[1].directive_ref() ||
        factors[0].token >= factors[1].token || factors[0].spelling().size() <= factors[1].spelling().size()) {
        return std::nullopt;
    }
    const SourceFile& file = *factors[0].file;
    const std::size_t gap = file.tokens()[factors[0].token].end();
    return MacroRewrite{{&file, factors[0].token, factors[1].token + 1},
                        fmt::format("{}{}{}", encoding.per_major, file.text().substr(gap, factors[1].offset() - gap),
                                    encoding.per_minor)};
}

class SuspectFinder {
public:
    explicit SuspectFinder(Scenarios& scenarios) : scenarios_(scenarios), parsed_(scenarios.parsed()) {}

    std::vector<Suspect> run() {
        for (const Decision& decision : parsed_.decisions()) {
            const std::vector<VersionTest> tests = version_tests(scenarios_, parsed_, decision);
            for (const VersionTest& test : tests) {
                if (!is_judged(test)) {
                    continue;
                }
                if (test.part == VersionPart::minor) {
                    check_minor(test, tests);
                } else if (!check_encoding(test)) {
                    check_equality(test);
                }
            }
        }
        std::ranges::stable_sort(suspects_, {}, &Suspect::suspicion);
        return std::move(suspects_);
    }

private:
    /// A project may give a well-known name to a number in an encoding of its own.
    bool is_judged(const VersionTest& test) {
        const Context& context = scenarios_.context();
        const VersionMacro* const macro = context.rules.catalog.version_macro(test.macro);
        const std::optional<long long> value = parsed_.value_of(test.macro, test.decision->time);
        return value && platform_of(scenarios_.home_of(test.macro).first) == platform_of(context.release.family) &&
               (macro == nullptr || macro->family != context.release.family || agrees(*macro, *value, context.release));
    }

    void add(Suspect suspect) {
        if (std::ranges::none_of(suspects_,
                                 [&](const Suspect& old) { return old.rewrite.old == suspect.rewrite.old; })) {
            suspects_.push_back(std::move(suspect));
        }
    }

    /// A library's encoding is not in the catalog, but its own number shows how many digits there should be.
    bool check_digits(const VersionTest& test) {
        const std::size_t digits = std::to_string(parsed_.value_of(test.macro, test.decision->time).value_or(0)).size();
        std::string meant = std::to_string(test.number);
        if (test.part != VersionPart::whole || test.version_text.end != test.version_text.first + 1 || digits < 4 ||
            meant.size() < 3 || meant.size() == digits || meant.find_first_not_of('0', digits) != std::string::npos) {
            return false;
        }
        meant.resize(digits, '0');
        const std::optional<MacroRewrite> rewrite = with_number(test, std::stoll(meant), scenarios_.text());
        if (rewrite) {
            add({GuardFaultKind::wrong_encoding, Suspicion::needs_failure, Intent::plain, test.macro, *rewrite,
                 fmt::format("{} has {} digits, unlike {}", test.macro, digits, test.number)});
        }
        return rewrite.has_value();
    }

    bool check_encoding(const VersionTest& test) {
        if (!test.encoding) {
            return check_digits(test);
        }
        const VersionMacro& encoding = *test.encoding;
        const Catalog& catalog = scenarios_.context().rules.catalog;
        const ReleaseSet& known = catalog.releases(encoding.family);
        if (const std::optional<Release> meant = catalog.in_older_encoding(encoding, test.number)) {
            const long long right = encoding.value_on(*meant);
            const std::optional<MacroRewrite> rewrite = with_number(test, right, scenarios_.text());
            const bool is_plain =
                rewrite && test.number % encoding.per_minor == 0 && (test.relation == ">=" || test.relation == "<");
            add({GuardFaultKind::wrong_encoding, Suspicion::evident, is_plain ? Intent::plain : Intent::unclear,
                 test.macro, rewrite.value_or(MacroRewrite{test.number_text, std::to_string(right)}),
                 fmt::format("{} is in the encoding that {} had up to {}; it is {} on {}", test.number, test.macro,
                             title_of(*encoding.older_until), right, title_of(*meant))});
            return true;
        }
        const std::optional<VersionSpelling> reading = other_reading(test.number, known);
        if (!reading) {
            return false;
        }
        const bool fits = fits_encoding(test.number, encoding, known);
        // 12004 fits CUDA's encoding only by ignoring a last digit that is always 0.
        const bool has_stray_digit =
            !encoding.has_patch && encoding.per_minor > 1 && test.number % encoding.per_minor > 0;
        if (fits && !has_stray_digit) {
            return false;
        }
        const bool is_past = test.relation == ">" || test.relation == "<=";
        const bool is_ordering = test.relation != "==" && test.relation != "!=";
        const long long right = encoding.value_on(reading->release);
        const long long meant = right + (is_past && encoding.has_patch ? encoding.per_minor - 1 : 0);
        std::optional<MacroRewrite> rewrite =
            test.part == VersionPart::whole ? with_factors(test, encoding) : std::nullopt;
        const bool is_plain = (test.part == VersionPart::whole || reading->release.minor == 0) &&
                              (is_ordering || !encoding.has_patch) && (!rewrite || meant == right) &&
                              (reading->per_major > 1 || !is_past);
        rewrite = rewrite ? rewrite : with_number(test, meant, scenarios_.text());
        // A round number beyond all releases is also how people switch code off.
        const bool may_be_meant = fits || (is_power_of_ten(test.number) && test.number > right);
        add({GuardFaultKind::wrong_encoding, may_be_meant ? Suspicion::needs_failure : Suspicion::evident,
             is_plain && rewrite ? Intent::plain : Intent::unclear, test.macro,
             rewrite.value_or(MacroRewrite{test.number_text, std::to_string(meant)}),
             fmt::format("{} is not in the encoding of {}, which is {} on {}", test.number, test.version_text.text(),
                         right, title_of(reading->release))});
        return true;
    }

    void check_equality(const VersionTest& test) {
        if (test.relation != "==" && test.relation != "!=") {
            return;
        }
        const std::string version = test.version_text.text();
        add({GuardFaultKind::equality, Suspicion::needs_failure, Intent::plain, test.macro,
             MacroRewrite{test.text(), fmt::format("{} {} {}", version, test.relation == "==" ? ">=" : "<",
                                                   test.number_text.text())},
             fmt::format("`{}` treats later releases like earlier ones", test.text().text())});
    }

    /// The test of the major number that goes with `minor`: beside it, or in an #if around it.
    std::optional<VersionTest> major_of(const VersionTest& minor, const std::vector<VersionTest>& tests) {
        std::optional<VersionTest> nearest;
        for (const VersionTest& test : tests) {
            if (test.part == VersionPart::major && test.group == minor.group && minor.group != no_index &&
                (!nearest || &test < &minor)) {
                nearest = test;
            }
        }
        const DirectiveRef own = minor.decision->line;
        const DirectiveRef around = {own.file, scenarios_.text().outline(*own.file).around(own.index)};
        const Decision* const outer = around ? parsed_.decision_at(around) : nullptr;
        if (nearest || outer == nullptr || minor.junction == "||") {
            return nearest;
        }
        for (const VersionTest& test : version_tests(scenarios_, parsed_, *outer)) {
            if (test.part == VersionPart::major && test.relation == ">=" && test.junction != "||") {
                return test;
            }
        }
        return std::nullopt;
    }

    void check_minor(const VersionTest& minor, const std::vector<VersionTest>& tests) {
        const std::optional<VersionTest> major = major_of(minor, tests);
        if (!major || minor.relation == "==" || minor.relation == "!=") {
            return;
        }
        const std::string a = major->version_text.text();
        const std::string n = major->number_text.text();
        const std::string b = minor.text().text();
        const bool wants_later = minor.relation.starts_with('>');
        const bool is_and = minor.junction != "||";
        const CodeRange first = std::min(major->text(), minor.text());
        const CodeRange second = std::max(major->text(), minor.text());
        const bool is_one_text =
            major->decision == minor.decision && first.start().directive_ref() == second.start().directive_ref();
        const bool are_neighbours = is_one_text && first.end + 1 == second.first;
        if (!is_one_text && has_parameters(scenarios_.text(), major->text())) {
            return;
        }
        // The minor number counts only where the major one is the one named. Elsewhere the major number decides.
        const std::string_view order = wants_later ? ">" : "<";
        Suspect suspect = {
            GuardFaultKind::tested_apart,
            Suspicion::evident,
            Intent::plain,
            minor.macro,
            {minor.text(),
             is_and ? fmt::format("({} {} {} || {})", a, order, n, b) : fmt::format("({} == {} && {})", a, n, b)},
            fmt::format("`{}` and `{}` test the major and minor numbers apart", major->text().text(), b)};
        const bool is_inclusive = major->relation == (wants_later ? ">=" : "<=");
        if (is_and && major->relation == "==" && wants_later && are_neighbours) {
            suspect.suspicion = Suspicion::needs_failure;
            suspect.reason = fmt::format("`{}` leaves out later major releases", major->text().text());
        } else if (major->relation == "==" || major->relation == "!=") {
            return;
        } else if (is_and ? !is_inclusive : major->relation != order) {
            suspect.intent = Intent::unclear;
            suspect.rewrite.text = is_and ? "1" : "0";
        }
        if (are_neighbours && suspect.intent == Intent::plain) {
            suspect.rewrite = {{first.file, first.first, second.end},
                               fmt::format("({0} {1} {2} || ({0} == {2} && {3}))", a, order, n, b)};
        }
        add(std::move(suspect));
    }

    Scenarios& scenarios_;
    const Replay& parsed_;
    std::vector<Suspect> suspects_;
};

} // namespace

std::vector<Suspect> suspect_tests(Scenarios& scenarios) {
    return SuspectFinder(scenarios).run();
}

GuardFault fault_of(const Suspect& suspect, const UnitText& text) {
    const CodeRange old = suspect.rewrite.old;
    return {suspect.kind, suspect.macro, text.place_of(old.start()), old.file->written({old.first, old.end}),
            suspect.intent == Intent::plain ? suspect.rewrite.text : ""};
}

std::vector<std::string> advice_for(const Suspect& suspect) {
    if (suspect.intent == Intent::unclear) {
        return {};
    }
    return {fmt::format("write `{}` for `{}`", suspect.rewrite.text, suspect.rewrite.old.text())};
}

ReleaseSet releases_changed_by(const MacroRewrite& rewrite, Scenarios& scenarios) {
    ReleaseSet changed = scenarios.releases();
    std::erase_if(changed, [&](Release release) {
        return same_branches(scenarios.on(release), *scenarios.replay(release, rewrite));
    });
    return changed;
}

std::optional<MacroRewrite> with_number(const VersionTest& test, long long number, UnitText& text) {
    if (test.literals.size() == 1 && test.literals[0].spelling().starts_with(std::to_string(test.number))) {
        const TokenRef literal = test.literals[0];
        return MacroRewrite{{literal.file, literal.token, literal.token + 1}, std::to_string(number)};
    }
    if (has_parameters(text, test.number_text)) {
        return std::nullopt;
    }
    return MacroRewrite{test.number_text, std::to_string(number)};
}

} // namespace gpucompat
