#pragma once

/// \file
/// Adapts a function that only reads its input to a workload.

#include "Survey.h"

#include <memory>

namespace survey {

/// Builds an `Input` from the count of items, untimed, and then times `work` on it.
template <class Input, class Work> Prepare on(Work work) {
    return [work](std::size_t items) -> Job {
        return [work, input = std::make_shared<const Input>(items)] {
            return static_cast<std::uint64_t>(work(*input));
        };
    };
}

} // namespace survey
