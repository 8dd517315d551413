#pragma once

#include <fstream>
#include <string>

namespace survey {

/// Returns a size in kilobytes from /proc/self/status, such as `VmHWM:`.
inline double statusKilobytes(std::string_view label) {
    std::ifstream status("/proc/self/status");
    for (std::string word; status >> word && word != label;) {
    }
    double kilobytes = 0;
    status >> kilobytes;
    return kilobytes;
}

} // namespace survey
