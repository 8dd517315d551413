// The input is the byte stream of a peer. A server must handle it without a crash or a leak, run no method
// outside its protocol, and instantiate no undeclared class. It receives the stream from a Unix socket,
// and calls back through a reference, so the decoders of both sides run.

#include <carob/Kit/Stream.h>
#include <carob/Remote.h>

#include "Support/TemporaryDirectory.h"

#include <cstdlib>

namespace remoteFuzzer {

using namespace carob;

class FuzzNote : public Object {
    CAROB_CLASS(FuzzNote, Object)
public:
    CAROB_PROPERTY(text, std::string);
    CAROB_PROPERTY(next, Ref<FuzzNote>);
};

class FuzzUndeclared : public Object {
    CAROB_CLASS(FuzzUndeclared, Object)
public:
    FuzzUndeclared() { std::abort(); }
};

using Sink = DeclareProtocol<"Sink", RequiredMethod<"add:", int(int)>>;
using Service =
    DeclareProtocol<"Service", Sink, OptionalMethod<"absent", void()>,
                    RequiredMethod<"mix::::", float(bool, float, std::string, std::optional<std::uint8_t>)>,
                    RequiredMethod<"echo:", Ref<FuzzNote>(Ref<FuzzNote>)>, RequiredMethod<"any:", Id(Id)>,
                    RequiredMethod<"relay:", int(RemoteObject<Sink>)>,
                    RequiredMethod<"getSink", RemoteObject<Sink>()>>;

class FuzzService : public Object {
    CAROB_CLASS(FuzzService, Object)
public:
    CAROB_PROPERTY(total, int);
    CAROB_METHOD(int, add, (int amount)) {
        total = total() ^ amount;
        return total();
    }
    CAROB_METHOD(float, mix, (bool, float real, const std::string&, std::optional<std::uint8_t>)) {
        return real;
    }
    CAROB_METHOD(Ref<FuzzNote>, echo, (Ref<FuzzNote> note)) { return note; }
    CAROB_METHOD(Id, any, (Id value)) { return value; }
    CAROB_METHOD(RemoteObject<Sink>, getSink, ()) { return this; }
    CAROB_METHOD(void, hidden, ()) { std::abort(); }
    CAROB_METHOD(Task<int>, relay, (RemoteObject<Sink> sink)) {
        sink.post<"add:">(1);
        const Subscription observer = sink.observe<int>("total", [](int) {});
        co_return co_await sink.send<"add:">(2);
    }
};

struct Fixture {
    Fixture() {
        loop.setErrorHandler([](const std::exception_ptr&) {});
    }

    test::TemporaryDirectory directory;
    RunLoop loop;
    Endpoint endpoint = Endpoint::unixSocket(directory / "socket");
    RemoteServer server{endpoint,
                        {.maxFrameSize = 4096,
                         .maxBufferedBytes = 1U << 20U,
                         .maxPendingCalls = 4,
                         .maxReferences = 2,
                         .maxObservers = 2}};
};

} // namespace remoteFuzzer

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
    using namespace remoteFuzzer;
    static Fixture fixture;
    const Subscription exported =
        fixture.server.exportObject<Service>("s", make<FuzzService>(), {.observableKeys = {"total"}});
    const Ref<Stream> stream = Stream::connect(fixture.endpoint, {.framing = Framing::bytes});

    // The second half follows the server's queued work, so that it can answer the server's calls.
    const std::string_view input(reinterpret_cast<const char*>(bytes), size);
    for (const std::string_view half : {input.substr(0, size / 2), input.substr(size / 2)}) {
        if (stream->isWritable())
            stream->write(half);
        for (int iteration = 0; iteration < 3; ++iteration)
            fixture.loop.runUntilIdle();
    }
    stream->close();
    if (!fixture.loop.runUntil([&] { return stream->isClosed() && fixture.server.getConnectionCount() == 0; },
                               std::chrono::seconds(20)))
        std::abort();
    return 0;
}
