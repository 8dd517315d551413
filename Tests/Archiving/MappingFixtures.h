#pragma once

/// \file
/// The models and checks that the tests of mapping share.

#include "Support/Errors.h"

#include <carob/Archiving.h>
#include <carob/Foundation.h>

namespace mapping_fixtures {

enum class Level : std::int8_t { low = -1, high = 5 };
enum class UnnamedCases { first, second };

struct MappedPosition {
    int x = 0;
    std::optional<int> floorNumber = 1;
    auto operator<=>(const MappedPosition&) const = default;
};

} // namespace mapping_fixtures

template <> struct carob::TypeTraits<mapping_fixtures::Level> {
    using Level = mapping_fixtures::Level;
    static constexpr EnumCase<Level> cases[]{{"low", Level::low}, {"high", Level::high}};
};
template <> struct carob::TypeTraits<mapping_fixtures::MappedPosition> {
    using MappedPosition = mapping_fixtures::MappedPosition;
    using Fields =
        carob::Fields<Field<"x", &MappedPosition::x>, Field<"floorNumber", &MappedPosition::floorNumber>>;
};

namespace mapping_fixtures {

using namespace carob;
using namespace std::chrono;
using testing::ElementsAre;

/// Expects `value` to be written as `text`, and to round-trip through JSON and through a tree of objects.
template <class T> void expectJSONForm(const T& value, std::string_view text, MappingOptions options = {}) {
    EXPECT_EQ(toJSON(value, {options.keys, options.dates}), text);
    EXPECT_TRUE(fromJSON<T>(text, options) == value) << text;
    EXPECT_TRUE(fromObject<T>(toObject(value, options), options) == value) << text;
}

/// Expects `text`, read as JSON and as a dictionary, to give a model that is written as `expected`.
template <class T> void expectModel(std::string_view text, std::string_view expected) {
    EXPECT_EQ(toJSON(fromJSON<T>(text)), expected);
    EXPECT_EQ(toJSON(toObject(fromObject<T>(fromJSON<Id>(text)))), expected);
}

template <class T> void read(std::string_view text, MappingOptions options = {}) {
    std::ignore = fromJSON<T>(text, options);
}

class MappedSchool : public Object {
    CAROB_CLASS(MappedSchool, Object)
public:
    CAROB_PROPERTY(name, std::string, Required);
    CAROB_PROPERTY(city, std::optional<std::string>);
};

class MappedStudent : public Object {
    CAROB_CLASS(MappedStudent, Object)
public:
    CAROB_PROPERTY(name, std::string);
    CAROB_PROPERTY(age, int) = 18;
    CAROB_PROPERTY(email, std::optional<std::string>, Key<"contact.email", "mail">);
    CAROB_PROPERTY(school, Ref<MappedSchool>);
    CAROB_PROPERTY(mentor, Weak<MappedStudent>);
    CAROB_PROPERTY(selected, bool, Transient);
};

class MappedClass : public Object {
    CAROB_CLASS(MappedClass, Object)
public:
    CAROB_PROPERTY(students, std::vector<Ref<MappedStudent>>);
};

class MappedDefaults : public Object {
    CAROB_CLASS(MappedDefaults, Object)
public:
    CAROB_PROPERTY(limit, std::optional<int>, Key<"a.limit">) = std::optional(10);
    CAROB_PROPERTY(school, Ref<MappedSchool>) = make<MappedSchool>();
    CAROB_PROPERTY(note, std::optional<int>, Required);
    CAROB_PROPERTY(tags, std::vector<int>) = std::vector { 1 };
};

class MappedShape : public Object {
    CAROB_CLASS(MappedShape, Object, Discriminator<"type">)
public:
    CAROB_PROPERTY(parts, std::optional<std::vector<Ref<MappedShape>>>);
};

class MappedCircle : public MappedShape {
    CAROB_CLASS(MappedCircle, MappedShape, DiscriminatorValue<"circle">)
public:
    CAROB_PROPERTY(radius, int);
};

class MappedLink : public Object {
    CAROB_CLASS(MappedLink, Object, Discriminator<"type">, DiscriminatorValue<"link">)
public:
    CAROB_PROPERTY(next, Ref<MappedLink>);
};

} // namespace mapping_fixtures
