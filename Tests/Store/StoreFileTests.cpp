#include "StoreFixture.h"
#include "Support/ChildProcess.h"
#include "Support/Sanitizers.h"

#include <cmath>
#include <csignal>
#include <fstream>
#include <random>

#include <sys/resource.h>

namespace store_tests {

struct Extent {
    int width = 0;
    std::string unit;
    bool operator==(const Extent&) const = default;
};

} // namespace store_tests

template <> struct carob::TypeTraits<store_tests::Extent> {
    using Fields =
        carob::Fields<Field<"width", &store_tests::Extent::width>, Field<"unit", &store_tests::Extent::unit>>;
};

namespace store_tests {

using StoreFiles = StoreFixture;
using test::runInChildProcess;
using ExtentsByName = std::map<std::string, Extent>;

/// The fixture `version-1.store` holds makeEveryType(), so neither may change.
class EveryStoredType : public Object {
    CAROB_CLASS(EveryStoredType, Object)
public:
    CAROB_PROPERTY(id, UUID, PrimaryKey);
    CAROB_PROPERTY(flag, bool);
    CAROB_PROPERTY(smallest, std::int64_t);
    CAROB_PROPERTY(largest, std::uint64_t);
    CAROB_PROPERTY(single, float);
    CAROB_PROPERTY(negativeZero, double);
    CAROB_PROPERTY(notANumber, double);
    CAROB_PROPERTY(genre, Genre);
    CAROB_PROPERTY(bytes, std::string);
    CAROB_PROPERTY(text, String, Unique);
    CAROB_PROPERTY(data, Data);
    CAROB_PROPERTY(date, Date, Indexed);
    CAROB_PROPERTY(time, std::chrono::sys_time<std::chrono::nanoseconds>);
    CAROB_PROPERTY(duration, std::chrono::minutes);
    CAROB_PROPERTY(absent, std::optional<int>) = 1;
    CAROB_PROPERTY(emptyText, std::optional<std::string>);
    CAROB_PROPERTY(url, URL);
    CAROB_PROPERTY(decimal, Decimal);
    CAROB_PROPERTY(extents, ExtentsByName);
    CAROB_PROPERTY(values, MutableArray);
    CAROB_PROPERTY(address, Ref<Address>);
    CAROB_PROPERTY(book, Ref<Book>);
    CAROB_PROPERTY(lazyBooks, std::vector<Lazy<Book>>);
    CAROB_PROPERTY(weakAuthor, Weak<Author>);
    CAROB_IVAR(count, int) = 0;
};

Ref<EveryStoredType> makeEveryType() {
    auto object = make<EveryStoredType>();
    object->id = UUID::parse("00112233-4455-6677-8899-AABBCCDDEEFF");
    object->flag = true;
    object->smallest = INT64_MIN;
    object->largest = UINT64_MAX;
    object->single = 0.1F;
    object->negativeZero = -0.0;
    object->notANumber = NAN;
    object->genre = Genre::poem;
    object->bytes = std::string("caf\xE9\0x", 6);
    object->text = "12";
    object->data = Data("\x01\xFF");
    object->date = Date::fromReferenceSeconds(700000000.25);
    object->time = std::chrono::sys_time<std::chrono::nanoseconds>(1'700'000'000'123'456'789ns);
    object->duration = 90min;
    object->absent = std::nullopt;
    object->emptyText = "";
    object->url = URL("https://example.org/a");
    object->decimal = Decimal::parse("12345678901234567890.5");
    object->extents = ExtentsByName{{"page", {210, "mm"}}};
    object->values().append("x");
    object->address = fromJSON<Address>(R"({"city": "Ferney"})");
    object->book = makeBook<Comic>(1, "Zadig", makeAuthor("Voltaire"));
    object->lazyBooks = {makeBook(2), object->book()};
    object->weakAuthor = object->book()->author();
    object->count = 3;
    return object;
}

void expectEveryType(const std::string& path) {
    const ObjectStore store(path);
    const auto object = store.fetch<EveryStoredType>().at(0);
    EXPECT_TRUE(isEqualByValue(object, makeEveryType())) << describe(object);
    EXPECT_TRUE(std::signbit(object->negativeZero()));
    EXPECT_FALSE(store.hasUnsavedChanges());
}

TEST_F(StoreFiles, EveryTypeRoundTrips) {
    saveObjects({makeEveryType()});
    expectEveryType(path);

    ObjectStore store(path);
    const auto object = store.fetch<EveryStoredType>().at(0);
    object->values().append("in place");
    object->count = 4;
    store.save();
    EXPECT_TRUE(isEqualByValue(object->values(), ObjectStore(path).fetch<EveryStoredType>().at(0)->values()));
    EXPECT_EQ(runSQL("SELECT count FROM EveryStoredType"), "4");
}

TEST_F(StoreFiles, OpensFormatVersion1) {
    std::filesystem::copy_file(std::filesystem::path(std::getenv("CAROB_SOURCE_DIR")) /
                                   "Tests/Store/Fixtures/version-1.store",
                               path);
    expectEveryType(path);
}

TEST_F(StoreFiles, ForeignFilesAreRejectedUnchanged) {
    Data(std::string(200, 'x')).writeFile(path);
    EXPECT_ERROR(syntax, path + ": file is not a database", ObjectStore{path});
    std::filesystem::remove(path);
    runSQL("CREATE TABLE other(x)");
    const Data before = Data::readFile(path);
    EXPECT_ERROR(syntax, "not an object store", ObjectStore{path});
    EXPECT_EQ(Data::readFile(path), before);
    EXPECT_ERROR(io, "No such file", ObjectStore{directory / "missing/file"});

    std::filesystem::remove(path);
    saveObjects({makeBook(1)});
    runSQL("PRAGMA user_version = 2");
    EXPECT_ERROR(unsupported, "format version 2", ObjectStore{path});
}

TEST_F(StoreFiles, InvalidRowsAreErrorsAndLoadNothing) {
    saveObjects({makeBook(1, "", makeAuthor("a")), makeBook(2), makeBook(3)});
    runSQL(
        R"(UPDATE Author SET born = 'early'; UPDATE Book SET "$class" = 'Review' WHERE id = 2; UPDATE Book SET author = 'b' WHERE id = 3)");
    {
        const ObjectStore store(path);
        EXPECT_ERROR(typeMismatch, "born: cannot read the Author with key \"a\"", (void)store.find<Book>(1));
        EXPECT_ERROR(syntax, "does not exist", (void)store.find<Book>(3));
        EXPECT_EQ(originalClassOf(store.find<Book>(2)), Class::of<Book>());
        EXPECT_FALSE(store.hasUnsavedChanges());
    }
    const std::size_t size = std::filesystem::file_size(path);
    std::fstream(path).seekp(4096) << std::string(size - 4096, '\x7F');
    EXPECT_ERROR(syntax, path + ": database disk image is malformed", (void)ObjectStore(path).fetch<Book>());
}

TEST_F(StoreFiles, BusyDatabaseTimesOut) {
    saveObjects({makeBook(1)});
    ObjectStore store(path, {.busyTimeout = 20ms});
    store.find<Book>(1)->pages = 1;
    sqlite3* other = nullptr;
    sqlite3_open(path.c_str(), &other);
    sqlite3_exec(other, "BEGIN IMMEDIATE", nullptr, nullptr, nullptr);
    EXPECT_ERROR(timedOut, "20 ms", store.save());
    sqlite3_close(other);
    store.save();
    EXPECT_EQ(runSQL("SELECT pages FROM Book"), "1");
}

TEST_F(StoreFiles, FailedWriteCanBeRetried) {
    saveObjects({makeBook(1)});
    EXPECT_EQ(runInChildProcess([&] {
                  const RunLoop childLoop;
                  ObjectStore store(path);
                  store.insert(makeBook(2, std::string(500'000, 'x')));
                  rlimit limit{100'000, RLIM_INFINITY};
                  std::signal(SIGXFSZ, SIG_IGN);
                  ::setrlimit(RLIMIT_FSIZE, &limit);
                  EXPECT_ERROR(io, path, store.save());
                  limit.rlim_cur = RLIM_INFINITY;
                  ::setrlimit(RLIMIT_FSIZE, &limit);
                  store.save();
              }),
              0);
    EXPECT_EQ(runSQL("SELECT id FROM Book"), "1|2");
}

TEST_F(StoreFiles, ReadOnlyFileCanBeReadButNotSaved) {
    saveObjects({makeBook(1)});
    using enum std::filesystem::perms;
    std::filesystem::permissions(directory.path(), all);
    std::filesystem::permissions(path, owner_read | group_read | others_read);
    EXPECT_EQ(runInChildProcess([&] {
                  ASSERT_TRUE(::geteuid() != 0 || ::setuid(65534) == 0);
                  const RunLoop childLoop;
                  ObjectStore store(path);
                  store.find<Book>(1)->pages = 1;
                  EXPECT_ERROR(io, path + ": attempt to write a readonly database", store.save());
                  store.rollback();
              }),
              0);
}

/// Forks a process that runs `body` with a run loop of its own.
template <class F> pid_t startProcess(F body) {
    const pid_t child = ::fork();
    if (child == 0) {
        const RunLoop childLoop;
        [&]() noexcept { body(); }();
        std::_Exit(0);
    }
    return child;
}

TEST_F(StoreFiles, ConcurrentProcessesLoseNoUpdate) {
    std::vector<pid_t> children;
    for (int index = 0; index < 4; ++index)
        children.push_back(startProcess([&] {
            ObjectStore store(path, {.busyTimeout = 60s});
            for (int count = 0; count < 25;) {
                try {
                    if (const auto counter = store.find<Book>(1))
                        counter->pages += 1;
                    else
                        store.insert(fromJSON<Book>(R"({"id": 1, "pages": 1})"));
                    store.save();
                    ++count;
                } catch (const Error& error) {
                    if (error.code() != ErrorCode::conflict && error.code() != ErrorCode::validation)
                        throw;
                    store.rollback();
                }
            }
        }));
    for (const pid_t child : children)
        ::waitpid(child, nullptr, 0);
    EXPECT_EQ(runSQL("SELECT pages FROM Book"), "100");
}

TEST_F(StoreFiles, KillsLoseNoAcknowledgedSave) {
    saveObjects({makeBook(0)});
    std::mt19937 random(1);
    for (int round = 0; round < reduceIfSanitized(200) && !HasFailure(); ++round) {
        int acknowledgements[2];
        ASSERT_EQ(::pipe(acknowledgements), 0);
        const pid_t child = startProcess([&] {
            ObjectStore store(path);
            for (const auto counter = store.find<Book>(0);;) {
                const int next = counter->pages() + 1;
                counter->pages = next;
                store.insert(makeBook(next, std::string(300, 'x')));
                store.save();
                if (::write(acknowledgements[1], &next, sizeof next) < 0)
                    return;
            }
        });
        ::close(acknowledgements[1]);
        int acknowledged = 0;
        ASSERT_GT(::read(acknowledgements[0], &acknowledged, sizeof acknowledged), 0);
        std::this_thread::sleep_for(std::chrono::microseconds(random() % 3000));
        ::kill(child, SIGKILL);
        ::waitpid(child, nullptr, 0);
        while (::read(acknowledgements[0], &acknowledged, sizeof acknowledged) > 0) {
        }
        ::close(acknowledgements[0]);
        EXPECT_EQ(
            runSQL(std::format("SELECT max(pages) >= {}, max(pages) = count(*) - 1 FROM Book", acknowledged)),
            "1|1");
    }
    EXPECT_EQ(runSQL("PRAGMA integrity_check"), "ok");
}

} // namespace store_tests
