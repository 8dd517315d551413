#include <carob/Runtime/Protocol.h>

#include <carob/Runtime/Error.h>

#include <algorithm>
#include <format>
#include <map>
#include <mutex>

namespace carob {

struct detail::ProtocolData {
    std::string name;
    std::vector<ProtocolMethod> methods;
    std::vector<Protocol> inherited;
};

namespace {

// Not getRuntimeMutex(): a class is realized under that, and may wait for another thread to define its
// protocol.
constinit std::mutex protocolsMutex;

auto& getProtocolsByName() {
    static auto* protocols = new std::map<std::string, detail::ProtocolData, std::less<>>;
    return *protocols;
}

} // namespace

Protocol Protocol::define(std::string_view name, std::vector<ProtocolMethod> methods,
                          std::vector<Protocol> inherited) {
    for (auto parent = inherited.rbegin(); parent != inherited.rend(); ++parent)
        methods.insert(methods.begin(), parent->methods().begin(), parent->methods().end());
    const std::lock_guard guard(protocolsMutex);
    const detail::ProtocolData& data =
        getProtocolsByName()
            .try_emplace(std::string(name), detail::ProtocolData{std::string(name), methods, inherited})
            .first->second;
    const auto isSameMethod = [](const ProtocolMethod& a, const ProtocolMethod& b) {
        return a.selector == b.selector && a.signature == b.signature && a.isRequired == b.isRequired;
    };
    if (data.inherited != inherited || !std::ranges::equal(data.methods, methods, isSameMethod))
        throw Error(ErrorCode::invalidArgument, std::format("two different protocols are named '{}'", name));
    return Protocol(&data);
}

std::optional<Protocol> Protocol::find(std::string_view name) {
    const std::lock_guard guard(protocolsMutex);
    const auto found = getProtocolsByName().find(name);
    return found == getProtocolsByName().end() ? std::nullopt : std::optional(Protocol(&found->second));
}

std::string_view Protocol::name() const noexcept {
    return data_->name;
}

std::span<const ProtocolMethod> Protocol::methods() const noexcept {
    return data_->methods;
}

std::span<const Protocol> Protocol::inherited() const noexcept {
    return data_->inherited;
}

bool Protocol::conformsTo(Protocol other) const noexcept {
    return *this == other ||
           std::ranges::any_of(inherited(), [&](Protocol parent) { return parent.conformsTo(other); });
}

} // namespace carob
