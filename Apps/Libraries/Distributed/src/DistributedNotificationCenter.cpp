#include <carob/Distributed/DistributedNotificationCenter.h>

#include <carob/Archiving/KeyedArchiver.h>
#include <carob/Foundation/String.h>
#include <carob/Foundation/detail/ASCII.h>
#include <carob/Runtime/Error.h>

#include "NatsConnection.h"

#include <algorithm>
#include <format>
#include <map>

namespace carob {
namespace {

constexpr std::size_t maxSubjectPartLength = 255;

bool isLiteralInSubject(char c) noexcept {
    return detail::isASCIIAlphanumeric(c) || c == '_' || c == '-';
}

const DistributedOptions& validatePrefix(const DistributedOptions& options) {
    const std::string& prefix = options.subjectPrefix;
    if (prefix.size() > maxSubjectPartLength || ("." + prefix + ".").contains("..") ||
        !std::ranges::all_of(prefix, [](char c) { return c == '.' || isLiteralInSubject(c); }))
        throw Error(
            ErrorCode::invalidArgument,
            std::format(
                "the subject prefix '{}' must be up to {} letters, digits, '_' and '-', in parts that "
                "dots separate",
                prefix, maxSubjectPartLength));
    return options;
}

/// Reports errors on `loop`, and drops them while its queue is full.
detail::NatsConnection::ErrorReporter createErrorReporter(const RunLoopRef& loop) {
    return [loop](const std::exception_ptr& error) {
        if (!loop.tryPost([error] { std::rethrow_exception(error); }) && loop.isClosed())
            loop.reportError(error);
    };
}

} // namespace

/// Each filter in use is a topic: a NATS subscription and a local center that delivers to the observers. A
/// topic without observers is removed at its next message, or when the number of topics has doubled.
class [[gnu::visibility("hidden")]] DistributedNotificationCenter::State
    : public std::enable_shared_from_this<State> {
public:
    State(const std::string& url, const DistributedOptions& given)
        : options(validatePrefix(given)),
          connection(detail::NatsConnection::connect(url, options, createErrorReporter(RunLoop::current()))) {
    }

    const DistributedOptions options;
    const std::shared_ptr<detail::NatsConnection> connection;

    [[nodiscard]] std::string subjectFor(std::string_view name) const {
        std::string part;
        for (const char c : name.substr(0, maxSubjectPartLength))
            part += isLiteralInSubject(c) ? std::string(1, c)
                                          : std::format("%{:02X}", static_cast<unsigned char>(c));
        return options.subjectPrefix + '.' + (name.empty() ? "*" : part.substr(0, maxSubjectPartLength));
    }

    void checkSize(std::size_t size) const {
        if (size > options.maxPayload)
            throw Error(ErrorCode::limitExceeded,
                        std::format("a payload of {} bytes exceeds maxPayload, which is {}", size,
                                    options.maxPayload));
    }

    Subscription observe(std::string_view name, std::string_view sender,
                         FunctionRef<Subscription(const NotificationCenter&)> add) {
        const std::shared_ptr<Topic> topic = findOrCreateTopic(Filter(name, sender));
        Subscription subscription = add(topic->observers);
        if (!topic->isKnownToServer) {
            connection->flushIfConnected();
            topic->isKnownToServer = true;
        }
        return subscription;
    }

    std::vector<NotificationCenter> findMatchingCenters(std::string_view name, std::string_view sender) {
        std::vector<NotificationCenter> centers;
        const detail::MutexLock guard(mutex_);
        for (const auto& [filter, topic] : topics_)
            if ((name.empty() || filter.first == name) && (sender.empty() || filter.second == sender))
                centers.push_back(topic->observers);
        return centers;
    }

private:
    using Filter = std::pair<std::string, std::string>; // A name and a sender.

    struct Topic {
        NotificationCenter observers;
        std::shared_ptr<detail::NatsSubscription> subscription;
        std::atomic<bool> isKnownToServer{false};
    };

    /// Call it with `mutex_` locked. A thread that is about to add an observer holds a second reference.
    static bool isUnused(const std::shared_ptr<Topic>& topic) {
        return topic.use_count() == 1 && topic->observers.observerCount() == 0;
    }

    std::shared_ptr<Topic> findOrCreateTopic(const Filter& filter) {
        const detail::MutexLock guard(mutex_);
        if (const auto found = topics_.find(filter); found != topics_.end())
            return found->second;
        if (topics_.size() > 2 * topicsAfterSweep_) {
            std::erase_if(topics_, [](const auto& entry) { return isUnused(entry.second); });
            topicsAfterSweep_ = topics_.size();
        }
        auto topic = std::make_shared<Topic>();
        topic->subscription = connection->subscribe(
            subjectFor(filter.first), [weak = weak_from_this(), filter](const detail::NatsMessage& message) {
                if (const auto self = weak.lock())
                    self->receive(filter, message.subject, message.payload);
            });
        return topics_[filter] = std::move(topic);
    }

    void receive(const Filter& filter, std::string_view subject, std::string_view payload) {
        detail::MutexLock guard(mutex_);
        const auto found = topics_.find(filter);
        if (found == topics_.end())
            return;
        if (isUnused(found->second)) {
            topics_.erase(found);
            return;
        }
        const NotificationCenter observers = found->second->observers;
        guard.unlock();
        const Notification notification = decode(subject, payload);
        const Id sender = notification.sender();
        if (filter.second.empty() || (!sender.isNil() && sender.as<std::string>() == filter.second))
            observers.post(notification);
    }

    [[nodiscard]] Notification decode(std::string_view subject, std::string_view payload) const try {
        checkSize(payload.size());
        const Limits limits{.maxDecompressedSize = options.maxPayload, .maxExpandedSize = options.maxPayload};
        KeyedUnarchiver unarchiver(Data(payload),
                                   {.allowedClasses = options.allowedClasses, .limits = limits});
        const auto name = unarchiver.decode<std::string>("name");
        if (name.empty() || subjectFor(name) != subject)
            throw Error(ErrorCode::validation, "the payload is for another subject", {.keyPath = "name"});
        const Id sender = unarchiver.contains("sender") ? Id(unarchiver.decode<String>("sender")) : Id();
        return Notification(name, sender, unarchiver.decode<Dictionary>("userInfo"));
    } catch (Error& error) {
        error.setFile(subject);
        throw;
    }

    detail::Mutex mutex_;
    std::map<Filter, std::shared_ptr<Topic>> topics_ CAROB_GUARDED_BY(mutex_);
    std::size_t topicsAfterSweep_ CAROB_GUARDED_BY(mutex_) = 0;
};

DistributedNotificationCenter::DistributedNotificationCenter(const std::string& url,
                                                             const DistributedOptions& options)
    : state_(std::make_shared<State>(url, options)) {}

Subscription DistributedNotificationCenter::addObserver(std::string_view name, std::string_view sender,
                                                        Handler handler, const Delivery& delivery) const {
    return state_->observe(name, sender, [&](const NotificationCenter& local) {
        return local.addObserver(name, std::move(handler), delivery);
    });
}

Subscription DistributedNotificationCenter::addObserver(Receiver target, Selector selector,
                                                        std::string_view name, std::string_view sender,
                                                        const Delivery& delivery) const {
    return state_->observe(name, sender, [&](const NotificationCenter& local) {
        return local.addObserver(target, selector, name, nullptr, delivery);
    });
}

void DistributedNotificationCenter::removeObserver(Receiver target, std::string_view name,
                                                   std::string_view sender) const {
    for (const NotificationCenter& local : state_->findMatchingCenters(name, sender))
        local.removeObserver(target);
}

void DistributedNotificationCenter::post(std::string_view name, std::string_view sender,
                                         const Dictionary& userInfo) const {
    if (name.empty())
        detail::throwEmptyNotificationName();
    KeyedArchiver archiver;
    archiver.encode("name", std::string(name));
    if (!sender.empty())
        archiver.encode("sender", std::string(sender));
    archiver.encode("userInfo", userInfo);
    const Data payload = archiver.finish();
    state_->checkSize(payload.size());
    state_->connection->publish(subjectFor(name), payload.view());
}

void DistributedNotificationCenter::flush() const {
    state_->connection->flush();
}

bool DistributedNotificationCenter::isConnected() const noexcept {
    return state_->connection->isConnected();
}

std::string DistributedNotificationCenter::subjectFor(std::string_view name) const {
    return state_->subjectFor(name);
}

const std::shared_ptr<detail::NatsConnection>& DistributedNotificationCenter::getConnection() const noexcept {
    return state_->connection;
}

} // namespace carob
