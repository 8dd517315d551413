#include "Support/Errors.h"

#include <carob/Runtime.h>

#include <gmock/gmock.h>

#include <algorithm>
#include <filesystem>
#include <format>
#include <map>
#include <memory>
#include <ranges>
#include <sstream>
#include <unordered_set>

using namespace carob;
using testing::ElementsAre;

namespace {

/// Is move-only and has no default constructor, like a Task.
struct MoveOnlyTicket {
    explicit MoveOnlyTicket(int number) : number(std::make_unique<int>(number)) {}
    std::unique_ptr<int> number;
};

class InterfaceModel : public Root {
    CAROB_CLASS(InterfaceModel, Root)
public:
    CAROB_PROPERTY(zoom, double) = 1.5;
    CAROB_PROPERTY(name, std::string) = "Li";
    CAROB_PROPERTY(ids, std::vector<int>) = { 3, 1, 2 };
    CAROB_PROPERTY(scores, std::map<std::string, int>);
    CAROB_PROPERTY(nickname, std::optional<std::string>);
    CAROB_PROPERTY(parent, Ref<InterfaceModel>);
    CAROB_PROPERTY(sharedIds, std::vector<int>, Atomic) = { 4, 5 };
    CAROB_COMPUTED(squares, std::vector<int>) { return {1, 4, 9}; }
    CAROB_COMPUTED(root, Ref<InterfaceModel>) { return parent(); }

    CAROB_METHOD(MoveOnlyTicket, issueTicket, (int number)) { return MoveOnlyTicket(number); }
    CAROB_METHOD(std::string, greet, (const std::string& other) const) { return "Hi, " + other; }
};

class InterfaceMock : public InterfaceModel {
    CAROB_CLASS(InterfaceMock, InterfaceModel)
public:
    CAROB_METHOD(std::string, greet, (std::string_view other) const, override) { return std::string(other); }
    CAROB_METHOD(void, setZoom, (double value), override) { zoom.store(2 * value); }
    CAROB_METHOD_AS(bool, canPerform, "respondsToSelector:", (Selector) const, override) { return true; }
    CAROB_CLASS_METHOD(bool, resolveClassMethod, (Selector), override) { return false; }
};

static_assert(std::ranges::contiguous_range<decltype(InterfaceModel::ids)>);
static_assert(std::ranges::input_range<decltype(InterfaceModel::squares)>);
static_assert(!std::ranges::range<decltype(InterfaceModel::zoom)>);
static_assert(sizeof(InterfaceModel::zoom) == sizeof(double));

TEST(TypedInterface, PropertyFormatsWithItsValuesSpecification) {
    const auto model = make<InterfaceModel>();
    EXPECT_EQ(std::format("{:.2f} {:>4} {:?}", model->zoom, model->name, model->name), "1.50   Li \"Li\"");
    EXPECT_EQ(std::format("{::02} {} {:n}", model->ids, model->sharedIds, model->squares),
              "[03, 01, 02] [4, 5] 1, 4, 9");
    EXPECT_EQ(std::format("{:{}.{}f}", model->zoom, 6, 1), "   1.5");
}

TEST(TypedInterface, StringPropertyConcatenatesStreamsAndNamesAFile) {
    const auto model = make<InterfaceModel>();
    std::ostringstream stream;
    stream << model->name << model->zoom << "<" + model->name + ">" << model->name + model->name;
    EXPECT_EQ(stream.str(), "Li1.5<Li>LiLi");
    const auto getFileName = [](const std::filesystem::path& path) { return path.filename(); };
    EXPECT_EQ(getFileName(model->name), "Li");
    EXPECT_EQ(std::filesystem::path(model->name), "Li");
    EXPECT_EQ(std::string(model->name), "Li");
}

TEST(TypedInterface, PropertyTestsAsACondition) {
    const auto model = make<InterfaceModel>();
    EXPECT_FALSE(model->parent || model->nickname || model->root);
    model->parent = make<InterfaceModel>();
    model->nickname = "";
    EXPECT_TRUE(model->parent && model->nickname && model->root);
    EXPECT_EQ(model->nickname->size(), 0U);
    EXPECT_EQ(*model->nickname, "");
    EXPECT_EQ(model->root->name(), "Li");
}

TEST(TypedInterface, PropertyIsARange) {
    const auto model = make<InterfaceModel>();
    model->scores.insert("a", 7);
    EXPECT_EQ(std::ranges::max(model->ids), 3);
    EXPECT_EQ(std::ranges::size(model->ids), 3U);
    EXPECT_THAT(model->scores | std::views::values | std::ranges::to<std::vector>(), ElementsAre(7));
    EXPECT_THAT(model->squares | std::views::drop(1) | std::ranges::to<std::vector>(), ElementsAre(4, 9));
}

TEST(TypedInterface, AtomicPropertyIteratesOneSnapshot) {
    const auto model = make<InterfaceModel>();
    std::vector<int> visited;
    for (const int id : model->sharedIds) {
        model->sharedIds = {};
        visited.push_back(id);
    }
    EXPECT_THAT(visited, ElementsAre(4, 5));
}

TEST(TypedInterface, InsertAllChecksItsIndex) {
    const auto model = make<InterfaceModel>();
    model->ids.insertAll(1, {8, 9});
    EXPECT_ERROR(outOfRange, "index 6", model->ids.insertAll(6, {0}));
    EXPECT_THAT(model->ids(), ElementsAre(3, 8, 9, 1, 2));
}

TEST(TypedInterface, TryAsReturnsTheValueOrTheError) {
    const Id object = make<InterfaceModel>();
    EXPECT_EQ(object.tryAs<InterfaceModel>().value()->name(), "Li");
    EXPECT_EQ(object.tryAs<InterfaceMock>().error().code(), ErrorCode::typeMismatch);
    EXPECT_EQ(object.tryAs<Id>()->word(), object.word());
}

TEST(TypedInterface, WeakHashSurvivesDeallocation) {
    auto model = make<InterfaceModel>();
    const Weak<InterfaceModel> weak = model;
    const std::unordered_set<Weak<InterfaceModel>> references{weak, model};
    model = nullptr;
    EXPECT_EQ(references.size(), 1U);
    EXPECT_TRUE(references.contains(weak));
}

TEST(TypedInterface, CheckedOverridesAreDispatched) {
    const Ref<InterfaceModel> model = make<InterfaceMock>();
    model->zoom = 2;
    EXPECT_EQ(model->zoom(), 4);
    EXPECT_EQ(model->greet("Wang"), "Wang");
    EXPECT_TRUE(model->respondsToSelector("anything"));
}

TEST(TypedInterface, HooksSupplyAndReplaceAMoveOnlyResult) {
    const auto model = make<InterfaceModel>();
    const Subscription instead = hookInstead(model, "issueTicket:", [](Invocation& call) {
        call.setResult(MoveOnlyTicket(call.argument<int>(0) + 10));
    });
    EXPECT_EQ(*model->issueTicket(1).number, 11);
    const Subscription after = hookAfter(model, "issueTicket:", [](Invocation& call) {
        auto ticket = call.takeResult<MoveOnlyTicket>();
        EXPECT_FALSE(call.hasResult());
        *ticket.number *= 2;
        call.setResult(std::move(ticket));
    });
    EXPECT_EQ(*model->issueTicket(1).number, 22);
}

TEST(TypedInterface, TakeResultKeepsTheResultOnATypeMismatch) {
    Invocation call = Invocation::of<MoveOnlyTicket>("issueTicket:", 5);
    call.invokeWithTarget(make<InterfaceModel>());
    EXPECT_ERROR(typeMismatch, "to int", (void)call.takeResult<int>());
    EXPECT_ERROR(typeMismatch, "cannot convert int", call.setResult(1));
    EXPECT_EQ(*call.takeResult<MoveOnlyTicket>().number, 5);
    EXPECT_ERROR(invalidState, "no result", (void)call.takeResult<MoveOnlyTicket>());
}

} // namespace
