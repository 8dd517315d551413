#pragma once

/// \file
/// Reading and writing any object's values by name.
///
/// A key path is a sequence of keys joined by dots. `list.0` and `list[0]` index an array, `@name` is a
/// collection operator, and a backslash makes the next character literal. The location of an error is the
/// path up to the key that failed.

#include <carob/Foundation/Boxing.h>

namespace carob {

class ArrayProxy;
class Dictionary;
class SetProxy;

/// Returns the boxed value of `key`, or nil if `object` is nil. A dictionary looks the key up, and an array
/// or a set collects the value from each element. Errors: undefinedKey.
CAROB_EXPORT [[nodiscard]] Id valueForKey(Receiver object, std::string_view key);

/// Unboxes `value` and sends the setter of `key`. Without a setter, stores the ivar and notifies observers. A
/// mutable dictionary sets the entry, or removes it for nil; an array or a set sets the key of each element.
/// Errors, which leave the value unchanged: undefinedKey, readOnly, typeMismatch, nilValue.
CAROB_EXPORT void setValueForKey(Receiver object, std::string_view key, const Id& value);

/// Returns the boxed value at `path`, or nil if an intermediate value is nil.
/// Errors: undefinedKey, also for an unknown field of a struct; syntax; outOfRange for an invalid index.
CAROB_EXPORT [[nodiscard]] Id valueForKeyPath(Receiver object, std::string_view path);

/// Sets the last key of `path` to `value`. Does nothing if an intermediate value is nil.
/// Errors: those of valueForKeyPath() and setValueForKey().
CAROB_EXPORT void setValueForKeyPath(Receiver object, std::string_view path, const Id& value);

/// Sends `validateAge:` for the key `age`, if `object` implements it, and returns the value to set. The
/// method rejects `value` by throwing or by returning false, and may return a substitute. Setting a key does
/// not validate it. Errors: validation.
CAROB_EXPORT Id validateValueForKey(Receiver object, std::string_view key, const Id& value);
CAROB_EXPORT Id validateValueForKeyPath(Receiver object, std::string_view path, const Id& value);

/// Returns the value of each of `keys`, in order, with Null for nil.
CAROB_EXPORT [[nodiscard]] Dictionary dictionaryWithValuesForKeys(Receiver object,
                                                                  const std::vector<std::string>& keys);

/// Sets each key of `values` in order, with nil for Null. If one throws, the earlier keys stay set.
CAROB_EXPORT void setValuesForKeys(Receiver object, const Dictionary& values);

/// Returns the unescaped keys of `path`. A subscript is a key of digits: `a[0].b` gives `a`, `0` and `b`.
/// Errors: syntax, for an empty key or a trailing backslash.
CAROB_EXPORT [[nodiscard]] std::vector<std::string> splitKeyPath(std::string_view path);

/// Escapes `key` so that a key path reads it as one key, with no operator and no subscript.
CAROB_EXPORT [[nodiscard]] std::string escapeKey(std::string_view key);

namespace detail {

/// The parser of key paths. It allocates only for a key with a backslash.
///
/// Each `[digits]` at the end of a key is a subscript, which is returned as a key of its own. Any other
/// bracket is part of its key. Errors: those of splitKeyPath().
class CAROB_EXPORT KeyPathReader {
public:
    explicit KeyPathReader(std::string_view path) noexcept : path_(path) {}

    [[nodiscard]] bool atEnd() const noexcept { return next_ > path_.size(); }

    /// Returns the next key, which is valid until the next call.
    std::string_view next() {
        std::size_t end = start_ = next_;
        for (; end < path_.size() && path_[end] != '.'; ++end)
            if (path_[end] == '[' || path_[end] == '\\') [[unlikely]]
                return nextSlowPath();
        if (end == start_) [[unlikely]]
            return nextSlowPath();
        next_ = end + 1;
        return {path_.data() + start_, end - start_};
    }

    /// Whether the current key begins with an unescaped `@`.
    [[nodiscard]] bool isOperator() const noexcept { return path_[start_] == '@'; }

    /// The offset of the current key in the path.
    [[nodiscard]] std::size_t keyOffset() const noexcept { return start_; }

    /// The path before the current key, without a separating dot.
    [[nodiscard]] std::string_view before() const noexcept { return prefixUpTo(start_); }

    /// The path through the current key.
    [[nodiscard]] std::string_view consumed() const noexcept { return prefixUpTo(next_); }

    /// The path after the current key, without a separating dot.
    [[nodiscard]] std::string_view rest() const noexcept {
        return atEnd() ? std::string_view() : path_.substr(next_);
    }

private:
    /// Reads a key that has an escape or a bracket, or is empty.
    std::string_view nextSlowPath();

    [[nodiscard]] std::string_view prefixUpTo(std::size_t keyStart) const noexcept {
        const bool followsDot = keyStart != 0 && (keyStart < subscriptsStart_ || keyStart >= subscriptsEnd_);
        return {path_.data(), keyStart - (followsDot ? 1 : 0)};
    }

    std::string_view path_;
    std::size_t start_ = 0;
    std::size_t next_ = 0;
    std::size_t subscriptsStart_ = 0; // A key that starts in this range is a subscript with no dot before it.
    std::size_t subscriptsEnd_ = 0;
    std::string unescaped_;
};

/// Returns the index that `key` denotes if it consists of digits. An index that overflows is `SIZE_MAX`.
CAROB_EXPORT [[nodiscard]] std::optional<std::size_t> indexInKey(std::string_view key) noexcept;

} // namespace detail
} // namespace carob
