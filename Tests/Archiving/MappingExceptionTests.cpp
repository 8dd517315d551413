#include "MappingFixtures.h"

#include <carob/Runtime/Hooks.h>

#include <map>

namespace mapping_exception_tests {

using namespace mapping_fixtures;

/// Counts calls into user code, and throws when `remainingCallCount` reaches 0.
struct FailureInjector {
    static void countCall() {
        if (--remainingCallCount == 0)
            throw Error(ErrorCode::invalidArgument, "injected failure");
    }
    static std::string encode(const std::string& text) {
        if (failsWhenWriting)
            countCall();
        return text;
    }
    static std::string decode(const std::string& text) {
        countCall();
        return text;
    }

    static inline int remainingCallCount = 0;
    static inline bool failsWhenWriting = false;
};

class MappedThrowingModel : public Object {
    CAROB_CLASS(MappedThrowingModel, Object)
public:
    MappedThrowingModel() {
        FailureInjector::countCall();
        ++instanceCount;
    }
    ~MappedThrowingModel() { --instanceCount; }

    CAROB_PROPERTY(label, std::string, Converter<FailureInjector>);
    CAROB_PROPERTY(count, int);
    CAROB_PROPERTY(inner, Ref<MappedThrowingModel>);
    CAROB_PROPERTY(list, std::vector<Ref<MappedThrowingModel>>);
    CAROB_PROPERTY(table, std::map<std::string, Ref<MappedThrowingModel>>);

    static inline int instanceCount = 0;
};

const char* const oldText =
    R"({"label":"old","count":1,"inner":{"label":"old","count":1,"list":[],"table":{}},"list":[],"table":{}})";
const char* const newText =
    R"({"count":2,"label":"new","inner":{"count":2,"inner":{"label":"a"}},"list":[{},{"label":"b"}],"table":{"k":{"label":"c"}}})";

/// Runs `work` repeatedly, with an exception from the first call into user code, then from the second, and so
/// on until it succeeds. Returns the number of failed runs.
int failAtEveryCall(FunctionRef<void()> work, FunctionRef<void()> checkAfterFailure) {
    const int instanceCount = MappedThrowingModel::instanceCount;
    for (int call = 1;; ++call) {
        FailureInjector::remainingCallCount = call;
        try {
            work();
            FailureInjector::remainingCallCount = 0;
            return call - 1;
        } catch (const Error& error) {
            EXPECT_EQ(error.message(), "injected failure");
        }
        EXPECT_EQ(MappedThrowingModel::instanceCount, instanceCount) << call;
        checkAfterFailure();
    }
}

TEST(MappingExceptions, ReadingDoesNotLeak) {
    EXPECT_EQ(failAtEveryCall([] { read<MappedThrowingModel>(newText); }, [] {}), 10);
    EXPECT_EQ(
        failAtEveryCall([] { std::ignore = fromObject<MappedThrowingModel>(fromJSON<Id>(newText)); }, [] {}),
        10);
    FailureInjector::remainingCallCount = 7;
    EXPECT_ERROR(invalidArgument, "list[1]: injected", read<MappedThrowingModel>(newText));
}

TEST(MappingExceptions, WritingRecovers) {
    const auto model = fromJSON<MappedThrowingModel>(oldText);
    std::string written;
    FailureInjector::failsWhenWriting = true;
    EXPECT_GE(failAtEveryCall([&] { written = toJSON(model); }, [] {}), 2);
    FailureInjector::failsWhenWriting = false;
    EXPECT_EQ(written, oldText);
}

TEST(MappingExceptions, LenientReadingContinues) {
    for (int call = 2; call <= 10; ++call) {
        FailureInjector::remainingCallCount = call;
        const auto result = fromJSONLenient<MappedThrowingModel>(newText);
        ASSERT_EQ(result.errors.size(), 1U) << call;
        EXPECT_EQ(result.errors[0].message(), "injected failure");
        EXPECT_EQ(result.value->count(), 2);
    }
    EXPECT_EQ(MappedThrowingModel::instanceCount, 0);
}

TEST(MappingExceptions, UpdateRollsBack) {
    const auto model = fromJSON<MappedThrowingModel>(oldText);
    const auto countCall = [](Invocation&) { FailureInjector::countCall(); };
    const Subscription hooks[]{
        hookBefore(model, "setLabel:", countCall), hookAfter(model, "setList:", countCall),
        hookAfter(model->inner(), "setInner:", countCall), hookBefore(model, "setTable:", countCall)};
    EXPECT_EQ(
        failAtEveryCall([&] { updateFromJSON(model, newText); }, [&] { EXPECT_EQ(toJSON(model), oldText); }),
        12);
    EXPECT_EQ(model->table().at("k")->label(), "c");
}

} // namespace mapping_exception_tests
