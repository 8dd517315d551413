#include "SQLiteLibrary.h"

#include <carob/Runtime/Error.h>

#include <dlfcn.h>
#include <string>

namespace command {

const SQLiteLibrary& SQLiteLibrary::load() {
    static const SQLiteLibrary loaded = [] {
        const auto throwLoadError = [] {
            throw carob::Error(carob::ErrorCode::unsupported,
                               std::string("cannot load SQLite: ") + ::dlerror());
        };
        void* handle = ::dlopen("libsqlite3.so.0", RTLD_NOW | RTLD_LOCAL);
        if (!handle)
            throwLoadError();
        const auto resolve = [&]<class Function>(Function*& function, const char* name) {
            function = reinterpret_cast<Function*>(::dlsym(handle, name));
            if (!function)
                throwLoadError();
        };
        SQLiteLibrary library{};
        resolve(library.openV2, "sqlite3_open_v2");
        resolve(library.close, "sqlite3_close");
        resolve(library.dbConfig, "sqlite3_db_config");
        resolve(library.errmsg, "sqlite3_errmsg");
        resolve(library.prepareV2, "sqlite3_prepare_v2");
        resolve(library.step, "sqlite3_step");
        resolve(library.finalize, "sqlite3_finalize");
        resolve(library.columnType, "sqlite3_column_type");
        resolve(library.columnInt64, "sqlite3_column_int64");
        resolve(library.columnDouble, "sqlite3_column_double");
        resolve(library.columnText, "sqlite3_column_text");
        resolve(library.columnBlob, "sqlite3_column_blob");
        resolve(library.columnBytes, "sqlite3_column_bytes");
        return library;
    }();
    return loaded;
}

} // namespace command
