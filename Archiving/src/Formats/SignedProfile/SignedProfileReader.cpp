/// \file
/// Walks the BER elements of a CMS SignedData (RFC 5652). It enters the elements that lead to the content,
/// and those of indefinite length, whose end can only be found from inside.

#include "SignedProfileFormat.h"

#include "Support/LimitChecks.h"

#include <array>
#include <format>

namespace carob::detail {
namespace {

class SignedProfileReader {
public:
    SignedProfileReader(std::string_view file, const TranslationLimits& limits)
        : input_(file, ReadOnlyFormat::signedProfile, std::endian::big), limits_(limits) {}

    Data extractContent() {
        do {
            if (!openElements_.empty() && input_.getOffset() == openElements_.back().endOffset &&
                !openElements_.back().isIndefinite)
                openElements_.pop_back();
            else
                readElement();
        } while (!openElements_.empty());

        const std::size_t endOffset = input_.getOffset();
        if (input_.readBytes(input_.getRemainingSize()).find_first_not_of(std::string_view("\0\r\n", 3)) !=
            std::string_view::npos)
            input_.throwSyntaxError(endOffset, "other data follows the signed data");
        if (content_.empty())
            input_.throwSyntaxError(contentOffset_, "it encloses no content; the signature may be detached");
        return Data::adopt(std::move(content_));
    }

private:
    static constexpr std::uint8_t constructedFlag = 0x20, octetStringTag = 0x04, sequenceTag = 0x30,
                                  explicitTag = 0xA0;

    struct PathStep {
        std::size_t childIndex;
        std::uint8_t tag;
    };

    /// ContentInfo, its content, SignedData, encapContentInfo and eContent, which contains the octet string.
    static constexpr std::array<PathStep, 5> contentPath{
        {{0, sequenceTag}, {1, explicitTag}, {0, sequenceTag}, {2, sequenceTag}, {1, explicitTag}}};

    struct OpenElement {
        std::size_t endOffset; ///< For an indefinite length, the end of the enclosing element.
        bool isIndefinite;
        bool isOnContentPath;
        std::size_t childCount = 0;
    };

    void readElement() {
        const std::size_t offset = input_.getOffset();
        const std::size_t depth = openElements_.size();
        const std::uint8_t tag = readTag();
        const std::optional<std::size_t> length = readLength();
        const std::size_t parentEnd =
            depth == 0 ? input_.getOffset() + input_.getRemainingSize() : openElements_.back().endOffset;
        if (input_.getOffset() > parentEnd || length.value_or(0) > parentEnd - input_.getOffset())
            input_.throwSyntaxError(
                offset,
                std::format("an element of length {} extends past offset {}, where its container ends",
                            length.value_or(0), parentEnd));
        if (tag == 0 && length == 0 && depth != 0 && openElements_.back().isIndefinite)
            return openElements_.pop_back();

        const bool isOnPath = checkContentPath(tag, offset);
        if ((tag & constructedFlag) != 0 && (isOnPath || !length)) {
            if (limits_.baseDepth + depth >= limits_.limits.maxDepth)
                throw makeDepthError(limits_.limits, {.offset = offset});
            openElements_.push_back({length ? input_.getOffset() + *length : parentEnd, !length, isOnPath});
        } else if (!length) {
            input_.throwSyntaxError(offset, "a primitive element has an indefinite length");
        } else if (const std::string_view bytes = input_.readBytes(*length); isOnPath) {
            limits_.expansionLimit.addExpandedBytes(bytes.size(),
                                                    [&] { return ErrorLocation{.offset = offset}; });
            content_ += bytes;
        }
    }

    /// Counts the element at `offset` as a child, and returns whether it leads to the content or is part of
    /// it.
    bool checkContentPath(std::uint8_t tag, std::size_t offset) {
        const std::size_t depth = openElements_.size();
        const std::size_t childIndex = depth == 0 ? 0 : openElements_.back().childCount++;
        if (depth != 0 && !openElements_.back().isOnContentPath)
            return false;
        const bool isContent = depth >= contentPath.size();
        if (!isContent && childIndex != contentPath[depth].childIndex)
            return false;
        // A streaming writer splits the octet string into nested ones.
        const std::uint8_t expectedTag = isContent ? octetStringTag : contentPath[depth].tag;
        if (tag != expectedTag && tag != (expectedTag | constructedFlag))
            input_.throwSyntaxError(offset,
                                    std::format("the tag is 0x{:02x}; expected 0x{:02x}", tag, expectedTag));
        contentOffset_ = offset;
        return true;
    }

    /// Returns the first byte of the identifier, and skips the bytes of a long tag number.
    std::uint8_t readTag() {
        const std::uint8_t tag = input_.readByte();
        for (bool continues = (tag & 0x1FU) == 0x1F; continues;)
            continues = input_.readByte() >= 0x80;
        return tag;
    }

    /// Returns nothing for an indefinite length.
    std::optional<std::size_t> readLength() {
        const std::size_t firstByte = input_.readByte();
        if (firstByte <= 0x80)
            return firstByte == 0x80 ? std::nullopt : std::optional(firstByte);
        if (firstByte - 0x80 > sizeof(std::size_t))
            input_.throwSyntaxError(
                input_.getOffset() - 1,
                std::format("a length has {} bytes; expected at most 8", firstByte - 0x80));
        std::size_t length = 0;
        for (const char byte : input_.readBytes(firstByte - 0x80))
            length = length << 8U | static_cast<std::uint8_t>(byte);
        return length;
    }

    ByteReader input_;
    TranslationLimits limits_;
    std::vector<OpenElement> openElements_;
    std::string content_;
    std::size_t contentOffset_ = 0; ///< The offset of the last element on the path to the content.
};

} // namespace

bool hasSignedProfileHeader(std::string_view file) noexcept {
    constexpr std::string_view signedDataIdentifier = "\x06\x09\x2A\x86\x48\x86\xF7\x0D\x01\x07\x02";
    if (file.size() < 2 || file[0] != 0x30)
        return false;
    const std::size_t lengthByte = static_cast<std::uint8_t>(file[1]);
    const std::size_t headerSize = 2 + (lengthByte > 0x80 ? lengthByte - 0x80 : 0);
    return headerSize < file.size() && file.substr(headerSize).starts_with(signedDataIdentifier);
}

Data extractSignedContent(std::string_view file, const TranslationLimits& limits) {
    return SignedProfileReader(file, limits).extractContent();
}

} // namespace carob::detail
