#include "ErrorPaths.h"
#include "MappingScalars.h"
#include "ModelReaderLoops.h"
#include "PathText.h"

#include <carob/Archiving/NumberLiteral.h>
#include <carob/Foundation/Data.h>
#include <carob/Foundation/Null.h>
#include <carob/Foundation/String.h>

namespace carob::detail {

namespace {

/// Whether `$null` means nil for `type`. An Id, like a string, keeps the text.
bool readsNullStringAsNil(const Type& type) {
    if (type.kind != TypeKind::object)
        return type.kind == TypeKind::optional;
    const Class declared = type.object->declaredClass();
    if (!declared)
        return false;
    const ValueCategory category = MappingPlan::of(declared, KeyStyle::asDeclared).form.category;
    return category == ValueCategory::null || (type.object->canBeNil && category != ValueCategory::anyObject);
}

} // namespace

const MappingPlan& ModelReader::prepareUpdate(const Id& model) {
    if (model.isNil())
        throw Error(ErrorCode::nilValue, "the model to update is nil");
    const MappingPlan& plan = MappingPlan::of(originalClassOf(model), styles_.keys);
    if (plan.form.category != ValueCategory::model)
        throw Error(ErrorCode::invalidArgument,
                    "expected a model to update, found an object of class " + plan.name);
    changes_.reserve(std::min<std::size_t>(plan.fields.size(), 8));
    return plan;
}

void ModelReader::openUpdatedModel(const Id& model, const MappingPlan& plan) {
    const Token token = source_.root();
    if (token.kind != TokenKind::beginDictionary &&
        !(token.kind == TokenKind::beginArray && plan.root.canBeArray))
        throwUnexpected(token, "a dictionary for " + plan.name);
    if (const MappingPlan& named = resolvePlan(plan, &plan); &named != &plan)
        throw Error(ErrorCode::typeMismatch,
                    "an update cannot change the class from " + plan.name + " to " + named.name);
    pushFields(plan, toInstance(model.word()), styles_.dates, true);
    selectContainerForm(token);
}

void ModelReader::recordError(const std::exception& thrown) {
    if (source_.hasFailed())
        throw;
    Error error = translateCurrentException(buildKeyPath());
    if (!errors_ || findRecoveryDepth() == 0 || error.code() == ErrorCode::limitExceeded ||
        dynamic_cast<const UnmappableClassError*>(&thrown)) {
        source_.locate(error);
        throw std::move(error);
    }
    errors_->push_back(std::move(error));
}

void ModelReader::advanceOther(Frame& frame) {
    switch (frame.step) {
    case Step::indexedFields: return readIndexedField(frame);
    case Step::fixedArray: return readFixedArray(frame);
    case Step::tuple: return readTuple(frame);
    case Step::variant: return readNamedAlternative(frame);
    case Step::set: return readSet(frame);
    case Step::map: return readMap(frame);
    default: return finishDeferred();
    }
}

/// Returns the number of frames up to the innermost one that can omit an invalid value. A tuple or a variant
/// cannot, so it is invalid as a whole.
std::size_t ModelReader::findRecoveryDepth() const noexcept {
    std::size_t depth = frames_.size();
    for (; depth != 0; --depth)
        if (const Step step = frames_.begin()[depth - 1].step;
            step <= Step::map && step != Step::tuple && step != Step::variant)
            break;
    return depth;
}

/// Discards the invalid value from the innermost container that can omit it.
void ModelReader::recover() {
    skipValue();
    for (const std::size_t depth = findRecoveryDepth(); frames_.size() > depth; frames_.pop())
        if (const Frame& inner = frames_.top(); inner.step <= Step::map)
            source_.skipRemainingItems(inner.step == Step::fields || inner.step == Step::variant ||
                                       inner.isDictionary);
    Frame& frame = frames_.top();
    frame.isPending = false;
    if (frame.step == Step::sequence)
        frame.type->container->truncate(frame.value, frame.count - ++frame.droppedCount);
    else if (frame.step <= Step::indexedFields && frame.field && frame.field->rankIndex)
        getRank(frame, *frame.field->rankIndex) = frame.oldRank;
}

std::string ModelReader::buildKeyPath() const {
    std::string path;
    for (const Frame& frame : frames_) {
        if (frame.step == Step::fields ||
            ((frame.step == Step::map || frame.step == Step::variant) && frame.key.data() != nullptr))
            appendPathKey(path, frame.key);
        else if (frame.step == Step::indexedFields)
            appendPathIndex(path, frame.elementCount - 1);
        else if (frame.step <= Step::map && frame.step != Step::variant)
            appendPathIndex(path, frame.count - 1);
    }
    return path;
}

bool ModelReader::nextElement(Token& element) {
    const bool isFound = source_.nextElement(element);
    hasUnreadContainer_ = isFound && element.opensContainer();
    return isFound;
}

void ModelReader::skipValue() {
    if (std::exchange(hasUnreadContainer_, false))
        source_.skipContainer();
}

Id ModelReader::takeObject(const Token& token) {
    hasUnreadContainer_ = false;
    return source_.takeObject(token);
}

ModelReader::Scratch& ModelReader::getScratch(Frame& frame) {
    if (!frame.scratch)
        frame.scratch = std::make_unique_for_overwrite<Scratch>();
    return *frame.scratch;
}

/// Resets `value` to the default of `type`, and reuses its storage if it already has that type.
void* ModelReader::resetValue(AnyValue& value, const Type& type) {
    // These constructors cannot throw.
    if (value.type() == &type && type.kind <= TypeKind::optional) {
        if (!type.isTrivial)
            type.destroy(value.get());
        type.construct(value.get());
    } else {
        value = AnyValue(type);
    }
    return value.get();
}

void* ModelReader::newScratchValue(Frame& frame, const Type& type) {
    return resetValue(getScratch(frame).value, type);
}

/// A small struct needs no allocation for its temporary.
void ModelReader::resetStruct(const Type& type, void* value) {
    alignas(std::max_align_t) std::byte temporary[512];
    if (type.size > sizeof temporary || type.alignment > alignof(std::max_align_t))
        return type.moveAssign(value, AnyValue(type).get());
    type.construct(temporary);
    const std::unique_ptr<void, void (*)(void*)> owner(temporary, type.destroy);
    type.moveAssign(value, temporary);
}

// Values.

void ModelReader::open(const Slot& slot, const Token& token) {
    hasUnreadContainer_ = token.opensContainer();
    const Type& type = *slot.type;
    if (token.kind == TokenKind::nullString && type.kind != TypeKind::represented &&
        type.form != TypeForm::variant && type.form != TypeForm::monostate) [[unlikely]] {
        Token resolved = token;
        resolved.kind = readsNullStringAsNil(type) ? TokenKind::null : TokenKind::string;
        return open(slot, resolved);
    }
    switch (type.kind) {
    case TypeKind::object: return openObject(slot, token);
    case TypeKind::sequence:
    case TypeKind::set:
    case TypeKind::map: return openContainer(slot, token);
    case TypeKind::represented: return openConverted(slot, *type.element, *type.representation, token);
    case TypeKind::weak: return skipValue();
    case TypeKind::optional:
        if (token.kind == TokenKind::null)
            return type.container->clear(slot.value);
        if (slot.initialState == InitialState::merged && type.container->size(slot.value) != 0)
            return open({type.element, type.container->elements(slot.value), slot.styles, NullPolicy::nil,
                         slot.initialState},
                        token);
        return open({type.element, type.container->append(slot.value), slot.styles, NullPolicy::nil,
                     InitialState::defaultValue},
                    token);
    case TypeKind::record:
        if (type.form != TypeForm::standard)
            return openStandardRecord(slot, token);
        return openFields(MappingPlan::of(type, slot.styles), slot, token);
    default:
        if (!tryStoreFastPath(token, type, slot.value))
            storeToken(token, type, slot.value, slot.styles.dates);
    }
}

void ModelReader::openFields(const MappingPlan& declared, const Slot& slot, const Token& token) {
    const bool isArray = token.kind == TokenKind::beginArray;
    if (token.kind != TokenKind::beginDictionary && !(isArray && declared.root.canBeArray))
        throwUnexpected(token, "a dictionary for " + declared.name);
    const auto [plan, base] = prepareFields(declared, slot);
    if (declared.cls)
        pushFields(*plan, base, styles_.dates, false);
    else
        pushFields(*plan, base, slot.styles.dates, slot.initialState == InitialState::merged);
    if (isArray)
        selectContainerForm(token);
}

void ModelReader::openContainer(const Slot& slot, const Token& token) {
    const Type& type = *slot.type;
    if (token.kind == TokenKind::beginArray && type.kind == TypeKind::sequence && type.container->append)
        return openSequence(source_, slot);
    if (type.form == TypeForm::bytes) {
        if (token.kind == TokenKind::object && token.object->is<Data>())
            return assignBytes(slot.value, Data::from(*token.object).view());
        if (token.kind != TokenKind::string)
            throwUnexpected(token, "data as base64");
        return assignBytes(slot.value, Data::fromBase64(token.text()).view());
    }
    if (type.kind == TypeKind::map) {
        if (token.kind != (isWrittenAsText(*type.key) ? TokenKind::beginDictionary : TokenKind::beginArray))
            throwUnexpected(token,
                            isWrittenAsText(*type.key) ? "a dictionary" : "an array of keys and values");
    } else if (token.kind != TokenKind::beginArray) {
        throwUnexpected(token, "an array");
    }
    if (!type.container->clear) {
        push(Step::fixedArray, slot);
        return;
    }
    type.container->clear(slot.value);
    push(type.kind == TypeKind::map ? Step::map : Step::set, slot).isDictionary =
        token.kind == TokenKind::beginDictionary;
}

void ModelReader::openConverted(const Slot& slot, const Type& representation,
                                const RepresentationOperations& conversion, const Token& token) {
    if (frames_.size() >= maxStructDepth_ && isComposedRepresentation(*slot.type)) [[unlikely]]
        checkStructDepth();
    Frame& frame = push(Step::convert, slot);
    getScratch(frame).conversion = &conversion;
    open({&representation, newScratchValue(frame, representation), slot.styles, slot.nullPolicy}, token);
}

void ModelReader::openObject(const Slot& slot, const Token& token) {
    const ObjectOperations& operations = *slot.type->object;
    const Class declared = operations.declaredClass();
    const MappingPlan* plan = declared ? &MappingPlan::of(declared, styles_.keys) : nullptr;
    const ValueCategory category = plan ? plan->form.category : ValueCategory::anyObject;

    if (token.kind == TokenKind::null && category != ValueCategory::null) {
        if (!acceptsNull(*slot.type, slot.nullPolicy))
            throwUnexpected(token, plan ? plan->name : "a value");
        return operations.assign(slot.value, !plan && slot.nullPolicy != NullPolicy::nil ? Id(Null()) : Id());
    }
    if (category == ValueCategory::anyObject ||
        (token.kind == TokenKind::object && classOf(*token.object).isSubclassOf(declared)))
        return operations.assign(slot.value, takeObject(token));
    if (category == ValueCategory::model)
        return openFields(*plan, slot, token);
    if (!plan->form.representation)
        return operations.assign(slot.value, readFoundationValue(*plan, token, slot.styles.dates));
    Frame& frame = push(Step::form, slot);
    frame.plan = plan;
    open({plan->form.representation, newScratchValue(frame, *plan->form.representation), slot.styles}, token);
}

Id ModelReader::readFoundationValue(const MappingPlan& plan, const Token& token, DateEncoding dates) {
    switch (plan.form.category) {
    case ValueCategory::number: return convertToNumber(token);
    case ValueCategory::decimal: return convertToDecimal(token);
    case ValueCategory::numberLiteral:
        if (getNumericText(token).empty())
            throwUnexpected(token, "a number");
        return make<NumberLiteral>(getNumericText(token));
    case ValueCategory::date: return convertToDate(token, dates);
    case ValueCategory::string: {
        String text = token.kind == TokenKind::string ? String::fromValidUTF8(token.text())
                                                      : String(convertToText(token));
        return plan.cls == MutableString::classObject() ? Id(MutableString(text))
                                                        : Id(Adopt{}, text.leakWord());
    }
    case ValueCategory::data:
        if (token.kind != TokenKind::string)
            throwUnexpected(token, "data as base64");
        return Data::fromBase64(token.text());
    case ValueCategory::dictionary: {
        if (token.kind != TokenKind::beginDictionary)
            throwUnexpected(token, "a dictionary");
        const Dictionary entries = Dictionary::from(takeObject(token));
        return plan.cls == MutableDictionary::classObject() ? Id(entries.mutableCopy()) : Id(entries);
    }
    default:
        if (token.kind != TokenKind::null)
            throwUnexpected(token, "null");
        return Null();
    }
}

void ModelReader::finishDeferred() {
    Frame frame = std::move(frames_.top());
    frames_.pop();
    CAROB_ASSERT(frame.step > Step::map && frame.scratch);
    AnyValue& value = frame.scratch->value;
    if (frame.type->form == TypeForm::path && frame.scratch->conversion == frame.type->representation)
        unescapePathText(getValueAt<std::string>(value.get()));
    if (frame.step == Step::convert)
        frame.scratch->conversion->decode(value.get(), frame.value);
    else if (frame.step == Step::form)
        frame.type->object->assign(frame.value, frame.plan->form.decode(value.get()));
    else if (frame.field)
        commit(frame.value, *frame.field, frame.isUpdating, std::move(value));
    else
        frame.type->moveAssign(frame.value, value.get());
}

} // namespace carob::detail
