// 100,000 students in an indexed table, through ObjectStore and through hand-written prepared statements.
// Both use WAL with synchronous=FULL. Inserting and fetching include opening and closing the file, because
// closing is when a store checks its objects for edits and frees them.
#include "Support/TemporaryDirectory.h"

#include <carob/Store.h>

#include <benchmark/benchmark.h>
#include <sqlite3.h>

#include <algorithm>
#include <format>

namespace store_benchmarks {

using namespace carob;

constexpr std::int64_t rowCount = 100'000;

class StoredStudent : public Object {
    CAROB_CLASS(StoredStudent, Object)
public:
    CAROB_PROPERTY(id, std::int64_t, PrimaryKey);
    CAROB_PROPERTY(name, std::string, Indexed);
    CAROB_PROPERTY(age, int);
    CAROB_PROPERTY(gpa, double);
    CAROB_PROPERTY(active, bool);
};

using Students = std::vector<Ref<StoredStudent>>;

Students makeStudents(std::int64_t count) {
    Students students;
    for (std::int64_t id = 0; id < count; ++id) {
        const auto& student = students.emplace_back(make<StoredStudent>());
        student->id = id;
        student->name = std::format("student-{}", id);
        student->age = static_cast<int>(18 + id % 50);
        student->gpa = static_cast<double>(id * 37 % 401) / 100;
        student->active = id % 2 == 0;
    }
    return students;
}

bool hasSameValues(const Ref<StoredStudent>& first, const Ref<StoredStudent>& second) {
    return first->name() == second->name() && first->age() == second->age() &&
           first->gpa() == second->gpa() && first->active() == second->active();
}

class CarobDatabase {
public:
    explicit CarobDatabase(const std::string& path) : store_(path) {}

    void insertAll(const Students& students) {
        for (const auto& student : students)
            store_.insert(student);
        store_.save();
    }
    Students fetchAll() const { return store_.fetch<StoredStudent>(); }
    Ref<StoredStudent> findById(std::int64_t id) const { return store_.find<StoredStudent>(id); }

private:
    ObjectStore store_;
};

class NativeDatabase {
public:
    explicit NativeDatabase(const std::string& path) {
        sqlite3_open_v2(path.c_str(), &database_,
                        SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, nullptr);
        execute("PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL;"
                "CREATE TABLE IF NOT EXISTS student(id INTEGER PRIMARY KEY, name TEXT, age INTEGER, gpa "
                "REAL, active INTEGER);"
                "CREATE INDEX IF NOT EXISTS student_name ON student(name)");
        sqlite3_prepare_v2(database_, "INSERT INTO student VALUES(?, ?, ?, ?, ?)", -1, &insert_, nullptr);
        sqlite3_prepare_v2(database_, "SELECT name, age, gpa, active FROM student", -1, &selectAll_, nullptr);
        sqlite3_prepare_v2(database_, "SELECT name, age, gpa, active FROM student WHERE id = ?", -1,
                           &selectOne_, nullptr);
    }
    NativeDatabase(const NativeDatabase&) = delete;
    NativeDatabase& operator=(const NativeDatabase&) = delete;
    ~NativeDatabase() {
        for (sqlite3_stmt* statement : {insert_, selectAll_, selectOne_})
            sqlite3_finalize(statement);
        sqlite3_close(database_);
    }

    void insertAll(const Students& students) {
        execute("BEGIN");
        for (const auto& student : students) {
            sqlite3_bind_int64(insert_, 1, student->id());
            sqlite3_bind_text64(insert_, 2, student->name().data(), student->name().size(), SQLITE_STATIC,
                                SQLITE_UTF8);
            sqlite3_bind_int(insert_, 3, student->age());
            sqlite3_bind_double(insert_, 4, student->gpa());
            sqlite3_bind_int(insert_, 5, student->active() ? 1 : 0);
            sqlite3_step(insert_);
            sqlite3_reset(insert_);
        }
        execute("COMMIT");
    }
    Students fetchAll() const { return readRows(selectAll_); }
    Ref<StoredStudent> findById(std::int64_t id) const {
        sqlite3_bind_int64(selectOne_, 1, id);
        return readRows(selectOne_).at(0);
    }

private:
    void execute(const char* sql) { sqlite3_exec(database_, sql, nullptr, nullptr, nullptr); }

    static Students readRows(sqlite3_stmt* statement) {
        Students students;
        while (sqlite3_step(statement) == SQLITE_ROW) {
            const auto& student = students.emplace_back(make<StoredStudent>());
            student->name.store(reinterpret_cast<const char*>(sqlite3_column_text(statement, 0)));
            student->age.store(sqlite3_column_int(statement, 1));
            student->gpa.store(sqlite3_column_double(statement, 2));
            student->active.store(sqlite3_column_int(statement, 3) != 0);
        }
        sqlite3_reset(statement);
        return students;
    }

    sqlite3* database_ = nullptr;
    sqlite3_stmt* insert_ = nullptr;
    sqlite3_stmt* selectAll_ = nullptr;
    sqlite3_stmt* selectOne_ = nullptr;
};

template <class Database> void insertRows(benchmark::State& state) {
    const Students students = makeStudents(rowCount);
    const test::TemporaryDirectory directory;
    int fileCount = 0;
    for ([[maybe_unused]] auto _ : state)
        Database(directory / std::to_string(fileCount++)).insertAll(students);
    if (!std::ranges::equal(Database(directory / "0").fetchAll(), students, hasSameValues))
        state.SkipWithError("the fetched students differ from the inserted ones");
}

template <class Database> void fetchRows(benchmark::State& state) {
    const test::TemporaryDirectory directory;
    Database(directory / "file").insertAll(makeStudents(rowCount));
    for ([[maybe_unused]] auto _ : state)
        if (Database(directory / "file").fetchAll().at(rowCount - 1)->name() != "student-99999")
            state.SkipWithError("the last student differs");
}

template <class Database> void findRows(benchmark::State& state) {
    const test::TemporaryDirectory directory;
    Database(directory / "file").insertAll(makeStudents(rowCount));
    const Database database(directory / "file");
    std::int64_t id = 0;
    for ([[maybe_unused]] auto _ : state) {
        id = (id + 7919) % rowCount;
        if (database.findById(id)->age() != 18 + id % 50)
            state.SkipWithError("the student differs");
    }
}

/// Opens a store of `count` rows and saves one edit.
void editOneRow(benchmark::State& state, std::int64_t count) {
    const test::TemporaryDirectory directory;
    CarobDatabase(directory / "file").insertAll(makeStudents(count));
    for ([[maybe_unused]] auto _ : state) {
        ObjectStore store(directory / "file");
        store.find<StoredStudent>(count / 2)->age += 1;
        store.save();
    }
}

BENCHMARK(insertRows<CarobDatabase>)->Name("store_insert/carob");
BENCHMARK(insertRows<NativeDatabase>)->Name("store_insert/sqlite");
BENCHMARK(fetchRows<CarobDatabase>)->Name("store_fetch/carob");
BENCHMARK(fetchRows<NativeDatabase>)->Name("store_fetch/sqlite");
BENCHMARK(findRows<CarobDatabase>)->Name("store_find/carob");
BENCHMARK(findRows<NativeDatabase>)->Name("store_find/sqlite");
BENCHMARK_CAPTURE(editOneRow, , 1'000'000)->Name("store_edit/carob")->Iterations(100);
BENCHMARK_CAPTURE(editOneRow, , 1000)->Name("store_edit/thousand_rows")->Iterations(100);

} // namespace store_benchmarks
