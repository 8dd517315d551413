#pragma once

/// \file
/// A program's settings.

#include <carob/Foundation/Dictionary.h>
#include <carob/Foundation/Object.h>
#include <carob/Runtime/Error.h>

#include <functional>
#include <memory>

namespace carob {

/// The location of the defaults file, and the handler for errors.
struct UserDefaultsOptions {
    /// The directory that contains the file. By default `$XDG_CONFIG_HOME`, or else `~/.config`.
    std::string folder = {};

    /// Receives the errors that no caller can catch: a file that does not parse, and a failed automatic save.
    /// By default, the run loop's error handler receives them.
    std::function<void(const Error&)> onError = {};
};

/// A program's settings, in the property list `<folder>/<domain>.plist`:
/// `make<UserDefaults>("org.example.app")`.
///
/// A key's value comes from the command line, or else the file, or else the registered defaults. Any key can
/// be observed, including one with dots. Observers are also notified of another process's edits.
///
/// Changes are saved on a dedicated thread soon after they are made, and on ApplicationWillTerminate, in
/// `std::exit` and in the destructor. A save rereads the file and changes only the keys that this object set,
/// so the file keeps its format and comments. While the file does not parse, it is not overwritten, and the
/// last valid values and the unsaved changes remain in effect. If the final save fails, the values are
/// written to a recovery file, whose path the error gives.
///
/// Threads: use it, and release it, on the thread that created it. It uses that thread's run loop.
class CAROB_EXPORT UserDefaults final : public Object {
    CAROB_LIBRARY_CLASS(UserDefaults, Object)
public:
    /// Errors: invalidArgument if `domain` is empty or contains a slash; io if there is no home directory.
    explicit UserDefaults(std::string_view domain, UserDefaultsOptions options = {});
    ~UserDefaults();

    [[nodiscard]] const std::string& path() const noexcept;

    /// Adds fallback values for keys that have no other value. They are never saved.
    void registerDefaults(const Dictionary& values);

    /// Applies the overrides `-key value`, `--key value` and `--key=value`, which are never saved. Returns
    /// the other arguments, including everything after `--`. An option is never another option's value, and
    /// the option of a boolean key takes the next argument only if that is a boolean.
    ///
    /// A value is parsed as YES, NO, JSON or an OpenStep collection. It stays text if the key's other value
    /// is text, or if it is a number whose spelling would change, such as `1.10`, and the key is not numeric.
    std::vector<std::string> applyArguments(const std::vector<std::string>& arguments);

    /// The key's value, or nil.
    [[nodiscard]] Id get(std::string_view key) const;

    /// The key's value as a `T`. Lossless conversions apply, such as `"80"` to `int` and `"YES"` to `bool`.
    /// Errors, which name the key: nilValue if it has no value and `T` needs one; typeMismatch.
    template <class T> [[nodiscard]] T get(std::string_view key) const {
        T value{};
        readValue(key, typeOf<T>(), &value);
        return value;
    }

    /// The key's value as a `T`, or `fallback` if it has no value. Errors: typeMismatch.
    template <class T> [[nodiscard]] T get(std::string_view key, T fallback) const {
        return get(key).isNil() ? std::move(fallback) : get<T>(key);
    }

    /// Sets a value; nil removes the key from the file. A JSON or OpenStep file stores the types that it
    /// lacks as text, which get<T>() converts back. Errors, which change nothing: unsupported if an XML
    /// property list or the file cannot store `value`.
    void set(std::string_view key, const Id& value);
    void remove(std::string_view key) { set(key, nullptr); }

    /// Every key with its value.
    [[nodiscard]] Dictionary dictionary() const;

    /// Rereads the file and saves the changes now.
    /// Errors, which keep the changes in memory: io; timedOut; those of readPropertyList().
    void synchronize();

    /// \cond
    CAROB_METHOD_AS(Id, getKeyedValue, "valueForKey:", (const std::string& key) const);
    CAROB_METHOD_AS(void, setKeyedValue, "setValue:forKey:", (const Id& value, const std::string& key));
    CAROB_CLASS_METHOD(bool, automaticallyNotifiesObserversForKey, (const std::string& key));
    CAROB_CLASS_METHOD(bool, acceptsDottedKeys, ());
    /// \endcond

private:
    void readValue(std::string_view key, const Type& type, void* value) const;

    struct State;
    std::unique_ptr<State> state_;
};

} // namespace carob
