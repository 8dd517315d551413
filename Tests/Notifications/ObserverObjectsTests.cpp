#include "ObservedModels.h"
#include "Support/Errors.h"

namespace observer_objects_tests {

using namespace observed;

class Listener : public Object {
    CAROB_CLASS_AS(Listener, Object, "ObservedListener")
public:
    CAROB_PROPERTY(v, int);
    CAROB_METHOD(void, observeValueForKeyPath,
                 (const std::string& keyPath, const Id&, const Change& change, const Id& context)) {
        received.push_back(keyPath + " " + describe(change.newValue()) + " " +
                           (context.is<Listener>() ? "self" : describe(context)));
    }
    Lines received;
};

TEST(ObserverObjects, RemovesOnlyMatchingContext) {
    const auto node = make<Node>();
    const auto listener = make<Listener>();
    addObserver(node, listener, "v", {}, "the first, long context");
    addObserver(node, listener, "v", {}, "the second, long context");
    EXPECT_TRUE(removeObserver(node, listener, "v", "the first, long context"));
    EXPECT_FALSE(removeObserver(node, listener, "name"));
    node->v = 1;
    EXPECT_TRUE(removeObserver(node, listener, "v"));
    EXPECT_FALSE(removeObserver(node, listener, "v"));
    node->v = 2;
    EXPECT_EQ(listener->received, Lines{"v 1 the second, long context"});
    EXPECT_ERROR(unrecognizedSelector, "observeValueForKeyPath", addObserver(listener, node, "v"));
}

TEST(ObserverObjects, SelfObserverIsDeallocated) {
    auto listener = make<Listener>();
    const Weak<Listener> weak = listener;
    addObserver(listener, listener, "v", {.initial = true}, listener);
    listener->v = 1;
    EXPECT_EQ(listener->received, (Lines{"v 0 self", "v 1 self"}));
    listener = nullptr;
    EXPECT_TRUE(weak.isExpired());
}

TEST(ObserverObjects, ObserverIsRemovedOnDeallocation) {
    const auto node = make<Node>();
    addObserver(node, make<Listener>(), "child.v");
    EXPECT_EQ(classOf(node), Class::of<Node>());
}

} // namespace observer_objects_tests
