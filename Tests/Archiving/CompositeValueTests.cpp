#include "ArchiveFixtures.h"

#include <carob/Foundation/CharacterSet.h>
#include <carob/Foundation/Measurement.h>

#include <cstdlib>
#include <filesystem>

namespace composite_value_tests {

using namespace archive_fixtures;

class Expedition : public Object {
    CAROB_CLASS_AS(Expedition, Object, "CVExpedition", EqualByValue)
public:
    CAROB_PROPERTY(locale, Locale);
    CAROB_PROPERTY(separators, CharacterSet);
    CAROB_PROPERTY(period, DateInterval);
    CAROB_PROPERTY(distance, Measurement);
    CAROB_PROPERTY(units, std::vector<Unit>);
};

Ref<Expedition> makeExpedition() {
    const auto expedition = make<Expedition>();
    expedition->locale = Locale("de-CH");
    expedition->separators = CharacterSet(",;😀");
    expedition->period = DateInterval(Date::parseISO8601("2024-01-01"), std::chrono::hours(2));
    expedition->distance = Measurement(1.5, UnitLength::kilometers);
    expedition->units = std::vector<Unit>{UnitFuelEfficiency::milesPerGallon, Unit("px"),
                                          Unit(Dimension::length, "smoot", {1.75})};
    return expedition;
}

/// Returns `value` with each UID replaced by an array that holds the expanded record.
Id expandReferences(const Written& archive, const Id& value) {
    if (value.is<Uid>())
        return Array{expandReferences(archive, archive.follow(value))};
    if (!value.is<Dictionary>())
        return value;
    const MutableDictionary expanded;
    for (const auto fields = value.as<Dictionary>(); const auto& [key, field] : fields)
        if (key != "$classes") // ArchiveBuilder omits superclasses.
            expanded.set(key, expandReferences(archive, field));
    return expanded;
}

Id expandRoot(const Data& bytes) {
    const Written archive(bytes);
    return expandReferences(archive, archive.rootReference());
}

/// Unarchives `bytes`, and expects that archiving the result gives the same records.
Id expectLosslessRead(const Data& bytes) {
    Id value = unarchive<Id>(bytes);
    EXPECT_EQ(expandRoot(archive(value)), expandRoot(bytes));
    return value;
}

TEST(CompositeValues, RoundTripAsPropertiesAndAsObjects) {
    for (const Ref<Expedition>& expedition : {makeExpedition(), make<Expedition>()}) {
        EXPECT_TRUE(
            isEqual(unarchive<Expedition>(archive(expedition), {.refusesOtherClasses = true}), expedition));
        EXPECT_TRUE(isEqual(fromJSON<Expedition>(toJSON(expedition)), expedition));
        const Array values{expedition->locale(), expedition->separators(), expedition->period(),
                           expedition->distance(), expedition->distance().unit()};
        EXPECT_EQ(unarchive<Array>(archive(values)), values);
    }
    for (const CharacterSet& set :
         {CharacterSet::letters(), CharacterSet::newlines().inverted(), CharacterSet("ac").inverted(),
          CharacterSet().inverted(), CharacterSet::letters() | CharacterSet("_"),
          CharacterSet::fromRange(0xDBFF, 0xDC00) | CharacterSet("a")})
        EXPECT_TRUE(unarchive<CharacterSet>(archive(set)) == set);
}

TEST(CompositeValues, MapToJSON) {
    EXPECT_EQ(
        toJSON(makeExpedition()),
        R"({"locale":"de-CH","separators":"[,;\\U0001F600]","period":{"start":"2024-01-01T00:00:00Z","end":"2024-01-01T02:00:00Z"},)"
        R"("distance":{"value":1.5,"unit":"kilometer"},"units":["mile-per-gallon",{"symbol":"px"},)"
        R"({"symbol":"smoot","dimension":"length","coefficient":1.75}]})");
    EXPECT_ERROR(missingKey, "period.end",
                 (void)fromJSON<Expedition>(R"({"period":{"start":"2024-01-01"}})"));
    EXPECT_ERROR(invalidArgument, "distance.unit",
                 (void)fromJSON<Expedition>(R"({"distance":{"value":1,"unit":"km"}})"));
    EXPECT_ERROR(invalidArgument, "locale", (void)fromJSON<Expedition>(R"({"locale":"xx"})"));
}

TEST(CompositeValues, AreWrittenInApplesLayout) {
    for (
        const auto& [value, expected] : std::initializer_list<std::pair<Id, const char*>>{
            {Locale("ja-JP"), R"({"NS.identifier":["ja-JP"],"$class":[{"$classname":"NSLocale"}]})"},
            {CharacterSet::newlines().inverted(),
             R"({"NSIsInverted":true,"NSBuiltinID":15,"$class":[{"$classname":"NSCharacterSet"}]})"},
            {CharacterSet::fromRange(1, 2),
             R"({"NSRange":4294967298,"$class":[{"$classname":"NSCharacterSet"}]})"},
            {DateInterval(Date(), std::chrono::seconds(5)),
             R"({"NS.startDate":[{"NS.time":0,"$class":[{"$classname":"NSDate"}]}],"NS.duration":5,)"
             R"("NS.endDate":[{"NS.time":5,"$class":[{"$classname":"NSDate"}]}],"$class":[{"$classname":"NSDateInterval"}]})"},
            {Measurement(2, UnitVolume::deciliters),
             R"({"NS.value":2,"$class":[{"$classname":"NSMeasurement"}],"NS.unit":[{"NS.symbol":["dl"],"$class":[{"$classname":"NSUnitVolume"}],)"
             R"("NS.converter":[{"NS.coefficient":0.1,"NS.constant":0,"$class":[{"$classname":"NSUnitConverterLinear"}]}]}]})"}})
        EXPECT_EQ(expandRoot(archive(value)), Array{fromJSON<Id>(expected)});
}

TEST(CompositeValues, KeepTheFormThatTheyWereReadFrom) {
    const auto readRecord = [](const std::string& className,
                               FunctionRef<Dictionary(ArchiveBuilder&)> makeFields) {
        ArchiveBuilder builder;
        return expectLosslessRead(builder.finish(builder.object(className, makeFields(builder))));
    };
    const auto readInline = [&](const std::string& className, const Dictionary& fields) {
        return readRecord(className, [&](ArchiveBuilder&) { return fields; });
    };
    EXPECT_EQ(readInline("NSMutableCharacterSet", {{"NSString", "cba"}}), CharacterSet("abc"));
    EXPECT_EQ(readInline("NSMutableCharacterSet", {{"NSString", ""}}), CharacterSet());
    EXPECT_EQ(readInline("NSCharacterSet", {{"NSBitmap", Data("\x02")}, {"NSIsInverted", true}}),
              CharacterSet("\x01").inverted());
    EXPECT_EQ(readRecord("NSCharacterSet",
                         [](ArchiveBuilder& builder) { return Dictionary{{"NSString", builder.bare("x")}}; }),
              CharacterSet("x"));
    EXPECT_EQ(readRecord("_NSConcreteDateInterval",
                         [](ArchiveBuilder& builder) {
                             return Dictionary{{"NS.startDate", builder.object("NSDate", {{"NS.time", 0.0}})},
                                               {"NS.endDate", builder.object("NSDate", {{"NS.time", 5.0}})}};
                         }),
              DateInterval(Date(), std::chrono::seconds(5)));

    // No value can represent these records.
    EXPECT_TRUE(readInline("NSCharacterSet", {{"NSBuiltinID", 99}}).is<ArchivedObject>());
    EXPECT_TRUE(readInline("NSCharacterSet", {{"NSBuiltinID", 2}, {"extra", 1}}).is<ArchivedObject>());
    EXPECT_TRUE(readInline("NSCharacterSet", {{"NSRange", INT64_MAX}}).is<ArchivedObject>());
    EXPECT_TRUE(readInline("NSDateInterval", {}).is<ArchivedObject>());
    EXPECT_TRUE(readRecord("NSLocale", [](ArchiveBuilder& builder) {
                    return Dictionary{{"NS.identifier", builder.bare("xx")}};
                }).is<ArchivedObject>());
    EXPECT_TRUE(readRecord("NSUnitLength", [](ArchiveBuilder& builder) {
                    return Dictionary{{"NS.symbol", builder.bare("x")},
                                      {"NS.converter", builder.object("CustomConverter")}};
                }).is<ArchivedObject>());
    EXPECT_EQ(unarchive<ArchivedLocale>(archive(Locale("de")))->identifier(), "de");
}

TEST(CompositeValues, ReadCocoasMeasurements) {
    const char* corpus = std::getenv("CAROB_CORPUS_DIR");
    if (!corpus || !std::filesystem::exists(corpus))
        GTEST_SKIP() << "CAROB_CORPUS_DIR is not set";
    for (const auto& [name, description, identifier] : {std::tuple{"Length", "45 mi", "mile"},
                                                        {"Angle", "90 °", "degree"},
                                                        {"Frequency", "1400 MHz", "megahertz"},
                                                        {"Zero", "0", ""}}) {
        const auto measurement =
            expectLosslessRead(
                Data::readFile(std::format("{}/archives/corelibs--NSMeasurement-{}.archive", corpus, name)))
                .as<Measurement>();
        EXPECT_EQ(measurement.description(), description);
        EXPECT_EQ(measurement.unit().identifier(), identifier);
    }
}

} // namespace composite_value_tests
