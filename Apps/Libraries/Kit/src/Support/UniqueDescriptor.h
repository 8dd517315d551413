#pragma once

#include <utility>

#include <fcntl.h>
#include <unistd.h>

namespace carob::detail {

/// Owns a descriptor, or holds -1.
class UniqueDescriptor {
public:
    UniqueDescriptor() noexcept = default;

    /// Moves a descriptor below 3 to a higher number, where it cannot collide with a standard descriptor.
    explicit UniqueDescriptor(int descriptor) noexcept : descriptor_(descriptor) {
        if (descriptor < 0 || descriptor > STDERR_FILENO)
            return;
        descriptor_ = ::fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
        ::close(descriptor);
    }

    UniqueDescriptor(UniqueDescriptor&& other) noexcept : descriptor_(other.release()) {}
    UniqueDescriptor& operator=(UniqueDescriptor other) noexcept {
        std::swap(descriptor_, other.descriptor_);
        return *this;
    }
    ~UniqueDescriptor() {
        if (descriptor_ >= 0)
            ::close(descriptor_);
    }

    [[nodiscard]] int get() const noexcept { return descriptor_; }
    int release() noexcept { return std::exchange(descriptor_, -1); }

private:
    int descriptor_ = -1;
};

} // namespace carob::detail
