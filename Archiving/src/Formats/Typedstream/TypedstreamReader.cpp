/// \file
/// A typedstream is a sequence of groups, each of which is a type encoding and the values that it describes.
/// An object is its class and further groups. Objects, classes and C strings are numbered in one table, and
/// shared strings in another; each is written in full once and by number afterwards.

#include "TypedstreamFormat.h"

#include "Support/LimitChecks.h"
#include "TypedstreamRecords.h"
#include "TypedstreamTypes.h"

#include <deque>
#include <format>
#include <variant>

namespace carob::detail {
namespace {

class TypedstreamReader {
public:
    TypedstreamReader(std::string_view file, const TranslationLimits& limits)
        : input_(file, ReadOnlyFormat::typedstream, file[2] == 't' ? std::endian::big : std::endian::little),
          writer_(input_, limits), archive_(writer_), records_(writer_, archive_),
          paddingOffset_(file.find_last_not_of('\0') + 1) {}

    Data translateFile() {
        if (const unsigned version = input_.readByte(); version != 4)
            input_.throwSyntaxError(0, std::format("the streamer version is {}; expected 4", version));
        input_.readBytes(input_.readByte()); // The signature, which indicates the byte order.
        readInteger(readTag());              // The version of the writer's system.

        frames_.emplace_back();
        while (frames_.size() > 1 || frames_[0].nextType != frames_[0].endType || !isAtEnd())
            advanceFrame(frames_.back());

        FieldList top;
        if (values_.size() == 1 && values_[0].isObject())
            writer_.appendField(top, "root", records_.writeValue(values_[0]));
        else
            records_.appendPositionalFields(top, values_);
        return archive_.finishFile(top);
    }

private:
    using Kind = TypedstreamValue::Kind;
    using RecordIndex = TranslatedArchive::RecordIndex;

    // A byte below `firstNumber` is a tag, and any other byte is a small integer.
    static constexpr int int16Tag = -127, int32Tag = -126, realTag = -125, literalTag = -124, nilTag = -123,
                         endTag = -122, int64Tag = -121, firstNumber = -110;

    /// More members than a struct that NSValue has a keyed layout for.
    static constexpr std::size_t maxStructMemberCount = 5;

    struct SharedString {
        std::string_view bytes;
        std::optional<std::vector<TypedstreamType>> types = {}; ///< Cached at the first use as an encoding.
    };

    /// The top level, an object, a struct or an array, with the types that remain to be read in it.
    struct Frame {
        const std::vector<TypedstreamType>* types = nullptr;
        std::size_t firstType = 0;
        std::size_t nextType = 0;
        std::size_t endType = 0;
        std::size_t repeatCount = 0; ///< How many more times an array reads its types.
        std::size_t firstValue = 0;
        bool isAggregate = false;
        TypedstreamClass* cls = nullptr;
        RecordIndex recordIndex = 0;
    };

    /// Zero bytes may pad the stream, unless a zero would be a valid reference to an encoding.
    [[nodiscard]] bool isAtEnd() const noexcept {
        return !values_.empty() && (input_.getRemainingSize() == 0 || (input_.getOffset() >= paddingOffset_ &&
                                                                       strings_.size() <= -firstNumber));
    }

    void advanceFrame(Frame& frame) {
        if (frame.nextType != frame.endType) {
            const std::size_t index = frame.nextType;
            frame.nextType = (*frame.types)[index].endIndex;
            readValue(*frame.types, index);
        } else if (frame.repeatCount != 0) {
            --frame.repeatCount;
            frame.nextType = frame.firstType;
        } else if (frame.isAggregate) {
            closeAggregate();
        } else if (const int tag = readTag(); tag == endTag && frame.cls) {
            closeObject();
        } else {
            const std::size_t offset = tagOffset_;
            SharedString& encoding = readRequiredString(tag, "a type encoding");
            if (!encoding.types)
                encoding.types = parseTypedstreamTypes(encoding.bytes, input_, offset);
            frame.types = &*encoding.types;
            frame.nextType = 0;
            frame.endType = frame.types->size();
        }
    }

    void readValue(const std::vector<TypedstreamType>& types, std::size_t index) {
        switch (const char code = types[index].code) {
        case 'B': return addValue({Kind::boolean, input_.readByte() != 0});
        case 'c': return addSignedValue(input_.readSignedInteger(1));
        case 'C': return addValue({Kind::unsignedInteger, input_.readByte()});
        case 's':
        case 'i':
        case 'l':
        case 'q': return addSignedValue(readInteger(readTag()));
        case 'S': return addUnsignedValue<std::uint16_t>();
        case 'I':
        case 'L': return addUnsignedValue<std::uint32_t>();
        case 'Q': return addUnsignedValue<std::uint64_t>();
        case 'f':
        case 'd': return readReal(code == 'f');
        case '@': return readObject();
        case '[':
        case '{': return openAggregate(types, index);
        default:
            const std::optional<std::string_view> text = readText(code);
            addValue(text ? TypedstreamValue{.kind = Kind::text, .bytes = *text}
                          : TypedstreamValue{Kind::object});
        }
    }

    void addValue(const TypedstreamValue& value) {
        writer_.addExpandedBytes(expandedValueSize);
        values_.push_back(value);
        if (frames_.back().isAggregate && value.kind != Kind::aggregate &&
            structMembers_.size() < maxStructMemberCount)
            structMembers_.push_back(value);
    }

    void addSignedValue(std::int64_t value) { addValue({Kind::integer, static_cast<std::uint64_t>(value)}); }

    /// The writer stores an unsigned integer as the signed integer with the same bits.
    template <class T> void addUnsignedValue() {
        const std::int64_t value = readInteger(readTag());
        addValue(
            {Kind::unsignedInteger, value < 0 ? static_cast<T>(value) : static_cast<std::uint64_t>(value)});
    }

    void readReal(bool isFloat) {
        const int tag = readTag();
        const double value = tag != realTag ? static_cast<double>(readInteger(tag))
                             : isFloat      ? input_.readFloat()
                                            : input_.readDouble();
        addValue({.kind = isFloat ? Kind::real32 : Kind::real, .real = value});
    }

    /// Reads a value of a type that is displayed as a string. Returns nothing for nil.
    std::optional<std::string_view> readText(char code) {
        const int tag = readTag();
        if (tag == nilTag)
            return std::nullopt;
        if (code == '+')
            return readSizedBytes(tag);
        if (code == '#')
            return readClass(tag).name;
        if (code != '*')
            return readRequiredString(tag, "a string").bytes;
        if (tag != literalTag)
            return readReference<std::string_view>(tag, "a C string");
        const std::string_view text = readRequiredString(readTag(), "a C string").bytes;
        references_.emplace_back(text);
        return text;
    }

    void openAggregate(const std::vector<TypedstreamType>& types, std::size_t index) {
        const TypedstreamType& type = types[index];
        if (type.code == '[' && type.endIndex == index + 2 &&
            (types[index + 1].code == 'c' || types[index + 1].code == 'C'))
            return addValue({.kind = Kind::bytes, .bytes = input_.readBytes(type.repeatCount)});
        if (type.code == '[')
            input_.checkCount(type.repeatCount, 1, "array element");
        pushFrame({.types = &types,
                   .firstType = index + 1,
                   .nextType = type.endIndex,
                   .endType = type.endIndex,
                   .repeatCount = type.endIndex == index + 1 ? 0 : type.repeatCount,
                   .isAggregate = true});
    }

    void closeAggregate() {
        std::vector<ValueIndex> elements;
        for (const TypedstreamValue& value : getFrameValues())
            elements.push_back(records_.writeValue(value));
        popFrame({Kind::aggregate, writer_.addArray(elements)});
    }

    void readObject() {
        const int tag = readTag();
        if (tag != literalTag)
            return addValue({Kind::object, tag == nilTag ? 0 : readReference<RecordIndex>(tag, "an object")});
        // An object is numbered before its class, and its own values may refer to it.
        const RecordIndex recordIndex = archive_.reserveRecord();
        references_.emplace_back(recordIndex);
        pushFrame({.cls = &readClass(readTag()), .recordIndex = recordIndex});
        structMembers_.clear();
    }

    void closeObject() {
        const Frame& frame = frames_.back();
        archive_.setRecord(frame.recordIndex,
                           records_.writeObject(*frame.cls, getFrameValues(), structMembers_));
        structMembers_.clear();
        popFrame({Kind::object, frame.recordIndex});
    }

    void pushFrame(Frame frame) {
        writer_.checkDepth(frames_.size());
        frame.firstValue = values_.size();
        frames_.push_back(frame);
    }

    /// Replaces the innermost frame and its values with `result`.
    void popFrame(TypedstreamValue result) {
        values_.erase(values_.begin() + static_cast<std::ptrdiff_t>(frames_.back().firstValue),
                      values_.end());
        frames_.pop_back();
        addValue(result);
    }

    [[nodiscard]] TypedstreamRecords::Values getFrameValues() const {
        return std::span(values_).subspan(frames_.back().firstValue);
    }

    /// Reads a class and those of its superclasses that the stream has not defined yet.
    TypedstreamClass& readClass(int tag) {
        if (tag != literalTag)
            return *readReference<TypedstreamClass*>(tag, "a class");
        const std::size_t firstIndex = classes_.size();
        for (; tag == literalTag; tag = readTag()) {
            const std::string_view name = readRequiredString(readTag(), "a class name").bytes;
            if (name.empty())
                input_.throwSyntaxError(tagOffset_, "a class name is empty");
            classes_.push_back({name, readInteger(readTag())});
        }
        // The classes are numbered only afterwards, so that none can be its own superclass.
        TypedstreamClass* superclass =
            tag == nilTag ? nullptr : readReference<TypedstreamClass*>(tag, "a superclass");
        for (std::size_t i = firstIndex; i < classes_.size(); ++i)
            references_.emplace_back(&classes_[i]);
        for (std::size_t i = classes_.size(); i-- > firstIndex; superclass = &classes_[i]) {
            classes_[i].superclass = superclass;
            classes_[i].isAttributedString =
                classes_[i].name == "NSAttributedString" || (superclass && superclass->isAttributedString);
        }
        return classes_[firstIndex];
    }

    SharedString& readRequiredString(int tag, std::string_view expected) {
        if (tag == literalTag)
            return strings_.emplace_back(readSizedBytes(readTag()));
        return strings_[readTableIndex(tag, strings_.size(), expected)];
    }

    std::string_view readSizedBytes(int tag) {
        // A size is never negative, so a writer that treats it as unsigned is also understood.
        const std::int64_t size = readInteger(tag);
        return input_.readBytes(tag >= firstNumber ? static_cast<std::uint8_t>(size)
                                : tag == int16Tag  ? static_cast<std::uint16_t>(size)
                                                   : static_cast<std::size_t>(size));
    }

    template <class T> T readReference(int tag, std::string_view expected) {
        const std::size_t index = readTableIndex(tag, references_.size(), expected);
        const T* target = std::get_if<T>(&references_[index]);
        if (!target)
            input_.throwSyntaxError(tagOffset_, std::format("reference {} is not {}", index, expected));
        return *target;
    }

    std::size_t readTableIndex(int tag, std::size_t tableSize, std::string_view expected) {
        const std::size_t index = static_cast<std::size_t>(readInteger(tag, expected)) + -firstNumber;
        if (index >= tableSize)
            input_.throwSyntaxError(tagOffset_,
                                    std::format("reference {} to {} is out of range (table size {})",
                                                static_cast<std::int64_t>(index), expected, tableSize));
        return index;
    }

    int readTag() {
        tagOffset_ = input_.getOffset();
        return static_cast<int>(input_.readSignedInteger(1));
    }

    std::int64_t readInteger(int tag, std::string_view expected = "an integer") {
        if (tag >= firstNumber)
            return tag;
        if (tag != int16Tag && tag != int32Tag && tag != int64Tag)
            input_.throwSyntaxError(tagOffset_, std::format("expected {}, found the tag 0x{:02x}", expected,
                                                            static_cast<std::uint8_t>(tag)));
        return input_.readSignedInteger(tag == int16Tag ? 2 : tag == int32Tag ? 4 : 8);
    }

    ByteReader input_;
    TranslationWriter writer_;
    TranslatedArchive archive_;
    TypedstreamRecords records_;
    std::size_t paddingOffset_; ///< Every byte from this offset on is zero.
    std::size_t tagOffset_ = 0; ///< The offset of the tag that was read last.
    std::deque<SharedString> strings_;
    std::deque<TypedstreamClass> classes_;
    std::vector<std::variant<RecordIndex, TypedstreamClass*, std::string_view>> references_;
    std::vector<Frame> frames_;
    std::vector<TypedstreamValue> values_;        ///< The values of every open frame.
    std::vector<TypedstreamValue> structMembers_; ///< The first scalars in the innermost object's aggregates.
};

} // namespace

bool hasTypedstreamHeader(std::string_view file) noexcept {
    if (!file.starts_with('\3') && !file.starts_with('\4'))
        return false;
    return file.substr(1).starts_with("\vstreamtyped") || file.substr(1).starts_with("\vtypedstream");
}

Data translateTypedstream(std::string_view file, const TranslationLimits& limits) {
    return TypedstreamReader(file, limits).translateFile();
}

} // namespace carob::detail
