// A message with no method goes through three steps before it is an error.
#include "Topics.h"

#include <carob/carob.h>

#include <print>

namespace tour {

using namespace carob;

class Gardener : public Object {
    CAROB_CLASS(Gardener, Object)
public:
    CAROB_METHOD(std::string, prune, ()) { return "pruned by the gardener"; }
    CAROB_METHOD(int, harvest, (int trees)) { return 40 * trees; }
};

class Estate : public Object {
    CAROB_CLASS(Estate, Object)
public:
    CAROB_PROPERTY(gardener, Ref<Gardener>) = make<Gardener>();

    // 1. Add the method.
    CAROB_CLASS_METHOD(bool, resolveInstanceMethod, (Selector selector)) {
        return selector == "water" &&
               self.addMethod(selector, [](Estate&) { return "watered by a new method"; });
    }

    // 2. Name another receiver.
    CAROB_METHOD(Id, forwardingTargetForSelector, (Selector selector)) {
        return selector == "prune" ? gardener() : nullptr;
    }

    // 3. Take the whole message as an object.
    CAROB_METHOD(void, forwardInvocation, (Invocation & call)) {
        if (call.selector() != "harvest:")
            return forwardInvocation.super(call);
        call.setArgument(0, call.argument<int>(0) + 1);
        call.invokeWithTarget(gardener);
    }
};

void forwarding() {
    const auto estate = make<Estate>();
    std::println("resolved: {}", send<"water", std::string>(estate));
    std::println("redirected: {}", send<"prune", std::string>(estate));
    std::println("rewritten: 2 trees and one more give {} kg", send<"harvest:", int>(estate, 2));
    try {
        send<"watter">(estate);
    } catch (const Error& error) {
        std::println("refused: {}", error.what());
    }
}

} // namespace tour
