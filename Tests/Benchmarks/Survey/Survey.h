#pragma once

/// \file
/// The survey times a feature beside a peer, at several sizes and on two threads. `survey.py` runs it.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>

namespace survey {

/// Runs the workload once and returns a checksum of its results. The checksum must be the same for Carob and
/// the peer, and for every run.
using Job = std::function<std::uint64_t()>;

/// Builds a job's input outside the timed region. Each thread prepares its own job.
using Prepare = std::function<Job(std::size_t items)>;

/// The constructor registers the benchmarks, so define each Workload at namespace scope.
struct Workload {
    /// `peerName` is a library, or "plain" for C++ written by hand. `largest` is a power of ten.
    Workload(const std::string& name, const Prepare& carob, const std::string& peerName, const Prepare& peer,
             std::size_t largest = 1'000'000);
};

} // namespace survey
