#include "RetainedSize.h"

#include <carob/Foundation.h>
#include <carob/Runtime/detail/IvarAccess.h>
#include <carob/Runtime/detail/References.h>
#include <carob/Runtime/detail/TypeTraversal.h>

namespace carob::detail {
namespace {

/// Follows only references that are an object's sole owner, so it visits no object twice.
class RetainedSizeEstimator {
public:
    std::size_t estimate(const Id& root, std::size_t limit) {
        addObject(root, getCollectionKind(root) != CollectionKind::none);
        while (!pending_.empty() && size_ <= limit) {
            const Id object = std::move(pending_.back());
            pending_.pop_back();
            addContents(object);
        }
        return size_;
    }

private:
    static constexpr std::size_t allocationOverhead = 32;

    void addObject(Receiver object, bool ignoresOtherOwners = false) {
        if (!isInstance(object.word()))
            return;
        const bool isOwned = ignoresOtherOwners ||
                             Header::count(*toInstance(object.word())).load(std::memory_order_relaxed) == 1;
        const Id value(object);
        if (value.is<String>())
            size_ += allocationOverhead + stringBytes(value).size();
        else if (value.is<Data>())
            size_ += allocationOverhead + value.as<Data>().size();
        else if (isOwned)
            pending_.push_back(value);
    }

    void addContents(const Id& value) {
        Instance& object = *toInstance(value.word());
        const Class cls = originalClassOf(object);
        size_ += allocationOverhead;
        if (getCollectionKind(value) != CollectionKind::none) {
            size_ += getStorage(value.word()).size * sizeof(Id);
            forEachReference(object,
                             [&](Instance& element, FunctionRef<std::string()>) { addObject(element); });
        } else if (value.is<Value>()) {
            if (const auto box = value.as<Value>(); !box.empty())
                addValue(*box.type(), box.contentsAs(*box.type()));
        } else {
            for (const Member& ivar : cls.ivars())
                addValue(*ivar.type, IvarReader(object, ivar).get());
        }
    }

    void addValue(const Type& type, const void* value) {
        size_ += type.size;
        if (type.isTrivial)
            return;
        const StructDepthGuard guard(type);
        if (type.kind == TypeKind::string) {
            size_ += static_cast<const std::string*>(value)->size();
        } else if (type.kind == TypeKind::object) {
            addObject(*static_cast<const Handle*>(value));
        } else if (type.kind == TypeKind::record) {
            for (const RecordField& field : type.fields)
                addValue(*field.type, field.address(value));
        } else if (type.container) {
            addElements(type, value);
        }
    }

    void addElements(const Type& type, const void* container) {
        if (type.container->forEach)
            return type.container->forEach(container, [&](const void* key, const void* element) {
                size_ += allocationOverhead;
                if (type.key)
                    addValue(*type.key, key);
                addValue(*type.element, element);
            });
        ElementCursor elements(type, container);
        for (std::size_t i = 0, count = type.container->size(container); i < count; ++i)
            addValue(*type.element, elements[i]);
    }

    std::vector<Id> pending_;
    std::size_t size_ = 0;
};

} // namespace

std::size_t estimateRetainedSize(const Id& value, std::size_t limit) {
    return Receiver(value).instance() ? RetainedSizeEstimator().estimate(value, limit) : 0;
}

} // namespace carob::detail
