// The functions of ModelReader that read variants and tuples, and that limit the nesting of structs.

#include "MappingScalars.h"
#include "ModelReaderLoops.h"
#include "VariantPlan.h"

#include <carob/Foundation/KeyValueCoding.h>

#include <format>

namespace carob::detail {

void ModelReader::openStandardRecord(const Slot& slot, const Token& token) {
    const Type& type = *slot.type;
    if (type.form == TypeForm::variant)
        return openVariant(slot, token);
    if (type.form == TypeForm::monostate) {
        if (token.kind != TokenKind::null && token.kind != TokenKind::nullString)
            throwUnexpected(token, "null");
    } else if (token.kind == TokenKind::beginArray) {
        push(Step::tuple, slot);
    } else {
        throwUnexpected(token, std::format("an array of {} elements", type.fields.size()));
    }
}

void ModelReader::openVariant(const Slot& slot, const Token& token) {
    const VariantPlan& plan = VariantPlan::of(*slot.type, slot.styles);
    const VariantPlan::Alternative* alternative = nullptr;
    if (token.kind != TokenKind::beginDictionary || plan.form == VariantPlan::Form::bare) {
        alternative = &plan.selectByType(token);
    } else if (plan.form == VariantPlan::Form::named) {
        push(Step::variant, slot);
        return;
    } else {
        const std::optional<Token> value = source_.findValue(plan.discriminator);
        try {
            if (!value)
                throw Error(ErrorCode::missingKey,
                            "the discriminator key of " + slot.type->name() + " is missing");
            alternative = &plan.selectByName(convertToText(*value));
        } catch (Error& error) {
            error.prependKey(escapeKey(plan.discriminator));
            throw;
        }
    }
    open({&getAlternativeType(*alternative->field), emplaceAlternative(*alternative->field, slot.value),
          plan.getStyles(*alternative), NullPolicy::preserved, InitialState::defaultValue},
         token);
}

/// Reads the only entry of `{"Name": value}` and, when called again, the end of that dictionary.
void ModelReader::readNamedAlternative(Frame& frame) {
    Token key;
    Token token;
    const bool hasEntry = source_.nextEntry(key, token);
    const bool isFirst = frame.count++ == 0;
    hasUnreadContainer_ = hasEntry && token.opensContainer();
    frame.key = {};
    const Type& type = *frame.type;
    if (!hasEntry)
        frames_.pop();
    if (hasEntry != isFirst)
        throw Error(ErrorCode::typeMismatch,
                    std::format("expected a dictionary with exactly one of the keys {}, found {}",
                                listAlternativeNames(type), isFirst ? "no key" : "a second key"));
    if (!hasEntry)
        return;
    const VariantPlan::Alternative& alternative =
        VariantPlan::of(type, frame.styles).selectByName(convertToText(key));
    frame.key = alternative.name;
    open({&getAlternativeType(*alternative.field), emplaceAlternative(*alternative.field, frame.value),
          frame.styles, NullPolicy::preserved, InitialState::defaultValue},
         token);
}

void ModelReader::readTuple(Frame& frame) {
    Token token;
    if (!nextElement(token))
        return finishFixedArray(frame.type->fields.size());
    openTupleElement(frame, token);
}

void ModelReader::openTupleElement(Frame& frame, const Token& token) {
    const std::span<const RecordField> fields = frame.type->fields;
    if (frame.count++ >= fields.size())
        return skipValue();
    const RecordField& field = fields[frame.count - 1];
    open({field.type, field.address(frame.value), frame.styles, NullPolicy::preserved}, token);
}

// Reading needs no stack, but the destructor of a recursive struct does.
void ModelReader::checkStructDepth() {
    std::size_t depth = 0;
    for (const Frame* frame = frames_.end(); frame != frames_.begin();) {
        --frame;
        if (frame->step <= Step::indexedFields && frame->plan->cls)
            return;
        const bool isStruct = frame->step <= Step::indexedFields
                                  ? !frame->isGroup
                                  : frame->step == Step::convert && isComposedRepresentation(*frame->type);
        if (isStruct && ++depth == maxStructDepth_) {
            frames_.truncate(maxDepthErrorPathLength);
            throwStructDepthExceeded(maxStructDepth_);
        }
    }
}

} // namespace carob::detail
