#include <carob/Runtime/detail/Conversion.h>

#include <carob/Runtime/Error.h>
#include <carob/Runtime/TypeOf.h>
#include <carob/Runtime/detail/RealText.h>

#include <format>

namespace carob::detail {

namespace {

[[noreturn]] void throwCannotConvert(const Type& from, const Type& to) {
    throw Error(ErrorCode::typeMismatch, std::format("cannot convert {} to {}", from.name(), to.name()));
}

std::string formatScalarValue(Scalar scalar) {
    if (scalar.kind == TypeKind::floatingPoint)
        return formatRealText(scalar.real);
    return scalar.kind == TypeKind::signedInteger ? std::format("{}", scalar.integer)
                                                  : std::format("{}", scalar.unsignedValue);
}

bool refersToObject(const Type& type) noexcept {
    return type.kind == TypeKind::object || type.kind == TypeKind::weak || type.kind == TypeKind::classObject;
}

bool canBox(const Type& type) noexcept {
    return refersToObject(type) ||
           (valueSupport != nullptr && type.kind != TypeKind::none && type.kind <= TypeKind::selector);
}

Id toObject(const Type& type, const void* value) {
    switch (type.kind) {
    case TypeKind::object: return getValueAt<const Handle>(value);
    case TypeKind::weak: return {Adopt{}, getValueAt<const WeakHandle>(value).retainedWord()};
    case TypeKind::classObject: return getValueAt<const Class>(value);
    case TypeKind::selector: {
        const std::string name(getValueAt<const Selector>(value).name());
        return valueSupport->box(typeOf<std::string>(), &name);
    }
    default: return valueSupport->box(type, value);
    }
}

void assignFromObject(const Id& object, const Type& type, void* value) {
    if (type.object) {
        type.object->assign(value, object);
    } else if (type.kind == TypeKind::classObject) {
        getValueAt<Class>(value) = asClass(object);
    } else if (type.kind == TypeKind::selector) {
        std::string name;
        valueSupport->unbox(object, typeOf<std::string>(), &name);
        getValueAt<Selector>(value) = name;
    } else {
        valueSupport->unbox(object, type, value);
    }
}

} // namespace

void convertValue(const Type& from, const void* value, const Type& to, void* storage) {
    if (from == to) {
        if (!to.copy)
            throw Error(ErrorCode::unsupported, std::format("{} cannot be copied", to.name()));
        to.copy(storage, value);
    } else if (isScalar(from) && isScalar(to)) {
        if (const Scalar scalar = loadScalar(from, value); !storeScalar(scalar, to, storage))
            throw Error(ErrorCode::typeMismatch,
                        std::format("{} cannot hold {} exactly", to.name(), formatScalarValue(scalar)));
    } else if (&to == &typeOf<Id>() && canBox(from)) {
        ::new (storage) Id(toObject(from, value));
    } else if (canBox(from) && canBox(to)) {
        const Id object = toObject(from, value);
        to.construct(storage);
        try {
            assignFromObject(object, to, storage);
        } catch (...) {
            to.destroy(storage);
            throw;
        }
    } else if (to.kind == TypeKind::pointer && from == typeOf<Id>() && getValueAt<const Id>(value).isNil()) {
        to.construct(storage); // A sender's `nullptr` arrives as a nil Id.
    } else {
        throwCannotConvert(from, to);
    }
}

} // namespace carob::detail
