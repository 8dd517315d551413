#pragma once

/// \file
/// The loops of ModelReader that are compiled for each token source.
///
/// A leaf is a value that needs neither a frame nor a conversion: a scalar, an optional scalar or an empty
/// sequence. A struct, a model, a tuple or a fixed-size array gets a frame only at its first value that is
/// not a leaf. Lenient reading always pushes the frame of a struct or a model, because recovery needs it.

#include "DirectStore.h"
#include "ModelReader.h"

namespace carob::detail {

/// If the next value of `source` is a leaf of `type`, reads it into `value` and returns true.
template <class Source>
[[gnu::always_inline]] inline bool tryReadLeaf(Source& source, const Type& type, void* value) {
    if (type.kind <= TypeKind::string)
        return tryReadScalar(source, type, [value] { return value; });
    if (type.kind == TypeKind::optional)
        return tryReadOptional(source, type, value);
    if (type.kind != TypeKind::sequence || !type.container->clear || !source.consumeEmptyArray())
        return false;
    type.container->clear(value);
    return true;
}

template <class Source> void ModelReader::read(Source& source, const MappingTarget& target) {
    errors_ = target.errors;
    run(source, [&] {
        const Styles styles{styles_.keys,
                            styles_.dates}; // Loading all of `styles_` would wait for its stores.
        const Slot slot{target.type, target.value, styles,
                        target.needsObject ? NullPolicy::rejected : NullPolicy::preserved,
                        InitialState::defaultValue};
        const Token token = source.root();
        hasUnreadContainer_ = token.opensContainer();
        const MappingPlan* plan =
            token.kind == TokenKind::beginDictionary ? findFieldsPlan(*slot.type, styles) : nullptr;
        if (plan)
            readDictionary(source, *plan, slot);
        else
            open(slot, token);
    });
}

template <class Source> std::vector<PendingChange> ModelReader::readChanges(Source& source, const Id& model) {
    const MappingPlan& plan = prepareUpdate(model);
    run(source, [&] { openUpdatedModel(model, plan); });
    return std::move(changes_);
}

template <class Source, class Start>
[[gnu::always_inline]] inline void ModelReader::run(Source& source, Start start) {
    CAROB_ASSERT(&source == &source_);
    for (bool hasStarted = false;;) {
        try {
            if (!std::exchange(hasStarted, true))
                start();
            if (!frames_.empty())
                readFrames(source);
            return source.checkEnd();
        } catch (const std::exception& thrown) {
            recordError(thrown);
        }
        recover();
    }
}

template <class Source> void ModelReader::readFrames(Source& source) {
    do {
        Frame& frame = frames_.top();
        if (frame.step == Step::fields)
            readFields(source, frame);
        else if (frame.step == Step::sequence)
            readSequence(source, frame);
        else
            advanceOther(frame);
    } while (!frames_.empty());
}

template <class Source>
[[gnu::always_inline]] inline void ModelReader::readFields(Source& source, Frame& frame) {
    for (;;) {
        const KeyEntry* entry = std::exchange(frame.isAtValue, false)
                                    ? frame.expected
                                    : readLeafFields<true>(source, *frame.group, frame.value, &frame);
        if (!entry)
            return frame.scratch || !frame.plan->ranked.empty() ? finishFields() : frames_.pop();
        frame.expected = entry->nextEntry;
        frame.key = entry->key;
        if (!entry->fastPathType || frame.isUpdating || errors_)
            return readEntry(frame, *entry, source.readValue());
        if (entry->rankIndex)
            getRank(frame, *entry->rankIndex) = primaryRank;
        const Styles styles = entry->field->applyStyles(frame.styles);
        const MappingPlan* plan = nullptr;
        const auto getSlot = [&] {
            return Slot{entry->fastPathType, static_cast<char*>(frame.value) + entry->offset, styles,
                        entry->field->getNullPolicy()};
        };
        if (!readNested(source, *entry->fastPathType, styles, plan, getSlot))
            return;
    }
}

template <bool HasFrame, class Source>
[[gnu::always_inline]] inline const KeyEntry*
ModelReader::readLeafFields(Source& source, const KeyGroup& group, void* base, Frame* frame) {
    const KeyEntry* expected = HasFrame ? frame->expected : group.entries.data();
    for (bool hasEntry = source.hasEntry(!HasFrame || source.isAtContainerStart()); hasEntry;
         hasEntry = source.hasEntry(false)) {
        const KeyEntry* entry = expected;
        if ((HasFrame && !entry) || !source.consumeKey(entry->expected)) [[unlikely]] {
            entry = readUnexpectedKey(source, group, expected, frame);
            if (!entry)
                continue;
        }
        if (!entry->fastPathType || (HasFrame && frame->isUpdating) ||
            !tryReadLeaf(source, *entry->fastPathType, static_cast<char*>(base) + entry->offset)) [[unlikely]]
            return entry;
        if (HasFrame && entry->rankIndex)
            getRank(*frame, *entry->rankIndex) = primaryRank;
        expected = entry->nextEntry;
    }
    return nullptr;
}

template <class Source>
const KeyEntry* ModelReader::readUnexpectedKey(Source& source, const KeyGroup& group,
                                               const KeyEntry* expected, Frame* frame) {
    if constexpr (Source::hasInlineSteps) {
        for (std::size_t i = 0; expected && i < KeyEntry::substituteCount; ++i)
            if (const KeyEntry* substitute = expected->getSubstitute(i);
                substitute && source.consumeKey(substitute->expected))
                return substitute;
    }
    const Token& key = source.readKey();
    if (key.kind == TokenKind::string) {
        // A comparison is faster than hashing a long key.
        if (expected && key.size > ShortStringKey::coveredSize && key.text() == expected->key)
            return expected;
        if (const KeyEntry* entry = group.find(key.text())) {
            if (Source::hasInlineSteps && expected)
                expected->addSubstitute(*entry);
            return entry;
        }
    }
    if (frame && (frame->plan->catchAll || rejectsUnknownKeys_))
        readUnknownKey(*frame, key, source.readValue());
    else
        source.skipValue();
    return nullptr;
}

template <class Source>
[[gnu::always_inline]] inline void ModelReader::readSequence(Source& source, Frame& frame) {
    const Type& element = *frame.type->element;
    if (element.kind <= TypeKind::string)
        return readScalarElements(source, frame);
    if constexpr (Source::hasInlineSteps) {
        if (element.kind == TypeKind::record && element.form == TypeForm::standard)
            return readStructElements(source, frame);
        if (element.kind == TypeKind::sequence && !element.container->append)
            return readArrayElements(source, frame);
    }
    readElements(source, frame, [&] { return readElement(source, frame); });
}

template <class Source, class ReadElement>
[[gnu::always_inline]] inline void ModelReader::readElements(Source& source, Frame& frame,
                                                             ReadElement readNext) {
    for (bool hasElement = source.hasElement(frame.count == 0); hasElement;
         hasElement = source.hasElement(false)) {
        if (frame.count++ == frame.recountIndex) [[unlikely]]
            reserveRemainingElements(frame);
        if (!readNext()) [[unlikely]]
            return;
    }
    frames_.pop();
}

template <class Source> void ModelReader::readScalarElements(Source& source, Frame& frame) {
    const Type& element = *frame.type->element;
    const auto append = frame.type->container->append;
    readElements(source, frame, [&]() __attribute__((always_inline)) {
        return tryReadScalar(source, element, [&] { return append(frame.value); }) ||
               readElement(source, frame);
    });
}

template <class Source> void ModelReader::readStructElements(Source& source, Frame& frame) {
    const auto append = frame.type->container->append;
    const MappingPlan* plan = frame.plan; // It is set once an element has needed no frame.
    readElements(source, frame, [&]() __attribute__((always_inline)) {
        if (!source.isAtDictionary()) [[unlikely]]
            return readElement(source, frame);
        source.consumeToken();
        if (!plan) [[unlikely]] {
            hasUnreadContainer_ = true;
            const MappingPlan& found = MappingPlan::of(*frame.type->element, frame.styles);
            if (needsFrame(found) || frames_.size() >= maxStructDepth_)
                return readDictionary(source, found, appendSlot(frame));
            hasUnreadContainer_ = false;
            frame.plan = plan = &found;
        }
        return readFieldsLazily(source, *plan, append(frame.value), frame.styles.dates);
    });
}

template <class Source> void ModelReader::readArrayElements(Source& source, Frame& frame) {
    std::size_t size = 0; // Of every element, once one exists.
    const Type& element = *frame.type->element;
    const auto append = frame.type->container->append;
    readElements(source, frame, [&]() __attribute__((always_inline)) {
        if (!source.isAtArray()) [[unlikely]]
            return readElement(source, frame);
        source.consumeToken();
        hasUnreadContainer_ = true;
        void* value = append(frame.value);
        if (size == 0) [[unlikely]]
            size = element.container->size(value);
        return readLeafElements<false>(source, element, value, size, frame.styles);
    });
}

template <class Source> bool ModelReader::readElement(Source& source, Frame& frame) {
    return readNested(source, *frame.type->element, frame.styles, frame.plan,
                      [&] { return appendSlot(frame); });
}

// getSlot() may throw, so it is called when the token has been consumed, as recover() expects.
template <class Source, class GetSlot>
[[gnu::always_inline]] inline bool ModelReader::readNested(Source& source, const Type& type, Styles styles,
                                                           const MappingPlan*& plan, GetSlot getSlot) {
    if (source.isAtDictionary()) {
        source.consumeToken();
        hasUnreadContainer_ = true;
        if (plan || (plan = findFieldsPlan(type, styles)) != nullptr)
            return readDictionary(source, *plan, getSlot());
        open(getSlot(), source.getContainerToken());
    } else if (source.isAtArray()) {
        source.consumeToken();
        hasUnreadContainer_ = true;
        if (type.kind == TypeKind::sequence && type.container->append)
            openSequence(source, getSlot());
        else if (type.kind == TypeKind::sequence || isPositional(type))
            return readPositional(source, getSlot());
        else
            open(getSlot(), source.getContainerToken());
    } else {
        const Token& token = source.readValue();
        hasUnreadContainer_ = false;
        open(getSlot(), token);
    }
    return false;
}

template <class Source>
bool ModelReader::readDictionary(Source& source, const MappingPlan& declared, const Slot& slot) {
    const auto [plan, base] = prepareFields(declared, slot);
    const DateEncoding dates = declared.cls ? styles_.dates : slot.styles.dates;
    if (needsFrame(*plan)) {
        pushFields(*plan, base, dates, false);
        return false;
    }
    hasUnreadContainer_ = false;
    return readFieldsLazily(source, *plan, base, dates);
}

template <class Source>
[[gnu::always_inline]] inline bool ModelReader::readFieldsLazily(Source& source, const MappingPlan& plan,
                                                                 void* base, const DateEncoding& dates) {
    const KeyEntry* entry = readLeafFields<false>(source, plan.root, base, nullptr);
    if (!entry) [[likely]]
        return true;
    Frame& frame = pushFields(plan, base, dates, false);
    frame.expected = entry;
    frame.isAtValue = true;
    return false;
}

template <class Source> bool ModelReader::readPositional(Source& source, const Slot& slot) {
    const Type& type = *slot.type;
    if (type.kind == TypeKind::record)
        return readLeafElements<true>(source, type, slot.value, type.fields.size(), slot.styles);
    return readLeafElements<false>(source, type, slot.value, type.container->size(slot.value), slot.styles);
}

template <bool IsTuple, class Source>
[[gnu::always_inline]] inline bool ModelReader::readLeafElements(Source& source, const Type& type,
                                                                 void* value, std::size_t size,
                                                                 const Styles& styles) {
    hasUnreadContainer_ = false;
    CAROB_ASSERT(IsTuple || size == 0 || type.container->elements(value) == value);
    std::size_t count = 0;
    for (bool hasElement = source.hasElement(true); hasElement;
         hasElement = source.hasElement(false), ++count) {
        const auto getTarget = [&]() __attribute__((always_inline)) {
            return IsTuple ? type.fields[count].address(value)
                           : static_cast<char*>(value) + count * type.element->size;
        };
        if (count >= size || !tryReadScalar(source, IsTuple ? *type.fields[count].type : *type.element,
                                            getTarget)) [[unlikely]] {
            suspendPositional({&type, value, styles}, count, source.readValue());
            return false;
        }
    }
    if (count != size) [[unlikely]]
        throwWrongElementCount(size, count);
    return true;
}

template <class Source>
[[gnu::always_inline]] inline void ModelReader::openSequence(Source& source, const Slot& slot) {
    const ContainerOperations& container = *slot.type->container;
    if (slot.initialState != InitialState::defaultValue)
        container.clear(slot.value);
    const std::size_t estimate = source.estimateElementCount(isWorthCounting(*slot.type));
    container.reserve(slot.value, estimate);
    push(Step::sequence, slot).recountIndex = static_cast<std::uint32_t>(std::max(estimate, minRecountIndex));
}

[[gnu::always_inline]] inline const MappingPlan* ModelReader::findFieldsPlan(const Type& type,
                                                                             Styles styles) const {
    if (type.kind == TypeKind::record)
        return type.form == TypeForm::standard ? &MappingPlan::of(type, styles) : nullptr;
    const Class declared = type.kind == TypeKind::object ? type.object->declaredClass() : Class();
    if (!declared)
        return nullptr;
    const MappingPlan& plan = MappingPlan::of(declared, styles_.keys);
    return plan.form.category == ValueCategory::model ? &plan : nullptr;
}

[[gnu::always_inline]] inline ModelReader::FieldsTarget
ModelReader::prepareFields(const MappingPlan& declared, const Slot& slot) {
    if (!declared.cls) {
        if (!frames_.empty() && frames_.size() >= maxStructDepth_) [[unlikely]]
            checkStructDepth();
        if (slot.initialState == InitialState::unknown)
            resetStruct(*slot.type, slot.value);
        return {&declared, slot.value};
    }
    const MappingPlan& plan =
        declared.discriminator ? resolvePlan(declared, declared.declaresDiscriminator ? nullptr : &declared)
                               : declared;
    Id object = plan.cls.instantiate();
    Instance* instance = toInstance(object.word());
    // The class is the declared one or a subclass, so the handle adopts the object without a check or a
    // retain.
    static_cast<Id&>(getValueAt<Handle>(slot.value)) = std::move(object);
    return {&plan, instance};
}

[[gnu::always_inline]] inline ModelReader::Frame&
ModelReader::pushFields(const MappingPlan& plan, void* base, DateEncoding dates, bool isUpdating) {
    Frame& frame = push(Step::fields, {nullptr, base, {plan.keys, dates}});
    frame.plan = &plan;
    frame.group = &plan.root;
    frame.expected = plan.root.entries.data();
    frame.isUpdating = isUpdating;
    frame.count = ranks_.size();
    for (std::size_t i = plan.ranked.size(); i != 0; --i)
        ranks_.push();
    return frame;
}

} // namespace carob::detail
