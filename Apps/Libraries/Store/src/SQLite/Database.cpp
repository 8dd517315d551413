#include "Database.h"

#include <carob/Foundation/String.h>

#include <sqlite3.h>

#include <algorithm>
#include <climits>
#include <format>
#include <system_error>

namespace carob::detail {
namespace {

constexpr std::size_t maxCachedStatementCount = 512;

template <class Output>
[[gnu::always_inline]] inline void appendNativeValue(Output& row, sqlite3_value* value) {
    const int type = sqlite3_value_type(value);
    if (type == SQLITE_NULL)
        return appendNull(row);
    if (type == SQLITE_INTEGER)
        return appendInteger(row, sqlite3_value_int64(value));
    if (type == SQLITE_FLOAT)
        return appendReal(row, sqlite3_value_double(value));
    const auto* bytes = static_cast<const char*>(sqlite3_value_blob(value));
    appendBytes(row, type == SQLITE_TEXT ? CellType::text : CellType::blob,
                {bytes, static_cast<std::size_t>(sqlite3_value_bytes(value))});
}

std::string** getPackingBuffer(sqlite3_context* context) noexcept {
    return static_cast<std::string**>(sqlite3_aggregate_context(context, sizeof(std::string*)));
}

void packValue(sqlite3_context* context, int, sqlite3_value** values) noexcept {
    try {
        std::string** buffer = getPackingBuffer(context);
        if (!buffer)
            throw std::bad_alloc();
        if (!*buffer)
            *buffer = new std::string;
        appendNativeValue(**buffer, values[0]);
    } catch (const std::exception&) {
        sqlite3_result_error_nomem(context);
    }
}

void finishPacking(sqlite3_context* context) noexcept {
    std::string** buffer = getPackingBuffer(context);
    const std::unique_ptr<std::string> packed(buffer ? *buffer : nullptr);
    sqlite3_result_blob64(context, packed ? packed->data() : "", packed ? packed->size() : 0,
                          SQLITE_TRANSIENT);
}

int collateAsUTF16(void*, int firstSize, const void* firstBytes, int secondSize,
                   const void* secondBytes) noexcept {
    const std::string_view first(static_cast<const char*>(firstBytes), static_cast<std::size_t>(firstSize));
    const std::string_view second(static_cast<const char*>(secondBytes),
                                  static_cast<std::size_t>(secondSize));
    try {
        if (!sortsByBytes(first) && !sortsByBytes(second))
            return String(first).compare(String(second));
    } catch (const std::exception&) { // Text that is not UTF-8 is ordered by its bytes.
    }
    return first.compare(second);
}

} // namespace

/// The state of one call of visitRows().
struct Database::RowVisit {
    /// The step function of `carob_visit`.
    static void visitValues(sqlite3_context* context, int count, sqlite3_value** values) noexcept {
        RowVisit* current = static_cast<Database*>(sqlite3_user_data(context))->currentVisit_;
        if (!current)
            return sqlite3_result_error(context, "carob_visit is reserved for the store", -1);
        try {
            current->buffer.clear();
            for (sqlite3_value* value : std::span(values, static_cast<std::size_t>(count)))
                appendNativeValue(current->buffer, value);
            current->visit(current->buffer.getBytes());
        } catch (...) {
            current->error = std::current_exception();
            sqlite3_result_error(context, "the row visitor has thrown an exception", -1);
        }
    }

    RowVisitor visit;
    RowBuffer buffer = {};
    std::exception_ptr error = {};
};

Statement::Statement(Database& database, const std::string& sql, std::span<const Cell> arguments)
    : database_(database), cacheEntry_(database.getCacheEntry(sql)),
      native_(std::exchange(cacheEntry_.idleStatement, nullptr)) {
    const char* remaining = "";
    if (!native_ &&
        sqlite3_prepare_v2(database.native_.get(), sql.c_str(), -1, &native_, &remaining) != SQLITE_OK)
        database.throwLastError();
    try {
        if (!native_ || std::string_view(remaining).find_first_not_of(" \t\r\n;") != std::string_view::npos)
            throw Error(ErrorCode::invalidArgument,
                        std::format("expected exactly one SQL statement in {:?}", sql),
                        {.file = database.path_});
        if (!arguments.empty())
            bind(arguments);
    } catch (...) {
        sqlite3_finalize(native_);
        throw;
    }
    ++cacheEntry_.userCount;
}

Statement::~Statement() {
    sqlite3_reset(native_);
    sqlite3_clear_bindings(native_);
    sqlite3_finalize(std::exchange(cacheEntry_.idleStatement, native_));
    --cacheEntry_.userCount;
}

void Statement::reset() noexcept {
    sqlite3_reset(native_);
}

void Statement::bind(std::span<const Cell> arguments) {
    sqlite3_reset(native_);
    int index = 0;
    for (const Cell cell : arguments) {
        ++index;
        int status = SQLITE_OK;
        switch (cell.getType()) {
        case CellType::null: status = sqlite3_bind_null(native_, index); break;
        case CellType::integer: status = sqlite3_bind_int64(native_, index, cell.getInteger()); break;
        case CellType::real: status = sqlite3_bind_double(native_, index, cell.getReal()); break;
        case CellType::text:
            status = sqlite3_bind_text64(native_, index, cell.getBytes().data(), cell.getBytes().size(),
                                         SQLITE_STATIC, SQLITE_UTF8);
            break;
        case CellType::blob:
            status = sqlite3_bind_blob64(native_, index, cell.getBytes().data(), cell.getBytes().size(),
                                         SQLITE_STATIC);
        }
        if (status != SQLITE_OK)
            database_.throwLastError();
    }
}

bool Statement::step() {
    const int status = sqlite3_step(native_);
    if (status != SQLITE_ROW && status != SQLITE_DONE)
        database_.throwLastError();
    return status == SQLITE_ROW;
}

std::string_view Statement::readRow() {
    buffer_.clear();
    for (int index = 0, count = sqlite3_column_count(native_); index < count; ++index)
        appendNativeValue(buffer_, sqlite3_column_value(native_, index));
    return buffer_.getBytes();
}

void Database::Closer::operator()(sqlite3* native) const noexcept {
    sqlite3_close_v2(native);
}

Database::Database(std::string path, std::chrono::milliseconds busyTimeout)
    : path_(std::move(path)), busyTimeout_(busyTimeout) {
    constexpr int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
    sqlite3* native = nullptr;
    const int status = sqlite3_open_v2(path_.c_str(), &native, flags, nullptr);
    native_.reset(native);
    if (status != SQLITE_OK)
        throwLastError();
    sqlite3_busy_timeout(native, static_cast<int>(std::clamp<std::int64_t>(busyTimeout.count(), 0, INT_MAX)));
    // Otherwise the quoted name of a missing column would be read as a string literal.
    sqlite3_db_config(native, SQLITE_DBCONFIG_DQS_DML, 0, nullptr);
    sqlite3_db_config(native, SQLITE_DBCONFIG_DEFENSIVE, 1, nullptr);
    sqlite3_db_config(native, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, nullptr);
    sqlite3_db_config(native, SQLITE_DBCONFIG_ENABLE_FKEY, 1, nullptr);
    if (sqlite3_create_function_v2(native, "carob_pack", 1, SQLITE_UTF8 | SQLITE_DIRECTONLY, nullptr, nullptr,
                                   packValue, finishPacking, nullptr) != SQLITE_OK ||
        sqlite3_create_function_v2(
            native, "carob_visit", -1, SQLITE_UTF8 | SQLITE_DIRECTONLY, this, nullptr, RowVisit::visitValues,
            [](sqlite3_context*) {}, nullptr) != SQLITE_OK ||
        sqlite3_create_collation_v2(native, "carob_utf16", SQLITE_UTF8, nullptr, collateAsUTF16, nullptr) !=
            SQLITE_OK)
        throwLastError();
}

Database::~Database() {
    for (const auto& [sql, entry] : statements_)
        sqlite3_finalize(entry.idleStatement);
}

CachedStatement& Database::getCacheEntry(const std::string& sql) {
    if (const auto cached = statements_.find(sql); cached != statements_.end())
        return cached->second;
    if (statements_.size() >= maxCachedStatementCount)
        std::erase_if(statements_, [](auto& entry) {
            sqlite3_finalize(std::exchange(entry.second.idleStatement, nullptr));
            return entry.second.userCount == 0;
        });
    return statements_[sql];
}

bool Database::isInTransaction() const noexcept {
    return sqlite3_get_autocommit(native_.get()) == 0;
}

void Database::execute(const std::string& sql, std::span<const Cell> arguments) {
    for (Statement statement(*this, sql, arguments); statement.step();) {
    }
}

std::vector<std::string> Database::query(const std::string& sql, std::span<const Cell> arguments) {
    std::vector<std::string> rows;
    for (Statement statement(*this, sql, arguments); statement.step();)
        rows.emplace_back(statement.readRow());
    return rows;
}

void Database::visitRows(const std::string& sql, std::span<const Cell> arguments, RowVisitor visit) {
    CAROB_ASSERT(!currentVisit_);
    RowVisit rowVisit{visit};
    currentVisit_ = &rowVisit;
    try {
        execute(sql, arguments);
    } catch (...) {
        if (!rowVisit.error)
            rowVisit.error = std::current_exception();
    }
    currentVisit_ = nullptr;
    if (rowVisit.error)
        std::rethrow_exception(rowVisit.error);
}

std::size_t Database::countDeletions(FunctionRef<void()> operation) {
    std::size_t deletionCount = 0;
    const auto countChange = [](void* count, int action, const char*, const char*, sqlite3_int64) {
        *static_cast<std::size_t*>(count) += action == SQLITE_DELETE ? 1 : 0;
    };
    sqlite3_update_hook(native_.get(), countChange, &deletionCount);
    try {
        operation();
    } catch (...) {
        sqlite3_update_hook(native_.get(), nullptr, nullptr);
        throw;
    }
    sqlite3_update_hook(native_.get(), nullptr, nullptr);
    return deletionCount;
}

std::size_t Database::getChangeCount() const noexcept {
    return static_cast<std::size_t>(sqlite3_changes64(native_.get()));
}

std::int64_t Database::readContentVersion() {
    return queryInteger("PRAGMA data_version") + sqlite3_total_changes64(native_.get());
}

std::int64_t Database::queryInteger(const std::string& sql, std::span<const Cell> arguments) {
    Statement statement(*this, sql, arguments);
    if (!statement.step())
        return 0;
    const Cell cell(statement.readRow());
    return cell.getType() == CellType::integer ? cell.getInteger() : 0;
}

void Database::countRandomAccess() {
    constexpr std::size_t minCountForLargerCache = 1000;
    if (++randomAccessCount_ == minCountForLargerCache)
        execute("PRAGMA cache_size = -16384"); // A negative size is in KiB.
}

void Database::throwLastError() const {
    const auto fail = [&](ErrorCode code, std::string_view suffix = {}) {
        return Error(code, std::format("{}{}", sqlite3_errmsg(native_.get()), suffix), {.file = path_});
    };
    switch (sqlite3_errcode(native_.get())) {
    case SQLITE_BUSY:
        throw fail(ErrorCode::timedOut, std::format(" (busyTimeout is {} ms)", busyTimeout_.count()));
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB: throw fail(ErrorCode::syntax);
    case SQLITE_CONSTRAINT: throw fail(ErrorCode::validation);
    case SQLITE_TOOBIG: throw fail(ErrorCode::limitExceeded);
    case SQLITE_ERROR:
    case SQLITE_RANGE: throw fail(ErrorCode::invalidArgument);
    case SQLITE_CANTOPEN:
    case SQLITE_IOERR:
        if (const int errorNumber = sqlite3_system_errno(native_.get()))
            throw fail(ErrorCode::io, ": " + std::generic_category().message(errorNumber));
        [[fallthrough]];
    default: throw fail(ErrorCode::io);
    }
}

Transaction::Transaction(Database& database, Mode mode)
    : database_(database), isOutermost_(!database.isInTransaction()) {
    if (isOutermost_)
        database.execute(mode == Mode::write ? "BEGIN IMMEDIATE" : "BEGIN");
}

Transaction::~Transaction() {
    try {
        if (isOutermost_ && database_.isInTransaction())
            database_.execute("ROLLBACK");
    } catch (const Error&) { // SQLite abandons the transaction even if the rollback reports an error.
    }
}

void Transaction::commit() {
    if (isOutermost_)
        database_.execute("COMMIT");
    isOutermost_ = false;
}

std::string quoteIdentifier(std::string_view name) {
    std::string quoted = "\"";
    for (const char character : name)
        quoted.append(character == '"' ? 2 : 1, character);
    return quoted + '"';
}

std::string packText(std::string_view text) {
    std::string packed;
    appendBytes(packed, CellType::text, text);
    return packed;
}

bool sortsByBytes(std::string_view text) noexcept {
    // The orders differ only among the characters from U+D800 up, whose first byte is 0xED or more.
    return std::ranges::all_of(text, [](unsigned char byte) { return byte < 0xED; });
}

} // namespace carob::detail
