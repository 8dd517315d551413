#include "Registry.h"

#include "DebuggerSupport.h"
#include "Types/Demangle.h"

#include <carob/Runtime/Error.h>
#include <carob/Runtime/Root.h>
#include <carob/Runtime/detail/PerClass.h>

#include <algorithm>
#include <dlfcn.h>
#include <format>
#include <link.h>

namespace carob::detail {

namespace {

// Registering runs before main for every class, so it only links the record; indexing waits for a use.
constinit SpinLock pendingRecordsLock;
constinit ClassRecord* pendingRecords = nullptr;

/// Increases whenever a name may refer to a different class.
constinit std::atomic<std::uint64_t> registryGeneration{1};

/// The cached result of Class::find() for a name, which is read with no lock. `cls` is stored before
/// `generation`, under getRuntimeMutex(), so a reader that sees the current generation loads a result at
/// least as new.
struct FoundClass {
    std::string name;
    std::atomic<ClassHead*> cls{nullptr};
    std::atomic<std::uint64_t> generation{0};
};
constinit InsertOnlyTable<FoundClass> foundClasses;

std::size_t hashClassName(std::string_view name) noexcept {
    return std::hash<std::string_view>{}(name);
}

FoundClass* findCachedClass(std::string_view name) noexcept {
    return foundClasses.find(hashClassName(name),
                             [&](const FoundClass& found) { return found.name == name; });
}

struct Registry {
    std::vector<ClassRecord*> records;
    std::unordered_multimap<std::string_view, ClassRecord*> byName;
    std::unordered_multimap<std::string_view, ClassRecord*> byPointerType;
    std::unordered_map<std::string_view, ClassData*> built;
};

Registry& registry() {
    static auto* all = new Registry;
    ClassRecord* pending = nullptr;
    {
        const SpinGuard guard(pendingRecordsLock);
        pending = std::exchange(pendingRecords, nullptr);
    }
    const auto existing = static_cast<std::ptrdiff_t>(all->records.size());
    for (; pending; pending = pending->next) {
        if (pending == &Root::carobRecord_)
            continue;
        all->records.push_back(pending);
        all->byName.emplace(pending->name, pending);
        all->byPointerType.emplace(pending->pointerType->name(), pending);
    }
    std::reverse(all->records.begin() + existing, all->records.end());
    return *all;
}

bool isSameType(const std::type_info& a, const std::type_info& b) noexcept {
    return &a == &b || (a == b && !std::string_view(a.name()).contains("_GLOBAL__N"));
}

// A program's class may share a name with one of Carob's, so that a new Carob class breaks no program.
bool isLibraryClass(const ClassRecord& record) noexcept {
    return std::string_view(record.pointerType->name()).starts_with("PN5carob");
}

std::string getRecordTypeName(const ClassRecord& record) {
    std::string name = demangle(record.pointerType->name());
    name.pop_back();
    return name;
}

[[noreturn]] void throwDuplicateClass(std::string_view name, std::string_view first,
                                      std::string_view second) {
    throw Error(ErrorCode::duplicateClass,
                std::format("two classes are named '{}': {} and {}; rename one with CAROB_CLASS_AS", name,
                            first, second));
}

ClassRecord* recordNamed(std::string_view name) {
    ClassRecord* found = nullptr;
    for (auto [entry, end] = registry().byName.equal_range(name); entry != end; ++entry)
        if (!found || isLibraryClass(*found))
            found = entry->second;
    return found;
}

ClassHead* searchRegistry(std::string_view name) {
    if (const auto built = registry().built.find(name); built != registry().built.end())
        return built->second;
    ClassRecord* record = recordNamed(name);
    if (!record)
        return nullptr;
    claimName(*record);
    return ensureRealized(*record);
}

} // namespace

std::recursive_mutex& getRuntimeMutex() {
    static auto* mutex = new std::recursive_mutex;
    return *mutex;
}

std::uint64_t getClassRegistryGeneration() noexcept {
    return registryGeneration.load();
}

void registerClass(ClassRecord& record) noexcept {
    const SpinGuard guard(pendingRecordsLock);
    if (std::exchange(record.isRegistered, true))
        return;
    record.next = std::exchange(pendingRecords, &record);
    ++registryGeneration;
}

bool pinImage(const void* address) noexcept {
    Dl_info image{};
    link_map* linkMap = nullptr;
    if (dladdr1(address, &image, reinterpret_cast<void**>(&linkMap), RTLD_DL_LINKMAP) == 0)
        return false;
    // The main program has an empty name here. It is never unloaded, and dlopen would search for its file.
    return *linkMap->l_name == '\0' ||
           dlopen(image.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE) != nullptr;
}

ClassData* claimName(ClassRecord& record) {
    registerClass(record);
    ClassData* existingClass = nullptr;
    for (auto [entry, end] = registry().byName.equal_range(record.name); entry != end; ++entry) {
        const ClassRecord& other = *entry->second;
        if (isSameType(*other.pointerType, *record.pointerType))
            existingClass = existingClass
                                ? existingClass
                                : static_cast<ClassData*>(other.realized.load(std::memory_order_relaxed));
        else if (isLibraryClass(other) == isLibraryClass(record))
            throwDuplicateClass(record.name, getRecordTypeName(other), getRecordTypeName(record));
    }
    if (!isLibraryClass(record) && registry().built.contains(record.name))
        throwDuplicateClass(record.name, "one created at run time", getRecordTypeName(record));
    return existingClass;
}

void checkNameIsFree(std::string_view name) {
    const ClassRecord* record = recordNamed(name);
    if ((record && !isLibraryClass(*record)) || registry().built.contains(name))
        throw Error(ErrorCode::duplicateClass, std::format("a class named '{}' already exists", name));
}

void addBuiltClass(ClassData& cls) {
    registry().built.emplace(cls.name, &cls);
    ++registryGeneration;
}

void removeBuiltClass(ClassData& cls) {
    registry().built.erase(cls.name);
    ++registryGeneration;
}

std::vector<ClassRecord*> copyAllRecords() {
    return registry().records;
}

std::vector<ClassData*> collectRealizedClasses() {
    std::vector<ClassData*> classes;
    for (ClassRecord* record : registry().records)
        if (auto* cls = static_cast<ClassData*>(record->realized.load(std::memory_order_relaxed));
            cls && cls->record == record)
            classes.push_back(cls);
    for (const auto& [name, cls] : registry().built)
        classes.push_back(cls);
    return classes;
}

ClassHead* findClassWithPointerType(const std::type_info& pointerType) {
    const RuntimeGuard guard(getRuntimeMutex());
    for (auto [entry, end] = registry().byPointerType.equal_range(pointerType.name()); entry != end; ++entry)
        if (isSameType(*entry->second->pointerType, pointerType))
            return ensureRealized(*entry->second);
    throw Error(
        ErrorCode::unknownClass,
        std::format("a property refers to a {}, but no class of that type is linked, or it lacks CAROB_CLASS",
                    demangle(pointerType.name())));
}

} // namespace carob::detail

namespace carob {

Class Class::find(std::string_view name) {
    if (const detail::FoundClass* found = detail::findCachedClass(name);
        found && found->generation.load() == detail::registryGeneration.load())
        return Class(found->cls.load());

    const detail::RuntimeGuard guard(detail::getRuntimeMutex());
    const std::uint64_t generation = detail::registryGeneration.load();
    detail::ClassHead* cls = detail::searchRegistry(name);
    if (!cls)
        return {}; // Caching misses would let the names in a file fill the table.
    detail::FoundClass* found = detail::findCachedClass(name);
    if (!found) {
        found = new detail::FoundClass{std::string(name)};
        detail::foundClasses.insert(
            found, [](const detail::FoundClass& existing) { return detail::hashClassName(existing.name); });
    }
    found->cls.store(cls);
    found->generation.store(generation);
    return Class(cls);
}

Class Class::named(std::string_view name) {
    if (const Class found = find(name))
        return found;
    throw Error(
        ErrorCode::unknownClass,
        std::format(
            "no class is named '{}'; if a static library has it, include its header in the program or "
            "link the whole library ($<LINK_LIBRARY:WHOLE_ARCHIVE,name> in CMake)",
            name));
}

std::vector<Class> Class::all() {
    const detail::RuntimeGuard guard(detail::getRuntimeMutex());
    for (detail::ClassRecord* record : detail::copyAllRecords()) {
        try {
            detail::ensureRealized(*record);
        } catch (const Error&) {
            continue; // Using the class reports what is wrong with it.
        }
    }
    std::vector<Class> classes;
    for (detail::ClassData* cls : detail::collectRealizedClasses())
        classes.emplace_back(cls);
    std::ranges::sort(classes, {}, &Class::name);
    return classes;
}

} // namespace carob
