#include "Support/Errors.h"

#include <carob/Foundation.h>

#include <map>
#include <set>
#include <thread>

namespace key_path_resolution_tests {
struct Address {
    std::string city;
};
struct Author {
    std::string name;
    int age = 0;
    Address address;
};
} // namespace key_path_resolution_tests

template <> struct carob::TypeTraits<key_path_resolution_tests::Address> {
    using Fields = carob::Fields<Field<"city", &key_path_resolution_tests::Address::city>>;
};
template <> struct carob::TypeTraits<key_path_resolution_tests::Author> {
    using Author = key_path_resolution_tests::Author;
    using Fields = carob::Fields<Field<"name", &Author::name>, Field<"age", &Author::age>,
                                 Field<"address", &Author::address>>;
};

namespace key_path_resolution_tests {

using namespace carob;
using Keys = std::vector<std::string>;

class Book : public Object {
    CAROB_CLASS_AS(Book, Object, "ResolvedBook")
public:
    CAROB_PROPERTY(author, Author);
    CAROB_PROPERTY(translator, std::optional<Author>);
    CAROB_PROPERTY(editors, std::vector<Author>);
    CAROB_PROPERTY(roles, std::map<std::string, Author>);
    CAROB_PROPERTY(sequels, std::vector<Ref<Book>>);
    CAROB_COMPUTED(contact, Author) { return author(); }
    CAROB_METHOD(Author, owner, () const) { return author(); }
};

Ref<Book> makeBook() {
    auto book = make<Book>();
    book->editors = {Author{"Li", 30, {"Oslo"}}, Author{"Bo", 40, {"Rome"}}};
    book->roles = {{"lead", book->editors()[0]}};
    book->sequels = {make<Book>(), nullptr};
    return book;
}

TEST(KeyPathSubscripts, SplitLikeNumericKeys) {
    EXPECT_EQ(splitKeyPath("stops[0].minute"), (Keys{"stops", "0", "minute"}));
    EXPECT_EQ(splitKeyPath("[1][23].a[4]"), (Keys{"1", "23", "a", "4"}));
    EXPECT_EQ(splitKeyPath(R"(a\.[0].b[x][1])"), (Keys{"a.", "0", "b[x]", "1"}));
    EXPECT_ERROR(syntax, "empty key", static_cast<void>(splitKeyPath("a[0].")));
}

TEST(KeyPathSubscripts, OtherBracketsAreLiteral) {
    for (const std::string key : {"IDENTITY[sdk=iphoneos*]", "a[]", "a[0", "a[0]b", "a[-1]", "]"}) {
        EXPECT_EQ(splitKeyPath(key), Keys{key});
        EXPECT_EQ(escapeKey(key), key);
    }
    for (const std::string key : {"a[0]", "[0]", "a[0][1]", R"(a\[0])", "a[0].b[1]"})
        EXPECT_EQ(splitKeyPath(escapeKey(key) + "[2]"), (Keys{key, "2"}));
}

TEST(KeyPathSubscripts, WorkInEveryParameter) {
    const auto book = makeBook();
    book->setValueForKeyPath("editors[1].address.city", "Pisa");
    EXPECT_EQ(book->valueForKeyPath("editors[1].address.city"), "Pisa");
    EXPECT_EQ(valueForKeyPath(Array{Array{1, 2}}, "[0][1]"), 2);
    EXPECT_EQ(book->validateValueForKeyPath("sequels[0].author", 1), 1);
    EXPECT_TRUE(Predicate(Predicate("%K == 30", "editors[0].age").description())(book));
    EXPECT_EQ(SortDescriptor("editors[0].age").valueOf(book), 30);
    EXPECT_ERROR(outOfRange, "editors: index 2", static_cast<void>(book->valueForKeyPath("editors[2].age")));
}

TEST(StructKeys, UnknownFieldInKeyPathIsUndefinedKey) {
    const auto book = makeBook();
    for (const std::string_view path :
         {"author.nmae", "author.address.nmae", "translator.nmae", "editors.nmae", "editors.0.nmae",
          "editors.@sum.nmae", "editors.@lastObject.nmae", "roles.lead.nmae", "roles.@allValues.nmae",
          "contact.nmae", "owner.nmae", "sequels.author.nmae", "sequels.editors.address.nmae",
          "sequels.@max.author.nmae"}) {
        SCOPED_TRACE(path);
        EXPECT_ERROR(undefinedKey, "no key 'nmae'", static_cast<void>(book->valueForKeyPath(path)));
    }
    EXPECT_ERROR(undefinedKey, "sequels[0].author.nmae: ",
                 static_cast<void>(book->valueForKeyPath("sequels.author.nmae.length")));
    EXPECT_ERROR(undefinedKey, "author.nmae: ", book->setValueForKeyPath("author.nmae", nullptr));
}

TEST(StructKeys, UnknownFieldInPredicateIsUndefinedKey) {
    for (const std::string_view format :
         {"author.nmae == nil", "ANY editors.nmae == 'Li'", "editors[0].nmae == nil", "(author).nmae == nil",
          "roles['lead'].nmae == nil", "author['nmae'] == nil", "editors[0].address.nmae == nil",
          "SUBQUERY(editors, $e, $e.nmae == nil).@count == 0"}) {
        SCOPED_TRACE(format);
        EXPECT_ERROR(undefinedKey, "no key 'nmae'", static_cast<void>(Predicate(format)(makeBook())));
    }
}

TEST(StructKeys, ValidKeysAreAccepted) {
    for (const std::string_view format :
         {"roles.absent.name == nil", "translator.name == nil", "editors.name.0.length == 2",
          "editors.@unionOfObjects.self[0].age == 30", "author.@allKeys.@count == 3", "editors.@count == 2",
          "editors[LAST].age == 40", "sequels.author.0.age == 0", "sequels.roles.0.absent == nil",
          "sequels.@unionOfObjects.roles[0].absent == nil", "roles.@max.age == 30",
          "SUBQUERY(roles, $r, $r.address.city == 'Oslo')[0].age == 30"})
        EXPECT_TRUE(Predicate(format)(makeBook())) << format;
}

TEST(NullKeys, SettingIsUndefinedKey) {
    EXPECT_ERROR(undefinedKey, "no key 'a'", setValueForKey(Null(), "a", 1));
    EXPECT_ERROR(undefinedKey, "no key 'a'", setValueForKeyPath(Null(), "a.b", 1));
    EXPECT_ERROR(undefinedKey, "a.b: ", setValueForKeyPath(MutableDictionary{{"a", Null()}}, "a.b", 1));
}

TEST(NullKeys, SettingSkipsNilElements) {
    const auto book = makeBook();
    book->setValueForKeyPath("sequels.editors", book->valueForKey("editors"));
    book->setValueForKeyPath("sequels.1.editors", Array());
    EXPECT_EQ(book->valueForKeyPath("sequels.0.editors.@count"), 2);
}

class Counters : public Object {
    CAROB_CLASS_AS(Counters, Object, "ResolvedCounters")
public:
    CAROB_PROPERTY(list, std::vector<std::string>, Atomic);
    CAROB_PROPERTY(array, Array, Atomic);
    CAROB_PROPERTY(codes, std::set<int>, Atomic);
    CAROB_PROPERTY(map, std::map<std::string, int>, Atomic);
    CAROB_PROPERTY(dictionary, Dictionary, Atomic);
};

TEST(AtomicKeys, ConcurrentPartialEditsAreNotLost) {
    const auto counters = make<Counters>();
    constexpr int editCount = 150;
    const auto edit = [&](int first) {
        for (int value = first; value < first + editCount; ++value) {
            counters->mutableArrayValueForKey("list").append("a");
            counters->mutableArrayValueForKey("array").append(value);
            counters->mutableSetValueForKey("codes").add(value);
            counters->setValueForKeyPath("map.k" + std::to_string(value), value);
            counters->setValueForKeyPath("dictionary.k" + std::to_string(value), value);
        }
    };
    std::thread other(edit, editCount);
    edit(0);
    other.join();
    EXPECT_EQ(counters->list(), Keys(std::size_t{2} * editCount, "a"));
    for (const std::string key : {"array", "codes", "map", "dictionary"})
        EXPECT_EQ(counters->valueForKeyPath(key + ".@count"), 2 * editCount) << key;
}

} // namespace key_path_resolution_tests
