/// \file
/// Collections, and the operations that traverse a model's ivars: keys, predicates, sorting, copying and
/// describing.

#include "Prepared.h"

#include <carob/Foundation.h>
#include <carob/Runtime/ClassBuilder.h>

#include <algorithm>
#include <format>
#include <map>
#include <unordered_map>
#include <unordered_set>

namespace survey {
namespace {

using namespace carob;

constexpr std::size_t manyModels = 100'000;

/// Returns distinct, unsorted names in two scripts.
std::string nameAt(std::size_t index) {
    return std::format("{} {:08x}", index % 2 ? "Student" : "清华学生",
                       static_cast<unsigned>(index) * 2654435761U);
}

class Pupil : public Object {
    CAROB_CLASS(Pupil, Object)
public:
    CAROB_PROPERTY(name, String);
    CAROB_PROPERTY(year, int);
    CAROB_PROPERTY(marks, std::vector<int>);
};

struct PlainPupil {
    std::string name;
    int year;
    std::vector<int> marks;
    bool operator==(const PlainPupil&) const = default;
};

struct Pupils {
    explicit Pupils(std::size_t count) {
        for (std::size_t i = 0; i < count; ++i) {
            const auto pupil = make<Pupil>();
            pupil->name = nameAt(i);
            pupil->year = static_cast<int>(i % 7);
            pupil->marks = {1, static_cast<int>(i % 5)};
            all.append(pupil);
            names.append(pupil->name());
        }
    }
    MutableArray all;
    MutableArray names;
};

struct PlainPupils {
    explicit PlainPupils(std::size_t count) {
        for (std::size_t i = 0; i < count; ++i) {
            all.push_back(std::make_shared<PlainPupil>(
                PlainPupil{nameAt(i), static_cast<int>(i % 7), {1, static_cast<int>(i % 5)}}));
            names.push_back(all.back()->name);
        }
    }
    std::vector<std::shared_ptr<PlainPupil>> all;
    std::vector<std::string> names;
};

using NameSet = std::unordered_set<std::string_view>;
using NameCounts = std::unordered_map<std::string_view, std::size_t>;

Workload onPupils(const std::string& name, std::size_t (*ours)(const Pupils&),
                  std::size_t (*plain)(const PlainPupils&), std::size_t largest = manyModels) {
    return {name, on<Pupils>(ours), "plain", on<PlainPupils>(plain), largest};
}

const Workload dictionaryDrain = onPupils(
    "dictionary_drain",
    [](const Pupils& in) {
        const MutableDictionary table;
        for (const Id& name : in.names)
            table.set(name, 1);
        std::size_t removed = 0;
        while (!table.empty())
            removed += table.remove(table.begin()->key).as<std::size_t>();
        return removed;
    },
    [](const PlainPupils& in) {
        NameCounts table;
        for (const std::string& name : in.names)
            table[name] = 1;
        std::size_t removed = 0;
        while (!table.empty())
            removed += table.extract(table.begin()->first).mapped();
        return removed;
    });

const Workload setAlgebra = onPupils(
    "set_algebra",
    [](const Pupils& in) {
        const Set all = Set::fromRange(in.names);
        const Set half = Set::fromRange(in.names.subarray(0, in.names.size() / 2));
        return ((all - half) | (all & half)).size();
    },
    [](const PlainPupils& in) {
        const NameSet all(in.names.begin(), in.names.end());
        const NameSet half(in.names.begin(), in.names.begin() + std::ssize(in.names) / 2);
        NameSet outside, inside;
        for (const std::string_view name : all)
            (half.contains(name) ? inside : outside).insert(name);
        outside.insert(inside.begin(), inside.end());
        return outside.size();
    });

// Each name is inserted before the last element, and then its index is looked up.
const Workload orderedSet = onPupils(
    "ordered_set",
    [](const Pupils& in) {
        const MutableOrderedSet set{"last"};
        for (const Id& name : in.names)
            set.insert(set.size() - 1, name);
        std::size_t sum = 0;
        for (const Id& name : in.names)
            sum += set.indexOf(name).value_or(0);
        return sum;
    },
    [](const PlainPupils& in) {
        std::vector<std::string_view> order{"last"};
        NameCounts indexes{{"last", 0}};
        for (const std::string& name : in.names)
            if (indexes.emplace(name, order.size() - 1).second)
                ++indexes[order.insert(order.end() - 1, name)[1]];
        std::size_t sum = 0;
        for (const std::string& name : in.names)
            sum += indexes[name];
        return sum;
    });

const Workload countedSet = onPupils(
    "counted_set",
    [](const Pupils& in) {
        const CountedSet counted = CountedSet::fromRange(in.names + in.names);
        return counted.size() + counted.countOf(in.names[0]);
    },
    [](const PlainPupils& in) {
        NameCounts counted;
        for (int pass = 0; pass < 2; ++pass)
            for (const std::string& name : in.names)
                ++counted[name];
        return counted.size() + counted[in.names[0]];
    });

const Workload keyPathOperators = onPupils(
    "key_path_operators",
    [](const Pupils& in) {
        return valueForKeyPath(in.all, "@distinctUnionOfObjects.name").as<Array>().size() +
               valueForKeyPath(in.all, "@sum.marks.@max").as<std::size_t>();
    },
    [](const PlainPupils& in) {
        NameSet names;
        std::size_t sum = 0;
        for (const auto& pupil : in.all) {
            names.insert(pupil->name);
            sum += static_cast<std::size_t>(std::ranges::max(pupil->marks));
        }
        return names.size() + sum;
    });

const Workload predicateFilter = onPupils(
    "predicate_filter",
    [](const Pupils& in) {
        return Predicate("year > 1 AND name IN %@ AND name CONTAINS[c] 'F'", in.names).filter(in.all).size();
    },
    [](const PlainPupils& in) {
        const NameSet names(in.names.begin(), in.names.end());
        std::vector<std::shared_ptr<PlainPupil>> passed;
        for (const auto& pupil : in.all)
            if (pupil->year > 1 && names.contains(pupil->name) &&
                pupil->name.find_first_of("fF") != std::string::npos)
                passed.push_back(pupil);
        return passed.size();
    });

const Workload sortByKeys = onPupils(
    "sort_by_keys",
    [](const Pupils& in) {
        const Array sorted = sortedBy(in.all, {{"year"}, {"name"}});
        return std::hash<std::string_view>()(sorted[sorted.size() / 2].as<Pupil>()->name().utf8());
    },
    [](const PlainPupils& in) {
        auto sorted = in.all;
        std::ranges::sort(sorted, [](const auto& a, const auto& b) {
            return std::tie(a->year, a->name) < std::tie(b->year, b->name);
        });
        return std::hash<std::string_view>()(sorted[sorted.size() / 2]->name);
    },
    1'000'000);

const Workload copyAndCompare = onPupils(
    "copy_and_compare",
    [](const Pupils& in) { return isEqualByValue(in.all, deepCopy(in.all)) ? in.all.size() : 0; },
    [](const PlainPupils& in) {
        std::vector<std::shared_ptr<PlainPupil>> copy;
        copy.reserve(in.all.size());
        for (const auto& pupil : in.all)
            copy.push_back(std::make_shared<PlainPupil>(*pupil));
        return std::ranges::equal(in.all, copy, [](const auto& a, const auto& b) { return *a == *b; })
                   ? copy.size()
                   : 0;
    });

const Workload describeModels = onPupils(
    "describe_models", [](const Pupils& in) { return describe(in.all).size(); },
    [](const PlainPupils& in) {
        std::string text;
        for (const auto& pupil : in.all)
            std::format_to(std::back_inserter(text), "{}Pupil(name: \"{}\", year: {}, marks: [{}, {}])",
                           text.empty() ? "[" : ", ", pupil->name, pupil->year, pupil->marks[0],
                           pupil->marks[1]);
        return text.size() + 1;
    });

const Workload proxyEdits("proxy_edits", on<std::size_t>([](std::size_t count) {
                              const ArrayProxy marks(make<Pupil>(), "marks");
                              for (std::size_t i = 0; i < count; ++i)
                                  marks.append(i);
                              return marks[count / 2].as<std::size_t>();
                          }),
                          "plain", on<std::size_t>([](std::size_t count) {
                              std::map<std::string, std::vector<int>, std::less<>> lists{{"marks", {}}};
                              for (std::size_t i = 0; i < count; ++i)
                                  lists.find("marks")->second.push_back(static_cast<int>(i));
                              return lists["marks"][count / 2];
                          }),
                          manyModels);

/// Keys that differ only in the middle, as generated ones do.
struct WideKeys {
    explicit WideKeys(std::size_t count) {
        for (std::size_t i = 0; i < count; ++i)
            keys.push_back(std::format("customField{}DisplayValue", i));
    }
    std::vector<std::string> keys;
};

struct WideModel : WideKeys {
    explicit WideModel(std::size_t count) : WideKeys(count) {
        static std::atomic<int> classCount;
        ClassBuilder builder(std::format("Wide{}", ++classCount), Class::of<Object>());
        for (const std::string& key : keys)
            builder.addProperty<std::size_t>(key);
        object = builder.registerClass().instantiate();
    }
    Id object;
};

struct WideMap : WideKeys {
    using WideKeys::WideKeys;
    mutable std::unordered_map<std::string, std::size_t> values;
};

const Workload wideClassKeys("wide_class_keys", on<WideModel>([](const WideModel& in) {
                                 std::size_t sum = 0;
                                 for (const std::string& key : in.keys) {
                                     setValueForKey(in.object, key, key.size());
                                     sum += valueForKey(in.object, key).as<std::size_t>();
                                 }
                                 return sum;
                             }),
                             "plain", on<WideMap>([](const WideMap& in) {
                                 std::size_t sum = 0;
                                 for (const std::string& key : in.keys) {
                                     in.values[key] = key.size();
                                     sum += in.values.at(key);
                                 }
                                 return sum;
                             }),
                             1'000);

} // namespace
} // namespace survey
