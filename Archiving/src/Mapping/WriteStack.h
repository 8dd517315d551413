#pragma once

/// \file
/// The containers that the model writer has open, and the limits that apply to them.

#include "CatchAllEntries.h"
#include "KeyedItems.h"
#include "ObjectTraversal.h"
#include "Support/WalkStack.h"
#include "WritePlan.h"

#include <carob/Runtime/detail/TypeTraversal.h>

namespace carob::detail {

/// The kind of a WriteFrame. The comments give the frame's `value`.
enum class WriteStep : std::uint8_t {
    fields,        ///< A model or a struct, of which the frame writes `group` as a dictionary.
    sequence,      ///< The first of `size` contiguous values of `element`.
    list,          ///< The first of `size` Ids of an array or a set. Removed elements are nil.
    dictionary,    ///< The first of `size` Ids, alternating keys and values. Removed keys are nil.
    indexedFields, ///< A model or a struct, of which the frame writes `group` as an array of `size` values.
    keyedItems,    ///< Null. The frame writes the items of its scratch as a dictionary.
    items,         ///< Null. The frame writes the items of its scratch as an array.
    tuple,         ///< A tuple.
    variant,       ///< The VariantPlan::Alternative.
    extras,        ///< The latest key of the catch-all entries.
    temporary      ///< Null. The frame owns a converted value while the frames above it write that value.
};

struct WriteScratch {
    AnyValue value = {};
    std::vector<KeyedItem> items = {};
    CatchAllEntries extras = {};
    Id indexedExtras = {}; ///< For `indexedFields`, the Dictionary of catch-all elements by index.
};

/// Keeps the destructor of WriteScratch out of the inlined code that pops a frame.
struct WriteScratchDeleter {
    void operator()(WriteScratch* scratch) const noexcept;
};

struct WriteFrame {
    WriteFrame(WriteStep kind, Styles activeStyles, const void* address) noexcept
        : step(kind), styles(activeStyles), value(address) {}
    WriteFrame(WriteFrame&&) noexcept = default;
    [[gnu::always_inline]] ~WriteFrame() = default;

    void setScratch(WriteScratch contents) { scratch.reset(new WriteScratch(std::move(contents))); }

    WriteStep step;
    Styles styles;
    const void* value;
    std::size_t next = 0;
    std::size_t size = 0;
    /// For `fields`, the distance to the next struct of the sequence below, which reuses this frame; or 0.
    std::size_t stride = 0;
    Word object = 0; ///< The object being written, for cycle detection; or 0.
    const Type* type = nullptr;
    const ValueWritePlan* element = nullptr;
    std::unique_ptr<WriteScratch, WriteScratchDeleter> scratch = {};
    Id snapshot = {}; ///< Owns the storage of a collection, unless a frame below does.
    const MappingPlan* plan = nullptr;
    const KeyGroup* group = nullptr;
    const MemberWritePlan* nextMember = nullptr; ///< Replaces `next` for `fields`.
};

/// A push invalidates references to frames.
/// Errors: limitExceeded; cycle.
class WriteStack {
public:
    explicit WriteStack(const Limits& limits) noexcept : limits_(limits), expansion_(limits) {}

    [[nodiscard]] bool empty() const noexcept { return frames_.empty(); }
    [[nodiscard]] WriteFrame& top() const noexcept { return frames_.top(); }
    [[nodiscard]] bool isAtRoot() const noexcept { return expansion_.depth() == 0; }

    /// Pushes the frame of a container of `count` values. `object` is 0 unless the container is an object.
    [[gnu::always_inline]] WriteFrame& open(WriteStep step, Styles styles, const void* value,
                                            std::size_t count, Word object = 0) {
        checkDepth();
        expansion_.enter(object, count);
        WriteFrame& frame = frames_.push(step, styles, value);
        frame.object = object;
        return frame;
    }

    /// Pushes the `fields` frame for `group` of the model or struct `base`.
    [[gnu::always_inline]] WriteFrame& openGroup(const MappingPlan& plan, const KeyGroup& group,
                                                 const void* base, DateEncoding dates, std::size_t count,
                                                 Word object) {
        WriteFrame& frame = open(WriteStep::fields, {plan.keys, dates}, base, count, object);
        frame.size = count;
        frame.plan = &plan;
        frame.group = &group;
        frame.nextMember = group.writePlans.get();
        return frame;
    }

    /// Pushes the frame for `count` values of `element` that start at `first`.
    [[gnu::always_inline]] WriteFrame& openSequence(const ValueWritePlan& element, const void* first,
                                                    std::size_t count, Styles styles) {
        WriteFrame& frame = open(WriteStep::sequence, styles, first, count);
        frame.size = count;
        frame.element = &element;
        return frame;
    }

    /// Pushes the frame for the collection `object`, whose `storage` must not change while the frame exists.
    [[gnu::always_inline]] WriteFrame& openCollection(Word object, const CollectionStorage& storage,
                                                      ContainerKind kind, Styles styles) {
        const bool isList = kind == ContainerKind::array;
        WriteFrame& frame = open(isList ? WriteStep::list : WriteStep::dictionary, styles, storage.data(),
                                 storage.size, object);
        frame.size = std::size_t{storage.used} * (isList ? 1 : 2);
        return frame;
    }

    /// Pops the frame of a container.
    [[gnu::always_inline]] void close() noexcept {
        frames_.pop();
        expansion_.leave();
        if (expansion_.depth() == depthLimitBase_) [[unlikely]]
            depthLimitBase_ = depthLimit_ = unlimited;
    }

    /// Applies the limits to a container of `count` values that has no frame.
    [[gnu::always_inline]] void countLeafContainer(std::size_t count) {
        checkDepth();
        expansion_.addContainer(count);
    }

    /// Accounts for another container of `count` values that the top frame writes.
    void countSiblingContainer(std::size_t count) noexcept { expansion_.addContainer(count); }

    /// Pushes a `temporary` frame that owns `value`, and returns the address of the value.
    void* pushTemporary(AnyValue value);
    void popTemporary() noexcept { frames_.pop(); }

    /// Applies Limits::maxDepth from the next container, unless it already applies.
    void limitDepth() noexcept;

    /// Must precede the frame of a struct. It applies the limit of ModelReader, so that the output can be
    /// read.
    [[gnu::always_inline]] void checkStructDepth() {
        if (frames_.size() >= maxStructDepth) [[unlikely]]
            checkStructDepthSlowPath();
    }

    /// Must follow the frame of an object.
    [[gnu::always_inline]] void checkForCycle() {
        if (const WriteFrame* repeat = cycles_.findRepeat(frames_)) [[unlikely]]
            throwCycle(*repeat);
    }

    /// Returns the key path of the value that is being written.
    [[nodiscard]] std::string buildKeyPath() const;

private:
    static constexpr std::size_t unlimited = SIZE_MAX;

    [[gnu::always_inline]] void checkDepth() {
        if (expansion_.depth() >= depthLimit_) [[unlikely]]
            throwDepthExceeded();
    }

    [[gnu::cold]] void checkStructDepthSlowPath();
    [[noreturn, gnu::cold]] void throwDepthExceeded();
    [[noreturn, gnu::cold]] void throwCycle(const WriteFrame& repeat);

    const Limits& limits_;
    CycleFinder cycles_;
    ExpansionGuard expansion_;
    std::size_t depthLimitBase_ = unlimited; ///< The depth from which Limits::maxDepth applies.
    std::size_t depthLimit_ = unlimited;     ///< The depth at which no further container may open.
    WalkStack<WriteFrame> frames_;
};

} // namespace carob::detail
