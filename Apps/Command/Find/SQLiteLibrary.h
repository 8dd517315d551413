#pragma once

/// \file
/// The part of SQLite's stable C interface that `find` calls. The library is loaded at run time, so that the
/// other subcommands start without it and the command builds without its headers.

namespace command {

struct SQLiteConnection;
struct SQLiteStatement;

/// Each member is the function `sqlite3_` + its name in snake case.
struct SQLiteLibrary {
    static constexpr int resultOK = 0;
    static constexpr int resultRow = 100;
    static constexpr int resultDone = 101;
    static constexpr int openReadOnly = 0x1;
    static constexpr int openReadWrite = 0x2;
    static constexpr int openURI = 0x40;
    static constexpr int openNoMutex = 0x8000;
    static constexpr int configNoCheckpointOnClose = 1006;

    enum class ColumnType { integer = 1, real, text, blob, null };

    /// Errors: unsupported if the library or one of its functions is missing.
    [[nodiscard]] static const SQLiteLibrary& load();

    int (*openV2)(const char* path, SQLiteConnection** connection, int flags, const char* fileSystem);
    int (*close)(SQLiteConnection*);
    int (*dbConfig)(SQLiteConnection*, int option, ...);
    const char* (*errmsg)(SQLiteConnection*);
    int (*prepareV2)(SQLiteConnection*, const char* sql, int size, SQLiteStatement**, const char** tail);
    int (*step)(SQLiteStatement*);
    int (*finalize)(SQLiteStatement*);
    int (*columnType)(SQLiteStatement*, int index);
    long long (*columnInt64)(SQLiteStatement*, int index);
    double (*columnDouble)(SQLiteStatement*, int index);
    const unsigned char* (*columnText)(SQLiteStatement*, int index);
    const void* (*columnBlob)(SQLiteStatement*, int index);
    int (*columnBytes)(SQLiteStatement*, int index);
};

} // namespace command
