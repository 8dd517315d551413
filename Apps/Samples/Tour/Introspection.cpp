// A declaration is all that the runtime needs to list a class's ivars, methods and protocols.
#include "Topics.h"

#include <carob/carob.h>

#include <print>

namespace tour {

using namespace carob;

using Edible =
    DeclareProtocol<"Edible", RequiredMethod<"energyFor:", double(int)>, OptionalMethod<"peel", void()>>;

class Pod : public Object {
    CAROB_CLASS(Pod, Object, Adopts<Edible>)
public:
    CAROB_PROPERTY(seeds, int) = 12;
    CAROB_PROPERTY(origins, std::vector<std::string>, ReadOnly);
    CAROB_METHOD(double, energyFor, (int grams)) { return 2.25 * grams; }
};

void introspection() {
    const Class cls = Class::of<Pod>();
    for (const Member& ivar : cls.ivars())
        std::println("ivar {} at {}: {}{}", ivar.name, ivar.offset, ivar.type->name(),
                     ivar.isReadOnly ? ", read-only" : "");
    for (const MethodInfo& method : cls.methods())
        std::println("method {} {}", method.selector.name(), method.signature.encoding());
    std::println("conforms to Edible: {}", cls.conformsTo(Protocol::of<Edible>()));
    std::println("sent by name: {}", make<Pod>()->performSelector("energyFor:", 100).as<double>());
}

} // namespace tour
