#pragma once

/// \file
/// Checks of the libraries' own invariants. Invalid input is never an assertion failure; it throws an Error.

#include <carob/Runtime/Export.h>

namespace carob::detail {

/// Prints the failed `condition` and its source location to standard error, and aborts.
CAROB_EXPORT [[noreturn]] void failAssertion(const char* condition, const char* file, int line) noexcept;

} // namespace carob::detail

/// Aborts if the condition is false, in builds with the CMake option CAROB_ASSERTIONS. Other builds compile
/// the condition and do not evaluate it.
#ifdef CAROB_ASSERTIONS
#define CAROB_ASSERT(...)                                                                                    \
    ((__VA_ARGS__) ? void() : ::carob::detail::failAssertion(#__VA_ARGS__, __FILE__, __LINE__))
#else
#define CAROB_ASSERT(...) static_cast<void>(false && (__VA_ARGS__))
#endif
