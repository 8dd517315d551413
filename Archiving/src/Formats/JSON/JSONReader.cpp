#include "JSONStream.h"
#include "JSONTags.h"
#include "JSONTokens.h"
#include "Streaming/NumberText.h"
#include "Streaming/ValueStream.h"
#include "Support/LimitChecks.h"

#include <carob/Archiving/Uid.h>
#include <carob/Foundation/Data.h>
#include <carob/Foundation/Date.h>
#include <carob/Foundation/KeyValueCoding.h>
#include <carob/Foundation/Number.h>
#include <carob/Foundation/String.h>

namespace carob::detail {

namespace {

bool isIntegerUpTo(const Token& token, std::int64_t bound) {
    return token.kind == TokenKind::integer && token.integer >= 0 && token.integer <= bound;
}

Id decodeTextTag(JSONTag tag, std::string_view text) {
    try {
        if (tag == JSONTag::date)
            return Date::parseISO8601(text);
        if (tag == JSONTag::referenceDate)
            return Date::fromReferenceSeconds(Number::parse(text).doubleValue());
        if (tag == JSONTag::data)
            return Data::fromBase64(text);
        if (tag == JSONTag::real && (text == "nan" || text == "inf" || text == "-inf"))
            return Number::parse(text);
        return {};
    } catch (const Error&) {
        return {};
    }
}

/// Returns the scalar that `tag` encodes. Returns nil if the value has another shape, in which case the
/// dictionary is ordinary data.
Id decodeTag(JSONTag tag, const Token& first, TokenSource& source) {
    if (first.kind == TokenKind::string)
        return decodeTextTag(tag, first.text());
    if (tag == JSONTag::uid && isIntegerUpTo(first, UINT32_MAX))
        return make<Uid>(static_cast<std::uint32_t>(first.integer));
    if (tag != JSONTag::utf16 || first.kind != TokenKind::beginArray)
        return {};
    std::u16string units;
    for (Token unit; source.nextElement(unit); units += static_cast<char16_t>(unit.integer))
        if (!isIntegerUpTo(unit, UINT16_MAX))
            return {};
    return String(std::u16string_view(units));
}

/// Returns the key that the text after `$key:` encodes, or nil.
Id decodeTaggedKey(std::string_view json, bool exactNumbers) {
    try {
        return buildValue([&](ValueSink& sink) {
            sink.exactNumbers = exactNumbers;
            readJSON(json, sink, {.maxDepth = 0}, true);
        });
    } catch (const Error&) {
        return {};
    }
}

class JSONEmitter {
public:
    JSONEmitter(JSONTokens& tokens, ValueSink& sink, bool tagged)
        : tokens_(tokens), sink_(sink), isTagged_(tagged) {}

    void run(const Token& first) {
        try {
            emitToken(first);
            while (!open_.empty())
                emitNext();
        } catch (Error& error) {
            if (!tokens_.hasFailed())
                addLocation(error);
            throw;
        }
    }

private:
    struct Level {
        ContainerKind kind;
        bool hasEscapedKey = false;
        std::size_t count = 0;
        std::string_view key = {};
    };

    void emitNext() {
        Level& level = open_.top();
        Token token;
        if (level.kind != ContainerKind::dictionary) {
            if (!tokens_.hasElement(level.count == 0))
                return endContainer();
            ++level.count;
            tokens_.readValueInto(token);
        } else {
            Token name;
            if (!tokens_.nextEntry(name, token))
                return endContainer();
            if (sink_.reportsRanges)
                sink_.range = tokens_.lastKeyRange();
            level.key = name.text().substr(level.hasEscapedKey ? 1 : 0);
            emitKey(level.key);
        }
        emitToken(token);
    }

    void endContainer() {
        const ContainerKind kind = open_.top().kind;
        open_.pop();
        if (kind == ContainerKind::set)
            leaveTag();
        updateRange();
        sink_.end(kind);
    }

    /// Calls through the base class keep rare paths from being inlined.
    TokenSource& getVirtualSource() { return tokens_; }

    void leaveTag() {
        Token none;
        getVirtualSource().nextEntry(none, none);
    }

    void emitKey(std::string_view text) {
        if (!isTagged_ || !looksLikeEncodedKey(text))
            return sink_.key(text);
        if (text.starts_with("$$"))
            return sink_.key(text.substr(1));
        const Id decoded = decodeTaggedKey(text.substr(encodedKeyPrefix.size()), sink_.exactNumbers);
        if (decoded.isNil())
            return sink_.key(text);
        if (decoded.is<String>())
            return sink_.key(decoded.as<String>().utf8());
        sink_.otherKey();
        emitValue(decoded, sink_);
    }

    [[gnu::always_inline]] void emitToken(const Token& token) {
        updateRange();
        switch (token.kind) {
        case TokenKind::boolean: return sink_.boolean(token.unsignedValue != 0);
        case TokenKind::integer: return sink_.integer(token.integer);
        case TokenKind::unsignedValue: return sink_.unsignedInteger(token.unsignedValue);
        case TokenKind::real:
            return needsNumberLiteral(token, sink_.exactNumbers) ? sink_.numberLiteral(token.text())
                                                                 : sink_.real(token.real);
        case TokenKind::string: return sink_.string(token.text());
        case TokenKind::beginArray: return beginContainer({ContainerKind::array});
        case TokenKind::beginDictionary:
            return isTagged_ ? emitDictionaryOrTag() : beginContainer({ContainerKind::dictionary});
        default: return sink_.null();
        }
    }

    void emitDictionaryOrTag() {
        const JSONTokens::Mark start = tokens_.mark();
        Token name;
        Token token;
        getVirtualSource().nextEntry(name, token);
        const bool isEscaped = name.text().starts_with("$$");
        const bool isTagLike = findTag(name.text()).has_value();
        tokens_.rewind(start);
        if (!isTagLike || tokens_.hasSecondKey())
            return beginContainer({ContainerKind::dictionary});
        if (isEscaped)
            return beginContainer({ContainerKind::dictionary, true});
        getVirtualSource().nextEntry(name, token);
        const JSONTag tag = findTag(name.text()).value();
        if (tag == JSONTag::set && token.kind == TokenKind::beginArray) {
            widenRange();
            return beginContainer({ContainerKind::set});
        }
        const Id scalar = decodeTag(tag, token, tokens_);
        if (scalar.isNil()) {
            tokens_.rewind(start);
            return beginContainer({ContainerKind::dictionary});
        }
        leaveTag();
        widenRange();
        emitValue(scalar, sink_);
    }

    void beginContainer(const Level& level) {
        if (open_.size() >= tokens_.limits().maxDepth)
            throw makeDepthError(tokens_.limits());
        sink_.begin(level.kind);
        open_.push(level);
    }

    void updateRange() {
        if (sink_.reportsRanges)
            sink_.range = tokens_.lastRange();
    }

    void widenRange() {
        if (sink_.reportsRanges)
            sink_.range.end = tokens_.lastRange().end;
    }

    void addLocation(Error& error) const {
        if (error.code() != ErrorCode::limitExceeded) {
            for (const Level* level = open_.end(); level != open_.begin();) {
                if ((--level)->kind == ContainerKind::dictionary)
                    error.prependKey(escapeKey(level->key));
                else
                    error.prependIndex(level->count - 1);
            }
        }
        tokens_.locate(error);
    }

    JSONTokens& tokens_;
    ValueSink& sink_;
    bool isTagged_;
    WalkStack<Level> open_;
};

} // namespace

void emitJSON(JSONTokens& tokens, const Token& first, ValueSink& sink, bool tagged) {
    JSONEmitter(tokens, sink, tagged).run(first);
}

void readJSON(JSONText text, ValueSink& sink, const Limits& limits, bool tagged) {
    const JSONTokens::PooledPointer tokens = JSONTokens::acquire(text.view(), text.capacity(), limits);
    emitJSON(*tokens, tokens->root(), sink, tagged);
    tokens->checkEnd();
}

} // namespace carob::detail
