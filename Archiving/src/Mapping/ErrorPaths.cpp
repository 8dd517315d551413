#include "ErrorPaths.h"

#include <carob/Archiving/detail/CaptureError.h>
#include <carob/Foundation/KeyValueCoding.h>

#include <new>

namespace carob::detail {

void appendPathKey(std::string& path, std::string_view key) {
    path.append(path.empty() ? "" : ".").append(escapeKey(key));
}

void appendPathIndex(std::string& path, std::size_t index) {
    path.append("[").append(std::to_string(index)).append("]");
}

Error convertCurrentException() {
    try {
        throw;
    } catch (const Error& error) {
        return error;
    } catch (const std::bad_alloc&) {
        throw;
    } catch (const std::exception& error) {
        return {ErrorCode::typeMismatch, error.what()};
    }
}

Error translateCurrentException(std::string path) {
    const Error error = convertCurrentException();
    // The offset is dropped, because it refers to the value's text and not to the document.
    const std::string& innerPath = error.location().keyPath;
    path.append(path.empty() || innerPath.empty() || innerPath.starts_with('[') ? "" : ".").append(innerPath);
    return {error.code(), error.message(), {.keyPath = std::move(path)}};
}

} // namespace carob::detail
