#include <carob/Notifications/Progress.h>

#include "Support/Errors.h"

#include <thread>

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

namespace progressTests {

using namespace carob;
using namespace std::chrono_literals;

TEST(Progress, ChildrenContributeTheirWeights) {
    const auto root = make<Progress>(10);
    std::vector<double> fractions;
    const Subscription observer =
        observe(root, &Progress::fractionCompleted, [&](double fraction) { fractions.push_back(fraction); });
    const auto download = root->makeChild(2, 8);
    const auto part = download->makeChild(100, 2);
    const auto unknown = root->makeChild(0, 2);
    part->advance(50);
    EXPECT_EQ(root->completedUnitCount(), 0);
    part->completedUnitCount = 100;
    EXPECT_EQ(root->completedUnitCount(), 8);
    part->totalUnitCount = 200;
    EXPECT_EQ(root->completedUnitCount(), 0);
    part->finish();
    unknown->advance(5);
    EXPECT_TRUE(unknown->isIndeterminate());
    unknown->finish();
    EXPECT_TRUE(root->isFinished());
    EXPECT_THAT(fractions, testing::ElementsAre(0.4, 0.8, 0.4, 0.8, 1.0));
}

TEST(Progress, RejectsInvalidTreesAndCounts) {
    const auto root = make<Progress>(1);
    const auto child = root->makeChild(1, 1);
    EXPECT_ERROR(cycle, "descendant", child->addChild(root, 1));
    EXPECT_ERROR(invalidState, "already has a parent", make<Progress>()->addChild(child, 1));
    EXPECT_ERROR(invalidArgument, "is -1", root->makeChild(1, -1));
    EXPECT_ERROR(invalidArgument, "is -2", root->advance(-2));
    EXPECT_ERROR(nilValue, "nil", root->addChild(nullptr, 1));
}

TEST(Progress, CancellationReachesDescendantsOnly) {
    const auto root = make<Progress>(2);
    const auto child = root->makeChild(1, 1);
    const auto leaf = child->makeChild(1, 1);
    int callCount = 0;
    const Subscription handler = leaf->onCancel([&] { ++callCount; });
    const Subscription observer = observe(leaf, &Progress::isCancelled, [&] { ++callCount; });
    child->cancel();
    child->cancel();
    EXPECT_EQ(callCount, 2);
    EXPECT_TRUE(leaf->stopToken().stop_requested());
    EXPECT_FALSE(root->isCancelled());
    EXPECT_TRUE(child->makeChild(1, 0)->isCancelled());
    leaf->onCancel([&] { ++callCount; }).detach();
    EXPECT_EQ(callCount, 3);
}

TEST(Progress, ConcurrentChangesAreObservedInOrder) {
    const auto root = make<Progress>(4);
    double lastFraction = 0;
    const Subscription observer =
        observe(root, &Progress::fractionCompleted, [&](double oldValue, double newValue) {
            EXPECT_EQ(oldValue, std::exchange(lastFraction, newValue));
        });
    {
        std::vector<std::jthread> threads;
        for (int index = 0; index < 4; ++index)
            threads.emplace_back([child = root->makeChild(500, 1)] {
                for (int step = 0; step < 500; ++step)
                    child->advance();
            });
    }
    EXPECT_EQ(lastFraction, 1.0);
    EXPECT_EQ(root->completedUnitCount(), 4);
}

TEST(ProgressBar, FormatsLines) {
    const std::pair<ProgressStatus, std::string_view> cases[]{
        {{"Reading"}, "3 s  Reading"},
        {{"a\x1b[2J\n", 7}, "3 s  7  a\\u001b[2J\\n"},
        {{"Copying", 4, 10}, "3 s  [########------------]  40%  4/10  Copying"},
        {{"Copying", 12, 10}, "3 s  [####################] 100%  12/10  Copying"},
        {{"Copying", 0, 1, 0.29}, "3 s  [#####---------------]  29%  0/1  Copying"},
    };
    for (const auto& [status, expected] : cases)
        EXPECT_EQ(ProgressBar::formatLine(status, 3s), expected);
}

TEST(ProgressBar, DrawsAndClearsOnTerminal) {
    const char* terminalType = std::getenv("TERM");
    if (terminalType && std::string_view(terminalType) == "dumb")
        ::unsetenv("TERM");
    const int controller = ::posix_openpt(O_RDWR | O_NOCTTY);
    ASSERT_EQ(::unlockpt(controller), 0);
    const int terminal = ::open(::ptsname(controller), O_RDWR | O_NOCTTY);
    const auto readUntil = [&](std::string_view suffix) {
        std::string output;
        pollfd request{controller, POLLIN, 0};
        for (char byte = 0; !output.ends_with(suffix) && ::poll(&request, 1, 30'000) == 1 &&
                            ::read(controller, &byte, 1) == 1;)
            output += byte;
        return output.ends_with(suffix);
    };
    {
        const auto progress = make<Progress>(4, "Indexing");
        progress->advance();
        const ProgressBar bar = showProgressBar(progress, {.delay = 0ms, .fileDescriptor = terminal});
        EXPECT_TRUE(readUntil("25%  1/4  Indexing\x1b[?7h"));
    }
    EXPECT_TRUE(readUntil("\r\x1b[K"));
    ::close(terminal);
    ::close(controller);
}

} // namespace progressTests
