#pragma once

/// \file
/// Bytes, their text forms, and whole files.

#include <carob/Foundation/Range.h>
#include <carob/Foundation/detail/ASCII.h>
#include <carob/Foundation/detail/Immediate.h>

#include <compare>
#include <filesystem>
#include <iosfwd>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace carob {

namespace detail {

constexpr std::size_t base64Size(std::size_t byteCount) noexcept {
    return (byteCount + 2) / 3 * 4;
}

/// Writes `base64Size(bytes.size())` characters, and returns their end.
CAROB_EXPORT char* writeBase64(char* text, std::string_view bytes) noexcept;

/// Appends base64, padded, on one line.
CAROB_EXPORT void appendBase64(std::string& text, std::string_view bytes);

/// Appends the decoded bytes, skipping white space; padding is optional.
/// Errors: syntax, with the offset in `text`.
CAROB_EXPORT void appendFromBase64(std::string& bytes, std::string_view text);

} // namespace detail

/// Options for Data::writeFile().
struct FileWriteOptions {
    /// If the file does not exist yet, it gets the permissions of the file at this path. If those cannot be
    /// read or assigned, only its owner can access it. By default, the umask applies.
    std::filesystem::path permissionsFrom = {};
};

/// Immutable bytes, as a contiguous range. Threads: safe from any.
class CAROB_EXPORT Data : public detail::ImmutableHandle<detail::emptyDataWord> {
public:
    using ImmutableHandle::ImmutableHandle;
    Data() noexcept = default;

    /// These copy the bytes.
    explicit Data(std::string_view bytes);
    explicit Data(std::span<const std::uint8_t> bytes);
    explicit Data(std::span<const std::byte> bytes);

    /// Copies any range of `bytes`. `std::ranges::to` calls this.
    template <class R>
    Data(std::from_range_t, R&& bytes) : Data(adopt(std::vector<std::uint8_t>(std::from_range, bytes))) {}

    /// Shares the bytes of a Data property, which would otherwise also convert to a span.
    template <detail::AnyProperty P>
        requires std::is_same_v<typename P::Value, Data>
    explicit Data(const P& property) : Data(property()) {}

    /// These take over the buffer without copying it.
    [[nodiscard]] static Data adopt(std::string&& bytes);
    [[nodiscard]] static Data adopt(std::vector<std::uint8_t>&& bytes);

    /// Refers to bytes that `owner` keeps alive and unchanged, such as a mapped file.
    [[nodiscard]] static Data adopt(std::string_view bytes, std::shared_ptr<const void> owner);

    /// White space is skipped. Errors: syntax, with the offset.
    [[nodiscard]] static Data fromBase64(std::string_view text);
    [[nodiscard]] static Data fromHex(std::string_view text);

    /// Reads a whole file, or a pipe to its end.
    /// Errors: io, naming the file and the cause, also if the file is cut short meanwhile.
    [[nodiscard]] static Data readFile(const std::filesystem::path& path);

    /// Replaces the file atomically, and returns once the change is durable. Symbolic links are followed. The
    /// file keeps its owner, group, mode, access control list and extended attributes.
    ///
    /// A file that cannot be replaced by an equivalent one is overwritten in place: a bind mount, a file in a
    /// read-only directory, or one whose owner this user cannot assign. A device, a pipe or an open
    /// descriptor such as `/dev/stdout` is written to as a stream.
    /// Errors: io, naming the file and the cause. The file then has its previous contents.
    void writeFile(const std::filesystem::path& file, const FileWriteOptions& options = {}) const;

    /// The bytes, which last as long as any Data shares them.
    [[nodiscard]] std::string_view view() const noexcept;
    [[nodiscard]] std::span<const std::uint8_t> bytes() const noexcept { return {data(), size()}; }
    [[nodiscard]] const std::uint8_t* data() const noexcept {
        return reinterpret_cast<const std::uint8_t*>(view().data());
    }
    [[nodiscard]] std::size_t size() const noexcept { return view().size(); }
    [[nodiscard]] bool empty() const noexcept { return size() == 0; }
    [[nodiscard]] const std::uint8_t* begin() const noexcept { return data(); }
    [[nodiscard]] const std::uint8_t* end() const noexcept { return data() + size(); }

    /// Errors: outOfRange.
    [[nodiscard]] std::uint8_t operator[](std::size_t index) const;

    /// Shares the bytes, and so keeps all of them alive. Errors: outOfRange.
    [[nodiscard]] Data slice(Range range) const;

    [[nodiscard]] std::string base64() const;

    /// Two lower-case digits for each byte.
    [[nodiscard]] std::string hex() const;

    /// Such as `<0a1b2c>`.
    [[nodiscard]] std::string description() const;
    [[nodiscard]] std::size_t hash() const noexcept;

    friend bool operator==(const Data& a, const Data& b) noexcept { return a.view() == b.view(); }
    friend std::strong_ordering operator<=>(const Data& a, const Data& b) noexcept {
        return a.view() <=> b.view();
    }

    [[nodiscard]] static Class classObject();
    [[nodiscard]] static Data from(const Id& object);
};

namespace detail {

/// Parsers that read ahead need this many bytes after a text, or else must copy it.
inline constexpr std::size_t usefulPadding = 64;

/// As Data::adopt(), for bytes that `padding` more follow, of which the first is zero.
CAROB_EXPORT [[nodiscard]] Data adoptPadded(std::string_view bytes, std::size_t padding,
                                            std::shared_ptr<const void> owner);

/// How many bytes may be read past the end. If there are any, the first is zero.
CAROB_EXPORT [[nodiscard]] std::size_t paddingOf(const Data& data) noexcept;

} // namespace detail

CAROB_EXPORT std::ostream& operator<<(std::ostream& stream, const Data& data);

} // namespace carob

template <> struct std::hash<carob::Data> {
    std::size_t operator()(const carob::Data& data) const noexcept { return data.hash(); }
};
