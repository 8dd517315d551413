// Writes the parts of models and structs that attributes affect: key groups, discriminators, converted and
// atomic fields, and catch-all entries.

#include "AlternateForms.h"
#include "GroupLayout.h"
#include "ModelWriter.h"

#include <carob/Runtime/detail/IvarAccess.h>

namespace carob::detail {

void ModelWriter::beginFields(const MappingPlan& plan, const void* base, DateEncoding dates, Word object) {
    if (hasFixedKeys(plan)) {
        stack_.openGroup(plan, plan.root, base, dates, plan.fields.size(), object);
        out_.begin(ContainerKind::dictionary);
    } else {
        beginGroup(plan, plan.root, base, dates, plan.catchAll ? plan.catchAll->boxValue(base) : Id(),
                   object);
    }
    if (object != 0)
        stack_.checkForCycle();
}

/// Opens the array or dictionary for `group`. `extras` is the Dictionary of its catch-all entries, or nil.
[[gnu::noinline]] void ModelWriter::beginGroup(const MappingPlan& plan, const KeyGroup& group,
                                               const void* base, DateEncoding dates, const Id& extras,
                                               Word object) {
    const auto arraySize = computeArraySize(plan, group, base, extras, writesNulls_);
    WriteFrame& frame =
        stack_.openGroup(plan, group, base, dates, arraySize.value_or(group.entries.size()), object);
    if (arraySize)
        frame.step = WriteStep::indexedFields;
    if (!extras.isNil())
        frame.setScratch(arraySize ? WriteScratch{.indexedExtras = extras}
                                   : WriteScratch{.extras = CatchAllEntries(extras)});
    out_.begin(arraySize ? ContainerKind::array : ContainerKind::dictionary);
}

void ModelWriter::writeMember(WriteFrame& frame, const MemberWritePlan& member) {
    const MappingPlan& plan = *frame.plan;
    const KeyEntry& entry = *member.entry;
    if (entry.isDiscriminator) {
        out_.writeKey(member);
        if (plan.canUnquoteDiscriminator &&
            plan.isDiscriminatorUnquoted != hasAlternateForm(plan, frame.value, entry.key))
            return out_.writeUnquoted(plan.discriminatorValue);
        return out_.writeStoredString(plan.discriminatorValue);
    }
    if (entry.writesField)
        return writeField(frame, *entry.field, &member);
    // Catch-all entries are always dictionaries, so those that came from an array need their group.
    if (!entry.writesGroup && !(entry.group && entry.group->containsIndexKey))
        return;
    const Id extras = frame.scratch ? frame.scratch->extras.takeDictionary(entry.key) : Id();
    if (extras.isNil() && !hasOutput(plan, entry, frame.value, writesNulls_))
        return;
    out_.writeKey(member);
    beginGroup(plan, *entry.group, frame.value, frame.styles.dates, extras);
}

/// Writes `field` after the key of `keyedMember`, or as an element of an array if that is null.
void ModelWriter::writeField(const WriteFrame& frame, const MappedField& field,
                             const MemberWritePlan* keyedMember) {
    const MappingPlan& plan = *frame.plan;
    const Styles styles = field.applyStyles(frame.styles);
    const void* value = static_cast<const char*>(frame.value) + field.offset;
    if (field.member && field.member->isAtomic)
        value = stack_.pushTemporary(
            AnyValue(*field.type, IvarReader(getValueAt<const Instance>(frame.value), *field.member).get()));
    if (keyedMember) {
        if (isNilValue(*field.type, value) && !writesNulls_ && !keyedMember->writesNil(plan))
            return;
        out_.writeKey(*keyedMember);
    }
    if (field.converter)
        writeConverted(*field.type, *field.converter->representation, field.converter->operations, value,
                       styles, field.getNullPolicy());
    else
        write(*field.type, value, styles, field.getNullPolicy());
}

void ModelWriter::writeIndexedField(WriteFrame& frame) {
    if (frame.next == frame.size)
        return finish(ContainerKind::array);
    const std::string index = std::to_string(frame.next++);
    const KeyEntry* entry = frame.group->find(index);
    const Id extra = frame.scratch ? Dictionary::from(frame.scratch->indexedExtras)[index] : Id();
    if (!entry || (extra.isNil() && !hasOutput(*frame.plan, *entry, frame.value, writesNulls_)))
        return writeObject(extra, typeOf<Id>(), frame.styles, NullPolicy::preserved);
    if (entry->writesField)
        return writeField(frame, *entry->field, nullptr);
    beginGroup(*frame.plan, *entry->group, frame.value, frame.styles.dates, extra);
}

/// Turns a `fields` frame that has written its members into the frame for its catch-all entries.
void ModelWriter::beginExtras(WriteFrame& frame) {
    frame.step = WriteStep::extras;
    if (const KeyEntry* entry = frame.scratch->extras.findCollision(*frame.group))
        throw Error(ErrorCode::invalidArgument, std::string(frame.plan->catchAll->name) + " has the key " +
                                                    quoteExcerpt(entry->key) + ", which a property uses");
}

void ModelWriter::writeExtra(WriteFrame& frame) {
    if (frame.next == frame.scratch->extras.size())
        return finish(ContainerKind::dictionary);
    const Id* entry = frame.scratch->extras.getEntry(frame.next++);
    frame.value = entry;
    out_.writeKey(entry[0]);
    writeObject(entry[1], typeOf<Id>(), frame.styles, NullPolicy::preserved);
}

} // namespace carob::detail
