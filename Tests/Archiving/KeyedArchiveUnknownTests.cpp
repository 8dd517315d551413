#include "ArchiveFixtures.h"

namespace keyed_archive_unknown_tests {

struct Stop {
    int minute = 0;
};

} // namespace keyed_archive_unknown_tests

template <> struct carob::TypeTraits<keyed_archive_unknown_tests::Stop> {
    using Fields = carob::Fields<carob::Field<"minute", &keyed_archive_unknown_tests::Stop::minute>>;
};

namespace keyed_archive_unknown_tests {

using namespace archive_fixtures;

TEST(UnknownClass, IsEditableAndWrittenBack) {
    ArchiveBuilder file;
    const Id self = file.object("Widget", {{"size", 3},
                                           {"boxed", file.bare(4)},
                                           {"description", file.bare("knob")},
                                           {"parts", Array{file.bare("a"), ArchiveBuilder::uid(0), 5}},
                                           {"none", ArchiveBuilder::uid(0)}});
    const auto widget = unarchive<Id>(file.finish(self)).as<ArchivedObject>();
    EXPECT_EQ(widget->archivedClass(), (ArchivedClass{"Widget", {"Widget", "NSObject"}}));
    EXPECT_EQ(widget->valueForKey("description"), "knob");
    EXPECT_EQ(widget->valueForKeyPath("parts.0"), "a");
    EXPECT_ERROR(undefinedKey, "colour", (void)widget->valueForKey("colour"));
    EXPECT_THAT(describe(widget), testing::StartsWith("Widget(size: 3, boxed: 4, description: \"knob\""));
    widget->setValueForKey("size", 30);
    widget->setValueForKey("boxed", 40);
    EXPECT_TRUE(widget->remove("description"));

    const Written written(archive(widget));
    EXPECT_EQ(written.classOf(written.rootReference()), "Widget");
    EXPECT_EQ(written.root().keys(), (Array{"size", "boxed", "parts", "none", "$class"}));
    EXPECT_EQ(written.root()["size"], 30);
    EXPECT_EQ(written.follow(written.root()["boxed"]), 40);
    EXPECT_EQ(written.root()["parts"].as<Array>().subarray(1, 2), (Array{ArchiveBuilder::uid(0), 5}));
}

/// A citizen with two unknown keys. One leads to a pet, which refers to the citizen and to the town.
Ref<Citizen> readNewerCitizen() {
    ArchiveBuilder file;
    const Id root = file.reserve();
    const Id town = file.object("KATown", {{"name", file.bare("Old")}});
    const Id pet = file.object("Pet", {{"owner", root}, {"home", town}});
    return unarchive<Citizen>(
        file.finish(file.define(root, "KACitizen", {{"town", town}, {"pet", pet}, {"height", 1.8}})));
}

TEST(UnknownKeys, PreserveSharingAndRetainNothing) {
    const int initialCount = InstanceCounter::liveCount;
    {
        const auto li = readNewerCitizen();
        li->town()->name = "New";
        const Written written(archive(li));
        const auto petFields = written.follow(written.root()["pet"]).as<Dictionary>();
        EXPECT_EQ(written.root()["height"], 1.8);
        EXPECT_EQ(petFields["owner"], written.rootReference());
        EXPECT_EQ(petFields["home"], written.root()["town"]);
        EXPECT_EQ(written.document.valueForKeyPath("pet.home.name").root(), "New");

        li->town = nullptr;
        EXPECT_EQ(Written(archive(li)).document.valueForKeyPath("pet.home.name").root(), "Old");
    }
    EXPECT_EQ(InstanceCounter::liveCount, initialCount);
}

class Club : public Object {
    CAROB_CLASS_AS(Club, Object, "KASociety")
public:
    CAROB_PROPERTY(first, Ref<Citizen>);
    CAROB_PROPERTY(guests, std::vector<Weak<Citizen>>);
    CAROB_PROPERTY(last, Ref<Citizen>);
};

TEST(UnknownKeys, KeepTheTargetOfAWeakReference) {
    const int initialCount = InstanceCounter::liveCount;
    {
        ArchiveBuilder file;
        const Id root = file.reserve();
        const Id wang = file.object("KACitizen", {{"name", file.bare("Wang")}, {"club", root}});
        const auto club = unarchive<Club>(
            file.finish(file.define(root, "KASociety",
                                    {{"first", file.object("KACitizen", {{"mentor", wang}})},
                                     {"guests", file.array({wang})},
                                     {"last", file.object("KACitizen", {{"mentor", wang}})}})));
        EXPECT_FALSE(roundTrip(club)->guests()[0].lock()) << "nothing holds it";

        const Id holder = file.object("KACitizen", {{"friend", wang}, {"mentor", wang}});
        const auto retained = unarchive<Club>(
            file.finish(file.define(root, "KASociety",
                                    {{"first", holder},
                                     {"guests", file.array({wang})},
                                     {"last", file.object("KACitizen", {{"mentor", wang}})}})));
        const Written written(archive(retained));
        for (const char* path :
             {"first.mentor.name", "first.friend.name", "guests.0.name", "last.mentor.name"})
            EXPECT_EQ(written.document.valueForKeyPath(path).root(), "Wang") << path;
        const auto first = written.follow(written.root()["first"]).as<Dictionary>();
        EXPECT_EQ(first["mentor"], first["friend"]);

        retained->first()->mentor = Weak<Citizen>();
        const Written cleared(archive(retained));
        EXPECT_EQ(cleared.follow(cleared.root()["first"]).as<Dictionary>()["mentor"], ArchiveBuilder::uid(0));
    }
    EXPECT_EQ(InstanceCounter::liveCount, initialCount);
}

class Route : public Object {
    CAROB_CLASS_AS(Route, Object, "KARoute")
public:
    using Timetable = std::map<std::string, Stop>;
    CAROB_IVAR(start, std::optional<Stop>, FormerName<"origin">);
    CAROB_IVAR(stops, std::vector<Stop>);
    CAROB_IVAR(named, Timetable);
    CAROB_IVAR(opened, Date);
    CAROB_IVAR(closed, std::chrono::system_clock::time_point);
    CAROB_IVAR(tags, Array);
    CAROB_IVAR(title, std::string);
    Stop byHand;

    CAROB_METHOD(void, encodeWithCoder, (Coder & coder) const) {
        coder.encodeProperties();
        coder.encode("byHand", byHand);
    }
    CAROB_METHOD(void, initWithCoder, (Coder & coder)) {
        coder.decodeProperties();
        byHand = coder.decode<Stop>("byHand", Stop());
    }
};

class Line : public Object {
    CAROB_CLASS_AS(Line, Object, "KALine")
public:
    CAROB_IVAR(stops, std::vector<Stop>);
};

Id addNewerStop(ArchiveBuilder& file, int minute, const std::string& platform) {
    return file.object("NSDictionary", {{"NS.keys", Array{file.bare("minute"), file.bare("platform")}},
                                        {"NS.objects", Array{file.bare(minute), file.bare(platform)}}});
}

Id getArchivedValue(const Id& object, std::string_view path) {
    return Written(archive(object)).document.valueForKeyPath(path).root();
}

TEST(UnknownFields, SurviveStructEdits) {
    ArchiveBuilder file;
    const Id named = file.object(
        "NSDictionary", {{"NS.keys", Array{file.bare("b"), file.bare("a")}},
                         {"NS.objects", Array{addNewerStop(file, 2, "B"), addNewerStop(file, 2, "A")}}});
    const auto route = unarchive<Route>(file.finish(file.object(
        "KARoute",
        {{"origin", addNewerStop(file, 1, "S")}, {"named", named}, {"byHand", addNewerStop(file, 3, "H")}})));
    route->start->minute = route->named["a"].minute = route->byHand.minute = 9;
    for (const Ref<Route>& saved : {route, roundTrip(route)})
        for (const auto& [path, platform] : {std::pair{"start", "S"}, {"named.a", "A"}, {"byHand", "H"}}) {
            EXPECT_EQ(getArchivedValue(saved, std::string(path) + ".minute"), 9);
            EXPECT_EQ(getArchivedValue(saved, std::string(path) + ".platform"), platform);
        }
    EXPECT_EQ(getArchivedValue(route, "named.b.platform"), "B");
    route->start.reset();
    EXPECT_FALSE(roundTrip(route)->start);
}

TEST(UnknownFields, FollowUnchangedElementsOfAnIvar) {
    ArchiveBuilder file;
    const Id stops =
        file.array({addNewerStop(file, 1, "A"), addNewerStop(file, 2, "B"), addNewerStop(file, 3, "C")});
    const auto line = unarchive<Line>(file.finish(file.object("KALine", {{"stops", stops}})));
    line->stops = {{0}, {3}, {2}, {1}};
    EXPECT_EQ(getArchivedValue(line, "stops.1.platform"), "C");
    EXPECT_EQ(getArchivedValue(line, "stops.3.platform"), "A");
    line->stops = {{2}};
    EXPECT_EQ(getArchivedValue(line, "stops.0.platform"), "B");
    line->stops[0].minute = 7;
    EXPECT_ERROR(unsupported, "stops: cannot match", (void)archive(line));
}

TEST(UnknownFields, OfFoundationRecordsArePreservedOrRejected) {
    ArchiveBuilder file;
    const auto read = [&](const Dictionary& fields) {
        return unarchive<Route>(file.finish(file.object("KARoute", fields)));
    };
    const Id date = file.object("NSDate", {{"NS.time", 1.5}, {"zone", file.bare("CET")}});
    const auto route = read({{"opened", date}, {"closed", date}});
    const auto getZone = [&](const char* key) {
        const Written written(archive(route));
        const Id zone = written.follow(written.root()[key]).as<Dictionary>()["zone"];
        return zone.isNil() ? zone : written.follow(zone);
    };
    EXPECT_EQ(getZone("opened"), "CET");
    EXPECT_EQ(getZone("closed"), "CET");
    route->opened = Date::fromReferenceSeconds(2);
    EXPECT_TRUE(getZone("opened").isNil());
    EXPECT_EQ(roundTrip(route)->opened, Date::fromReferenceSeconds(2));

    const Id list = file.object("NSArray", {{"NS.objects", Array{}}, {"extra", 2}});
    for (const std::string key : {"tags", "stops"})
        EXPECT_ERROR(unsupported, key + ": this was read from an object of class NSArray with unknown keys",
                     (void)archive(read({{key, list}})));
    EXPECT_ERROR(typeMismatch, "title",
                 (void)read({{"title", file.object("NSMutableString", {{"NS.string", "a"}, {"extra", 2}})}}));
}

TEST(UnknownKeys, AreValidatedOnReading) {
    ArchiveBuilder file;
    const Id extra = file.array({ArchiveBuilder::uid(99)});
    EXPECT_ERROR(syntax, "extra: reference to object 99",
                 (void)unarchive<Town>(file.finish(file.object("KATown", {{"extra", extra}}))));
}

class Traveller : public Object {
    CAROB_CLASS_AS(Traveller, Object, "KATraveller")
public:
    CAROB_METHOD(void, initWithCoder, (Coder & coder)) {
        try {
            home = coder.decode<Town>("former");
        } catch (const Error&) {
            coder.discard("former");
            home = coder.decode<Town>("home");
        }
    }
    CAROB_IVAR(home, Ref<Town>);
};

TEST(UnknownKeys, AreValidatedAgainAfterACaughtError) {
    ArchiveBuilder file;
    const Id extra = file.array({file.array({ArchiveBuilder::uid(99)})});
    const Id traveller = file.object("KATraveller", {{"former", file.object("KATown", {{"extra", extra}})},
                                                     {"home", file.object("KATown", {{"extra", extra}})}});
    EXPECT_ERROR(syntax, "home.extra: reference to object 99",
                 (void)unarchive<Traveller>(file.finish(traveller)));
}

TEST(UnknownKeys, ArePreservedByCopies) {
    const int initialCount = InstanceCounter::liveCount;
    {
        const auto li = readNewerCitizen();
        EXPECT_EQ(Written(archive(send<"copy", Id>(li))).root()["height"], 1.8);

        const auto copy = deepCopy(deepCopy(li));
        copy->town()->name = "New";
        const Written written(archive(copy));
        const auto petFields = written.follow(written.root()["pet"]).as<Dictionary>();
        EXPECT_EQ(petFields["owner"], written.rootReference());
        EXPECT_EQ(petFields["home"], written.root()["town"]);

        const Written both(archive(std::vector{li, copy}));
        EXPECT_EQ(both.document.valueForKeyPath("0.pet.home.name").root(), "Old");
        EXPECT_EQ(both.document.valueForKeyPath("1.pet.home.name").root(), "New");
    }
    EXPECT_EQ(InstanceCounter::liveCount, initialCount);
}

class Network : public Object {
    CAROB_CLASS_AS(Network, Object, "KANetwork")
public:
    CAROB_IVAR(depot, Stop);
    CAROB_IVAR(routes, std::vector<Ref<Route>>);
};

/// One route, which starts at platform S, stops at A and B, and has H by hand.
Ref<Network> readNewerNetwork() {
    ArchiveBuilder file;
    const Id route = file.object(
        "KARoute", {{"start", addNewerStop(file, 1, "S")},
                    {"stops", file.array({addNewerStop(file, 2, "A"), addNewerStop(file, 3, "B")})},
                    {"byHand", addNewerStop(file, 4, "H")}});
    return unarchive<Network>(file.finish(file.object("KANetwork", {{"routes", file.array({route})}})));
}

TEST(UnknownFields, BelongToTheirMember) {
    const auto network = readNewerNetwork();
    Route& route = *network->routes[0];
    route.start = {4};
    route.byHand = {1};
    network->depot = route.stops.back();
    EXPECT_EQ(getArchivedValue(network, "routes.0.start"), (Dictionary{{"minute", 4}, {"platform", "S"}}));
    EXPECT_EQ(getArchivedValue(network, "routes.0.byHand"), (Dictionary{{"minute", 1}, {"platform", "H"}}));
    EXPECT_EQ(getArchivedValue(network, "depot"), (Dictionary{{"minute", 3}}));
}

TEST(UnknownFields, DoNotAffectUnrelatedValues) {
    const std::vector<Stop> stops{{1}, {2}};
    const Data initialCount = archive(stops);
    const auto network = readNewerNetwork();
    network->routes[0]->stops.clear();
    EXPECT_EQ(archive(stops), initialCount);
}

TEST(UnknownFields, OfTheRootValueRequireAGraph) {
    using Stops = std::vector<Stop>;
    ArchiveBuilder file;
    const Data bytes = file.finish(file.array({addNewerStop(file, 1, "A"), addNewerStop(file, 2, "B")}));
    EXPECT_ERROR(unsupported, "the field 'platform' would be lost", (void)unarchive<Stops>(bytes));
    EXPECT_EQ(unarchive<Stops>(bytes, {.dropsUnknownFields = true}).at(1).minute, 2);

    Graph<Stops> graph = unarchiveGraph<Stops>(bytes);
    graph.root().insert(graph.root().begin(), {0});
    EXPECT_EQ(unarchive<Array>(archive(graph)),
              (Array{Dictionary{{"minute", 0}}, Dictionary{{"minute", 1}, {"platform", "A"}},
                     Dictionary{{"minute", 2}, {"platform", "B"}}}));

    Graph<Stop> one = unarchiveGraph<Stop>(file.finish(addNewerStop(file, 1, "A")));
    one.root().minute = 5;
    EXPECT_EQ(unarchive<Dictionary>(archive(one)), (Dictionary{{"minute", 5}, {"platform", "A"}}));
}

TEST(UnknownFields, SurviveDamagedTopLevelKeys) {
    for (const char* key : {"other", "$class"}) {
        ArchiveBuilder file;
        const Id stop = addNewerStop(file, 1, "A");
        const auto sound = readPropertyList(file.finish(stop)).as<Dictionary>();
        const Dictionary top{{"root", stop}, {key, ArchiveBuilder::uid(99)}};
        const Data bytes = writePropertyList(sound.merged(Dictionary{{"$top", top}}));
        EXPECT_EQ(unarchive<Dictionary>(archive(unarchiveGraph<Stop>(bytes))),
                  (Dictionary{{"minute", 1}, {"platform", "A"}}))
            << key;
    }
}

TEST(UnknownKeys, PreserveAClassRecordReadAsAValue) {
    ArchiveBuilder file;
    const Id extra = file.object("KAStranger", {{"size", 3}});
    const Id cls = file.document.record(ArchiveBuilder::numberOf(extra)).as<Dictionary>()["$class"];
    const Id root = file.object("KARoute", {{"tags", file.array({cls})}, {"extra", extra}});
    EXPECT_EQ(getArchivedValue(unarchive<Route>(file.finish(root)), "extra.size"), 3);
}

class Diversion : public Object {
    CAROB_CLASS_AS(Diversion, Object, "KADiversion")
public:
    CAROB_IVAR(start, Stop, FormerName<"origin">);

    CAROB_METHOD(void, initWithCoder, (Coder & coder)) {
        coder.discard("origin");
        coder.decodeProperties();
    }
};

TEST(UnknownFields, SurviveADiscardedDamagedKey) {
    ArchiveBuilder file;
    const Id root = file.object("KADiversion",
                                {{"origin", ArchiveBuilder::uid(99)}, {"start", addNewerStop(file, 1, "A")}});
    EXPECT_EQ(getArchivedValue(unarchive<Diversion>(file.finish(root)), "start.platform"), "A");
}

TEST(UnknownFields, RequireStringNames) {
    ArchiveBuilder file;
    const auto stopWithKey = [&](const Id& key) {
        return file.finish(
            file.object("NSDictionary", {{"NS.keys", Array{key}}, {"NS.objects", Array{file.bare("A")}}}));
    };
    const Id name = file.object("NSMutableString", {{"NS.string", "platform"}});
    EXPECT_EQ(unarchive<Dictionary>(archive(unarchiveGraph<Stop>(stopWithKey(name))))["platform"], "A");
    EXPECT_ERROR(syntax, "NS.string: expected a scalar value",
                 (void)unarchiveGraph<Stop>(stopWithKey(file.object("NSString", {{"NS.string", name}}))));
    EXPECT_ERROR(typeMismatch, "expected a field name, and found a number",
                 (void)unarchiveGraph<Stop>(stopWithKey(file.bare(7))));
}

} // namespace keyed_archive_unknown_tests
