#include "Support/Errors.h"

#include <carob/Foundation.h>
#include <carob/Notifications.h>

#include <set>

namespace proxy_change_tests {

using namespace carob;

class Shelf : public Object {
    CAROB_CLASS_AS(Shelf, Object, "ProxiedShelf")
public:
    CAROB_PROPERTY(vector, std::vector<std::string>);
    CAROB_PROPERTY(array, Array);
    CAROB_PROPERTY(mutableArray, MutableArray);
    CAROB_PROPERTY(tags, std::set<std::string>);
    CAROB_PROPERTY(labels, Set);
    CAROB_PROPERTY(mutableLabels, MutableSet);
    CAROB_PROPERTY(ordered, OrderedSet);
    CAROB_PROPERTY(mutableOrdered, MutableOrderedSet);

    CAROB_METHOD(std::size_t, countOfSongs, () const) { return songs_.size(); }
    CAROB_METHOD(Id, objectInSongsAtIndex, (std::size_t index) const) { return songs_[index]; }
    CAROB_METHOD(void, removeObjectFromSongsAtIndex, (std::size_t index)) { songs_.removeAt(index); }
    CAROB_METHOD_AS(void, insertSong, "insertObject:inSongsAtIndex:", (const Id& song, std::size_t index)) {
        songs_.insert(index, song);
    }
    CAROB_METHOD_AS(void, replaceSong,
                    "replaceObjectInSongsAtIndex:withObject:", (std::size_t index, const Id& song)) {
        songs_.replace(index, song);
    }

    CAROB_METHOD(std::size_t, countOfFans, () const) { return fans_.size(); }
    CAROB_METHOD(Id, enumeratorOfFans, () const) { return fans_; }
    CAROB_METHOD(Id, memberOfFans, (const Id& fan) const) { return fans_.member(fan); }
    CAROB_METHOD(void, addFansObject, (const Id& fan)) { fans_.add(fan); }
    CAROB_METHOD(void, removeFansObject, (const Id& fan)) { fans_.remove(fan); }

    CAROB_METHOD(std::size_t, countOfDiscs, () const) { return discs_.size(); }
    CAROB_METHOD(Id, objectInDiscsAtIndex, (std::size_t index) const) { return discs_[index]; }
    CAROB_METHOD_AS(void, insertDiscs,
                    "insertDiscs:atIndexes:", (const Array& discs, const IndexSet& indexes)) {
        discs_.insert(*indexes.begin(), discs[0]);
    }
    CAROB_METHOD(void, removeDiscsAtIndexes, (const IndexSet& indexes)) { discs_.removeAt(*indexes.begin()); }
    CAROB_METHOD_AS(void, replaceDiscs,
                    "replaceDiscsAtIndexes:withDiscs:", (const IndexSet& indexes, const Array& discs)) {
        discs_.replace(*indexes.begin(), discs[0]);
    }

    CAROB_METHOD(Set, owners, () const) { return Set::from(owners_); }
    CAROB_METHOD(void, addOwners, (const Set& added)) { owners_.add(*added.begin()); }
    CAROB_METHOD(void, removeOwners, (const Set& removed)) { owners_.remove(*removed.begin()); }

private:
    MutableArray songs_;
    MutableSet fans_;
    MutableArray discs_;
    MutableSet owners_;
};

class SettingShelf : public Shelf {
    CAROB_CLASS_AS(SettingShelf, Shelf, "ProxiedSettingShelf")
public:
    CAROB_METHOD(void, setVector, (const std::vector<std::string>& value)) {
        vector.store(value);
        ++calls;
    }
    CAROB_METHOD(void, setArray, (const Array& value)) {
        array.store(value);
        ++calls;
    }
    CAROB_METHOD(void, setTags, (const std::set<std::string>& value)) {
        tags.store(value);
        ++calls;
    }

    int calls = 0;
};

/// Its accessors edit a stored property, which reports the edit.
class AccessorShelf : public Shelf {
    CAROB_CLASS_AS(AccessorShelf, Shelf, "ProxiedAccessorShelf")
public:
    CAROB_METHOD_AS(void, insertWord,
                    "insertObject:inVectorAtIndex:", (const std::string& word, std::size_t index)) {
        vector.insert(index, word);
        ++calls;
    }
    CAROB_METHOD(void, removeObjectFromVectorAtIndex, (std::size_t index)) {
        vector.remove(index);
        ++calls;
    }

    int calls = 0;
};

class Listener {
public:
    Listener(Receiver object, std::string_view key)
        : key_(key),
          subscription_(observe(object, key, [this](const Change& change) { received_.push_back(change); })) {
    }

    void expectOne(ChangeKind kind, const IndexSet& indexes, const Id& oldValue, const Id& newValue) {
        SCOPED_TRACE(key_);
        const std::vector<Change> received = std::exchange(received_, {});
        ASSERT_EQ(received.size(), 1U);
        EXPECT_EQ(received[0].kind(), kind);
        EXPECT_EQ(received[0].indexes(), indexes);
        EXPECT_EQ(describe(received[0].oldValue()), describe(oldValue));
        EXPECT_EQ(describe(received[0].newValue()), describe(newValue));
    }

    void expectNone() const { EXPECT_TRUE(received_.empty()) << key_; }

private:
    std::string key_;
    std::vector<Change> received_;
    Subscription subscription_;
};

void expectIndexedChanges(std::string_view key) {
    const auto shelf = make<Shelf>();
    Listener listener(shelf, key);
    const ArrayProxy proxy = shelf->mutableArrayValueForKey(key);
    proxy.append("a");
    listener.expectOne(ChangeKind::insertion, {0}, {}, Array{"a"});
    proxy.append("c");
    listener.expectOne(ChangeKind::insertion, {1}, {}, Array{"c"});
    proxy.insert(1, "b");
    listener.expectOne(ChangeKind::insertion, {1}, {}, Array{"b"});
    proxy.replace(2, "d");
    listener.expectOne(ChangeKind::replacement, {2}, Array{"c"}, Array{"d"});
    proxy.removeAt(1);
    listener.expectOne(ChangeKind::removal, {1}, Array{"b"}, {});
    EXPECT_ERROR(outOfRange, "", proxy.removeAt(2));
    listener.expectNone();
    EXPECT_EQ(proxy.snapshot(), (Array{"a", "d"}));
}

void expectWholeArrayChanges(const Ref<Shelf>& shelf, std::string_view key) {
    Listener listener(shelf, key);
    const ArrayProxy proxy = shelf->mutableArrayValueForKey(key);
    proxy.append("a");
    listener.expectOne(ChangeKind::setting, {}, Array(), Array{"a"});
    proxy.replace(0, "b");
    listener.expectOne(ChangeKind::setting, {}, Array{"a"}, Array{"b"});
    proxy.removeAt(0);
    listener.expectOne(ChangeKind::setting, {}, Array{"b"}, Array());
}

void expectMemberChanges(std::string_view key) {
    const auto shelf = make<Shelf>();
    Listener listener(shelf, key);
    const SetProxy proxy = shelf->mutableSetValueForKey(key);
    proxy.add("a");
    listener.expectOne(ChangeKind::insertion, {}, {}, Set{"a"});
    proxy.add("a");
    listener.expectNone();
    proxy.remove("a");
    listener.expectOne(ChangeKind::removal, {}, Set{"a"}, {});
}

void expectWholeSetChanges(const Ref<Shelf>& shelf, std::string_view key) {
    Listener listener(shelf, key);
    const SetProxy proxy = shelf->mutableSetValueForKey(key);
    proxy.add("a");
    listener.expectOne(ChangeKind::setting, {}, Set(), Set{"a"});
    proxy.add("a");
    listener.expectNone();
    proxy.remove("a");
    listener.expectOne(ChangeKind::setting, {}, Set{"a"}, Set());
}

TEST(ProxyChanges, ArrayEditsInPlaceReportTheirIndexes) {
    for (const std::string_view key : {"vector", "array", "mutableArray", "ordered", "mutableOrdered"})
        expectIndexedChanges(key);
}

TEST(ProxyChanges, ArrayEditsThroughAccessorsReportTheirIndexes) {
    expectIndexedChanges("songs");
}

TEST(ProxyChanges, MultiElementAccessorsReportIndexes) {
    expectIndexedChanges("discs");
    expectMemberChanges("owners");
}

TEST(ProxyChanges, AccessorsOverAStoredPropertyAreReportedOnce) {
    const auto shelf = make<AccessorShelf>();
    Listener listener(shelf, "vector");
    const ArrayProxy proxy = shelf->mutableArrayValueForKey("vector");
    proxy.append("a");
    listener.expectOne(ChangeKind::insertion, {0}, {}, Array{"a"});
    proxy.removeAt(0);
    listener.expectOne(ChangeKind::removal, {0}, Array{"a"}, {});
    EXPECT_EQ(shelf->calls, 2);
}

TEST(ProxyChanges, CustomSetterReportsWholeValue) {
    const auto shelf = make<SettingShelf>();
    for (const std::string_view key : {"vector", "array"})
        expectWholeArrayChanges(shelf, key);
    expectWholeSetChanges(shelf, "tags");
    EXPECT_EQ(shelf->calls, 8);
}

TEST(ProxyChanges, SetEditsInPlaceReportTheirMembers) {
    for (const std::string_view key : {"tags", "labels", "mutableLabels"}) {
        const auto shelf = make<Shelf>();
        Listener listener(shelf, key);
        const SetProxy proxy = shelf->mutableSetValueForKey(key);
        proxy.add("a");
        listener.expectOne(ChangeKind::insertion, {}, {}, Set{"a"});
        proxy.add("b");
        listener.expectOne(ChangeKind::insertion, {}, {}, Set{"b"});
        proxy.add("b");
        proxy.remove("c");
        listener.expectNone();
        proxy.remove("a");
        listener.expectOne(ChangeKind::removal, {}, Set{"a"}, {});
    }
}

TEST(ProxyChanges, SetEditsThroughAccessorsReportTheirMembers) {
    expectMemberChanges("fans");
}

} // namespace proxy_change_tests
