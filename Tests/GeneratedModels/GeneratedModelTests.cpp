#include "ModelCheck.h"
#include "Support/Errors.h"

#include <carob/Foundation.h>

#include <set>

namespace generated_model_tests {

using namespace carob;
using testing::HasSubstr;
using testing::Not;

/// Compares two graphs. A nil and an absent key are the same, as are a date and its text.
class Comparison {
public:
    void expectSame(const Id& original, const Id& written, const std::string& path) {
        if (!compared_.emplace(original.word(), written.word()).second)
            return;
        retained_.push_back(original);
        retained_.push_back(written);
        const Id a = getComparableValue(original);
        const Id b = getComparableValue(written);
        if (a.is<Dictionary>() && b.is<Dictionary>()) {
            const Dictionary both = a.as<Dictionary>().merged(b.as<Dictionary>());
            for (const Id& key : both.keys())
                expectSame(getEntry(a, key), getEntry(b, key), path + "." + describe(key));
        } else if (a.is<Array>() && b.is<Array>()) {
            ASSERT_EQ(a.as<Array>().size(), b.as<Array>().size()) << path;
            for (std::size_t i = 0; i < a.as<Array>().size(); ++i)
                expectSame(a.as<Array>()[i], b.as<Array>()[i], path + "." + std::to_string(i));
        } else if (a.is<String>() && b.is<Date>()) {
            EXPECT_EQ(Date::parseISO8601(a.as<String>().utf8()), b) << path;
        } else {
            EXPECT_TRUE(isEqualByValue(a, b)) << path << ": " << a << " became " << b;
        }
    }

private:
    static Id getEntry(const Id& dictionary, const Id& key) { return dictionary.as<Dictionary>()[key]; }

    static Id getComparableValue(const Id& value) {
        if (value.is<Dictionary>() && value.as<Dictionary>().keys().first().is<ArchivedObject>())
            return Array{value.as<Dictionary>().keys(), value.as<Dictionary>().values()};
        if (value.is<Set>())
            return value.as<Set>().toArray();
        if (value.is<OrderedSet>())
            return value.as<OrderedSet>().toArray();
        if (value.is<AttributedString>())
            return value.as<AttributedString>().string();
        if (!value.is<ArchivedObject>())
            return value.isNil() ? Id(Null()) : value;
        const auto object = value.as<ArchivedObject>();
        const MutableDictionary fields{{"$class", object->archivedClass().name}};
        for (const detail::ArchivedField& field : object->fields()) {
            const bool isInline = !field.storage.isNil() && !field.storage.is<Null>();
            if (!field.value.isNil())
                fields.set(field.key + (isInline ? " (inline)" : ""), field.value);
        }
        return fields;
    }

    std::set<std::pair<std::uintptr_t, std::uintptr_t>> compared_;
    std::vector<Id> retained_;
};

std::string generateSource(std::initializer_list<std::string_view> texts,
                           const ModelGeneratorOptions& options = {}) {
    std::vector<ModelSample> samples;
    for (const std::string_view text : texts)
        samples.push_back({"sample" + std::to_string(samples.size()), Data(text)});
    return generateModels(samples, options);
}

TEST(ModelGenerator, GeneratesClasses) {
    EXPECT_THAT(
        generateSource(
            {R"({"id":1,"line_items":[{"price":2,"at":"2020-01-01T00:00:00Z"},{"price":2.5}],"note":null})",
             R"({"id":2,"line_items":[],"note":"x"})"},
            {.rootName = "Order"}),
        HasSubstr(R"(namespace models {

class LineItem : public carob::Object {
    CAROB_CLASS(LineItem, carob::Object)
public:
    CAROB_PROPERTY(price, double);
    CAROB_PROPERTY(at, std::optional<carob::Date>);
};

class OrderRoot : public carob::Object {
    CAROB_CLASS(OrderRoot, carob::Object)
public:
    CAROB_PROPERTY(id, std::int64_t);
    CAROB_PROPERTY(lineItems, std::vector<carob::Ref<LineItem>>, carob::Key<"line_items">);
    CAROB_PROPERTY(note, std::optional<std::string>);
};

using Order = carob::Ref<OrderRoot>;

inline Order load(const carob::Data& bytes) {
    return carob::fromJSON<Order>(bytes);
}
)"));
}

TEST(ModelGenerator, InfersMapFromDataKeys) {
    EXPECT_THAT(generateSource({R"({"names":{"101":"a","102":"b"}})"}),
                HasSubstr("(names, std::map<std::string, std::string>)"));
}

TEST(ModelGenerator, MergesEquivalentClasses) {
    EXPECT_THAT(generateSource({R"({"n":1,"children":[{"n":2,"children":[{"n":3,"children":[]}]}]})"}),
                HasSubstr("(children, std::vector<carob::Ref<ModelRoot>>)"));
    EXPECT_THAT(generateSource({R"({"from":{"x":1},"to":{"x":2}})"}), HasSubstr("(to, carob::Ref<From>)"));
}

TEST(ModelGenerator, EscapesSampleText) {
    const std::string source = generateSource({R"({"a\">);\n#error x":1})"});
    EXPECT_THAT(source, HasSubstr(R"(carob::Key<"a\">);\012#error x">)"));
    EXPECT_THAT(source, Not(HasSubstr("\n#error")));
}

TEST(ModelGenerator, ErrorsIncludeSampleName) {
    EXPECT_ERROR(syntax, "sample1: ", generateSource({"{}", R"({"a":1,)"}));
    EXPECT_ERROR(invalidArgument, "sample1: keyed archives and other files",
                 generateSource({"{}", archive(Array{1}).view()}));
    EXPECT_ERROR(invalidArgument, "no samples", generateSource({}));
    EXPECT_ERROR(invalidArgument, "'a b'", generateSource({"{}"}, {.rootName = "a b"}));
}

} // namespace generated_model_tests

void expectSameTree(const carob::Data& file, const carob::Id& written) {
    generated_model_tests::Comparison().expectSame(carob::readPropertyList(file), written, "root");
}

void expectSameArchive(const carob::Data& file, const carob::Data& written) {
    const auto original = carob::unarchiveGraph<carob::Id>(file);
    const auto reread = carob::unarchiveGraph<carob::Id>(written);
    generated_model_tests::Comparison().expectSame(original.root(), reread.root(), "root");
}
