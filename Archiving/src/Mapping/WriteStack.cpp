#include "WriteStack.h"

#include "ErrorPaths.h"
#include "VariantPlan.h"

#include <algorithm>

namespace carob::detail {

namespace {

/// Appends the key or index of the value that `frame` is writing, if it has started one.
void appendFrameLocation(std::string& path, const WriteFrame& frame) {
    if (frame.step == WriteStep::fields) {
        if (frame.nextMember != frame.group->writePlans.get())
            appendPathKey(path, frame.nextMember[-1].entry->key);
        return;
    }
    if (frame.next == 0)
        return;
    const auto* ids = static_cast<const Id*>(frame.value);
    switch (frame.step) {
    case WriteStep::variant:
        return appendPathKey(path, getValueAt<const VariantPlan::Alternative>(frame.value).name);
    case WriteStep::dictionary: return appendPathKey(path, describe(ids[frame.next - 2]));
    case WriteStep::extras: return appendPathKey(path, describe(*ids));
    case WriteStep::keyedItems: return appendPathKey(path, frame.scratch->items[frame.next - 1].text());
    case WriteStep::list:
        return appendPathIndex(
            path, static_cast<std::size_t>(
                      std::count_if(ids, ids + frame.next - 1, [](const Id& id) { return !id.isNil(); })));
    default: return appendPathIndex(path, frame.next - 1);
    }
}

} // namespace

[[gnu::noinline]] void WriteScratchDeleter::operator()(WriteScratch* scratch) const noexcept {
    delete scratch;
}

void* WriteStack::pushTemporary(AnyValue value) {
    WriteFrame& frame = frames_.push(WriteStep::temporary, Styles(), nullptr);
    frame.setScratch({.value = std::move(value)});
    return frame.scratch->value.get();
}

void WriteStack::limitDepth() noexcept {
    if (depthLimitBase_ != unlimited)
        return;
    depthLimitBase_ = expansion_.depth();
    depthLimit_ = depthLimitBase_ + std::min(limits_.maxDepth, unlimited - depthLimitBase_);
}

void WriteStack::checkStructDepthSlowPath() {
    const std::size_t limit = std::max(limits_.maxDepth, maxStructDepth);
    std::size_t depth = 0;
    for (const WriteFrame* frame = frames_.end(); frame != frames_.begin();) {
        if (--frame; frame->plan && frame->plan->cls)
            return;
        const bool isStruct = frame->plan ? frame->group == &frame->plan->root
                                          : frame->step == WriteStep::temporary && frame->type &&
                                                isComposedRepresentation(*frame->type);
        if (isStruct && ++depth == limit) {
            frames_.truncate(maxDepthErrorPathLength);
            throwStructDepthExceeded(limit);
        }
    }
}

void WriteStack::throwDepthExceeded() {
    frames_.truncate(std::min(frames_.size(), depthLimitBase_)); // Shortens the error's key path.
    throw makeDepthError(limits_);
}

void WriteStack::throwCycle(const WriteFrame& repeat) {
    const std::string name(originalClassOf(toInstance(repeat.object)).name());
    frames_.truncate(static_cast<std::size_t>(&repeat - frames_.begin()));
    throw Error(ErrorCode::cycle,
                "this " + name + " contains itself; only a keyed archive can represent a cycle");
}

std::string WriteStack::buildKeyPath() const {
    std::string path;
    for (const WriteFrame& frame : frames_)
        appendFrameLocation(path, frame);
    return path;
}

} // namespace carob::detail
