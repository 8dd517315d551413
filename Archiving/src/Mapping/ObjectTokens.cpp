#include "ObjectTokens.h"

#include "MappingPlan.h"

#include <carob/Archiving/NumberLiteral.h>
#include <carob/Foundation/Number.h>
#include <carob/Foundation/detail/StoredValues.h>

namespace carob::detail {

namespace {

ValueCategory getValueCategory(const Id& object) {
    if (object.isNil())
        return ValueCategory::null;
    if (isString(object.word()))
        return ValueCategory::string;
    if (isImmediateNumber(object.word()))
        return ValueCategory::number;
    return MappingPlan::of(originalClassOf(object), KeyStyle::asDeclared).form.category;
}

void describeScalar(const Scalar& scalar, Token& token) {
    token.unsignedValue = scalar.unsignedValue;
    if (scalar.kind == TypeKind::boolean)
        token.kind = TokenKind::boolean;
    else if (scalar.kind == TypeKind::floatingPoint)
        token.kind = TokenKind::real;
    else
        token.kind = scalar.kind == TypeKind::unsignedInteger && token.integer < 0 ? TokenKind::unsignedValue
                                                                                   : TokenKind::integer;
}

[[gnu::noinline]] void describeNumberLiteral(const Id& object, Token& token) {
    const Ref<NumberLiteral> literal = object.as<NumberLiteral>();
    token.kind = TokenKind::real;
    token.bytes = literal->text().data();
    token.size = static_cast<std::uint32_t>(literal->text().size());
    token.real = literal->doubleValue();
}

/// `token` points into `object`, which must not move while the token is in use.
[[gnu::always_inline]] inline void describeObject(const Id& object, Token& token) {
    token.size = 0;
    token.bytes = nullptr;
    token.object = &object;
    switch (getValueCategory(object)) {
    case ValueCategory::null: token.kind = TokenKind::null; break;
    case ValueCategory::number: describeScalar(Number::from(object).scalar(), token); break;
    case ValueCategory::numberLiteral: describeNumberLiteral(object, token); break;
    case ValueCategory::list: token.kind = TokenKind::beginArray; break;
    case ValueCategory::dictionary: token.kind = TokenKind::beginDictionary; break;
    case ValueCategory::string: {
        const std::string_view text = stringBytes(object);
        if (text.size() > UINT32_MAX)
            throw Error(ErrorCode::limitExceeded, "a string to be mapped must be smaller than 4 GiB");
        token.kind = TokenKind::string;
        token.bytes = text.data();
        token.size = static_cast<std::uint32_t>(text.size());
        break;
    }
    default: token.kind = TokenKind::object;
    }
}

} // namespace

Token ObjectTokens::root() {
    Token token;
    read(root_, token);
    return token;
}

void ObjectTokens::skipContainer() {
    levels_.pop();
    expansion_.leave();
}

void ObjectTokens::read(const Id& object, Token& token) {
    hasFailed_ = true;
    describeObject(object, token);
    if (token.text() == propertyListNullString) [[unlikely]]
        token.kind = TokenKind::nullString;
    if (token.opensContainer()) {
        expansion_.enter(object.word(), getStorage(object.word()).size);
        levels_.push(object.word(), CollectionCursor(object));
        if (cycles_.findRepeat(levels_))
            throw Error(ErrorCode::cycle, "a collection in the input contains itself");
    }
    hasFailed_ = false;
}

bool ObjectTokens::nextElement(Token& element) {
    const Id* item = levels_.top().items.next();
    if (item)
        read(*item, element);
    else
        skipContainer();
    return item != nullptr;
}

bool ObjectTokens::nextEntry(Token& key, Token& value) {
    const Id* entry = levels_.top().items.next();
    if (!entry) {
        skipContainer();
        return false;
    }
    hasFailed_ = true;
    describeObject(entry[0], key);
    if (key.opensContainer())
        key.kind = TokenKind::object;
    read(entry[1], value);
    return true;
}

Id ObjectTokens::takeObject(const Token& token) {
    if (token.opensContainer())
        skipContainer();
    return *token.object;
}

std::optional<Token> ObjectTokens::findValue(std::string_view key) {
    for (CollectionCursor entries = levels_.top().items; const Id* entry = entries.next();)
        if (isString(entry->word()) && stringBytes(*entry) == key) {
            Token token;
            describeObject(entry[1], token);
            return token;
        }
    return std::nullopt;
}

} // namespace carob::detail
