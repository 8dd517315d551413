#pragma once

#include "AppendOnlyList.h"
#include "InsertOnlyTable.h"

#include <carob/Runtime/Protocol.h>
#include <carob/Runtime/detail/ClassDescription.h>
#include <carob/Runtime/detail/LeafClass.h>

#include <list>
#include <mutex>
#include <thread>
#include <unordered_map>

namespace carob::detail {

struct CacheEntry;
struct MethodRecord;

/// Guards the registry, and every class's methods, cache, subclasses and protocols. No user code runs under
/// it. It is recursive because realizing a class realizes its superclass.
std::recursive_mutex& getRuntimeMutex();
using RuntimeGuard = std::lock_guard<std::recursive_mutex>;

/// A class or a metaclass. Never freed. A field that is neither atomic nor marked as guarded is constant from
/// the time that another thread can see the class.
struct ClassData : ClassHead {
    enum class Origin : std::uint8_t { declared, built, instanceSubclass, zombie };

    std::string name;
    Origin origin = Origin::declared;
    ClassData* instanceClass = nullptr; ///< For a metaclass, the class that it describes.
    ClassRecord* record = nullptr;
    ClassData* declared = this; ///< The nearest class, this one included, that C++ declares.
    ClassLayout layout;
    std::span<const Attribute> attributes;

    std::vector<Member> ivars;
    std::vector<AnyValue> initialValues; ///< Of the ivars that follow `declared`'s.
    std::list<Member> computed;
    std::vector<const Member*> properties;
    std::unordered_map<std::string_view, const Member*>
        members; ///< Until indexMembers(), only its own names.

    // Guarded by getRuntimeMutex().
    std::vector<ClassData*> subclasses;
    std::unordered_map<Selector, CacheEntry*> entriesBySelector;
    std::uint64_t takenBuckets = 0;
    // Written under getRuntimeMutex(), and read with no lock.
    AppendOnlyList<Member> addedProperties;
    AppendOnlyList<Protocol> protocols;
    InsertOnlyTable<MethodRecord> methods;
    InsertOnlyTable<CacheEntry> entries;

    std::atomic<ClassData*> instanceSubclass{nullptr};
    std::atomic<LeafDeallocator> leafDeallocator{nullptr};
    std::atomic<bool> needsDealloc{false}; ///< `dealloc` is overridden or hooked.
    std::atomic<bool> isLoaded{false};
    std::atomic<bool> isInitialized{false};
    std::atomic<bool> isDisposed{false};
    std::thread::id initializer;                ///< Guarded in Initialization.cpp.
    std::atomic<std::size_t> builtInstances{0}; ///< Live instances of a built class.
    std::atomic<std::size_t> countedInstances{0};

    [[nodiscard]] ClassData* parent() const noexcept { return static_cast<ClassData*>(superclass); }
    [[nodiscard]] ClassData& meta() const noexcept {
        return static_cast<ClassData&>(*Header::isa(*this).load(std::memory_order_relaxed));
    }
    [[nodiscard]] ClassData& originalClass() const noexcept { return static_cast<ClassData&>(*original); }
    [[nodiscard]] std::span<const Member> builtIvars() const noexcept {
        return std::span(ivars).subspan(declared->ivars.size());
    }
};

/// Returns the data of `cls`. Errors: nilValue.
ClassData& getClassData(Class cls);

inline ClassData& getRealClass(const Instance& object) noexcept {
    return static_cast<ClassData&>(*Header::isa(object).load(std::memory_order_acquire));
}

/// Allocates a class and its metaclass, with the inherited members and none of their own.
ClassData& allocateClassPair(std::string name, ClassData* superclass, ClassData::Origin origin);

/// Registers the pair with its superclasses, so that their changes invalidate its caches. Call it under
/// getRuntimeMutex(), before any message.
void attachClassPair(ClassData& cls);

/// Adds a stored member, and its accessors if it has them. `offset` is from the Instance base.
void addStoredMember(ClassData& cls, std::string_view name, const Type& type, std::ptrdiff_t offset,
                     std::span<const Attribute> attributes, const Accessors* accessors);

void addComputedMember(ClassData& cls, std::string_view name, const Type& type,
                       std::span<const Attribute> attributes);

/// Creates a Member from its attributes. Errors: invalidArgument if the class already has `name`.
Member describeMember(ClassData& cls, std::string_view name, const Type& type,
                      std::span<const Attribute> attributes, bool isStored, bool isProperty);

/// Builds `properties` and `members`, after all the class's own members have been added.
void indexMembers(ClassData& cls);

/// Adds `protocol` to `cls`. Errors: invalidArgument if instances lack a required method.
void adoptProtocol(ClassData& cls, Protocol protocol);

/// Sends `initialize` to `cls` and its superclasses if necessary. Returns false if one of those calls is
/// still running on this thread, or on a thread that waits for this one.
bool ensureInitialized(ClassData& cls);

/// Whether `initialize` has returned for the class and for all its superclasses.
bool isFullyInitialized(const ClassData& cls) noexcept;

/// Formats a message as `-[Student greet:]`.
std::string describeMessage(const ClassData& cls, std::string_view selector);

} // namespace carob::detail
