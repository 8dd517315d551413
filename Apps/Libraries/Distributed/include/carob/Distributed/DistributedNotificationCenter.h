#pragma once

/// \file
/// A notification center that spans processes.

#include <carob/Archiving/KeyedUnarchiver.h>
#include <carob/Notifications/NotificationCenter.h>

namespace carob {

namespace detail {
class NatsConnection;
}

/// How a center logs in, and what it accepts.
struct DistributedOptions {
    /// Centers with the same prefix receive each other's posts. It is the start of every subject: letters,
    /// digits, `_` and
    /// `-`, in parts that dots separate.
    std::string subjectPrefix = "carob";

    std::string user = {};
    std::string password = {};
    std::string token = {};
    std::string credentialsFile = {}; ///< A NATS `.creds` file.

    /// Rejects a server without TLS. A `tls://` URL or any of the files below does so too.
    bool requiresTLS = false;
    std::string caFile = {};          ///< Authorities to trust, in PEM, besides the system's.
    std::string certificateFile = {}; ///< With `keyFile`, the client's own certificate.
    std::string keyFile = {};

    /// The maximum size in bytes of an archive that is sent or decoded. The server has a limit of its own.
    std::size_t maxPayload = 1'048'576;

    /// Classes that user info may hold, besides Foundation's values. Any other arrives as an ArchivedObject.
    std::vector<Class> allowedClasses = {};

    bool receivesOwnPosts = true;

    /// The delay between attempts to reconnect. The attempts continue indefinitely, also after a rejected
    /// login.
    std::chrono::milliseconds reconnectDelay{250};

    /// The timeout of connecting, of a stalled write and of flush().
    std::chrono::milliseconds timeout{5000};
};

/// NotificationCenter's interface across processes and machines, through a NATS server.
///
/// Delivery is at most once: an observer never receives posts that were sent while it was disconnected. One
/// center's posts arrive in order. A sender is a string, matched by value; an empty sender means no sender in
/// a post and any sender in a filter.
///
/// Ownership: copies refer to the same connection. The last one closes it and cancels its observers.
/// Threads: every member is safe from any thread. Observers are called on the loop of the thread that adds
/// them, unless `delivery` says otherwise; immediate ones run on the connection's thread. Errors: a payload
/// that is rejected or dropped, and errors from the server, go to the error handler of the loop of the thread
/// that created the center.
class CAROB_EXPORT DistributedNotificationCenter {
public:
    using Handler = NotificationCenter::Handler;

    /// Connects to a server such as `nats://127.0.0.1:4222`, and waits for its answer.
    /// Errors: io if it cannot be reached, is not trusted, or rejects the credentials; invalidArgument unless
    /// the URL has a host and its scheme, if any, is `nats` or `tls`.
    explicit DistributedNotificationCenter(const std::string& url, const DistributedOptions& options = {});
    DistributedNotificationCenter(const DistributedNotificationCenter&) noexcept = default;
    DistributedNotificationCenter& operator=(const DistributedNotificationCenter&) noexcept = default;
    ~DistributedNotificationCenter() = default;

    /// While connected, the server knows of the observer by the time this returns. `name` may be anyName.
    Subscription addObserver(std::string_view name, Handler handler,
                             const Delivery& delivery = Delivery::onThisThread()) const {
        return addObserver(name, "", std::move(handler), delivery);
    }
    Subscription addObserver(std::string_view name, std::string_view sender, Handler handler,
                             const Delivery& delivery = Delivery::onThisThread()) const;
    Subscription addObserver(Receiver target, Selector selector, std::string_view name,
                             std::string_view sender = "",
                             const Delivery& delivery = Delivery::onThisThread()) const;
    void removeObserver(Receiver target, std::string_view name = anyName, std::string_view sender = "") const;

    /// Sends a keyed archive with the keys `name`, `sender` and `userInfo`. While disconnected, up to 8 MiB
    /// are queued. Errors: limitExceeded past that or for an oversized payload; invalidArgument for an empty
    /// name; those of archive().
    void post(std::string_view name, std::string_view sender = "", const Dictionary& userInfo = {}) const;

    /// Waits until the server has everything posted so far. Errors: io.
    void flush() const;

    [[nodiscard]] bool isConnected() const noexcept;

    /// The prefix, a dot, and the name with every byte but letters, digits, `_` and `-` as `%XX`, cut at 255
    /// bytes.
    [[nodiscard]] std::string subjectFor(std::string_view name) const;

    /// \cond
    [[nodiscard]] const std::shared_ptr<detail::NatsConnection>& getConnection() const noexcept;
    /// \endcond

private:
    class State;
    std::shared_ptr<State> state_;
};

} // namespace carob
