// The runtime counts live objects on request, and finds the cycle that keeps them.
#include "Topics.h"

#include <carob/carob.h>

#include <print>

namespace tour {

using namespace carob;

class Branch : public Object {
    CAROB_CLASS(Branch, Object)
public:
    CAROB_PROPERTY(twigs, std::vector<Ref<Branch>>);
    CAROB_PROPERTY(parent, Ref<Branch>); // The mistake: this should be Weak.
};

void leaks() {
    setInstanceCountingEnabled(true);
    const auto trunk = make<Branch>();
    trunk->twigs.append(make<Branch>());
    trunk->twigs()[0]->parent = trunk;
    setInstanceCountingEnabled(false);

    for (const InstanceCount& live : liveInstanceCounts())
        std::println("alive: {} {}", live.count, live.cls.name());
    std::println("cycle: {}", findRetainCycle(trunk).value_or("none"));
    trunk->twigs = {};
}

} // namespace tour
