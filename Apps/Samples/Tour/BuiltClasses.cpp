// A class that is created at run time works like a declared one.
#include "Topics.h"

#include <carob/carob.h>

#include <print>

namespace tour {

using namespace carob;

void builtClasses() {
    const Class cls = ClassBuilder("Basket", Class::of<Object>())
                          .addProperty<int>("pods")
                          .addMethod("isFull", [](Object& self) { return send<"pods", int>(self) >= 10; })
                          .registerClass();
    {
        const Ref<Object> basket = cls.instantiate().as<Object>();
        basket->setValueForKey("pods", 12);
        std::println("{} is full: {}", basket->description(), send<"isFull", bool>(basket));
    }
    disposeClass(cls);
    std::println("found after it is disposed of: {}", !Class::find("Basket").isNil());
}

} // namespace tour
