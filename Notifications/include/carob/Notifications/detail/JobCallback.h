#pragma once

/// \file
/// A CallbackList entry that owns a Job.

#include <carob/Notifications/Job.h>
#include <carob/Runtime/detail/CallbackList.h>

namespace carob::detail {

/// A callback whose closure is one job.
class JobCallback : public Callback {
public:
    explicit JobCallback(Job callable) noexcept : job(std::move(callable)) {}
    Job job;

protected:
    void destroyClosure() noexcept override { job = {}; }
};

} // namespace carob::detail
