#include "InotifyInstance.h"

#include <carob/Runtime/Error.h>
#include <carob/Runtime/detail/Mutex.h>

#include <ranges>
#include <system_error>

namespace carob::detail {

InotifyInstance::Watch::Watch(InotifyInstance& instance, const std::string& path, std::uint32_t mask,
                              Handler handler)
    : instance_(instance) {
    const int watchDescriptor = ::inotify_add_watch(instance.descriptor_, path.c_str(), mask | IN_MASK_ADD);
    if (watchDescriptor < 0)
        errorNumber_ = errno;
    else
        entry_ = instance.handlers_.emplace(watchDescriptor, std::move(handler));
}

InotifyInstance::Watch::~Watch() {
    if (errorNumber_ != 0)
        return;
    const int watchDescriptor = entry_->first;
    instance_.handlers_.erase(entry_);
    // A forked child shares the watches with its parent, and is never on the loop's thread.
    if (!instance_.handlers_.contains(watchDescriptor) && instance_.loop_.isOnThisThread())
        ::inotify_rm_watch(instance_.descriptor_, watchDescriptor);
}

std::shared_ptr<InotifyInstance> InotifyInstance::acquire(const RunLoopRef& loop,
                                                          const std::string& reportedPath) {
    struct Registry {
        Mutex mutex;
        std::vector<std::pair<RunLoopRef, std::weak_ptr<InotifyInstance>>> instances CAROB_GUARDED_BY(mutex);
    };
    static Registry& registry = *new Registry; // Watchers with static storage may outlive any destructor.
    const MutexLock lock(registry.mutex);
    std::erase_if(registry.instances, [](const auto& entry) { return entry.second.expired(); });
    for (const auto& [owner, instance] : registry.instances)
        if (owner == loop)
            return instance.lock();

    const int descriptor = ::inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    const int errorNumber = descriptor < 0 ? errno : ENOMEM;
    auto instance = descriptor < 0 ? nullptr : std::make_shared<InotifyInstance>(loop, descriptor);
    if (!instance || !instance->startPolling())
        throw Error(ErrorCode::io, "cannot watch: " + std::generic_category().message(errorNumber),
                    {.file = reportedPath});
    registry.instances.emplace_back(loop, instance);
    return instance;
}

InotifyInstance::~InotifyInstance() {
    pollHandle_.reset();
    ::close(descriptor_);
}

bool InotifyInstance::startPolling() {
    uv_loop_t* uvLoop = loop_.uvLoop();
    pollHandle_ =
        makeHandle(this, [&](uv_any_handle& any) { return uv_poll_init(uvLoop, &any.poll, descriptor_); });
    onLoopClose_ = loop_.onClose([this] { pollHandle_.reset(); });
    const auto onReadable = [](uv_poll_t* handle, int, int) {
        static_cast<InotifyInstance*>(handle->data)->readEvents();
    };
    return pollHandle_ && uv_poll_start(&pollHandle_->poll, UV_READABLE, onReadable) == 0;
}

/// Reads one buffer, so that a stream of events cannot starve the loop.
void InotifyInstance::readEvents() {
    alignas(inotify_event) char buffer[32'768];
    const ssize_t size = ::read(descriptor_, buffer, sizeof buffer);
    for (const char* next = buffer; next < buffer + std::max<ssize_t>(size, 0);) {
        const auto& event = *reinterpret_cast<const inotify_event*>(next);
        next += sizeof event + event.len;
        const auto [first, last] = event.mask & IN_Q_OVERFLOW ? std::pair(handlers_.begin(), handlers_.end())
                                                              : handlers_.equal_range(event.wd);
        for (const auto& [watchDescriptor, handler] : std::ranges::subrange(first, last))
            handler(event.mask, event.len != 0 ? event.name : "");
    }
}

} // namespace carob::detail
