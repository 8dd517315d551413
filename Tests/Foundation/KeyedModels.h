#pragma once

/// \file
/// The models for the tests of keys, key paths, collection operators and proxies.

#include <carob/Foundation.h>

#include <gtest/gtest.h>

#include <chrono>
#include <map>
#include <set>

namespace keyed_models {

using namespace carob;

class Order : public Object {
    CAROB_CLASS_AS(Order, Object, "KeyedOrder")
public:
    CAROB_PROPERTY(total, Id);
    CAROB_PROPERTY(items, std::vector<std::string>);
};

class Customer : public Object {
    CAROB_CLASS_AS(Customer, Object, "KeyedCustomer")
public:
    CAROB_PROPERTY(name, std::string);
    CAROB_PROPERTY(age, int) = 7;
    CAROB_PROPERTY(email, std::optional<std::string>);
    CAROB_PROPERTY(isActive, bool);
    CAROB_PROPERTY(serial, int, ReadOnly) = 1;
    CAROB_PROPERTY(referrer, Ref<Customer>);
    CAROB_PROPERTY(orders, std::vector<Ref<Order>>);
    CAROB_PROPERTY(limits, std::map<std::string, std::vector<int>>);
    CAROB_PROPERTY(frame, geometry::Rect);
    CAROB_PROPERTY(tags, std::set<std::string>);
    CAROB_PROPERTY(extras, Array);
    CAROB_PROPERTY(labels, MutableSet);
    CAROB_COMPUTED(nextAge, int) { return age() + 1; }
    CAROB_IVAR(_secret, int) = 5;

    CAROB_METHOD(void, failTest, ()) { ADD_FAILURE() << "a key called a method that returns void"; }
    CAROB_METHOD(bool, validateAge, (int value)) { return value >= 0; }
    CAROB_METHOD(String, validateName, (const String& value)) { return value.trimmed(); }
};

class Aliasing : public Customer {
    CAROB_CLASS_AS(Aliasing, Customer, "KeyedAliasing")
public:
    CAROB_METHOD_AS(Id, lookUp, "valueForKey:", (const std::string& key) const) {
        return lookUp.super(key == "name" ? "age" : key);
    }
    CAROB_METHOD(void, setAge, (int value)) { age.store(value * 2); }
    CAROB_METHOD(void, setExtras, (const Array& value)) { extras.store(value.sorted()); }
};

class Diary : public Object {
    CAROB_CLASS_AS(Diary, Object, "KeyedDiary")
public:
    using Times = std::vector<std::chrono::sys_time<std::chrono::nanoseconds>>;
    CAROB_PROPERTY(times, Times, Atomic);
    CAROB_PROPERTY(pages, std::optional<std::map<int, Dictionary>>);
};

inline Ref<Customer> makeCustomerWithTotals(std::initializer_list<Id> totals) {
    auto customer = make<Customer>();
    for (const Id& total : totals) {
        auto order = make<Order>();
        order->total = total;
        order->items = {"tea", describe(total)};
        customer->orders.append(order);
    }
    return customer;
}

inline void read(Receiver object, std::string_view path) {
    static_cast<void>(valueForKeyPath(object, path));
}

} // namespace keyed_models
