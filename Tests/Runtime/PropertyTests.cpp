#include "Fixtures.h"

#include <carob/Runtime/detail/PerClass.h>

#include <map>
#include <set>
#include <thread>

namespace property_tests {

using namespace fixtures;

class DeclaredElsewhere;

class Account : public Thing {
    CAROB_CLASS(Account, Thing)
    CAROB_IVAR(secret, std::string) = "hidden";

public:
    CAROB_METHOD(void, setLimit, (int value)) { limit.store(std::max(value, 0)); }
    CAROB_PROPERTY(limit, int) = 10;
    CAROB_PROPERTY(name, std::string);
    CAROB_PROPERTY(number, long, ReadOnly) = 42;
    CAROB_PROPERTY(tags, std::vector<std::string>) = { "a", "b" };
    CAROB_PROPERTY(codes, std::set<int>);
    CAROB_PROPERTY(scores, std::map<std::string, double>, Transient);
    CAROB_PROPERTY(motto, std::string, Atomic);
    CAROB_PROPERTY(level, int, Dynamic) = 1;
    CAROB_PROPERTY(template_, Ref<Thing>, Copy);
    CAROB_PROPERTY(branch, Ref<DeclaredElsewhere>);
    CAROB_COMPUTED(title, std::string) { return name() + "/" + secret; }
    CAROB_METHOD(void, setTitle, (const std::string& text)) { name = text.substr(0, text.find('/')); }
    CAROB_METHOD(Id, copy, ()) { return make<Account>(); }
};

class Lean : public Thing {
    CAROB_CLASS(Lean, Thing)
public:
    CAROB_PROPERTY(a, int);
    CAROB_METHOD(int, get, ()) { return a; }
    CAROB_COMPUTED(c, int) { return b; }
    CAROB_PROPERTY(b, int);
};
static_assert(sizeof(Thing) == 16 && sizeof(Lean) == 16 + 2 * sizeof(int));

TEST(Property, EveryFormOfWriteSendsTheSetter) {
    const auto account = make<Account>();
    const auto other = make<Account>();
    std::vector<int> seen;
    const Subscription hook =
        hookBefore(account, "setLimit:", [&](Invocation& call) { seen.push_back(call.argument<int>(0)); });
    account->limit = 1;
    account->limit += 4;
    EXPECT_EQ(account->limit++, 5);
    account->limit = other->limit;
    account->limit = -3;
    EXPECT_THAT(seen, ElementsAre(1, 5, 6, 10, -3));
    EXPECT_EQ(account->limit(), 0);
}

TEST(Property, ComparesLikeItsValue) {
    const auto account = make<Account>();
    account->name = "x";
    EXPECT_TRUE(account->name == "x" && "y" != account->name && account->name < "y");
    EXPECT_TRUE(account->limit == 10 && account->limit < account->number &&
                account->limit != account->number);
}

TEST(Property, ComputedPropertySendsAccessors) {
    const auto account = make<Account>();
    account->title = "main/ignored";
    EXPECT_EQ(account->title(), "main/hidden");
}

TEST(Property, CollectionsAreEditedInPlace) {
    const auto account = make<Account>();
    account->tags.append("c");
    account->tags.insert(0, "z");
    account->tags.remove(1, 2);
    account->tags.replace(1, "d");
    account->tags.modify(0, [](std::string& tag) { tag += "!"; });
    EXPECT_THAT(account->tags(), ElementsAre("z!", "d"));
    EXPECT_ERROR(outOfRange, "tags", account->tags.remove(2));
    EXPECT_ERROR(outOfRange, "index 3", account->tags.insert(3, "x"));
    EXPECT_TRUE(account->codes.insert(1) && !account->codes.insert(1) && account->codes.remove(1) &&
                !account->codes.remove(1));
    account->scores.replace("a", 1);
    EXPECT_FALSE(account->scores.insert("a", 2));
    EXPECT_EQ(account->scores().at("a"), 1);
}

TEST(Property, OnlyDynamicGetterIsOverridable) {
    const Class cls = createSubclass(Class::of<Account>());
    cls.addMethod("level", [](Account& self) { return self.level.stored() + 100; });
    const auto account = cls.instantiate().as<Account>();
    EXPECT_EQ(account->level(), 101);
    EXPECT_ERROR(invalidArgument, "declare it Dynamic", cls.addMethod("limit", [](Account&) { return 0; }));
    EXPECT_ERROR(invalidArgument, "declare it Dynamic",
                 (void)hookAfter(account, "limit", [](Invocation&) {}));
}

TEST(Property, CopyStoresACopyAndReadOnlyHasNoSetter) {
    const auto account = make<Account>();
    const auto original = make<Account>();
    account->template_ = original;
    EXPECT_TRUE(account->template_() && account->template_() != original);
    EXPECT_ERROR(unrecognizedSelector, "setNumber:", send<"setNumber:">(account, 1L));
}

TEST(Property, AtomicReadIsNeverTorn) {
    const auto account = make<Account>();
    const std::string first(100, 'a');
    const std::string second(200, 'b');
    account->motto = first;
    const std::jthread writer([&] {
        for (int i = 0; i < 5000; ++i)
            account->motto = i % 2 == 0 ? second : first;
    });
    for (int i = 0; i < 5000; ++i)
        ASSERT_THAT(account->motto(), testing::AnyOf(first, second));
}

TEST(Property, IntrospectionDescribesMembers) {
    const Class cls = Class::of<Account>();
    EXPECT_EQ(cls.ivars().front().name, "secret");
    EXPECT_FALSE(cls.ivars().front().isProperty);
    EXPECT_EQ(cls.properties().back()->name, "title");
    EXPECT_EQ(Class::of<Lean>().member("b")->offset, 20);
    EXPECT_EQ(cls.member("scores")->type->name(), "std::map<std::string, double>");
    EXPECT_TRUE(cls.member("scores")->isTransient && cls.member("number")->isReadOnly &&
                cls.member("motto")->isAtomic);
    EXPECT_EQ(cls.member("nothing"), nullptr);
    EXPECT_ERROR(unknownClass, "DeclaredElsewhere", cls.member("branch")->type->object->declaredClass());
}

class Clashing : public Account {
    CAROB_CLASS(Clashing, Account)
    CAROB_PROPERTY(valid, int);
    CAROB_PROPERTY(name, int);
};

TEST(Property, HidingInheritedPropertyThrows) {
    EXPECT_ERROR(invalidArgument, "a member named 'name'", (void)make<Clashing>());
    const std::uint64_t generation = detail::methodGeneration;
    EXPECT_ERROR(invalidArgument, "a member named 'name'", (void)make<Clashing>());
    EXPECT_EQ(detail::methodGeneration, generation) << "the invalid class was built again";
}

} // namespace property_tests
