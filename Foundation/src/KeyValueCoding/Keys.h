#pragma once

#include "EnumTypeTracker.h"

#include <carob/Foundation/Array.h>
#include <carob/Foundation/detail/KeyResolution.h>
#include <carob/Runtime/Error.h>

namespace carob::detail {

struct KeyPlan;
struct OperandResults;

/// The step of a key path that is being read.
struct KeyPathStep {
    const KeyPathReader& reader; ///< Its unread keys follow this step.
    std::size_t offset;          ///< Of the step's first key in the path.
    DeclaredType collected = {}; ///< The collections from whose elements the key is being collected.
};

/// The options and the state of one evaluation of a key path.
struct KeyLookupContext {
    static const KeyLookupContext accessors; ///< Allows any method with no parameters and a result.
    static const KeyLookupContext declared;  ///< Allows properties, ivars, dictionary entries and `length`.

    bool isDeclaredOnly = false;
    EnumTypeTracker* enums = nullptr;
    OperandResults* results = nullptr; ///< Owned by the outermost operator.
    KeyPathStep* step = nullptr;

    /// Records that a value of the declared `type`, which may be null, is being read.
    /// Errors: undefinedKey if the rest of the path names a field that a struct in `type` does not have.
    void recordType(const Type* type) const {
        if (!type)
            return;
        if (enums)
            enums->recordType(*type);
        if ((enums || step) && type->kind >= TypeKind::optional && type->kind != TypeKind::object)
            checkStructKeys(*type);
    }

    void checkStructKeys(const Type& type) const;
};

inline constexpr KeyLookupContext KeyLookupContext::accessors{false};
inline constexpr KeyLookupContext KeyLookupContext::declared{true};

/// Calls `step`, and prepends `prefix` to the key path of any Error that it throws.
template <class F> auto withKeyPathPrefix(std::string_view prefix, const F& step) {
    try {
        return step();
    } catch (Error& error) {
        if (!prefix.empty())
            error.prependKey(prefix);
        throw;
    }
}

Id getKey(Receiver object, std::string_view key, const KeyLookupContext& context);

/// Boxes the ivar of a plan that findCachedIvarPlan() returned.
Id readPlannedIvar(const Instance& object, const KeyPlan& plan, const KeyLookupContext& context);

Id getKeyPath(Receiver object, std::string_view path, const KeyLookupContext& context);

/// Object's implementations of `valueForKey:` and `setValue:forKey:`, which ignore overrides.
Id getValueForKeyByDefault(Receiver object, std::string_view key);
void setValueForKeyByDefault(Receiver object, std::string_view key, const Id& value);

/// Sends `setter` with `value`, which has the type of its argument and may be moved from.
[[gnu::always_inline]] inline void callSetter(Instance& object, const Site& setter, void* value) {
    const Argument argument{value, Passing::expiring};
    setter.signature->call(lookUp(Header::isa(object).load(std::memory_order_acquire), setter), &object,
                           &argument, nullptr);
}

/// Sets `key` to `value`, which has type `type` and may be moved from. Boxes it only if the setter requires
/// that.
void setTypedValueForKey(Instance& object, std::string_view key, const Type& type, void* value);

/// Returns the ivar that getting `key` reads directly, or null.
const Member* findIvarReadForKey(Receiver object, std::string_view key);

/// Returns the element at `index` of a key that has indexed accessors, with Null for nil.
Id getElementByAccessors(Receiver object, const KeyPlan& plan, std::size_t index);

[[noreturn]] void throwUndefinedKey(Receiver object, std::string_view key);

/// Applies the operator `name` to `collection`. `path` is the rest of the key path, and may be empty.
Id applyOperator(Receiver collection, std::string_view name, std::string_view path,
                 const KeyLookupContext& context);

/// Returns the elements of `collection` in order: the values of a dictionary, and the distinct elements of a
/// counted set. Errors: typeMismatch, naming `operation`, if it is not a collection.
Array getCollectionElements(Receiver collection, std::string_view operation);

} // namespace carob::detail
