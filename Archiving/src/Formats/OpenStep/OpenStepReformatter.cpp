// Some programs, such as Glyphs, read an unquoted OpenStep string as a number. A String does not record
// whether it was quoted, so reformatting represents each scalar by its source token and writes the tokens
// back.

#include "OpenStepFormat.h"
#include "Streaming/ValueStream.h"

#include <map>

namespace carob::detail {

namespace {

/// Maps the decoded text of a key to its last token in the file.
using KeyTokens = std::map<std::string, std::string_view, std::less<>>;

/// Forwards each scalar as a string that contains its token. Keys stay decoded, so that they sort and
/// compare.
class TokenCollector final : public DiscardingSink {
public:
    TokenCollector(std::string_view text, KeyTokens& keyTokens, ValueSink& target)
        : DiscardingSink(true), text_(text), keyTokens_(keyTokens), target_(target) {}

    void boolean(bool) override { forwardToken(); }
    void integer(std::int64_t) override { forwardToken(); }
    void unsignedInteger(std::uint64_t) override { forwardToken(); }
    void real(double) override { forwardToken(); }
    void date(double) override { forwardToken(); }
    void data(std::string_view) override { forwardToken(); }
    void string(std::string_view) override { forwardToken(); }
    void begin(ContainerKind kind) override { target_.begin(kind); }
    void end(ContainerKind kind) override { target_.end(kind); }
    void key(std::string_view text) override {
        keyTokens_[std::string(text)] = getToken();
        target_.key(text);
    }

private:
    [[nodiscard]] std::string_view getToken() const {
        return text_.substr(range.begin, range.end - range.begin);
    }
    void forwardToken() { target_.string(getToken()); }

    std::string_view text_;
    KeyTokens& keyTokens_;
    ValueSink& target_;
};

/// Forwards the value that a TokenCollector produced, with each key replaced by its token.
class KeyTokenRestorer final : public DiscardingSink {
public:
    KeyTokenRestorer(const KeyTokens& keyTokens, ValueSink& target)
        : keyTokens_(keyTokens), target_(target) {}

    void string(std::string_view token) override { target_.string(token); }
    void begin(ContainerKind kind) override { target_.begin(kind); }
    void end(ContainerKind kind) override { target_.end(kind); }
    void key(std::string_view text) override { target_.key(keyTokens_.find(text)->second); }

private:
    const KeyTokens& keyTokens_;
    ValueSink& target_;
};

} // namespace

void reformatOpenStepFile(OutputBuffer& out, std::string_view text, const Limits& limits, bool sortKeys) {
    KeyTokens keyTokens;
    const Id tokens = buildValue([&](ValueSink& builder) {
        TokenCollector collector(text, keyTokens, builder);
        readOpenStep(text, collector, limits);
    });
    out.append(openStepHeader);
    const auto writer = makeOpenStepWriter(out, {.quoting = OpenStepQuoting::verbatim});
    KeyTokenRestorer restorer(keyTokens, *writer);
    emitValue(tokens, restorer, limits, sortKeys);
    out.append('\n');
}

} // namespace carob::detail
