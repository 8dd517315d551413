#include <carob/Archiving/PropertyListLint.h>

#include "SourceFile.h"
#include "Streaming/TextScanner.h"
#include "Streaming/ValueTypes.h"

#include <carob/Foundation/KeyValueCoding.h>
#include <carob/Foundation/detail/StoredValues.h>

#include <algorithm>
#include <map>

namespace carob {

namespace detail {
namespace {

class LintSink final : public ObjectSink<LintSink> {
public:
    LintSink() : ObjectSink(true) {}

    void add(const Id& value) {
        if (std::exchange(nextIsKey_, false))
            return addKey(value);
        countValue();
        if (hasStorage<Uid>(value.word()))
            uids_.emplace_back(range.begin, getValueStorage<Uid>(value.word()).value());
    }

    void key(std::string_view text) override { addKey(String::fromValidUTF8(text)); }
    void otherKey() override { nextIsKey_ = true; }
    void reportIncompatibility(std::size_t offset, std::string_view message) override {
        addDiagnostic(offset, std::string(message));
    }

    void begin(ContainerKind kind) override {
        countValue();
        open_.emplace_back();
        if (kind == ContainerKind::dictionary)
            open_.back().keys.emplace(CollectionKind::set, 8);
    }

    void end(ContainerKind kind) override {
        if (open_.size() == 2 && kind == ContainerKind::array && open_[0].key == "$objects")
            objectCount_ = open_.back().count;
        open_.pop_back();
    }

    void checkUids() {
        if (!objectCount_ || !hasTop_)
            return;
        for (const auto& [offset, uid] : uids_)
            if (uid >= *objectCount_)
                addDiagnostic(offset, "dangling UID " + std::to_string(uid) + ": the archive has " +
                                          std::to_string(*objectCount_) + " objects");
    }

    /// Returns the diagnostics, sorted by offset.
    [[nodiscard]] std::vector<Error> collectErrors(const SourceFile& source) const {
        std::vector<Error> result;
        ErrorLocation location{.line = 1, .column = 1};
        std::size_t previousOffset = 0;
        for (const auto& [offsetAndMessage, keyPath] : diagnostics_) {
            const auto& [offset, message] = offsetAndMessage;
            if (source.format() == PropertyListFormat::binary) {
                location = {.offset = offset};
            } else {
                const ErrorLocation relative =
                    locateInText(source.content().view().substr(previousOffset), offset - previousOffset);
                location.column =
                    relative.line == 1 ? location.column + relative.column - 1 : relative.column;
                location.line += relative.line - 1;
                previousOffset = offset;
            }
            location.keyPath = keyPath;
            result.emplace_back(ErrorCode::syntax, message, location);
        }
        if (omittedCount_ != 0)
            result.emplace_back(ErrorCode::limitExceeded,
                                std::to_string(omittedCount_) + " more errors are not listed");
        return result;
    }

private:
    struct Level {
        std::optional<CollectionBuilder> keys;
        Id key;
        std::size_t count = 0;
    };

    void countValue() {
        if (!open_.empty())
            ++open_.back().count;
    }

    void addKey(const Id& key) {
        Level& level = open_.back();
        level.key = key;
        hasTop_ |= open_.size() == 1 && key == "$top";
        if (level.keys && !level.keys->add(key))
            addDiagnostic(range.begin, "duplicate key " + quoteExcerpt(describe(key)), open_.size() - 1);
    }

    /// The key path of the diagnostic covers the outermost `levels` containers.
    void addDiagnostic(std::size_t offset, const std::string& message, std::size_t levels = 0) {
        constexpr std::size_t maxDiagnosticCount = 1000;
        if (diagnostics_.size() == maxDiagnosticCount) {
            ++omittedCount_;
            return;
        }
        std::string path;
        for (const Level& level : std::span(open_).first(levels))
            path += level.keys ? (path.empty() ? "" : ".") + escapeKey(describe(level.key).substr(0, 200))
                               : "[" + std::to_string(level.count - 1) + "]";
        diagnostics_.try_emplace({offset, message}, std::move(path));
    }

    std::vector<Level> open_;
    /// From an offset and a message to a key path. A map, so that a shared container is reported once.
    std::map<std::pair<std::size_t, std::string>, std::string> diagnostics_;
    std::size_t omittedCount_ = 0;
    std::vector<std::pair<std::size_t, std::uint32_t>> uids_;
    std::optional<std::size_t> objectCount_;
    bool hasTop_ = false;
    bool nextIsKey_ = false;
};

} // namespace
} // namespace detail

std::vector<Error> lintPropertyList(const Data& file, const Limits& limits) {
    std::optional<detail::SourceFile> source;
    detail::LintSink sink;
    try {
        source.emplace(file, limits).read(sink);
        sink.checkUids();
        return sink.collectErrors(*source);
    } catch (const Error& error) {
        std::vector<Error> errors = source ? sink.collectErrors(*source) : std::vector<Error>();
        errors.push_back(error);
        return errors;
    }
}

} // namespace carob
