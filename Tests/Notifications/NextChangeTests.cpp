#include "ObservedModels.h"
#include "Support/Errors.h"

#include <carob/Notifications/NextChange.h>

namespace next_change_tests {

using namespace observed;

Task<> awaitChanges(Weak<Node> node, Lines* received) {
    for (const char* path : {"nmae", "v", "v"}) {
        try {
            Awaitable<Change> next = nextChange(node.lock(), path);
            const Change change = co_await next;
            received->push_back(describe(change.newValue()));
        } catch (const Error& error) {
            received->emplace_back(error.code() == ErrorCode::cancelled ? "cancelled" : "rejected");
        }
    }
}

TEST(NextChange, ReturnsFirstChangeOrThrows) {
    RunLoop loop;
    auto node = make<Node>();
    Lines received;
    const Subscription task = spawn(loop, awaitChanges(node, &received));
    loop.runUntilIdle();
    node->v = 1;
    node->v = 2;
    loop.runUntilIdle();
    node = nullptr;
    loop.runUntilIdle();
    EXPECT_EQ(received, (Lines{"rejected", "1", "cancelled"}));
}

TEST(NextChange, AcceptsOptions) {
    RunLoop loop;
    const auto node = make<Node>(1);
    int received = 0;
    const Subscription task = spawn(loop, [](Ref<Node> observedNode, int& value) -> Task<> {
        const Change change = co_await nextChange(observedNode, "v", {.skipEqual = true});
        value = change.newValue().as<int>();
    }(node, received));
    loop.runUntilIdle();
    node->v = 1;
    node->v = 2;
    loop.runUntilIdle();
    EXPECT_EQ(received, 2);
}

} // namespace next_change_tests
