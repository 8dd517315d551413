#include "ClassIndex.h"

#include "ClassPlan.h"

#include <carob/Runtime/detail/Mutex.h>
#include <carob/Runtime/detail/PerClass.h>

namespace carob::detail {
namespace {

struct ClassIndexCache {
    Mutex mutex;
    std::shared_ptr<const ClassIndex> index CAROB_GUARDED_BY(mutex);
};

} // namespace

ClassIndex::ClassIndex(std::uint64_t generation) : generation_(generation) {
    const std::vector<Class> classes = Class::all();
    for (const Class cls : classes) {
        byName_[getArchiveName(cls)].push_back(cls);
        subclasses_[cls.superclass()].push_back(cls);
    }
    for (const Class cls : classes)
        for (const Attribute& attribute : cls.attributes())
            if (attribute.name == "formerName")
                byName_[attribute.value].push_back(cls);
    for (const Class cls : classes)
        if (cls.name() != getArchiveName(cls))
            byName_[cls.name()].push_back(cls);
}

std::shared_ptr<const ClassIndex> ClassIndex::getCurrent() {
    static auto* const cache = new ClassIndexCache; // Never destroyed, so it is usable during exit.
    const std::uint64_t generation = getClassRegistryGeneration();
    MutexLock lock(cache->mutex);
    if (cache->index && cache->index->generation_ == generation)
        return cache->index;
    // Building takes the runtime's lock, which a caller on another thread may already hold.
    lock.unlock();
    auto index = std::make_shared<const ClassIndex>(generation);
    lock.lock();
    return cache->index = std::move(index);
}

Class ClassIndex::findClass(std::string_view name, FunctionRef<bool(Class)> isEligible) const {
    if (const auto found = byName_.find(name); found != byName_.end())
        for (const Class cls : found->second)
            if (isEligible(cls))
                return cls;
    const std::size_t moduleLength = name.find('.');
    if (moduleLength == std::string_view::npos)
        return {};
    name.remove_prefix(moduleLength + 1);
    if (const auto found = byName_.find(name); found != byName_.end())
        for (const Class cls : found->second)
            if (getArchiveName(cls) == name && isEligible(cls))
                return cls;
    return {};
}

std::vector<Class> ClassIndex::listHierarchy(Class root) const {
    std::vector<Class> classes{root};
    for (std::size_t i = 0; i < classes.size(); ++i)
        if (const auto found = subclasses_.find(classes[i]); found != subclasses_.end())
            classes.insert(classes.end(), found->second.begin(), found->second.end());
    return classes;
}

} // namespace carob::detail
