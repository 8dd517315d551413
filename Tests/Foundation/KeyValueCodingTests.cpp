#include "KeyedModels.h"
#include "Support/Errors.h"

#include <carob/Runtime.h>

#include <thread>

namespace key_value_coding_tests {

using namespace keyed_models;

class Ordered : public Object {
    CAROB_CLASS_AS(Ordered, Object, "KeyedSearchOrder")
public:
    CAROB_METHOD(std::string, getA, ()) { return "getA"; }
    CAROB_METHOD(std::string, a, ()) { return "a"; }
    CAROB_METHOD(std::string, b, ()) { return "b"; }
    CAROB_METHOD(std::string, isB, ()) { return "isB"; }
    CAROB_METHOD(std::string, isC, ()) { return "isC"; }
    CAROB_METHOD(std::string, _c, ()) { return "_c"; }
    CAROB_METHOD(std::string, _d, ()) { return "_d"; }
    CAROB_METHOD(void, _setD, (const std::string& value)) { e = value; }
    CAROB_IVAR(d, std::string) = "ivar d";
    CAROB_IVAR(_e, std::string) = "_e";
    CAROB_IVAR(e, std::string) = "e";
    CAROB_IVAR(f_, std::string) = "f_";
};

class Sealed : public Ordered {
    CAROB_CLASS_AS(Sealed, Ordered, "KeyedSealed")
public:
    CAROB_CLASS_METHOD(bool, accessInstanceVariablesDirectly, ()) { return false; }
};

class Lenient : public Object {
    CAROB_CLASS_AS(Lenient, Object, "KeyedLenient")
public:
    CAROB_PROPERTY(count, int) = 3;
    CAROB_METHOD(Id, valueForUndefinedKey, (const std::string& key) const) { return extraValues_[key]; }
    CAROB_METHOD_AS(void, keep, "setValue:forUndefinedKey:", (const Id& value, const std::string& key)) {
        extraValues_.set(key, value);
    }
    CAROB_METHOD(void, setNilValueForKey, (const std::string& key)) { setValueForKey(key, 0); }

private:
    MutableDictionary extraValues_;
};

class ForwardingProxy : public Proxy {
    CAROB_CLASS_AS(ForwardingProxy, Proxy, "KeyedStandIn")
public:
    CAROB_METHOD(Id, forwardingTargetForSelector, (Selector)) { return target; }
    Id target;
};

TEST(KeyValueCoding, GetsAndSetsEveryKindOfMember) {
    const auto customer = make<Customer>();
    for (int pass = 0; pass < 2; ++pass) { // The second pass uses the cached plans.
        customer->setValuesForKeys(
            {{"name", "Li"}, {"age", 30 + pass}, {"email", Null()}, {"active", true}, {"secret", 6}});
        EXPECT_EQ(
            customer->dictionaryWithValuesForKeys({"name", "nextAge", "email", "active", "secret", "serial"})
                .values(),
            (Array{"Li", 31 + pass, Null(), true, 6, 1}));
    }
    EXPECT_TRUE(valueForKey(nullptr, "name").isNil());
}

TEST(KeyValueCoding, UsesCocoaSearchOrder) {
    const auto object = make<Ordered>();
    EXPECT_EQ(object->dictionaryWithValuesForKeys({"a", "b", "c", "d", "e", "f"}).values(),
              (Array{"getA", "b", "isC", "_d", "_e", "f_"}));
    object->setValueForKey("d", "by setter");
    EXPECT_EQ(object->e, "by setter");
    EXPECT_ERROR(undefinedKey, "KeyedSealed has no key 'e'", read(make<Sealed>(), "e"));
}

TEST(KeyValueCoding, RejectedValueChangesNothing) {
    const auto customer = make<Customer>();
    EXPECT_ERROR(nilValue, "age", customer->setValueForKey("age", nullptr));
    EXPECT_ERROR(typeMismatch, "age: int cannot hold 7.5", customer->setValueForKey("age", 7.5));
    EXPECT_ERROR(typeMismatch, "age", customer->setValueForKey("age", "8"));
    EXPECT_ERROR(typeMismatch, "referrer", customer->setValueForKey("referrer", make<Order>()));
    EXPECT_ERROR(readOnly, "serial", customer->setValueForKey("serial", 2));
    EXPECT_ERROR(readOnly, "nextAge", customer->setValueForKey("nextAge", 2));
    EXPECT_ERROR(undefinedKey, "no key 'agee'", customer->setValueForKey("agee", 2));
    EXPECT_TRUE(isEqualByValue(customer, make<Customer>()));
}

TEST(KeyValueCoding, UndefinedKeyHasNoSideEffects) {
    const auto customer = make<Customer>();
    for (const char* key : {"explode", "dealloc", "validateAge:", "neverSeenBefore"})
        EXPECT_ERROR(undefinedKey, key, read(customer, key));
    EXPECT_FALSE(Selector::find("neverSeenBefore"));
}

TEST(KeyValueCoding, CallsUndefinedKeyAndNilHandlers) {
    const auto object = make<Lenient>();
    object->setValuesForKeys({{"colour", "red"}, {"count", Null()}});
    EXPECT_EQ(object->valueForKey("colour"), "red");
    EXPECT_EQ(object->count(), 0);
}

TEST(KeyValueCoding, CallsOverridesHooksAndProxies) {
    const auto object = make<Aliasing>();
    const auto proxy = make<ForwardingProxy>();
    proxy->target = object;
    setValueForKey(proxy, "age", 4);
    EXPECT_EQ(valueForKey(proxy, "name"), 8);
    int sets = 0;
    const Subscription hook = hookAfter(object, "setAge:", [&](Invocation&) { ++sets; });
    object->setValueForKey("age", 1);
    object->setValueForKey("age", 2);
    EXPECT_EQ(sets, 2);
}

TEST(KeyValueCoding, AddedHookInvalidatesPlan) {
    const auto object = make<Sealed>();
    EXPECT_EQ(valueForKey(object, "b"), "b");
    Subscription hook = hookInstead(Class::of<Sealed>(),
                                    "valueForKey:", [](Invocation& call) { call.setResult(Id("hooked")); });
    EXPECT_EQ(valueForKey(object, "b"), "hooked");
    hook.cancel();
    EXPECT_EQ(valueForKey(object, "b"), "b");
}

TEST(KeyValueCoding, AddedMethodInvalidatesPlan) {
    const auto object = make<Sealed>();
    EXPECT_EQ(object->valueForKey("b"), "b");
    Class::of<Sealed>().addMethod("getB", [](Sealed&) { return std::string("added"); });
    EXPECT_EQ(object->valueForKey("b"), "added");
}

TEST(KeyValueCoding, ConcurrentFirstUse) {
    const auto work = [] {
        const auto customer = make<Customer>();
        for (const Member& ivar : Class::of<Customer>().ivars())
            read(customer, ivar.name);
        EXPECT_EQ(customer->valueForKey("age"), 7);
    };
    std::thread other(work);
    work();
    other.join();
}

TEST(KeyValueCoding, ValidationIsExplicit) {
    const auto customer = make<Customer>();
    customer->referrer = make<Customer>();
    EXPECT_EQ(customer->validateValueForKey("name", " Li "), "Li");
    EXPECT_EQ(customer->validateValueForKey("email", "any"), "any");
    EXPECT_ERROR(validation, "referrer.age: KeyedCustomer rejects the value -1",
                 customer->validateValueForKeyPath("referrer.age", -1));
    customer->setValueForKey("age", -1);
    EXPECT_EQ(customer->age(), -1);
}

TEST(KeyValueCoding, RoundTripPreservesNanoseconds) {
    const auto diary = make<Diary>();
    Diary::Times times;
    for (int tick = 1; tick < 500; tick += 7)
        times.push_back(Diary::Times::value_type(std::chrono::nanoseconds(1'700'000'000'000'000'000 + tick)));
    diary->times = times;
    const auto other = make<Diary>();
    other->setValuesForKeys(diary->dictionaryWithValuesForKeys({"times"}));
    EXPECT_EQ(other->times(), diary->times());
    EXPECT_EQ(diary->copy().as<Diary>()->times(), diary->times());
    EXPECT_EQ(deepCopy(diary)->times(), diary->times());
    other->setValueForKeyPath("times.0", diary->valueForKeyPath("times.1"));
    EXPECT_EQ(other->times()[0], diary->times()[1]);
    EXPECT_FALSE(isEqualByValue(diary, other));
}

TEST(KeyValueCoding, DistinguishesSimilarLongKeys) {
    const auto keyAt = [](int index) { return "customField" + std::to_string(index) + "DisplayValue"; };
    ClassBuilder builder("KeyedWide", Class::of<Object>());
    for (int index = 0; index < 100; ++index)
        builder.addProperty<int>(keyAt(index));
    const Id object = builder.registerClass().instantiate();
    for (int index = 0; index < 100; ++index)
        setValueForKey(object, keyAt(index), index);
    for (int index = 0; index < 100; ++index)
        EXPECT_EQ(valueForKey(object, keyAt(index)), index);
}

} // namespace key_value_coding_tests
