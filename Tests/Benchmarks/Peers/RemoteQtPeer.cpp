// The workloads of RemoteBenchmarks.cpp, with Qt Remote Objects.
#include "QtObjects.h"
#include "ServerProcess.h"

#include <QCoreApplication>
#include <QRemoteObjectDynamicReplica>
#include <QRemoteObjectHost>
#include <QRemoteObjectPendingCall>

#include <benchmark/benchmark.h>

#include <memory>
#include <vector>

namespace remote_qt_peer {

void callReplica(benchmark::State& state, int batchSize) {
    int argumentCount = 1;
    char programName[] = "carob-peers";
    char* arguments[]{programName, nullptr};
    const QUrl url(QString("localabstract:carob-remote-peer-%1").arg(::getpid()));
    const peers::ServerProcess child([&](const auto& signalReady) {
        const QCoreApplication application(argumentCount, arguments);
        LengthCounter counter;
        QRemoteObjectHost host(url);
        host.enableRemoting(&counter, "Counter");
        signalReady();
        QCoreApplication::exec();
    });
    const QCoreApplication application(argumentCount, arguments);
    QRemoteObjectNode node;
    node.connectToNode(url);
    const std::unique_ptr<QRemoteObjectDynamicReplica> replica(node.acquireDynamic("Counter"));
    if (!replica->waitForSource(5000))
        return state.SkipWithError("the replica has no source");
    while (state.KeepRunningBatch(batchSize)) {
        std::vector<QRemoteObjectPendingCall> calls(batchSize);
        for (auto& call : calls)
            if (!QMetaObject::invokeMethod(replica.get(), "addLength",
                                           Q_RETURN_ARG(QRemoteObjectPendingCall, call),
                                           Q_ARG(QString, QStringLiteral("student")), Q_ARG(int, 1)))
                return state.SkipWithError("the call was not sent");
        for (const auto& call : calls) {
            while (!call.isFinished())
                QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
            if (call.returnValue().toInt() != 8)
                state.SkipWithError("wrong result");
        }
    }
}

BENCHMARK_CAPTURE(callReplica, , 1)->Name("remote_call/qt")->UseRealTime();
BENCHMARK_CAPTURE(callReplica, , 100)->Name("remote_pipelined/qt")->UseRealTime();

} // namespace remote_qt_peer
