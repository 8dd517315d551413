#pragma once

#include <filesystem>
#include <iterator>

namespace carob::test {

/// Returns the number of descriptors that this process has open.
inline std::ptrdiff_t countOpenDescriptors() {
    return std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
}

} // namespace carob::test
