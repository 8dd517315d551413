#pragma once

#include <carob/Foundation/Object.h>
#include <carob/Foundation/detail/Borrowed.h>
#include <carob/Foundation/detail/Collection.h>
#include <carob/Foundation/detail/StoredValues.h>
#include <carob/Runtime/detail/AnyValue.h>
#include <carob/Runtime/detail/Conversion.h>
#include <carob/Runtime/detail/PerClass.h>

namespace carob::detail {

/// Caches a boolean property of a class's methods, whose computation takes the runtime's lock. A change to
/// any method invalidates it.
class CachedMethodQuery {
public:
    [[nodiscard]] bool get(FunctionRef<bool()> compute) const {
        const std::uint64_t stamp = 2 * (methodGeneration.load(std::memory_order_acquire) + 1);
        std::uint64_t cached = cachedResult_.load(std::memory_order_relaxed);
        if (cached - stamp > 1)
            cachedResult_.store(cached = stamp + (compute() ? 1 : 0), std::memory_order_relaxed);
        return cached != stamp;
    }

private:
    mutable std::atomic<std::uint64_t> cachedResult_{
        0}; ///< Twice (the method generation + 1), plus the result.
};

/// Cached properties of a class, which let fast paths avoid sending a message.
struct ClassTraits {
    explicit ClassTraits(Class cls);

    CollectionKind collection = CollectionKind::none;
    bool isMutableValue = false; ///< A string or a collection that can change.
    bool isClass = false;        ///< Its instances are classes.
    bool isObject = false;       ///< It is Object or a subclass.
    bool hasIvars = false;
    bool isEqualByValue = false;
    /// Whether every ivar is a scalar, a time, a string or another value that cannot refer to a model.
    bool isLeaf = false;

    CachedMethodQuery hasOwnCopy;
    CachedMethodQuery hasOwnIsEqual;
    CachedMethodQuery hasOwnResolver;
};

extern constinit PerClass<ClassTraits> classTraits;

/// Returns the traits of the class of `object`, which is not nil.
inline const ClassTraits& getClassTraits(Receiver object) {
    return classTraits[classOf(object)];
}

inline bool isNilOrNull(Receiver object) noexcept {
    return object.isNil() || object.word() == nullWord;
}

using WordPair = std::pair<Word, Word>;

struct WordPairHash {
    std::size_t operator()(WordPair pair) const noexcept { return hashCombine(pair.first, pair.second); }
};

/// Whether instances of `cls` implement the site's selector differently from Object, or have a hook or a
/// tracer for it. The getter of a stored property with the same name does not count.
bool intercepts(Class cls, const Site& site);

/// Whether `cls` overrides Object's `copy` or `isEqual:`. Hooks and tracers do not count.
bool overridesCopy(Class cls);
bool overridesIsEqual(Class cls);

inline constexpr const Site& isEqualSite = site<"isEqual:", bool, Id>;
inline constexpr const Site& hashSite = site<"hash", std::size_t>;
inline constexpr const Site& copySite = site<"copy", Id>;
inline constexpr const Site& descriptionSite = site<"description", std::string>;

/// Counts one level of recursion over data on this thread. Errors: limitExceeded, well before the stack
/// overflows.
class NestingGuard {
public:
    static constexpr int limit = 200;

    /// `action` completes "cannot …".
    explicit NestingGuard(const char* action);
    NestingGuard(const NestingGuard&) = delete;
    NestingGuard& operator=(const NestingGuard&) = delete;
    ~NestingGuard();
};

/// Converts a `value` of a `represented` type to its representation.
inline AnyValue makeRepresentation(const Type& type, const void* value) {
    AnyValue representation(*type.element);
    type.representation->encode(value, representation.get());
    return representation;
}

/// The object that an `object` or a `weak` value refers to.
inline Id getObjectIn(const Type& type, const void* value) noexcept {
    return type.kind == TypeKind::weak ? Id(Adopt{}, getValueAt<const WeakHandle>(value).retainedWord())
                                       : Id(getValueAt<const Handle>(value));
}

/// Whether a value of the type is a number, a time or a string, and so can hold no object.
constexpr bool isFlat(const Type& type) noexcept {
    return isScalar(type) || type.kind == TypeKind::string || type.kind == TypeKind::timePoint ||
           type.kind == TypeKind::duration;
}

/// `nil`, or the name of the object's class.
std::string_view classNameOf(Receiver object);

/// Whether a traversal sends `isEqual:` and `hash` to each model, or reads its ivars.
enum class ModelSemantics : bool { byMessage, byValue };

/// The hash of a value of any type, as inside a model or a collection.
std::size_t hashValue(const Type& type, const void* value, ModelSemantics models);

/// The default implementations of Object's `description` and `copy`.
std::string formatDefaultDescription(const Instance& object);
Id copyIvars(const Instance& object);

} // namespace carob::detail
