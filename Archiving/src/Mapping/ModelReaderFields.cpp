// The functions of ModelReader that read the fields of models and structs.

#include "AlternateForms.h"
#include "ErrorPaths.h"
#include "MappingScalars.h"
#include "ModelReaderLoops.h"

#include <carob/Foundation/Boxing.h>
#include <carob/Foundation/KeyValueCoding.h>
#include <carob/Foundation/String.h>
#include <carob/Runtime/detail/IvarAccess.h>
#include <carob/Runtime/detail/Suggestion.h>

namespace carob::detail {

namespace {

void* getFieldAddress(void* base, const MappedField& field) noexcept {
    return static_cast<char*>(base) + field.offset;
}

bool isContainerFor(const KeyGroup& group, const Token& token) noexcept {
    return token.kind == TokenKind::beginDictionary ||
           (token.kind == TokenKind::beginArray && group.indexCount != 0);
}

} // namespace

/// Returns the plan of the class that the open dictionary's discriminator selects, or `fallback` if it has
/// none.
const MappingPlan& ModelReader::resolvePlan(const MappingPlan& declared, const MappingPlan* fallback) {
    if (!declared.discriminator)
        return fallback ? *fallback : declared;
    const std::optional<Token> token = source_.findValue(*declared.discriminator);
    if (!token && fallback)
        return *fallback;
    try {
        if (!token)
            throw Error(ErrorCode::missingKey, "the discriminator key of " + declared.name + " is missing");
        return MappingPlan::of(declared.getSubclass(convertToText(*token)), styles_.keys);
    } catch (Error& error) {
        error.prependKey(escapeKey(*declared.discriminator));
        throw;
    }
}

void ModelReader::readEntry(Frame& frame, const KeyEntry& entry, const Token& token) {
    hasUnreadContainer_ = token.opensContainer();
    frame.field = nullptr;
    if (entry.group && (!entry.field || isContainerFor(*entry.group, token)))
        return openGroup(frame, *entry.group, token);
    if (entry.isDiscriminator && token.text() != frame.plan->discriminatorValue &&
        convertToText(token) != frame.plan->discriminatorValue)
        throw Error(ErrorCode::typeMismatch,
                    (frame.plan->cls ? "this key is repeated with different discriminator values: "
                                     : "expected the discriminator value ") +
                        quoteExcerpt(frame.plan->discriminatorValue) +
                        (frame.plan->cls ? " and " : ", found ") + describeToken(token));
    if (entry.isDiscriminator && frame.plan->canUnquoteDiscriminator && !frame.isUpdating &&
        frame.plan->isDiscriminatorUnquoted == (token.kind == TokenKind::string))
        setAlternateForm(*frame.plan, frame.value, entry.key);
    if (!entry.field)
        return skipValue();
    if (entry.field->rankIndex) {
        std::uint8_t& rank = getRank(frame, *entry.field->rankIndex);
        if (entry.rank < rank)
            return skipValue();
        frame.oldRank = std::exchange(rank, entry.rank);
    }
    frame.field = entry.field;
    openField(frame, *entry.field, token);
}

void ModelReader::openGroup(const Frame& frame, const KeyGroup& group, const Token& token) {
    if (token.kind == TokenKind::null || token.kind == TokenKind::nullString)
        return;
    if (!isContainerFor(group, token))
        throwUnexpected(token, (group.indexCount != 0 ? "an array, or a dictionary with the key "
                                                      : "a dictionary with the key ") +
                                   quoteExcerpt(group.entries.front().key));
    Frame& inner = push(Step::fields, {nullptr, frame.value, frame.styles});
    const Frame& outer = frames_.end()[-2];
    inner.isGroup = true;
    inner.isUpdating = outer.isUpdating;
    inner.count = outer.count;
    inner.plan = outer.plan;
    inner.group = &group;
    inner.expected = group.entries.data();
    if (group.indexCount != 0)
        selectContainerForm(token);
}

/// Prepares the top frame, which reads a key group, for the array or dictionary that `token` opens.
void ModelReader::selectContainerForm(const Token& token) {
    Frame& frame = frames_.top();
    const bool isArray = token.kind == TokenKind::beginArray;
    if (isArray)
        frame.step = Step::indexedFields;
    if (frame.group->canBeArray && isArray != frame.group->isArrayByDefault && !frame.isUpdating)
        setAlternateForm(*frame.plan, frame.value, frame.group->keyPath);
}

/// Reads the next array element as a dictionary entry whose key is its index.
void ModelReader::readIndexedField(Frame& frame) {
    Token token;
    if (!nextElement(token))
        return finishFields();
    const std::string key = std::to_string(frame.elementCount++);
    if (const KeyEntry* entry = frame.group->find(key)) {
        frame.key = entry->key;
        return readEntry(frame, *entry, token);
    }
    frame.field = nullptr;
    if (frame.plan->catchAll)
        addExtra(frame, String(key), takeObject(token));
    else
        skipValue();
}

void ModelReader::openField(Frame& frame, const MappedField& field, const Token& token) {
    Slot slot{field.type, getFieldAddress(frame.value, field), field.applyStyles(frame.styles),
              field.getNullPolicy(), frame.isUpdating ? InitialState::merged : InitialState::unknown};
    if (!field.isFastPath || frame.isUpdating || errors_) {
        // The value is read into a temporary, so that an error leaves the field unchanged.
        if (!field.converter && field.type->kind <= TypeKind::optional)
            if (AnyValue value(*field.type); tryStoreFastPath(token, *field.type, value.get()))
                return commit(frame.value, field, frame.isUpdating, std::move(value));
        AnyValue current;
        if (frame.isUpdating) {
            current = field.member
                          ? AnyValue(*field.type,
                                     IvarReader(getValueAt<Instance>(frame.value), *field.member).get())
                          : AnyValue(*field.type, slot.value);
            if (openExistingModel(field, current.get(), token))
                return;
        }
        const bool isUpdating = frame.isUpdating;
        Frame& deferred = push(Step::commit, {field.type, frame.value, slot.styles});
        deferred.field = &field;
        deferred.isUpdating = isUpdating;
        slot.value = newScratchValue(deferred, *field.type);
        if (isUpdating)
            field.type->moveAssign(slot.value, current.get());
    }
    if (field.converter)
        openConverted(slot, *field.converter->representation, field.converter->operations, token);
    else
        open(slot, token);
}

bool ModelReader::openExistingModel(const MappedField& field, const void* value, const Token& token) {
    if (token.kind != TokenKind::beginDictionary || field.converter || field.type->kind != TypeKind::object)
        return false;
    const Word word = getValueAt<const Handle>(value).word();
    const Class declared = field.type->object->declaredClass();
    if (!isInstance(word) || !declared)
        return false;
    const MappingPlan& declaredPlan = MappingPlan::of(declared, styles_.keys);
    const MappingPlan& plan = MappingPlan::of(originalClassOf(toInstance(word)), styles_.keys);
    if (declaredPlan.form.category != ValueCategory::model || &resolvePlan(declaredPlan, &plan) != &plan)
        return false;
    pushFields(plan, toInstance(word), styles_.dates, true);
    return true;
}

void ModelReader::commit(void* base, const MappedField& field, bool isUpdating, AnyValue&& value) {
    if (!field.member)
        field.type->moveAssign(getFieldAddress(base, field), value.get());
    else if (isUpdating)
        changes_.push_back({static_cast<Instance*>(base), &field, std::move(value),
                            field.member->isReadOnly ? buildKeyPath() : ""});
    else
        storeIvar(getValueAt<Instance>(base), *field.member, value.get());
}

void ModelReader::readUnknownKey(Frame& frame, const Token& key, const Token& value) {
    frame.field = nullptr;
    frame.key = key.text();
    if (frame.plan->catchAll)
        return addExtra(frame, takeObject(key), takeObject(value));
    hasUnreadContainer_ = value.opensContainer();
    if (!rejectsUnknownKeys_)
        return skipValue();
    Suggestion suggestion(key.text());
    for (const KeyEntry& entry : frame.group->entries)
        suggestion.consider(entry.key);
    throw Error(ErrorCode::undefinedKey,
                frame.plan->name + " has no key " + describeToken(key) + suggestion.formatClause());
}

void ModelReader::addExtra(Frame& frame, Id key, Id value) {
    std::optional<MutableDictionary>& extras = getScratch(frame).extras;
    (extras ? *extras : extras.emplace()).set(std::move(key), std::move(value));
}

void ModelReader::finishFields() {
    Frame& top = frames_.top();
    const MappedField* missing = nullptr;
    if (!top.isGroup) {
        for (const MappedField* field : top.plan->ranked)
            if (!missing && field->isRequired && !top.isUpdating && getRank(top, *field->rankIndex) == 0)
                missing = field;
        ranks_.truncate(top.count);
    }
    if (top.scratch && !missing) {
        const Frame frame = std::move(top);
        frames_.pop();
        return storeExtras(frame, frame.scratch->extras.value());
    }
    frames_.pop();
    if (missing) {
        ErrorLocation location;
        for (const std::string& key : missing->path)
            appendPathKey(location.keyPath, key);
        throw Error(ErrorCode::missingKey, "this key is required, and is missing", std::move(location));
    }
}

void ModelReader::storeExtras(const Frame& frame, MutableDictionary extras) {
    if (frame.isGroup)
        return addExtra(frames_.top(), String::fromValidUTF8(frames_.top().key), Dictionary(extras));
    const MappedField& field = *frame.plan->catchAll;
    if (frame.isUpdating)
        extras = Dictionary::from(field.boxValue(frame.value)).merged(extras).mutableCopy();
    AnyValue value(*field.type);
    unbox(extras, *field.type, value.get());
    commit(frame.value, field, frame.isUpdating, std::move(value));
}

} // namespace carob::detail
