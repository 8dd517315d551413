#include "ValueForms.h"

#include "CompositeForms.h"

#include <carob/Archiving/ArchivedObject.h>
#include <carob/Archiving/NumberLiteral.h>
#include <carob/Archiving/Uid.h>
#include <carob/Foundation.h>
#include <carob/Runtime/Error.h>

namespace carob {

namespace detail {
namespace {

/// The mapped form of a Value. At most one member is set.
struct ValueRepresentation {
    std::optional<Range> range = {};
    std::optional<geometry::Point> point = {};
    std::optional<geometry::Size> size = {};
    std::optional<geometry::Rect> rect = {};
    std::optional<geometry::EdgeInsets> edgeInsets = {};
};

struct RunRepresentation {
    std::size_t length = 0;
    Dictionary attributes = {};
};

struct AttributedStringRepresentation {
    String string = {};
    std::vector<RunRepresentation> runs = {};
};

struct CountRepresentation {
    Id element = {};
    std::size_t count = 1;
};

} // namespace
} // namespace detail

template <> struct TypeTraits<detail::ValueRepresentation> {
    using Representation = detail::ValueRepresentation;
    using Fields =
        carob::Fields<Field<"range", &Representation::range>, Field<"point", &Representation::point>,
                      Field<"size", &Representation::size>, Field<"rect", &Representation::rect>,
                      Field<"edgeInsets", &Representation::edgeInsets>>;
};
template <> struct TypeTraits<detail::RunRepresentation> {
    using Fields = carob::Fields<Field<"length", &detail::RunRepresentation::length>,
                                 Field<"attributes", &detail::RunRepresentation::attributes>>;
};
template <> struct TypeTraits<detail::AttributedStringRepresentation> {
    using Fields = carob::Fields<Field<"string", &detail::AttributedStringRepresentation::string>,
                                 Field<"runs", &detail::AttributedStringRepresentation::runs>>;
};
template <> struct TypeTraits<detail::CountRepresentation> {
    using Fields = carob::Fields<Field<"element", &detail::CountRepresentation::element>,
                                 Field<"count", &detail::CountRepresentation::count>>;
};

namespace detail {

namespace {

// Each form defines a `Value` type, a `Representation` type, and the conversions between them.

template <class V, class Immutable = V> struct ListForm {
    using Value = Immutable;
    using Representation = std::vector<Id>;
    static Representation encode(const Value& list) { return {list.begin(), list.end()}; }
    static V decode(const Representation& elements) { return V(Immutable::fromRange(elements)); }
};

struct URLForm {
    using Value = URL;
    using Representation = String;
    static Representation encode(const URL& url) { return url.absoluteString(); }
    static URL decode(const Representation& text) { return URL(text); }
};

struct UUIDForm {
    using Value = UUID;
    using Representation = std::string;
    static Representation encode(const UUID& uuid) { return uuid.description(); }
    static UUID decode(const Representation& text) { return UUID::parse(text); }
};

struct UidForm {
    using Value = Ref<Uid>;
    using Representation = std::uint32_t;
    static Representation encode(const Value& uid) { return uid->value(); }
    static Value decode(Representation number) { return make<Uid>(number); }
};

struct IndexPathForm {
    using Value = IndexPath;
    using Representation = std::vector<std::size_t>;
    static Representation encode(const IndexPath& path) { return {path.begin(), path.end()}; }
    static IndexPath decode(const Representation& indexes) { return IndexPath(indexes); }
};

struct IndexSetForm {
    using Value = IndexSet;
    using Representation = std::vector<Range>;
    static Representation encode(const IndexSet& indexes) {
        return {indexes.ranges().begin(), indexes.ranges().end()};
    }
    static IndexSet decode(const Representation& ranges) { return IndexSet::fromRanges(ranges); }
};

struct StructValueForm {
    using Value = carob::Value;
    using Representation = ValueRepresentation;

    static Representation encode(const Value& value) {
        Representation representation;
        for (const RecordField& field : typeOf<Representation>().fields) {
            const Type& type = *field.type->element;
            if (!value.empty() && type == *value.type()) {
                type.moveAssign(field.type->container->append(field.address(&representation)),
                                AnyValue(type, value.contentsAs(type)).get());
                return representation;
            }
        }
        if (!value.empty())
            throw Error(ErrorCode::unsupported,
                        "a Value of " + value.type()->name() +
                            " cannot be mapped; expected a Range or a geometry struct");
        return representation;
    }

    static Value decode(const Representation& representation) {
        for (const RecordField& field : typeOf<Representation>().fields)
            if (const void* contents = field.type->container->elements(field.address(&representation)))
                return Value::copyOf(*field.type->element, contents);
        return {};
    }
};

struct CountedSetForm {
    using Value = CountedSet;
    using Representation = std::vector<CountRepresentation>;
    static Representation encode(const CountedSet& set) {
        Representation representation;
        for (const CountedElement& counted : set)
            representation.push_back({counted.element(), counted.count()});
        return representation;
    }
    static CountedSet decode(const Representation& representation) {
        const CountedSet set;
        for (const CountRepresentation& counted : representation)
            set.add(counted.element.isNil() ? Id(Null()) : counted.element, counted.count);
        return set;
    }
};

struct AttributedStringForm {
    using Value = AttributedString;
    using Representation = AttributedStringRepresentation;
    static Representation encode(const AttributedString& text) {
        Representation representation{text.string()};
        for (const AttributedString::Run& run : text.runs())
            representation.runs.push_back({run.range.length, run.attributes});
        return representation;
    }
    static AttributedString decode(const Representation& representation) {
        if (representation.runs.empty())
            return AttributedString(representation.string);
        std::vector<AttributedString::Run> runs;
        for (const RunRepresentation& run : representation.runs)
            runs.push_back({{runs.empty() ? 0 : runs.back().range.end(), run.length}, run.attributes});
        return AttributedString::fromRuns(representation.string, std::move(runs));
    }
};

struct ArchivedObjectForm {
    using Value = Ref<ArchivedObject>;
    using Representation = Dictionary;
    static Representation encode(const Value& object) {
        const MutableDictionary representation{{"$class", object->archivedClass().name}};
        for (const ArchivedField& field : object->fields())
            representation.set(String::fromValidUTF8(field.key),
                               field.value.isNil() ? Id(Null()) : field.value);
        return representation;
    }
    static Value decode(const Representation&) {
        throw Error(ErrorCode::unsupported, "an ArchivedObject can be read only from a keyed archive");
    }
};

template <class Form> ValueForm makeValueForm(ValueCategory category = ValueCategory::other) {
    using Representation = typename Form::Representation;
    return {category, &typeOf<Representation>(),
            [](const Id& object, void* representation) {
                getValueAt<Representation>(representation) = Form::encode(object.as<typename Form::Value>());
            },
            [](const void* representation) -> Id {
                return Form::decode(getValueAt<const Representation>(representation));
            }};
}

} // namespace

ValueForm getValueForm(Class cls) {
    using enum ValueCategory;
    if (Class::of<Object>().isSubclassOf(cls))
        return {anyObject};
    // A subclass must precede its superclass.
    const std::pair<Class, ValueForm> forms[]{
        {Null::classObject(), {null}},
        {String::classObject(), {string}},
        {Decimal::classObject(), {decimal}},
        {Number::classObject(), {number}},
        {Date::classObject(), {date}},
        {Data::classObject(), {data}},
        {Class::of<NumberLiteral>(), {numberLiteral}},
        {Dictionary::classObject(), {dictionary}},
        {CountedSet::classObject(), makeValueForm<CountedSetForm>()},
        {MutableArray::classObject(), makeValueForm<ListForm<MutableArray, Array>>(list)},
        {Array::classObject(), makeValueForm<ListForm<Array>>(list)},
        {MutableOrderedSet::classObject(), makeValueForm<ListForm<MutableOrderedSet, OrderedSet>>(list)},
        {OrderedSet::classObject(), makeValueForm<ListForm<OrderedSet>>(list)},
        {MutableSet::classObject(), makeValueForm<ListForm<MutableSet, Set>>(list)},
        {Set::classObject(), makeValueForm<ListForm<Set>>(list)},
        {URL::classObject(), makeValueForm<URLForm>()},
        {UUID::classObject(), makeValueForm<UUIDForm>()},
        {Class::of<Uid>(), makeValueForm<UidForm>()},
        {Value::classObject(), makeValueForm<StructValueForm>()},
        {Class::of<ArchivedObject>(), makeValueForm<ArchivedObjectForm>()},
        {IndexPath::classObject(), makeValueForm<IndexPathForm>()},
        {IndexSet::classObject(), makeValueForm<IndexSetForm>()},
        {AttributedString::classObject(), makeValueForm<AttributedStringForm>()},
        {Locale::classObject(), makeValueForm<LocaleForm>()},
        {CharacterSet::classObject(), makeValueForm<CharacterSetForm>()},
        {DateInterval::classObject(), makeValueForm<DateIntervalForm>()},
        {Unit::classObject(), makeValueForm<UnitForm>()},
        {Measurement::classObject(), makeValueForm<MeasurementForm>()},
    };
    for (const auto& [base, form] : forms)
        if (cls.isSubclassOf(base))
            return form;
    return {model};
}

} // namespace detail
} // namespace carob
