#include "KeyedModels.h"
#include "Support/Errors.h"

#include <carob/Runtime.h>

namespace to_many_key_tests {

using namespace keyed_models;

class Playlist : public Object {
    CAROB_CLASS_AS(Playlist, Object, "KeyedPlaylist")
public:
    CAROB_METHOD(std::size_t, countOfSongs, () const) { return songs_.size(); }
    CAROB_METHOD(Id, objectInSongsAtIndex, (std::size_t index) const) { return songs_[index]; }
    CAROB_METHOD(void, removeObjectFromSongsAtIndex, (std::size_t index)) { songs_.removeAt(index); }
    CAROB_METHOD_AS(void, insertSong,
                    "insertObject:inSongsAtIndex:", (const String& song, std::size_t index)) {
        songs_.insert(index, song);
    }

    CAROB_METHOD(std::size_t, countOfFans, () const) { return fans_.size(); }
    CAROB_METHOD(Id, enumeratorOfFans, () const) { return fans_; }
    CAROB_METHOD(Id, memberOfFans, (const Id& fan) const) { return fans_.member(fan); }
    CAROB_METHOD(void, addFansObject, (const Id& fan)) { fans_.add(fan); }
    CAROB_METHOD(void, removeFansObject, (const Id& fan)) { fans_.remove(fan); }

private:
    MutableArray songs_;
    MutableSet fans_;
};

/// Has only the accessors that take several elements.
class Crate : public Object {
    CAROB_CLASS_AS(Crate, Object, "KeyedCrate")
public:
    CAROB_METHOD(std::size_t, countOfDiscs, () const) { return discs_.size(); }
    CAROB_METHOD(Array, discsAtIndexes, (const IndexSet& indexes) const) {
        const MutableArray found;
        for (const std::size_t index : indexes)
            found.append(discs_[index]);
        return Array::from(found);
    }
    CAROB_METHOD_AS(void, insertDiscs,
                    "insertDiscs:atIndexes:", (const Array& discs, const IndexSet& indexes)) {
        discs_.insert(*indexes.begin(), discs[0]);
    }
    CAROB_METHOD(void, removeDiscsAtIndexes, (const IndexSet& indexes)) { discs_.removeAt(*indexes.begin()); }
    CAROB_METHOD_AS(void, replaceDiscs,
                    "replaceDiscsAtIndexes:withDiscs:", (const IndexSet& indexes, const Array& discs)) {
        discs_.replace(*indexes.begin(), discs[0]);
        ++replacements;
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

    CAROB_METHOD(std::size_t, countOfGaps, () const) { return 2; }
    CAROB_METHOD(Array, gapsAtIndexes, (const IndexSet&) const) { return {}; }

    int replacements = 0;

private:
    MutableArray discs_;
    MutableSet owners_;
};

class Chart : public Playlist {
    CAROB_CLASS_AS(Chart, Playlist, "KeyedChart")
public:
    CAROB_METHOD(std::size_t, indexInSongsOfObject, (const Id& song) const) {
        std::size_t index = 0;
        while (index < countOfSongs() && !carob::isEqual(objectInSongsAtIndex(index), song))
            ++index;
        return index;
    }
};

void checkArrayProxy(const ArrayProxy& list) {
    list.append("b");
    list.insert(0, "a");
    list.append("x");
    list.append("x");
    list.replace(2, "c");
    EXPECT_EQ(list.removeEqual("x"), 1);
    list.removeAt(1);
    EXPECT_ERROR(outOfRange, "index 2", list.removeAt(2));
    EXPECT_EQ(list.snapshot(), (Array{"a", "c"}));
    EXPECT_EQ(list[1], "c");
}

TEST(CollectionProxies, EditEveryArrayRepresentation) {
    const auto order = make<Order>();
    checkArrayProxy(order->mutableArrayValueForKey("items"));
    EXPECT_ERROR(typeMismatch, "std::string", order->mutableArrayValueForKey("items").replace(0, 1));
    EXPECT_EQ(order->items(), (std::vector<std::string>{"a", "c"}));
    checkArrayProxy(order->mutableArrayValueForKey("total"));
    checkArrayProxy(make<Customer>()->mutableArrayValueForKey("extras"));
    checkArrayProxy(make<Playlist>()->mutableArrayValueForKey("songs"));
    checkArrayProxy(ArrayProxy(MutableDictionary{{"list", MutableOrderedSet()}}, "absent"));
}

class Club : public Object {
    CAROB_CLASS_AS(Club, Object, "KeyedClub")
public:
    CAROB_PROPERTY(members, Set);
    CAROB_PROPERTY(ranking, OrderedSet);
};

TEST(CollectionProxies, EditImmutableSetsCopyOnWrite) {
    const auto club = make<Club>();
    const SetProxy members(club, "members");
    const ArrayProxy ranking(club, "ranking");
    std::set<detail::Word> storages;
    for (int i = 0; i < 1000; ++i) {
        members.add(i);
        ranking.append(i);
        storages.insert({club->members().word(), club->ranking().word()});
    }
    EXPECT_LT(storages.size(), 50);

    const Set membersBefore = club->members();
    const OrderedSet rankingBefore = club->ranking();
    members.remove(0);
    ranking.replace(0, "first");
    ranking.append(5);
    EXPECT_TRUE(membersBefore.contains(0) && !club->members().contains(0));
    EXPECT_EQ(rankingBefore[0], 0);
    EXPECT_EQ(ranking[0], "first");
    EXPECT_EQ(ranking.size(), 1000);
}

TEST(CollectionProxies, CallCustomSetter) {
    const ArrayProxy extras = make<Aliasing>()->mutableArrayValueForKey("extras");
    extras.append(2);
    extras.append(1);
    EXPECT_EQ(extras.snapshot(), (Array{1, 2}));
}

TEST(CollectionProxies, CallSetterAddedLater) {
    const Class cls = ClassBuilder("KeyedLateSetter", Class::of<Order>()).registerClass();
    const ArrayProxy items(cls.instantiate(), "items");
    items.append("a");
    cls.addMethod("setItems:", [](Order& order, const std::vector<std::string>& value) {
        order.items.store({value.back()});
    });
    items.append("b");
    EXPECT_EQ(items.snapshot(), Array{"b"});
}

TEST(CollectionProxies, EditEverySetRepresentation) {
    const auto customer = make<Customer>();
    for (const SetProxy& set :
         {customer->mutableSetValueForKey("tags"), customer->mutableSetValueForKey("labels"),
          make<Playlist>()->mutableSetValueForKey("fans")}) {
        EXPECT_TRUE(set.add("a") && set.add("b") && !set.add("a") && set.remove("a") && !set.remove("a"));
        EXPECT_EQ(set.snapshot(), Set{"b"});
        EXPECT_EQ(set.size(), 1);
    }
}

TEST(KeyValueCoding, UsesMultiElementAccessors) {
    const auto crate = make<Crate>();
    const ArrayProxy discs(crate, "discs");
    EXPECT_EQ(valueForKey(crate, "discs").as<Array>(), Array());
    discs.append("a");
    discs.append("c");
    discs.insert(1, "b");
    discs.replace(2, "d");
    discs.removeAt(0);
    EXPECT_EQ(valueForKey(crate, "discs").as<Array>(), (Array{"b", "d"}));
    EXPECT_EQ(discs[1].as<std::string>(), "d");
    EXPECT_EQ(crate->replacements, 1);
    EXPECT_ERROR(invalidState, "returned 0 elements for 2 indexes", read(crate, "gaps"));

    const SetProxy owners(crate, "owners");
    owners.add("Li");
    owners.add("Bo");
    owners.remove("Li");
    EXPECT_EQ(owners.snapshot(), Set{"Bo"});
}

TEST(KeyValueCoding, GetsAnOrderedSetFromItsAccessors) {
    const auto chart = make<Chart>();
    const ArrayProxy songs(chart, "songs");
    songs.append("b");
    songs.append("a");
    EXPECT_TRUE(valueForKey(chart, "songs").is<OrderedSet>());
    EXPECT_EQ(songs.snapshot(), (Array{"b", "a"}));
}

} // namespace to_many_key_tests
