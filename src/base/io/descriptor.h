#pragma once

#include <cerrno>
#include <string>
#include <string_view>
#include <utility>

#include <unistd.h>

namespace gpucompat {

/// Owns a file descriptor.
class Descriptor {
public:
    Descriptor() = default;
    explicit Descriptor(int number) : number_(number) {}
    Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
    Descriptor& operator=(Descriptor&& other) noexcept {
        std::swap(number_, other.number_);
        return *this;
    }
    ~Descriptor() {
        if (number_ >= 0) {
            ::close(number_);
        }
    }

    int get() const { return number_; }

    /// Appends what one read gives, and returns its size: 0 at the end, negative on failure.
    ssize_t read_into(std::string& text) const {
        char buffer[65536];
        const ssize_t count = TEMP_FAILURE_RETRY(::read(number_, buffer, sizeof buffer));
        text.append(buffer, count > 0 ? static_cast<std::size_t>(count) : 0);
        return count;
    }

    /// False on failure, with the cause in errno.
    bool write_all(std::string_view text) const {
        while (!text.empty()) {
            const ssize_t count = TEMP_FAILURE_RETRY(::write(number_, text.data(), text.size()));
            if (count < 0) {
                return false;
            }
            text.remove_prefix(static_cast<std::size_t>(count));
        }
        return true;
    }

private:
    int number_ = -1;
};

} // namespace gpucompat
