/// \file
/// Tests what the encoder shares between records, and what the decoder caches about their layout.

#include "ArchiveFixtures.h"

#include <carob/Foundation/DateInterval.h>

#include <numeric>

namespace keyed_archive_layout_tests {

struct Sample {
    std::uint16_t count = 0;
    std::string label;
    std::vector<double> values;

    bool operator==(const Sample&) const = default;
};

} // namespace keyed_archive_layout_tests

template <> struct carob::TypeTraits<keyed_archive_layout_tests::Sample> {
    using T = keyed_archive_layout_tests::Sample;
    using Fields =
        carob::Fields<Field<"count", &T::count>, Field<"label", &T::label>, Field<"values", &T::values>>;
};

namespace keyed_archive_layout_tests {

using namespace archive_fixtures;
using Samples = std::vector<Sample>;

Samples makeSamples(std::size_t count) {
    Samples samples;
    for (std::size_t i = 0; i < count; ++i)
        samples.push_back({static_cast<std::uint16_t>(i * 251), std::string(i % 19, 'a'),
                           std::vector<double>(i % 2 * (i % 19), static_cast<double>(i) / 3)});
    return samples;
}

/// Archives two valid samples, which fill the decoder's caches, and then `last`.
Data archiveAfterValidSamples(const Id& last) {
    const auto makeValid = [] { return Dictionary{{"count", 1}, {"label", "a"}, {"values", Array{0.5}}}; };
    return archive(Array{makeValid(), makeValid(), last});
}

TEST(KeyedArchiveLayout, StructsRoundTripPastSharingLimit) {
    for (const std::size_t count : {std::size_t{1}, std::size_t{20}, std::size_t{1001}}) {
        const Samples samples = makeSamples(count);
        EXPECT_TRUE(roundTrip(samples) == samples) << count << " samples";
    }
    const Samples samples = makeSamples(20);
    EXPECT_TRUE(roundTrip(samples, PropertyListFormat::xml) == samples);
}

TEST(KeyedArchiveLayout, ObjectCountsCrossReferenceWidths) {
    for (const std::size_t count : {110U, 117U, 118U, 119U, 120U, 130U, 32'700U, 32'800U}) {
        std::vector<double> values(count);
        std::iota(values.begin(), values.end(), 0.5);
        EXPECT_TRUE(roundTrip(values) == values) << count << " values";
    }
}

TEST(KeyedArchiveLayout, UTF16CountsCrossHeaderSizes) {
    for (const std::size_t length : {4U, 5U, 14U, 15U, 85U, 86U, 255U, 256U, 21'846U}) {
        std::string text;
        for (std::size_t i = 0; i < length; ++i)
            text += "東";
        EXPECT_TRUE(roundTrip(text) == text) << length << " characters";
    }
}

TEST(KeyedArchiveLayout, EditOfOneEmptyArrayLeavesOthersEmpty) {
    Samples expected(3);
    ArchiveDocument document = ArchiveDocument::read(archive(expected));
    document.insertValueForKeyPath("1.values.0", 0.5);
    document.setValueForKeyPath("2.label", "edited");
    expected[1].values = {0.5};
    expected[2].label = "edited";
    EXPECT_TRUE(unarchive<Samples>(document.write()) == expected);
}

TEST(KeyedArchiveLayout, LaterRecordMayHaveAnotherLayout) {
    const Sample expected{2, "b", {3}};
    for (const Id& last :
         {Id(Dictionary{{"label", "b"}, {"count", 2}, {"values", Array{3.0}}}),
          Id(Dictionary{{"count", 2.0}, {"label", MutableString("b")}, {"values", Array{3}}}),
          Id(MutableDictionary{{"count", 2}, {"label", "b"}, {"values", OrderedSet{3.0}}})})
        EXPECT_TRUE(unarchive<Samples>(archiveAfterValidSamples(last)).back() == expected);
    EXPECT_EQ(unarchive<Samples>(archiveAfterValidSamples(Dictionary{{"count", 2}})).back().count, 2);
}

TEST(KeyedArchiveLayout, LaterRecordReportsErrorsWithKeyPath) {
    const auto readLast = [](const Id& count, const char* labelKey, const Id& values) {
        return unarchive<Samples>(
            archiveAfterValidSamples(Dictionary{{"count", count}, {labelKey, "b"}, {"values", values}}));
    };
    EXPECT_ERROR(typeMismatch, "[2].count", readLast(65'536, "label", Array{}));
    EXPECT_ERROR(typeMismatch, "[2].count", readLast(-1, "label", Array{}));
    EXPECT_ERROR(typeMismatch, "[2].values[1]", readLast(1, "label", Array{0.5, "text"}));
    EXPECT_ERROR(typeMismatch, "[2].values", readLast(1, "label", Dictionary{}));
    EXPECT_ERROR(unsupported, "'title'", readLast(1, "title", Array{}));
}

TEST(KeyedArchiveLayout, UniquelyOwnedObjectIsWrittenOnce) {
    std::vector<Ref<Node>> nodes;
    for (std::size_t i = 0; i < 1100; ++i)
        nodes.push_back(make<Node>());
    nodes.back()->parent = nodes.front();
    KeyedArchiver archiver;
    archiver.encode("first", nodes);
    archiver.encode("second", nodes);
    KeyedUnarchiver unarchiver(archiver.finish());
    const auto first = unarchiver.decode<std::vector<Ref<Node>>>("first");
    EXPECT_TRUE(unarchiver.decode<std::vector<Ref<Node>>>("second") == first);
    EXPECT_TRUE(first.back()->parent().lock() == first.front());
}

TEST(KeyedArchiveLayout, DateIntervalKeepsExactDuration) {
    const DateInterval interval(Date::fromReferenceSeconds(7e8), Date::Seconds(0.1));
    EXPECT_EQ(roundTrip(interval).duration().count(), 0.1);
}

} // namespace keyed_archive_layout_tests
