#pragma once

/// \file
/// The operations on files and on trees of mutable containers that plutil and PlistBuddy share. Their paths
/// select exactly one key for each component, so they cannot use key paths, in which a key may span
/// components.

#include <carob/Archiving/PropertyList.h>
#include <carob/Foundation/Data.h>

#include <optional>
#include <string_view>
#include <vector>

namespace command {

/// Parses `bytes`, the contents of `path`, into mutable containers. Unless `acceptsJSON` is true, JSON that
/// is not also an OpenStep property list is an error. For a signed profile, it prints that the signature is
/// not verified. Errors: those of readPropertyList().
[[nodiscard]] carob::PropertyListContents readValueTree(const std::string& path, const carob::Data& bytes,
                                                        bool acceptsJSON);

/// Returns `root` as XML with sorted keys, as Apple's tools write it.
[[nodiscard]] carob::Data writeSortedXML(const carob::Id& root);

/// Returns the XML or binary file `original` with its value replaced by `root`. XML that Apple's tools wrote
/// keeps its keys sorted, and any other XML keeps its comments and layout.
[[nodiscard]] carob::Data replaceFileValue(const carob::Data& original, const carob::Id& root);

/// Splits `path` at each `separator` that no backslash precedes, and removes those backslashes.
[[nodiscard]] std::vector<std::string> splitEscapedPath(std::string_view path, char separator);

/// Returns nothing unless all of `text` is a decimal integer.
[[nodiscard]] std::optional<std::int64_t> parseElementIndex(std::string_view text);

/// Returns the value for `key` in a dictionary, or the element at that index in an array, or else nil.
[[nodiscard]] carob::Id findMember(const carob::Id& container, std::string_view key);

/// Removes the member that findMember() finds.
void removeMember(const carob::Id& container, std::string_view key);

/// Returns the number of elements of a mutable array.
[[nodiscard]] std::size_t countElements(const carob::Id& array);

/// Returns `text` with its ASCII letters in lower case.
[[nodiscard]] std::string toLowercaseASCII(std::string_view text);

} // namespace command
