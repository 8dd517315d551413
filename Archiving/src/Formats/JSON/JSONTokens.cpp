#include "JSONTokens.h"

#include "JSONStream.h"
#include "Streaming/NumberText.h"
#include "Streaming/ValueStream.h"
#include "Support/LimitChecks.h"
#include "Support/WalkStack.h"

#include <carob/Archiving/NumberLiteral.h>
#include <carob/Foundation/Null.h>
#include <carob/Foundation/Number.h>
#include <carob/Foundation/String.h>

#include <algorithm>
#include <charconv>

namespace carob::detail {

namespace {

static_assert(JSONTokens::textPadding <= usefulPadding);

/// A thread reuses the buffers for a document of up to this size. They occupy up to six times as much memory.
constexpr std::size_t maxPooledDocumentSize = std::size_t{32} * 1024;

/// It has no destructor, so that an access needs no initialization check.
struct TokensPool {
    JSONTokens* tokens;
    bool isOpen; ///< A TokensPoolOwner exists. A destructor that runs after the owner's may still read JSON.
};

CAROB_THREAD_LOCAL TokensPool tokensPool{};

struct TokensPoolOwner {
    TokensPoolOwner() noexcept { tokensPool.isOpen = true; }
    ~TokensPoolOwner() { delete std::exchange(tokensPool, {}).tokens; }
};

[[gnu::noinline]] JSONTokens* createTokens() {
    thread_local const TokensPoolOwner owner;
    return new JSONTokens;
}

} // namespace

ExpectedKey::ExpectedKey(std::string_view key) noexcept {
    const auto needsEscape = [](unsigned char byte) { return byte < 0x20 || byte == '"' || byte == '\\'; };
    if (key.size() + 2 > sizeof words || std::ranges::any_of(key, needsEscape))
        return;
    char bytes[sizeof words]{'"'};
    bytes[1 + key.copy(bytes + 1, key.size())] = '"';
    std::memcpy(words, bytes, sizeof words);
    std::memset(masks, 0xFF, key.size() + 2);
}

void JSONTokens::PoolDeleter::operator()(JSONTokens* tokens) const noexcept {
    if (tokensPool.isOpen && !tokensPool.tokens && tokens->index_.getCapacity() <= maxPooledDocumentSize)
        [[likely]]
        tokensPool.tokens = tokens;
    else
        delete tokens;
}

JSONTokens::PooledPointer JSONTokens::acquire(std::string_view text, std::size_t capacity,
                                              const Limits& limits) {
    PooledPointer tokens(tokensPool.tokens ? std::exchange(tokensPool.tokens, nullptr) : createTokens());
    tokens->start(text, capacity, limits);
    return tokens;
}

void JSONTokens::start(std::string_view text, std::size_t capacity, const Limits& limits) {
    text_ = text;
    if (text.size() < 2 || !isOpeningBracket(text[0]) || text[1] == '\0') [[unlikely]] {
        text_.remove_prefix(text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
        checkEncoding();
    }
    if (text_.size() > index_.getCapacity()) [[unlikely]] {
        if (text_.size() > JSONIndex::maxTextSize)
            throw Error(ErrorCode::limitExceeded,
                        "a JSON document must be smaller than 4 GiB, but this one has " +
                            std::to_string(text.size()) + " bytes");
        copy_.reset();
        unescaped_.reset();
    }
    if (const JSONIndex::Status status = index_.build(text_); status != JSONIndex::Status::success)
        [[unlikely]]
        failToIndex(status);
    base_ = text_.data();
    if (capacity - text.size() < textPadding || base_[text_.size()] != '\0')
        copyText();
    next_ = index_.begin();
    countingBudget_ = 2 * static_cast<std::size_t>(index_.end() - next_);
    limits_ = limits;
    hasFailed_ = false;
    unescapedSize_ = 0;
    lookaheadCaches_.clear();
}

void JSONTokens::copyText() {
    if (!copy_)
        copy_ = std::make_unique_for_overwrite<char[]>(index_.getCapacity() + textPadding);
    std::memcpy(copy_.get(), text_.data(), text_.size());
    std::memset(copy_.get() + text_.size(), 0, textPadding);
    base_ = copy_.get();
}

std::string_view JSONTokens::getTokenText(Position position) const noexcept {
    const char* begin = base_ + position[0];
    const char* end = position == index_.end() ? begin : base_ + position[1];
    while (end != begin && isJSONWhitespace(end[-1]))
        --end;
    return {begin, end};
}

/// Returns the end of the output, or null for an invalid escape. simdjson searches again after each escape,
/// so two-character escapes are decoded here, with one search for every 64 bytes. From the first other
/// escape, simdjson decodes the string.
char* JSONTokens::unescapeString(std::string_view contents, char* output) const noexcept {
    static constexpr auto escapedBytes = [] {
        std::array<char, 256> table{};
        for (std::size_t i = 0; const char letter : std::string_view(R"("\/bfnrt)"))
            table[static_cast<unsigned char>(letter)] = "\"\\/\b\f\n\r\t"[i++];
        return table;
    }();
    constexpr std::size_t chunkSize = 64;
    static_assert(chunkSize <= textPadding);
    const char* input = contents.data(); // The first byte that has not been decoded. It never passes `end`.
    const char* const end = input + contents.size();
    while (input != end) {
        const char* const chunk = input;
        const std::size_t size = std::min(chunkSize, static_cast<std::size_t>(end - chunk));
        std::uint64_t backslashes = scanner_.findBackslashes(chunk) & UINT64_MAX >> (chunkSize - size);
        std::memcpy(output, input, chunkSize);
        while (backslashes != 0) {
            const char* const escape = chunk + std::countr_zero(backslashes);
            output += escape - input;
            *output = escapedBytes[static_cast<unsigned char>(escape[1])];
            if (*output == 0)
                return index_.unescapeString(escape, output);
            input = escape + 2;
            std::memcpy(++output, input, chunkSize);
            const std::uint64_t lowestBit = backslashes & (0 - backslashes);
            backslashes &= ~(lowestBit * 3); // The escaped byte may be a backslash too.
        }
        const char* const next = std::max(input, chunk + size);
        output += next - input;
        input = next;
    }
    return output;
}

std::string_view JSONTokens::decodeStringSlowPath(bool isKey) {
    const std::string_view quoted = getTokenText(next_);
    CAROB_ASSERT(quoted.size() >= 2 && quoted.back() == '"');
    const std::string_view contents(quoted.data() + 1, quoted.size() - 2);
    if (!contents.contains('\\'))
        return contents;
    if (!unescaped_)
        unescaped_ = std::make_unique_for_overwrite<char[]>(index_.getCapacity() + textPadding);
    char* begin = unescaped_.get() + unescapedSize_;
    const char* end = unescapeString(contents, begin);
    if (!end)
        fail(quoted.data(), "the string has an invalid escape or a lone surrogate");
    const std::string_view text(begin, end);
    unescapedSize_ += isKey ? text.size() : 0;
    return text;
}

[[gnu::always_inline]] inline Token JSONTokens::readScalar() {
    const char* text = getNextText();
    if (*text == '"') {
        const std::string_view contents = decodeString(false);
        consumeToken();
        return makeStringToken(contents);
    }
    if (*text > '9') {
        if (bool boolean = false; peekBoolean(boolean)) {
            consumeToken();
            return {.kind = TokenKind::boolean, .unsignedValue = boolean ? 1U : 0U};
        }
        if (peekNull()) {
            consumeToken();
            return {};
        }
    } else if (ScannedNumber number; scanner_.scanIntegerPart(text, number)) {
        if (std::int64_t integer = 0; scanner_.convertToInteger(number, integer)) {
            consumeToken();
            return {.kind = TokenKind::integer, .bytes = text, .integer = integer};
        }
        if (double real = 0; !scanner_.isComplete(number) && scanner_.scanFractionAndExponent(number) &&
                             scanner_.convertToReal(number, real)) {
            consumeToken();
            return {.kind = TokenKind::real,
                    .size = static_cast<std::uint32_t>(number.end - text),
                    .bytes = text,
                    .real = real};
        }
    }
    return readScalarSlowPath();
}

/// Handles long and very large numbers, a scalar that ends the text, and errors.
Token JSONTokens::readScalarSlowPath() {
    const std::string_view raw = getTokenText(next_);
    const char* end = raw.data() + raw.size();
    if (getOffset(end) == text_.size() && next_ != index_.begin() && !raw.starts_with(']') &&
        !raw.starts_with('}'))
        fail(end, "");
    if (raw != "null" && raw != "true" && raw != "false" && !isJSONNumber(raw))
        failInScalar(raw);
    consumeToken();
    if (raw == "null")
        return {};
    if (raw == "true" || raw == "false")
        return {.kind = TokenKind::boolean, .unsignedValue = raw == "true" ? 1U : 0U};
    const auto parseInteger = [&](auto& integer) {
        return std::from_chars(raw.data(), end, integer) == std::from_chars_result{end, std::errc()};
    };
    if (std::int64_t integer = 0; parseInteger(integer))
        return {.kind = TokenKind::integer, .bytes = raw.data(), .integer = integer};
    if (std::uint64_t unsignedValue = 0; parseInteger(unsignedValue))
        return {.kind = TokenKind::unsignedValue, .unsignedValue = unsignedValue};
    return {.kind = TokenKind::real,
            .size = static_cast<std::uint32_t>(raw.size()),
            .bytes = raw.data(),
            .real = parseNearest<double>(raw)};
}

Token JSONTokens::readValue() {
    if (isOpeningBracket(*getNextText())) {
        consumeToken();
        return getContainerToken();
    }
    return readScalar();
}

// It validates a number without converting it.
[[gnu::always_inline]] inline void JSONTokens::skipScalar() {
    const char* text = getNextText();
    bool isValid = true;
    ScannedNumber number;
    if (*text == '"')
        std::ignore = decodeString(false);
    else if (bool boolean = false; *text > '9')
        isValid = peekNull() || peekBoolean(boolean);
    else
        isValid = scanner_.scanIntegerPart(text, number) && scanner_.scanFractionAndExponent(number);
    if (isValid) [[likely]]
        consumeToken();
    else
        std::ignore = readScalarSlowPath();
}

void JSONTokens::skipValue() {
    if (!isOpeningBracket(*getNextText()))
        return skipScalar();
    consumeToken();
    skipContainer();
}

void JSONTokens::skipRemainingItems(bool isDictionary) {
    WalkStack<bool, 64> enclosing; // The value of `isDictionary` for each enclosing container.
    for (bool isFirst = isAtContainerStart();;) {
        if (isFirst && enclosing.size() >= limits_.maxDepth) [[unlikely]] {
            hasFailed_ = true;
            throw makeDepthError(limits_, ErrorLocation::inText(text_, lastRange().begin));
        }
        if (isDictionary ? hasEntry(isFirst) : hasElement(isFirst)) {
            if (isDictionary)
                std::ignore = readKey();
            isFirst = isOpeningBracket(*getNextText());
            if (isFirst) {
                enclosing.push(std::exchange(isDictionary, isAtDictionary()));
                consumeToken();
            } else {
                skipScalar();
            }
        } else if (enclosing.empty()) {
            return;
        } else {
            isFirst = false;
            isDictionary = enclosing.top();
            enclosing.pop();
        }
    }
}

Id JSONTokens::takeObject(const Token& token) {
    switch (token.kind) {
    case TokenKind::null: return Null();
    case TokenKind::boolean: return Number(token.unsignedValue != 0);
    case TokenKind::integer: return Number(token.integer);
    case TokenKind::unsignedValue: return Number(token.unsignedValue);
    case TokenKind::real:
        return needsNumberLiteral(token, false) ? Id(make<NumberLiteral>(token.text()))
                                                : Id(Number(token.real));
    case TokenKind::string: return String::fromValidUTF8(token.text());
    default: break;
    }
    try {
        return buildValue([&](ValueSink& sink) { emitJSON(*this, token, sink, false); });
    } catch (...) {
        hasFailed_ = true;
        throw;
    }
}

void JSONTokens::locate(Error& error) {
    ErrorLocation location = ErrorLocation::inText(text_, lastRange().begin);
    location.keyPath = error.location().keyPath;
    error.setLocation(std::move(location));
}

TextRange JSONTokens::getTokenRange(Position position) const noexcept {
    CAROB_ASSERT(position >= index_.begin());
    return {*position, *position + getTokenText(position).size()};
}

} // namespace carob::detail
