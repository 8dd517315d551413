#pragma once

#include "BinaryBuilder.h"
#include "Streaming/ValueSink.h"
#include "Support/WalkStack.h"

#include <carob/Archiving/PropertyList.h>

#include <memory>

namespace carob::detail {

/// Writes a binary property list. A repeated scalar is stored once if it is still in the ScalarCache.
class BinaryWriter final : public ValueSink {
public:
    BinaryWriter() = default;

    void null() override;
    void boolean(bool value) override;
    void integer(std::int64_t value) override;
    void unsignedInteger(std::uint64_t value) override;
    void real(double value) override;
    void real32(float value) override;
    void date(double seconds) override;
    void data(std::string_view bytes) override;
    void string(std::string_view text) override;
    void uid(std::uint32_t value) override;
    void begin(ContainerKind kind) override;
    void end(ContainerKind kind) override;
    void key(std::string_view text) override;
    void otherKey() override;

    [[nodiscard]] Data finish();

private:
    using Index = BinaryBuilder::Index;

    /// Keys have their own cache, so that values do not evict them.
    struct Caches {
        ScalarCache<1024> values;
        ScalarCache<1024> keys;
    };

    template <class Add> void writeCached(ScalarCacheEntry entry, bool isKey, Add add);
    template <class Add> void addToSlot(ScalarCacheEntry& slot, bool isKey, Add add);
    template <class Add> void writeScalar(unsigned kind, std::uint64_t bits, Add add);
    template <class Add> void writeBytes(unsigned kind, std::string_view bytes, bool isKey, Add add);
    void writeLongBytes(unsigned kind, std::string_view bytes, bool isKey);
    inline void pushIndex(Index index, bool isKey);

    BinaryBuilder builder_;
    std::unique_ptr<Caches> caches_ = std::make_unique<Caches>();
    TrivialVector<Index> keys_;
    TrivialVector<Index> values_;
    WalkStack<std::size_t> starts_; ///< The index at which each open container begins in `values_`.
    bool nextIsKey_ = false;
};

/// Returns `value` as a binary property list. Errors: those of emitValue().
[[nodiscard]] Data writeBinaryValue(const Id& value, const Limits& limits, bool sortKeys);

} // namespace carob::detail
