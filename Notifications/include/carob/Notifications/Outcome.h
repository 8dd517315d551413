#pragma once

/// \file
/// A result or an exception.

#include <exception>
#include <optional>
#include <type_traits>
#include <utility>

namespace carob {

/// The result of a function, or the exception that it threw.
template <class T> class Outcome {
public:
    /// Runs `work`, and stores its result or its exception.
    template <class F> void capture(F&& work) noexcept {
        try {
            if constexpr (std::is_void_v<T>)
                std::forward<F>(work)();
            else
                value_.emplace(std::forward<F>(work)());
        } catch (...) {
            error_ = std::current_exception();
        }
    }

    template <class... V> void succeed(V&&... value) { value_.emplace(std::forward<V>(value)...); }
    void fail(std::exception_ptr error) noexcept { error_ = std::move(error); }

    /// Null if the work succeeded.
    [[nodiscard]] const std::exception_ptr& error() const noexcept { return error_; }

    /// Moves the value out, or rethrows the stored exception.
    T take() {
        if (error_)
            std::rethrow_exception(error_);
        if constexpr (!std::is_void_v<T>)
            return std::move(value_).value();
    }

private:
    std::optional<std::conditional_t<std::is_void_v<T>, bool, T>> value_;
    std::exception_ptr error_;
};

} // namespace carob
