#include <carob/Runtime/Property.h>

#include <carob/Runtime/Error.h>
#include <carob/Runtime/detail/Conversion.h>

#include <format>

namespace carob::detail {

SpinLock& getAtomicPropertyLock(const void* address) noexcept {
    struct alignas(64) Stripe {
        SpinLock lock;
    };
    static constinit Stripe stripes[256];
    return stripes[reinterpret_cast<std::uintptr_t>(address) * 0x9E3779B97F4A7C15U >> 56U].lock;
}

void IvarReader::copyUnderLock(const Type& type) {
    const SpinGuard guard(getAtomicPropertyLock(value_));
    copy_ = AnyValue(type, value_);
    value_ = copy_.get();
}

void storeIvar(Instance& object, const Member& ivar, void* movedValue) {
    void* address = addressOf(object, ivar.offset);
    if (!ivar.isAtomic)
        return ivar.type->moveAssign(address, movedValue);
    AnyValue previous;
    const SpinGuard guard(getAtomicPropertyLock(address));
    previous = AnyValue::build(*ivar.type, [&](void* storage) { ivar.type->move(storage, address); });
    ivar.type->moveAssign(address, movedValue);
}

constinit std::atomic<EditListener> editListener{nullptr};

namespace {

/// Returns the element of `ivars`, which are sorted by offset, that is at `offset`, or null.
inline const Member* findIvarAtOffset(std::span<const Member> ivars, std::ptrdiff_t offset) noexcept {
    constexpr std::size_t maxLinearSearchCount = 8;
    while (ivars.size() > maxLinearSearchCount) {
        const std::size_t middle = ivars.size() / 2;
        ivars = ivars[middle].offset < offset ? ivars.subspan(middle + 1) : ivars.first(middle + 1);
    }
    for (const Member& ivar : ivars)
        if (ivar.offset == offset)
            return &ivar;
    return nullptr;
}

inline void editWithObservers(Instance& object, const Member& ivar, const Edit& edit,
                              FunctionRef<void()> perform) {
    if (Observation* observation = observationOf(object))
        observation->edit(object, ivar, edit, perform);
    else
        perform();
}

/// The listener runs innermost, so that its state is current whenever an observer runs.
[[gnu::noinline]] void editWithListener(Instance& object, const Member& ivar, const Edit& edit,
                                        FunctionRef<void()> perform, EditListener listener) {
    editWithObservers(object, ivar, edit, [&] { listener(object, ivar, edit, perform); });
}

} // namespace

void editIvar(Instance& object, std::ptrdiff_t offset, const Edit& edit, FunctionRef<void()> perform) {
    const Member* ivar = findIvarAtOffset(originalClassOf(object).ivars(), offset);
    if (!ivar)
        return perform();
    if (const EditListener listener = editListener.load(std::memory_order_relaxed);
        listener && findSideRecord(object))
        return editWithListener(object, *ivar, edit, perform, listener);
    editWithObservers(object, *ivar, edit, perform);
}

void replaceWithCopy(const Type& type, void* handle) {
    type.object->assign(handle, send<"copy", Id>(getValueAt<const Handle>(handle)));
}

std::string describePropertyValue(const Type& type, const void* value) {
    return valueSupport ? valueSupport->describe(type, value) : type.name();
}

void throwBadPropertyIndex(std::string_view property, std::size_t index, std::size_t size) {
    throw Error(ErrorCode::outOfRange,
                std::format("the range at index {} is out of bounds (element count {})", index, size),
                {.keyPath = std::string(property)});
}

} // namespace carob::detail
