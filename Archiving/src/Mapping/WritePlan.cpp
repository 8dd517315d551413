#include "WritePlan.h"

#include <carob/Runtime/detail/Scalar.h>

#include <array>
#include <bit>

namespace carob::detail {

namespace {

/// Whether the std::vector `type` consists of the pointers to its first element, its end and the end of its
/// capacity. A debug mode or an allocator may change that, so a sample is examined.
bool hasPointerLayout(const Type& type) {
    using Pointers = std::array<const char*, 3>;
    if (type.size != sizeof(Pointers))
        return false;
    const AnyValue sample(type);
    type.container->reserve(sample.get(), 1);
    const auto* first = static_cast<const char*>(type.container->elements(sample.get()));
    return loadUnaligned<Pointers>(sample.get()) == Pointers{first, first, first + type.element->size};
}

/// Whether `type` is a std::optional that the writer can read in place. In libstdc++ and libc++, an optional
/// stores its contents first and then a bool. The contents must be a type that is never written as null.
bool isInPlaceOptional(const Type& type) {
    if (type.kind != TypeKind::optional || type.form != TypeForm::standard)
        return false;
    const Type& contents = *type.element;
    return type.size == contents.size + contents.alignment && contents.kind != TypeKind::optional &&
           contents.kind != TypeKind::object;
}

std::uint16_t getIntegerFlag(const Type& type) {
    if (type.kind == TypeKind::signedInteger && type.size >= sizeof(std::int32_t))
        return type.size == sizeof(std::int32_t) ? WriteFlags::int32 : WriteFlags::int64;
    return isIntegerType(type) ? WriteFlags::otherInteger : WriteFlags::general;
}

/// Returns the multiplicative inverse of `odd` modulo 2^64. Each Newton iteration doubles the correct bits.
std::size_t invertOddInteger(std::size_t odd) {
    std::size_t inverse = odd;
    while (odd * inverse != 1)
        inverse *= 2 - odd * inverse;
    return inverse;
}

} // namespace

void ValueWritePlan::describe(const Type& valueType, Styles valueStyles, bool keepsDates) {
    const bool isOptional = isInPlaceOptional(valueType);
    styles = valueStyles;
    overridesDates = keepsDates;
    type = &valueType;
    contentType = isOptional ? valueType.element : &valueType;
    size = type->size;
    sizeShift = std::countr_zero(size);
    inverseOddSize = invertOddInteger(size >> sizeShift);
    contentSize = contentType->size;
    flags = describeContents();
    if (isOptional && flags != WriteFlags::general)
        flags |= WriteFlags::optional;
}

/// Returns the flag for `contentType`, and describes its elements.
std::uint16_t ValueWritePlan::describeContents() {
    const Type& contents = *contentType;
    switch (contents.kind) {
    case TypeKind::boolean: return WriteFlags::boolean;
    case TypeKind::signedInteger:
    case TypeKind::unsignedInteger: return getIntegerFlag(contents);
    case TypeKind::enumeration:
        if (!contents.cases.empty())
            return WriteFlags::general;
        return getIntegerFlag(*contents.element);
    case TypeKind::floatingPoint:
        return contents.size == sizeof(float) ? WriteFlags::real32 : WriteFlags::real;
    case TypeKind::string: return WriteFlags::string;
    case TypeKind::object:
        return contents.object->canBeNil && contents != typeOf<Id>() ? WriteFlags::reference
                                                                     : WriteFlags::handle;
    case TypeKind::sequence:
        if (contents.form != TypeForm::standard || !contents.container->elements)
            return WriteFlags::general;
        if (contents.container->append) {
            describeElement(*contents.element, NullPolicy::element);
            return hasPointerLayout(contents) ? WriteFlags::vector : WriteFlags::general;
        }
        describeElement(*contents.element, NullPolicy::preserved);
        // An array of no elements may have the size of an array of one.
        elementCount = contents.size / contents.element->size;
        return elementCount > 1 ? WriteFlags::fixedArray : WriteFlags::general;
    case TypeKind::record:
        if (contents.form == TypeForm::standard)
            return WriteFlags::record;
        if (contents.form != TypeForm::pair || *contents.fields[0].type != *contents.fields[1].type)
            return WriteFlags::general;
        describeElement(*contents.fields[0].type, NullPolicy::preserved);
        elementCount = 2;
        return WriteFlags::fixedArray;
    default: return WriteFlags::general;
    }
}

void ValueWritePlan::describeElement(const Type& elementType, NullPolicy elementNullPolicy) {
    element = std::make_unique<ValueWritePlan>();
    element->nullPolicy = elementNullPolicy;
    element->describe(elementType, styles, false);
}

const MappingPlan& ValueWritePlan::resolveRecordPlan() const {
    const MappingPlan& plan = MappingPlan::of(*contentType, styles);
    recordPlan.store(&plan, std::memory_order_release);
    return plan;
}

void attachWritePlans(KeyGroup& group, KeyStyle keys) {
    std::shared_ptr<MemberWritePlan[]> members(new MemberWritePlan[group.entries.size() + 1]);
    MemberWritePlan* member = members.get();
    for (KeyEntry& entry : group.entries) {
        member->entry = &entry;
        member->key = JSONKey(entry.key);
        if (const MappedField* field = entry.field; entry.writesField && !entry.isDiscriminator &&
                                                    !field->converter &&
                                                    !(field->member && field->member->isAtomic)) {
            member->offset = field->offset;
            member->value.nullPolicy = field->getNullPolicy();
            member->value.describe(*field->type, field->applyStyles({.keys = keys}),
                                   field->dates.has_value());
        }
        if (entry.group)
            attachWritePlans(*entry.group, keys);
        ++member;
    }
    member->value.flags = WriteFlags::end;
    group.writePlans = std::move(members);
}

} // namespace carob::detail
