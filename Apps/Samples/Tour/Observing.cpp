// Observing moves one object to a run-time subclass that overrides its setter, and back.
#include "Topics.h"

#include <carob/carob.h>

#include <print>

namespace tour {

using namespace carob;

class Orchard : public Object {
    CAROB_CLASS(Orchard, Object)
public:
    CAROB_PROPERTY(trees, int);
};

static void showRealClass(const char* when, const Ref<Orchard>& orchard) {
    std::print("{}: it says {}, and is {} with", when, orchard->className(), classOf(orchard).name());
    for (const MethodInfo& method : classOf(orchard).methods())
        std::print(" {}", method.selector.name());
    std::println();
}

void observing() {
    const auto orchard = make<Orchard>();
    showRealClass("before", orchard);
    Subscription subscription = observe(orchard, &Orchard::trees, [](int before, int after) {
        std::println("trees: {} -> {}", before, after);
    });
    showRealClass("observed", orchard);
    orchard->trees = 30;
    subscription.cancel();
    showRealClass("after", orchard);
}

} // namespace tour
