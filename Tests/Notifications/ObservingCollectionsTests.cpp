#include "ObservedModels.h"
#include "Support/Errors.h"

namespace observing_collections_tests {

using namespace observed;

TEST(ObservingCollections, ReportsCollectionEditsWithKindAndIndexes) {
    const auto node = make<Node>();
    std::vector<CollectionChange> typed;
    std::vector<IndexSet> indexes;
    std::vector<std::size_t> sizes;
    Log log;
    const Subscription subscriptions[]{
        observe(node, &Node::tags, [&](CollectionChange change) { typed.push_back(change); }),
        observe(node, &Node::tags, [&](const Change& change) { indexes.push_back(change.indexes()); }),
        observe(node, &Node::tags,
                [&](const Lines& oldValue, const Lines& newValue) {
                    sizes.push_back(oldValue.size() * 10 + newValue.size());
                }),
        observe(node, "tags", log.handler())};
    node->tags = Lines{"a", "b"};
    node->tags.append("c");
    node->tags.replace(0, "z");
    node->tags.remove(1, 2);
    EXPECT_ERROR(outOfRange, "", node->tags.remove(5));
    EXPECT_EQ(log.take(), (Lines{"tags []>[a,b]", "tags nil>[c]", "tags [a]>[z]", "tags [b,c]>nil"}));
    EXPECT_EQ(typed, (std::vector<CollectionChange>{{},
                                                    {ChangeKind::insertion, 2, 1},
                                                    {ChangeKind::replacement, 0, 1},
                                                    {ChangeKind::removal, 1, 2}}));
    EXPECT_TRUE((indexes == std::vector{IndexSet(), IndexSet{2}, IndexSet{0}, IndexSet{1, 2}}));
    EXPECT_EQ(sizes, (std::vector<std::size_t>{2, 23, 33, 31}));
}

TEST(ObservingCollections, ReportsTheMembersOfSetsAndMaps) {
    const auto object = make<Assorted>();
    std::vector<Change> changes;
    const Subscription all = observeAllKeys(object, [&](const Change& change) { changes.push_back(change); });
    object->codes.insert(4);
    object->scores.insert("a", 1);
    object->scores.replace("a", 2);
    object->list.append("x");
    ASSERT_EQ(changes.size(), 4U);
    EXPECT_EQ(changes[0].newValue(), Set{4});
    EXPECT_EQ(changes[2].kind(), ChangeKind::replacement);
    EXPECT_EQ(changes[2].oldValue(), (Dictionary{{"a", 1}}));
    EXPECT_EQ(changes[2].newValue(), (Dictionary{{"a", 2}}));
    EXPECT_EQ(changes[3].newValue(), Array{"x"});
}

class Shelf : public Object {
    CAROB_CLASS_AS(Shelf, Object, "ObservedShelf")
public:
    CAROB_METHOD(Ints, sizes, () const) { return sizes_; }
    CAROB_METHOD(bool, setSizes, (const Ints& all)) { return !(sizes_ = all).empty(); }
    CAROB_METHOD_AS(void, insertSize, "insertObject:inSizesAtIndex:", (int size, int index)) {
        sizes_.insert(sizes_.begin() + index, size);
    }
    CAROB_METHOD_AS(void, removeSize, "removeObjectFromSizesAtIndex:", (int index)) {
        sizes_.erase(sizes_.begin() + index);
    }

private:
    Ints sizes_;
};

TEST(ObservingCollections, ReportsAccessorsAndNonVoidSetter) {
    const auto shelf = make<Shelf>();
    Log log;
    Subscription first = observe(shelf, "sizes", [](const Change&) {});
    Subscription second = observe(shelf, "sizes", log.handler());
    EXPECT_TRUE(shelf->setSizes({1}));
    first.cancel();
    shelf->insertSize(7, 0);
    shelf->mutableArrayValueForKey("sizes").removeAt(1);
    EXPECT_EQ(log.take(), (Lines{"sizes []>[1]", "sizes nil>[7]", "sizes [1]>nil"}));
    second.cancel();
    EXPECT_EQ(classOf(shelf), Class::of<Shelf>());
}

/// Its multi-element accessors call the single-element ones. It counts the elements that are read.
class Rack : public Object {
    CAROB_CLASS_AS(Rack, Object, "ObservedRack")
public:
    CAROB_METHOD(std::size_t, countOfDiscs, () const) { return discs_.size(); }
    CAROB_METHOD(Id, objectInDiscsAtIndex, (std::size_t index)) { return ++reads, discs_[index]; }
    CAROB_METHOD_AS(void, insertDisc, "insertObject:inDiscsAtIndex:", (const Id& disc, std::size_t index)) {
        discs_.insert(index, disc);
    }
    CAROB_METHOD_AS(void, insertDiscs,
                    "insertDiscs:atIndexes:", (const Array& discs, const IndexSet& indexes)) {
        for (std::size_t next = 0; const std::size_t index : indexes)
            insertDisc(discs[next++], index);
    }
    CAROB_METHOD(void, removeDiscsAtIndexes, (const IndexSet& indexes)) {
        for (std::size_t removedCount = 0; const std::size_t index : indexes)
            discs_.removeAt(index - removedCount++);
    }
    CAROB_METHOD_AS(void, replaceDiscs,
                    "replaceDiscsAtIndexes:withDiscs:", (const IndexSet& indexes, const Array& discs)) {
        for (std::size_t next = 0; const std::size_t index : indexes)
            discs_.replace(index, discs[next++]);
    }

    CAROB_METHOD(Id, owners, () const) { return owners_; }
    CAROB_METHOD(void, addOwners, (const Set& added)) {
        for (const Id& owner : added)
            owners_.add(owner);
    }
    CAROB_METHOD(void, removeOwners, (const Set& removed)) {
        for (const Id& owner : removed)
            owners_.remove(owner);
    }

    int reads = 0;

private:
    MutableArray discs_;
    MutableSet owners_;
};

TEST(ObservingCollections, ReportsMultiElementAccessorsOnce) {
    const auto rack = make<Rack>();
    Log log;
    std::vector<IndexSet> indexes;
    const Subscription subscriptions[]{
        observe(rack, "discs", log.handler()),
        observe(rack, "discs", [&](const Change& change) { indexes.push_back(change.indexes()); })};
    rack->insertDiscs(Array{"a", "b"}, IndexSet{0, 1});
    rack->insertDiscs(Array{"x", "y", "z"}, IndexSet{0, 2, 3});
    rack->replaceDiscs(IndexSet{1, 4}, Array{"A", "B"});
    rack->removeDiscsAtIndexes(IndexSet{0, 3});
    EXPECT_EQ(log.take(),
              (Lines{"discs nil>[a,b]", "discs nil>[x,y,z]", "discs [a,b]>[A,B]", "discs [x,z]>nil"}));
    EXPECT_TRUE((indexes == std::vector{IndexSet{0, 1}, IndexSet{0, 2, 3}, IndexSet{1, 4}, IndexSet{0, 3}}));
}

TEST(ObservingCollections, ProxyReportsMultiElementAccessor) {
    const auto rack = make<Rack>();
    rack->insertDiscs(Array{"a", "b"}, IndexSet{0, 1});
    Log log;
    const Subscription subscription = observe(rack, "discs", log.handler());
    rack->mutableArrayValueForKey("discs").replace(0, "z");
    rack->mutableArrayValueForKey("discs").removeAt(1);
    EXPECT_EQ(log.take(), (Lines{"discs [a]>[z]", "discs [b]>nil"}));
}

TEST(ObservingCollections, ReportsSetAccessorsOnce) {
    const auto rack = make<Rack>();
    Ints sizes;
    const Subscription subscription = observe(rack, "owners", [&](const Change& change) {
        for (const Id& value : {change.oldValue(), change.newValue()})
            sizes.push_back(value.isNil() ? -1 : static_cast<int>(value.as<Set>().size()));
    });
    rack->addOwners(Set{1, 2});
    rack->mutableSetValueForKey("owners").remove(1);
    EXPECT_EQ(sizes, (Ints{-1, 2, 1, -1}));
}

TEST(ObservingCollections, ReadsOnlyChangedElements) {
    const auto rack = make<Rack>();
    const Subscription subscription = observe(rack, "discs", [](const Change&) {});
    for (std::size_t i = 0; i < 100; ++i)
        rack->insertDisc(i, i);
    EXPECT_EQ(rack->reads, 100);
}

TEST(ObservingCollections, AllKeysObserverReceivesAccessorsOnce) {
    const auto rack = make<Rack>();
    Log log;
    Subscription all = observeAllKeys(rack, log.handler());
    rack->insertDisc("a", 0);
    Subscription one = observe(rack, "discs", [](const Change&) {});
    rack->removeDiscsAtIndexes(IndexSet{0});
    EXPECT_EQ(log.take(), (Lines{"discs nil>[a]", "discs [a]>nil"}));
    all.cancel();
    one.cancel();
    EXPECT_EQ(classOf(rack), Class::of<Rack>());
}

TEST(ObservingCollections, GraphFollowsAccessors) {
    const auto rack = make<Rack>();
    const Ref<Node> nodes[]{make<Node>(), make<Node>()};
    rack->insertDisc(nodes[0], 0);
    Lines keys;
    const Subscription subscription =
        observeGraph(rack, [&](const Change& change) { keys.push_back(change.keyPath()); });
    nodes[0]->v = 1;
    rack->insertDisc(nodes[1], 1);
    rack->removeDiscsAtIndexes(IndexSet{0});
    nodes[0]->v = 2;
    nodes[1]->name = "a";
    EXPECT_EQ(keys, (Lines{"v", "discs", "discs", "name"}));
}

/// Its accessor edits a stored property of another name.
class Crate : public Object {
    CAROB_CLASS_AS(Crate, Object, "ObservedCrate")
public:
    CAROB_PROPERTY(storage, Ints);
    CAROB_COMPUTED(sizes, Ints) { return storage(); }
    CAROB_METHOD(void, removeSizesAtIndexes, (const IndexSet& indexes)) {
        for (std::size_t removedCount = 0; const std::size_t index : indexes)
            storage.remove(index - removedCount++);
    }
};

TEST(ObservingCollections, SplitsIndexesIntoOrderedRuns) {
    const auto crate = make<Crate>();
    crate->storage = Ints{0, 1, 2, 3, 4};
    std::vector<CollectionChange> runs;
    const Subscription subscription =
        observe(crate, &Crate::sizes, [&](CollectionChange run) { runs.push_back(run); });
    crate->removeSizesAtIndexes(IndexSet{0, 2, 3});
    EXPECT_EQ(runs,
              (std::vector<CollectionChange>{{ChangeKind::removal, 2, 2}, {ChangeKind::removal, 0, 1}}));
}

TEST(ObservingCollections, GraphReportsForwardedEditOnce) {
    const auto crate = make<Crate>();
    crate->storage = Ints{7};
    Log log;
    const Subscription subscription = observeGraph(crate, log.handler());
    crate->removeSizesAtIndexes(IndexSet{0});
    EXPECT_EQ(log.take(), Lines{"storage [7]>nil"});
}

} // namespace observing_collections_tests
