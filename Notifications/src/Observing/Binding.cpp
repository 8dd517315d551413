#include <carob/Notifications/Binding.h>

#include "ObjectObservation.h"

#include <carob/Foundation/detail/CachedKeyPath.h>
#include <carob/Runtime/Weak.h>

namespace carob {
namespace {

/// The number of a binding's own writes that are in progress, and the number at which it ignores changes.
struct BindingDepth {
    int current = 0;
    int limit = 1;
};

/// One direction of a binding.
class BindingObserver final : public detail::Observer {
public:
    BindingObserver(Receiver target, std::string_view path, ValueTransform transform,
                    std::shared_ptr<BindingDepth> depth)
        : Observer(detail::needsNewValue | detail::needsNewCollection), target_(Id(target)), path_(path),
          transform_(std::move(transform)), depth_(std::move(depth)) {
        (void)extras();
    }

    /// A binding has no options to apply.
    void route(const detail::ChangeEvent& event, detail::ChangeTransaction*) override { receive(event); }

    void receive(const detail::ChangeEvent& event) override {
        const Id target = target_.lock();
        if (target.isNil() || depth_->current >= depth_->limit)
            return;
        ++depth_->current;
        const auto decrement = [](BindingDepth* depth) { --depth->current; };
        const std::unique_ptr<BindingDepth, decltype(decrement)> leave(depth_.get());
        Instance& root = *detail::toInstance(target.word());
        if (!transform_)
            return path_.setValueIfDifferent(root, *event.type, event.newValue);
        setTransformedValue(root, event);
    }

private:
    [[gnu::noinline]] void setTransformedValue(Instance& root, const detail::ChangeEvent& event) const {
        const Id value = transform_(detail::box(*event.type, event.newValue));
        path_.setValueIfDifferent(root, typeOf<Id>(), &value);
    }

    void destroyClosure() noexcept override { transform_ = nullptr; }

    Weak<Id> target_;
    detail::CachedKeyPath path_;
    ValueTransform transform_;
    std::shared_ptr<BindingDepth> depth_;
};

struct BindingDirection {
    Subscription subscription;
    detail::Observer* observer;
};

BindingDirection bindDirection(Receiver target, std::string_view targetPath, Receiver source,
                               std::string_view sourcePath, ValueTransform transform,
                               std::shared_ptr<BindingDepth> depth, bool setsNow) {
    Instance& targetInstance = detail::requireInstance(target, "bind");
    auto* observer = new BindingObserver(target, targetPath, std::move(transform), std::move(depth));
    Subscription subscription =
        detail::observePath(source, sourcePath, detail::NewObserver(observer), {.initial = setsNow});
    if (!subscription.isActive())
        return {};
    observer->cancelOnDeallocation(targetInstance);
    return {std::move(subscription), observer};
}

} // namespace

Subscription bindOneWay(Receiver target, std::string_view targetPath, Receiver source,
                        std::string_view sourcePath, ValueTransform transform) {
    return bindDirection(target, targetPath, source, sourcePath, std::move(transform),
                         std::make_shared<BindingDepth>(), true)
        .subscription;
}

Subscription bindTwoWay(Receiver target, std::string_view targetPath, Receiver source,
                        std::string_view sourcePath, ValueTransform toTarget, ValueTransform toSource) {
    const auto depth = std::make_shared<BindingDepth>(BindingDepth{0, toTarget || toSource ? 1 : 2});
    // NOLINTNEXTLINE(readability-suspicious-call-argument): this is the reverse direction.
    BindingDirection back =
        bindDirection(source, sourcePath, target, targetPath, std::move(toSource), depth, false);
    BindingDirection forward =
        bindDirection(target, targetPath, source, sourcePath, std::move(toTarget), depth, true);
    if (forward.observer)
        forward.observer->adopt(std::move(back.subscription));
    return std::move(forward.subscription);
}

} // namespace carob
