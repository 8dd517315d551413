#include "Survey.h"

#include <carob/Foundation/Number.h>
#include <carob/Foundation/Object.h>
#include <carob/Runtime.h>

#include <benchmark/benchmark.h>

#include <any>
#include <atomic>
#include <memory>
#include <mutex>
#include <unordered_map>
#include <vector>

namespace survey {
namespace {

using namespace carob;
using Count = std::uint64_t;
using Counter = DeclareProtocol<"Counter", RequiredMethod<"add:", Count(Count)>>;

class Cell : public Object {
    CAROB_CLASS(Cell, Object, Adopts<Counter>)
public:
    CAROB_PROPERTY(number, Count) = 1U;
    CAROB_PROPERTY(shared, Count, Atomic);
    CAROB_PROPERTY(text, std::string);
    CAROB_PROPERTY(numbers, std::vector<Count>);
    CAROB_PROPERTY(next, Ref<Cell>);
    CAROB_METHOD(Count, add, (Count x)) { return x + number(); }
};

struct PlainObject {
    virtual ~PlainObject() = default;
};

struct PlainCounter {
    virtual ~PlainCounter() = default;
    virtual Count add(Count x) = 0;
};

/// The peer of Cell, with a virtual function for each of its messages.
struct PlainCell : PlainObject, PlainCounter {
    [[gnu::noinline]] Count add(Count x) override { return x + number; }
    [[gnu::noinline]] virtual void setText(std::string given) { text = std::move(given); }

    Count number = 1;
    Count shared = 0;
    std::string text;
    std::vector<Count> numbers;
    std::shared_ptr<PlainCell> next;
};

template <class T> T hidden(T value) {
    benchmark::DoNotOptimize(value);
    return value;
}

/// Sums `step(i)` over the item indexes. `makeStep` runs once for each job.
template <class MakeStep> Prepare eachItem(MakeStep makeStep) {
    return [=](std::size_t items) -> Job {
        return [items, step = makeStep()]() mutable {
            Count sum = 0;
            for (Count i = 0; i < items; ++i)
                sum += step(i);
            return sum;
        };
    };
}

/// Sums the step over the item indexes, and passes the same object to every call.
template <class Step> Prepare onCell(Step step) {
    return eachItem([=] { return [step, cell = make<Cell>()](Count i) { return step(cell, i); }; });
}
template <class Step> Prepare onPlainCell(Step step) {
    return eachItem(
        [=] { return [step, cell = std::make_shared<PlainCell>()](Count i) { return step(cell, i); }; });
}

/// Creates an object for each item, retains the result of `attach` for it, and sums the results of `read`.
template <class Make, class Attach, class Read> Prepare manyObjects(Make makeOne, Attach attach, Read read) {
    return [=](std::size_t items) -> Job {
        return [=] {
            std::vector<decltype(makeOne())> objects;
            std::vector<decltype(attach(objects[0]))> attached;
            objects.reserve(items);
            attached.reserve(items);
            for (std::size_t i = 0; i < items; ++i)
                attached.push_back(attach(objects.emplace_back(makeOne())));
            Count sum = 0;
            for (const auto& each : attached)
                sum += read(each);
            return sum;
        };
    };
}

const auto newCell = [] { return make<Cell>(); };
const auto newPlainCell = [] { return std::make_shared<PlainCell>(); };
const auto address = [](const auto& cell) { return cell.get(); };

const Workload objects("objects", manyObjects(newCell, address, [](Cell* cell) { return cell->number(); }),
                       "plain",
                       manyObjects(newPlainCell, address, [](PlainCell* cell) { return cell->number; }));

const Workload weakReferences("weak_references",
                              manyObjects(
                                  newCell, [](const Ref<Cell>& cell) { return Weak<Cell>(cell); },
                                  [](const Weak<Cell>& cell) { return cell.lock()->number(); }),
                              "plain",
                              manyObjects(
                                  newPlainCell, [](const auto& cell) { return std::weak_ptr(cell); },
                                  [](const auto& cell) { return cell.lock()->number; }));

constinit AssociationKey noteKey;

const Workload associations("associations",
                            manyObjects(
                                newCell,
                                [](const Ref<Cell>& cell) {
                                    setAssociatedObject(cell, noteKey, 7);
                                    return cell.get();
                                },
                                [](Cell* cell) { return associatedObject(cell, noteKey).as<Count>(); }),
                            "plain", [](std::size_t items) -> Job {
                                return [items] {
                                    std::mutex mutex;
                                    std::unordered_map<std::shared_ptr<PlainCell>, std::any> notes;
                                    std::vector<std::shared_ptr<PlainCell>> contents(items);
                                    for (auto& cell : contents) {
                                        cell = newPlainCell();
                                        const std::lock_guard guard(mutex);
                                        notes[cell] = Count{7};
                                    }
                                    Count sum = 0;
                                    for (const auto& cell : contents) {
                                        const std::lock_guard guard(mutex);
                                        sum += std::any_cast<Count>(notes.at(cell));
                                    }
                                    return sum;
                                };
                            });

/// A list of `shared_ptr` must be unlinked iteratively, or its destructors overflow the stack.
const Workload chain(
    "object_chain",
    [](std::size_t items) -> Job {
        return [items] {
            Ref<Cell> head;
            for (std::size_t i = 0; i < items; ++i) {
                Ref<Cell> cell = newCell();
                cell->number = head ? head->number() + 1 : 1;
                cell->next = std::exchange(head, cell);
            }
            return head->number();
        };
    },
    "plain",
    [](std::size_t items) -> Job {
        return [items] {
            std::shared_ptr<PlainCell> head;
            for (std::size_t i = 0; i < items; ++i) {
                auto cell = newPlainCell();
                cell->number = head ? head->number + 1 : 1;
                cell->next = std::exchange(head, cell);
            }
            const Count length = head->number;
            while (head)
                head = std::move(head->next);
            return length;
        };
    });

const Workload textWrites(
    "property_write_text", onCell([](const auto& cell, Count i) {
        cell->text = i % 2 == 0 ? "short" : "a text that is too long to lie in place";
        return cell->text().size();
    }),
    "plain", onPlainCell([](const auto& cell, Count i) {
        hidden(cell.get())->setText(i % 2 == 0 ? "short" : "a text that is too long to lie in place");
        return cell->text.size();
    }));

const Workload appends("property_append", onCell([](const auto& cell, Count i) {
                           if (i == 0)
                               cell->numbers = {};
                           cell->numbers.append(i);
                           return cell->numbers().size();
                       }),
                       "plain", onPlainCell([](const auto& cell, Count i) {
                           if (i == 0)
                               cell->numbers = std::vector<Count>();
                           cell->numbers.push_back(i);
                           return cell->numbers.size();
                       }));

const Workload atomicWrites("property_atomic", onCell([](const auto& cell, Count i) {
                                cell->shared = i;
                                return cell->shared();
                            }),
                            "plain", eachItem([] {
                                return
                                    [cell = newPlainCell(), mutex = std::make_shared<std::mutex>()](Count i) {
                                        {
                                            const std::lock_guard guard(*mutex);
                                            cell->shared = i;
                                        }
                                        const std::lock_guard guard(*mutex);
                                        return cell->shared;
                                    };
                            }));

/// A call by name with arguments of any type, as a program without a runtime would write it.
const Prepare plainBoxedCall = eachItem([] {
    using Method = std::function<std::any(PlainCell&, std::span<const std::any>)>;
    const std::unordered_map<std::string, Method> methods{
        {"add:",
         [](PlainCell& cell, auto arguments) { return cell.add(std::any_cast<Count>(arguments[0])); }}};
    return [methods, name = std::string("add:"), cell = newPlainCell()](Count i) {
        const std::any arguments[]{i};
        return std::any_cast<Count>(methods.at(name)(*cell, arguments));
    };
});

const Workload boxedSends("send_boxed", onCell([](const auto& cell, Count i) {
                              const Id arguments[]{i};
                              return sendBoxed(cell, hidden("add:"), arguments).template as<Count>();
                          }),
                          "plain", plainBoxedCall);

const Workload convertingSends("send_converting", onCell([](const auto& cell, Count i) {
                                   return send<"add:", Count>(cell, static_cast<int>(i));
                               }),
                               "plain", plainBoxedCall);

/// A call that first runs a list of callbacks.
const Prepare plainHookedCall = eachItem([] {
    std::vector<std::function<void(Count&)>> hooks;
    hooks.emplace_back([](Count& x) { benchmark::DoNotOptimize(x); });
    return [hooks, cell = newPlainCell()](Count i) {
        const auto kept = cell;
        for (const auto& hook : hooks)
            hook(i);
        return hidden(kept.get())->add(i);
    };
});

const Workload hookedSends("send_hooked", eachItem([] {
                               const Ref<Cell> cell = newCell();
                               hookBefore(cell, "add:", [](Invocation& call) {
                                   benchmark::DoNotOptimize(call);
                               }).detach();
                               return [cell](Count i) { return cell->add(i); };
                           }),
                           "plain", plainHookedCall);

const Workload lambdaSends(
    "send_to_lambda", eachItem([] {
        Class::of<Cell>().addMethod("twice:", [](Cell& self, Count x) { return self.number() + 2 * x; });
        return [cell = newCell()](Count i) { return send<"twice:", Count>(cell, i); };
    }),
    "plain", eachItem([] {
        // Another thread may replace the method, so it is retained while it runs.
        using Method = std::function<Count(PlainCell&, Count)>;
        return
            [method = std::make_shared<Method>([](PlainCell& self, Count x) { return self.number + 2 * x; }),
             cell = newPlainCell()](Count i) { return (*std::shared_ptr(method))(*cell, i); };
    }));

const Workload conformance("conforms_to_protocol", onCell([](const auto& cell, Count) -> Count {
                               return cell->conformsToProtocol(Protocol::of<Counter>());
                           }),
                           "plain", onPlainCell([](const auto& cell, Count) -> Count {
                               return dynamic_cast<PlainCounter*>(hidden<PlainObject*>(cell.get())) !=
                                      nullptr;
                           }));

const Workload classesByName(
    "instantiate_by_name", eachItem([] {
        return [name = std::string("Cell")](Count) {
            return Class::named(name).instantiate().as<Cell>()->number();
        };
    }),
    "plain", eachItem([] {
        const std::unordered_map<std::string, std::function<std::shared_ptr<PlainObject>()>> factories{
            {"Cell", newPlainCell}};
        return [factories, name = std::string("Cell")](Count) {
            return std::dynamic_pointer_cast<PlainCell>(factories.at(name)())->number;
        };
    }));

const Workload builtClasses(
    "build_wide_class",
    [](std::size_t items) -> Job {
        return [items] {
            static std::atomic<int> serial = 0;
            ClassBuilder builder("Built" + std::to_string(++serial), Class::of<Object>());
            for (std::size_t i = 0; i < items; ++i)
                builder.addProperty<int>("p" + std::to_string(i));
            return builder.registerClass().ivars().size();
        };
    },
    "plain",
    [](std::size_t items) -> Job {
        return [items] {
            std::unordered_map<std::string, std::function<std::any(std::any)>> methods;
            for (std::size_t i = 0; i < items; ++i)
                for (const char* verb : {"p", "setP"})
                    methods.emplace(verb + std::to_string(i), [i](const std::any&) { return i; });
            return methods.size() / 2;
        };
    },
    10'000);

} // namespace
} // namespace survey
