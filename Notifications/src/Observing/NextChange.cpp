#include <carob/Notifications/NextChange.h>

#include "PathWatcher.h"

namespace carob {
namespace {

class AwaitingObserver final : public detail::Observer {
public:
    AwaitingObserver(const Resumer<Change>& resume, const ObserveOptions& options)
        : Observer(detail::computeChangeFlags(options)), resume_(resume), options_(options) {}

    void receive(const detail::ChangeEvent& event) override {
        hasFired_.store(true);
        const Change change(event, options_.oldValue, options_.newValue);
        (*resume_)(Change(change));
    }

private:
    void destroyClosure() noexcept override {
        if (!hasFired_.load())
            resume_->fail(std::make_exception_ptr(
                Error(ErrorCode::cancelled, "the object was deallocated before the key changed")));
        resume_.reset();
    }

    std::optional<Resumer<Change>> resume_;
    ObserveOptions options_;
    std::atomic<bool> hasFired_{false};
};

ObserveOptions toObserveOptions(const NextChangeOptions& options) {
    return {options.oldValue, options.newValue, options.initial, options.prior, options.skipEqual};
}

} // namespace

Awaitable<Change> nextChange(Receiver object, std::string_view keyPath, NextChangeOptions options) {
    const ObserveOptions all = toObserveOptions(options);
    (void)detail::requireInstance(object, "observe");
    const auto start = [weak = Weak<Id>(Id(object)), path = std::string(keyPath),
                        all](const Resumer<Change>& resume) {
        const Id retained = weak.lock();
        if (retained.isNil())
            throw Error(ErrorCode::cancelled, "the object was deallocated before the key changed");
        // Validate the path first. Otherwise the discarded observer would report an invalid path as a
        // deallocation.
        observe(retained, path, [](const Change&) {}).cancel();
        return detail::observePath(retained, path, detail::NewObserver(new AwaitingObserver(resume, all)),
                                   all);
    };
    return Awaitable<Change>(start);
}

AsyncSequence<Change> observeChanges(Receiver object, std::string_view keyPath, NextChangeOptions options,
                                     const BufferOptions& buffer) {
    const auto subscribe = [&](const AsyncSequence<Change>::Producer& producer) {
        return observe(object, keyPath, producer, toObserveOptions(options));
    };
    return AsyncSequence<Change>(subscribe, buffer);
}

} // namespace carob
