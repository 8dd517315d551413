// Builds a class from its declaration.

#include "MethodTable.h"
#include "Registry.h"

#include <carob/Runtime/Error.h>
#include <carob/Runtime/Root.h>

namespace carob::detail {

namespace {

class Realization final : public ClassDescription {
public:
    explicit Realization(ClassRecord& record) noexcept : record_(record) {}

    ClassData& run() {
        record_.describe(*this);
        indexMembers(*class_);
        // Declared methods come last, so that a custom setter replaces the generated one in any order.
        for (const DeclaredMethod& method : methods_) {
            checkIsNotDirectGetter(*method.owner, method.selector, "override");
            setBody(*method.owner, method.selector, method.body);
        }
        for (const Attribute& attribute : class_->attributes)
            if (attribute.name == "adopts")
                adoptProtocol(*class_, (*static_cast<Protocol (*const*)()>(attribute.details))());
        attachClassPair(*class_);
        return *class_;
    }

    [[nodiscard]] bool hasAllocatedClass() const noexcept { return class_ != nullptr; }

private:
    struct DeclaredMethod {
        ClassData* owner;
        Selector selector;
        const Body* body;
    };

    void begin(ClassRecord* superclass, const ClassLayout& layout,
               std::span<const Attribute> attributes) override {
        auto* parent = superclass ? static_cast<ClassData*>(ensureRealized(*superclass)) : nullptr;
        const bool isRootClass = superclass == &Root::carobRecord_;
        class_ = &allocateClassPair(std::string(record_.name), isRootClass ? nullptr : parent,
                                    ClassData::Origin::declared);
        class_->record = &record_;
        class_->layout = layout;
        class_->attributes = attributes;
        if (isRootClass) {
            copyMethods(*parent, *class_);
            copyMethods(parent->meta(), class_->meta());
            // Class objects need these even when they cannot run the root class's own instance methods.
            if (layout.size != sizeof(Instance))
                copyMethods(*parent, class_->meta());
            class_->needsDealloc.store(false);
        }
    }

    static void copyMethods(const ClassData& from, ClassData& to) {
        from.methods.forEach(
            [&](const MethodRecord& method) { setBody(to, method.selector, method.body.get()); });
    }

    void addStored(std::string_view name, const Type& type, std::size_t offset,
                   std::span<const Attribute> attributes, const Accessors* accessors) override {
        addStoredMember(*class_, name, type,
                        static_cast<std::ptrdiff_t>(offset) - class_->layout.headerOffset, attributes,
                        accessors);
    }

    void addComputed(std::string_view name, const Type& type,
                     std::span<const Attribute> attributes) override {
        addComputedMember(*class_, name, type, attributes);
    }

    void addMethod(std::string_view selector, const Signature& signature, Function function,
                   bool isClassMethod) override {
        ClassData* owner = isClassMethod ? &class_->meta() : class_;
        methods_.push_back(
            {owner, selector,
             createBody(function, signature, &record_ == &Root::carobRecord_ ? nullptr : owner)});
    }

    ClassRecord& record_;
    ClassData* class_ = nullptr;
    std::vector<DeclaredMethod> methods_;
};

/// The error of each invalid declaration. Class memory is never freed, so a repeated attempt would leak.
/// Guarded by getRuntimeMutex().
std::unordered_map<const ClassRecord*, Error>& getRealizationErrors() {
    static auto* const errors = new std::unordered_map<const ClassRecord*, Error>;
    return *errors;
}

ClassData& buildDeclaredClass(ClassRecord& record) {
    if (const auto error = getRealizationErrors().find(&record); error != getRealizationErrors().end())
        throw Error(error->second);
    Realization realization(record);
    try {
        return realization.run();
    } catch (const Error& error) {
        if (realization.hasAllocatedClass())
            getRealizationErrors().emplace(&record, error);
        throw;
    }
}

} // namespace

void clearRealizationErrors() noexcept {
    getRealizationErrors().clear();
}

ClassHead* realize(ClassRecord& record) {
    const RuntimeGuard guard(getRuntimeMutex());
    if (ClassHead* done = record.realized.load(std::memory_order_relaxed))
        return done;
    ClassData* cls = claimName(record);
    if (!cls)
        cls = &buildDeclaredClass(record);
    record.realized.store(cls, std::memory_order_release);
    return cls;
}

} // namespace carob::detail
