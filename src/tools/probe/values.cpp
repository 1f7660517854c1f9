#include "tools/probe/values.h"

#include "tools/probe/outcome.h"

#include <algorithm>
#include <cmath>

namespace gpucompat::probe {

Values seeds() {
    Values values = {};
    for (unsigned i = 0; i < value_count; ++i) {
        values[i] = (i * 37 + 11) % 251;
    }
    return values;
}

Values after_affine(std::initializer_list<unsigned> factors) {
    Values values = seeds();
    for (const unsigned factor : factors) {
        for (unsigned i = 0; i < value_count; ++i) {
            values[i] = values[i] * factor + i;
        }
    }
    return values;
}

unsigned rounded(unsigned value, int bits) {
    int exponent = 0;
    const double fraction = std::frexp(value, &exponent);
    return static_cast<unsigned>(std::ldexp(std::nearbyint(std::ldexp(fraction, bits)), exponent - bits));
}

void expect_values(const Values& actual, const Values& expected) {
    const auto [got, wanted] = std::ranges::mismatch(actual, expected);
    if (got != actual.end()) {
        throw Stop({Status::fail,
                    "the result is wrong: value " + std::to_string(got - actual.begin()) + " is " +
                        std::to_string(*got) + " instead of " + std::to_string(*wanted),
                    "", "Do not rely on this feature here. Try another driver or toolkit, and test the GPU's memory."});
    }
}

} // namespace gpucompat::probe
