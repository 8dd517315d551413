#pragma once

#include <cstdlib>
#include <string_view>

namespace carob::detail {

/// Returns the value of the environment variable `name`, which is empty if the variable is unset.
inline std::string_view getEnvironmentVariable(const char* name) noexcept {
    const char* value = std::getenv(name); // NOLINT(concurrency-mt-unsafe)
    return value ? value : "";
}

} // namespace carob::detail
