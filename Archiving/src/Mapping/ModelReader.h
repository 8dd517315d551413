#pragma once

#include "MappingPlan.h"
#include "Streaming/Tokens.h"
#include "Support/WalkStack.h"

#include <carob/Runtime/detail/Assert.h>
#include <carob/Runtime/detail/TypeTraversal.h>

namespace carob::detail {

/// A new value for a property of an object that is being updated.
struct PendingChange {
    Id object;
    const MappedField* field;
    AnyValue value;
    std::string keyPath; ///< Set only for a read-only property, for its error.
};

/// Reads tokens from JSON or a tree of objects into typed values. It uses an explicit stack, and no
/// recursion.
class ModelReader {
public:
    ModelReader(TokenSource& source, const MappingOptions& options)
        : source_(source), styles_{options.keys, options.dates},
          maxStructDepth_(std::max(options.limits.maxDepth, maxStructDepth)),
          rejectsUnknownKeys_(options.rejectsUnknownKeys) {}

    // `source` is the constructor's argument, with its final type. ModelReaderLoops.h defines the templates.

    /// Reads the input into `target`, which has the default value of its type.
    template <class Source> void read(Source& source, const MappingTarget& target);

    /// Returns the changes that the input specifies for `model`, without applying them.
    template <class Source>
    [[nodiscard]] std::vector<PendingChange> readChanges(Source& source, const Id& model);

private:
    /// The state of a value before it is read.
    enum class InitialState : std::uint8_t {
        unknown,
        defaultValue, ///< It has the default value of its type.
        merged,       ///< A struct keeps the fields that are absent from the input.
    };

    /// The destination of one value.
    struct Slot {
        const Type* type;
        void* value;
        Styles styles;
        NullPolicy nullPolicy = NullPolicy::nil;
        InitialState initialState = InitialState::unknown;
    };

    /// The steps up to `map` read the tokens of a container. The others wait until their scratch value has
    /// been read, and then move it to its destination.
    enum class Step : std::uint8_t {
        fields,
        indexedFields,
        sequence,
        fixedArray,
        tuple,
        variant,
        set,
        map,
        convert,
        form,
        commit
    };

    struct Scratch {
        AnyValue value;
        AnyValue key;
        Token entryValue; ///< The first token of the value whose dictionary key is being read.
        const RepresentationOperations* conversion = nullptr;
        std::optional<KeyedBuilder> entries;     ///< Inserts into a set or a map.
        std::optional<MutableDictionary> extras; ///< Unknown keys, for the catch-all property.
    };

    struct Frame {
        Frame(Step kind, const Slot& slot) noexcept
            : step(kind), styles(slot.styles), type(slot.type), value(slot.value) {}

        Step step;
        Styles styles;
        bool isGroup = false;      ///< It reads a nested key group of the enclosing frame's model.
        bool isUpdating = false;   ///< It records changes to an existing model, or merges into a struct.
        bool isPending = false;    ///< The scratch has an element or entry that is not yet inserted.
        bool hasKey = false;       ///< A map's key has been read, and its value is next.
        bool isDictionary = false; ///< The map is a dictionary, and not an array of keys and values.
        bool isAtValue = false;    ///< The key of `expected` has been read, and its value is next.
        std::uint8_t oldRank = 0;
        std::uint32_t elementCount = 0; ///< For `indexedFields`, the number of elements started.
        std::uint32_t recountIndex = 0; ///< The element at which a sequence counts the remaining ones.
        const Type* type;
        void* value;
        std::size_t count = 0;        ///< The number of elements started; for fields, the offset in `ranks_`.
        std::size_t droppedCount = 0; ///< The number of invalid elements.
        const MappingPlan* plan = nullptr; ///< For a sequence, the declared plan of its elements, once found.
        const KeyGroup* group = nullptr;
        const KeyEntry* expected = nullptr; ///< The predicted next key.
        const MappedField* field = nullptr;
        std::string_view key = {};
        std::unique_ptr<Scratch> scratch = {};
    };

    /// The struct or model whose fields a dictionary sets.
    struct FieldsTarget {
        const MappingPlan* plan;
        void* base;
    };

    /// A shorter sequence grows geometrically if it exceeds its estimated size. A longer one is counted, to
    /// limit its peak memory.
    static constexpr std::size_t minRecountIndex = 4096;

    /// Growing a sequence of handles costs less than visiting the tokens of their objects.
    static bool isWorthCounting(const Type& sequence) noexcept {
        return sequence.element->kind != TypeKind::object;
    }

    /// Calls `start`, and reads until no frame remains. It recovers from errors if reading is lenient.
    template <class Source, class Start> void run(Source& source, Start start);
    template <class Source> [[gnu::noinline]] void readFrames(Source& source);
    template <class Source> void readFields(Source& source, Frame& frame);
    template <class Source> void readSequence(Source& source, Frame& frame);

    // The loop of a sequence is compiled separately for each common kind of element, to keep its state in
    // registers.
    template <class Source, class ReadElement>
    void readElements(Source& source, Frame& frame, ReadElement readNext);
    template <class Source> [[gnu::noinline]] void readScalarElements(Source& source, Frame& frame);
    template <class Source> [[gnu::noinline]] void readStructElements(Source& source, Frame& frame);
    template <class Source> [[gnu::noinline]] void readArrayElements(Source& source, Frame& frame);

    [[gnu::noinline]] void advanceOther(Frame& frame);

    /// Reads entries of `group` into `base` while their values are leaves. Returns the entry whose value is
    /// next, or null at the end of the dictionary. `frame` is null unless `HasFrame`.
    template <bool HasFrame, class Source>
    const KeyEntry* readLeafFields(Source& source, const KeyGroup& group, void* base, Frame* frame);

    /// Reads a key that did not match `expected`, and returns its entry. If it has none, also reads its value
    /// and returns null.
    template <class Source>
    [[gnu::noinline]] const KeyEntry* readUnexpectedKey(Source& source, const KeyGroup& group,
                                                        const KeyEntry* expected, Frame* frame);

    // These functions start to read a value. They return true if it is complete and no frame was pushed, and
    // otherwise invalidate references to frames.

    /// Reads the next value into `getSlot()`. `plan` caches findFieldsPlan() for `type` and `styles`.
    template <class Source, class GetSlot>
    bool readNested(Source& source, const Type& type, Styles styles, const MappingPlan*& plan,
                    GetSlot getSlot);
    /// Reads the dictionary that was just opened into a struct or a model.
    template <class Source>
    [[gnu::noinline]] bool readDictionary(Source& source, const MappingPlan& declared, const Slot& slot);
    /// Reads the dictionary that was just opened into `base`, if needsFrame() is false for `plan`.
    template <class Source>
    bool readFieldsLazily(Source& source, const MappingPlan& plan, void* base, const DateEncoding& dates);
    /// Appends the next value to the sequence of `frame`.
    template <class Source> [[gnu::noinline]] bool readElement(Source& source, Frame& frame);
    /// Reads the array that was just opened into a tuple or a fixed-size array of `size` elements.
    template <bool IsTuple, class Source>
    bool readLeafElements(Source& source, const Type& type, void* value, std::size_t size,
                          const Styles& styles);
    template <class Source> [[gnu::noinline]] bool readPositional(Source& source, const Slot& slot);

    /// Whether reading even the leaves of `plan` needs a frame.
    [[nodiscard]] bool needsFrame(const MappingPlan& plan) const noexcept {
        return !plan.isStateless || rejectsUnknownKeys_ || errors_;
    }

    /// Returns the plan of `type` if it is a struct or a reference to a model, and otherwise null.
    [[nodiscard]] inline const MappingPlan* findFieldsPlan(const Type& type, Styles styles) const;

    /// Resets the struct in `slot`, or stores a new model in it.
    inline FieldsTarget prepareFields(const MappingPlan& declared, const Slot& slot);
    static void resetStruct(const Type& type, void* value);
    const MappingPlan& prepareUpdate(const Id& model);
    void openUpdatedModel(const Id& model, const MappingPlan& plan);

    /// Stores a scalar, or pushes the frames that read a container. It invalidates references to frames.
    [[gnu::noinline]] void open(const Slot& slot, const Token& token);
    void openFields(const MappingPlan& declared, const Slot& slot, const Token& token);
    [[gnu::noinline]] void openStandardRecord(const Slot& slot, const Token& token);
    void openVariant(const Slot& slot, const Token& token);
    [[gnu::noinline]] void checkStructDepth();
    void openContainer(const Slot& slot, const Token& token);
    template <class Source> void openSequence(Source& source, const Slot& slot);
    [[gnu::noinline]] void reserveRemainingElements(const Frame& frame);
    void openObject(const Slot& slot, const Token& token);
    void openConverted(const Slot& slot, const Type& representation,
                       const RepresentationOperations& conversion, const Token& token);
    void openField(Frame& frame, const MappedField& field, const Token& token);
    bool openExistingModel(const MappedField& field, const void* value, const Token& token);
    void openGroup(const Frame& frame, const KeyGroup& group, const Token& token);
    Id readFoundationValue(const MappingPlan& plan, const Token& token, DateEncoding dates);
    [[gnu::noinline]] const MappingPlan& resolvePlan(const MappingPlan& declared,
                                                     const MappingPlan* fallback);

    [[gnu::always_inline]] Frame& push(Step step, const Slot& slot) {
        hasUnreadContainer_ = hasUnreadContainer_ && step > Step::map;
        return frames_.push(step, slot);
    }
    inline Frame& pushFields(const MappingPlan& plan, void* base, DateEncoding dates, bool isUpdating);
    /// Appends a default element to the sequence of `frame`.
    static Slot appendSlot(const Frame& frame) {
        return {frame.type->element, frame.type->container->append(frame.value), frame.styles,
                NullPolicy::element, InitialState::defaultValue};
    }
    static Scratch& getScratch(Frame& frame);
    static void* resetValue(AnyValue& value, const Type& type);
    static void* newScratchValue(Frame& frame, const Type& type);

    [[gnu::noinline]] void readEntry(Frame& frame, const KeyEntry& entry, const Token& token);
    [[gnu::noinline]] void readUnknownKey(Frame& frame, const Token& key, const Token& value);
    static void addExtra(Frame& frame, Id key, Id value);
    [[gnu::noinline]] void finishFields();
    [[gnu::noinline]] void storeExtras(const Frame& frame, MutableDictionary extras);
    std::uint8_t& getRank(const Frame& frame, std::uint32_t index) {
        CAROB_ASSERT(frame.count + index < ranks_.size());
        return ranks_.begin()[frame.count + index];
    }
    void selectContainerForm(const Token& token);
    void readIndexedField(Frame& frame);
    void readFixedArray(Frame& frame);
    void suspendPositional(const Slot& slot, std::size_t count, const Token& token);
    void openFixedElement(Frame& frame, const Token& token);
    void finishFixedArray(std::size_t expectedCount);
    [[noreturn, gnu::cold]] static void throwWrongElementCount(std::size_t expectedCount, std::size_t count);
    void readTuple(Frame& frame);
    void openTupleElement(Frame& frame, const Token& token);
    void readNamedAlternative(Frame& frame);
    static void* insertKey(Frame& frame, void* key);
    void finishKeyed();
    void readSet(Frame& frame);
    void readMap(Frame& frame);
    void readStringKeyedMap(Frame& frame);
    void finishDeferred();
    void commit(void* base, const MappedField& field, bool isUpdating, AnyValue&& value);

    bool nextElement(Token& element);
    void skipValue();
    Id takeObject(const Token& token);
    [[nodiscard]] std::size_t findRecoveryDepth() const noexcept;

    /// Adds the current exception to `errors_`, or rethrows it with its location if reading cannot continue.
    [[gnu::cold]] void recordError(const std::exception& thrown);
    void recover();
    [[nodiscard]] std::string buildKeyPath() const;

    TokenSource& source_;
    Styles styles_;
    std::size_t maxStructDepth_;
    bool rejectsUnknownKeys_;
    WalkStack<Frame> frames_;
    WalkStack<std::uint8_t, 64>
        ranks_; ///< For each ranked field of the open models, the highest rank read so far.
    std::vector<Error>* errors_ = nullptr;
    std::vector<PendingChange> changes_;
    bool hasUnreadContainer_ = false; ///< The latest token opened a container that has no frame yet.
};

/// Applies the changes whose values differ. If one throws, the earlier ones are rolled back.
void applyChanges(std::vector<PendingChange> changes);

} // namespace carob::detail
