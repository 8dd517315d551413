// A class's load runs before main, so it can exchange methods before their first use.
#include "Topics.h"

#include <carob/carob.h>

#include <print>

namespace tour {

using namespace carob;

class Mill : public Object {
    CAROB_CLASS(Mill, Object)
    CAROB_LOAD() { Class::of<Mill>().exchangeMethods("grind", "grindAndSift"); }

public:
    CAROB_METHOD(std::string, grind, ()) { return "flour"; }

    // After the exchange, this send reaches the original.
    CAROB_METHOD(std::string, grindAndSift, ()) { return "sifted " + grindAndSift(); }
};

void swizzling() {
    std::println("grind gives {}", make<Mill>()->grind());
}

} // namespace tour
