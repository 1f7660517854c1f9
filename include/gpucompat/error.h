#pragma once

#include <stdexcept>

namespace gpucompat {

/// Bad input, or a failure of the tool. The message says what was found, what was needed and what to do.
class Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

} // namespace gpucompat
