// With zombies on, a message through a dangling pointer is an error that reports where the object was freed.
#include "Topics.h"

#include <carob/carob.h>

#include <print>

namespace tour {

using namespace carob;

class Leaf : public Object {
    CAROB_CLASS(Leaf, Object)
};

void zombies() {
    setZombiesEnabled(true);
    const Instance* dangling = make<Leaf>().get();
    setZombiesEnabled(false);
    try {
        send<"rustle">(dangling);
    } catch (const Error& error) {
        std::println("{}", error.what());
    }
}

} // namespace tour
