/// \file
/// A NIBArchive has four tables: objects, keys, values and class names. An object is a class and a range of
/// values, and each value has a key.

#include "NIBArchiveFormat.h"

#include "Formats/Translation/TranslatedArchive.h"
#include "Support/LimitChecks.h"

#include <carob/Foundation/Unicode.h>

#include <algorithm>
#include <array>
#include <format>

namespace carob::detail {
namespace {

constexpr std::string_view nibArchiveMagic = "NIBArchive";

class NIBArchiveReader {
public:
    NIBArchiveReader(std::string_view file, const TranslationLimits& limits)
        : input_(file, ReadOnlyFormat::nibArchive, std::endian::little), writer_(input_, limits),
          archive_(writer_) {}

    Data translateFile() {
        input_.readBytes(nibArchiveMagic.size());
        if (const auto version = input_.readInteger<std::uint32_t>(); version != 1)
            input_.throwSyntaxError(nibArchiveMagic.size(),
                                    std::format("the format version is {}; expected 1", version));
        input_.readInteger<std::uint32_t>(); // The coder version does not affect the layout.
        const Table objects = readTableHeader();
        const Table keys = readTableHeader();
        const Table values = readTableHeader();
        const Table classes = readTableHeader();
        if (objects.count == 0)
            input_.throwSyntaxError(objects.headerOffset, "the object count is 0; expected at least 1");
        writer_.checkDepth(1);

        seekToTable(keys, 1, "key");
        for (std::size_t i = 0; i < keys.count; ++i)
            keys_.push_back(decodeMacText(input_.readBytes(readVariableLengthInteger())));
        seekToTable(classes, 3, "class");
        for (std::size_t i = 0; i < classes.count; ++i)
            readClass(classes.count);
        seekToTable(values, 2, "value");
        for (std::size_t i = 0; i < values.count; ++i)
            readValue(objects.count);

        // Object n becomes record n + 1.
        seekToTable(objects, 3, "object");
        for (std::size_t i = 0; i < objects.count; ++i)
            archive_.reserveRecord();
        for (RecordIndex i = 0; i < objects.count; ++i)
            archive_.setRecord(i + 1, readObject());
        FieldList top;
        writer_.appendField(top, "root", writer_.addUid(1));
        return archive_.finishFile(top);
    }

private:
    using RecordIndex = TranslatedArchive::RecordIndex;

    enum class ValueType : std::uint8_t {
        int8,
        int16,
        int32,
        int64,
        no,
        yes,
        real32,
        real,
        data,
        nil,
        object
    };

    /// The key of each value that was encoded without one, such as an element of an array.
    static constexpr std::string_view positionalKeyName = "UINibEncoderEmptyKey";

    struct Table {
        std::size_t headerOffset;
        std::uint32_t count;
        std::uint32_t offset;
    };

    struct ClassEntry {
        std::string name;
        std::vector<std::size_t> fallbackIndexes;
        std::array<RecordIndex, 2> recordIndexes = {}; ///< Keyed and opaque, or 0 until used.
    };

    struct ValueEntry {
        std::string_view key;
        ValueType type;
        std::int64_t integer = 0; ///< For an object or nil, the index of its record.
        double real = 0;
        std::string_view bytes = {};

        [[nodiscard]] bool isText() const noexcept {
            return key == "NS.bytes" && type == ValueType::data &&
                   !findInvalidUTF8(bytes, LoneSurrogates::allow);
        }
    };

    using Values = std::span<const ValueEntry>;

    Table readTableHeader() {
        return {input_.getOffset(), input_.readInteger<std::uint32_t>(), input_.readInteger<std::uint32_t>()};
    }

    void seekToTable(const Table& table, std::size_t minEntrySize, std::string_view entryName) {
        input_.seekTo(table.offset, table.headerOffset + 4);
        input_.checkCount(table.count, minEntrySize, entryName);
    }

    /// Reads groups of seven bits, lowest first. The high bit marks the last byte.
    std::size_t readVariableLengthInteger() {
        constexpr std::size_t maxSize = 5;
        std::size_t value = 0;
        for (std::size_t i = 0; i < maxSize; ++i) {
            const std::size_t byte = input_.readByte();
            value |= (byte & 0x7FU) << (7 * i);
            if (byte >= 0x80)
                return value;
        }
        input_.throwSyntaxError(input_.getOffset() - maxSize,
                                "a variable-length integer has more than 5 bytes");
    }

    /// Reads an index of 32 bits or of variable length, and checks that it is less than `count`.
    std::size_t readIndex(bool isFixedWidth, std::size_t count, std::string_view entryName) {
        const std::size_t offset = input_.getOffset();
        const std::size_t index =
            isFixedWidth ? input_.readInteger<std::uint32_t>() : readVariableLengthInteger();
        if (index >= count)
            input_.throwSyntaxError(offset, std::format("{0} index {1} is out of range ({0} count {2})",
                                                        entryName, index, count));
        return index;
    }

    void readClass(std::size_t classCount) {
        const std::size_t offset = input_.getOffset();
        const std::size_t nameSize = readVariableLengthInteger();
        ClassEntry& cls = classes_.emplace_back();
        for (std::size_t count = readVariableLengthInteger(); count != 0; --count)
            cls.fallbackIndexes.push_back(readIndex(true, classCount, "class"));
        const std::string_view name = input_.readBytes(nameSize);
        cls.name = decodeMacText(name.substr(0, name.find('\0')));
        if (cls.name.empty())
            input_.throwSyntaxError(offset, "a class name is empty");
    }

    void readValue(std::size_t objectCount) {
        ValueEntry value{keys_[readIndex(false, keys_.size(), "key")], ValueType{input_.readByte()}};
        switch (value.type) {
        case ValueType::int8:
        case ValueType::int16:
        case ValueType::int32:
        case ValueType::int64:
            value.integer = input_.readSignedInteger(std::size_t{1} << static_cast<unsigned>(value.type));
            break;
        case ValueType::no:
        case ValueType::yes:
        case ValueType::nil: break;
        case ValueType::real32: value.real = input_.readFloat(); break;
        case ValueType::real: value.real = input_.readDouble(); break;
        case ValueType::data: value.bytes = input_.readBytes(readVariableLengthInteger()); break;
        case ValueType::object:
            value.integer = static_cast<std::int64_t>(readIndex(true, objectCount, "object") + 1);
            break;
        default:
            input_.throwSyntaxError(
                input_.getOffset() - 1,
                std::format("the value type is {}; expected 0 to 10", static_cast<unsigned>(value.type)));
        }
        values_.push_back(value);
    }

    ValueIndex readObject() {
        ClassEntry& cls = classes_[readIndex(false, classes_.size(), "class")];
        const std::size_t offset = input_.getOffset();
        const std::size_t firstIndex = readVariableLengthInteger();
        const std::size_t count = readVariableLengthInteger();
        if (count != 0 && firstIndex + count > values_.size())
            input_.throwSyntaxError(offset, std::format("values {} to {} are out of range (value count {})",
                                                        firstIndex, firstIndex + count - 1, values_.size()));
        // The ranges of several objects may overlap.
        writer_.addExpandedBytes(count * expandedValueSize);
        const Values values = count == 0 ? Values() : std::span(values_).subspan(firstIndex, count);

        if (cls.name == "NSString" && count == 1 && values[0].isText())
            return archive_.writeString(values[0].bytes);
        if (std::optional<FieldList> fields = writeCollectionFields(cls.name, values))
            return archive_.writeObject(getClassRecord(cls, false), std::move(*fields));
        // The root is an NSObject with fields, and an NSValue stores its struct as data instead of text.
        const bool isOpaque = std::ranges::any_of(values, [&](const ValueEntry& value) {
            return cls.name == "NSObject" || value.key == positionalKeyName ||
                   (cls.name == "NSValue" && value.type == ValueType::data);
        });
        return archive_.writeObject(getClassRecord(cls, isOpaque), writeFields(cls.name, values));
    }

    std::optional<FieldList> writeCollectionFields(std::string_view className, Values values) {
        if (values.empty() || values[0].key != "NSInlinedValue")
            return std::nullopt;
        std::vector<RecordIndex> members;
        for (const ValueEntry& value : values.subspan(1)) {
            if (value.key != positionalKeyName || value.type < ValueType::nil)
                return std::nullopt;
            members.push_back(static_cast<RecordIndex>(value.integer));
        }
        return archive_.writeCollectionFields(className, members);
    }

    FieldList writeFields(std::string_view className, Values values) {
        NamedRecord record(writer_);
        std::size_t positionalCount = 0;
        for (const ValueEntry& value : values) {
            const bool isText = className.ends_with("String") && value.isText();
            const std::string name = isText                           ? "NS.string"
                                     : value.key == positionalKeyName ? std::format("${}", positionalCount++)
                                     : value.key.starts_with('$')     ? std::format("${}", value.key)
                                                                      : std::string(value.key);
            record.addField(name, isText ? writer_.addText(value.bytes) : writeValue(value));
        }
        return record.getFields();
    }

    ValueIndex writeValue(const ValueEntry& value) {
        switch (value.type) {
        case ValueType::no:
        case ValueType::yes: return writer_.addBoolean(value.type == ValueType::yes);
        case ValueType::real32: return writer_.addReal32(static_cast<float>(value.real));
        case ValueType::real: return writer_.addReal(value.real);
        case ValueType::data: return writer_.addData(value.bytes);
        case ValueType::nil:
        case ValueType::object: return writer_.addUid(static_cast<RecordIndex>(value.integer));
        default: return writer_.addInteger(value.integer);
        }
    }

    RecordIndex getClassRecord(ClassEntry& cls, bool isOpaque) {
        RecordIndex& index = cls.recordIndexes[isOpaque ? 1 : 0];
        if (index != 0)
            return index;
        FieldList fields;
        std::vector<ValueIndex> hints;
        hints.reserve(cls.fallbackIndexes.size());
        for (const std::size_t fallbackIndex : cls.fallbackIndexes)
            hints.push_back(writer_.addText(classes_[fallbackIndex].name));
        if (!hints.empty())
            writer_.appendField(fields, "$classhints", writer_.addArray(hints));
        // The file does not list superclasses.
        std::vector<std::string> chain{cls.name};
        if (constexpr std::string_view prefix = "NSMutable"; cls.name.starts_with(prefix))
            chain.push_back("NS" + cls.name.substr(prefix.size()));
        if (cls.name != "NSObject")
            chain.emplace_back("NSObject");
        return index = archive_.addClass(chain, isOpaque, std::move(fields));
    }

    ByteReader input_;
    TranslationWriter writer_;
    TranslatedArchive archive_;
    std::vector<std::string> keys_;
    std::vector<ClassEntry> classes_;
    std::vector<ValueEntry> values_;
};

} // namespace

// The zero byte of the version distinguishes the header from text that starts with the same word.
bool hasNIBArchiveHeader(std::string_view file) noexcept {
    return file.starts_with(nibArchiveMagic) && file.substr(nibArchiveMagic.size(), 4).contains('\0');
}

Data translateNIBArchive(std::string_view file, const TranslationLimits& limits) {
    return NIBArchiveReader(file, limits).translateFile();
}

} // namespace carob::detail
