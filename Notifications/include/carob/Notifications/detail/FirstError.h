#pragma once

/// \file
/// Collects the exceptions that the callbacks of one delivery throw.

#include <carob/Runtime/Export.h>

#include <exception>

namespace carob::detail {

/// Passes an error that no caller can receive to the error handler of this thread's loop, or else to the
/// process-wide handler.
CAROB_EXPORT void reportUnclaimedError(const std::exception_ptr& error) noexcept;

/// Lets a delivery continue after a callback throws, and rethrows the first exception to the sender.
class FirstError {
public:
    /// Call it in a `catch` block. Every exception after the first goes to reportUnclaimedError().
    CAROB_EXPORT void keepCurrent() noexcept;

    void rethrowIfAny() const {
        if (error_) [[unlikely]]
            std::rethrow_exception(error_);
    }

private:
    std::exception_ptr error_;
};

} // namespace carob::detail
