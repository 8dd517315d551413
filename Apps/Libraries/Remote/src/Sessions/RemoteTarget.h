#pragma once

#include "ExportedObject.h"
#include "Frames/EncodedValue.h"

#include <carob/Remote/detail/RemoteHandle.h>

#include <mutex>

namespace carob::detail {

/// What a RemoteObject refers to: a server's named object, a peer's object that was passed by reference, or
/// a local object. Thread-safe.
struct RemoteTarget : std::enable_shared_from_this<RemoteTarget> {
    RemoteTarget() = default;
    RemoteTarget(const RemoteTarget&) = delete;
    RemoteTarget& operator=(const RemoteTarget&) = delete;

    /// Releases a peer's object.
    ~RemoteTarget();

    /// Returns the target to which messages go. For a local object, that is a proxy on a session which is
    /// connected to itself, so that local and remote calls behave alike.
    [[nodiscard]] const RemoteTarget& getMessageTarget() const;

    std::shared_ptr<RemoteSession> session; ///< Null for a local object.
    std::string name;
    std::uint64_t referenceId = 0; ///< 0 unless the object was received by reference.
    std::uint64_t generation = 0;  ///< The session's generation in which `referenceId` is valid.
    std::shared_ptr<const ExportedObject> local;

private:
    mutable std::once_flag loopbackOnce_;
    mutable std::shared_ptr<const RemoteTarget> loopbackProxy_;
};

/// A frame that any thread can build. The session assigns its ID and the IDs of its references.
struct OutgoingFrame : FrameWriter {
    struct Reference {
        std::size_t offset;
        std::shared_ptr<const RemoteTarget> target;
    };

    using FrameWriter::FrameWriter;

    /// Writes the receiver of a request, and the protocol that the sender expects of it.
    void writeTarget(const RemoteTarget& target, std::string_view protocolName);

    /// Errors: those of archive().
    void writeValue(const RemoteValueType& type, const void* value);

    std::vector<Reference> references;
    std::shared_ptr<const RemoteTarget> receiverProxy; ///< Keeps a release from overtaking a queued frame.
    bool needsBoundServer = false;
};

/// A call from this side. The session's loop finishes it, and any thread may wait for it.
struct PendingRemoteCall {
    /// Publishes `result`, or `failure` if it is not null, and resumes the waiting task.
    void finish(std::exception_ptr failure);

    RemoteValueType resultType{};
    std::string_view selector; ///< Points to a constant, or is empty.
    bool expectsJSON = false;  ///< The result is JSON text in a `std::string`.
    std::chrono::nanoseconds timeout{};
    std::chrono::steady_clock::time_point deadline;
    std::uint64_t id = 0; ///< Accessed on the session's loop only.

    AnyValue result;
    std::exception_ptr error;
    std::atomic<bool> isFinished{false};
    Mutex mutex;
    std::optional<Resumer<void>> waiter CAROB_GUARDED_BY(mutex);
};

} // namespace carob::detail
