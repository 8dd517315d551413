#include "BinaryGraph.h"

#include "Support/ExpansionLimit.h"
#include "Support/LimitChecks.h"

#include <algorithm>
#include <utility>
#include <vector>

namespace carob::detail {

namespace {

/// Returns the size that `object`, excluding any elements, counts against Limits::maxExpandedSize.
std::size_t getExpandedSize(const BinaryObject& object) noexcept {
    return expandedValueSize + object.contentSize();
}

class BinaryGraphChecker {
public:
    BinaryGraphChecker(const BinaryView& view, const Limits& limits)
        : view_(view), limits_(limits), expansionLimit_(view.fileSize(), limits), slots_(view.objectCount()) {
    }

    void run(std::size_t root) {
        visit(root);
        while (!open_.empty()) {
            Frame& frame = open_.back();
            if (frame.next < getReferenceCount(frame.object)) {
                const std::size_t position = frame.next++;
                const std::size_t child = view_.reference(frame.object, position);
                if (frame.object.kind == BinaryKind::dictionary && position < frame.object.count() &&
                    view_.object(child).isContainer())
                    throw makeContainerKeyError(view_, child);
                visit(child);
                continue;
            }
            const Extent extent{getValueSize() - frame.initialSize, frame.maxChildHeight + 1};
            extents_[slots_[frame.index] - 1] = extent;
            open_.pop_back();
            recordChildHeight(extent.height);
        }
    }

private:
    /// The expanded size and the height of a container with its descendants. The height is 0 while it is
    /// open.
    struct Extent {
        std::size_t size = 0;
        std::size_t height = 0;
    };

    struct Frame {
        BinaryObject object;
        std::size_t index;
        std::size_t initialSize;
        std::size_t next = 0;
        std::size_t maxChildHeight = 0;
    };

    void visit(std::size_t index) {
        if (slots_[index] != 0)
            return revisit(index, extents_[slots_[index] - 1]);
        const BinaryObject object = view_.object(index);
        if (object.isContainer()) {
            if (open_.size() >= limits_.maxDepth)
                throw makeDepthError(limits_, getLocation(index));
            open_.push_back({object, index, getValueSize()});
            extents_.emplace_back();
            slots_[index] = static_cast<std::uint32_t>(extents_.size());
        }
        addExpandedBytes(getExpandedSize(object), index);
    }

    void revisit(std::size_t index, Extent extent) {
        if (extent.height == 0)
            throw Error(ErrorCode::cycle, "a container holds itself, directly or through other containers",
                        getLocation(index));
        if (open_.size() + extent.height > limits_.maxDepth)
            throw makeDepthError(limits_, getLocation(index));
        // Text formats indent each repeated value, so its expanded size grows with its depth.
        const std::size_t maxDepth = open_.size() + extent.height;
        const std::size_t valueCount = extent.size / expandedValueSize;
        const std::size_t maxSize = expansionLimit_.maxSize();
        const std::size_t indentation = valueCount > maxSize / maxDepth ? maxSize : 2 * maxDepth * valueCount;
        indentationSize_ += indentation;
        addExpandedBytes(extent.size + indentation, index);
        recordChildHeight(extent.height);
    }

    void addExpandedBytes(std::size_t size, std::size_t index) {
        expansionLimit_.addExpandedBytes(size, [&] { return getLocation(index); });
    }

    /// Returns the expanded size so far, without indentation.
    [[nodiscard]] std::size_t getValueSize() const noexcept {
        return expansionLimit_.expandedSize() - indentationSize_;
    }

    void recordChildHeight(std::size_t height) {
        if (!open_.empty())
            open_.back().maxChildHeight = std::max(open_.back().maxChildHeight, height);
    }

    [[nodiscard]] ErrorLocation getLocation(std::size_t index) const {
        return {.offset = view_.offsetOf(index)};
    }

    const BinaryView& view_;
    const Limits& limits_;
    ExpansionLimit expansionLimit_;
    std::size_t indentationSize_ = 0;
    std::vector<std::uint32_t> slots_; ///< For each visited container, its index in `extents_` plus 1.
    std::vector<Extent> extents_;
    std::vector<Frame> open_;
};

/// Checks the whole graph only when a container is visited twice, or the depth or the emitted size is large.
/// Until then the file has no cycle and is within the limits.
class BinaryEmitter {
public:
    BinaryEmitter(const BinaryView& view, ValueSink& sink, const Limits& limits)
        : view_(view), sink_(sink), limits_(limits), isVisited_(view.objectCount()),
          uncheckedSize_(std::min(8 * view.fileSize(), ExpansionLimit(view.fileSize(), limits).maxSize())) {}

    void run() {
        emitObject(view_.top());
        while (!open_.empty())
            emitElements();
    }

private:
    struct Frame {
        BinaryObject object;
        std::size_t next;
    };

    /// Emits the innermost container's elements until it ends or a nested container opens.
    void emitElements() {
        const BinaryObject container = open_.back().object;
        const std::size_t firstValue = getReferenceCount(container) - container.count();
        for (std::size_t position = open_.back().next; position < container.count(); ++position) {
            if (firstValue != 0)
                emitKey(view_.reference(container, position));
            open_.back().next = position + 1;
            if (emitObject(view_.reference(container, firstValue + position)))
                return;
        }
        open_.pop_back();
        sink_.end(toContainerKind(container));
    }

    [[gnu::always_inline]] BinaryObject loadObject(std::size_t index) {
        const BinaryObject object = view_.object(index);
        if (sink_.reportsRanges)
            sink_.range = {view_.offsetOf(index), view_.offsetOf(index)};
        if (__builtin_sub_overflow(uncheckedSize_, getExpandedSize(object), &uncheckedSize_)) [[unlikely]]
            checkOnce();
        return object.copy();
    }

    void emitKey(std::size_t index) {
        const BinaryObject key = loadObject(index);
        if (key.isString())
            return sink_.key(key.text(scratch_));
        if (key.isContainer())
            throw makeContainerKeyError(view_, index);
        sink_.otherKey();
        emitObject(index);
    }

    /// Returns whether it opened a container.
    bool emitObject(std::size_t index) {
        const BinaryObject object = loadObject(index);
        switch (object.kind) {
        case BinaryKind::null: sink_.null(); break;
        case BinaryKind::boolean: sink_.boolean(object.value != 0); break;
        case BinaryKind::integer: sink_.integer(object.integer()); break;
        case BinaryKind::unsignedInteger: sink_.unsignedInteger(object.value); break;
        case BinaryKind::real32: sink_.real32(object.real32()); break;
        case BinaryKind::real: sink_.real(object.real()); break;
        case BinaryKind::date: sink_.date(object.real()); break;
        case BinaryKind::uid: sink_.uid(static_cast<std::uint32_t>(object.value)); break;
        case BinaryKind::data: sink_.data(object.bytes()); break;
        case BinaryKind::latin1:
        case BinaryKind::utf16: sink_.string(object.text(scratch_)); break;
        case BinaryKind::array:
        case BinaryKind::set:
        case BinaryKind::dictionary:
            if (isVisited_[index] || open_.size() >= limits_.maxDepth)
                checkOnce();
            isVisited_[index] = true;
            sink_.begin(toContainerKind(object));
            open_.push_back({object.copy(), 0});
            return true;
        }
        return false;
    }

    void checkOnce() {
        if (!std::exchange(isChecked_, true))
            checkBinaryGraph(view_, view_.top(), limits_);
    }

    const BinaryView& view_;
    ValueSink& sink_;
    const Limits& limits_;
    std::vector<bool> isVisited_;
    std::size_t uncheckedSize_;
    bool isChecked_ = false;
    std::vector<Frame> open_;
    std::string scratch_;
};

} // namespace

Error makeContainerKeyError(const BinaryView& view, std::size_t key) {
    return {ErrorCode::syntax, "a dictionary key is a container", {.offset = view.offsetOf(key)}};
}

void checkBinaryGraph(const BinaryView& view, std::size_t root, const Limits& limits) {
    BinaryGraphChecker(view, limits).run(root);
}

void emitBinary(const BinaryView& view, ValueSink& sink, const Limits& limits) {
    if (const std::string message = view.describeIncompatibility(); !message.empty())
        sink.reportIncompatibility(view.fileSize() - binaryTrailerSize, message);
    BinaryEmitter(view, sink, limits).run();
}

} // namespace carob::detail
