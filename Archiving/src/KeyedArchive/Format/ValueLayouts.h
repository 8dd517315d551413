#pragma once

/// \file
/// The functions that read and write each Foundation value, for the table in Layouts.cpp.

#include "Layouts.h"

namespace carob::detail::layout {

/// An NSUInteger goes through `encodeInteger:forKey:`, so a large one is stored as a negative number.
std::size_t decodeUnsigned(Coder& coder, std::string_view key);

/// Marks an NSNull that represents an empty Value in a Foundation collection. Other readers ignore the key.
inline constexpr std::string_view emptyValueKey = "carob.emptyValue";

Id readNull(Coder& coder);
Id readString(Coder& coder);
Id readMutableString(Coder& coder);
Id readData(Coder& coder);
Id readNumber(Coder& coder);
Id readDecimal(Coder& coder);
Id readDate(Coder& coder);
Id readURL(Coder& coder);
Id readUUID(Coder& coder);
Id readValue(Coder& coder);
Id readIndexPath(Coder& coder);
Id readIndexSet(Coder& coder);
Id readAttributedString(Coder& coder);

void writeString(const Id& value, RecordWriter& coder);
void writeData(const Id& value, RecordWriter& coder);
void writeDecimal(const Id& value, RecordWriter& coder);
void writeDate(const Id& value, RecordWriter& coder);
void writeURL(const Id& value, RecordWriter& coder);
void writeUUID(const Id& value, RecordWriter& coder);
void writeValue(const Id& value, RecordWriter& coder);
void writeIndexPath(const Id& value, RecordWriter& coder);
void writeIndexSet(const Id& value, RecordWriter& coder);
void writeAttributedString(const Id& value, RecordWriter& coder);

} // namespace carob::detail::layout
