#pragma once

/// \file
/// Attributes that control how a property or a class is archived.

#include <carob/Runtime/Attribute.h>
#include <carob/Runtime/FixedString.h>
#include <carob/Runtime/Instance.h>

namespace carob {

class Coder;

/// The key of a property, or the name of a class, in archives. By default it is the declared name.
template <FixedString Name> struct ArchiveName {
    static constexpr Attribute attribute{"archiveName", Name.view()};
};

/// A name that the property or the class had in older archives. There may be several.
template <FixedString Name> struct FormerName {
    static constexpr Attribute attribute{"formerName", Name.view()};
};

/// Archives a number as an `NSNumber`, for a peer that calls `decodeObjectForKey:`. Either form is read.
struct ArchiveAsObject {
    static constexpr Attribute attribute{"archiveAsObject"};
};

/// Archives a number, a string or Data in the record itself, for a peer that calls `decodeIntForKey:` or
/// `decodeBytesForKey:`. An empty optional is stored as an absent key.
struct ArchiveInline {
    static constexpr Attribute attribute{"archiveInline"};
};

namespace detail {

struct VersionDetails {
    int version;
    void (*migrate)(Instance& object, Coder& coder, int from);
};

template <class T> void migrateObject(Instance& object, Coder& coder, int from) {
    static_cast<T&>(object).T::migrate(coder, from);
}

} // namespace detail

/// The version of a class's own properties. An archive without a version number has version 0.
///
/// The class has a public `void migrate(Coder& coder, int fromVersion)`, which runs after the properties of
/// an older version are decoded. Keys that it decodes or discards are not written back.
template <int Version> struct ArchiveVersion {
    static_assert(Version > 0, "carob: versions start at 1; an archive without one has version 0");

    template <class T> static constexpr detail::VersionDetails details{Version, &detail::migrateObject<T>};
    template <class T> static constexpr Attribute attributeFor{"archiveVersion", {}, &details<T>};
};

} // namespace carob
