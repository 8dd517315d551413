#include "Support/Errors.h"

#include <carob/Foundation.h>

#include <functional>
#include <memory>
#include <stdexcept>

namespace throwing_model_tests {

using namespace carob;

/// How many more calls of a Fuse's code succeed; all of them while it is negative.
int callsLeft = -1;
int livingFuses = 0;

void burn() {
    if (callsLeft >= 0 && callsLeft-- == 0)
        throw std::runtime_error("blown");
}

class Fuse : public Object {
    CAROB_CLASS(Fuse, Object)
public:
    explicit Fuse(int number = 0) {
        burn();
        id.store(number);
        ++livingFuses;
    }
    ~Fuse() { --livingFuses; }

    CAROB_PROPERTY(id, int);
    CAROB_PROPERTY(others, Array);
    CAROB_PROPERTY(numbers, std::vector<int>);

    CAROB_METHOD(void, setOthers, (const Array& value)) {
        burn();
        others.store(value);
    }
    CAROB_METHOD(void, setNumbers, (const std::vector<int>& value)) {
        burn();
        numbers.store(value);
    }
    CAROB_METHOD(std::size_t, hash, () const) {
        burn();
        return static_cast<std::size_t>(id() % 3);
    }
    CAROB_METHOD(bool, isEqual, (const Id& other) const) { return compare(other) == 0; }
    CAROB_METHOD(int, compare, (const Id& other) const) {
        burn();
        return id() - other.as<Fuse>()->id();
    }
};

struct Holdings {
    Holdings() {
        for (int i = 0; i < 16; ++i) {
            const auto fuse = make<Fuse>(i * 7 % 16);
            list.append(fuse);
            set.add(fuse);
            ordered.add(fuse);
            counted.add(fuse);
            table.set(fuse, i);
        }
        model->others = Array{list[0], table};
        model->numbers = {1, 2};
    }

    [[nodiscard]] std::string description() const {
        for (const Id& fuse : list)
            EXPECT_TRUE(set.contains(fuse) && ordered.contains(fuse) && counted.contains(fuse) &&
                        table.contains(fuse));
        return describe(Array{list, set, ordered, counted, table, model});
    }

    MutableArray list;
    MutableSet set;
    MutableOrderedSet ordered;
    CountedSet counted;
    MutableDictionary table;
    Ref<Fuse> model = make<Fuse>(99);
};

/// Makes each call of the user's code throw in turn, until the action finishes.
void expectAllOrNothing(const std::function<void(const Holdings&)>& action) {
    {
        const Holdings held;
        const std::string before = held.description();
        const int living = livingFuses;
        int throws = 0;
        for (;; ++throws) {
            try {
                callsLeft = throws;
                action(held);
                break;
            } catch (const std::runtime_error& error) {
                ASSERT_STREQ(error.what(), "blown");
            }
            ASSERT_EQ(held.description(), before) << "at call " << throws;
            ASSERT_EQ(livingFuses, living) << "at call " << throws;
        }
        callsLeft = -1;
        EXPECT_GT(throws, 0);
    }
    EXPECT_EQ(livingFuses, 0);
}

TEST(ThrowingModel, AHashOrAnEqualityLeavesItsCollectionWhole) {
    expectAllOrNothing([](const Holdings& held) { held.set.add(make<Fuse>(50)); });
    expectAllOrNothing([](const Holdings& held) { held.set.remove(make<Fuse>(5)); });
    expectAllOrNothing([](const Holdings& held) { held.set.intersect(Set{held.list[3]}); });
    expectAllOrNothing([](const Holdings& held) { held.ordered.insert(2, make<Fuse>(50)); });
    expectAllOrNothing([](const Holdings& held) { held.ordered.replace(2, make<Fuse>(50)); });
    expectAllOrNothing([](const Holdings& held) { held.counted.add(make<Fuse>(5)); });
    expectAllOrNothing([](const Holdings& held) { held.table.set(make<Fuse>(50), 1); });
    expectAllOrNothing([](const Holdings& held) { held.list.removeEqual(make<Fuse>(5)); });
}

TEST(ThrowingModel, AComparisonLeavesTheOrderAsItWas) {
    expectAllOrNothing([](const Holdings& held) { held.list.sort(); });
    expectAllOrNothing([](const Holdings& held) { held.ordered.sort(); });
    expectAllOrNothing([](const Holdings& held) { held.list.assign(sortedBy(held.list, {{"self"}})); });
}

TEST(ThrowingModel, ACopyThatIsGivenUpLeaksNothing) {
    expectAllOrNothing([](const Holdings& held) { held.model->copy(); });
    expectAllOrNothing([](const Holdings& held) {
        const MutableArray cycle{held.model};
        cycle.append(Set{held.list[0], held.list[1]});
        cycle.insert(1, Array{Id(cycle)});
        const std::shared_ptr<void> cut(nullptr, [&](void*) { cycle.clear(); });
        deepCopy(cycle).clear();
    });
}

TEST(ThrowingModel, ASetterLeavesItsKeyAsItWas) {
    expectAllOrNothing([](const Holdings& held) { held.model->setValueForKey("others", held.list); });
    expectAllOrNothing([](const Holdings& held) { held.model->setValueForKeyPath("numbers.1", 5); });
    expectAllOrNothing(
        [](const Holdings& held) { held.model->mutableArrayValueForKey("numbers").append(3); });
    expectAllOrNothing(
        [](const Holdings& held) { held.model->mutableArrayValueForKey("others").removeAt(0); });
}

} // namespace throwing_model_tests
