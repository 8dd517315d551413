#include "Database.h"
#include "SQLiteLibrary.h"

#include <carob/Foundation/Boxing.h>
#include <carob/Foundation/Data.h>
#include <carob/Foundation/Number.h>
#include <carob/Foundation/String.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <memory>
#include <optional>
#include <vector>

namespace command {
namespace {

namespace fs = std::filesystem;
using carob::Error;
using carob::ErrorCode;
using carob::Id;

/// A private copy of a database and its write-ahead log. Reading a log in place would create an index file
/// beside it.
class DatabaseCopy {
public:
    DatabaseCopy() {
        std::string pattern = fs::temp_directory_path() / "carob-XXXXXX";
        if (!::mkdtemp(pattern.data()))
            throw fs::filesystem_error("cannot create a directory", pattern,
                                       {errno, std::generic_category()});
        directory_ = pattern;
    }
    DatabaseCopy(const DatabaseCopy&) = delete;
    DatabaseCopy& operator=(const DatabaseCopy&) = delete;
    ~DatabaseCopy() {
        std::error_code ignored;
        fs::remove_all(directory_, ignored);
    }

    /// Returns the path of the copy. Appending to the log during the copy is harmless, but a checkpoint is
    /// not, so the copy is repeated if the main file changes.
    [[nodiscard]] fs::path copyFrom(const std::string& path) const {
        std::string copyPath = directory_ / "database";
        for (int attempt = 0; attempt < 3; ++attempt) {
            const fs::file_time_type writeTime = fs::last_write_time(path);
            for (const char* suffix : {"", "-wal"}) {
                fs::remove(copyPath + suffix);
                fs::copy_file(path + suffix, copyPath + suffix);
                fs::permissions(copyPath + suffix, fs::perms::owner_read | fs::perms::owner_write);
            }
            if (fs::last_write_time(path) == writeTime)
                return copyPath;
        }
        throw Error(ErrorCode::conflict, "the database changed during each of 3 attempts to copy it");
    }

private:
    fs::path directory_;
};

std::string formatFileURI(const std::string& absolutePath) {
    std::string uri = "file:";
    for (const char character : absolutePath)
        uri += character == '%'   ? "%25"
               : character == '?' ? "%3F"
               : character == '#' ? "%23"
                                  : std::string(1, character);
    return uri;
}

/// `quote` is `"` for an identifier and `'` for a string.
std::string quoteSQL(std::string_view text, char quote) {
    std::string quoted(1, quote);
    for (const char character : text)
        quoted.append(character == quote ? 2 : 1, character);
    return quoted + quote;
}

class DatabaseReader {
public:
    explicit DatabaseReader(const std::string& path) : connection_(nullptr, sqlite_.close) {
        const std::string realPath = fs::canonical(path);
        if (std::error_code error; fs::file_size(realPath + "-wal", error) == 0 || error) {
            openConnection(formatFileURI(realPath) + "?immutable=1", SQLiteLibrary::openReadOnly);
            return;
        }
        // After the first query, SQLite needs only its open descriptors. The copy is deleted then, so that it
        // does not outlive a process that a signal terminates.
        const DatabaseCopy copy;
        openConnection(formatFileURI(fs::absolute(copy.copyFrom(realPath))), SQLiteLibrary::openReadWrite);
        sqlite_.dbConfig(connection_.get(), SQLiteLibrary::configNoCheckpointOnClose, 1,
                         static_cast<int*>(nullptr));
        for (const char* sql :
             {"PRAGMA locking_mode = EXCLUSIVE", "BEGIN", "SELECT count(*) FROM sqlite_master"})
            runQuery(sql, [](SQLiteStatement*) {});
    }

    /// Omits views and virtual tables, whose contents are stored in other tables.
    std::vector<std::string> readTableNames() {
        return readStrings("SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage > 0");
    }

    void readTable(const std::string& table, carob::FunctionRef<void(const DatabaseCell&, const Id&)> visit) {
        const std::string columnQuery = "SELECT name FROM pragma_table_info(" + quoteSQL(table, '\'') + ")";
        const std::vector<std::string> columns = readStrings(columnQuery);
        const std::string source = " FROM " + quoteSQL(table, '"') + " NOT INDEXED";
        std::string sql = "SELECT ";
        for (const std::string& column : columns)
            sql += quoteSQL(column, '"') + ", ";
        sql += findRowExpression(source, columnQuery, columns) + source;
        runQuery(sql, [&](SQLiteStatement* statement) {
            DatabaseCell cell{table, {}, readValue(statement, static_cast<int>(columns.size()))};
            for (std::size_t index = 0; index < columns.size(); ++index) {
                cell.column = columns[index];
                if (const Id value = readValue(statement, static_cast<int>(index)); !value.isNil())
                    visit(cell, value);
            }
        });
    }

private:
    using Statement = std::unique_ptr<SQLiteStatement, int (*)(SQLiteStatement*)>;

    [[noreturn]] void throwLastError() const {
        throw Error(ErrorCode::io,
                    std::string("cannot read the database: ") + sqlite_.errmsg(connection_.get()));
    }

    void openConnection(const std::string& uri, int mode) {
        SQLiteConnection* connection = nullptr;
        const int result = sqlite_.openV2(
            uri.c_str(), &connection, mode | SQLiteLibrary::openURI | SQLiteLibrary::openNoMutex, nullptr);
        connection_.reset(connection);
        if (result != SQLiteLibrary::resultOK)
            throwLastError();
    }

    /// Returns null if `sql` is invalid for this database.
    Statement prepareStatement(const std::string& sql) {
        SQLiteStatement* statement = nullptr;
        sqlite_.prepareV2(connection_.get(), sql.c_str(), -1, &statement, nullptr);
        return {statement, sqlite_.finalize};
    }

    void runQuery(const std::string& sql, carob::FunctionRef<void(SQLiteStatement*)> visitRow) {
        const Statement statement = prepareStatement(sql);
        if (!statement)
            throwLastError();
        int result = 0;
        while ((result = sqlite_.step(statement.get())) == SQLiteLibrary::resultRow)
            visitRow(statement.get());
        if (result != SQLiteLibrary::resultDone)
            throwLastError();
    }

    std::vector<std::string> readStrings(const std::string& sql) {
        std::vector<std::string> strings;
        runQuery(sql,
                 [&](SQLiteStatement* statement) { strings.emplace_back(readBytes(statement, 0, true)); });
        return strings;
    }

    /// Returns the expression that identifies a row: a name of the row ID that no column hides, or the
    /// primary key.
    std::string findRowExpression(const std::string& source, const std::string& columnQuery,
                                  const std::vector<std::string>& columns) {
        for (const std::string name : {"rowid", "_rowid_", "oid"}) {
            const auto hidesName = [&](const std::string& column) {
                return std::ranges::equal(column, name, {}, carob::detail::toLowerASCII);
            };
            if (std::ranges::none_of(columns, hidesName) && prepareStatement("SELECT " + name + source))
                return name;
        }
        std::string expression;
        for (const std::string& column : readStrings(columnQuery + " WHERE pk > 0 ORDER BY pk"))
            expression +=
                (expression.empty() ? "quote(" : " || ', ' || quote(") + quoteSQL(column, '"') + ')';
        return expression.empty() ? "''" : expression;
    }

    std::string_view readBytes(SQLiteStatement* statement, int index, bool isText) const {
        const void* bytes =
            isText ? sqlite_.columnText(statement, index) : sqlite_.columnBlob(statement, index);
        const auto size = static_cast<std::size_t>(sqlite_.columnBytes(statement, index));
        return bytes ? std::string_view(static_cast<const char*>(bytes), size) : std::string_view("");
    }

    Id readValue(SQLiteStatement* statement, int index) const {
        using enum SQLiteLibrary::ColumnType;
        const auto type = static_cast<SQLiteLibrary::ColumnType>(sqlite_.columnType(statement, index));
        if (type == null)
            return {};
        if (type == integer)
            return static_cast<std::int64_t>(sqlite_.columnInt64(statement, index));
        if (type == real)
            return sqlite_.columnDouble(statement, index);
        const std::string_view bytes = readBytes(statement, index, type == text);
        if (type == text && !carob::detail::findInvalidUTF8(bytes))
            return carob::String::fromValidUTF8(bytes);
        return carob::Data::adopt(bytes, nullptr);
    }

    const SQLiteLibrary& sqlite_ = SQLiteLibrary::load();
    std::unique_ptr<SQLiteConnection, int (*)(SQLiteConnection*)> connection_;
};

} // namespace

bool hasDatabaseSignature(std::string_view prefix) {
    using namespace std::string_view_literals;
    return prefix.starts_with("SQLite format 3\0"sv);
}

void scanDatabaseRows(const std::string& path, carob::FunctionRef<void(const DatabaseCell&, const Id&)> visit,
                      carob::FunctionRef<void(const Error&)> reportError) {
    std::optional<DatabaseReader> reader;
    try {
        reader.emplace(path);
    } catch (const fs::filesystem_error& error) {
        throw Error(ErrorCode::io, std::string("cannot open the database: ") + error.what());
    }
    for (const std::string& table : reader->readTableNames()) {
        try {
            reader->readTable(table, visit);
        } catch (const Error& error) {
            reportError(Error(error.code(), "table " + table + ": " + error.message()));
        }
    }
}

} // namespace command
