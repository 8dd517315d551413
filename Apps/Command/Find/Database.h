#pragma once

#include <carob/Runtime/Error.h>
#include <carob/Runtime/FunctionRef.h>
#include <carob/Runtime/Id.h>

#include <string>
#include <string_view>

namespace command {

/// The location of a value in a database.
struct DatabaseCell {
    std::string_view table;
    std::string_view column;
    carob::Id row; ///< The row ID as a Number, or a String with the primary key of a table that has none.
};

/// Returns whether `prefix` starts with the signature of an SQLite database.
[[nodiscard]] bool hasDatabaseSignature(std::string_view prefix);

/// Calls `visit` with each value of the database at `path` that is not NULL, including those in its
/// write-ahead log. The value is a Number, a String or Data, and Data is valid only during the call. No file
/// in the database's directory is created, changed or locked. The first call loads the SQLite library.
///
/// If a table cannot be read, `reportError` is called and the other tables are still read.
/// Errors: io; unsupported if the library is not installed.
void scanDatabaseRows(const std::string& path,
                      carob::FunctionRef<void(const DatabaseCell&, const carob::Id& value)> visit,
                      carob::FunctionRef<void(const carob::Error&)> reportError);

} // namespace command
