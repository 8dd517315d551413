#include "ArchiveFixtures.h"

#include <functional>
#include <random>
#include <set>

#include <malloc.h>

namespace keyed_archive_preservation_tests {

struct Reading {
    int value = 0;
    auto operator<=>(const Reading&) const = default;
};

struct Annotation {
    std::optional<std::string> text = "default";
    std::vector<std::optional<int>> marks;
    carob::Ref<archive_fixtures::Town> town;
};

} // namespace keyed_archive_preservation_tests

template <> struct carob::TypeTraits<keyed_archive_preservation_tests::Reading> {
    using Fields = carob::Fields<carob::Field<"value", &keyed_archive_preservation_tests::Reading::value>>;
};

template <> struct carob::TypeTraits<keyed_archive_preservation_tests::Annotation> {
    using Struct = keyed_archive_preservation_tests::Annotation;
    using Fields = carob::Fields<carob::Field<"text", &Struct::text>, carob::Field<"marks", &Struct::marks>,
                                 carob::Field<"town", &Struct::town>>;
};

namespace keyed_archive_preservation_tests {

using namespace archive_fixtures;
using Readings = std::vector<Reading>;
using Tags = std::vector<int>;

class Sensor : public Object {
    CAROB_CLASS_AS(Sensor, Object, "KASensor")
public:
    using ReadingMap = std::map<std::string, Reading>;
    using ReadingPair = std::array<Reading, 2>;
    CAROB_PROPERTY(readings, Readings);
    CAROB_PROPERTY(rows, std::vector<Readings>);
    CAROB_PROPERTY(named, ReadingMap);
    CAROB_PROPERTY(distinct, std::set<Reading>);
    CAROB_PROPERTY(bounds, ReadingPair);
    CAROB_PROPERTY(annotations, std::vector<Annotation>);
    CAROB_PROPERTY(frame, Value);
    CAROB_PROPERTY(frames, std::vector<Value>);
};

class ManualSensor : public Object {
    CAROB_CLASS_AS(ManualSensor, Object, "KAManualSensor")
public:
    CAROB_PROPERTY(samples, Readings);

    CAROB_METHOD(void, encodeWithCoder, (Coder & coder) const) { coder.encode("readings", samples()); }
    CAROB_METHOD(void, initWithCoder, (Coder & coder)) { samples = coder.decode<Readings>("readings"); }
};

/// A Reading as a newer schema stores it. `tag` is the unknown field.
Dictionary makeTagged(int value, int tag) {
    return Dictionary{{"value", value}, {"tag", tag}};
}

/// An array of readings with the tags 10, 20, 30 and so on.
Array makeTaggedArray(const std::vector<int>& values) {
    const MutableArray readings;
    for (const int value : values)
        readings.append(makeTagged(value, 10 * static_cast<int>(readings.size() + 1)));
    return readings;
}

template <class T = Sensor> Ref<T> readSensor(const std::string& key, const Id& value) {
    const auto stored = make<ArchivedObject>(ArchivedClass{std::string(Class::of<T>().name())});
    stored->set(key, value);
    return unarchive<T>(archive(stored));
}

Id getStored(const Data& bytes, std::string_view keyPath) {
    return ArchiveDocument::read(bytes).valueForKeyPath(keyPath).root();
}

/// The tag of each archived element at `keyPath`, or 0 for an element that has none.
Tags getTags(const Id& object, std::string_view keyPath = "readings", const ArchiveOptions& options = {}) {
    const Id stored = getStored(archive(object, options), keyPath);
    Tags tags;
    for (const Id& element : stored.is<Set>() ? stored.as<Set>().toArray() : stored.as<Array>()) {
        const Id tag = element.as<Dictionary>()["tag"];
        tags.push_back(tag.isNil() ? 0 : tag.as<int>());
    }
    return tags;
}

TEST(UnknownFieldSlots, FollowModifyAndReplace) {
    const auto sensor = readSensor("readings", makeTaggedArray({1, 2, 3}));
    sensor->readings.modify(1, [](Reading& reading) { reading.value = 7; });
    sensor->readings.replace(2, {8});
    EXPECT_EQ(getTags(sensor), (Tags{10, 20, 30}));
    EXPECT_EQ(roundTrip(sensor)->readings(), (Readings{{1}, {7}, {8}}));
}

TEST(UnknownFieldSlots, FollowRemovalAmongEqualElements) {
    const auto sensor = readSensor("readings", makeTaggedArray({1, 1, 1}));
    sensor->readings.remove(0);
    EXPECT_EQ(getTags(sensor), (Tags{20, 30}));
    sensor->readings.insert(1, {1});
    EXPECT_EQ(getTags(sensor), (Tags{20, 0, 30}));
}

TEST(UnknownFieldSlots, FollowAMovedElement) {
    const auto sensor = readSensor("readings", makeTaggedArray({1, 2, 3}));
    sensor->readings.remove(0);
    sensor->readings.append({1});
    sensor->readings.modify(2, [](Reading& reading) { ++reading.value; });
    EXPECT_EQ(getTags(sensor), (Tags{20, 30, 10}));
}

TEST(UnknownFieldSlots, SurviveAThrowingModify) {
    const auto sensor = readSensor("readings", makeTaggedArray({1, 2}));
    const auto incrementAndThrow = [](Reading& reading) {
        reading.value = 9;
        throw std::runtime_error("interrupted");
    };
    EXPECT_THROW(sensor->readings.modify(0, incrementAndThrow), std::runtime_error);
    EXPECT_EQ(getTags(sensor), (Tags{10, 20}));
}

TEST(UnknownFieldSlots, RandomEditsAndTheirReversalMatchAModel) {
    for (unsigned seed = 0; seed < 20; ++seed) {
        std::mt19937 random(seed);
        const auto sensor = readSensor("readings", makeTaggedArray({1, 1, 2, 1, 2, 3, 1, 1}));
        Tags expected = getTags(sensor);
        std::vector<std::pair<Tags, std::function<void()>>> history;
        for (int step = 0; step < 10 && !expected.empty(); ++step) {
            const std::size_t index = random() % expected.size();
            const auto offset = static_cast<std::ptrdiff_t>(index);
            const Reading oldValue = sensor->readings()[index];
            switch (random() % 3) {
            case 0:
                history.emplace_back(expected, [=] { sensor->readings.insert(index, oldValue); });
                sensor->readings.remove(index);
                expected.erase(expected.begin() + offset);
                break;
            case 1:
                history.emplace_back(expected, [=] { sensor->readings.remove(index); });
                sensor->readings.insert(index, {100 + step});
                expected.insert(expected.begin() + offset, 0);
                break;
            default:
                history.emplace_back(expected, [=] { sensor->readings.replace(index, oldValue); });
                sensor->readings.modify(index,
                                        [](Reading& reading) { reading.value = reading.value % 3 + 1; });
            }
        }
        ASSERT_EQ(getTags(sensor), expected) << "seed " << seed;
        for (; !history.empty(); history.pop_back()) {
            history.back().second();
            ASSERT_EQ(getTags(sensor), history.back().first) << "seed " << seed;
        }
    }
}

TEST(UnknownFieldSlots, UnambiguousAssignmentsMatch) {
    const auto sensor = readSensor("readings", makeTaggedArray({1, 1, 2, 3}));
    sensor->readings = Readings{{1}, {1}, {2}, {3}, {4}};
    EXPECT_EQ(getTags(sensor), (Tags{10, 20, 30, 40, 0}));
    sensor->readings = Readings{{3}, {2}};
    sensor->readings.replace(0, {5});
    EXPECT_EQ(getTags(sensor), (Tags{40, 30}));
    sensor->readings.replace(0, {3});
    sensor->readings = Readings{{1}, {1}, {2}, {3}};
    EXPECT_EQ(getTags(sensor), (Tags{10, 20, 30, 40}));
}

TEST(UnknownFieldSlots, AmbiguousAssignmentsThrowOrAreReported) {
    const Readings original{{1}, {1}, {2}};
    for (const Readings& assigned : {Readings{{1}, {2}}, Readings{{2}, {1}, {1}}, Readings{{1}, {1}, {9}}}) {
        const auto sensor = readSensor("readings", makeTaggedArray({1, 1, 2}));
        sensor->readings = assigned;
        EXPECT_ERROR(unsupported, "readings: cannot match", (void)archive(sensor));
        sensor->readings.append({5});
        std::vector<std::string> keyPaths;
        const ArchiveOptions options{.onUnmatchedUnknownFields = [&](const Error& error) {
            keyPaths.push_back(error.location().keyPath);
        }};
        EXPECT_EQ(getTags(sensor, "readings", options), Tags(assigned.size() + 1));
        EXPECT_EQ(keyPaths, std::vector<std::string>{"readings"});
        sensor->readings = original;
        EXPECT_EQ(getTags(sensor), (Tags{10, 20, 30}));
    }
}

TEST(UnknownFieldSlots, NestedVectorsFollowTheirRow) {
    const auto sensor = readSensor("rows", Array{makeTaggedArray({1}), makeTaggedArray({1, 2})});
    sensor->rows.remove(0);
    sensor->rows.modify(0, [](Readings& row) { row.insert(row.begin(), {0}); });
    EXPECT_EQ(getTags(sensor, "rows.0"), (Tags{0, 10, 20}));
    sensor->rows.modify(0, [](Readings& row) { row[1].value = 5; });
    EXPECT_ERROR(unsupported, "rows[0]: cannot match", (void)archive(sensor));
}

TEST(UnknownFieldSlots, MapValuesFollowTheirKeyUntilRemoval) {
    const auto sensor = readSensor("named", Dictionary{{"a", makeTagged(1, 10)}});
    sensor->named.replace("a", {2});
    sensor->named.remove("a");
    sensor->named.insert("a", {3});
    EXPECT_EQ(getStored(archive(sensor), "named.a"), (Dictionary{{"value", 3}}));
    sensor->named.remove("a");
    sensor->named.insert("a", {2});
    sensor->named.replace("a", {1});
    EXPECT_EQ(getStored(archive(sensor), "named.a"), makeTagged(1, 10));
}

TEST(UnknownFieldSlots, SetElementsFollowInsertAndRemove) {
    const auto sensor = readSensor("distinct", makeTaggedArray({1, 2}));
    sensor->distinct.remove({1});
    sensor->distinct.insert({3});
    EXPECT_EQ(getTags(sensor, "distinct"), (Tags{20, 0}));
    sensor->distinct.insert({1});
    EXPECT_EQ(getTags(sensor, "distinct"), (Tags{10, 20, 0}));
    sensor->distinct = std::set<Reading>{{1}, {4}};
    EXPECT_ERROR(unsupported, "distinct: cannot match", (void)archive(sensor));
    EXPECT_ERROR(unsupported, "distinct: cannot match",
                 (void)archive(readSensor("distinct", makeTaggedArray({1, 1}))));
}

TEST(UnknownFieldSlots, FixedArraysFollowEditsAndSwaps) {
    const auto sensor = readSensor("bounds", makeTaggedArray({1, 2}));
    sensor->bounds = Sensor::ReadingPair{{{1}, {5}}};
    EXPECT_EQ(getTags(sensor, "bounds"), (Tags{10, 20}));
    sensor->bounds = Sensor::ReadingPair{{{2}, {1}}};
    EXPECT_EQ(getTags(sensor, "bounds"), (Tags{20, 10}));
}

TEST(UnknownFieldSlots, FollowEditsOfAManuallyDecodedProperty) {
    const auto sensor = readSensor<ManualSensor>("readings", makeTaggedArray({1, 1}));
    sensor->samples.remove(0);
    EXPECT_EQ(getTags(sensor), Tags{20});
}

TEST(UnknownFieldSlots, CopiesAreIndependent) {
    const auto sensor = readSensor("readings", makeTaggedArray({1, 1}));
    const auto copy = send<"copy", Id>(sensor).as<Sensor>();
    copy->readings.remove(0);
    EXPECT_EQ(getTags(copy), Tags{20});
    EXPECT_EQ(getTags(sensor), (Tags{10, 20}));

    const auto annotated = readSensor("annotations", Array{Dictionary{{"town", make<Town>()}, {"tag", 10}}});
    EXPECT_EQ(getTags(deepCopy(annotated), "annotations"), Tags{10});
}

TEST(UnknownSubclass, IsReadAsItsSuperclassAndWrittenBack) {
    const ArchivedClass governor{"Governor", {"Governor", "KAMayor", "KACitizen", "NSObject"}};
    const auto stored = make<ArchivedObject>(governor);
    stored->set("name", "Li");
    stored->set("province", "Hunan");
    const auto citizens = unarchive<std::vector<Ref<Citizen>>>(archive(Array{stored}));
    EXPECT_EQ(citizens.at(0)->className(), "KAMayor");
    citizens[0]->name = "Wang";
    for (const Ref<Citizen>& written : {citizens[0], deepCopy(citizens[0])}) {
        const auto result = unarchive<Id>(archive(written)).as<ArchivedObject>();
        EXPECT_EQ(result->archivedClass(), governor);
        EXPECT_EQ(result->get("name"), "Wang");
        EXPECT_EQ(result->get("province"), "Hunan");
    }
    EXPECT_ERROR(unknownClass, "Governor", (void)unarchive<Town>(archive(stored)));
    EXPECT_ERROR(unknownClass, "Governor",
                 (void)unarchive<Citizen>(archive(stored), {.refusesOtherClasses = true}));
}

TEST(UnknownSubclass, IsSharedBetweenTypedAndUntypedMembers) {
    const auto stored = make<ArchivedObject>(ArchivedClass{"Leaf", {"Leaf", "KANode", "NSObject"}});
    const auto root = make<ArchivedObject>(ArchivedClass{"KANode"});
    root->set("payload", stored);
    root->set("next", stored);
    const auto node = unarchive<Node>(archive(root));
    EXPECT_EQ(node->payload(), Id(node->next()));
    EXPECT_EQ(getStored(archive(node), "next.$class"), "Leaf");
}

TEST(UnknownSubclass, ResolvesToAClassRegisteredLater) {
    const Data bytes =
        archive(make<ArchivedObject>(ArchivedClass{"KALateTown", {"KALateTown", "KATown", "NSObject"}}));
    EXPECT_EQ(unarchive<Town>(bytes)->className(), "KATown");
    (void)ClassBuilder("KALateTown", Class::of<Town>()).registerClass();
    EXPECT_EQ(unarchive<Town>(bytes)->className(), "KALateTown");
}

/// The runtime rejects this class, because it declares an inherited property again with another type.
class InvalidTown : public Town {
    CAROB_CLASS(InvalidTown, Town)
public:
    CAROB_PROPERTY(name, double);
};

TEST(SubclassLookup, InvalidClassCostsNoMemory) {
    ASSERT_THROW(static_cast<void>(Class::of<InvalidTown>()), Error);
    const Data bytes =
        archive(make<ArchivedObject>(ArchivedClass{"KAOtherTown", {"KAOtherTown", "KATown", "NSObject"}}));
    const auto measureHeapAfterLookups = [&] {
        for (int round = 0; round < 50; ++round) {
            static_cast<void>(Class::all());
            static_cast<void>(unarchive<Town>(bytes));
        }
        return mallinfo2().uordblks;
    };
    const std::size_t heapSize = measureHeapAfterLookups();
    EXPECT_LE(measureHeapAfterLookups(), heapSize + 10'000);
}

TEST(TopLevelKeys, AreWrittenBackWithTheRoot) {
    const auto town = make<Town>();
    const auto root = citizen("Li");
    root->town = town;
    KeyedArchiver archiver;
    archiver.encode("version", 7);
    archiver.encode("root", root);
    archiver.encode("capital", town);
    const Data bytes = archiver.finish();

    const auto object = unarchive<Citizen>(bytes);
    const auto graph = unarchiveGraph<Citizen>(bytes);
    object->town()->name = "Xian";
    graph->town()->name = "Xian";
    for (const Data& written : {archive(object), archive(graph), archive(deepCopy(object))}) {
        KeyedUnarchiver unarchiver(written);
        EXPECT_EQ(unarchiver.decode<int>("version", 0), 7);
        const auto capital = unarchiver.decode<Town>("capital");
        ASSERT_EQ(capital, unarchiver.decode<Citizen>("root")->town());
        EXPECT_EQ(capital->name(), "Xian");
    }
}

TEST(TopLevelKeys, GraphKeepsTheRootKeyAndArchiverName) {
    ArchiveBuilder file;
    file.document.setEnvelope(file.document.envelope().merged(Dictionary{{"$archiver", "MSArchiver"}}));
    file.document.setTop({{"page", file.array({file.bare(1)})}});
    const Written written(archive(unarchiveGraph<std::vector<int>>(file.document.write())));
    EXPECT_EQ(written.document.top().keys(), Array{"page"});
    EXPECT_EQ(written.document.envelope()["$archiver"], "MSArchiver");
}

TEST(GraphCycles, SurviveWhileRetainedAndAreFreedByTheirNextOwner) {
    ArchiveBuilder file;
    const Id first = file.reserve();
    const Id second = file.object("KANode", {{"payload", file.array({first}, "NSMutableArray")}});
    const Data bytes = file.finish(file.define(first, "KANode", {{"next", second}}));
    const int initialCount = InstanceCounter::liveCount;
    {
        const auto destination = unarchiveGraph<Node>(archive(make<Node>()));
        destination->next = unarchiveGraph<Node>(bytes)->next();
        const Ref<Node> moved = destination->next();
        EXPECT_EQ(moved->payload().as<Array>()[0].as<Node>()->next(), moved);
    }
    EXPECT_EQ(InstanceCounter::liveCount, initialCount);
}

TEST(GraphCycles, SurviveWhileACollectionSnapshotRetainsThem) {
    ArchiveBuilder file;
    const Id root = file.reserve();
    file.define(root, "KANode", {{"payload", file.array({root}, "NSMutableArray")}});
    const Array snapshot = unarchiveGraph<Node>(file.finish(root))->payload().as<Array>();
    const auto node = snapshot[0].as<Node>();
    EXPECT_FALSE(node->payload().isNil());
    node->payload = Id();
}

TEST(ArchivedValues, InvalidUTF8RoundTrips) {
    using Names = std::map<std::string, std::optional<std::string>>;
    for (const auto format : {PropertyListFormat::binary, PropertyListFormat::xml})
        for (const std::string name : {"caf\xE9", "\xED\xA0\xBD", "\xED\xA0\xBD\xED\xB8\x80"}) {
            EXPECT_EQ(roundTrip(citizen(name), format)->name(), name);
            EXPECT_EQ(roundTrip(Names{{name, name}}, format), (Names{{name, name}}));
        }
}

TEST(ArchivedValues, EmptyOptionalInAStructIsSwiftNil) {
    const Data bytes = archive(Annotation{.text = std::nullopt, .marks = {1, std::nullopt}, .town = {}});
    EXPECT_EQ(getStored(bytes, "text"), "$null");
    EXPECT_EQ(getStored(bytes, "marks"), (Array{1, "$null"}));
    const auto annotation = unarchive<Annotation>(bytes);
    EXPECT_EQ(annotation.text, std::nullopt);
    EXPECT_EQ(annotation.marks, (std::vector<std::optional<int>>{1, std::nullopt}));
    EXPECT_EQ(roundTrip(Annotation{.text = "$null", .marks = {}, .town = {}}).text, "$null");
    EXPECT_EQ(unarchive<std::vector<std::optional<int>>>(archive(Array{"$null"})).at(0), std::nullopt);
}

TEST(ArchivedValues, UnsetValueIsNil) {
    const auto sensor = make<Sensor>();
    sensor->frames.append(Value());
    EXPECT_EQ(Written(archive(sensor)).root()["frame"], ArchiveBuilder::uid(0));
    EXPECT_TRUE(roundTrip(sensor)->frame().empty());
    EXPECT_TRUE(roundTrip(sensor)->frames().at(0).empty());
    const Written array(archive(Array{Value()}));
    EXPECT_EQ(array.classOf(array.root()["NS.objects"].as<Array>()[0]), "NSNull");
    EXPECT_EQ(roundTrip(Array{Value()}), Array{Value()});
}

} // namespace keyed_archive_preservation_tests
