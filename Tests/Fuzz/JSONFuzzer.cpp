// JSON that is accepted must survive writing, as values, as tagged values and as a model.

#include <carob/Archiving.h>
#include <carob/Foundation.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <set>

namespace json_fuzzer {

using namespace carob;

class FuzzedModel : public Object {
    CAROB_CLASS(FuzzedModel, Object, Discriminator<"t">, DiscriminatorValue<"m">)
public:
    CAROB_PROPERTY(i, std::int16_t, Key<"p.i", "i">);
    CAROB_PROPERTY(f, std::optional<float>);
    CAROB_PROPERTY(s, std::string, Required);
    CAROB_PROPERTY(d, std::chrono::sys_time<std::chrono::milliseconds>, EpochSeconds);
    CAROB_PROPERTY(b, Data);
    CAROB_PROPERTY(a, std::array<Decimal, 2>);
    CAROB_PROPERTY(m, std::map<int, std::set<bool>>);
    CAROB_PROPERTY(c, std::vector<Ref<FuzzedModel>>);
    CAROB_PROPERTY(rest, Dictionary, CatchAll);
};

void require(bool condition) {
    if (!condition)
        std::abort();
}

template <class Read> auto tryRead(const Read& read) -> std::optional<decltype(read())> {
    try {
        return read();
    } catch (const Error&) {
        return std::nullopt;
    }
}

void check(std::string_view text) {
    // Models may nest more deeply than plain values.
    if (std::ranges::count(text, '[') + std::ranges::count(text, '{') > 500) {
        tryRead([&] { return fromJSON<Id>(text); });
        tryRead([&] { return fromJSONLenient<std::vector<Ref<FuzzedModel>>>(text); });
        return;
    }
    bool isJSON = true;
    Id value;
    try {
        value = fromJSON<Id>(text);
    } catch (const Error& error) {
        if (error.message().contains("too large for a double"))
            return; // The text is valid, and a model may skip the number.
        isJSON = false;
    }
    const auto models = tryRead([&] { return fromJSONLenient<std::vector<Ref<FuzzedModel>>>(text); });
    require(isJSON || !models);
    if (!isJSON)
        return;
    require(toJSON(fromJSON<Id>(toJSON(value))) == toJSON(value));
    if (models) {
        const std::string written = toJSON(models->value);
        require(toJSON(fromJSON<std::vector<Ref<FuzzedModel>>>(written)) == written);
    }
    const auto tagged =
        tryRead([&] { return readPropertyList(Data("[" + std::string(text) + "]"), {.taggedJSON = true}); });
    if (tagged) {
        const Data written = writePropertyList(*tagged, PropertyListFormat::json, {.taggedJSON = true});
        require(readPropertyList(written, {.taggedJSON = true}) == *tagged);
    }
}

} // namespace json_fuzzer

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    json_fuzzer::check({reinterpret_cast<const char*>(data), size});
    return 0;
}
