#include <carob/Kit.h>
#include <carob/carob.h>

#include <gtest/gtest.h>

#include <memory>

namespace move_only_handler_tests {

using namespace carob;

class Lamp : public Object {
    CAROB_CLASS_AS(Lamp, Object, "MoveOnlyLamp")
public:
    CAROB_PROPERTY(level, int);
    CAROB_METHOD(void, flash, ()) {}
};

TEST(Handlers, AcceptMoveOnlyCaptures) {
    int calls = 0;
    const auto handler = [&] {
        return [&calls, step = std::make_unique<int>(1)](auto&&...) { calls += *step; };
    };
    const auto lamp = make<Lamp>();
    const NotificationCenter center;
    UndoManager undoManager;
    const Subscription observing = observe(lamp, "level", handler());
    const Subscription listening = center.addObserver("Lit", handler());
    const Subscription hooked = hookBefore(lamp, "flash", handler());
    undoManager.registerUndo(handler());

    lamp->level = 1;
    center.post("Lit");
    send<"flash">(lamp);
    undoManager.undo();
    EXPECT_EQ(calls, 4);
}

} // namespace move_only_handler_tests
