#pragma once

#include <carob/Distributed/DistributedNotificationCenter.h>
#include <carob/Runtime/Error.h>

#include <nats/nats.h>

namespace carob::detail {

template <class T, void (*Destroy)(T*)> struct NatsDestroyer {
    void operator()(T* object) const noexcept { Destroy(object); }
};
template <class T, void (*Destroy)(T*)> using NatsPointer = std::unique_ptr<T, NatsDestroyer<T, Destroy>>;

[[nodiscard]] ErrorCode toErrorCode(natsStatus status) noexcept;

/// A validated server URL and a center's options, translated for nats.c.
class NatsOptions {
public:
    /// Errors: invalidArgument for a URL without a host or with an unknown scheme; io for an unreadable file.
    NatsOptions(std::string_view url, const DistributedOptions& options);

    [[nodiscard]] natsOptions* getNative() const noexcept { return native_.get(); }

    /// Unless `status` is NATS_OK, throws `cannot <action> <URL without credentials>: <cause>`.
    void checkStatus(natsStatus status, std::string_view action) const;

private:
    std::string server_; ///< The URL without its credentials.
    NatsPointer<natsOptions, natsOptions_Destroy> native_;
};

} // namespace carob::detail
