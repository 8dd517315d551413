#include "MappingFixtures.h"

#include <carob/Runtime/Hooks.h>

#include <map>

namespace updating_tests {

using namespace mapping_fixtures;

class MappedAccount : public Object {
    CAROB_CLASS(MappedAccount, Object)
public:
    CAROB_PROPERTY(id, int, ReadOnly, Required) = 1;
    CAROB_PROPERTY(name, std::string);
    CAROB_PROPERTY(age, int);
    CAROB_PROPERTY(spot, MappedPosition);
    CAROB_PROPERTY(school, Ref<MappedSchool>);
    CAROB_PROPERTY(past, std::vector<Ref<MappedSchool>>);
    CAROB_PROPERTY(rest, std::map<std::string, Id>, CatchAll);
};

class Updating : public testing::Test {
protected:
    Updating() {
        for (const char* setter : {"setName:", "setAge:", "setSpot:", "setSchool:", "setPast:", "setRest:"})
            hooks.push_back(hookAfter(account, setter,
                                      [this, setter](Invocation&) { calledSetters.emplace_back(setter); }));
        hooks.push_back(hookAfter(
            account->school(), "setCity:", [this](Invocation&) { calledSetters.emplace_back("setCity:"); }));
    }

    const char* text =
        R"({"id":7,"name":"a","age":1,"spot":{"x":1,"floorNumber":2},"school":{"name":"s"},"past":[{"name":"p"}],"x":1})";
    Ref<MappedAccount> account = fromJSON<MappedAccount>(text);
    std::vector<std::string> calledSetters;
    std::vector<Subscription> hooks;
};

TEST_F(Updating, SetsOnlyChangedProperties) {
    updateFromJSON(account, text);
    updateFromDictionary(account, toDictionary(account));
    EXPECT_THAT(calledSetters, ElementsAre());
    updateFromJSON(account, R"({"name":"a","age":2,"spot":{"x":5},"school":{"city":"c"},"past":[],"y":2})");
    EXPECT_THAT(calledSetters, ElementsAre("setAge:", "setSpot:", "setCity:", "setPast:", "setRest:"));
    EXPECT_EQ(toJSON(account), R"({"id":7,"name":"a","age":2,"spot":{"x":5,"floorNumber":2},)"
                               R"("school":{"name":"s","city":"c"},"past":[],"x":1,"y":2})");
}

TEST_F(Updating, DistinguishesOneFromTrue) {
    updateFromJSON(account, R"({"x":true})");
    EXPECT_THAT(calledSetters, ElementsAre("setRest:"));
    EXPECT_THAT(toJSON(account), testing::EndsWith(R"("x":true})"));
}

TEST_F(Updating, ChangesNothingOnAnError) {
    EXPECT_ERROR(typeMismatch, "age",
                 updateFromJSON(account, R"({"name":"b","school":{"city":"c"},"age":"x"})"));
    EXPECT_ERROR(syntax, "text follows", updateFromJSON(account, R"({"name":"b"} x)"));
    EXPECT_ERROR(readOnly, "id: ", updateFromDictionary(account, {{"name", "b"}, {"id", 8}}));
    EXPECT_ERROR(nilValue, "", updateFromJSON(Id(), "{}"));
    EXPECT_THAT(calledSetters, ElementsAre());
    EXPECT_EQ(toJSON(account), text);
}

TEST_F(Updating, RollsBackWhenSetterThrows) {
    const Subscription rejectingHook =
        hookBefore(account, "setAge:", [](Invocation&) { throw Error(ErrorCode::validation, "no"); });
    EXPECT_ERROR(validation, "no", updateFromJSON(account, R"({"name":"b","age":2})"));
    EXPECT_EQ(toJSON(account), text);
}

class MappedDrawing : public Object {
    CAROB_CLASS(MappedDrawing, Object)
public:
    CAROB_PROPERTY(shape, Ref<MappedShape>) = make<MappedShape>();
};

TEST_F(Updating, ReplacesNestedModelOnClassChange) {
    const auto drawing = make<MappedDrawing>();
    const std::string manyTokens = toJSON(std::vector<int>(5000));
    updateFromJSON(drawing, R"({"shape":{"unknown":)" + manyTokens + R"(,"type":"circle"}})");
    const Ref<MappedShape> circle = drawing->shape();
    updateFromJSON(drawing, R"({"shape":{"radius":3}})");
    EXPECT_EQ(drawing->shape(), circle);
    EXPECT_EQ(toJSON(circle), R"({"type":"circle","radius":3})");
    EXPECT_ERROR(typeMismatch, "cannot change the class",
                 updateFromJSON(make<MappedShape>(), R"({"type":"circle"})"));
}

TEST_F(Updating, RollbackDistinguishesOneFromTrue) {
    const Subscription throwingHook =
        hookAfter(account, "setRest:", [](Invocation&) { throw std::runtime_error("no"); });
    EXPECT_THROW(updateFromJSON(account, R"({"x":true})"), std::runtime_error);
    EXPECT_EQ(toJSON(account), text);
}

} // namespace updating_tests
