#pragma once

#include <carob/Remote.h>

#include "Support/Errors.h"
#include "Support/TaskCompletion.h"
#include "Support/TemporaryDirectory.h"

namespace remoteCallTests {

using namespace carob;
using namespace std::chrono_literals;
using test::runUntilComplete;
using testing::ElementsAre;
using testing::HasSubstr;

class RemoteBook : public Object {
    CAROB_CLASS(RemoteBook, Object)
public:
    CAROB_PROPERTY(title, std::string);
    CAROB_PROPERTY(sequel, Ref<RemoteBook>);
};

/// A subclass that no protocol names.
class RemoteHardcover : public RemoteBook {
    CAROB_CLASS(RemoteHardcover, RemoteBook)
public:
    CAROB_PROPERTY(pageCount, int);
};

struct Sample {
    std::optional<int> count;
    std::vector<bool> flags;
    std::chrono::nanoseconds duration{};
    std::chrono::sys_time<std::chrono::nanoseconds> time{};
    Data bytes;
    friend bool operator==(const Sample&, const Sample&) = default;
};

} // namespace remoteCallTests

template <> struct carob::TypeTraits<remoteCallTests::Sample> {
    using S = remoteCallTests::Sample;
    using Fields =
        carob::Fields<Field<"count", &S::count>, Field<"flags", &S::flags>, Field<"duration", &S::duration>,
                      Field<"time", &S::time>, Field<"bytes", &S::bytes>>;
};

namespace remoteCallTests {

using Accumulator =
    DeclareProtocol<"Accumulator", RequiredMethod<"add:", int(int)>, OptionalMethod<"reset", void()>>;
using AccumulatorProxy = RemoteObject<Accumulator>;
using Workbench = DeclareProtocol<
    "Workbench", Accumulator, RequiredMethod<"addLater:", int(int)>, RequiredMethod<"hang", Task<>()>,
    RequiredMethod<"fail", void()>, RequiredMethod<"repeat::", std::string(const std::string&, std::size_t)>,
    RequiredMethod<"rename:", Ref<RemoteBook>(Ref<RemoteBook>)>, RequiredMethod<"echo:", Sample(Sample)>,
    RequiredMethod<"getClassName:", std::string(Id)>, RequiredMethod<"getCallerId", int()>,
    RequiredMethod<"exchangePeer:", AccumulatorProxy(AccumulatorProxy)>,
    RequiredMethod<"addToPeer:", Task<int>(int)>>;

class RemoteWorker : public Object {
    CAROB_CLASS(RemoteWorker, Object, Adopts<Workbench>)
public:
    CAROB_PROPERTY(total, int);
    CAROB_PROPERTY(log, std::vector<int>);
    CAROB_PROPERTY(secret, std::string);
    CAROB_METHOD(int, add, (int amount)) {
        log.append(amount);
        total += amount;
        return total();
    }
    CAROB_METHOD(Task<int>, addLater, (int amount)) {
        const int sum = add(amount);
        co_await delay(0ms);
        co_return sum;
    }
    CAROB_METHOD(Task<>, hang, ()) {
        const auto token = std::make_shared<int>();
        hangToken = token;
        co_await delay(1h);
    }
    CAROB_METHOD(void, fail, ()) {
        throw Error(ErrorCode::validation, "too old", {.keyPath = "people[2].age"});
    }
    CAROB_METHOD(std::string, repeat, (const std::string& text, std::size_t count)) {
        ++repeatCount;
        std::string result;
        for (; count != 0; --count)
            result += text;
        return result;
    }
    CAROB_METHOD(Ref<RemoteBook>, rename, (Ref<RemoteBook> book)) {
        book->title = book->title() + "!";
        return book;
    }
    CAROB_METHOD(Sample, echo, (Sample sample)) { return sample; }
    CAROB_METHOD(std::string, getClassName, (Id object)) { return std::string(classOf(object).name()); }
    CAROB_METHOD(Task<int>, getCallerId, ()) { co_return getCallerCredentials().value().processId; }
    CAROB_METHOD(AccumulatorProxy, exchangePeer, (AccumulatorProxy next)) {
        return std::exchange(peer, next);
    }
    CAROB_METHOD(Task<int>, addToPeer, (int amount)) { co_return co_await peer.send<"add:">(amount); }

    AccumulatorProxy peer;
    std::weak_ptr<int> hangToken;
    int repeatCount = 0;
};

class RemoteCalls : public testing::Test {
protected:
    void SetUp() override {
        loop.setErrorHandler([this](const std::exception_ptr& error) {
            try {
                std::rethrow_exception(error);
            } catch (const std::exception& thrown) {
                errors.emplace_back(thrown.what());
            }
        });
        startServer();
        remote = connect<Workbench>();
    }

    void TearDown() override { EXPECT_THAT(errors, ElementsAre()); }

    void startServer(const RemoteOptions& options = {}) {
        server.reset();
        server.emplace(endpoint, options);
        exported = server->exportObject<Workbench>("worker", worker, {.observableKeys = {"total", "log"}});
    }

    template <class P>
    RemoteObject<P> connect(const RemoteOptions& options = {}, std::string name = "worker") {
        return runUntilComplete(connectRemote<P>(endpoint, std::move(name), options));
    }

    void runUntil(FunctionRef<bool()> condition) { ASSERT_TRUE(loop.runUntil(condition, 30s)); }

    void expectReportedError(std::string_view text) {
        runUntil([&] { return !errors.empty(); });
        EXPECT_THAT(std::exchange(errors, {}), ElementsAre(HasSubstr(std::string(text))));
    }

    test::TemporaryDirectory directory;
    std::vector<std::string> errors;
    RunLoop loop;
    const Endpoint endpoint = Endpoint::unixSocket(directory / "socket");
    const Ref<RemoteWorker> worker = make<RemoteWorker>();
    std::optional<RemoteServer> server;
    Subscription exported;
    RemoteObject<Workbench> remote;
};

} // namespace remoteCallTests
