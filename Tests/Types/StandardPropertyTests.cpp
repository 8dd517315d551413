#include "Support/TemporaryDirectory.h"
#include "TypeFixtures.h"

#include <carob/Kit/Document.h>
#include <carob/Kit/UndoManager.h>
#include <carob/Store.h>
#include <carob/carob.h>

#include <random>

namespace type_tests {
namespace {

using Triple = std::tuple<std::int64_t, std::optional<Revision>, Priority>;
using Payload = std::variant<Bytes, Path, std::deque<Day>, std::pair<bool, double>>;

class Drawing : public Object {
    CAROB_CLASS_AS(Drawing, Object, "TypeTestsDrawing")
public:
    CAROB_PROPERTY(id, int, PrimaryKey);
    CAROB_PROPERTY(shape, Shape);
    CAROB_PROPERTY(revision, Revision);
    CAROB_PROPERTY(payload, Payload);
    CAROB_PROPERTY(origin, std::pair<int, int>);
    CAROB_PROPERTY(triple, Triple);
    CAROB_PROPERTY(shapes, std::deque<Shape>);
    CAROB_PROPERTY(names, std::list<std::string>);
    CAROB_PROPERTY(sizes, std::flat_map<Path, int>);
    CAROB_PROPERTY(days, std::flat_set<Day>);
    CAROB_PROPERTY(tree, std::unique_ptr<Tree>);
    CAROB_PROPERTY(source, Path, Indexed);
    CAROB_PROPERTY(created, Day, Indexed);
    CAROB_PROPERTY(bytes, Bytes);
    CAROB_PROPERTY(links, std::list<Ref<Drawing>>);
};

class RandomValues {
public:
    explicit RandomValues(unsigned seed) : engine_(seed) {}

    void assignAll(Drawing& drawing) {
        drawing.shape = makeShape();
        drawing.revision = makeRevision(0);
        drawing.payload = makePayload();
        drawing.origin = {makeInteger(), makeInteger()};
        drawing.triple = {engine_(), draw(2) ? std::optional(makeRevision(1)) : std::nullopt,
                          Priority(draw(2))};
        drawing.shapes = makeContainer<std::deque<Shape>>([&] { return makeShape(); });
        drawing.names = makeContainer<std::list<std::string>>([&] { return makeText(); });
        drawing.sizes =
            makeContainer<std::flat_map<Path, int>>([&] { return std::pair(makePath(), draw(9)); });
        drawing.days = makeContainer<std::flat_set<Day>>([&] { return makeDay(); });
        drawing.tree = draw(4) ? std::make_unique<Tree>(makeTree(2)) : nullptr;
        drawing.source = makePath();
        drawing.created = makeDay();
        drawing.bytes = makeBytes();
    }

private:
    int draw(int bound) { return static_cast<int>(engine_() % static_cast<unsigned>(bound)); }
    int makeInteger() { return static_cast<int>(engine_()); }
    double makeReal() { return makeInteger() / 1000.0; }
    std::string makeText() { return std::array{"", "7", "null", "é\n\"", "Circle"}[draw(5)]; }
    Bytes makeBytes() {
        return makeContainer<Bytes>([&] { return std::byte(draw(256)); });
    }

    template <class Container> Container makeContainer(const auto& makeElement) {
        Container container;
        for (int count = draw(4); count > 0; --count)
            container.insert(container.end(), makeElement());
        return container;
    }
    Path makePath() {
        return std::array{"", "/a/", "bytes:"}[draw(3)] +
               makeContainer<std::string>([&] { return char(draw(256)); });
    }
    Day makeDay() {
        return {std::chrono::year(draw(30'000) - 10'000), std::chrono::month(draw(13)),
                std::chrono::day(draw(32))};
    }
    Shape makeShape() {
        return std::array<Shape, 3>{std::monostate(), Circle{makeReal()},
                                    Rectangle{draw(9), draw(9)}}[draw(3)];
    }
    Revision makeRevision(int firstIndex) {
        const std::array<Revision, 4> revisions{std::monostate(), makeInteger(), makeText(),
                                                Circle{makeReal()}};
        return revisions[firstIndex + draw(4 - firstIndex)];
    }
    Payload makePayload() {
        return std::array<Payload, 4>{makeBytes(), makePath(), std::deque{makeDay()},
                                      std::pair(true, makeReal())}[draw(4)];
    }
    Tree makeTree(int depth) { // NOLINT(misc-no-recursion)
        if (depth == 0)
            return {makeInteger(), nullptr, {}};
        return {makeInteger(), draw(2) ? std::make_unique<Tree>(makeTree(depth - 1)) : nullptr,
                makeContainer<std::list<Tree>>([&] { return makeTree(depth - 1); })};
    }

    std::mt19937_64 engine_;
};

Ref<Drawing> makeRandomDrawing(unsigned seed) {
    const auto drawing = make<Drawing>();
    RandomValues(seed).assignAll(*drawing);
    return drawing;
}

/// Compares with the operators of the standard library, and not with the type descriptors under test.
void expectSameValues(const Ref<Drawing>& actual, const Ref<Drawing>& expected) {
    const auto tie = [](const Drawing& d) {
        return std::tie(d.shape(), d.revision(), d.payload(), d.origin(), d.triple(), d.shapes(), d.names(),
                        d.sizes(), d.days(), d.source().native(), d.created(), d.bytes());
    };
    const bool hasSameTree = actual->tree() && expected->tree() ? *actual->tree() == *expected->tree()
                                                                : actual->tree() == expected->tree();
    EXPECT_TRUE(tie(*actual) == tie(*expected) && hasSameTree) << actual << "\n" << expected;
}

TEST(StandardProperties, RoundTripThroughEveryForm) {
    for (unsigned seed = 0; seed < 60; ++seed) {
        SCOPED_TRACE(seed);
        const Ref<Drawing> original = makeRandomDrawing(seed);
        const auto reboxed = make<Drawing>();
        for (const Member& member : Class::of<Drawing>().ivars())
            setValueForKey(reboxed, member.name, valueForKey(original, member.name));
        const auto updated = makeRandomDrawing(seed + 1);
        updateFromJSON(updated, toJSON(original, {.writesNulls = true}));
        for (const Ref<Drawing>& copy :
             {fromJSON<Drawing>(toJSON(original)), fromDictionary<Drawing>(toDictionary(original)),
              unarchive<Drawing>(archive(original)), deepCopy(original), reboxed, updated}) {
            expectSameValues(copy, original);
            EXPECT_TRUE(isEqualByValue(copy, original));
            EXPECT_EQ(hashByValue(copy), hashByValue(original));
        }
        EXPECT_FALSE(isEqualByValue(original, makeRandomDrawing(seed + 1)));
    }
}

TEST(StandardProperties, AssignmentsAreObservedAndUndone) {
    for (unsigned seed = 0; seed < 15; ++seed) {
        SCOPED_TRACE(seed);
        const Ref<Drawing> drawing = makeRandomDrawing(seed);
        const Ref<Drawing> mirror = makeRandomDrawing(seed);
        const Subscription observation = observeAllKeys(drawing, [&](const Change& change) {
            setValueForKey(mirror, change.keyPath(), change.newValue());
        });
        UndoManager undoManager;
        const Subscription attachment = undoManager.attach(drawing);
        undoManager.group("Assign", [&] { RandomValues(seed + 100).assignAll(*drawing); });
        expectSameValues(mirror, drawing);
        ASSERT_TRUE(undoManager.undo());
        expectSameValues(drawing, makeRandomDrawing(seed));
        expectSameValues(mirror, drawing);
        ASSERT_TRUE(undoManager.redo());
        expectSameValues(drawing, makeRandomDrawing(seed + 100));
    }
}

TEST(StandardProperties, CollectionEditsAreObservedAndUndone) {
    const auto drawing = make<Drawing>();
    drawing->names = {"a", "b", "c", "d"};
    const Ref<Drawing> original = deepCopy(drawing);
    std::vector<std::string> changes;
    const Subscription observation = observe(drawing, "names", [&](const Change& change) {
        changes.push_back(std::format("{} {}", change.oldValue(), change.newValue()));
    });
    int byteCount = 0;
    const Subscription countObservation = observe(
        drawing, "bytes.@count", [&](const Change& change) { byteCount = change.newValue().as<int>(); });
    UndoManager undoManager;
    const Subscription attachment = undoManager.attach(drawing);
    undoManager.group("Edit", [&] {
        drawing->names.remove(1, 2);
        drawing->names.insert(0, "e");
        ArrayProxy(drawing, "names").replace(2, "f");
        drawing->shapes.append(Circle{1});
        drawing->shapes.modify(0, [](Shape& shape) { shape = Rectangle{}; });
        drawing->sizes.replace("/a", 1);
        drawing->days.insert(2024y / 2 / 29);
        drawing->bytes.append(std::byte{1});
    });
    EXPECT_THAT(changes, testing::ElementsAre(R"(["b", "c"] nil)", R"(nil ["e"])", R"(["d"] ["f"])"));
    EXPECT_EQ(byteCount, 1);
    const Ref<Drawing> edited = deepCopy(drawing);
    undoManager.undo();
    expectSameValues(drawing, original);
    undoManager.redo();
    expectSameValues(drawing, edited);
}

TEST(StandardProperties, TypedObserversReceiveCopiesOfOwnedObjects) {
    const auto drawing = make<Drawing>();
    drawing->tree = std::make_unique<Tree>(1);
    int valueSum = 0;
    const Subscription observation =
        observe(drawing, &Drawing::tree,
                [&](const std::unique_ptr<Tree>& oldTree, const std::unique_ptr<Tree>& newTree) {
                    valueSum = oldTree->value + newTree->value;
                });
    setValueForKeyPath(drawing, "tree.value", 2);
    EXPECT_EQ(valueSum, 3);
}

TEST(StandardProperties, KeyPathsAndPredicatesReachInside) {
    const auto drawing = make<Drawing>();
    updateFromJSON(drawing, R"({"shape":{"Circle":{"radius":2}},"revision":"draft","origin":[3,4],
        "triple":[5,null,"high"],"shapes":[{"Rectangle":{"width":6}},{"Circle":{"radius":7}}],"names":["a","b"],
        "tree":{"next":{"value":8}},"source":"/srv/a.svg","created":"2024-02-29"})");
    for (const char* format :
         {"shape.Circle.radius == 2", "shape.Rectangle.width == nil", "revision == 'draft'",
          "revision.radius == nil", "origin.first == 3 AND origin.1 == 4",
          "triple.0 == 5 AND triple.2 == 'high'", "names.@count == 2", "shapes.1.Circle.radius == 7",
          "ANY shapes.Circle.radius == 7", "'b' IN names", "tree.next.value == 8", "source ENDSWITH '.svg'",
          "created > '2024-01-01'"})
        EXPECT_TRUE(Predicate(format).evaluate(drawing)) << format;

    std::string observedRadius;
    const Subscription observation = observe(drawing, "shapes.1.Circle.radius", [&](const Change& change) {
        observedRadius = describe(change.newValue());
    });
    setValueForKeyPath(drawing, "shapes.1.Circle.radius", 1.5);
    setValueForKeyPath(drawing, "shape.Rectangle", Rectangle{1, 2});
    setValueForKeyPath(drawing, "origin.second", 9);
    setValueForKey(drawing, "revision", 7);
    EXPECT_EQ(observedRadius, "1.5");
    EXPECT_TRUE(drawing->shape() == Shape(Rectangle{1, 2}) && drawing->revision() == Revision(7));
    EXPECT_EQ(drawing->origin().second, 9);
    EXPECT_ERROR(undefinedKey, "has no key 'Oval'", (void)valueForKeyPath(drawing, "shape.Oval"));
    EXPECT_ERROR(typeMismatch, "does not exist", setValueForKey(drawing, "created", "2023-02-29"));
}

TEST(StandardProperties, DocumentsSaveThem) {
    const test::TemporaryDirectory directory;
    {
        auto document =
            Document<Drawing>::openOrCreate(directory / "drawing", {.autosaveDelay = std::nullopt});
        RandomValues(1).assignAll(*document.model());
        document.save();
    }
    expectSameValues(Document<Drawing>::open(directory / "drawing").model(), makeRandomDrawing(1));
}

TEST(StandardProperties, ObjectStoresSaveAndQueryThem) {
    const test::TemporaryDirectory directory;
    constexpr int drawingCount = 10;
    {
        ObjectStore store(directory / "store");
        const auto index = make<Drawing>();
        index->id = drawingCount;
        index->source = "/srv/index";
        index->created = 2024y / 2 / 29;
        index->revision = "index";
        for (int id = 0; id < drawingCount; ++id) {
            index->links.append(makeRandomDrawing(id));
            index->links().back()->id = id;
        }
        store.insert(index);
        store.save();
    }
    const ObjectStore store(directory / "store");
    const auto matches = store.fetch<Drawing>(
        {.predicate =
             Predicate("source BEGINSWITH '/srv' AND created == '2024-02-29' AND revision == 'index'")});
    ASSERT_EQ(matches.size(), 1U);
    ASSERT_EQ(matches[0]->links().size(), std::size_t{drawingCount});
    for (unsigned id = 0; const Ref<Drawing>& link : matches[0]->links())
        expectSameValues(link, makeRandomDrawing(id++));
    EXPECT_FALSE(store.hasUnsavedChanges());
}

} // namespace
} // namespace type_tests
