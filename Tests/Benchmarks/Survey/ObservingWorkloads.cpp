#include "PlainSignals.h"

#include <carob/Notifications.h>

#include <memory>

namespace survey {
namespace {

using carob::Change, carob::make, carob::Object, carob::observe, carob::Ref, carob::Subscription;

class Part : public Object {
    CAROB_CLASS_AS(Part, Object, "SurveyPart")
public:
    CAROB_PROPERTY(size, Sum);
    CAROB_PROPERTY(label, std::string);
    CAROB_PROPERTY(next, Ref<Part>);
    CAROB_PROPERTY(parts, std::vector<Ref<Part>>);
    CAROB_PROPERTY(sizes, std::vector<Sum>);
    CAROB_COMPUTED(area, Sum, carob::DependsOn<"size">) { return size() * size(); }
};

carob::ChangeHandler addNewValueTo(Sum& sum) {
    return [&sum](const Change& change) { sum += change.newValue().as<Sum>(); };
}

void writeSizes(const Ref<Part>& part, Sum count) {
    repeat(count, [&](Sum i) { part->size = i; });
}

void writeManyValues(Sum items, Sum& sum) {
    const auto all = collect(items, [](Sum) { return std::make_shared<Watched<Sum>>(); });
    for (const auto& size : all)
        size->changed.push_back(addAfterTo(sum));
    for (const auto& size : all)
        size->set(1);
}

std::vector<Ref<Part>> observedParts(Sum items, Sum& sum) {
    return collect(items, [&](Sum) {
        auto part = make<Part>();
        observe(part, &Part::size, addAfterTo(sum)).detach();
        return part;
    });
}

const std::string labels[]{"Gearbox housing, rear left", "Zahnrad für die Hinterachse"};

const Pair observersOfOneKey(
    "observers_of_one_key",
    [](Sum items, Sum& sum) {
        const auto part = make<Part>();
        const auto all = collect(items, [&](Sum) { return observe(part, &Part::size, [&] { ++sum; }); });
        part->size = 1;
    },
    callManySlots);

const Pair observedObjects(
    "observed_objects",
    [](Sum items, Sum& sum) {
        for (const auto& part : observedParts(items, sum))
            part->size = 1;
    },
    writeManyValues);

const Pair observedBatch(
    "observed_batch",
    [](Sum items, Sum& sum) {
        const auto parts = observedParts(items, sum);
        carob::batchChanges([&] {
            for (const auto& part : parts)
                part->size = 1;
        });
    },
    writeManyValues, 100'000);

const Pair observedByHand(
    "observed_by_hand",
    [](Sum items, Sum& sum) {
        const auto parts = observedParts(items, sum);
        for (const auto& part : parts) {
            part->willChangeValueForKey("size");
            part->size.store(1);
        }
        for (const auto& part : parts)
            part->didChangeValueForKey("size");
    },
    writeManyValues, 100'000);

const Pair observedStrings(
    "observed_strings",
    [](Sum items, Sum& sum) {
        const auto part = make<Part>();
        const Subscription observing =
            observe(part, &Part::label, [&](const std::string& before, const std::string& after) {
                sum += before.size() + after.size();
            });
        repeat(items, [&](Sum i) { part->label = labels[i % 2]; });
    },
    [](Sum items, Sum& sum) {
        Watched<std::string> label;
        label.changed.emplace_back(
            [&](const auto& before, const auto& after) { sum += before.size() + after.size(); });
        repeat(items, [&](Sum i) { label.set(labels[i % 2]); });
    });

const Pair observedByName(
    "observed_by_name",
    [](Sum items, Sum& sum) {
        const auto part = make<Part>();
        const Subscription observing = observe(part, "size", addNewValueTo(sum));
        writeSizes(part, items);
    },
    writeOneValue);

const Pair observedAllKeys(
    "observed_all_keys",
    [](Sum items, Sum& sum) {
        const auto part = make<Part>();
        const Subscription observing =
            observeAllKeys(part, [&](const Change& change) { sum += change.newValue().as<Sum>(); });
        writeSizes(part, items);
    },
    [](Sum items, Sum& sum) {
        Watched<Sum> size;
        size.changed.push_back(addAfterTo(sum));
        size.changed.emplace_back([&](Sum, Sum after) { sum += after * after; });
        repeat(items, [&](Sum i) { size.set(i); });
    });

const Pair observedDependent(
    "observed_dependent",
    [](Sum items, Sum& sum) {
        const auto part = make<Part>();
        const Subscription observing = observe(part, &Part::area, addAfterTo(sum));
        writeSizes(part, items);
    },
    [](Sum items, Sum& sum) {
        Watched<Sum> size;
        Watched<Sum> area;
        size.changed.emplace_back([&](Sum, Sum after) { area.set(after * after); });
        area.changed.push_back(addAfterTo(sum));
        repeat(items, [&](Sum i) { size.set(i); });
    });

/// Every sixteenth write is to a new object at the path's end.
const Pair observedPath(
    "observed_path",
    [](Sum items, Sum& sum) {
        const auto root = make<Part>();
        root->next = make<Part>();
        const Subscription observing = observe(root, "next.next.size", addNewValueTo(sum));
        repeat(items, [&](Sum i) {
            if (i % 16 == 1)
                root->next->next = make<Part>();
            root->next->next->size = i;
        });
    },
    [](Sum items, Sum& sum) {
        Watched<std::shared_ptr<Watched<Sum>>> link;
        link.changed.emplace_back(
            [&](const auto&, const auto& after) { after->changed.push_back(addAfterTo(sum)); });
        repeat(items, [&](Sum i) {
            if (i % 16 == 1)
                link.set(std::make_shared<Watched<Sum>>());
            link.value->set(i);
        });
    });

const Pair observedAppends(
    "observed_appends",
    [](Sum items, Sum& sum) {
        const auto part = make<Part>();
        const Subscription observing = observe(part, "sizes", [&](const Change& change) {
            sum += change.newValue().as<carob::Array>()[0].as<Sum>();
        });
        repeat(items, [&](Sum i) { part->sizes.append(i); });
    },
    [](Sum items, Sum& sum) {
        std::vector<Sum> sizes;
        Signal<const std::vector<Sum>&> inserted;
        inserted.emplace_back([&](const std::vector<Sum>& elements) { sum += elements[0]; });
        repeat(items, [&](Sum i) { inserted({sizes.emplace_back(i)}); });
    });

/// Each object is added, changed, removed and changed again.
const Pair observedGraph(
    "observed_graph",
    [](Sum items, Sum& sum) {
        const auto root = make<Part>();
        const Subscription observing = observeGraph(root, [&](const Change&) { ++sum; });
        repeat(items, [&](Sum) { root->parts.append(make<Part>()); });
        repeat(items, [&](Sum i) {
            const Ref<Part> last = root->parts().back();
            last->size = 1;
            root->parts.remove(items - i);
            last->size = 2;
        });
    },
    [](Sum items, Sum& sum) {
        std::vector<std::shared_ptr<Watched<Sum>>> parts;
        Signal<> changed;
        changed.emplace_back([&] { ++sum; });
        repeat(items, [&](Sum) {
            parts.emplace_back(std::make_shared<Watched<Sum>>())->changed.emplace_back([&](Sum, Sum) {
                changed();
            });
            changed();
        });
        repeat(items, [&](Sum) {
            const auto last = parts.back();
            last->set(1);
            parts.pop_back();
            last->changed.clear();
            changed();
            last->set(2);
        });
    },
    100'000);

const Pair bindings(
    "bindings",
    [](Sum items, Sum& sum) {
        const auto source = make<Part>();
        const auto target = make<Part>();
        const Subscription binding = bindTwoWay(target, "size", source, "size");
        repeat(items, [&](Sum i) {
            source->size = i;
            sum += target->size();
        });
    },
    [](Sum items, Sum& sum) {
        Watched<Sum> ends[2];
        for (const int from : {0, 1})
            ends[from].changed.emplace_back([&to = ends[1 - from]](Sum, Sum after) {
                if (to.value != after)
                    to.set(after);
            });
        repeat(items, [&](Sum i) {
            ends[0].set(i);
            sum += ends[1].value;
        });
    });

} // namespace
} // namespace survey
