#include "StoreFixture.h"

namespace store_tests {

using StoreSaving = StoreFixture;

TEST_F(StoreSaving, WritesOrdinaryColumns) {
    const auto book = makeBook(1, "Zadig", makeAuthor("Voltaire"));
    book->rating = 4.5;
    saveObjects({book, makeBook<Comic>(2)});
    EXPECT_EQ(runSQL(R"(SELECT id, title, rating, author, "$class" FROM Book)"),
              "1|Zadig|4.5|Voltaire|NULL|2||NULL|NULL|Comic");
    EXPECT_EQ(runSQL("PRAGMA journal_mode"), "wal");
}

TEST_F(StoreSaving, HasOneObjectForEachRow) {
    const auto author = makeAuthor("Voltaire");
    saveObjects({makeBook(1, "", author), makeBook<Comic>(2, "", author)});
    const ObjectStore store(path);
    const auto books = store.fetch<Book>();
    EXPECT_EQ(books.at(0), store.find<Book>(1));
    EXPECT_EQ(books.at(1), store.find<Comic>(2));
    EXPECT_EQ(books[0]->author(), books[1]->author());
    EXPECT_FALSE(store.find<Comic>(1));
    EXPECT_FALSE(store.find<Book>(3));
    EXPECT_EQ(store.count<Comic>(), 1U);
}

TEST_F(StoreSaving, KeepsEditsOfReleasedObjectsThroughEviction) {
    std::vector<Id> objects;
    for (int id = 0; id < 3000; ++id) {
        const auto author = makeAuthor(std::to_string(id));
        author->address = make<Address>();
        objects.emplace_back(makeBook(id, "", author));
    }
    saveObjects(objects);
    runSQL(R"(INSERT INTO "Author.favorites" SELECT author, 0, id FROM Book)"); // Each pair is now a cycle.

    ObjectStore store(path);
    store.find<Book>(0)->pages = 7;
    const Ref<Address> address = store.find<Author>("1")->address();
    const Weak<Book> unused = store.find<Book>(2);
    const Ref<Author> retained = store.find<Author>("3");
    std::size_t count = 0;
    for (const Ref<Book>& book : store.openCursor<Book>())
        count += book->author()->favorites().size();
    EXPECT_EQ(count, 3000U);
    EXPECT_TRUE(unused.isExpired());
    EXPECT_EQ(retained->favorites().at(0)->author(), retained);
    address->city = "Ferney";
    store.save();

    const ObjectStore other(path);
    EXPECT_EQ(other.find<Book>(0)->pages(), 7);
    EXPECT_EQ(other.find<Author>("1")->address()->city(), "Ferney");
    EXPECT_EQ(other.count<Book>(Predicate("author == nil")), 0U);
}

TEST_F(StoreSaving, RollbackRestoresObjectsAndNotifies) {
    saveObjects({makeBook(1, "Zadig", makeAuthor("Voltaire")), makeBook(2)});
    ObjectStore store(path);
    const auto book = store.find<Book>(1);
    book->title = "Other";
    book->id = 9;
    book->author = nullptr;
    store.insert(makeBook(3));
    store.remove(store.find<Book>(2));
    std::vector<std::string> titles;
    const Subscription observer = observe(
        book, &Book::title, [&](const std::string&, const std::string& title) { titles.push_back(title); });
    store.rollback();
    EXPECT_THAT(titles, ElementsAre("Zadig"));
    EXPECT_EQ(book->author()->name(), "Voltaire");
    EXPECT_THAT(listIds(store.fetch<Book>()), ElementsAre(1, 2));
    EXPECT_FALSE(store.hasUnsavedChanges());
}

TEST_F(StoreSaving, FailedSaveChangesNothingAndCanBeRetried) {
    saveObjects({makeBook(1)});
    ObjectStore store(path);
    const auto duplicate = makeBook(1);
    store.insert(makeBook(2));
    store.insert(duplicate);
    EXPECT_ERROR(validation, path + ": cannot save the Book with key 1", store.save());
    EXPECT_EQ(runSQL("SELECT id FROM Book"), "1");
    duplicate->id = 3;
    store.save();
    EXPECT_EQ(runSQL("SELECT id FROM Book"), "1|2|3");
    duplicate->id = 4;
    EXPECT_ERROR(readOnly, "primary key was 3", store.save());
    store.rollback();
}

TEST_F(StoreSaving, UpsertMergesAGraph) {
    saveObjects({makeBook(1, "Old", makeAuthor("Voltaire"))});
    ObjectStore store(path);
    const auto existing = store.find<Book>(1);
    EXPECT_EQ(store.upsert(fromJSON<Book>(
                  R"({"id": 1, "title": "New", "author": {"name": "Voltaire", "born": 1694}})")),
              existing);
    const auto added =
        store.upsert(makeBook(2, "", fromJSON<Author>(R"({"name": "Voltaire", "born": 1694})")));
    EXPECT_EQ(added->author(), existing->author());
    store.save();
    EXPECT_EQ(runSQL("SELECT title, born FROM Book JOIN Author ON author = name"), "New|1694||1694");
}

TEST_F(StoreSaving, ConflictsOnlyOnTheSameProperty) {
    saveObjects({makeBook(1)});
    ObjectStore first(path);
    ObjectStore second(path);
    const auto mine = first.find<Book>(1);
    const auto theirs = second.find<Book>(1);
    mine->pages = 1;
    theirs->title = "Zadig";
    first.save();
    second.save();
    theirs->pages = 1;
    EXPECT_ERROR(conflict, "pages: cannot save the Book with key 1", second.save());
    second.rollback();
    first.refresh();
    EXPECT_EQ(mine->title(), "Zadig");

    first.remove(mine);
    first.save();
    theirs->pages = 2;
    EXPECT_ERROR(conflict, "removed", second.save());
    second.rollback();
    EXPECT_FALSE(second.hasUnsavedChanges());
}

TEST_F(StoreSaving, ClosingReportsUnsavedChanges) {
    {
        ObjectStore store(path);
        store.insert(makeBook(1));
        EXPECT_ERROR(invalidState, "unsaved changes", store.close());
    }
    EXPECT_THAT(reportedErrors, ElementsAre(HasSubstr("unsaved changes")));
    ObjectStore store(path);
    store.close();
    EXPECT_ERROR(invalidState, "closed", store.save());
}

class Review : public Object {
    CAROB_CLASS(Review, Object)
public:
    CAROB_PROPERTY(id, int, PrimaryKey);
    CAROB_PROPERTY(book, Lazy<Book>, OnDelete<DeleteRule::cascade>);
    CAROB_PROPERTY(reviewer, Weak<Author>, OnDelete<DeleteRule::deny>);
    CAROB_PROPERTY(code, std::optional<std::string>, Unique);
    CAROB_PROPERTY(attachment, Id);
};

TEST_F(StoreSaving, AppliesDeleteRules) {
    const auto author = makeAuthor("Voltaire");
    const auto critic = makeAuthor("Critic");
    const auto review = make<Review>();
    critic->favorites = {makeBook(1, "", author), makeBook(2, "", author), makeBook(3)};
    review->book = critic->favorites()[1];
    review->reviewer = critic;
    saveObjects({review});

    ObjectStore store(path);
    const auto loadedCritic = store.find<Author>("Critic");
    store.remove(loadedCritic);
    EXPECT_ERROR(validation, "Review.reviewer: cannot save", store.save());
    store.insert(loadedCritic);
    store.remove(store.find<Author>("Voltaire"));
    EXPECT_EQ(store.removeAll<Book>(Predicate("id == 2")), 1U);
    store.save();
    EXPECT_THAT(listIds(loadedCritic->favorites()), ElementsAre(1, 3));
    EXPECT_FALSE(loadedCritic->favorites()[0]->author());
    EXPECT_EQ(store.count<Review>(), 0U);

    loadedCritic->favorites.append(makeBook(4));
    store.save();
    EXPECT_THAT(listIds(ObjectStore(path).find<Author>("Critic")->favorites()), ElementsAre(1, 3, 4));
}

TEST_F(StoreSaving, RemovalFreesKeysAndUniqueValues) {
    const auto makeReview = [](int id) {
        auto review = make<Review>();
        review->id = id;
        review->code = "x";
        return review;
    };
    saveObjects({makeReview(1)});
    ObjectStore store(path);
    store.insert(makeReview(2));
    EXPECT_ERROR(validation, "Review.code", store.save());
    store.remove(store.find<Review>(1));
    store.save();
    store.remove(store.find<Review>(2));
    store.insert(makeReview(2));
    store.save();
    EXPECT_EQ(runSQL("SELECT id FROM Review"), "2");
}

TEST_F(StoreSaving, LazyReferenceLoadsOnFirstUse) {
    auto review = make<Review>();
    review->book = makeBook(1, "Zadig");
    saveObjects({review});
    review = ObjectStore(path).find<Review>(0);
    EXPECT_ERROR(invalidState, "closed", (void)review->book().get());

    const ObjectStore store(path);
    review = store.find<Review>(0);
    EXPECT_FALSE(review->book().isLoaded());
    EXPECT_EQ(review->book()->title(), "Zadig");
    EXPECT_EQ(review->book().get(), store.find<Book>(1));
    EXPECT_FALSE(store.hasUnsavedChanges());
}

TEST_F(StoreSaving, RejectsWhatItCannotStore) {
    ObjectStore store(path);
    EXPECT_ERROR(invalidArgument, "PrimaryKey", store.insert(make<Address>()));
    EXPECT_ERROR(invalidArgument, "not in this store", store.remove(makeBook(1)));
    const auto review = make<Review>();
    review->attachment = Dictionary{{"book", makeBook(1)}};
    store.insert(review);
    EXPECT_ERROR(unsupported, "attachment: cannot save the Review with key 0: a Book", store.save());
    store.rollback();
    std::jthread([&] { EXPECT_ERROR(invalidState, "thread", store.save()); }).join();
}

Task<> saveAndFetch(ObjectStore* store, std::vector<std::int64_t>* ids) {
    store->insert(makeBook(1));
    try {
        co_await store->saveInBackground();
    } catch (const Error&) {
        store->rollback();
    }
    for (int id = 2; id < 100; ++id)
        store->insert(makeBook(id));
    co_await store->saveInBackground();
    *ids = listIds(co_await store->fetchInBackground<Book>({.predicate = Predicate("id < 3 OR id > 97")}));
}

TEST_F(StoreSaving, SavesAndFetchesInTheBackground) {
    saveObjects({makeBook(1)});
    ObjectStore store(path);
    std::vector<std::int64_t> ids;
    const Subscription task = spawn(saveAndFetch(&store, &ids));
    ASSERT_TRUE(loop.runUntil([&] { return !task.isActive(); }, 60s));
    EXPECT_THAT(ids, ElementsAre(1, 2, 98, 99));
    EXPECT_FALSE(store.hasUnsavedChanges());
}

TEST_F(StoreSaving, EditDuringABackgroundSaveStaysUnsaved) {
    ObjectStore store(path);
    const auto book = makeBook(1, "First");
    store.insert(book);
    Subscription task = spawn(store.saveInBackground());
    loop.post([&] {
        book->title = "Second";
        task.cancel();
    });
    loop.runUntilIdle();
    EXPECT_TRUE(store.hasUnsavedChanges());
    EXPECT_EQ(runSQL("SELECT title FROM Book"), "First");
    store.save();
    EXPECT_EQ(runSQL("SELECT title FROM Book"), "Second");
}

} // namespace store_tests
