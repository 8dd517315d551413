#pragma once

/// \file
/// Four shapes of data as structs, and a seeded generator for each.

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace bench {

using OptionalText = std::optional<std::string>;
using Identifiers = std::vector<std::int64_t>;
using NameTable = std::map<std::string, std::string>;

struct Event {
    OptionalText description;
    std::int64_t id = 0;
    OptionalText logo;
    std::string name;
    Identifiers subTopicIds;
    OptionalText subjectCode;
    OptionalText subtitle;
    Identifiers topicIds;

    bool operator==(const Event&) const = default;
};

struct Price {
    std::int64_t amount = 0;
    std::int64_t audienceSubCategoryId = 0;
    std::int64_t seatCategoryId = 0;

    bool operator==(const Price&) const = default;
};

struct Area {
    std::int64_t areaId = 0;
    Identifiers blockIds;

    bool operator==(const Area&) const = default;
};

struct SeatCategory {
    std::vector<Area> areas;
    std::int64_t seatCategoryId = 0;

    bool operator==(const SeatCategory&) const = default;
};

struct Performance {
    std::int64_t eventId = 0;
    std::int64_t id = 0;
    OptionalText logo;
    OptionalText name;
    std::vector<Price> prices;
    std::vector<SeatCategory> seatCategories;
    OptionalText seatMapImage;
    std::int64_t start = 0;
    std::string venueCode;

    bool operator==(const Performance&) const = default;
};

/// Nested records of integers and optionals, with the schema of citm_catalog.json.
struct Catalog {
    NameTable areaNames;
    NameTable audienceSubCategoryNames;
    NameTable blockNames;
    std::map<std::string, Event> events;
    std::vector<Performance> performances;
    NameTable seatCategoryNames;
    NameTable subTopicNames;
    NameTable subjectNames;
    NameTable topicNames;
    std::map<std::string, Identifiers> topicSubTopics;
    NameTable venueNames;

    bool operator==(const Catalog&) const = default;
};

using Point = std::array<double, 2>;
using Ring = std::vector<Point>;

/// A GeoJSON polygon, as in canada.json.
struct Polygon {
    std::string type;
    std::vector<Ring> coordinates;

    bool operator==(const Polygon&) const = default;
};

struct Post {
    std::int64_t id = 0;
    std::string author;
    std::string text;

    bool operator==(const Post&) const = default;
};

/// Long texts with characters that JSON escapes, and with non-ASCII characters.
struct Texts {
    std::vector<Post> posts;

    bool operator==(const Texts&) const = default;
};

/// A message of about 80 bytes as JSON.
struct Request {
    std::int64_t id = 0;
    std::string method;
    std::string user;
    int limit = 0;
    bool verbose = false;

    bool operator==(const Request&) const = default;
};

/// Generates the same values for a seed with every standard library (SplitMix64).
class ShapeGenerator {
public:
    explicit ShapeGenerator(std::uint64_t seed = 1) : state_(seed) {}

    /// The default `performanceCount` gives the size of citm_catalog.json.
    Catalog makeCatalog(std::size_t performanceCount = 243) {
        Catalog catalog;
        catalog.areaNames = makeNameTable(17);
        catalog.audienceSubCategoryNames = makeNameTable(1);
        for (std::size_t i = 0; i < performanceCount * 3 / 4; ++i) {
            const Event event = makeEvent();
            catalog.events[std::to_string(event.id)] = event;
        }
        for (std::size_t i = 0; i < performanceCount; ++i)
            catalog.performances.push_back(makePerformance());
        catalog.seatCategoryNames = makeNameTable(64);
        catalog.subTopicNames = makeNameTable(19);
        catalog.topicNames = makeNameTable(4);
        for (const auto& entry : catalog.topicNames)
            catalog.topicSubTopics[entry.first] = makeIdentifiers(drawBetween(1, 9));
        catalog.venueNames = makeNameTable(1);
        return catalog;
    }

    /// Returns rings of 4 to 460 points, whose coordinates have 15 to 17 significant digits.
    Polygon makeCoordinates(std::size_t pointCount = 110'000) {
        Polygon polygon{.type = "Polygon", .coordinates = {}};
        while (pointCount > 0) {
            const std::size_t length = drawBetween(4, 460);
            Ring& ring = polygon.coordinates.emplace_back(length < pointCount ? length : pointCount);
            for (Point& point : ring)
                point = {-141 + 88 * drawFraction(), 41 + 42 * drawFraction()};
            pointCount -= ring.size();
        }
        return polygon;
    }

    /// Returns texts of 200 to 1,200 bytes.
    Texts makeTexts(std::size_t postCount = 3'000) {
        Texts texts;
        for (std::size_t i = 0; i < postCount; ++i)
            texts.posts.push_back({drawIdentifier(), makeText(8), makeText(drawBetween(200, 1'200))});
        return texts;
    }

    Request makeRequest() {
        return {drawIdentifier(), "orders.list", "user-" + std::to_string(drawBetween(100, 999)),
                static_cast<int>(drawBetween(10, 99)), true};
    }

    /// Returns at least `length` bytes of words. One in eight is not ASCII, and one in twelve needs an
    /// escape.
    std::string makeText(std::size_t length) {
        static constexpr std::array<std::string_view, 12> asciiWords{"the",       "of",  "concert", "evening",
                                                                     "orchestra", "and", "in",      "ticket",
                                                                     "program",   "a",   "season,", "hall."};
        static constexpr std::array<std::string_view, 6> nonASCIIWords{"café", "Größe", "музыка",
                                                                       "東京", "—",     "🎻"};
        static constexpr std::array<std::string_view, 4> escapedWords{"\"encore\"", "end.\n", "a\\b", "\t"};
        std::string text;
        while (text.size() < length) {
            const std::size_t category = drawBetween(0, 23);
            if (!text.empty())
                text += ' ';
            if (category < 3)
                text += nonASCIIWords[drawBits() % nonASCIIWords.size()];
            else if (category < 5)
                text += escapedWords[drawBits() % escapedWords.size()];
            else
                text += asciiWords[drawBits() % asciiWords.size()];
        }
        return text;
    }

private:
    std::uint64_t drawBits() {
        std::uint64_t bits = state_ += 0x9e3779b97f4a7c15;
        bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
        bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
        return bits ^ bits >> 31;
    }

    std::size_t drawBetween(std::size_t minimum, std::size_t maximum) {
        return minimum + drawBits() % (maximum - minimum + 1);
    }

    double drawFraction() { return static_cast<double>(drawBits() >> 11) * 0x1p-53; }
    std::int64_t drawIdentifier() { return static_cast<std::int64_t>(drawBetween(100'000'000, 399'999'999)); }

    Identifiers makeIdentifiers(std::size_t count) {
        Identifiers identifiers(count);
        for (std::int64_t& identifier : identifiers)
            identifier = drawIdentifier();
        return identifiers;
    }

    NameTable makeNameTable(std::size_t count) {
        NameTable names;
        for (const std::int64_t identifier : makeIdentifiers(count))
            names[std::to_string(identifier)] = makeText(drawBetween(6, 24));
        return names;
    }

    OptionalText makeLogo() {
        if (drawBits() % 2 == 0)
            return std::nullopt;
        return "/images/UE0AAAAACEKo6QA" + std::to_string(drawIdentifier());
    }

    Event makeEvent() {
        Event event;
        event.id = drawIdentifier();
        event.logo = makeLogo();
        event.name = makeText(drawBetween(8, 40));
        event.subTopicIds = makeIdentifiers(drawBetween(2, 5));
        event.topicIds = makeIdentifiers(drawBetween(2, 4));
        return event;
    }

    Performance makePerformance() {
        Performance performance;
        performance.eventId = drawIdentifier();
        performance.id = drawIdentifier();
        performance.logo = makeLogo();
        performance.seatCategories.resize(drawBetween(2, 6));
        for (SeatCategory& category : performance.seatCategories) {
            category.seatCategoryId = drawIdentifier();
            category.areas.resize(drawBetween(2, 16));
            for (Area& area : category.areas)
                area.areaId = drawIdentifier();
            performance.prices.push_back({static_cast<std::int64_t>(drawBetween(40, 720) * 250),
                                          drawIdentifier(), category.seatCategoryId});
        }
        performance.start = 1'372'701'600'000 + drawIdentifier() * 100;
        performance.venueCode = "PLEYEL_PLEYEL";
        return performance;
    }

    std::uint64_t state_;
};

} // namespace bench
