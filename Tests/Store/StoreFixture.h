#pragma once

#include "Support/Errors.h"
#include "Support/TemporaryDirectory.h"

#include <carob/Store.h>

#include <sqlite3.h>

#include <map>
#include <set>
#include <thread>

namespace store_tests {

using namespace carob;
using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;

enum class Genre { novel, essay, poem };

} // namespace store_tests

template <> struct carob::TypeTraits<store_tests::Genre> {
    using Genre = store_tests::Genre;
    static constexpr EnumCase<Genre> cases[]{
        {"novel", Genre::novel}, {"essay", Genre::essay}, {"poem", Genre::poem}};
};

namespace store_tests {

class Book;

class Address : public Object {
    CAROB_CLASS(Address, Object)
public:
    CAROB_PROPERTY(city, std::string);
};

class Author : public Object {
    CAROB_CLASS(Author, Object)
public:
    CAROB_PROPERTY(name, std::string, PrimaryKey);
    CAROB_PROPERTY(born, std::optional<int>);
    CAROB_PROPERTY(favorites, std::vector<Ref<Book>>);
    CAROB_PROPERTY(address, Ref<Address>);
};

class Book : public Object {
    CAROB_CLASS(Book, Object)
public:
    CAROB_PROPERTY(id, std::int64_t, PrimaryKey);
    CAROB_PROPERTY(title, std::string, Indexed);
    CAROB_PROPERTY(pages, int);
    CAROB_PROPERTY(rating, std::optional<double>);
    CAROB_PROPERTY(sales, std::uint64_t);
    CAROB_PROPERTY(isInPrint, bool);
    CAROB_PROPERTY(genre, Genre);
    CAROB_PROPERTY(author, Ref<Author>);
};

class Comic : public Book {
    CAROB_CLASS(Comic, Book)
public:
    CAROB_PROPERTY(panels, int);
};

inline Ref<Author> makeAuthor(std::string name) {
    auto author = make<Author>();
    author->name = std::move(name);
    return author;
}

template <class T = Book>
Ref<T> makeBook(std::int64_t id, std::string title = "", const Ref<Author>& author = {}) {
    auto book = make<T>();
    book->id = id;
    book->title = std::move(title);
    book->author = author;
    return book;
}

inline std::vector<std::int64_t> listIds(const std::vector<Ref<Book>>& books) {
    std::vector<std::int64_t> ids;
    for (const Ref<Book>& book : books)
        ids.push_back(book->id());
    return ids;
}

class StoreFixture : public testing::Test {
protected:
    StoreFixture() {
        loop.setErrorHandler([this](const std::exception_ptr& error) {
            try {
                std::rethrow_exception(error);
            } catch (const std::exception& exception) {
                reportedErrors.emplace_back(exception.what());
            }
        });
    }

    /// Runs SQL as another client would, and returns the values of all rows, separated by `|`.
    std::string runSQL(const std::string& sql) const {
        sqlite3* database = nullptr;
        sqlite3_open(path.c_str(), &database);
        std::string result;
        const auto appendRow = [](void* context, int count, char** values, char**) {
            auto& text = *static_cast<std::string*>(context);
            for (const char* value : std::span(values, static_cast<std::size_t>(count)))
                text.append(text.empty() ? "" : "|").append(value ? value : "NULL");
            return 0;
        };
        EXPECT_EQ(sqlite3_exec(database, sql.c_str(), appendRow, &result, nullptr), SQLITE_OK)
            << sqlite3_errmsg(database);
        sqlite3_close(database);
        return result;
    }

    void saveObjects(const std::vector<Id>& objects, StoreOptions options = {}) const {
        ObjectStore store(path, std::move(options));
        for (const Id& object : objects)
            store.insert(object);
        store.save();
    }

    std::vector<std::string> reportedErrors;
    RunLoop loop;
    const test::TemporaryDirectory directory;
    const std::string path = directory / "library.store";
};

} // namespace store_tests
