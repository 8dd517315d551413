// The identity map, the detection of edits, and the batching of statements.
#include "StoreFixture.h"

#include <carob/Runtime/ClassBuilder.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <random>

namespace store_tests {

struct Layout {
    double scale = 0;
    std::vector<std::string> labels;
    std::vector<int> widths;
    std::map<std::string, std::optional<int>> margins;
};

} // namespace store_tests

template <> struct carob::TypeTraits<store_tests::Layout> {
    using Layout = store_tests::Layout;
    using Fields = carob::Fields<Field<"scale", &Layout::scale>, Field<"labels", &Layout::labels>,
                                 Field<"widths", &Layout::widths>, Field<"margins", &Layout::margins>>;
};

namespace store_tests {

using StoreCache = StoreFixture;

/// Its ivars are written directly, so that an edit calls no setter or observer.
class Sheet : public Object {
    CAROB_CLASS(Sheet, Object)
public:
    Sheet() {
        if (constructionHook)
            constructionHook();
    }

    static inline std::function<void()> constructionHook;

    CAROB_IVAR(id, int, PrimaryKey) = 0;
    CAROB_IVAR(text, std::string) = "ab";
    CAROB_IVAR(real, double) = 0;
    CAROB_IVAR(serial, std::uint64_t) = UINT64_MAX;
    CAROB_IVAR(layout, Layout) = {.labels = {"a", "b"}, .widths = {1, 2}, .margins = {{"top", 0}} };
};

TEST_F(StoreCache, DetectsEachEditAndItsReversal) {
    using Edit = void (*)(Sheet&);
    const Edit edits[]{
        [](Sheet& sheet) { sheet.text = "ac"; },
        [](Sheet& sheet) { sheet.text = "a"; },
        [](Sheet& sheet) { sheet.text += '\0'; },
        [](Sheet& sheet) { sheet.real = -0.0; },
        [](Sheet& sheet) { sheet.real = NAN; },
        [](Sheet& sheet) { --sheet.serial; },
        [](Sheet& sheet) { sheet.layout.scale = -0.0; },
        [](Sheet& sheet) { sheet.layout.labels = {"ab", ""}; },
        [](Sheet& sheet) { sheet.layout.widths.back() = 3; },
        [](Sheet& sheet) { sheet.layout.widths.clear(); },
        [](Sheet& sheet) { sheet.layout.margins["top"].reset(); },
        [](Sheet& sheet) { sheet.layout.margins = {{"tip", 0}}; },
    };
    const auto original = make<Sheet>();
    const auto restoreSheet = [&](Sheet& sheet) {
        sheet.text = original->text;
        sheet.real = original->real;
        sheet.serial = original->serial;
        sheet.layout = original->layout;
    };
    const auto readRow = [&] {
        return runSQL("SELECT hex(text), real, atan2(real, -1), hex(serial), hex(layout) FROM Sheet");
    };
    ObjectStore writer(path);
    const auto inserted = make<Sheet>();
    writer.insert(inserted);
    writer.save();
    const std::string originalRow = readRow();
    ObjectStore reader(path);
    const auto loaded = reader.find<Sheet>(0);
    for (const Edit& edit : edits) {
        SCOPED_TRACE(&edit - edits);
        EXPECT_FALSE(writer.hasUnsavedChanges() || reader.hasUnsavedChanges());
        edit(*inserted);
        writer.save();
        EXPECT_NE(readRow(), originalRow);

        // In both stores, the original value differs from the row again.
        restoreSheet(*inserted);
        EXPECT_TRUE(writer.hasUnsavedChanges());
        reader.refresh();
        restoreSheet(*loaded);
        reader.save();
        EXPECT_EQ(readRow(), originalRow);
        writer.rollback();
    }
}

TEST_F(StoreCache, KeepsIdentityAndEditsThroughEvictionInAnyKeyOrder) {
    constexpr int rowCount = 2600; // Enough for two evictions.
    saveObjects({makeBook(0)});
    runSQL(std::format(
        "WITH RECURSIVE ids(id) AS (VALUES(1) UNION ALL SELECT id + 1 FROM ids WHERE id + 1 < {}) "
        "INSERT INTO Book(id, title) SELECT id, hex(zeroblob(iif(id % 200, id % 9, 20000))) FROM ids",
        rowCount));
    std::vector<int> ids(rowCount);
    std::ranges::iota(ids, 0);
    std::ranges::shuffle(ids, std::mt19937(1));

    ObjectStore store(path);
    std::vector<Ref<Book>> retained;
    const Weak<Book> unused = store.find<Book>(1);
    for (const int id : ids) {
        const auto book = store.find<Book>(id);
        if (id % 50 == 0)
            retained.push_back(book);
        if (id % 75 == 0)
            book->title = std::format("edited {}", id);
        if (id % 650 == 0)
            store.save();
    }
    for (const Ref<Book>& book : retained)
        EXPECT_EQ(store.find<Book>(book->id()), book);
    store.save();
    EXPECT_TRUE(unused.isExpired());
    EXPECT_FALSE(store.hasUnsavedChanges());
    EXPECT_EQ(runSQL("SELECT count(*) FROM Book WHERE (title = 'edited ' || id) != (id % 75 = 0)"), "0");
}

TEST_F(StoreCache, FetchesInKeyOrderWithKeysOfAnyLength) {
    std::vector<std::string> names;
    std::vector<Id> authors;
    for (std::size_t length = 140; length > 100;
         --length) // The rows cross the size of the inline row buffer.
        authors.emplace_back(makeAuthor(names.emplace_back(length, 'a')));
    saveObjects(authors);
    const ObjectStore store(path);
    const auto loaded = store.find<Author>(names[20]);
    const auto fetched = store.fetch<Author>();
    EXPECT_TRUE(std::ranges::equal(fetched | std::views::reverse, names, {},
                                   [](const Ref<Author>& author) { return author->name(); }));
    EXPECT_EQ(fetched.at(19), loaded);
}

TEST_F(StoreCache, FailedFetchRemovesOnlyItsOwnObjects) {
    saveObjects({makeBook(1), makeBook(2), makeBook(3)});
    runSQL("UPDATE Book SET pages = 'many' WHERE id = 3");
    ObjectStore store(path);
    const auto book = store.find<Book>(2);
    book->pages = 2;
    EXPECT_ERROR(typeMismatch, "pages: cannot read the Book with key 3",
                 (void)store.fetch<Book>({.includesUnsavedChanges = false}));
    store.save();
    runSQL("UPDATE Book SET pages = 3 WHERE id = 3");
    EXPECT_THAT(store.fetch<Book>(), ElementsAre(store.find<Book>(1), book, store.find<Book>(3)));
    EXPECT_EQ(runSQL("SELECT pages FROM Book"), "0|2|3");
}

TEST_F(StoreCache, ConstructorCannotUseTheLoadingStore) {
    saveObjects({make<Sheet>()});
    const ObjectStore store(path);
    EXPECT_EQ(store.count<Sheet>(), 1U);
    Sheet::constructionHook = [&] { (void)store.count<Sheet>(); };
    EXPECT_ERROR(invalidState, "constructor", (void)store.find<Sheet>(0));
    EXPECT_ERROR(invalidState, "constructor", (void)store.fetch<Sheet>());
    Sheet::constructionHook = {};
    EXPECT_EQ(store.fetch<Sheet>().size(), 1U);
}

TEST_F(StoreCache, DuplicateIsNamedAtAnyIndexOfABatch) {
    saveObjects({makeBook(100)});
    ObjectStore store(path);
    for (const int duplicateIndex : {0, 7, 15, 16, 31, 32}) {
        for (int index = 0; index < 34; ++index)
            store.insert(makeBook(index == duplicateIndex ? 100 : index));
        EXPECT_ERROR(validation, "the Book with key 100,", store.save());
        EXPECT_EQ(runSQL("SELECT id FROM Book"), "100");
        store.rollback();
    }
}

TEST_F(StoreCache, CustomTriggerKeepsItsConflictClause) {
    saveObjects({makeBook(100)});
    runSQL("CREATE TABLE titles(title PRIMARY KEY); CREATE TRIGGER collect AFTER INSERT ON book BEGIN INSERT "
           "OR IGNORE INTO titles VALUES(NEW.title); END");
    std::vector<Id> books;
    for (int id = 0; id < 20; ++id)
        books.emplace_back(makeBook(id, "Zadig"));
    saveObjects(books);
    EXPECT_EQ(runSQL("SELECT title FROM titles"), "Zadig");
}

TEST_F(StoreCache, RejectsOutOfRangeValues) {
    saveObjects({makeBook(1)});
    const ObjectStore store(path);
    for (const char* values :
         {"2147483648, 0", "-2147483649, 0", "0.5, 0", "0, 2", "0, -1", "0, 4294967296", "NULL, 0"}) {
        runSQL(std::format("UPDATE Book SET (pages, isInPrint) = ({})", values));
        EXPECT_ERROR(typeMismatch, "cannot hold", (void)store.find<Book>(1));
    }
}

TEST_F(StoreCache, ReinsertedObjectIsSavedOnce) {
    ObjectStore store(path);
    const auto first = makeBook(1);
    const auto second = makeBook(2);
    for (int round = 0; round < 3; ++round) {
        store.insert(first);
        store.insert(second);
        EXPECT_EQ(store.find<Book>(1), first);
        store.remove(first);
        EXPECT_FALSE(store.find<Book>(1));
    }
    store.insert(first);
    store.remove(second);
    store.save();
    EXPECT_EQ(runSQL("SELECT id FROM Book"), "1");
}

TEST_F(StoreCache, CursorReflectsLaterSavesOfAnyStore) {
    std::vector<Id> books;
    for (int id = 0; id < 40; ++id)
        books.emplace_back(makeBook(id));
    saveObjects(books);
    ObjectStore store(path);
    ObjectStore other(path);
    int removedId = 30;
    for (ObjectStore* writer : {&store, &other}) {
        Cursor<Book> cursor = store.openCursor<Book>();
        EXPECT_EQ(cursor.next()->id(), 0);
        writer->find<Book>(39)->pages = ++removedId;
        writer->remove(writer->find<Book>(removedId));
        writer->save();
        Ref<Book> last;
        for (const Ref<Book>& book : cursor) {
            EXPECT_NE(book->id(), removedId);
            last = book;
        }
        EXPECT_EQ(last->pages(), removedId);
    }
}

class Bookmark : public Object {
    CAROB_CLASS(Bookmark, Object)
public:
    CAROB_IVAR(id, int, PrimaryKey) = 0;
    CAROB_IVAR(parent, Ref<Bookmark>, OnDelete<DeleteRule::cascade>);
    CAROB_IVAR(next, Ref<Bookmark>);
};

TEST_F(StoreCache, RemovalUpdatesReferencesToDirectlyAndIndirectlyRemovedRows) {
    ObjectStore store(path);
    std::vector<Ref<Bookmark>> marks;
    for (int id = 0; id < 5; ++id) {
        marks.push_back(make<Bookmark>());
        marks.back()->id = id;
        store.insert(marks.back());
    }
    marks[1]->parent = marks[0];
    marks[2]->next = marks[1];
    marks[3]->next = marks[4];
    store.save();
    store.remove(marks[4]);
    store.save();
    EXPECT_FALSE(marks[3]->next);
    EXPECT_EQ(marks[2]->next, marks[1]);
    store.remove(marks[0]);
    store.save();
    EXPECT_FALSE(marks[2]->next);
}

TEST_F(StoreCache, ClosingFreesUnreachableCycles) {
    Weak<Bookmark> saved;
    Weak<Bookmark> unsaved;
    {
        ObjectStore store(path);
        const auto insertCycle = [&] {
            auto mark = make<Bookmark>();
            mark->next = mark;
            store.insert(mark);
            return mark;
        };
        saved = insertCycle();
        store.save();
        unsaved = insertCycle();
    }
    EXPECT_TRUE(saved.isExpired() && unsaved.isExpired());
}

class WideRow : public Object {
    CAROB_CLASS(WideRow, Object)
public:
    CAROB_IVAR(id, int, PrimaryKey) = 0;
};

/// The table exceeds SQLite's limit of 127 function arguments by one, and each row has its own edited
/// columns.
TEST_F(StoreCache, FetchesAndUpdatesWideRows) {
    constexpr int columnCount = 126;
    constexpr int rowCount = 70;
    static const Class subclass = [] {
        ClassBuilder builder("WideRowSubclass", Class::of<WideRow>());
        for (int index = 0; index < columnCount; ++index)
            builder.addProperty<int>(std::format("c{}", index));
        return builder.registerClass();
    }();
    ObjectStore store(path);
    for (int id = 0; id < rowCount; ++id) {
        const auto row = subclass.instantiate().as<WideRow>();
        row->id = id;
        store.insert(row);
    }
    store.save();
    for (const Ref<WideRow>& row : store.fetch<WideRow>()) {
        row->setValueForKey(std::format("c{}", row->id), 1);
        row->setValueForKey(std::format("c{}", row->id + 1), 2);
    }
    store.save();
    EXPECT_EQ(runSQL("SELECT id, c0, c1, c69, c70 FROM WideRow WHERE c0 OR c1 OR c69 OR c70"),
              "0|1|2|0|0|1|0|1|0|0|68|0|0|2|0|69|0|0|1|2");
}

TEST_F(StoreCache, RunsMoreStatementsThanItCaches) {
    saveObjects({makeBook(1)});
    ObjectStore store(
        path, {.version = 1, .migrate = [](StoreMigration& migration) {
                   for (int count = 0; count < 600; ++count)
                       migration.execute(std::format("UPDATE Book SET pages = pages + {}", count));
                   EXPECT_ERROR(invalidArgument, "reserved", migration.execute("SELECT carob_visit(1)"));
               }});
    EXPECT_EQ(store.find<Book>(1)->pages(), 599 * 600 / 2);
}

} // namespace store_tests
