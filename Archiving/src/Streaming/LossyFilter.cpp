#include "LossyFilter.h"

#include "NumberText.h"
#include "ValueTypes.h"

namespace carob::detail {

namespace {

class LossyFilter final : public ValueSink {
public:
    LossyFilter(ValueSink& target, SupportedScalars supported)
        : target_(target), supportsOnlyNumbers_(supported == SupportedScalars::numberText) {}

    void null() override { string(nextIsKey_ ? "null" : ""); }
    void boolean(bool value) override { needsText() ? string(value ? "YES" : "NO") : target_.boolean(value); }
    void integer(std::int64_t value) override { needsText() ? formatNumber(value) : target_.integer(value); }
    void unsignedInteger(std::uint64_t value) override {
        needsText() ? formatNumber(value) : target_.unsignedInteger(value);
    }
    void real(double value) override { needsText() ? formatNumber(value) : target_.real(value); }
    void real32(float value) override { needsText() ? formatNumber(value) : target_.real32(value); }
    void numberLiteral(std::string_view text) override {
        needsText() ? forwardNumberText(text) : target_.real(parseNearest<double>(text));
    }
    void uid(std::uint32_t value) override { needsText() ? formatNumber(value) : target_.uid(value); }
    void date(double seconds) override {
        needsText() ? string(Date::fromReferenceSeconds(seconds).description()) : target_.date(seconds);
    }
    void data(std::string_view bytes) override {
        nextIsKey_ ? string(Data(bytes).base64()) : target_.data(bytes);
    }
    void string(std::string_view text) override {
        std::exchange(nextIsKey_, false) ? target_.key(text) : target_.string(text);
    }

    void begin(ContainerKind kind) override { target_.begin(replaceSetWithArray(kind)); }
    void end(ContainerKind kind) override { target_.end(replaceSetWithArray(kind)); }
    void key(std::string_view text) override { target_.key(text); }
    void otherKey() override { nextIsKey_ = true; }

private:
    static ContainerKind replaceSetWithArray(ContainerKind kind) noexcept {
        return kind == ContainerKind::set ? ContainerKind::array : kind;
    }
    [[nodiscard]] bool needsText() const noexcept { return supportsOnlyNumbers_ || nextIsKey_; }
    void formatNumber(const Number& number) { forwardNumberText(number.description()); }
    void forwardNumberText(std::string_view text) { nextIsKey_ ? string(text) : target_.numberLiteral(text); }

    ValueSink& target_;
    bool supportsOnlyNumbers_;
    bool nextIsKey_ = false;
};

} // namespace

std::unique_ptr<ValueSink> makeLossyFilter(ValueSink& target, SupportedScalars supported) {
    return std::make_unique<LossyFilter>(target, supported);
}

} // namespace carob::detail
