#include <carob/Foundation/detail/CachedKeyPath.h>

#include "KeyPlan.h"
#include "Keys.h"

#include <carob/Foundation/Equality.h>

namespace carob::detail {
namespace {

/// Stores the plan of `key` in `slot` and returns it, if it reads an ivar that is not Atomic. Otherwise
/// returns null.
[[gnu::noinline]] const KeyPlanEntry* cacheIvarPlan(std::atomic<const KeyPlanEntry*>& slot, Class cls,
                                                    std::string_view key) {
    const KeyPlanEntry* entry = keyPlans[cls].findEntry(key);
    if (!entry || !entry->plan.readsIvarDirectly() || entry->plan.readIvar->isAtomic)
        return nullptr;
    slot.store(entry, std::memory_order_release);
    return entry;
}

/// Implements CachedKeyPath::setValueIfDifferent() for any path and any type.
[[gnu::noinline]] void setBoxedIfDifferent(const CachedKeyPath& path, Instance& root, const Type& type,
                                           const void* typedValue) {
    const Id value = box(type, typedValue);
    if (!isEqual(path.getValue(root), value))
        setValueForKeyPath(root, path.getText(), value);
}

} // namespace

CachedKeyPath::CachedKeyPath(std::string_view path) : text_(path) {
    std::vector<std::string> keys;
    for (KeyPathReader reader(path); !reader.atEnd();) {
        keys.emplace_back(reader.next());
        if (reader.isOperator())
            return;
        prefixSize_ = reader.before().size();
    }
    steps_ = std::vector<Step>(keys.size());
    for (std::size_t i = 0; i < keys.size(); ++i)
        steps_[i].key = std::move(keys[i]);
}

[[gnu::always_inline]] inline const KeyPlanEntry* CachedKeyPath::resolveIvars(Instance*& owner) const {
    const Step* const end = steps_.data() + steps_.size();
    for (const Step* step = steps_.data(); step != end;) {
        const Class cls(Header::isa(*owner).load(std::memory_order_acquire));
        const KeyPlanEntry* entry = step->entry.load(std::memory_order_acquire);
        if (!entry || entry->cls != cls || !entry->isCurrent()) [[unlikely]] {
            entry = cacheIvarPlan(step->entry, cls, step->key);
            if (!entry)
                return nullptr;
        }
        if (++step == end)
            return entry;
        const Member& ivar = *entry->plan.readIvar;
        if (ivar.type->kind != TypeKind::object)
            return nullptr;
        owner = Receiver(getValueAt<const Handle>(addressOf(*owner, ivar.offset))).instance();
        if (!owner)
            return nullptr;
    }
    return nullptr;
}

const void* CachedKeyPath::findIvar(Instance& root) const {
    Instance* owner = &root;
    const KeyPlanEntry* entry = resolveIvars(owner);
    return entry ? addressOf(*owner, entry->plan.readIvar->offset) : nullptr;
}

Id CachedKeyPath::getValue(Instance& root) const {
    Instance* owner = &root;
    const KeyPlanEntry* entry = resolveIvars(owner);
    // An error from boxing any other type needs the location that valueForKeyPath() adds.
    const Member* ivar = entry ? entry->plan.readIvar : nullptr;
    if (!ivar || !(isFlat(*ivar->type) || ivar->type->kind == TypeKind::object))
        return valueForKeyPath(root, text_);
    return box(*ivar->type, addressOf(*owner, ivar->offset));
}

void CachedKeyPath::setValueIfDifferent(Instance& root, const Type& type, const void* value) const {
    Instance* owner = &root;
    const KeyPlanEntry* entry = resolveIvars(owner);
    if (!entry || !entry->unboxedType || *entry->unboxedType != type)
        return setBoxedIfDifferent(*this, root, type, value);
    if (!areEqualScalars(*entry->unboxedType, value, addressOf(*owner, entry->plan.readIvar->offset)))
        setScalar(*owner, *entry->plan.setterSite, value);
}

void CachedKeyPath::setScalar(Instance& owner, const Site& setter, const void* value) const {
    const Id retained = prefixSize_ == 0 ? Id() : Id(owner); // The caller retains the root.
    try {
        callSetter(owner, setter, const_cast<void*>(value)); // A scalar is passed by value.
    } catch (Error& error) {
        if (prefixSize_ != 0)
            error.prependKey({text_.data(), prefixSize_});
        throw;
    }
}

} // namespace carob::detail
