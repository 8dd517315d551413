// Classes, methods and properties that are created at run time work in every layer above the runtime.
#include "Support/Errors.h"

#include <carob/carob.h>

namespace across_layers_tests {

using namespace carob;
using testing::ElementsAre;

TEST(AcrossLayers, KeyUsesReplacedAccessors) {
    const Class cls =
        ClassBuilder("BuiltGauge", Class::of<Object>()).addProperty<int, Dynamic>("level", 1).registerClass();
    const Ref<Object> gauge = cls.instantiate().as<Object>();
    gauge->setValueForKey("level", 2);
    EXPECT_EQ(gauge->valueForKey("level").as<int>(), 2);

    int given = 0;
    cls.replaceMethod("level", [](Object&) { return 7; });
    cls.replaceMethod("setLevel:", [&given](Object&, int level) { given = level; });
    gauge->setValueForKey("level", 3);
    EXPECT_EQ(given, 3);
    EXPECT_EQ(gauge->valueForKey("level").as<int>(), 7);
}

TEST(AcrossLayers, BuiltClassWorksInEveryLayer) {
    const Class cls = ClassBuilder("BuiltNote", Class::of<Object>())
                          .addProperty<std::string>("title", "untitled")
                          .addProperty<std::vector<int>>("pages")
                          .addProperty<bool, Transient>("isOpen")
                          .addIvar<int>("revision", 3)
                          .registerClass();
    const Ref<Object> note = cls.instantiate().as<Object>();
    std::vector<std::string> received;
    const Subscription subscription = observe(note, "title", [&](const Change& change) {
        received.push_back(change.newValue().as<std::string>());
    });
    note->setValueForKey("title", "first");
    send<"setTitle:">(note, "second");
    note->setValueForKey("pages", Array{1, 2});
    note->setValueForKey("isOpen", true);
    EXPECT_THAT(received, ElementsAre("first", "second"));

    const Id back = unarchive<Id>(archive(note), {.allowedClasses = {cls}});
    EXPECT_EQ(classOf(back), cls);
    EXPECT_EQ(toJSON(back), R"({"title":"second","pages":[1,2],"revision":3})");
    EXPECT_FALSE(valueForKey(back, "isOpen").as<bool>());
}

class Extensible : public Object {
    CAROB_CLASS(Extensible, Object)
public:
    CAROB_PROPERTY(description, std::string);
    CAROB_PROPERTY(hash, std::string);
    CAROB_PROPERTY(items, MutableArray, Copy);
    CAROB_PROPERTY(anything, Id, Copy);
    CAROB_METHOD(long, total, (const std::vector<long>& numbers)) { return numbers.at(0) + numbers.at(1); }
};

CAROB_CATEGORY(Extensible, Ratings) {
    category.addProperty<int>("rating");
}

CAROB_CATEGORY(String, Doubling) {
    category.addMethod(
        "doubled", [](const String& self) { return std::string(self.utf8()) + std::string(self.utf8()); });
}

TEST(AcrossLayers, CategoryPropertyIsObservable) {
    const auto object = make<Extensible>();
    std::vector<int> received;
    const Subscription subscription = observe(object, "rating", [&](const Change& change) {
        received.insert(received.end(), {change.oldValue().as<int>(), change.newValue().as<int>()});
    });
    object->setValueForKey("rating", 4);
    EXPECT_THAT(received, ElementsAre(0, 4));
}

TEST(AcrossLayers, CategoryAppliesToImmediateAndHeapStrings) {
    EXPECT_EQ((send<"doubled", String>(String("ab"))), "abab");
    EXPECT_EQ((send<"doubled", std::string>(String(std::string(30, 'a')))), std::string(60, 'a'));
}

TEST(AcrossLayers, PropertyDoesNotOverrideObjectMethod) {
    const auto object = make<Extensible>();
    object->description = "a note";
    object->hash = "abc123";
    EXPECT_EQ(object->valueForKey("hash").as<std::string>(), "abc123");
    EXPECT_THAT((send<"description", std::string>(object)), testing::StartsWith("Extensible("));
    EXPECT_TRUE(Set{object}.contains(object));
}

TEST(AcrossLayers, CopyPropertiesDoNotAliasAMutableValue) {
    const auto object = make<Extensible>();
    MutableArray given{1};
    object->items = given;
    object->anything = given;
    given.append(2);
    EXPECT_EQ(object->items().size(), 1U);
    EXPECT_EQ(object->anything().as<Array>().size(), 1U);
}

TEST(AcrossLayers, SendConvertsContainersLosslessly) {
    const auto object = make<Extensible>();
    EXPECT_EQ((send<"total:", Number>(object, std::vector{1, 2})), 3);
    EXPECT_EQ(object->performSelector("total:", Array{3, 4.0}).as<int>(), 7);
    EXPECT_ERROR(typeMismatch, "argument 1", send<"total:">(object, std::vector{1.5, 2.0}));
}

} // namespace across_layers_tests
