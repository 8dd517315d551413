#pragma once

#include "ByteScanning.h"
#include "JSONIndex.h"
#include "JSONScalars.h"
#include "Streaming/Tokens.h"
#include "Streaming/ValueSink.h"

#include <carob/Archiving/Limits.h>
#include <carob/Runtime/detail/Assert.h>

#include <memory>
#include <new>
#include <string>
#include <vector>

namespace carob::detail {

/// The JSON parser. It checks the grammar while it advances through the tokens of a JSONIndex, so the entire
/// text has been validated when checkEnd() returns. It has no stack, because its callers know which container
/// is open.
///
/// The last offset of the index refers to a zero byte after the text, which no step accepts. A truncated
/// document therefore fails at its end, and the parser never advances past it.
class JSONTokens final : public TokenSource {
public:
    /// The number of bytes that are readable after any token's text. This is also the unused capacity that a
    /// buffer needs to be parsed without a copy.
    static constexpr std::size_t textPadding = JSONIndex::padding;

    /// The steps are inline and fast, so that predicted keys and specialized loops are worth their code.
    static constexpr bool hasInlineSteps = true;

    /// Returns a parser to the current thread's pool, unless its buffers are large.
    struct PoolDeleter {
        void operator()(JSONTokens* tokens) const noexcept;
    };
    using PooledPointer = std::unique_ptr<JSONTokens, PoolDeleter>;

    /// Returns a parser at the start of `text`, which must outlive its tokens. `capacity` is the readable
    /// size of its buffer. `limits` applies to values that are skipped or converted to objects.
    /// Parsers are pooled, because allocating their buffers takes as long as parsing a small document.
    [[nodiscard]] static PooledPointer acquire(std::string_view text, std::size_t capacity,
                                               const Limits& limits);

    Token root() override {
        if (isOpeningBracket(*getNextText())) {
            consumeToken();
            return getContainerToken();
        }
        const Token token = readValue();
        checkEnd();
        return token;
    }

    void checkEnd() override {
        if (next_ != index_.end()) [[unlikely]]
            fail(getNextText(), "text follows the JSON value");
    }

    bool nextElement(Token& element) override {
        if (!hasElement(isAtContainerStart()))
            return false;
        readValueInto(element);
        return true;
    }

    [[gnu::always_inline]] bool nextEntry(Token& key, Token& value) override {
        if (!hasEntry(isAtContainerStart()))
            return false;
        key = readKey();
        readValueInto(value);
        return true;
    }

    void skipContainer() override { skipRemainingItems(base_[next_[-1]] == '{'); }
    void skipRemainingItems(bool isDictionary) override;
    Id takeObject(const Token& token) override;
    std::optional<Token> findValue(std::string_view key) override;
    std::size_t estimateElementCount(bool canScan) override;
    std::size_t countRemainingElements() override;
    void locate(Error& error) override;

    // The steps that advance to a value.

    /// Whether nothing has been read from the innermost container.
    [[nodiscard]] bool isAtContainerStart() const noexcept { return isOpeningBracket(base_[next_[-1]]); }

    /// Advances to the next element, or leaves the array and returns false. `isFirst` is the result of
    /// isAtContainerStart(), which most callers know.
    [[gnu::always_inline]] bool hasElement(bool isFirst) {
        return hasItem(isFirst, ']', "expected ',' or ']'");
    }

    /// Advances to the next key, or leaves the dictionary and returns false.
    [[gnu::always_inline]] bool hasEntry(bool isFirst) {
        return hasItem(isFirst, '}', "expected ',' or '}'");
    }

    /// Advances from a key to its value if the key is `expected`. It may return false for an equal key.
    [[gnu::always_inline]] bool consumeKey(const ExpectedKey& expected) {
        const char* text = getNextText();
        const auto isEqualAt = [&](std::size_t index) {
            return (loadUnaligned<std::uint64_t>(text + 8 * index) & expected.masks[index]) ==
                   expected.words[index];
        };
        if (!isEqualAt(0) || !isEqualAt(1) || (expected.masks[2] != 0 && (!isEqualAt(2) || !isEqualAt(3))))
            return false;
        advanceOverKey();
        return true;
    }

    /// Advances from a key to its value, and returns the key.
    [[gnu::always_inline]] Token readKey() {
        if (*getNextText() != '"') [[unlikely]]
            fail(getNextText(), "expected a key in double quotes");
        const std::string_view key = decodeString(true);
        advanceOverKey();
        return makeStringToken(key);
    }

    // The steps that read a value. Each `peek` function returns false, which is not an error, unless the next
    // value has its type. It may also do so for a rare notation, which readValue() accepts.

    [[nodiscard]] bool isAtArray() const noexcept { return *getNextText() == '['; }
    [[nodiscard]] bool isAtDictionary() const noexcept { return *getNextText() == '{'; }
    [[nodiscard]] bool peekNull() const noexcept { return scanner_.isKeywordAt(getNextText(), "null"); }

    [[gnu::always_inline]] bool peekBoolean(bool& boolean) const noexcept {
        boolean = scanner_.isKeywordAt(getNextText(), "true");
        return boolean || scanner_.isKeywordAt(getNextText(), "false");
    }

    [[gnu::always_inline]] bool peekInteger(std::int64_t& integer) const noexcept {
        return scanner_.scanInteger(getNextText(), integer);
    }

    /// The result is finite.
    [[gnu::always_inline]] bool peekReal(double& real) const noexcept {
        return scanner_.scanReal(getNextText(), real);
    }

    [[gnu::always_inline]] bool peekString(std::string_view& text) {
        if (*getNextText() != '"')
            return false;
        text = decodeString(false);
        return true;
    }

    /// Consumes the scalar that a `peek` function has found, or the start of an array or a dictionary.
    void consumeToken() noexcept { ++next_; }

    /// Consumes the next value if it is an empty array.
    [[gnu::always_inline]] bool consumeEmptyArray() noexcept {
        if (!isAtArray() || base_[next_[1]] != ']')
            return false;
        next_ += 2;
        return true;
    }

    /// Returns the token of the container that consumeToken() has just opened.
    [[nodiscard]] Token getContainerToken() const noexcept {
        return {.kind = base_[next_[-1]] == '{' ? TokenKind::beginDictionary : TokenKind::beginArray,
                .integer = 0};
    }

    /// Consumes and returns the first token of the next value.
    [[gnu::noinline]] Token readValue();

    /// Assigning the result of readValue() would copy it, with loads that wait for its narrower stores.
    void readValueInto(Token& token) { ::new (static_cast<void*>(&token)) Token(readValue()); }

    /// Validates and consumes the next value.
    void skipValue();

    // Lookahead and locations.

    /// Whether the dictionary that was just opened has more than one key.
    [[nodiscard]] bool hasSecondKey() { return lookAhead(std::nullopt) != nullptr; }

    /// The parser state, which rewind() restores.
    struct Mark {
        const std::uint32_t* next;
        std::size_t unescapedSize;
    };
    [[nodiscard]] Mark mark() const noexcept { return {next_, unescapedSize_}; }
    void rewind(Mark mark) noexcept {
        next_ = mark.next;
        unescapedSize_ = mark.unescapedSize;
    }

    /// Returns the byte range of the latest value's first token, or of the closing bracket if a container has
    /// just ended.
    [[nodiscard]] TextRange lastRange() const noexcept { return getTokenRange(next_ - 1); }

    /// Returns the byte range of the key that nextEntry() has just read.
    [[nodiscard]] TextRange lastKeyRange() const noexcept { return getTokenRange(next_ - 3); }

    [[nodiscard]] const Limits& limits() const noexcept { return limits_; }

private:
    /// An element of the index, which identifies a token.
    using Position = const std::uint32_t*;

    /// The value of `key` in each dictionary that a lookahead has scanned, up to `end`.
    struct LookaheadCache {
        struct Match {
            Position dictionary; ///< The token after the opening brace.
            Position value;
            auto operator<=>(const Match&) const = default;
        };

        std::optional<std::string_view> key; ///< If empty, every key except the first matches.
        Position end = nullptr;
        std::vector<Match> matches = {};
    };

    static bool isOpeningBracket(char byte) noexcept { return (byte | 0x20) == '{'; }

    [[gnu::always_inline]] static Token makeStringToken(std::string_view text) noexcept {
        return {TokenKind::string, static_cast<std::uint32_t>(text.size()), text.data(), {}, nullptr};
    }

    [[nodiscard]] const char* getNextText() const noexcept {
        CAROB_ASSERT(next_ <= index_.end());
        return base_ + *next_;
    }

    [[gnu::always_inline]] bool hasItem(bool isFirst, char closingBracket, const char* message) {
        CAROB_ASSERT(isFirst == isAtContainerStart());
        const char byte = *getNextText();
        if (isFirst ? byte != closingBracket : byte == ',') [[likely]] {
            next_ += isFirst ? 0 : 1;
            return true;
        }
        if (byte != closingBracket) [[unlikely]]
            fail(getNextText(), message);
        ++next_;
        return false;
    }

    [[gnu::always_inline]] void advanceOverKey() {
        if (base_[next_[1]] != ':') [[unlikely]]
            fail(base_ + next_[1], "expected ':' after a key");
        next_ += 2;
    }

    /// Returns the contents of the next token, which is a string. One without escapes is not copied, because
    /// indexing has already validated it.
    [[gnu::always_inline]] std::string_view decodeString(bool isKey) {
        const char* contents = getNextText() + 1;
        const unsigned size = scanner_.findQuoteOrBackslash(contents);
        return contents[size] == '"' ? std::string_view(contents, size) : decodeStringSlowPath(isKey);
    }

    inline void start(std::string_view text, std::size_t capacity, const Limits& limits);
    inline void copyText();
    [[gnu::noinline]] std::string_view decodeStringSlowPath(bool isKey);
    inline char* unescapeString(std::string_view contents, char* output) const noexcept;
    inline Token readScalar();
    [[gnu::noinline]] Token readScalarSlowPath();
    inline void skipScalar();
    Position lookAhead(std::optional<std::string_view> key);
    void scanAhead(LookaheadCache& cache);

    /// Returns the text from the token at `position` to the next one, without trailing whitespace.
    [[nodiscard]] inline std::string_view getTokenText(Position position) const noexcept;
    [[nodiscard]] TextRange getTokenRange(Position position) const noexcept;
    [[nodiscard]] std::size_t getOffset(const char* position) const noexcept {
        return static_cast<std::size_t>(position - base_);
    }

    /// Throws if the text is empty or appears to be UTF-16.
    [[gnu::noinline]] void checkEncoding() const;
    [[noreturn, gnu::cold, gnu::noinline]] void fail(const char* position, const char* message);
    [[noreturn, gnu::cold, gnu::noinline]] void failInScalar(std::string_view raw);
    [[noreturn, gnu::cold, gnu::noinline]] void failToIndex(JSONIndex::Status status) const;
    void failIfCommentBefore(std::size_t end) const;

    Position next_ = nullptr;    ///< The first token that has not been consumed.
    const char* base_ = nullptr; ///< The start of `text_`, or of its padded copy.
    std::string_view text_;
    JSONIndex index_;
    Limits limits_;

    /// The number of tokens that counting elements may still visit. It keeps both the time of counting and
    /// the reserved capacity linear in the input.
    std::size_t countingBudget_ = 0;

    // Each buffer is allocated on first use, with the capacity of the index plus padding.
    std::unique_ptr<char[]> copy_;
    std::unique_ptr<char[]> unescaped_; ///< Every unescaped key, followed by the latest unescaped value.
    std::size_t unescapedSize_ = 0;
    std::vector<LookaheadCache> lookaheadCaches_;
    JSONScalarScanner scanner_;
};

} // namespace carob::detail
