#pragma once

/// \file
/// Writes the files of `NSKeyedArchiver`.

#include <carob/Archiving/ArchiveAttributes.h>
#include <carob/Archiving/Coder.h>
#include <carob/Archiving/Graph.h>
#include <carob/Archiving/PropertyList.h>

#include <functional>
#include <memory>

namespace carob {

/// How an archive is written.
struct ArchiveOptions {
    PropertyListFormat format = PropertyListFormat::binary; ///< Binary or XML.

    /// The names to write for classes, instead of their archive names.
    std::vector<std::pair<Class, std::string>> classNames = {};

    /// Called with the error that archiving would otherwise throw when unknown fields cannot be matched to
    /// the elements of a collection. That collection is then written without its unknown fields.
    std::function<void(const Error&)> onUnmatchedUnknownFields = {};
};

/// Writes an archive with any top-level keys, as `NSKeyedArchiver` does. The same graph gives the same bytes.
/// Ownership: it retains the objects that it has written, and writes each one only once.
/// Errors: after any error, every call throws invalidState, so a partial archive is never returned.
/// Threads: one thread at a time, and no other thread may change the objects during a call.
class CAROB_EXPORT KeyedArchiver final : public Coder {
public:
    explicit KeyedArchiver(const ArchiveOptions& options = {});
    ~KeyedArchiver() override;

    using Coder::encode;

    /// Writes the root of `graph` under `key`, with the unknown fields that the graph preserves for it.
    template <class T> void encode(std::string_view key, const Graph<T>& graph) {
        encodeTopLevel(key, typeOf<T>(), &graph.root(), graph.state_.preservedRecord);
    }

    /// \cond
    // These implement archive(), which also writes back the other top-level keys.
    template <class T> void encodeArchiveRoot(const T& value) {
        const auto& typed = detail::toEncodable(value);
        encodeArchiveRoot(detail::getCheckedType<std::remove_cvref_t<decltype(typed)>>(), &typed, {});
    }
    template <class T> void encodeArchiveRoot(const Graph<T>& graph) {
        encodeArchiveRoot(typeOf<T>(), &graph.root(), graph.state_.preservedRecord);
    }
    /// \endcond

    void encodeBytes(std::string_view key, const Data& bytes) override;

    /// Returns the archive. Nothing can be encoded afterwards.
    [[nodiscard]] Data finish();

private:
    friend class detail::ValueArchiver;

    void encodeValue(OptionalKey key, const Type& type, const void* value) override;
    void encodeTopLevel(OptionalKey key, const Type& type, const void* value, const Id& graphRecord);
    void encodeArchiveRoot(const Type& type, const void* value, const Id& graphRecord);

    struct State;
    std::unique_ptr<State> state_;
};

/// Returns a keyed archive whose `root` is `value`: an object, a value of any property type, or a Graph of
/// either. If `value` was read as the root of an archive, the other top-level keys are written back too.
/// Errors: unsupported, with the key path, for a value that cannot be archived or unmatched unknown fields.
template <class T> [[nodiscard]] Data archive(const T& value, const ArchiveOptions& options = {}) {
    KeyedArchiver archiver(options);
    if constexpr (std::is_arithmetic_v<T>)
        archiver.encodeObject("root", Id(value));
    else
        archiver.encodeArchiveRoot(value);
    return archiver.finish();
}

/// Returns a keyed archive of `value` in `format`, which is binary or XML.
template <class T> [[nodiscard]] Data archive(const T& value, PropertyListFormat format) {
    return archive(value, ArchiveOptions{.format = format});
}

} // namespace carob
