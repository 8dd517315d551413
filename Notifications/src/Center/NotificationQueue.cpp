#include <carob/Notifications/NotificationQueue.h>

#include <carob/Runtime/Error.h>
#include <carob/Runtime/detail/Mutex.h>

#include <format>
#include <list>
#include <unordered_map>

namespace carob {

/// The functions return the notifications that they remove, because destroying one can run user code, which
/// must not happen under the mutex.
class [[gnu::visibility("hidden")]] NotificationQueue::State : public std::enable_shared_from_this<State> {
public:
    using Removed = std::vector<Notification>;

    State(const NotificationCenter& target, const RunLoopRef& runLoop) : center(target), loop(runLoop) {}

    const NotificationCenter center;
    const RunLoopRef loop;
    detail::Mutex mutex;
    bool isClosed CAROB_GUARDED_BY(mutex) = false;

    [[nodiscard]] std::size_t size() const noexcept CAROB_REQUIRES(mutex) {
        return queued_[0].size() + queued_[1].size();
    }

    void schedule(PostingStyle style) CAROB_REQUIRES(mutex) {
        bool& isScheduled = isScheduled_[style == PostingStyle::soon];
        if (isScheduled && !loop.isClosed())
            return;
        Job job = [weak = weak_from_this(), style] {
            if (const auto self = weak.lock())
                self->flush(style);
        };
        style == PostingStyle::soon ? loop.post(std::move(job)) : loop.postWhenIdle(std::move(job));
        isScheduled = true;
    }

    void add(const Notification& notification, PostingStyle style) CAROB_REQUIRES(mutex) {
        if (size() >= loop.queueLimit())
            throw Error(ErrorCode::limitExceeded,
                        std::format("the notification queue is at its limit of {}", loop.queueLimit()));
        Entries& entries = queued_[style == PostingStyle::soon];
        const auto entry = entries.insert(entries.end(), Entry{notification, &entries, ++lastSerial_});
        for (const Coalescing coalescing : indexedKinds)
            if (indexes_[slotOf(coalescing)])
                addToIndex(entry, coalescing);
    }

    void removeMatching(const Notification& like, Coalescing coalescing, Removed& removed)
        CAROB_REQUIRES(mutex) {
        if (coalescing == Coalescing::none)
            return;
        Index& index = getIndex(coalescing);
        const auto found = index.find(CoalescingKey(like, coalescing));
        // Removing the last entry of a group destroys the group.
        for (std::size_t left = found == index.end() ? 0 : found->second.size(); left != 0; --left)
            removed.push_back(take(found->second.front()));
    }

private:
    static constexpr Coalescing indexedKinds[]{Coalescing::onName, Coalescing::onSender,
                                               Coalescing::onNameAndSender};

    /// The fields that notifications must share to be coalesced.
    struct CoalescingKey {
        CoalescingKey(const Notification& notification, Coalescing coalescing)
            : name(coalescing == Coalescing::onSender ? std::string_view() : notification.name()),
              sender(coalescing == Coalescing::onName ? 0 : notification.senderWord()) {}
        bool operator==(const CoalescingKey&) const = default;

        std::string name;
        detail::Word sender;
    };
    struct CoalescingKeyHash {
        std::size_t operator()(const CoalescingKey& key) const {
            return detail::hashCombine(detail::hashBytes(key.name), key.sender);
        }
    };

    struct Entry;
    using Entries = std::list<Entry>;
    using Group = std::list<Entries::iterator>;
    using Index = std::unordered_map<CoalescingKey, Group, CoalescingKeyHash>;

    struct Entry {
        struct Membership {
            Index::value_type* group = nullptr;
            Group::iterator position;
        };

        Notification notification;
        Entries* owner;
        std::uint64_t serial;
        Membership memberships[std::size(indexedKinds)]{};
    };

    static std::size_t slotOf(Coalescing coalescing) noexcept {
        return static_cast<std::size_t>(coalescing) - 1;
    }

    /// Returns the index for `coalescing`. It is built on first use, because most queues use only one kind.
    Index& getIndex(Coalescing coalescing) CAROB_REQUIRES(mutex) {
        std::unique_ptr<Index>& index = indexes_[slotOf(coalescing)];
        if (!index) {
            index = std::make_unique<Index>();
            for (Entries& entries : queued_)
                for (auto entry = entries.begin(); entry != entries.end(); ++entry)
                    addToIndex(entry, coalescing);
        }
        return *index;
    }

    void addToIndex(Entries::iterator entry, Coalescing coalescing) CAROB_REQUIRES(mutex) {
        auto& group =
            *indexes_[slotOf(coalescing)]->try_emplace(CoalescingKey(entry->notification, coalescing)).first;
        entry->memberships[slotOf(coalescing)] = {&group, group.second.insert(group.second.end(), entry)};
    }

    Notification take(Entries::iterator entry) CAROB_REQUIRES(mutex) {
        for (std::size_t slot = 0; slot < std::size(indexes_); ++slot) {
            if (const auto [group, position] = entry->memberships[slot]; group) {
                group->second.erase(position);
                if (group->second.empty())
                    indexes_[slot]->erase(indexes_[slot]->find(group->first));
            }
        }
        Notification notification = entry->notification;
        entry->owner->erase(entry);
        return notification;
    }

    /// Posts the notifications that were queued before the call. Those that handlers queue are posted on a
    /// later turn.
    void flush(PostingStyle style) {
        detail::MutexLock guard(mutex);
        isScheduled_[style == PostingStyle::soon] = false;
        Entries& entries = queued_[style == PostingStyle::soon];
        for (const std::uint64_t last = lastSerial_; !isClosed; guard.lock()) {
            if (entries.empty() || entries.front().serial > last)
                return;
            const Notification notification = take(entries.begin());
            guard.unlock();
            loop.reportingErrors([&] { center.post(notification); });
        }
    }

    Entries queued_[2] CAROB_GUARDED_BY(mutex); // When idle, and soon.
    std::unique_ptr<Index> indexes_[std::size(indexedKinds)] CAROB_GUARDED_BY(mutex);
    std::uint64_t lastSerial_ CAROB_GUARDED_BY(mutex) = 0;
    bool isScheduled_[2] CAROB_GUARDED_BY(mutex){};
};

NotificationQueue::NotificationQueue(const NotificationCenter& center, const RunLoopRef& loop)
    : state_(std::make_shared<State>(center, loop)) {}

NotificationQueue::~NotificationQueue() {
    const detail::MutexLock guard(state_->mutex);
    state_->isClosed = true;
}

NotificationQueue& NotificationQueue::defaultQueue() {
    // Each queue belongs to its loop's closing callback. This list only finds it.
    struct QueueNode {
        NotificationQueue queue;
        QueueNode* next;
    };
    constinit thread_local QueueNode* newest = nullptr;
    const RunLoop& loop = RunLoop::current();
    for (QueueNode* existing = newest; existing; existing = existing->next)
        if (existing->queue.state_->loop == loop)
            return existing->queue;
    auto created = std::unique_ptr<QueueNode>(new QueueNode{NotificationQueue(), newest});
    QueueNode* const added = created.get();
    loop.onClose([owned = std::move(created)] {
            QueueNode** link = &newest;
            while (*link != owned.get())
                link = &(*link)->next;
            *link = owned->next;
        })
        .detach();
    newest = added;
    return added->queue;
}

void NotificationQueue::enqueue(const Notification& notification, PostingStyle style,
                                Coalescing coalescing) const {
    if (style == PostingStyle::now) {
        const NotificationCenter center = state_->center;
        dequeueMatching(notification, coalescing);
        return center.post(notification);
    }
    const Notification owned(notification); // NOLINT(performance-*): copying runs user code.
    State::Removed removed;
    const detail::MutexLock guard(state_->mutex);
    state_->schedule(style);
    state_->removeMatching(owned, coalescing, removed);
    state_->add(owned, style);
}

std::size_t NotificationQueue::dequeueMatching(const Notification& notification,
                                               Coalescing coalescing) const {
    State::Removed removed;
    const detail::MutexLock guard(state_->mutex);
    state_->removeMatching(notification, coalescing, removed);
    return removed.size();
}

std::size_t NotificationQueue::size() const {
    const detail::MutexLock guard(state_->mutex);
    return state_->size();
}

} // namespace carob
