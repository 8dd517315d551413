#include "MappingFixtures.h"

#include <bit>
#include <cmath>
#include <map>
#include <random>
#include <set>
#include <unordered_map>
#include <unordered_set>

namespace mapping_round_trip_tests {

using namespace mapping_fixtures;

/// Generates random values of any property type from its descriptor, biased toward boundary values.
class Sampler {
public:
    void fill(const Type& type, void* value) {
        switch (type.kind) {
        case TypeKind::boolean: detail::getValueAt<bool>(value) = generateBelow(2) == 0; break;
        case TypeKind::floatingPoint:
            if (type.size == sizeof(float))
                detail::getValueAt<float>(value) = real<float, std::uint32_t>();
            else
                detail::getValueAt<double>(value) = real<double, std::uint64_t>();
            break;
        case TypeKind::string: detail::getValueAt<std::string>(value) = text(); break;
        case TypeKind::timePoint:
        case TypeKind::duration: fill(*type.element, value); break;
        case TypeKind::record:
            for (const detail::RecordField& field : type.fields)
                fill(*field.type, field.address(value));
            break;
        case TypeKind::represented: type.representation->decode(sample(*type.element).get(), value); break;
        case TypeKind::object: type.object->assign(value, object(type.object->declaredClass())); break;
        default: type.container ? fillContainer(type, value) : fillInteger(type, value);
        }
    }

private:
    std::size_t generateBelow(std::size_t bound) { return random_() % bound; }
    std::uint64_t generateBits() {
        const std::uint64_t magnitude =
            generateBelow(3) == 0 ? std::uint64_t{1} << generateBelow(64) : random_() >> generateBelow(64);
        return generateBelow(2) == 0 ? magnitude : ~magnitude;
    }

    template <class Real, class Bits> Real real() {
        using Limits = std::numeric_limits<Real>;
        const Real specialValues[]{Limits::max(),       Limits::denorm_min(), Limits::infinity(),
                                   Limits::quiet_NaN(), Real(-0.0),           0};
        if (generateBelow(16) == 0)
            return specialValues[generateBelow(std::size(specialValues))];
        const auto integer = static_cast<Real>(static_cast<std::int64_t>(generateBits()));
        return generateBelow(4) == 0 ? std::bit_cast<Real>(static_cast<Bits>(random_()))
                                     : integer / (generateBelow(2) == 0 ? 1000 : 7);
    }

    std::string text() {
        const std::string_view fragments[]{"a",
                                           "\"",
                                           "\\",
                                           "\n",
                                           {"\0", 1},
                                           "\x1F",
                                           "é",
                                           "😀",
                                           "null",
                                           "1",
                                           ".",
                                           "$key:",
                                           "a longer run of ordinary text "};
        std::string result;
        for (std::size_t count = generateBelow(8); count != 0; --count)
            result += fragments[generateBelow(std::size(fragments))];
        return result;
    }

    detail::AnyValue sample(const Type& type) {
        detail::AnyValue value(type);
        fill(type, value.get());
        return value;
    }

    void fillInteger(const Type& type, void* value) {
        const std::uint64_t chosen =
            type.cases.empty()
                ? generateBits()
                : static_cast<std::uint64_t>(type.cases[generateBelow(type.cases.size())].value);
        std::memcpy(value, &chosen, type.size);
    }

    void fillContainer(const Type& type, void* value) {
        const detail::ContainerOperations& container = *type.container;
        const std::size_t count =
            container.clear ? generateBelow(type.kind == TypeKind::optional ? 2 : 4) : container.size(value);
        if (container.clear)
            container.clear(value);
        for (std::size_t i = 0; i < count; ++i) {
            if (!container.clear)
                fill(*type.element, static_cast<char*>(container.elements(value)) + i * type.element->size);
            else if (container.append)
                fill(*type.element, container.append(value));
            else if (void* entry =
                         container.insert(value, sample(type.key ? *type.key : *type.element).get());
                     type.key)
                fill(*type.element, entry);
        }
    }

    Number number() {
        const Number choices[]{generateBits(), static_cast<std::int64_t>(generateBits()),
                               real<double, std::uint64_t>(), generateBelow(2) == 0};
        return choices[generateBelow(std::size(choices))];
    }

    Id generateUntyped() {
        switch (generateBelow(7)) {
        case 0: return Array{generateUntyped(), generateUntyped()};
        case 1: return Dictionary{{text(), generateUntyped()}};
        case 2: return Array{Null()};
        case 3: return text();
        default: return number();
        }
    }

    Id object(Class cls) {
        if (!cls)
            return generateUntyped();
        const auto generateSmall = [&] { return generateBelow(100); };
        const Id values[]{
            String(text()),
            MutableString(text()),
            Data(text()),
            Null(),
            UUID::random(),
            Date::fromReferenceSeconds(static_cast<double>(static_cast<std::int64_t>(generateBits()) >> 20U) /
                                       1000),
            URL(generateBelow(4) == 0 ? "" : "https://example.org/" + std::to_string(generateSmall())),
            IndexPath{generateSmall(), generateSmall()},
            IndexSet{generateSmall(), generateSmall()},
            CountedSet{"a", "a", text()},
            Value(geometry::Point{real<double, std::uint64_t>(), 1}),
            AttributedString(text(), {{"a", 1}}),
            Decimal::parse(std::to_string(generateBits()) + "." + std::to_string(random_() % 1'000'000'000) +
                           "e-" + std::to_string(generateSmall())),
            Array{generateUntyped()},
            MutableArray{generateUntyped(), 1},
            Set{text(), 1},
            OrderedSet{text(), 1},
            Dictionary{{text(), generateUntyped()}},
            MutableDictionary{{text(), 1}}};
        if (cls == Number::classObject())
            return number();
        for (const Id& value : values)
            if (classOf(value).isSubclassOf(cls))
                return value;
        if (generateBelow(4) == 0)
            return {};
        const Id model = cls.instantiate();
        for (const Member& ivar : cls.ivars())
            if (!ivar.isTransient && ivar.type->kind != TypeKind::weak)
                fill(*ivar.type, detail::addressOf(*detail::toInstance(model.word()), ivar.offset));
        return model;
    }

    std::mt19937_64 random_{1}; // NOLINT(cert-msc51-cpp)
};

/// Models are compared by their archives, which contain the stored members and are independent of JSON.
bool areSame(const Type& type, const void* a, const void* b) {
    return detail::areEqualValues(type, a, b) ||
           (type.name().contains("Ref<") && archive(detail::box(type, a)) == archive(detail::box(type, b)));
}

void expectRoundTrips(const Type& type, const MappingOptions& options) {
    using namespace detail;
    Sampler sampler;
    int written = 0;
    for (int round = 0; round < 120; ++round) {
        const AnyValue value(type);
        sampler.fill(type, value.get());
        std::string text;
        try {
            text = mapToJSON(type, value.get(), {options.keys, options.dates});
        } catch (const Error& error) {
            EXPECT_THAT(error.code(), testing::AnyOf(ErrorCode::unsupported, ErrorCode::nilValue))
                << error.what();
            continue;
        }
        ++written;
        SCOPED_TRACE(type.name() + ": " + text);
        const AnyValue fromText(type);
        const AnyValue fromTree(type);
        ASSERT_NO_THROW(mapFromJSON(text, {&type, fromText.get(), nullptr, false}, options));
        ASSERT_NO_THROW(mapFromObject(mapToObject(type, value.get(), options),
                                      {&type, fromTree.get(), nullptr, false}, options));
        ASSERT_TRUE(areSame(type, value.get(), fromText.get()));
        ASSERT_TRUE(areSame(type, value.get(), fromTree.get()));
    }
    EXPECT_GE(written, 30) << type.name();
}

template <class... T> void expectRoundTrips(const MappingOptions& options = {}) {
    (expectRoundTrips(typeOf<T>(), options), ...);
}

template <class... T> void expectRoundTripsAsKeysToo(const MappingOptions& options = {}) {
    expectRoundTrips<T..., std::map<T, int>...>(options);
}

TEST(MappingRoundTrip, Scalars) {
    expectRoundTripsAsKeysToo<bool, char, std::uint8_t, short, unsigned, std::int64_t, std::uint64_t, float,
                              double, std::string, Level, UnnamedCases>();
}

TEST(MappingRoundTrip, Durations) {
    expectRoundTripsAsKeysToo<nanoseconds, hours, duration<double, std::milli>>();
    expectRoundTrips<duration<std::uint64_t, std::pico>, duration<int, std::ratio<1, 60>>, duration<float>,
                     duration<double, std::ratio<60>>, duration<std::int64_t, std::ratio<1, 1024>>, years>();
}

TEST(MappingRoundTrip, TimesInEveryEncoding) {
    for (const DateEncoding dates : {DateEncoding::iso8601, DateEncoding::epochSeconds,
                                     DateEncoding::epochMilliseconds, DateEncoding::referenceSeconds}) {
        expectRoundTripsAsKeysToo<Date, sys_time<nanoseconds>>({.dates = dates});
        expectRoundTrips<sys_seconds, sys_time<milliseconds>, sys_days, sys_time<duration<double>>,
                         sys_time<duration<std::int64_t, std::pico>>>({.dates = dates});
    }
}

TEST(MappingRoundTrip, FoundationValues) {
    expectRoundTripsAsKeysToo<String, Number, Decimal, UUID>();
    expectRoundTrips<Id, MutableString, Data, Null, URL, IndexPath, IndexSet, CountedSet, Value,
                     AttributedString, Array, MutableArray, Set, OrderedSet, Dictionary, MutableDictionary>();
}

TEST(MappingRoundTrip, Containers) {
    expectRoundTrips<std::vector<bool>, std::vector<std::optional<float>>, std::optional<std::optional<int>>,
                     std::array<std::string, 2>, std::set<MappedPosition>, std::unordered_set<std::string>,
                     std::vector<Id>, std::unordered_map<int, std::vector<std::string>>,
                     std::map<std::optional<int>, MappedPosition>,
                     std::map<std::vector<int>, std::map<std::string, Id>>>({.keys = KeyStyle::snakeCase});
}

class MappedEnrolment : public Object {
    CAROB_CLASS(MappedEnrolment, Object)
public:
    CAROB_PROPERTY(student, Ref<MappedStudent>, Required);
};

TEST(MappingRoundTrip, Models) {
    expectRoundTrips<Ref<MappedClass>, Ref<MappedDefaults>, Ref<MappedEnrolment>,
                     std::vector<Ref<MappedStudent>>, std::array<Ref<MappedSchool>, 2>,
                     std::map<std::string, Ref<MappedSchool>>>();
}

TEST(MappingRoundTrip, WritingRejectsUnreadableNil) {
    const auto group = make<MappedClass>();
    group->students = std::vector<Ref<MappedStudent>>{make<MappedStudent>(), nullptr};
    EXPECT_ERROR(nilValue, "students[1]: this Ref<", std::ignore = toJSON(group));
    EXPECT_ERROR(nilValue, "students[1]: this Ref<", std::ignore = toDictionary(group));
    EXPECT_ERROR(nilValue, "[0]", std::ignore = toJSON(std::set<Ref<MappedStudent>>{nullptr}));
    EXPECT_ERROR(nilValue, "student: this property is required",
                 std::ignore = toJSON(make<MappedEnrolment>()));
    expectJSONForm(std::vector<std::optional<Ref<MappedStudent>>>(1), "[null]");
}

} // namespace mapping_round_trip_tests
