/// \file
/// An alias record has fixed fields, whose layout depends on its version, followed by tagged values.

#include "AliasFormat.h"

#include <carob/Foundation/Unicode.h>

#include <algorithm>
#include <format>

namespace carob::detail {
namespace {

constexpr std::size_t getAliasFixedSize(unsigned version) noexcept {
    return version == 2 ? 150 : 58;
}

class AliasReader {
public:
    AliasReader(std::string_view file, const TranslationLimits& limits)
        : file_(file), input_(file, ReadOnlyFormat::alias, std::endian::big), writer_(input_, limits),
          record_(writer_) {}

    Data translateFile() {
        writer_.checkDepth(1);
        record_.addField("recordType", writer_.addText("alias"));
        addCode("applicationCode", 4);
        const std::size_t size = input_.readInteger<std::uint16_t>();
        const unsigned version = input_.readInteger<std::uint16_t>();
        const std::size_t fixedOffset = input_.getOffset();
        input_.seekTo(std::min(getAliasFixedSize(version), file_.size()), 4);
        input_.truncateTo(size, 4);
        record_.addField("version", writer_.addInteger(version));

        // A tagged value takes precedence over the fixed field with the same name, which is less precise.
        readTaggedValues();
        input_.seekTo(fixedOffset, fixedOffset);
        record_.addField("isDirectory", writer_.addBoolean(input_.readInteger<std::uint16_t>() != 0));
        if (version == 2)
            readVersion2Fields();
        else
            readVersion3Fields();
        addPath();
        if (size != file_.size())
            record_.addField("trailingData", writer_.addData(file_.substr(size)));
        return writer_.finishFile(writer_.addDictionary(record_.getFields()));
    }

private:
    /// The seconds from 1904, when the dates of HFS start, to 2001.
    static constexpr double epochOffset = 3'061'152'000;

    enum Tag : std::uint16_t {
        parentNameTag = 0,
        parentIDsTag = 1,
        hfsPathTag = 2,
        zoneTag = 3,
        serverTag = 4,
        userTag = 5,
        driverTag = 6,
        mountInfoTag = 9,
        dialUpTag = 10,
        fileNameTag = 14,
        volumeNameTag = 15,
        volumeDateTag = 16,
        creationDateTag = 17,
        posixPathTag = 18,
        volumePathTag = 19,
        diskImageTag = 20,
        homePrefixTag = 21,
        endTag = 0xFFFF,
    };

    void readVersion2Fields() {
        addShortName("volumeName", 28);
        addLocalDate("volumeCreationDate");
        addCode("fileSystemType", 2);
        addInteger<std::uint16_t>("diskType");
        addInteger<std::uint32_t>("parentID");
        addShortName("fileName", 64);
        addInteger<std::uint32_t>("fileID");
        addLocalDate("creationDate");
        addCode("typeCode", 4);
        addCode("creatorCode", 4);
        addInteger<std::int16_t>("levelsFromAlias");
        addInteger<std::int16_t>("levelsToTarget");
        addInteger<std::uint32_t>("volumeAttributes");
        addCode("fileSystemID", 2);
        addReservedBytes(10);
    }

    void readVersion3Fields() {
        addPreciseDate("volumeCreationDate", input_);
        addCode("fileSystemType", 4);
        addInteger<std::uint16_t>("diskType");
        addInteger<std::uint32_t>("parentID");
        addInteger<std::uint32_t>("fileID");
        addPreciseDate("creationDate", input_);
        addInteger<std::uint32_t>("volumeAttributes");
        addReservedBytes(14);
    }

    void readTaggedValues() {
        if (input_.getRemainingSize() == 0)
            return;
        for (std::uint16_t tag = 0; (tag = input_.readInteger<std::uint16_t>()) != endTag;) {
            const std::string_view content = input_.readBytes(input_.readInteger<std::uint16_t>());
            input_.readBytes(content.size() % 2);
            if (!addTaggedValue(tag, content))
                record_.addField(std::format("0x{:04x}", tag), writer_.addData(content));
        }
    }

    /// Returns false for an unknown tag, or content that the tag cannot have.
    bool addTaggedValue(std::uint16_t tag, std::string_view content) {
        ByteReader reader(content, ReadOnlyFormat::alias, std::endian::big);
        const auto addText = [&](const std::string& name) {
            std::string text = decodeMacText(content);
            record_.addField(name, writer_.addText(text));
            return text;
        };
        switch (tag) {
        case parentNameTag: addText("parentName"); break;
        case hfsPathTag: hfsPath_ = addText("hfsPath"); break;
        case zoneTag: addText("appleShareZone"); break;
        case serverTag: addText("appleShareServer"); break;
        case userTag: addText("appleShareUser"); break;
        case driverTag: addText("driverName"); break;
        case posixPathTag: relativePath_ = addText("pathInVolume"); break;
        case volumePathTag: volumePath_ = addText("volumePath"); break;
        case mountInfoTag: record_.addField("networkMountInfo", writer_.addData(content)); break;
        case dialUpTag: record_.addField("dialUpInfo", writer_.addData(content)); break;
        case diskImageTag: record_.addField("diskImageAlias", writer_.addData(content)); break;
        case parentIDsTag: {
            if (content.size() % 4 != 0)
                return false;
            writer_.checkDepth(2);
            std::vector<ValueIndex> identifiers;
            while (reader.getRemainingSize() != 0)
                identifiers.push_back(writer_.addInteger(reader.readInteger<std::uint32_t>()));
            record_.addField("ancestorIDs", writer_.addArray(identifiers));
            break;
        }
        case fileNameTag:
        case volumeNameTag: {
            if (content.size() < 2 ||
                reader.readInteger<std::uint16_t>() * std::size_t{2} != content.size() - 2)
                return false;
            std::string name;
            appendFromUTF16(name, content.substr(2), std::endian::big);
            record_.addField(tag == fileNameTag ? "fileName" : "volumeName", writer_.addText(name));
            break;
        }
        case volumeDateTag:
        case creationDateTag:
            if (content.size() != 8)
                return false;
            addPreciseDate(tag == creationDateTag ? "creationDate" : "volumeCreationDate", reader);
            break;
        case homePrefixTag:
            if (content.size() != 2)
                return false;
            record_.addField("homeDirectoryDepth", writer_.addInteger(reader.readInteger<std::int16_t>()));
            break;
        default: return false;
        }
        return true;
    }

    /// A record from before Mac OS X has only an HFS path, which does not determine a POSIX path.
    void addPath() {
        if (!relativePath_) {
            if (hfsPath_)
                record_.addField("path", writer_.addText(*hfsPath_));
            return;
        }
        std::string path = volumePath_;
        if (path.ends_with('/'))
            path.pop_back();
        const std::string_view relative =
            std::string_view(*relativePath_).substr(relativePath_->starts_with('/') ? 1 : 0);
        if (path.empty() || !relative.empty())
            path.append("/").append(relative);
        record_.addField("path", writer_.addText(path));
    }

    template <class T> void addInteger(const std::string& name) {
        record_.addField(name, writer_.addInteger(input_.readInteger<T>()));
    }

    /// Adds a code of `size` characters, unless they are all zero.
    void addCode(const std::string& name, std::size_t size) {
        const std::string_view code = input_.readBytes(size);
        if (const std::size_t length = code.find_last_not_of('\0') + 1; length != 0)
            record_.addField(name, writer_.addText(decodeMacText(code.substr(0, length))));
    }

    void addReservedBytes(std::size_t size) {
        if (const std::string_view bytes = input_.readBytes(size);
            bytes.find_first_not_of('\0') != std::string_view::npos)
            record_.addField("reservedData", writer_.addData(bytes));
    }

    /// Reads a field of `size` bytes that starts with the length of its text.
    void addShortName(const std::string& name, std::size_t size) {
        const std::size_t length = input_.readByte();
        if (length >= size)
            input_.throwSyntaxError(
                input_.getOffset() - 1,
                std::format("the length of {} is {}; expected at most {}", name, length, size - 1));
        const std::string_view text = input_.readBytes(size - 1).substr(0, length);
        if (!record_.hasField(name))
            record_.addField(name, writer_.addText(decodeMacText(text)));
    }

    /// Reads seconds in the time zone of the writer, which the record does not identify.
    void addLocalDate(const std::string& name) {
        if (const auto seconds = input_.readInteger<std::uint32_t>(); seconds != 0)
            record_.addField(record_.hasField(name) ? name + "Local" : name,
                             writer_.addDate(seconds - epochOffset));
    }

    /// Reads a time in UTC, in units of 1/65536 second.
    void addPreciseDate(const std::string& name, ByteReader& reader) {
        if (const auto ticks = reader.readInteger<std::uint64_t>(); ticks != 0)
            record_.addField(name, writer_.addDate(static_cast<double>(ticks) / 65536 - epochOffset));
    }

    std::string_view file_;
    ByteReader input_;
    TranslationWriter writer_;
    NamedRecord record_;
    std::optional<std::string> hfsPath_;
    std::optional<std::string> relativePath_;
    std::string volumePath_;
};

} // namespace

bool hasAliasHeader(std::string_view file) noexcept {
    if (file.size() < 10 || file[6] != 0 || (file[7] != 2 && file[7] != 3) || file[8] != 0 ||
        (file[9] != 0 && file[9] != 1))
        return false;
    const std::size_t size = static_cast<std::uint8_t>(file[4]) * 256U + static_cast<std::uint8_t>(file[5]);
    return size >= getAliasFixedSize(static_cast<unsigned>(file[7]));
}

Data translateAlias(std::string_view file, const TranslationLimits& limits) {
    return AliasReader(file, limits).translateFile();
}

} // namespace carob::detail
