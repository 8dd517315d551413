#pragma once

#include "FieldBindings.h"
#include "KeyedArchive/Format/ClassResolver.h"

namespace carob::detail {

class Decoder;

/// Decodes a deep subgraph with an explicit stack, so that the call stack stays bounded.
///
/// It opens a record, pushes the records that it refers to, and fills it after them. Each fill therefore
/// finds its references already decoded and does not recurse.
class IterativeDecoder {
public:
    IterativeDecoder(Decoder& decoder, StoredArchive& archive, ClassResolver& classes,
                     FieldBindings& bindings) noexcept
        : decoder_(decoder), archive_(archive), classes_(classes), bindings_(bindings) {}

    /// Decodes the record `index` and every record that it reaches.
    void decode(ObjectIndex index, Class declared);

private:
    /// A reference from one record to another, with the key or the element index that holds it.
    struct Reference {
        ObjectIndex index = 0;
        Class declared = {};
        std::string_view key = {};
        std::size_t elementIndex = noPosition;
    };

    /// The class that a stack frame's reference declares and, once the record is open, its target.
    struct Context {
        Class declared;
        std::optional<DecodingTarget> target = {};

        friend bool operator==(const Context&, const Context&) = default;
    };

    /// A chain needs one frame for each link, so frames share their Context through an index.
    struct Frame {
        ObjectIndex index;
        std::uint32_t contextIndex;
    };

    using ReferenceCallback = FunctionRef<void(const Reference&)>;

    std::uint32_t internContext(const Context& context);
    void prependKeyPath(Error& error, std::span<const Frame> frames);
    void visitReferences(const StoredRecord& record, const DecodingTarget& target, ReferenceCallback visit);
    void visitTypedReferences(const Type& type, const BinaryObject& field, Reference reference,
                              ReferenceCallback visit, bool isSpeculative, std::size_t depth = 0);

    Decoder& decoder_;
    StoredArchive& archive_;
    ClassResolver& classes_;
    FieldBindings& bindings_;
    std::vector<Context> contexts_;
};

} // namespace carob::detail
