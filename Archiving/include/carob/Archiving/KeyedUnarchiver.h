#pragma once

/// \file
/// Reads the files of `NSKeyedArchiver`.

#include <carob/Archiving/ArchiveAttributes.h>
#include <carob/Archiving/Coder.h>
#include <carob/Archiving/Graph.h>
#include <carob/Archiving/PropertyList.h>
#include <carob/Archiving/detail/CaptureError.h>

#include <memory>

namespace carob {

/// The classes that unarchiving may instantiate, and its resource limits.
struct UnarchiveOptions {
    /// Classes that may be instantiated, with their subclasses, for an untyped value: an Id, or an element of
    /// an Array, a Dictionary or a Set. An object of any other class there becomes an ArchivedObject.
    std::vector<Class> allowedClasses = {};

    /// Maps class names in the archive to classes, and allows those classes.
    std::vector<std::pair<std::string, Class>> classNames = {};

    /// Throws forbiddenClass instead of creating an ArchivedObject, and throws instead of reading an unknown
    /// subclass as its superclass.
    bool refusesOtherClasses = false;

    Limits limits = {};

    /// For a program that will not write the value back: drops the unknown fields of structs that no declared
    /// object owns, as in a `std::vector<MyStruct>`. Without this option, such a value must be read as a
    /// Graph.
    bool dropsUnknownFields = false;
};

/// Reads the top-level keys of an archive, in any format, gzipped or not. Objects are shared between keys.
/// It instantiates only Foundation's values, the classes that a property or a `decode<T>` declares, their
/// subclasses, and the allowed classes.
/// Errors: syntax if the bytes are not an archive; outside decodeGraph(), cycle for a strong cycle and
/// unsupported for unknown fields that no object owns; any exception from a constructor or a coder. After
/// an error, other keys can still be decoded, but share no objects with the earlier ones.
/// Threads: one thread at a time.
class CAROB_EXPORT KeyedUnarchiver final : public Coder {
public:
    explicit KeyedUnarchiver(const Data& bytes, const UnarchiveOptions& options = {});
    ~KeyedUnarchiver() override;

    [[nodiscard]] bool contains(std::string_view key) const override;
    [[nodiscard]] std::vector<std::string> keys() const override;

    /// Decodes `key` as a Graph. If the value has strong cycles, later keys share no objects with it.
    template <class T> [[nodiscard]] Graph<detail::Decoded<T>> decodeGraph(std::string_view key) {
        return buildGraph<detail::Decoded<T>>(key);
    }

    /// Returns the value of `root`, or of the only key. If there are several keys and no `root`, an Id or a
    /// Dictionary receives all of them.
    template <class T> [[nodiscard]] detail::Decoded<T> decodeRoot() {
        detail::Decoded<T> value{};
        decodeTopLevel(std::nullopt, detail::getCheckedType<detail::Decoded<T>>(), &value, nullptr);
        return value;
    }

    /// Decodes the same value as decodeRoot(), as a Graph.
    template <class T> [[nodiscard]] Graph<detail::Decoded<T>> decodeRootGraph() {
        return buildGraph<detail::Decoded<T>>(std::nullopt);
    }

    /// Returns a dictionary of every top-level key, with Null for nil.
    [[nodiscard]] Graph<Id> decodeAll();

private:
    friend class detail::ValueArchiver;

    template <class T> Graph<T> buildGraph(OptionalKey key) {
        detail::GraphState graph; // Declared first, so that it outlives `value` after an error.
        T value{};
        decodeTopLevel(key, detail::getCheckedType<T>(), &value, &graph);
        return {std::move(value), std::move(graph)};
    }

    void decodeValue(OptionalKey key, const Type& type, void* value, bool isRequired) override;
    void decodeTopLevel(OptionalKey key, const Type& type, void* value, detail::GraphState* graph);

    struct State;
    std::unique_ptr<State> state_;
};

namespace detail {

/// Does the work of KeyedUnarchiver::decodeRoot() without allocating an unarchiver.
CAROB_EXPORT void unarchiveRoot(const Data& bytes, const UnarchiveOptions& options, const Type& type,
                                void* value);

} // namespace detail

/// Returns the root of an archive as a `T`: a declared class, which gives a `Ref<T>`, or any property type.
/// A root object preserves the other top-level keys, and archive() writes them back.
/// Errors: those of KeyedUnarchiver, each with its key path; cycle if strong references form one.
template <class T>
[[nodiscard]] detail::Decoded<T> unarchive(const Data& bytes, const UnarchiveOptions& options = {}) {
    detail::Decoded<T> value{};
    detail::unarchiveRoot(bytes, options, detail::getCheckedType<detail::Decoded<T>>(), &value);
    return value;
}

/// Returns the root of an archive as a `T`, or the Error that unarchive() would throw. Any other exception
/// from a constructor or a coder, except `std::bad_alloc`, is returned as a typeMismatch.
template <class T>
[[nodiscard]] std::expected<detail::Decoded<T>, Error> tryUnarchive(const Data& bytes,
                                                                    const UnarchiveOptions& options = {}) {
    return detail::captureError([&] { return unarchive<T>(bytes, options); });
}

/// Returns the root of an archive as a Graph, which also owns its strong cycles and preserves the unknown
/// fields and top-level keys that no object owns.
template <class T>
[[nodiscard]] Graph<detail::Decoded<T>> unarchiveGraph(const Data& bytes,
                                                       const UnarchiveOptions& options = {}) {
    return KeyedUnarchiver(bytes, options).decodeRootGraph<T>();
}

} // namespace carob
