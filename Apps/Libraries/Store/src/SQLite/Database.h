#pragma once

#include "PackedRow.h"

#include <carob/Runtime/Error.h>
#include <carob/Runtime/FunctionRef.h>

#include <chrono>
#include <memory>
#include <span>
#include <unordered_map>

struct sqlite3;
struct sqlite3_stmt;

namespace carob::detail {

class Database;

/// An entry of a connection's statement cache.
struct CachedStatement {
    sqlite3_stmt* idleStatement = nullptr;
    std::size_t userCount = 0; ///< The number of Statement objects that point to this entry.
};

/// Receives a packed row, which is valid only during the call.
using RowVisitor = FunctionRef<void(std::string_view row)>;

/// One execution of a prepared statement. The destructor returns the statement to its database's cache.
class Statement {
public:
    /// The bytes of `arguments` must outlive the statement.
    Statement(Database& database, const std::string& sql, std::span<const Cell> arguments = {});
    Statement(const Statement&) = delete;
    Statement& operator=(const Statement&) = delete;
    ~Statement();

    /// Restarts the statement with other arguments.
    void bind(std::span<const Cell> arguments);

    /// Advances to the next row. Returns false after the last.
    bool step();

    /// Ends the execution before its last row.
    void reset() noexcept;

    /// Returns the current row, packed. It is valid until the next call.
    [[nodiscard]] std::string_view readRow();

private:
    Database& database_;
    CachedStatement& cacheEntry_;
    sqlite3_stmt* native_;
    RowBuffer buffer_;
};

/// A connection to an SQLite file. It adds the aggregate `carob_pack`, which packs its values into a blob,
/// the aggregate `carob_visit` for visitRows(), and the collation `carob_utf16`, which orders text as String
/// does. The stored schema uses none of them.
///
/// Threads: one thread at a time.
class Database {
public:
    /// SQLite's default limit on the arguments of a function.
    static constexpr std::size_t maxVisitedColumnCount = 127;

    Database(std::string path, std::chrono::milliseconds busyTimeout);
    Database(const Database&) = delete;
    Database& operator=(const Database&) = delete;
    ~Database();

    [[nodiscard]] const std::string& getPath() const noexcept { return path_; }
    [[nodiscard]] bool isInTransaction() const noexcept;

    void execute(const std::string& sql, std::span<const Cell> arguments = {});

    /// Returns every row, packed.
    [[nodiscard]] std::vector<std::string> query(const std::string& sql,
                                                 std::span<const Cell> arguments = {});

    /// Runs `SELECT carob_visit(<columns>) ...`, and calls `visit` with each row, in an unspecified order.
    /// This is faster than stepping, which leaves and enters SQLite's virtual machine for each row. `visit`
    /// may run other statements. Its exceptions propagate.
    void visitRows(const std::string& sql, std::span<const Cell> arguments, RowVisitor visit);

    /// Calls `operation`, and returns the number of rows that it has deleted from tables with a rowid,
    /// including those that triggers have deleted.
    [[nodiscard]] std::size_t countDeletions(FunctionRef<void()> operation);

    /// The number of rows that the last statement has changed directly.
    [[nodiscard]] std::size_t getChangeCount() const noexcept;

    /// Returns a number that increases whenever this or another connection has changed a row.
    [[nodiscard]] std::int64_t readContentVersion();

    /// Returns the first column of the first row, or 0 if that is absent or not an integer.
    [[nodiscard]] std::int64_t queryInteger(const std::string& sql, std::span<const Cell> arguments = {});

    /// Counts a lookup by key, and enlarges the page cache after many of them. A connection that only scans
    /// keeps SQLite's default of 2 MB, because a larger cache would only add page faults.
    void countRandomAccess();

    /// Throws the connection's last error.
    [[noreturn]] void throwLastError() const;

private:
    friend class Statement;

    struct RowVisit;
    struct Closer {
        void operator()(sqlite3* native) const noexcept;
    };

    [[nodiscard]] CachedStatement& getCacheEntry(const std::string& sql);

    std::string path_;
    std::chrono::milliseconds busyTimeout_;
    std::unique_ptr<sqlite3, Closer> native_;
    std::unordered_map<std::string, CachedStatement> statements_;
    RowVisit* currentVisit_ = nullptr;
    std::size_t randomAccessCount_ = 0;
};

/// A transaction, which the destructor rolls back unless it is committed. Inside another one, it does
/// nothing.
class Transaction {
public:
    enum class Mode { read, write };

    Transaction(Database& database, Mode mode);
    Transaction(const Transaction&) = delete;
    Transaction& operator=(const Transaction&) = delete;
    ~Transaction();

    void commit();

private:
    Database& database_;
    bool isOutermost_;
};

[[nodiscard]] std::string quoteIdentifier(std::string_view name);

/// Packs text, for use as an argument.
[[nodiscard]] std::string packText(std::string_view text);

/// True if UTF-8 byte order and UTF-16 order agree on every comparison with `text`.
[[nodiscard]] bool sortsByBytes(std::string_view text) noexcept;

} // namespace carob::detail
