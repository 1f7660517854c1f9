#pragma once

#include <exception>
#include <string>
#include <string_view>
#include <utility>

namespace gpucompat::probe {

enum class Status {
    pass,        ///< It ran, and the values are right.
    fail,        ///< It should work here, and does not.
    unsupported, ///< The device, driver or toolkit does not offer it.
    skipped,     ///< It could not be tried, so nothing is known.
};

constexpr std::string_view name_of(Status status) {
    constexpr std::string_view names[] = {"pass", "fail", "unsupported", "skipped"};
    return names[static_cast<int>(status)];
}

struct Outcome {
    Status status = Status::skipped;
    std::string message;
    std::string error = {}; ///< The vendor's name for the error, if a call returned one.
    std::string advice = {};
};

/// Ends a probe early with its outcome.
class Stop : public std::exception {
public:
    explicit Stop(Outcome result) : outcome(std::move(result)) {}
    const char* what() const noexcept override { return outcome.message.c_str(); }

    Outcome outcome;
};

} // namespace gpucompat::probe
