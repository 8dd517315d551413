#pragma once

#include "Callbacks/HookSet.h"
#include "ClassData.h"

namespace carob::detail {

/// Owns a closure for a MethodRecord, so that a call can guard it as a delivery guards a callback.
struct ClosureHolder final : Callback {
    explicit ClosureHolder(const Body& given) noexcept : body(&given) {}
    void destroyClosure() noexcept override { body = {}; }

    IntrusivePtr<const Body> body;
};

/// One class's body and hooks for one selector; either may be absent. Never freed. It is written under
/// getRuntimeMutex(), and the atomic fields are read with no lock.
struct MethodRecord {
    MethodRecord(ClassData& cls, Selector name) noexcept : owner(cls), selector(name) {}

    ClassData& owner;
    Selector selector;
    IntrusivePtr<const Body> body;
    IntrusivePtr<Callback> holder; ///< The entry of `closures` that holds `body`, if that is a closure.

    std::atomic<const Body*> permanentBody{nullptr};
    std::atomic<bool> hasBody{false}; ///< With no `permanentBody`, the first of `closures` runs.
    std::atomic<CallbackList*> closures{nullptr};
    std::atomic<HookSet*> hooks{nullptr}; ///< Null in a run-time subclass, whose hooks are in its objects.
    std::atomic<std::size_t> hookCount{0};
};

/// A body that has been replaced. Destroy it under no lock, because that may destroy a closure.
class RetiredBody {
public:
    RetiredBody(IntrusivePtr<const Body> body, IntrusivePtr<Callback> holder) noexcept
        : body_(std::move(body)), holder_(std::move(holder)) {}
    RetiredBody(RetiredBody&&) noexcept = default;
    ~RetiredBody() {
        if (holder_)
            holder_->cancelWithoutWaiting();
    }

private:
    IntrusivePtr<const Body> body_;
    IntrusivePtr<Callback> holder_;
};

/// Returns the selector under which hooks on every message are stored.
Selector getWildcardSelector();

/// Returns the record of `cls` itself for `selector`, or null. Takes no lock.
MethodRecord* findRecord(const ClassData& cls, Selector selector) noexcept;

// The functions below require getRuntimeMutex().

MethodRecord& recordFor(ClassData& cls, Selector selector);

/// Returns the class that method lookup tries after `cls`, or null.
ClassData* getNextSearchedClass(const ClassData& cls) noexcept;

/// Returns the body that `cls` defines or inherits for `selector`, or null.
const Body* findBody(const ClassData& cls, Selector selector) noexcept;

/// Sets the class's own body for `selector`; a null `body` removes it.
RetiredBody setBody(ClassData& cls, Selector selector, const Body* body);

/// Allocates a permanent body.
const Body* createBody(Function function, const Signature& signature, ClassData* selfClass,
                       std::ptrdiff_t offset = 0);

/// Errors: invalidArgument if the selector is the getter of a property that is read without a message.
void checkIsNotDirectGetter(ClassData& cls, Selector selector, const char* action);

/// Errors: nilValue or invalidArgument unless `body` is valid for `selector` in `cls`.
void validateBody(ClassData& cls, Selector selector, const Body* body);

} // namespace carob::detail
