#include "Support/Errors.h"
#include "Support/RapidCheck.h"
#include "Support/Sanitizers.h"

#include <carob/Foundation.h>
#include <carob/Foundation/detail/CopyListener.h>
#include <carob/Runtime.h>

#include <map>
#include <set>
#include <sstream>
#include <unordered_map>

namespace object_tests {

using namespace carob;

class Node : public Object {
    CAROB_CLASS_AS(Node, Object, "TreeNode")
public:
    CAROB_PROPERTY(name, std::string);
    CAROB_PROPERTY(children, std::vector<Ref<Node>>);
    CAROB_PROPERTY(parent, Weak<Node>);
    CAROB_METHOD(int, add, (int a, int b)) { return a + b; }
};

class Link : public Object {
    CAROB_CLASS_AS(Link, Object, "ValueLink", EqualByValue)
public:
    CAROB_PROPERTY(value, int);
    CAROB_PROPERTY(next, Id);
    CAROB_PROPERTY(cache, int, Transient);
};

class Club : public Object {
    CAROB_CLASS_AS(Club, Object, "ObjectClub")
public:
    CAROB_PROPERTY(members, std::set<Ref<Node>>);
    CAROB_PROPERTY(ranks, std::unordered_map<Ref<Node>, int>);
    CAROB_PROPERTY(guests, Set);
    CAROB_PROPERTY(notes, MutableArray);
    CAROB_PROPERTY(motto, MutableString);
};

class Product : public Object {
    CAROB_CLASS_AS(Product, Object, "ObjectProduct")
public:
    CAROB_PROPERTY(description, std::optional<std::string>);
    CAROB_PROPERTY(hash, std::string);
};

class Custom : public Object {
    CAROB_CLASS_AS(Custom, Object, "ObjectCustom")
public:
    CAROB_PROPERTY(id, int);
    CAROB_PROPERTY(peer, Id);
    CAROB_METHOD(std::string, description, () const) { return "<" + describe(peer()) + ">"; }
    CAROB_METHOD(bool, isEqual, (const Id& other) const) { return isEqualByValue(this, other); }
    CAROB_METHOD(std::size_t, hash, () const) { return hashByValue(this); }
    CAROB_METHOD(Id, copy, () const) { return deepCopy(Id(this)); }
};

class Attributed : public Object {
    CAROB_CLASS_AS(Attributed, Object, "ObjectAttributed")
public:
    CAROB_PROPERTY(copied, Id, Copy);
    CAROB_PROPERTY(shared, Id);
    CAROB_PROPERTY(guarded, std::string, Atomic);
};

class NoDefaultConstructor : public Object {
    CAROB_CLASS_AS(NoDefaultConstructor, Object, "ObjectNoDefaultConstructor")
public:
    explicit NoDefaultConstructor(int) {}
    CAROB_PROPERTY(x, int);
};

Ref<Node> makeNode(const std::string& name, const std::vector<Ref<Node>>& children = {}) {
    auto created = make<Node>();
    created->name = name;
    created->children = children;
    for (const Ref<Node>& child : children)
        child->parent = created;
    return created;
}

Ref<Link> makeLink(int value, const Id& next = {}) {
    auto created = make<Link>();
    created->value = value;
    created->next = next;
    return created;
}

TEST(Object, SupportsIntrospection) {
    const auto node = makeNode("a");
    EXPECT_TRUE(node->isKindOfClass(Class::of<Object>()));
    EXPECT_FALSE(node->isMemberOfClass(Class::of<Object>()));
    EXPECT_TRUE(node->respondsToSelector("add::"));
    EXPECT_EQ(node->performSelector("add::", 2, 3), 5);
    EXPECT_ERROR(typeMismatch, "String", node->performSelector("add::", 2, "three"));
}

TEST(Object, IsEqualOnlyToItselfByDefault) {
    const auto node = makeNode("a");
    EXPECT_TRUE(isEqual(node, node));
    EXPECT_FALSE(isEqual(node, makeNode("a")));
    EXPECT_FALSE(isEqual(node, nullptr));
    EXPECT_TRUE(isEqualByValue(node, makeNode("a")));
    EXPECT_FALSE(isEqualByValue(node, makeNode("b")));
    EXPECT_ERROR(unsupported, "TreeNode has no order", static_cast<void>(compare(node, node)));
}

TEST(Object, DescribesItsIvars) {
    std::ostringstream out;
    out << makeNode("a\"\n\xFF");
    EXPECT_EQ(out.str(), R"(TreeNode(name: "a\"\n\xff", children: [], parent: nil))");
    EXPECT_EQ(describe(Dictionary{{"k", Array{1, 2.5, true, Null(), Set{"李"}}}}),
              R"({"k": [1, 2.5, true, null, Set["李"]]})");
    EXPECT_EQ(describe(Class::of<Node>()), "TreeNode");
    EXPECT_EQ(describe(nullptr), "nil");
}

TEST(Object, TraversalsTerminateOnBackReferences) {
    const auto tree = makeNode("p", {makeNode("c")});
    EXPECT_EQ(
        tree->description(),
        R"(TreeNode(name: "p", children: [TreeNode(name: "c", children: [], parent: TreeNode(…))], parent: nil))");
    EXPECT_TRUE(isEqualByValue(tree, makeNode("p", {makeNode("c")})));
    EXPECT_FALSE(isEqualByValue(tree, makeNode("p", {makeNode("d")})));
    EXPECT_EQ(hashByValue(tree), hashByValue(makeNode("p", {makeNode("c")})));
}

TEST(Object, EquivalentCyclesAreEqual) {
    const auto one = makeLink(1);
    const auto two = makeLink(1, makeLink(1));
    one->next = one;
    two->next().as<Link>()->next = two;
    EXPECT_TRUE(isEqual(one, two));
    EXPECT_EQ(hashOf(one), hashOf(two));
    two->next().as<Link>()->value = 2;
    EXPECT_FALSE(isEqual(one, two));
    one->next = nullptr;
    two->next = nullptr;
}

TEST(Object, EqualByValueIgnoresTransientIvars) {
    const auto cached = makeLink(1);
    cached->cache = 9;
    EXPECT_EQ((Set{cached, makeLink(1), makeLink(2)}).size(), 2);
}

TEST(Object, LeafModelsAffectHash) {
    std::set<std::size_t> hashes;
    for (int i = 0; i < 100; ++i) {
        const auto leaf = make<NoDefaultConstructor>(0);
        leaf->x = i % 50;
        hashes.insert(hashOf(makeLink(0, leaf)));
    }
    EXPECT_EQ(hashes.size(), 50);
}

TEST(Object, MutableArraysThatShareStorageAreComparedOnce) {
    const auto makeSharedTree = [] {
        Array level{1};
        for (int i = 0; i < 40; ++i)
            level = Array{Id(level.mutableCopy()), Id(level.mutableCopy())};
        return level;
    };
    EXPECT_TRUE(isEqualByValue(makeSharedTree(), makeSharedTree()));
}

TEST(Object, OverridesCanCallByValueFunctions) {
    const auto a = make<Custom>();
    a->peer = a;
    EXPECT_EQ(describe(a), "<ObjectCustom(…)>");
    const auto b = a->copy().as<Custom>();
    EXPECT_EQ(b->peer().word(), b.word());
    EXPECT_EQ(hashOf(a), hashOf(b));
    a->peer = 1;
    b->peer = 1;
    EXPECT_TRUE(isEqual(Array{a}, Array{b}));
    b->id = 2;
    EXPECT_FALSE(isEqual(Array{a}, Array{b}));
}

TEST(Object, PropertiesMayBeCalledDescriptionAndHash) {
    const auto product = make<Product>();
    product->hash = "d41d";
    EXPECT_EQ(describe(product), R"(ObjectProduct(description: nil, hash: "d41d"))");
    EXPECT_TRUE(Set{product}.contains(product));
    EXPECT_EQ(product->valueForKey("hash"), "d41d");
}

TEST(Object, HooksDoNotAffectValueEquality) {
    const auto node = makeNode("a");
    const Subscription hook = hookAfter(node, "isEqual:", [](Invocation&) {});
    EXPECT_TRUE(isEqualByValue(Array{node}, Array{makeNode("a")}));
}

TEST(Object, CopyIsShallow) {
    const auto tree = makeNode("p", {makeNode("c")});
    const auto copy = tree->copy().as<Node>();
    EXPECT_NE(copy, tree);
    EXPECT_EQ(copy->children(), tree->children());
    EXPECT_ERROR(unsupported, "ObjectNoDefaultConstructor", make<NoDefaultConstructor>(1)->copy());
}

TEST(Object, DeepCopyKeepsSharingAndRedirectsWeakReferences) {
    const auto child = makeNode("c");
    const auto tree = makeNode("p", {child, child});
    const auto outside = makeNode("o", {tree});
    const auto copy = deepCopy(tree);
    EXPECT_NE(copy->children()[0], child);
    EXPECT_EQ(copy->children()[0], copy->children()[1]);
    EXPECT_EQ(copy->children()[0]->parent().lock(), copy);
    EXPECT_EQ(copy->parent().lock(), outside);
}

TEST(Object, DeepCopyCopiesSetsKeysAndMutableValues) {
    const auto club = make<Club>();
    for (const char* name : {"a", "b", "b", "c"}) {
        const auto member = makeNode(name, {makeNode(std::string(name) + "'s")});
        club->members.insert(member);
        club->ranks.insert(member, static_cast<int>(club->ranks().size()));
    }
    club->guests = Set{makeNode("g"), makeLink(1, Array{makeLink(2)})};
    club->notes.append(MutableDictionary{{"k", makeNode("n")}});
    const auto copy = deepCopy(club);
    EXPECT_TRUE(isEqualByValue(club, copy));
    EXPECT_EQ(hashByValue(club), hashByValue(copy));
    EXPECT_TRUE(copy->guests().contains(makeLink(1, Array{makeLink(2)})));
    EXPECT_FALSE(club->members().contains(*copy->members().begin()));
    EXPECT_TRUE(copy->ranks().contains(*copy->members().begin()));
    EXPECT_NE(copy->motto().word(), club->motto().word());
    copy->notes()[0].as<MutableDictionary>().clear();
    EXPECT_EQ(club->notes()[0].as<Dictionary>().size(), 1);
    EXPECT_FALSE(isEqualByValue(club, copy));
}

TEST(Object, CopyListenerCopiesAssociations) {
    static const AssociationKey key;
    const auto previous = detail::setCopyListener([](std::span<const detail::CopiedObject> objects) {
        for (const auto& [original, copy] : objects)
            if (const Id note = associatedObject(original, key); !note.isNil())
                setAssociatedObject(copy, key, note);
    });
    const auto inner = makeLink(2);
    setAssociatedObject(inner, key, "kept");
    EXPECT_EQ(associatedObject(inner->copy(), key), "kept");
    EXPECT_EQ(associatedObject(deepCopy(makeLink(1, inner))->next(), key), "kept");
    detail::setCopyListener(previous);
}

TEST(Object, LongChainsUseConstantStack) {
    Ref<Link> chain;
    Array nestedArray;
    for (int i = 0; i < reduceIfSanitized(30'000); ++i) {
        chain = makeLink(i, chain);
        nestedArray = Array{Id(nestedArray)};
    }
    for (const Id& deep : {Id(chain), Id(nestedArray)}) {
        const Id copy = deepCopy(deep);
        EXPECT_NE(copy.word(), deep.word());
        EXPECT_TRUE(isEqual(copy, deep));
        EXPECT_EQ(hashOf(copy), hashOf(deep));
        EXPECT_THAT(describe(deep), testing::HasSubstr("…"));
    }
}

TEST(Object, SharedObjectsAreVisitedOnce) {
    const auto makeSharedTree = [] {
        Array level{1};
        for (int i = 0; i < 40; ++i)
            level = Array{level, level};
        return level;
    };
    EXPECT_TRUE(makeSharedTree() == deepCopy(makeSharedTree()));
    EXPECT_EQ(hashOf(makeSharedTree()), hashOf(makeSharedTree()));
    EXPECT_LT(describe(makeSharedTree()).size(), 100'000);
}

TEST(Object, CopyPropertyStoresSnapshot) {
    const auto holder = make<Attributed>();
    const MutableArray list{1};
    holder->copied = list;
    holder->shared = list;
    holder->setValueForKey("guarded", "safe");
    list.append(2);
    EXPECT_EQ(describe(holder), R"(ObjectAttributed(copied: [1], shared: [1, 2], guarded: "safe"))");
}

TEST(Object, ComparingWithNilThrows) {
    for (const Id& value : {Id("text"), Id(1), Id(Date::now()), Id(makeNode("a"))})
        EXPECT_ERROR(nilValue, "with nil", static_cast<void>(compare(value, nullptr)));
}

TEST(Object, SetEqualityIgnoresRepresentation) {
    const Set immediates{0x1p62, Array()};
    const Set allocated{std::int64_t{1} << 62U, MutableArray()};
    EXPECT_TRUE(isEqual(immediates, allocated));
    EXPECT_TRUE(isEqual(allocated, immediates));
}

/// Builds a nested value from `choices`. Values that differ only in `representation` are equal.
Id makeSmallValue(const std::vector<std::uint8_t>& choices, std::size_t& cursor, unsigned representation) {
    const int choice = cursor < choices.size() ? choices[cursor++] % 8 : 0;
    if (choice < 2)
        return representation % 3 == 0   ? Id(choice)
               : representation % 3 == 1 ? Id(1.0 * choice)
                                         : Id(choice != 0);
    if (choice < 4) {
        const String text = choice == 2 ? "a" : "a longer string";
        return representation % 2 ? Id(MutableString(text)) : Id(text);
    }
    const Id first = makeSmallValue(choices, cursor, representation / 2);
    const Id second = makeSmallValue(choices, cursor, representation + 1);
    switch (choice) {
    case 4: return representation % 2 ? Id(MutableArray{first, second}) : Id(Array{first, second});
    case 5: return representation % 2 ? Id(MutableSet{first, second}) : Id(Set{second, first});
    case 6:
        return representation % 2 ? Dictionary{{first, second}, {"k", 1}}
                                  : Dictionary{{"k", 1}, {first, second}};
    default: return makeLink(0, Array{first, second});
    }
}

RC_GTEST_PROP(Object, EqualObjectsHaveEqualHashes,
              (const std::vector<std::uint8_t>& shape, const std::vector<std::uint8_t>& otherShape,
               std::uint8_t x, std::uint8_t y)) {
    std::size_t cursor[3]{};
    const Id a = makeSmallValue(shape, cursor[0], x);
    const Id b = makeSmallValue(shape, cursor[1], y);
    const Id other = makeSmallValue(otherShape, cursor[2], y);
    RC_ASSERT(isEqual(a, b) && isEqual(b, a) && isEqualByValue(a, deepCopy(b)));
    RC_ASSERT(hashOf(a) == hashOf(b) && hashByValue(a) == hashByValue(b));
    RC_ASSERT(isEqual(a, other) == isEqual(other, a));
    RC_ASSERT(!isEqual(a, other) || hashOf(a) == hashOf(other));
}

} // namespace object_tests
