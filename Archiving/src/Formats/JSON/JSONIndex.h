#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

namespace simdjson::internal {
class dom_parser_implementation;
}

namespace carob::detail {

/// The offsets of the tokens of a JSON text, which simdjson finds with the vector instructions of the current
/// processor. Indexing validates UTF-8 and the bounds of strings, but not the grammar or the escapes.
class JSONIndex {
public:
    /// The number of bytes that must be readable after a string for unescapeString(), and writable after its
    /// result.
    static constexpr std::size_t padding = 64;
    static constexpr std::size_t maxTextSize = UINT32_MAX - 2;

    enum class Status : std::uint8_t { success, unclosedString, controlCharacter, otherError };

    JSONIndex() noexcept;
    ~JSONIndex();

    /// Indexes `text`, which is not empty and needs no padding. Errors: std::bad_alloc.
    [[nodiscard]] Status build(std::string_view text);

    /// The offsets of the tokens. `*end()` is readable, and is the size of the text.
    [[nodiscard]] const std::uint32_t* begin() const noexcept { return begin_; }
    [[nodiscard]] const std::uint32_t* end() const noexcept { return end_; }

    /// The size of the largest text that has been indexed.
    [[nodiscard]] std::size_t getCapacity() const noexcept { return capacity_; }

    /// Decodes the string whose contents start at `contents` into `output`. Returns the end of the output, or
    /// null for an invalid escape or a lone surrogate.
    [[nodiscard]] char* unescapeString(const char* contents, char* output) const noexcept;

private:
    [[gnu::noinline]] void reserveCapacity(std::size_t textSize);

    std::unique_ptr<simdjson::internal::dom_parser_implementation> parser_;
    std::size_t capacity_ = 0;
    const std::uint32_t* begin_ = nullptr;
    const std::uint32_t* end_ = nullptr;
};

} // namespace carob::detail
