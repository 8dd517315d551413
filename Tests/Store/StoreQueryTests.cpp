#include "StoreFixture.h"
#include "Support/Sanitizers.h"

#include <cmath>
#include <random>

namespace store_tests {

class StoreQueries : public StoreFixture {
protected:
    template <class T> T pick(std::initializer_list<T> choices) {
        return choices.begin()[random() % choices.size()];
    }

    std::string pickText() {
        return pick<const char*>(
            {"", "a", "A", "ab", "á", "a\u0301", "b%", "\uFFFD", "😀", "a😀", "a\uE000", "10"});
    }

    Id pickNumber() {
        return pick<Id>({0, 1, -1, 2, 0.5, -0.0, true, 9007199254740993LL, 9007199254740992.0, UINT64_MAX,
                         UINT64_MAX - 1, 1e19, INFINITY, NAN, Null()});
    }

    void editBook(const Ref<Book>& book) {
        book->title = pickText();
        book->pages = pick({-1, 0, 1, 2});
        book->rating = pick<std::optional<double>>(
            {std::nullopt, 0.0, -0.0, 0.5, 2.0, -INFINITY, INFINITY, NAN, 9007199254740992.0});
        book->sales = pick<std::uint64_t>({0, 1, 9007199254740993, UINT64_MAX, UINT64_MAX - 1});
        book->isInPrint = pick({false, true});
        book->genre = pick({Genre::novel, Genre::essay, Genre::poem});
        book->author = random() % 4 == 0 ? nullptr : authors[random() % authors.size()];
    }

    Predicate makeComparison() {
        const bool isText = random() % 3 == 0;
        const std::string key =
            isText ? pick<const char*>({"title", "author.name", "ANY author.favorites.title"})
                   : pick<const char*>({"pages", "rating", "sales", "isInPrint", "genre", "author.born",
                                        "ANY author.favorites.rating", "NONE author.favorites.author.born",
                                        "ALL author.favorites.pages", "pages + 1"});
        const auto pickConstant = [&] {
            return isText ? Id(pickText()) : key == "genre" ? pick<Id>({"essay", "poem", 0}) : pickNumber();
        };
        switch (random() % 6) {
        case 0:
            return Predicate(key + pick<const char*>({" IN %@", " BETWEEN %@"}),
                             Array{pickConstant(), pickConstant()});
        case 1:
            if (random() % 8 == 0)
                return Predicate([](const Book& book) { return book.pages() > 0; });
            return Predicate(pick<const char*>(
                {"author == nil", "author != nil", "1 < pages", "TRUEPREDICATE", "FALSEPREDICATE",
                 "abs(pages) == 1", "sum(author.favorites.pages) > 1", "rating < CAST('inf', 'NSNumber')",
                 "pages >= CAST('1', 'NSDecimalNumber')", "pages IN CAST({1, 2}, 'NSSet')"}));
        case 2:
            if (isText)
                return Predicate(key + pick<const char*>({" BEGINSWITH %@", " ==[cd] %@", " CONTAINS[c] %@"}),
                                 pickConstant());
            [[fallthrough]];
        default:
            return Predicate(
                key + pick<const char*>({" == %@", " != %@", " < %@", " <= %@", " > %@", " >= %@"}),
                pickConstant());
        }
    }

    Predicate makePredicate(int depth) {
        switch (depth == 0 ? 0 : random() % 5) {
        case 1: return !makePredicate(depth - 1);
        case 2: return makePredicate(depth - 1) && makePredicate(depth - 1);
        case 3: return makePredicate(depth - 1) || makePredicate(depth - 1);
        default: return makeComparison();
        }
    }

    /// Returns how many of the random requests SQL answered without help.
    int compareWithMemory(const ObjectStore& store, int requestCount) {
        int exactCount = 0;
        for (int index = 0; index < requestCount && !HasFailure(); ++index) {
            FetchRequest request{.predicate = makePredicate(2),
                                 .limit = pick<std::optional<std::size_t>>({std::nullopt, 0, 3, 20}),
                                 .offset = pick<std::size_t>({0, 0, 2})};
            std::string order;
            for (std::size_t count = random() % 3; count != 0; --count) {
                const char* key = pick<const char*>({"title", "pages", "rating", "sales", "genre",
                                                     "author.name", "author.born", "title.length"});
                request.sortDescriptors.emplace_back(key,
                                                     pick({SortOrder::ascending, SortOrder::descending}));
                order += std::format(" {}", key);
            }
            SCOPED_TRACE(request.predicate.description() + " by" + order);
            const std::vector<Ref<Book>> matches =
                sortedBy(request.predicate.filter(books), request.sortDescriptors);
            const auto expected = listIds(matches | std::views::drop(request.offset) |
                                          std::views::take(request.limit.value_or(books.size())) |
                                          std::ranges::to<std::vector>());
            EXPECT_EQ(listIds(store.fetch<Book>(request)), expected);
            EXPECT_EQ(store.count<Book>(request.predicate), matches.size());
            std::vector<Ref<Book>> streamed;
            for (const Ref<Book>& book : store.openCursor<Book>(request))
                streamed.push_back(book);
            EXPECT_EQ(listIds(streamed), expected);
            exactCount += store.explain<Book>(request).filtersInMemory ? 0 : 1;
        }
        return exactCount;
    }

    std::mt19937 random{1};
    std::vector<Ref<Author>> authors;
    std::vector<Ref<Book>> books;
};

TEST_F(StoreQueries, RandomRequestsMatchEvaluationInMemory) {
    ObjectStore store(path);
    for (const char* name : {"a", "Ab", "😀", "\uFFFD", "á"})
        authors.push_back(makeAuthor(name));
    for (int id = 0; id < 40; ++id) {
        editBook(books.emplace_back(makeBook(2 * id)));
        store.insert(books.back());
    }
    for (const Ref<Author>& author : authors) {
        author->born = pick<std::optional<int>>({std::nullopt, 0, 1});
        for (std::size_t count = random() % 4; count != 0; --count)
            author->favorites.append(books[10 + random() % 30]);
    }
    store.save();
    EXPECT_GT(compareWithMemory(store, reduceIfSanitized(500)), reduceIfSanitized(150));

    editBook(books[3]);
    store.remove(books[5]);
    books[5] = makeBook(9);
    editBook(books[5]);
    store.insert(books[5]);
    compareWithMemory(store, reduceIfSanitized(100));
    authors[0]->born = 2;
    compareWithMemory(store, reduceIfSanitized(100));
    store.rollback();
    authors.clear();
    books.clear();
}

TEST_F(StoreQueries, RandomEditsMatchASimpleModel) {
    struct Row {
        int pages;
        std::string author;
        bool operator==(const Row&) const = default;
    };
    struct Model {
        std::map<std::int64_t, Row> books;
        std::set<std::string> removedAuthors;
    } saved, current;
    const auto readRows = [](const ObjectStore& store) {
        std::map<std::int64_t, Row> rows;
        for (const Ref<Book>& book : store.fetch<Book>())
            rows[book->id()] = {book->pages(), book->author() ? book->author()->name() : ""};
        return rows;
    };
    ObjectStore store(path);
    for (int step = 0; step < 600 && !HasFailure(); ++step) {
        const auto id = static_cast<std::int64_t>(random() % 8);
        const std::string name = pick<const char*>({"a", "b", "c"});
        const Ref<Book> book = store.find<Book>(id);
        ASSERT_EQ(!book.isNil(), current.books.contains(id));
        const auto action = random() % 12;
        if (action < 6 && !book) {
            store.insert(makeBook(id));
            current.books[id] = {};
        } else if (action < 2) {
            book->pages = current.books[id].pages = step;
        } else if (action < 4 && !current.removedAuthors.contains(name)) {
            book->author = store.upsert(makeAuthor(name));
            current.books[id].author = name;
        } else if (action < 6) {
            store.remove(book);
            current.books.erase(id);
        } else if (action < 8) {
            if (store.removeAll<Author>(Predicate("name == %@", name)) != 0)
                current.removedAuthors.insert(name);
        } else if (action < 11) {
            store.save();
            for (Row& row : current.books | std::views::values)
                if (current.removedAuthors.contains(row.author))
                    row.author = "";
            current.removedAuthors.clear();
            saved = current;
            EXPECT_TRUE(readRows(ObjectStore(path)) == saved.books) << "step " << step;
        } else {
            store.rollback();
            current = saved;
        }
        EXPECT_TRUE(readRows(store) == current.books) << "step " << step << ", action " << action;
    }
    store.rollback();
}

TEST_F(StoreQueries, TranslatesEachDocumentedPredicateToSQL) {
    const ObjectStore store(path);
    for (const char* format : {"pages == 1",
                               "pages != 1",
                               "pages < 1",
                               "1 <= pages",
                               "rating > 0.5",
                               "sales >= 18446744073709551615",
                               "pages BETWEEN {1, 2}",
                               "pages IN {1, 2}",
                               "genre == 'poem'",
                               "isInPrint == YES",
                               "rating == nil",
                               "title < 'b'",
                               "title BEGINSWITH 'a'",
                               "author != nil",
                               "author.name == 'a'",
                               "ANY author.favorites.pages > 1",
                               "NONE author.favorites.author.born == 1",
                               "NOT (pages == 1 OR (pages > 2 AND title == 'a'))",
                               "TRUEPREDICATE",
                               "FALSEPREDICATE"})
        EXPECT_FALSE(store.explain<Book>({.predicate = Predicate(format)}).filtersInMemory) << format;
}

TEST_F(StoreQueries, BindsValuesAndUsesIndexes) {
    const std::string title = "'; DROP TABLE Book; --";
    saveObjects({makeBook(1, title), makeBook(2)});
    const ObjectStore store(path);
    const FetchRequest request{.predicate = Predicate("title == %@", title)};
    EXPECT_THAT(listIds(store.fetch<Book>(request)), ElementsAre(1));
    EXPECT_THAT(store.explain<Book>(request).sql, testing::Not(HasSubstr("DROP")));
    EXPECT_THAT(store.explain<Book>(request).plan, HasSubstr("Book.title index"));
    EXPECT_THAT(store.explain<Book>({.sortDescriptors = {{"title"}}, .limit = 5}).plan,
                HasSubstr("Book.title index"));
    EXPECT_ERROR(undefinedKey, "titel", (void)store.count<Book>(Predicate("titel == 'x'")));
}

TEST_F(StoreQueries, LiveQueryReportsSavesOfAnyStore) {
    saveObjects({makeBook(1, "a"), makeBook(2, "b"), makeBook(3, "x")});
    ObjectStore store(path);
    std::vector<std::string> changes;
    const Subscription query = store.observeQuery<Book>(
        {.predicate = Predicate("title < 'x'")}, [&](const QueryChange<Book>& change) {
            changes.push_back(std::format("{} +{} -{} ~{}", listIds(change.results()), change.insertions(),
                                          change.removals(), change.updates()));
        });
    store.find<Book>(3)->pages = 1;
    store.save();
    store.find<Book>(3)->title = "c";
    loop.runUntilIdle();
    EXPECT_TRUE(changes.empty());
    store.save();
    loop.runUntilIdle();

    std::jthread([&] {
        ObjectStore other(path);
        other.remove(other.find<Book>(1));
        other.find<Book>(2)->pages = 5;
        other.save();
    }).join();
    ASSERT_TRUE(loop.runUntil([&] { return changes.size() == 2; }, 60s));
    EXPECT_THAT(changes, ElementsAre("[1, 2, 3] +[2] -[] ~[]", "[2, 3] +[] -[0] ~[0]"));
}

} // namespace store_tests
