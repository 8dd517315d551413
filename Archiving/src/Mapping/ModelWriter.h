#pragma once

#include "ModelOutput.h"
#include "WriteStack.h"

namespace carob::detail {

/// Writes a value of any property type without recursion. A function that starts a container pushes its
/// frame, which invalidates references to frames, and run() then writes the contents.
class ModelWriter {
public:
    /// `limits` must outlive the writer.
    ModelWriter(ModelOutput output, const Limits& limits, bool writesNulls) noexcept
        : out_(output), writesNulls_(writesNulls), stack_(limits) {}

    /// Writes `value`. `Out` is the type of the output's writer.
    template <class Out> void run(const Type& type, const void* value, Styles styles);

    [[nodiscard]] ModelOutput& getOutput() noexcept { return out_; }

private:
    // ModelWriterLoop.cpp: the contents of structs, models, contiguous sequences and Foundation collections.
    template <class Out> class Loop;

    // ModelWriter.cpp: one value, according to its Type or its class.
    void write(const Type& type, const void* value, Styles styles, NullPolicy nullPolicy);
    void writeOptional(const Type& type, const void* value, Styles styles);
    void writeConverted(const Type& type, const Type& representation,
                        const RepresentationOperations& conversion, const void* value, Styles styles,
                        NullPolicy nullPolicy);
    void writeKey(const Id& key) { out_.writeKey(key); }
    void writeNil(const Type& handle, NullPolicy nullPolicy);
    void writeObject(const Id& object, const Type& handle, Styles styles, NullPolicy nullPolicy);
    void writeFoundationValue(const Id& object, const ValueForm& form, Styles styles);

    // ModelWriterContainers.cpp: starting containers, and the contents of sets, maps, tuples and variants.
    void advance(WriteFrame& frame);
    void finish(ContainerKind kind);
    void beginSequence(const Type& type, const void* value, Styles styles);
    void beginCollection(const Id& collection, ContainerKind kind, Styles styles);
    void beginItems(const Type& type, const void* value, Styles styles);
    void writeKeyedItem(WriteFrame& frame);
    void writeItem(WriteFrame& frame);
    void writeStandardRecord(const Type& type, const void* value, Styles styles);
    void writeTupleElement(WriteFrame& frame);

    // ModelWriterFields.cpp: key groups, discriminators, converters and catch-all entries.
    void beginFields(const MappingPlan& plan, const void* base, DateEncoding dates, Word object);
    void beginGroup(const MappingPlan& plan, const KeyGroup& group, const void* base, DateEncoding dates,
                    const Id& extras, Word object = 0);
    void writeMember(WriteFrame& frame, const MemberWritePlan& member);
    void writeField(const WriteFrame& frame, const MappedField& field, const MemberWritePlan* keyedMember);
    void writeIndexedField(WriteFrame& frame);
    void beginExtras(WriteFrame& frame);
    void writeExtra(WriteFrame& frame);

    ModelOutput out_;
    Styles styles_;
    bool writesNulls_;
    WriteStack stack_;
};

/// Whether the instances of `plan` are always dictionaries of their declared members.
[[nodiscard]] inline bool hasFixedKeys(const MappingPlan& plan) noexcept {
    return !plan.catchAll && !plan.root.canBeArray;
}

} // namespace carob::detail
