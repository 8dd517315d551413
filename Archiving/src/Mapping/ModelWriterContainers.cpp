// Starts containers, and writes the contents of sets, maps, tuples and variants.

#include "ModelWriter.h"
#include "PlanCache.h"
#include "VariantPlan.h"

namespace carob::detail {

void ModelWriter::advance(WriteFrame& frame) {
    if (frame.step == WriteStep::keyedItems)
        return writeKeyedItem(frame);
    switch (frame.step) {
    case WriteStep::indexedFields: return writeIndexedField(frame);
    case WriteStep::items: return writeItem(frame);
    case WriteStep::tuple: return writeTupleElement(frame);
    case WriteStep::variant: return finish(ContainerKind::dictionary);
    case WriteStep::extras: return writeExtra(frame);
    default: CAROB_ASSERT(frame.step == WriteStep::temporary); return stack_.popTemporary();
    }
}

void ModelWriter::finish(ContainerKind kind) {
    stack_.close();
    out_.end(kind);
}

void ModelWriter::beginSequence(const Type& type, const void* value, Styles styles) {
    stack_.openSequence(*getCachedPlan<ValueWritePlan>(type, styles).element, type.container->elements(value),
                        type.container->size(value), styles);
    out_.begin(ContainerKind::array);
}

void ModelWriter::beginCollection(const Id& collection, ContainerKind kind, Styles styles) {
    // JSON collections are read back without a model, so Limits::maxDepth applies to them.
    if (out_.isJSON())
        stack_.limitDepth();
    // A converter may change the collection, or release it, while it is being written.
    Id snapshot(Adopt{}, retainSnapshot(collection, getCollectionKind(collection)));
    stack_.openCollection(collection.word(), getStorage(snapshot.word()), kind, styles).snapshot =
        std::move(snapshot);
    stack_.checkForCycle();
    out_.begin(kind);
}

void ModelWriter::beginItems(const Type& type, const void* value, Styles styles) {
    std::vector<KeyedItem> items = collectKeyedItems(type, value, styles);
    const bool hasKeys = type.key && isWrittenAsText(*type.key);
    WriteFrame& frame =
        stack_.open(hasKeys ? WriteStep::keyedItems : WriteStep::items, styles, nullptr, items.size());
    frame.type = &type;
    frame.setScratch({.items = std::move(items)});
    out_.begin(hasKeys ? ContainerKind::dictionary : ContainerKind::array);
}

void ModelWriter::writeKeyedItem(WriteFrame& frame) {
    if (frame.next == frame.scratch->items.size())
        return finish(ContainerKind::dictionary);
    const KeyedItem& item = frame.scratch->items[frame.next++];
    out_.writeStoredKey(item.text());
    write(*frame.type->element, item.value, frame.styles, NullPolicy::preserved);
}

// The keys and values of a map alternate.
void ModelWriter::writeItem(WriteFrame& frame) {
    const Type& type = *frame.type;
    const std::size_t index = type.key ? frame.next / 2 : frame.next;
    if (index == frame.scratch->items.size())
        return finish(ContainerKind::array);
    const KeyedItem& item = frame.scratch->items[index];
    if (++frame.next; type.key && frame.next % 2 == 1)
        return write(*type.key, item.key, frame.styles, NullPolicy::element);
    write(*type.element, item.value, frame.styles, type.key ? NullPolicy::preserved : NullPolicy::element);
}

void ModelWriter::writeStandardRecord(const Type& type, const void* value, Styles styles) {
    if (type.form == TypeForm::monostate)
        return out_.writeNull();
    if (isPositional(type)) {
        stack_.open(WriteStep::tuple, styles, value, type.fields.size()).type = &type;
        return out_.begin(ContainerKind::array);
    }
    const VariantPlan& plan = VariantPlan::of(type, styles);
    const ActiveAlternative active = getActiveAlternative(type, value);
    const VariantPlan::Alternative& alternative = plan.alternatives[active.index];
    if (plan.form == VariantPlan::Form::named) {
        stack_.open(WriteStep::variant, styles, &alternative, 1).next = 1;
        out_.begin(ContainerKind::dictionary);
        out_.writeStoredKey(alternative.name);
    } else {
        plan.checkUnnamedValue(active, out_.isJSON());
    }
    write(active.type, active.value, plan.getStyles(alternative), NullPolicy::preserved);
}

void ModelWriter::writeTupleElement(WriteFrame& frame) {
    if (frame.next == frame.type->fields.size())
        return finish(ContainerKind::array);
    const RecordField& field = frame.type->fields[frame.next++];
    write(*field.type, field.address(frame.value), frame.styles, NullPolicy::preserved);
}

} // namespace carob::detail
