#pragma once

/// \file
/// Reads, writes and converts property lists. Every function is safe from any thread.

#include <carob/Archiving/Compression.h>
#include <carob/Archiving/Limits.h>
#include <carob/Runtime/Id.h>

#include <filesystem>
#include <string>
#include <string_view>

namespace carob {

class Data;

/// The file formats of a property list.
enum class PropertyListFormat {
    binary,   ///< `bplist00`. Holds every value.
    xml,      ///< No null, sets, or keys other than strings.
    json,     ///< Ordinary JSON; with `taggedJSON`, every value.
    openStep, ///< Strings, data, arrays and dictionaries only, as in `.pbxproj`.
    strings,  ///< An OpenStep dictionary without its braces, as in `Localizable.strings`.
};

/// `binary`, `xml`, `json`, `openstep` or `strings`.
CAROB_EXPORT [[nodiscard]] std::string_view nameOf(PropertyListFormat format) noexcept;

/// Options for readPropertyList().
struct PropertyListReadOptions {
    Limits limits = {};
    bool mutableContainers = false; ///< Creates mutable, unshared arrays, dictionaries and sets.
    bool taggedJSON = false;        ///< Restores the values that writing with `taggedJSON` tagged.

    /// Reads each JSON number that a Number would change as a NumberLiteral. Otherwise only an integer whose
    /// digits a double would change is one, and a real is the nearest double.
    bool exactNumbers = false;
};

/// Options for writePropertyList().
struct PropertyListWriteOptions {
    Limits limits = {};
    Compression compression = Compression::none;
    bool sortKeys = false;   ///< By UTF-16 code unit, as Apple writes XML. Otherwise keys keep their order.
    bool taggedJSON = false; ///< Tags values that ordinary JSON lacks, instead of throwing.
    bool pretty = true;      ///< Indents JSON. Other text formats are always indented.
    bool lossy = false;      ///< Converts a value that the format lacks, instead of throwing.
};

/// Options for convertPropertyList().
struct PropertyListConvertOptions {
    PropertyListWriteOptions writing = {}; ///< Its limits also apply to reading.
    bool readsTaggedJSON = false;          ///< As PropertyListReadOptions::taggedJSON.
};

/// A file's value, format and compression.
struct PropertyListContents {
    Id value;
    PropertyListFormat format = PropertyListFormat::binary;
    Compression compression = Compression::none;
};

/// Returns the bytes of the file at `path`, for any function that parses a property list. It differs from
/// Data::readFile() for an empty file whose name ends in `.strings`, which it returns as the text of an empty
/// dictionary. Any other empty file may have been truncated, so parsing it is an error. Errors: io.
CAROB_EXPORT [[nodiscard]] Data readPropertyListBytes(const std::filesystem::path& path);

/// Parses a property list. Its format and compression are detected from `data`. The result consists of
/// String, Number, Data, Date, Uid, Null, Array, Set and Dictionary, and of NumberLiteral for some JSON
/// numbers.
/// Errors: syntax or invalidEncoding, with line and column or byte offset; unsupported, naming the
/// detected file type; cycle; limitExceeded.
CAROB_EXPORT [[nodiscard]] Id readPropertyList(const Data& data, const PropertyListReadOptions& options = {});

/// Parses `data` as readPropertyList() does, and also returns the detected format and compression.
CAROB_EXPORT [[nodiscard]] PropertyListContents
readPropertyListContents(const Data& data, const PropertyListReadOptions& options = {});

/// Serializes `value` in `format`. The output is deterministic.
/// Errors: unsupported, with the key path of a value that the format cannot represent; cycle; limitExceeded.
CAROB_EXPORT [[nodiscard]] Data writePropertyList(const Id& value,
                                                  PropertyListFormat format = PropertyListFormat::binary,
                                                  const PropertyListWriteOptions& options = {});

/// Converts `data` to `format`. The result and the errors are those of readPropertyList() followed by
/// writePropertyList(), except that JSON to JSON keeps the digits of numbers, and OpenStep to OpenStep keeps
/// the quoting of strings and GNUstep's typed values.
///
/// The conversion streams without creating objects, unless it sorts keys or is from OpenStep to OpenStep, or
/// the file has a set, a duplicate key or a key that is not a string.
CAROB_EXPORT [[nodiscard]] Data convertPropertyList(const Data& data, PropertyListFormat format,
                                                    const PropertyListConvertOptions& options = {});

} // namespace carob
