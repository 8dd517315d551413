#include "EveryArchivedType.h"
#include "Support/RapidCheck.h"

#include <cstdlib>

namespace keyed_archive_type_tests {

using namespace archive_fixtures;

TEST(KeyedArchiveTypes, EveryTypeSurvivesBothFormats) {
    for (const auto format : {PropertyListFormat::binary, PropertyListFormat::xml})
        expectEveryDeclaration(*unarchive<EveryDeclaration>(archive(everyDeclaration(), format)));
    expectEveryType(*unarchive<EveryType>(compress(archive(everyType()))));
}

Data storedArchive(const std::string& name) {
    const char* source = std::getenv("CAROB_SOURCE_DIR");
    return Data::readFile(std::string(source ? source : ".") + "/Tests/Archiving/Fixtures/" + name);
}

TEST(KeyedArchiveTypes, StoredArchivesStillOpen) {
    expectEveryType(*unarchive<EveryType>(storedArchive("every-type.archive")));
    for (const char* name : {"every-declaration.archive", "every-declaration.xml"})
        expectEveryDeclaration(*unarchive<EveryDeclaration>(storedArchive(name)));
}

TEST(KeyedArchiveTypes, FixturesCoverEveryTypeKindAndClass) {
    std::set<TypeKind> kinds;
    for (const Class cls : {Class::of<EveryType>(), Class::of<EveryDeclaration>()})
        for (const Member& ivar : cls.ivars())
            kinds.insert(ivar.type->kind);
    EXPECT_EQ(kinds.size(), static_cast<std::size_t>(TypeKind::selector) - 1)
        << "all between none and selector";

    for (const char* file : {"every-declaration.archive", "every-declaration.xml"}) {
        const auto document = ArchiveDocument::read(storedArchive(file));
        std::set<std::string> names;
        for (ObjectIndex number = 0; number < document.size(); ++number)
            names.insert(document.classNameOf(number));
        for (const std::string name :
             {"Array", "Dictionary", "Set", "OrderedSet", "IndexSet", "String", "AttributedString"})
            EXPECT_THAT(names, testing::IsSupersetOf({"NS" + name, "NSMutable" + name}));
        for (const std::string name :
             {"MutableData", "CountedSet", "DecimalNumberPlaceholder", "Date", "URL", "UUID", "Null", "Value",
              "IndexPath", "Error", "Exception", "Notification", "TimeZone", "Locale"})
            EXPECT_THAT(names, testing::Contains("NS" + name));
    }
}

TEST(KeyedArchiveTypes, OutputIsDeterministic) {
    EXPECT_EQ(archive(everyType()), archive(everyType()));
    std::unordered_map<std::string, int> forwards;
    std::unordered_map<std::string, int> backwards;
    for (int i = 0; i < 50; ++i) {
        forwards[std::to_string(i)] = i;
        backwards[std::to_string(49 - i)] = 49 - i;
    }
    EXPECT_EQ(archive(forwards), archive(backwards));
}

TEST(KeyedArchiveTypes, WritesApplesEnvelopeWithNumbersInline) {
    const auto mayor = make<Mayor>();
    mayor->name = "Li";
    const Written written(archive(mayor));
    EXPECT_EQ(written.document.envelope(),
              (Dictionary{{"$version", 100000}, {"$archiver", "NSKeyedArchiver"}}));
    EXPECT_EQ(written.document.record(0), "$null");
    EXPECT_EQ(written.rootReference(), ArchiveBuilder::uid(1));
    EXPECT_EQ(written.root().keys(), (Array{"name", "age", "town", "mentor", "term", "$class"}));
    EXPECT_EQ(written.root()["age"], 18);
    EXPECT_EQ(written.root()["town"], ArchiveBuilder::uid(0));
    EXPECT_EQ(written.follow(written.root()["name"]), "Li");
    EXPECT_EQ(
        written.follow(written.root()["$class"]),
        (Dictionary{{"$classname", "KAMayor"}, {"$classes", Array{"KAMayor", "KACitizen", "NSObject"}}}));
}

TEST(KeyedArchiveTypes, OrderedAndCountedSetsUseNumberedKeys) {
    EXPECT_EQ(Written(archive(OrderedSet{5, 6})).root().keys(),
              (Array{"NS.object.0", "NS.object.1", "$class"}));
    EXPECT_EQ(Written(archive(Set{5, 6})).root().keys(), (Array{"NS.objects", "$class"}));
    const Written counted(archive(CountedSet{5, 5}));
    EXPECT_EQ(counted.root().keys(), (Array{"NS.count", "NS.object0", "NS.count0", "$class"}));
    EXPECT_EQ(counted.root()["NS.count0"], 2);
}

TEST(KeyedArchiveTypes, OlderLayoutsAreReadAndTheCurrentOneWritten) {
    ArchiveBuilder old;
    const Id text = old.object("NSMutableString", {{"NS.bytes", Data("né")}});
    const Id bytes = old.object("NSMutableData", {{"NS.bytes", Data("ab")}});
    const Id number = old.object("NSNumber", {{"NS.dblval", 1.5}});
    const Id list = old.object("NSArray", {{"NS.object.0", text}, {"NS.object.1", bytes}});
    const Data file = old.finish(old.object("NSDictionary", {{"NS.key.0", number}, {"NS.object.0", list}}));
    const auto value = unarchive<Dictionary>(file);
    EXPECT_EQ(value, (Dictionary{{1.5, Array{"né", Data("ab")}}}));
    EXPECT_EQ(Written(archive(value)).root().keys(), (Array{"NS.keys", "NS.objects", "$class"}));
}

TEST(KeyedArchiveTypes, MutableVariantsRoundTrip) {
    ArchiveBuilder file;
    const std::vector<std::string> names{"NSMutableData", "NSMutableData", "NSMutableIndexSet",
                                         "NSMutableAttributedString"};
    const Id shared = file.bare(Data("shared"));
    const Data bytes = file.finish(file.array(
        {file.object(names[0], {{"NS.data", shared}}), file.object(names[1], {{"NS.data", Data()}}),
         file.object(names[2], {{"NSRangeCount", 0}}),
         file.object(names[3], {{"NSString", file.bare("text")}}), shared}));
    const Written rewritten(archive(unarchive<Id>(bytes)));
    const auto members = rewritten.root()["NS.objects"].as<Array>();
    for (std::size_t i = 0; i < names.size(); ++i)
        EXPECT_EQ(rewritten.classOf(members[i]), names[i]);
    EXPECT_EQ(rewritten.follow(members[4]), Data("shared"));
}

TEST(KeyedArchiveTypes, EitherMutabilityFillsEitherDeclaration) {
    EXPECT_EQ(unarchive<MutableArray>(archive(Array{1})), Array{1});
    EXPECT_FALSE(Id(unarchive<Array>(archive(MutableArray{1}))).is<MutableArray>());
    EXPECT_EQ(unarchive<MutableString>(archive("text")), "text");
    EXPECT_EQ(unarchive<std::string>(archive(MutableString("text"))), "text");
    EXPECT_EQ(unarchive<std::set<int>>(archive(Array{2, 1})), (std::set{1, 2}));
    EXPECT_EQ(unarchive<std::vector<long>>(archive(Value(std::vector{1, 2}))), (std::vector<long>{1, 2}));
}

TEST(KeyedArchiveTypes, UnrepresentableRecordIsPreserved) {
    ArchiveBuilder file;
    const Data bytes = file.finish(
        file.array({file.object("NSDate", {{"NS.time", 1.0}, {"extra", 2}}),
                    file.object("NSArray", {{"NS.objects", Array{}}, {"extra", 2}}),
                    file.object("NSValue", {{"NS.special", 99}, {"extra", 2}}),
                    file.object("NSURL", {{"NS.relative", file.bare("http://[")}, {"extra", 2}})}));
    for (const Id& member : roundTrip(unarchive<Array>(bytes)))
        EXPECT_EQ(member.as<ArchivedObject>()->get("extra"), 2);
}

TEST(KeyedArchiveTypes, MalformedFoundationRecordsAreErrors) {
    const auto read = [](const std::string& name, const Dictionary& fields) {
        ArchiveBuilder file;
        return unarchive<Id>(file.finish(file.object(name, fields)));
    };
    EXPECT_ERROR(syntax, "NS.uuidbytes", read("NSUUID", {{"NS.uuidbytes", Data("short")}}));
    EXPECT_ERROR(missingKey, "NS.time", read("NSDate", {}));
    EXPECT_ERROR(syntax, "1 keys and 0 objects",
                 read("NSDictionary", {{"NS.keys", Array{ArchiveBuilder::uid(0)}}, {"NS.objects", Array{}}}));
    EXPECT_ERROR(syntax, "truncated",
                 read("NSIndexPath", {{"NSIndexPathLength", 2}, {"NSIndexPathData", Data::fromHex("0180")}}));
    EXPECT_ERROR(syntax, "object 99", read("NSArray", {{"NS.objects", Array{ArchiveBuilder::uid(99)}}}));
}

TEST(KeyedArchiveTypes, NumbersAndTimesStayExactOrThrow) {
    EXPECT_EQ(unarchive<int>(archive(3.0)), 3);
    EXPECT_ERROR(typeMismatch, "3.5", (void)unarchive<int>(archive(3.5)));
    EXPECT_ERROR(typeMismatch, "300", (void)unarchive<std::uint8_t>(archive(300)));
    EXPECT_ERROR(typeMismatch, "1.5 seconds",
                 (void)unarchive<std::chrono::seconds>(archive(std::chrono::milliseconds(1500))));
    EXPECT_ERROR(typeMismatch, "2 elements", (void)unarchive<EveryType::Triple>(archive(Array{1, 2})));
    EXPECT_EQ(unarchive<Date>(archive(std::chrono::sys_days(std::chrono::days(1)))),
              Date::fromUnixSeconds(86400));
    EXPECT_EQ(unarchive<Level>(archive("high")), Level::high);
}

TEST(KeyedArchiveTypes, FixedArrayRequiresItsElementCount) {
    using Empty = std::array<std::int8_t, 0>;
    using Single = std::array<std::int8_t, 1>;
    using Pair = std::array<std::int8_t, 2>;
    EXPECT_EQ(unarchive<Single>(archive(Single{7})), Single{7});
    EXPECT_EQ(unarchive<Pair>(archive(Pair{7, 8})), (Pair{7, 8}));
    EXPECT_EQ(unarchive<Empty>(archive(Empty{})), Empty{});
    EXPECT_ERROR(typeMismatch, "found 1 elements", (void)unarchive<Empty>(archive(Single{7})));
    EXPECT_ERROR(typeMismatch, "found 1 elements", (void)unarchive<Pair>(archive(Single{7})));
    EXPECT_ERROR(typeMismatch, "found 2 elements", (void)unarchive<Single>(archive(Pair{7, 8})));
}

TEST(KeyedArchiveTypes, NonASCIIClassNamesOutliveTheUnarchiver) {
    const ArchivedClass cls{"Größe", {"Größe", "Maß", "NSObject"}, {"Länge"}};
    EXPECT_EQ(unarchive<Id>(archive(make<ArchivedObject>(cls))).as<ArchivedObject>()->archivedClass(), cls);
}

TEST(KeyedArchiveTypes, RandomValuesSurviveBothFormats) {
    using Nested = std::map<std::string, std::vector<std::set<std::int64_t>>>;
    EXPECT_TRUE(rc::check([](std::int64_t ticks, std::uint64_t unsignedValue, double real, bool isXML) {
        const auto format = isXML ? PropertyListFormat::xml : PropertyListFormat::binary;
        const auto text = rc::gen::container<std::string>(rc::gen::inRange<char>(0, 127));
        const auto members = rc::gen::resize(6, rc::gen::arbitrary<Nested::mapped_type>());
        const Nested nested = *rc::gen::container<Nested>(text, members);
        RC_ASSERT(roundTrip(nested, format) == nested);
        RC_ASSERT(roundTrip(unsignedValue, format) == unsignedValue);
        RC_ASSERT(roundTrip(real, format) == real);
        const std::chrono::sys_time<std::chrono::nanoseconds> moment{std::chrono::nanoseconds(ticks)};
        RC_ASSERT(roundTrip(moment, format).time_since_epoch().count() == ticks);
        RC_ASSERT(roundTrip(std::chrono::microseconds(ticks), format).count() == ticks);
        RC_ASSERT(roundTrip(std::chrono::seconds(ticks), format).count() == ticks);
    }));
}

} // namespace keyed_archive_type_tests
