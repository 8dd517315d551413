#include "PlainSignals.h"

#include <carob/Foundation.h>
#include <carob/Notifications.h>

#include <any>
#include <numeric>
#include <set>
#include <unordered_map>

namespace survey {
namespace {

using carob::Change, carob::ChangeKind, carob::CollectionChange, carob::IndexSet, carob::Set,
    carob::Subscription;

class ElementOwner : public carob::Object {
    CAROB_CLASS_AS(ElementOwner, Object, "SurveyElementOwner")
public:
    CAROB_PROPERTY(rows, std::vector<Sum>);
    CAROB_PROPERTY(codes, std::set<Sum>);
    CAROB_PROPERTY(child, carob::Ref<ElementOwner>);

    CAROB_METHOD(Set, tags, () const) { return tags_; }
    CAROB_METHOD(void, addTags, (const Set& added)) { tags_.unite(added); }
    CAROB_METHOD(void, removeTags, (const Set& removed)) { tags_.subtract(removed); }

private:
    carob::MutableSet tags_;
};

std::vector<Sum> makeConsecutiveValues(Sum count) {
    std::vector<Sum> values(count);
    std::iota(values.begin(), values.end(), Sum{1});
    return values;
}

/// Inserts `count` values into a standard set, and passes the new ones to a signal.
void uniteStandardSet(Sum count, Sum& sum) {
    std::set<Sum> codes;
    Signal<const std::set<Sum>&> changed;
    changed.emplace_back([&](const std::set<Sum>& inserted) { sum += inserted.size(); });
    std::set<Sum> inserted;
    for (const Sum value : makeConsecutiveValues(count))
        if (codes.insert(value).second)
            inserted.insert(value);
    changed(inserted);
}

Subscription countInsertedMembers(carob::Receiver owner, std::string_view key, Sum& sum) {
    return observe(owner, key, [&sum](const Change& change) { sum += change.newValue().as<Set>().size(); });
}

const Pair manualIndexedChanges(
    "manual_indexed_change",
    [](Sum items, Sum& sum) {
        const auto owner = carob::make<ElementOwner>();
        const Subscription observer =
            observe(owner, &ElementOwner::rows, [&](CollectionChange change) { sum += change.index; });
        repeat(items, [&](Sum i) {
            changeValueForKey(owner, "rows", ChangeKind::insertion, IndexSet{i - 1},
                              [&] { owner->rows.append(i); });
        });
    },
    [](Sum items, Sum& sum) {
        std::vector<Sum> rows;
        std::unordered_map<std::string, Signal<const std::set<Sum>&>> signals;
        signals["rows"].emplace_back([&](const std::set<Sum>& indexes) { sum += *indexes.begin(); });
        repeat(items, [&](Sum i) {
            rows.push_back(i);
            signals.at("rows")(std::set<Sum>{i - 1});
        });
    });

const Pair bulkArrayProxy(
    "proxy_bulk_array",
    [](Sum items, Sum& sum) {
        const auto owner = carob::make<ElementOwner>();
        owner->child = carob::make<ElementOwner>();
        const carob::ArrayProxy rows = mutableArrayValueForKeyPath(owner, "child.rows");
        rows.appendAll(carob::Array::fromRange(makeConsecutiveValues(items)));
        const Sum removedCount = rows.removeIf([](const carob::Id& row) { return row.as<Sum>() % 2 == 0; });
        sum += removedCount + rows.size();
    },
    [](Sum items, Sum& sum) {
        std::vector<Sum> rows;
        // The proxy's caller does not know the element type, so both operations take boxed values.
        const std::vector<std::any> boxedValues(std::from_range, makeConsecutiveValues(items));
        rows.reserve(boxedValues.size());
        for (const std::any& boxed : boxedValues)
            rows.push_back(std::any_cast<Sum>(boxed));
        const std::function<bool(const std::any&)> isEven = [](const std::any& row) {
            return std::any_cast<Sum>(row) % 2 == 0;
        };
        const Sum removedCount = std::erase_if(rows, [&](Sum row) { return isEven(row); });
        sum += removedCount + rows.size();
    });

const Pair bulkSetProxy(
    "proxy_bulk_set",
    [](Sum items, Sum& sum) {
        const auto owner = carob::make<ElementOwner>();
        const Subscription observer = countInsertedMembers(owner, "codes", sum);
        carob::SetProxy(owner, "codes").unite(Set::fromRange(makeConsecutiveValues(items)));
    },
    uniteStandardSet);

const Pair unorderedAccessors(
    "unordered_accessors",
    [](Sum items, Sum& sum) {
        const auto owner = carob::make<ElementOwner>();
        const Subscription observer = countInsertedMembers(owner, "tags", sum);
        owner->addTags(Set::fromRange(makeConsecutiveValues(items)));
    },
    uniteStandardSet);

const Pair observedDictionary(
    "observed_dictionary",
    [](Sum items, Sum& sum) {
        const carob::MutableDictionary settings;
        const Subscription observer =
            observe(settings, "zoom", [&](const Change& change) { sum += change.newValue().as<Sum>(); });
        repeat(items, [&](Sum i) { settings.set(i % 2 == 0 ? "zoom" : "theme", i); });
    },
    [](Sum items, Sum& sum) {
        struct BoxedChange {
            const std::string& key;
            std::any oldValue;
            std::any newValue;
        };
        std::unordered_map<std::string, std::any> settings;
        std::unordered_map<std::string, Signal<const BoxedChange&>> signals;
        signals["zoom"].emplace_back(
            [&](const BoxedChange& change) { sum += std::any_cast<Sum>(change.newValue); });
        repeat(items, [&](Sum i) {
            const std::string key = i % 2 == 0 ? "zoom" : "theme";
            std::any& value = settings[key];
            std::any oldValue = std::exchange(value, i);
            if (const auto signal = signals.find(key); signal != signals.end())
                signal->second({key, std::move(oldValue), value});
        });
    });

} // namespace
} // namespace survey
