/// \file
/// A bookmark is a linked list of tables, each of which maps keys to items. An item is a size, a type and its
/// content, and a container's content is the offsets of other items. Offsets start at the end of the header.

#include "BookmarkFormat.h"

#include <carob/Foundation/UUID.h>

#include <algorithm>
#include <array>
#include <format>
#include <unordered_map>
#include <unordered_set>

namespace carob::detail {
namespace {

constexpr std::uint32_t bookmarkPathKey = 0x1004;

std::string getBookmarkFieldName(std::uint32_t key) {
    static constexpr std::pair<std::uint32_t, std::string_view> names[] = {
        {0x1003, "url"},
        {bookmarkPathKey, "pathComponents"},
        {0x1005, "fileIDPath"},
        {0x1010, "resourceProperties"},
        {0x1020, "fileName"},
        {0x1030, "fileID"},
        {0x1040, "creationDate"},
        {0x2000, "volumeTablePath"},
        {0x2002, "volumePath"},
        {0x2005, "volumeURL"},
        {0x2010, "volumeName"},
        {0x2011, "volumeUUID"},
        {0x2012, "volumeCapacity"},
        {0x2013, "volumeCreationDate"},
        {0x2020, "volumeProperties"},
        {0x2030, "volumeIsRoot"},
        {0x2040, "volumeImageTableID"},
        {0x2050, "volumeMountURL"},
        {0xC001, "homeDirectoryIndex"},
        {0xC011, "userName"},
        {0xC012, "userID"},
        {0xD001, "isFileReference"},
        {0xD010, "creationOptions"},
        {0xE003, "urlLengths"},
        {0xF017, "displayName"},
        {0xF020, "iconData"},
        {0xF021, "iconReference"},
        {0xF022, "typeBinding"},
        {0xF030, "bookmarkCreationTime"},
        {0xF080, "sandboxReadWriteExtension"},
        {0xF081, "sandboxReadOnlyExtension"},
        {0xFE00, "aliasData"},
    };
    for (const auto& [candidate, name] : names)
        if (candidate == key)
            return std::string(name);
    return std::format("0x{:04x}", key);
}

class BookmarkReader {
public:
    BookmarkReader(std::string_view file, const TranslationLimits& limits)
        : file_(file), input_(file, ReadOnlyFormat::bookmark, std::endian::little), writer_(input_, limits) {}

    Data translateFile() {
        writer_.checkDepth(1);
        NamedRecord record(writer_);
        record.addField("recordType", writer_.addText("bookmark"));
        readHeader(record);

        std::vector<ValueIndex> otherTables;
        std::unordered_set<std::size_t> visitedOffsets;
        Link link = readLink();
        do {
            if (!visitedOffsets.insert(link.target).second)
                input_.throwSyntaxError(link.fieldOffset, "the list of tables contains a cycle");
            if (visitedOffsets.size() == 1) {
                link = readTable(link, record, true);
            } else {
                NamedRecord table(writer_);
                link = readTable(link, table, false);
                otherTables.push_back(writer_.addDictionary(table.getFields()));
            }
        } while (link.target != headerSize_);
        if (!otherTables.empty())
            record.addField("otherTables", writer_.addArray(otherTables));
        return writer_.finishFile(writer_.addDictionary(record.getFields()));
    }

private:
    enum ItemType : std::uint16_t {
        stringType = 0x101,
        dataType = 0x201,
        numberType = 0x300, ///< The low byte is a CFNumberType.
        dateType = 0x400,
        falseType = 0x500,
        trueType = 0x501,
        arrayType = 0x601,
        dictionaryType = 0x701,
        uuidType = 0x801,
        urlType = 0x901,
        relativeURLType = 0x902,
    };

    /// An offset in the file, with the offset of the field that it was read from.
    struct Link {
        std::size_t fieldOffset;
        std::size_t target;
    };

    struct Item {
        std::size_t offset;
        std::uint32_t type;
        std::string_view content;

        [[nodiscard]] bool isContainer() const noexcept {
            return type == arrayType || type == dictionaryType || type == relativeURLType;
        }
    };

    /// An item that has been written. Later references share it.
    struct WrittenItem {
        ValueIndex value = 0;
        std::size_t expandedSize = 0;
        std::size_t height = 0;
    };

    struct OpenContainer {
        Item item;
        std::size_t initialExpandedSize;
        std::size_t height = 1;
        std::vector<ValueIndex> members = {};
    };

    void readHeader(NamedRecord& record) {
        const bool isAliasFile = file_.substr(8, 4) == "mark";
        const std::size_t headerSizeOffset = isAliasFile ? 16 : 12;
        const std::size_t sizeOffset = isAliasFile ? 24 : 4;
        const std::size_t versionOffset = isAliasFile ? 28 : 8;
        const std::size_t fixedSize = isAliasFile ? 32 : 16;
        input_.readBytes(fixedSize);
        const auto readField = [&](std::size_t offset) -> std::size_t {
            input_.seekTo(offset, offset);
            return input_.readInteger<std::uint32_t>();
        };
        headerSize_ = readField(headerSizeOffset);
        if (headerSize_ < fixedSize)
            input_.throwSyntaxError(
                headerSizeOffset,
                std::format("the header size is {}; expected at least {}", headerSize_, fixedSize));
        const std::size_t size = readField(sizeOffset) + (isAliasFile ? headerSize_ : 0);
        record.addField("version", writer_.addUnsignedInteger(readField(versionOffset)));
        input_.seekTo(headerSize_, headerSizeOffset);
        input_.truncateTo(size, sizeOffset);

        // The header of a security-scoped bookmark ends with an authentication code.
        if (const std::string_view bytes = file_.substr(fixedSize, headerSize_ - fixedSize);
            bytes.find_first_not_of('\0') != std::string_view::npos)
            record.addField("headerData", writer_.addData(bytes));
        if (size != file_.size())
            record.addField("trailingData", writer_.addData(file_.substr(size)));
    }

    /// Adds the entries of a table to `record`, and returns the link to the next table.
    Link readTable(Link link, NamedRecord& record, bool isFirst) {
        constexpr std::uint32_t tableMagic = 0xFFFF'FFFE;
        constexpr std::uint32_t namedKeyFlag = 0x8000'0000;
        constexpr std::size_t entrySize = 12;
        input_.seekTo(link.target, link.fieldOffset);
        input_.readInteger<std::uint32_t>(); // The size, which some writers compute differently.
        if (const auto magic = input_.readInteger<std::uint32_t>(); magic != tableMagic)
            input_.throwSyntaxError(
                link.target + 4,
                std::format("the table signature is {:#x}; expected {:#x}", magic, tableMagic));
        if (const auto identifier = input_.readInteger<std::uint32_t>(); !isFirst || identifier != 1)
            record.addField("tableID", writer_.addInteger(identifier));
        const Link nextTable = readLink();
        const std::size_t count = input_.readInteger<std::uint32_t>();
        input_.checkCount(count, entrySize, "table entry");

        const std::size_t depth = isFirst ? 1 : 3;
        writer_.checkDepth(depth);
        for (std::size_t i = 0, firstOffset = input_.getOffset(); i < count; ++i) {
            const std::size_t offset = firstOffset + i * entrySize;
            input_.seekTo(offset, offset);
            const auto key = input_.readInteger<std::uint32_t>();
            const Link valueLink = readLink();
            if (key == bookmarkPathKey)
                addPath(record, readItem(valueLink));
            const std::string name = (key & namedKeyFlag) == 0
                                         ? getBookmarkFieldName(key)
                                         : readKeyName({offset, headerSize_ + (key & ~namedKeyFlag)});
            record.addField(name, writeItem(valueLink, depth));
        }
        return nextTable;
    }

    std::string readKeyName(Link link) {
        const Item item = readItem(link);
        if (item.type != stringType)
            input_.throwSyntaxError(item.offset,
                                    std::format("a key has type {:#x}; expected a string", item.type));
        return decodeMacText(item.content);
    }

    /// Adds the field `path` if `components` is an array of strings.
    void addPath(NamedRecord& record, const Item& components) {
        if (components.type != arrayType)
            return;
        std::string path;
        for (std::size_t i = 0; i < components.content.size() / 4; ++i) {
            const Item component = readItem(readMemberLink(components, i));
            if (component.type != stringType)
                return;
            writer_.addExpandedBytes(component.content.size() + 1);
            path.append("/").append(component.content);
        }
        record.addField("path", writer_.addText(path.empty() ? "/" : path));
    }

    Link readLink() { return {input_.getOffset(), headerSize_ + input_.readInteger<std::uint32_t>()}; }

    Link readMemberLink(const Item& container, std::size_t index) {
        input_.seekTo(container.offset + 8 + 4 * index, container.offset);
        return readLink();
    }

    Item readItem(Link link) {
        input_.seekTo(link.target, link.fieldOffset);
        const auto size = input_.readInteger<std::uint32_t>();
        const Item item{link.target, input_.readInteger<std::uint32_t>(), input_.readBytes(size)};
        const std::size_t memberSize = item.type == arrayType ? 4 : 8;
        if (item.isContainer() && size % memberSize != 0)
            input_.throwSyntaxError(
                item.offset,
                std::format("a container has size {}; expected a multiple of {}", size, memberSize));
        return item;
    }

    /// Writes the item at `link`, which `depth` containers enclose.
    ValueIndex writeItem(Link link, std::size_t depth) {
        std::vector<OpenContainer> containers;
        for (;;) {
            std::optional<WrittenItem> written = writeOrOpenItem(link, containers, depth);
            while (!containers.empty()) {
                OpenContainer& container = containers.back();
                if (written) {
                    container.members.push_back(written->value);
                    container.height = std::max(container.height, written->height + 1);
                }
                if (container.members.size() != container.item.content.size() / 4)
                    break;
                const ValueIndex value = writeContainer(container);
                written = writtenItems_[container.item.offset] = WrittenItem{
                    value, writer_.getExpandedSize() - container.initialExpandedSize, container.height};
                containers.pop_back();
            }
            if (containers.empty())
                return written.value().value;
            link = readMemberLink(containers.back().item, containers.back().members.size());
        }
    }

    /// Returns nothing if it appended a container to `containers`.
    std::optional<WrittenItem> writeOrOpenItem(Link link, std::vector<OpenContainer>& containers,
                                               std::size_t depth) {
        const Item item = readItem(link);
        const auto [entry, isFirstUse] = writtenItems_.try_emplace(item.offset);
        std::optional<WrittenItem>& written = entry->second;
        const std::size_t initialSize = writer_.getExpandedSize();
        if (!isFirstUse) {
            if (!written)
                input_.throwSyntaxError(
                    link.fieldOffset, std::format("the container at offset {} contains itself", item.offset));
            writer_.addExpandedBytes(written->expandedSize);
        } else if (item.isContainer()) {
            containers.push_back({item, initialSize});
        } else if (const std::optional<ValueIndex> scalar = writeScalar(item)) {
            written = {*scalar, writer_.getExpandedSize() - initialSize, 0};
        } else {
            FieldList fields;
            writer_.appendField(fields, "type", writer_.addInteger(item.type));
            writer_.appendField(fields, "data", writer_.addData(item.content));
            written = {writer_.addDictionary(fields), writer_.getExpandedSize() - initialSize, 1};
        }
        writer_.checkDepth(depth + containers.size() + (written ? written->height : 0));
        return written;
    }

    ValueIndex writeContainer(const OpenContainer& container) {
        const std::vector<ValueIndex>& members = container.members;
        NamedRecord record(writer_);
        if (container.item.type == relativeURLType && members.size() == 2) {
            record.addField("base", members[0]);
            record.addField("relative", members[1]);
        } else if (container.item.type == dictionaryType) {
            for (std::size_t i = 0; i < members.size(); i += 2) {
                const Item key = readItem(readMemberLink(container.item, i));
                if (key.type != stringType)
                    return writer_.addArray(members);
                record.addField(decodeMacText(key.content), members[i + 1]);
            }
        } else {
            return writer_.addArray(members);
        }
        return writer_.addDictionary(record.getFields());
    }

    /// Returns nothing for an unknown type, or a size that the type does not have.
    std::optional<ValueIndex> writeScalar(const Item& item) {
        const std::size_t size = item.content.size();
        ByteReader content(item.content, ReadOnlyFormat::bookmark,
                           item.type == dateType ? std::endian::big : std::endian::little);
        if (item.type == stringType || item.type == urlType)
            return writer_.addText(item.content);
        if (item.type == dataType)
            return writer_.addData(item.content);
        if ((item.type == falseType || item.type == trueType) && size == 0)
            return writer_.addBoolean(item.type == trueType);
        if (item.type == dateType && size == 8)
            return writer_.addDate(content.readDouble());
        if (UUID::Bytes bytes; item.type == uuidType && size == bytes.size()) {
            std::ranges::copy(item.content, bytes.begin());
            return writer_.addText(UUID(bytes).description());
        }
        const std::uint32_t numberKind = item.type - numberType;
        if (numberKind == 0 || numberKind > 16 || !std::has_single_bit(size) || size > 8)
            return std::nullopt;
        if (!std::ranges::contains(std::array{5U, 6U, 12U, 13U, 16U}, numberKind))
            return writer_.addInteger(content.readSignedInteger(size));
        if (size < 4)
            return std::nullopt;
        return size == 4 ? writer_.addReal32(content.readFloat()) : writer_.addReal(content.readDouble());
    }

    std::string_view file_;
    ByteReader input_;
    TranslationWriter writer_;
    std::size_t headerSize_ = 0;
    std::unordered_map<std::size_t, std::optional<WrittenItem>> writtenItems_; ///< Empty while it is open.
};

} // namespace

// The zero bytes of the header's fields distinguish it from text that starts with the same word.
bool hasBookmarkHeader(std::string_view file) noexcept {
    return (file.starts_with("book") || file.starts_with("alis")) && file.size() >= 16 &&
           file.substr(13, 3).find_first_not_of('\0') == std::string_view::npos;
}

Data translateBookmark(std::string_view file, const TranslationLimits& limits) {
    return BookmarkReader(file, limits).translateFile();
}

} // namespace carob::detail
