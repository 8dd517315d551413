// A category adds to a class that you do not own. Its properties are associated objects.
#include "Topics.h"

#include <carob/carob.h>

#include <print>

namespace tour {

using namespace carob;

CAROB_CATEGORY(Object, Labels) {
    category.addProperty<std::string>("gardenLabel", "unlabelled");
}

CAROB_CATEGORY(String, Shouting) {
    category.addMethod("shout", [](const String& self) { return std::string(self.utf8()) + "!"; });
}

void associations() {
    const auto object = make<Object>();
    std::println("before: {}", send<"gardenLabel", std::string>(object));
    object->setValueForKey("gardenLabel", "north row");
    std::println("after: {}", send<"gardenLabel", std::string>(object));
    std::println("a method added to String: {}", send<"shout", std::string>(String("ripe")));

    static const AssociationKey neighbourKey;
    setAssociatedObject(object, neighbourKey, make<Object>(), AssociationPolicy::weak);
    std::println("a weak association is nil once its value has gone: {}",
                 associatedObject(object, neighbourKey).isNil());
}

} // namespace tour
