// The functions of ModelReader that read fixed-size arrays, sets and maps, and that reserve sequences.

#include "DirectStore.h"
#include "MappingScalars.h"
#include "ModelReaderLoops.h"

namespace carob::detail {

void ModelReader::reserveRemainingElements(const Frame& frame) {
    if (isWorthCounting(*frame.type))
        frame.type->container->reserve(frame.value, frame.count - 1 + source_.countRemainingElements());
}

void ModelReader::readFixedArray(Frame& frame) {
    Token token;
    if (!nextElement(token))
        return finishFixedArray(frame.type->container->size(frame.value));
    openFixedElement(frame, token);
}

/// Pushes the frame of a tuple or a fixed-size array of which `count` elements have been read, and opens the
/// next one.
void ModelReader::suspendPositional(const Slot& slot, std::size_t count, const Token& token) {
    const bool isTuple = slot.type->kind == TypeKind::record;
    Frame& frame = push(isTuple ? Step::tuple : Step::fixedArray, slot);
    frame.count = count;
    hasUnreadContainer_ = token.opensContainer();
    isTuple ? openTupleElement(frame, token) : openFixedElement(frame, token);
}

void ModelReader::openFixedElement(Frame& frame, const Token& token) {
    const ContainerOperations& container = *frame.type->container;
    const Type& element = *frame.type->element;
    if (frame.count++ >= container.size(frame.value))
        return skipValue();
    Slot slot{&element,
              static_cast<char*>(container.elements(frame.value)) + (frame.count - 1) * element.size,
              frame.styles, NullPolicy::preserved};
    if (errors_)
        slot.value = newScratchValue(push(Step::commit, slot), element);
    open(slot, token);
}

void ModelReader::finishFixedArray(std::size_t expectedCount) {
    const std::size_t count = frames_.top().count;
    frames_.pop();
    if (count != expectedCount)
        throwWrongElementCount(expectedCount, count);
}

void ModelReader::throwWrongElementCount(std::size_t expectedCount, std::size_t count) {
    throw Error(ErrorCode::typeMismatch,
                "expected " + std::to_string(expectedCount) + " elements, found " + std::to_string(count));
}

void* ModelReader::insertKey(Frame& frame, void* key) {
    std::optional<KeyedBuilder>& entries = frame.scratch->entries;
    return (entries ? *entries : entries.emplace(*frame.type, frame.value)).insert(key);
}

void ModelReader::finishKeyed() {
    const std::unique_ptr<Scratch> scratch = std::move(frames_.top().scratch);
    frames_.pop();
    if (scratch && scratch->entries)
        scratch->entries->finish();
}

void ModelReader::readSet(Frame& frame) {
    if (std::exchange(frame.isPending, false))
        insertKey(frame, frame.scratch->value.get());
    Token token;
    if (!nextElement(token))
        return finishKeyed();
    ++frame.count;
    frame.isPending = true;
    open({frame.type->element, newScratchValue(frame, *frame.type->element), frame.styles,
          NullPolicy::element},
         token);
}

/// Inserts each key first and reads its value in place, which needs no scratch values. It is not for lenient
/// reading, which must omit an invalid entry, or for a flat map, whose insertions are deferred.
void ModelReader::readStringKeyedMap(Frame& frame) {
    const Type& type = *frame.type;
    for (Token key, token; source_.nextEntry(key, token);) {
        ++frame.count;
        frame.key = key.kind == TokenKind::string ? key.text() : std::string_view();
        std::string keyText(frame.key);
        if (key.kind != TokenKind::string)
            storeToken(key, *type.key, &keyText, frame.styles.dates);
        const std::size_t oldSize = type.container->size(frame.value);
        void* value = type.container->insert(frame.value, &keyText);
        if (!tryStoreFastPath(token, *type.element, value)) {
            const bool isInserted = type.container->size(frame.value) != oldSize;
            return open({type.element, value, frame.styles, NullPolicy::preserved,
                         isInserted ? InitialState::defaultValue : InitialState::unknown},
                        token);
        }
    }
    frames_.pop();
}

void ModelReader::readMap(Frame& frame) {
    const Type& type = *frame.type;
    if (frame.isDictionary && type.key->kind == TypeKind::string && !type.container->isLess && !errors_)
        return readStringKeyedMap(frame);
    if (!frame.hasKey && std::exchange(frame.isPending, false))
        type.element->moveAssign(insertKey(frame, frame.scratch->key.get()), frame.scratch->value.get());
    Token token;
    if (frame.isDictionary && frame.hasKey) {
        token = frame.scratch->entryValue;
        hasUnreadContainer_ = token.opensContainer();
    } else if (!(frame.isDictionary ? source_.nextEntry(token, getScratch(frame).entryValue)
                                    : nextElement(token))) {
        const bool isValueMissing = frame.hasKey;
        finishKeyed();
        if (isValueMissing)
            throw Error(ErrorCode::typeMismatch, "the last key has no value");
        return;
    }
    ++frame.count;
    if (std::exchange(frame.hasKey, !frame.hasKey)) {
        if (!frame.isPending) // The key was invalid.
            return skipValue();
        return open({type.element, frame.scratch->value.get(), frame.styles, NullPolicy::preserved,
                     InitialState::defaultValue},
                    token);
    }
    frame.isPending = true;
    frame.key = token.kind == TokenKind::string && frame.isDictionary ? token.text() : std::string_view();
    newScratchValue(frame, *type.element);
    open({type.key, resetValue(frame.scratch->key, *type.key), frame.styles, NullPolicy::element}, token);
}

} // namespace carob::detail
