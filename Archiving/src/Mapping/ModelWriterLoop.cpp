// The inner loops of the model writer, which follow write plans.

#include "ErrorPaths.h"
#include "ModelWriter.h"

#include <carob/Foundation/detail/StoredValues.h>

namespace carob::detail {

namespace {

template <class Out>
[[gnu::always_inline]] inline void writePlannedInteger(Out& out, const ValueWritePlan& plan,
                                                       const char* value) {
    std::int64_t integer = 0;
    if (plan.hasAny(WriteFlags::int64)) {
        integer = loadUnaligned<std::int64_t>(value);
    } else if (plan.hasAny(WriteFlags::int32)) {
        integer = loadUnaligned<std::int32_t>(value);
    } else {
        const Scalar scalar = loadScalar(*plan.contentType, value);
        if (scalar.kind == TypeKind::unsignedInteger && scalar.integer < 0) [[unlikely]]
            return out.unsignedInteger(scalar.unsignedValue);
        integer = scalar.integer;
    }
    out.integer(integer);
}

/// Writes `value` and returns true if `plan` describes a scalar.
template <class Out>
[[gnu::always_inline]] inline bool tryWriteScalar(Out& out, const ValueWritePlan& plan, const char* value) {
    if (plan.hasAny(WriteFlags::integer))
        writePlannedInteger(out, plan, value);
    else if (!plan.hasAny(WriteFlags::scalar))
        return false;
    else if (plan.hasAny(WriteFlags::string))
        out.storedString(getValueAt<const std::string>(value));
    else if (plan.hasAny(WriteFlags::real))
        out.real(getValueAt<const double>(value));
    else if (plan.hasAny(WriteFlags::boolean))
        out.boolean(getValueAt<const bool>(value));
    else
        out.real32(getValueAt<const float>(value));
    return true;
}

/// Writes `object`, which is in a collection, and returns true if it is a string or a common immediate.
template <class Out> [[gnu::always_inline]] inline bool tryWriteLeafObject(Out& out, const Id& object) {
    const Word word = object.word();
    if (tagOf(word) == Tag::integer)
        out.integer(decodeImmediateInteger(word));
    else if (isImmutableString(word))
        out.string(stringBytes(object));
    else if (tagOf(word) == Tag::real)
        out.real(unpackDouble(word));
    else if (isBooleanWord(word))
        out.boolean(word == trueWord);
    else if (word == nullWord)
        out.null();
    else
        return false;
    return true;
}

} // namespace

/// Holds a copy of the output's writer. Every member function is inlined into ModelWriter::run(), so that the
/// copy stays in registers. A function that returns bool returns false if it may have pushed a frame.
template <class Out> class ModelWriter::Loop {
public:
    explicit Loop(ModelWriter& writer) noexcept : writer_(writer), out_(writer.out_.getWriter<Out>()) {}

    [[gnu::always_inline]] void run() {
        while (!writer_.stack_.empty()) {
            WriteFrame& frame = writer_.stack_.top();
            if (frame.step == WriteStep::fields)
                writeMembers(frame);
            else if (frame.step == WriteStep::sequence)
                writeElements(frame);
            else if (frame.step <= WriteStep::dictionary)
                writeCollection(frame);
            else
                callWriter<&ModelWriter::advance>(frame);
        }
        writer_.out_.getWriter<Out>() = out_;
    }

private:
    /// Calls a member function of ModelWriter, which uses the original of `out_`.
    template <auto Function, class... Arguments>
    [[gnu::always_inline]] void callWriter(Arguments&&... arguments) {
        writer_.out_.getWriter<Out>() = out_;
        (writer_.*Function)(std::forward<Arguments>(arguments)...);
        out_ = writer_.out_.getWriter<Out>();
    }

    [[gnu::always_inline]] void finish(ContainerKind kind) {
        writer_.stack_.close();
        out_.end(kind);
    }

    [[gnu::always_inline]] void writeMembers(WriteFrame& frame) {
        do {
            if (!writeRemainingMembers(frame))
                return;
        } while (tryBeginNextStruct(frame));
        if (frame.scratch) [[unlikely]]
            return writer_.beginExtras(frame);
        finish(ContainerKind::dictionary);
    }

    [[gnu::always_inline]] bool writeRemainingMembers(WriteFrame& frame) {
        constexpr unsigned nullable = WriteFlags::optional | WriteFlags::reference | WriteFlags::handle;
        const auto* base = static_cast<const char*>(frame.value);
        for (const MemberWritePlan* member = frame.nextMember;; ++member) {
            const ValueWritePlan& plan = member->value;
            if (plan.hasAny(WriteFlags::end))
                return true;
            const char* value = base + member->offset;
            frame.nextMember = member + 1;
            if (plan.hasAny(nullable | WriteFlags::general)) {
                if (plan.hasAny(WriteFlags::general)) {
                    callWriter<&ModelWriter::writeMember>(frame, *member);
                    return false;
                }
                if (plan.hasAny(WriteFlags::optional) ? !plan.isEngaged(value)
                                                      : getValueAt<const Handle>(value).word() == 0) {
                    if (writer_.writesNulls_ || member->writesNil(*frame.plan))
                        writeNilMember(*member);
                    continue;
                }
            }
            writeMemberKey(out_, *member);
            if (!writeValue(plan, value, frame))
                return false;
        }
    }

    [[gnu::always_inline]] void writeNilMember(const MemberWritePlan& member) {
        writeMemberKey(out_, member);
        if (member.value.hasAny(WriteFlags::optional))
            out_.null();
        else
            callWriter<&ModelWriter::writeNil>(*member.value.type, member.value.nullPolicy);
    }

    /// Moves `frame` to the next struct of the sequence below it. Returns false if there is none.
    [[gnu::always_inline]] bool tryBeginNextStruct(WriteFrame& frame) {
        if (frame.stride == 0)
            return false;
        WriteFrame& sequence = (&frame)[-1];
        if (sequence.next == sequence.size)
            return false;
        ++sequence.next;
        frame.value = static_cast<const char*>(frame.value) + frame.stride;
        frame.nextMember = frame.group->writePlans.get();
        writer_.stack_.countSiblingContainer(frame.size);
        out_.end(ContainerKind::dictionary);
        out_.begin(ContainerKind::dictionary);
        return true;
    }

    [[gnu::always_inline]] void writeElements(WriteFrame& frame) {
        const ValueWritePlan& plan = *frame.element;
        while (frame.next != frame.size) {
            const char* value = static_cast<const char*>(frame.value) + plan.size * frame.next++;
            if (plan.flags == WriteFlags::record)
                return beginStruct(plan, value, frame.styles.dates, plan.size);
            if (plan.hasAny(WriteFlags::optional) && !plan.isEngaged(value))
                out_.null();
            else if (!writeValue(plan, value, frame))
                return;
        }
        finish(ContainerKind::array);
    }

    /// Writes a value of the container `parent`. An optional must be engaged.
    [[gnu::always_inline]] bool writeValue(const ValueWritePlan& plan, const char* value,
                                           const WriteFrame& parent) {
        // A sink may have to reject the contents of an optional string.
        if (std::is_same_v<Out, JSONWriter> || plan.flags != (WriteFlags::optional | WriteFlags::string) ||
            getValueAt<const std::string>(value) != propertyListNullString) {
            if (tryWriteScalar(out_, plan, value))
                return true;
        }
        if (plan.hasAny(WriteFlags::vector | WriteFlags::fixedArray))
            return writeSequence(plan, value, parent);
        if (plan.hasAny(WriteFlags::record))
            beginStruct(plan, value, parent.styles.dates, 0);
        else if (!plan.hasAny(WriteFlags::reference) ||
                 !tryBeginModel(getValueAt<const Handle>(value).word()))
            callWriter<&ModelWriter::write>(*plan.type, value, plan.getStyles(parent.styles.dates),
                                            plan.nullPolicy);
        return false;
    }

    [[gnu::always_inline]] bool writeSequence(const ValueWritePlan& plan, const char* value,
                                              const WriteFrame& parent) {
        const char* first = value;
        const char* end = value + plan.contentSize;
        std::size_t count = plan.elementCount;
        if (plan.hasAny(WriteFlags::vector)) {
            first = loadUnaligned<const char*>(value);
            end = loadUnaligned<const char*>(value + sizeof first);
            if (first == end) {
                writer_.stack_.countLeafContainer(0);
                out_.emptyArray();
                return true;
            }
            count = plan.element->countValues(static_cast<std::size_t>(end - first));
            CAROB_ASSERT(count == plan.contentType->container->size(value));
        }
        const ValueWritePlan& element = *plan.element;
        if (element.hasAny(WriteFlags::scalar) && !element.hasAny(WriteFlags::optional)) {
            writer_.stack_.countLeafContainer(count);
            writeScalarArray(element, first, end);
            return true;
        }
        writer_.stack_.openSequence(element, first, count, plan.getStyles(parent.styles.dates));
        out_.begin(ContainerKind::array);
        return false;
    }

    /// Writes the scalars of `element` in [`first`, `end`). The array gets a frame only for the key path of
    /// an error.
    [[gnu::always_inline]] void writeScalarArray(const ValueWritePlan& element, const char* first,
                                                 const char* end) {
        out_.begin(ContainerKind::array);
        const char* value = first;
        try {
            for (; value != end; value += element.size)
                tryWriteScalar(out_, element, value);
        } catch (const std::exception&) {
            const std::size_t index = element.countValues(static_cast<std::size_t>(value - first));
            writer_.stack_.openSequence(element, first, 0, {}).next = index + 1;
            throw;
        }
        out_.end(ContainerKind::array);
    }

    [[gnu::always_inline]] void beginStruct(const ValueWritePlan& plan, const char* value,
                                            DateEncoding parentDates, std::size_t stride) {
        writer_.stack_.checkStructDepth();
        const MappingPlan& record = plan.getRecordPlan();
        const DateEncoding dates = plan.getStyles(parentDates).dates;
        if (!hasFixedKeys(record)) [[unlikely]]
            return callWriter<&ModelWriter::beginFields>(record, value, dates, Word{0});
        writer_.stack_.openGroup(record, record.root, value, dates, record.fields.size(), 0).stride = stride;
        out_.begin(ContainerKind::dictionary);
    }

    /// Starts `object` and returns true if it is a model with fixed keys.
    [[gnu::always_inline]] bool tryBeginModel(Word object) {
        if (!isInstance(object)) [[unlikely]]
            return false;
        const MappingPlan& plan = getClassPlan(object);
        // Only models have fields.
        if (plan.fields.empty() || !hasFixedKeys(plan)) [[unlikely]]
            return false;
        writer_.stack_.openGroup(plan, plan.root, toInstance(object), writer_.styles_.dates,
                                 plan.fields.size(), object);
        writer_.stack_.checkForCycle();
        out_.begin(ContainerKind::dictionary);
        return true;
    }

    [[gnu::always_inline, gnu::flatten]] const MappingPlan& getClassPlan(Word instance) {
        return MappingPlan::of(originalClassOf(toInstance(instance)), writer_.styles_.keys);
    }

    [[gnu::always_inline]] void writeCollection(WriteFrame& frame) {
        const bool isList = frame.step == WriteStep::list;
        while (frame.next != frame.size) {
            const Id* item = static_cast<const Id*>(frame.value) + frame.next;
            frame.next += isList ? 1 : 2;
            if (item->isNil())
                continue;
            if (!isList)
                writeDictionaryKey(*item++);
            if (tryWriteLeafObject(out_, *item))
                continue;
            if (item->word() == emptyArrayWord) {
                writer_.stack_.countLeafContainer(0);
                out_.emptyArray();
                continue;
            }
            if (!tryBeginImmutableCollection(item->word(), frame.styles))
                callWriter<&ModelWriter::writeObject>(*item, typeOf<Id>(), frame.styles,
                                                      isList ? NullPolicy::element : NullPolicy::preserved);
            return;
        }
        finish(isList ? ContainerKind::array : ContainerKind::dictionary);
    }

    [[gnu::always_inline]] void writeDictionaryKey(const Id& key) {
        if (isImmutableString(key.word())) [[likely]]
            out_.key(stringBytes(key));
        else
            callWriter<&ModelWriter::writeKey>(key);
    }

    /// Starts `object` and returns true if it is an immutable collection. It must be an element of the
    /// collection of the top frame, whose snapshot keeps it alive and unchanged.
    [[gnu::always_inline]] bool tryBeginImmutableCollection(Word object, Styles styles) {
        if (!isInstance(object))
            return false;
        const ValueCategory category = getClassPlan(object).form.category;
        if ((category != ValueCategory::list && category != ValueCategory::dictionary) ||
            getCollectionStorage(object).isMutable)
            return false;
        const ContainerKind kind =
            category == ValueCategory::list ? ContainerKind::array : ContainerKind::dictionary;
        writer_.stack_.openCollection(object, getCollectionStorage(object), kind, styles);
        writer_.stack_.checkForCycle();
        out_.begin(kind);
        return true;
    }

    ModelWriter& writer_;
    Out out_;
};

template <class Out> void ModelWriter::run(const Type& type, const void* value, Styles styles) {
    styles_ = styles;
    try {
        write(type, value, styles, NullPolicy::preserved);
        Loop<Out>(*this).run();
    } catch (const std::exception&) {
        throw translateCurrentException(stack_.buildKeyPath());
    }
}

template void ModelWriter::run<JSONWriter>(const Type&, const void*, Styles);
template void ModelWriter::run<SinkWriter>(const Type&, const void*, Styles);

} // namespace carob::detail
