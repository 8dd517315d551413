// A class is an object too. Its class is its metaclass, which holds the class methods.
#include "Topics.h"

#include <carob/carob.h>

#include <format>
#include <print>

namespace tour {

using namespace carob;

class Tree : public Object {
    CAROB_CLASS(Tree, Object)
public:
    CAROB_CLASS_METHOD(std::string, kingdom, ()) { return std::string(self.name()) + " is a plant"; }
};

void metaclasses() {
    const Id tree = Class::named("Tree").instantiate();
    const Class cls = classOf(tree);
    const Class meta = classOf(cls);
    const Class rootMeta = classOf(meta);
    const auto label = [](Class one) {
        return std::format("{} {}", one.isMetaclass() ? "metaclass" : "class", one.name());
    };
    std::println("a tree is a {}, which is a {}, which is a {}", label(cls), label(meta), label(rootMeta));
    std::println("that is its own class, {}, and its superclass is {}", label(classOf(rootMeta)),
                 label(rootMeta.superclass()));
    std::println("a message to the class: {}", send<"kingdom", std::string>(cls));
}

} // namespace tour
