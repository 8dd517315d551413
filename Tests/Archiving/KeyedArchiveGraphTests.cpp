#include "ArchiveFixtures.h"
#include "Support/RapidCheck.h"
#include "Support/Sanitizers.h"
#include "Support/SmallStack.h"

#include <functional>
#include <stdexcept>

namespace keyed_archive_graph_tests {

using namespace archive_fixtures;

/// Decodes itself, under keys that are not its members' names, and relies on its successor being complete.
class Link : public Object {
    CAROB_CLASS_AS(Link, Object, "KALink")
public:
    CAROB_IVAR(successor, Ref<Link>);
    int length = 1;

    CAROB_METHOD(void, encodeWithCoder, (Coder & coder) const) { coder.encode("KANext", successor); }
    CAROB_METHOD(void, initWithCoder, (Coder & coder)) {
        successor = coder.decode<Link>("KANext");
        length = successor ? successor->length + 1 : 1;
    }
};

class Club : public Object {
    CAROB_CLASS_AS(Club, Object, "KAClub")
public:
    CAROB_IVAR(friends, Set);
    CAROB_IVAR(list, Array);
    CAROB_IVAR(name, std::string);
    InstanceCounter instanceCounter;

    CAROB_METHOD(std::size_t, hash, () const) { return hashOf(String(name)); }
    CAROB_METHOD(bool, isEqual, (const Id& other) const) {
        return other.is<Club>() && other.as<Club>()->name == name;
    }
};

class KeyedArchiveGraph : public testing::Test {
    void TearDown() override { EXPECT_EQ(InstanceCounter::liveCount, 0); }
};

Ref<Node> makeChain(int length) {
    Ref<Node> head;
    for (int i = length; i-- > 0;) {
        auto node = make<Node>();
        node->number = i;
        node->next = head;
        head = node;
    }
    return head;
}

Data archiveRing(int length) {
    const Ref<Node> head = makeChain(length);
    Ref<Node> last = head;
    while (last->next())
        last = last->next();
    last->next = head;
    Data bytes = archive(head);
    last->next = nullptr;
    return bytes;
}

TEST_F(KeyedArchiveGraph, SharedAndWeakReferencesRoundTrip) {
    const auto root = make<Node>();
    root->next = make<Node>();
    root->children = std::vector{root->next(), root->next()};
    root->next()->parent = root;
    const Ref<Node> decoded = roundTrip(root);
    EXPECT_EQ(decoded->children(), (std::vector{decoded->next(), decoded->next()}));
    EXPECT_EQ(decoded->next()->parent().lock(), decoded);
}

TEST_F(KeyedArchiveGraph, WeakReferenceIsConditional) {
    const auto pupil = citizen("pupil");
    const auto teacher = citizen("teacher");
    pupil->mentor = teacher;
    const auto both = roundTrip(std::vector{pupil, teacher});
    EXPECT_EQ(both[0]->mentor().lock(), both[1]);
    EXPECT_EQ(both[1]->name(), "teacher");
    EXPECT_TRUE(roundTrip(pupil)->mentor().isExpired());
    EXPECT_EQ(archive(pupil).view().find("teacher"), std::string_view::npos);
}

TEST_F(KeyedArchiveGraph, StrongCycleRequiresAGraph) {
    for (const int length : {1, 3, 200}) {
        const Data bytes = archiveRing(length);
        EXPECT_ERROR(cycle, "unarchiveGraph", (void)unarchive<Node>(bytes));
        EXPECT_EQ(InstanceCounter::liveCount, 0);
        const auto graph = unarchiveGraph<Node>(bytes);
        EXPECT_TRUE(graph.hasCycles());
        Ref<Node> node = *graph;
        for (int i = 0; i < length; ++i, node = node->next())
            EXPECT_EQ(node->number(), i);
        EXPECT_EQ(node, *graph);
    }
}

TEST_F(KeyedArchiveGraph, AcyclicRootOutlivesItsGraph) {
    const Ref<Node> head = unarchiveGraph<Node>(archive(makeChain(3))).root();
    EXPECT_EQ(head->next()->next()->number(), 2);
}

TEST_F(KeyedArchiveGraph, CyclesThroughCollectionsAreFreed) {
    for (const std::string name : {"NSArray", "NSMutableArray", "NSSet", "NSMutableOrderedSet", "Unknown"}) {
        ArchiveBuilder file;
        const Id root = file.reserve();
        const Id node = file.object("KANode", {{"payload", root}});
        const Data bytes =
            file.finish(file.define(root, name, {{"NS.objects", Array{node, file.array({root})}}}));
        const UnarchiveOptions options{.allowedClasses = {Class::of<Node>()}};
        EXPECT_ERROR(cycle, "unarchiveGraph", (void)unarchive<Id>(bytes, options));
        {
            const auto graph = unarchiveGraph<Id>(bytes, options);
            EXPECT_EQ(InstanceCounter::liveCount, 1);
            EXPECT_EQ(Written(archive(*graph)).classOf(ArchiveBuilder::uid(1)), name);
        }
        EXPECT_EQ(InstanceCounter::liveCount, 0) << name;
    }
}

TEST_F(KeyedArchiveGraph, ImmutablePlaceholderReceivesAllElements) {
    ArchiveBuilder file;
    const Id root = file.reserve();
    const Id club = file.object("KAClub", {{"list", root}});
    const auto graph = unarchiveGraph<Id>(
        file.finish(file.define(root, "NSMutableArray", {{"NS.objects", Array{club, file.bare(2)}}})),
        {.allowedClasses = {Class::of<Club>()}});
    EXPECT_EQ(graph.root().as<MutableArray>()[0].as<Club>()->list.last(), 2);
}

TEST_F(KeyedArchiveGraph, SetInACycleIsRehashed) {
    ArchiveBuilder file;
    const Id first = file.reserve();
    const Id second = file.object("KAClub", {{"friends", file.array({first, file.object("KAClub")}, "NSSet")},
                                             {"name", file.bare("b")}});
    file.define(first, "KAClub", {{"friends", file.array({second}, "NSSet")}, {"name", file.bare("a")}});
    const auto graph = unarchiveGraph<Club>(file.finish(first));
    const Set inner = graph->friends.toArray()[0].as<Club>()->friends;
    EXPECT_EQ(inner.size(), 2U);
    EXPECT_TRUE(inner.contains(*graph));
}

TEST_F(KeyedArchiveGraph, ErrorInsideACycleDoesNotLeak) {
    ArchiveBuilder file;
    const Id root = file.reserve();
    const Id closes = file.object("KANode", {{"next", root}});
    const Id invalid = file.object("KANode", {{"number", file.bare("many")}});
    file.define(root, "KANode", {{"next", closes}, {"children", file.array({closes, invalid})}});
    EXPECT_ERROR(typeMismatch, "children[1].number", (void)unarchiveGraph<Node>(file.finish(root)));
}

/// Calls countCall(), which throws on one chosen call, from every user hook that archiving runs.
class ThrowingNode : public Node {
    CAROB_CLASS_AS(ThrowingNode, Node, "KAThrowingNode", ArchiveVersion<1>)
public:
    static inline int callsUntilThrow = -1;
    static inline bool throwsCarobError = false;

    static void countCall() {
        if (callsUntilThrow < 0 || callsUntilThrow-- != 0)
            return;
        if (throwsCarobError)
            throw Error(ErrorCode::invalidArgument, "injected");
        throw std::logic_error("injected");
    }

    ThrowingNode() { countCall(); }
    CAROB_PROPERTY(label, std::string);

    CAROB_METHOD(void, setLabel, (const std::string&)) { countCall(); }
    CAROB_METHOD(void, encodeWithCoder, (Coder & coder) const) {
        coder.encodeProperties();
        countCall();
    }
    CAROB_METHOD(void, initWithCoder, (Coder & coder)) {
        countCall();
        coder.decodeProperties();
        label = "decoded";
    }
    void migrate(Coder&, int) { countCall(); }
    CAROB_METHOD(void, awakeAfterDecoding, ()) { countCall(); }
};

/// Makes each hook call of `work` throw in turn, and returns the number of calls.
int countCallsAndCheckLeaks(const std::function<void()>& work) {
    const int liveCount = InstanceCounter::liveCount;
    for (int calls = 0;; ++calls) {
        ThrowingNode::callsUntilThrow = calls;
        try {
            work();
            EXPECT_GE(std::exchange(ThrowingNode::callsUntilThrow, -1), 0) << "an exception was swallowed";
            return calls;
        } catch (const std::exception& error) {
            EXPECT_THAT(error.what(), testing::HasSubstr("injected"));
            EXPECT_EQ(InstanceCounter::liveCount, liveCount) << "at call " << calls;
        }
    }
}

TEST_F(KeyedArchiveGraph, ExceptionFromUserCodeDoesNotLeak) {
    constexpr int length = 24; // Past the depth at which encoding and decoding stop recursing.
    std::vector<Ref<ThrowingNode>> ring;
    ring.reserve(length);
    for (int i = 0; i < length; ++i)
        ring.push_back(make<ThrowingNode>());
    for (std::size_t i = 0; i < length; ++i) {
        ring[i]->next = ring[(i + 1) % length];
        ring[i]->parent = ring[(i + 5) % length];
        ring[i]->payload = Dictionary{{"all", MutableArray{ring[i / 2], Set{ring[0]}}}};
    }
    ArchiveDocument older = ArchiveDocument::read(archive(ring[0]));
    for (ObjectIndex number = 0; number < older.size(); ++number)
        if (older.classNameOf(number) == "KAThrowingNode")
            older.setRecord(number, older.record(number).as<Dictionary>().merged(
                                        Dictionary{{"KAThrowingNode.version", 0}}));
    const Data bytes = older.write();
    for (const bool isCarobError : {false, true}) {
        ThrowingNode::throwsCarobError = isCarobError;
        EXPECT_EQ(countCallsAndCheckLeaks([&] { (void)archive(ring[0]); }), length);
        EXPECT_EQ(countCallsAndCheckLeaks([&] { (void)unarchiveGraph<ThrowingNode>(bytes); }), 5 * length);
    }
    for (const Ref<ThrowingNode>& node : ring) {
        node->next = nullptr;
        node->payload = Id();
    }
}

TEST_F(KeyedArchiveGraph, LongChainUsesBoundedStack) {
    onSmallStack([] {
        const int length = reduceIfSanitized(1'000'000);
        Ref<Node> node = roundTrip(makeChain(length));
        int count = 0;
        for (const Node* at = node.get(); at && at->number() == count; at = at->next().get())
            ++count;
        EXPECT_EQ(count, length);
    });
}

TEST_F(KeyedArchiveGraph, DeepNestingUsesBoundedStack) {
    static const int depth = reduceIfSanitized(10'000);
    onSmallStack([] {
        Ref<Link> link;
        Id nested = 0;
        auto tree = make<Node>();
        for (int i = 0; i < depth; ++i) {
            auto predecessor = make<Link>();
            predecessor->successor = std::exchange(link, predecessor);
            nested = i % 2 ? Id(Array{nested}) : Id(MutableDictionary{{"inner", nested}});
            auto parent = make<Node>();
            tree->parent = parent;
            parent->children.append(std::exchange(tree, parent));
        }
        EXPECT_EQ(roundTrip(link)->length, depth);
        EXPECT_EQ(unarchive<Link>(archive(unarchive<Id>(archive(link))))->length, depth);
        EXPECT_TRUE(archive(roundTrip(nested)) == archive(nested));
        EXPECT_TRUE(archive(roundTrip(tree)) == archive(tree));
    });
}

TEST_F(KeyedArchiveGraph, DeepErrorHasAbbreviatedKeyPath) {
    ArchiveBuilder file;
    Id node = file.object("KANode", {{"number", 0.5}});
    for (int i = 0; i < 500; ++i)
        node = file.object("KANode", {{"next", node}});
    EXPECT_ERROR(typeMismatch, "next.next.number", (void)unarchive<Node>(file.finish(node)));
    for (int i = 0; i < 3; ++i)
        node = file.object("KANode", {{"next", node}});
    EXPECT_ERROR(typeMismatch, "next.(455 more).next", (void)unarchive<Node>(file.finish(node)));

    node = file.object("KANode", {{"number", 0.5}});
    for (int i = 0; i < 20; ++i)
        node = file.object("KANode", {{"children", file.array({file.object("KANode"), node})}});
    std::string path;
    for (int i = 0; i < 20; ++i)
        path += "children[1].";
    EXPECT_ERROR(typeMismatch, path + "number", (void)unarchive<Node>(file.finish(node)));
}

TEST_F(KeyedArchiveGraph, SharedArraysObeyExpansionLimit) {
    using Cube = std::vector<std::vector<std::vector<int>>>;
    ArchiveBuilder file;
    Id level = file.bare(1);
    for (int i = 0; i < 3; ++i)
        level = file.array(Array::fromRange(std::vector<Id>(1000, level)));
    const Data bytes = file.finish(level);
    EXPECT_ERROR(limitExceeded, "maxExpandedSize",
                 (void)unarchive<Cube>(bytes, {.limits = {.maxExpandedSize = 100'000}}));
    EXPECT_EQ(unarchive<Array>(bytes).size(), 1000U);
}

TEST_F(KeyedArchiveGraph, RandomCyclicGraphsSurviveBothFormats) {
    EXPECT_TRUE(rc::check([](bool isXML) {
        std::vector<Ref<Node>> nodes(*rc::gen::inRange<std::size_t>(1, 80));
        for (auto& node : nodes)
            node = make<Node>();
        const auto pickIndex = [&] {
            return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange<std::size_t>(0, nodes.size()));
        };
        std::vector<std::array<std::size_t, 4>> edges;
        for (const auto& node : nodes) {
            const auto& edge =
                edges.emplace_back(std::array{pickIndex(), pickIndex(), pickIndex(), pickIndex()});
            node->number = static_cast<int>(edges.size());
            node->next = nodes[edge[0]];
            node->children.append(nodes[edge[1]]);
            node->parent = nodes[edge[2]];
            node->payload = edge[3] % 2 ? Id(Array{nodes[edge[3]]}) : Id(MutableArray{nodes[edge[3]]});
        }
        const Data bytes = archive(nodes, isXML ? PropertyListFormat::xml : PropertyListFormat::binary);
        for (const auto& node : std::exchange(nodes, {})) {
            node->next = nullptr;
            node->children = std::vector<Ref<Node>>();
            node->payload = Id();
        }
        {
            const auto graph = unarchiveGraph<std::vector<Ref<Node>>>(bytes);
            const auto& decoded = *graph;
            for (std::size_t i = 0; i < edges.size(); ++i) {
                RC_ASSERT(decoded[i]->number() == static_cast<int>(i + 1));
                RC_ASSERT(decoded[i]->next().word() == decoded[edges[i][0]].word());
                RC_ASSERT(decoded[i]->children().at(0).word() == decoded[edges[i][1]].word());
                RC_ASSERT(decoded[i]->parent().word() == decoded[edges[i][2]].word());
                RC_ASSERT(decoded[i]->payload().as<Array>()[0].word() == decoded[edges[i][3]].word());
            }
        }
        RC_ASSERT(InstanceCounter::liveCount.load() == 0);
    }));
}

} // namespace keyed_archive_graph_tests
