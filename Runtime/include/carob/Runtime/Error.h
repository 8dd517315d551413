#pragma once

/// \file
/// The exception that Carob throws, with its code and location.

#include <carob/Runtime/Export.h>

#include <cstddef>
#include <exception>
#include <optional>
#include <string>
#include <string_view>

namespace carob {

/// The category of an Error.
enum class ErrorCode {
    invalidArgument,      ///< An argument is not valid for the call.
    invalidState,         ///< The call is not allowed now, or not on this thread.
    outOfRange,           ///< An index or range lies outside its collection.
    typeMismatch,         ///< A value has the wrong type, or its conversion would be lossy.
    nilValue,             ///< Nil, or null, where a value is needed.
    unrecognizedSelector, ///< The receiver has no method for the message, and does not forward it.
    deallocatedInstance,  ///< A message reached a zombie.
    undefinedKey,         ///< The object has no such key.
    missingKey,           ///< A required key is absent from the input.
    readOnly,             ///< The key cannot be set.
    validation,           ///< A validation method rejected the value.
    unknownClass,         ///< No class has that name.
    duplicateClass,       ///< Two classes have the same name.
    forbiddenClass,       ///< A file names a class that the caller did not allow.
    cycle,                ///< The objects form a cycle that the operation does not support.
    invalidEncoding,      ///< The bytes are not valid in their text encoding.
    syntax,               ///< The input does not follow the grammar of its format.
    unsupported,          ///< The format or the operation does not support the value.
    limitExceeded,        ///< The input or a queue exceeds a documented limit.
    io,                   ///< A file or network operation failed.
    conflict,             ///< Another writer changed the file.
    cancelled,            ///< The work was cancelled, or an object that it needed was destroyed.
    timedOut,             ///< The operation did not finish within its timeout.
};

/// The location of an error. Every field is optional.
struct ErrorLocation {
    std::string file = {};
    std::string keyPath = {};               ///< Such as `students[3].age`.
    std::optional<std::size_t> offset = {}; ///< In bytes, from 0.
    std::size_t line = 0;                   ///< From 1; 0 when unknown.
    std::size_t column = 0;                 ///< In characters, from 1.

    /// Returns the location, with line and column, of the byte at `offset` in the UTF-8 `text`.
    CAROB_EXPORT [[nodiscard]] static ErrorLocation inText(std::string_view text, std::size_t offset);
};

/// The base of every exception that Carob throws. `what()` reads `file: location: message`.
class CAROB_EXPORT Error : public std::exception {
public:
    Error(ErrorCode code, std::string message, ErrorLocation location = {});

    [[nodiscard]] const char* what() const noexcept override { return description_.c_str(); }
    [[nodiscard]] ErrorCode code() const noexcept { return code_; }
    [[nodiscard]] const ErrorLocation& location() const noexcept { return location_; }

    /// Returns the message without the location.
    [[nodiscard]] const std::string& message() const noexcept { return message_; }

    /// Replaces the location. Use it to add context to a caught error before rethrowing it.
    void setLocation(ErrorLocation location);

    /// Sets the location's file, unless it is already set.
    void setFile(std::string_view file);

    /// Prepends `key` to the key path: `age` becomes `student.age`.
    void prependKey(std::string_view key);

    /// Prepends `index` to the key path: `age` becomes `[3].age`.
    void prependIndex(std::size_t index);

private:
    void compose();

    ErrorCode code_;
    std::string message_;
    ErrorLocation location_;
    std::string description_;
};

} // namespace carob
