// Hooks run around a method for as long as their subscriptions last.
#include "Topics.h"

#include <carob/carob.h>

#include <print>

namespace tour {

using namespace carob;

class Stall : public Object {
    CAROB_CLASS(Stall, Object)
public:
    CAROB_METHOD(int, priceOf, (int kilos)) { return 10 * kilos; }
};

void hooks() {
    const auto stall = make<Stall>();
    Subscription discount = hookInstead(stall, "priceOf:", [](Invocation& call) {
        call.proceed();
        call.setResult(call.result<int>() - 5);
    });
    std::println("with the hook: {}; at another stall: {}", stall->priceOf(3), make<Stall>()->priceOf(3));
    discount.cancel();

    const Subscription trace =
        traceMessages(stall, [](std::string_view line) { std::println("traced {}", line); });
    std::println("without the hook: {}", stall->priceOf(3));
}

} // namespace tour
