#include "QtObjects.h"
#include "Workloads.h"

#include <QCoreApplication>
#include <QHash>
#include <QThread>
#include <QVariant>

#include <algorithm>

namespace qt_peer {

using peers::require;

CAROB_WORKLOAD(kvo_notify, qt) {
    Emitter emitter;
    Listener listener;
    QObject::connect(&emitter, &Emitter::changed, &listener, &Listener::noteChange, Qt::DirectConnection);
    int next = 0;
    for ([[maybe_unused]] auto turn : state)
        emitter.setValue(++next);
    require(state, listener.total == next);
}

CAROB_WORKLOAD(kvo_add_remove, qt) {
    Emitter emitter;
    Listener listener;
    for ([[maybe_unused]] auto turn : state)
        QObject::disconnect(QObject::connect(&emitter, &Emitter::changed, &listener, &Listener::noteChange,
                                             Qt::DirectConnection));
    emitter.setValue(1);
    require(state, listener.total == 0);
}

CAROB_WORKLOAD(multicast_8, qt) {
    Emitter emitter;
    std::array<Listener, 8> listeners;
    for (Listener& listener : listeners)
        QObject::connect(&emitter, &Emitter::announced, &listener, &Listener::add, Qt::DirectConnection);
    for ([[maybe_unused]] auto turn : state)
        Q_EMIT emitter.announced(1);
    require(state, std::ranges::count(listeners, state.iterations(), &Listener::total) == 8);
}

void crossThread(benchmark::State& state) {
    constexpr int messages = 1'000'000;
    int noArguments = 0;
    const QCoreApplication application(noArguments, nullptr);
    Emitter emitter;
    QThread thread;
    Listener listener;
    listener.moveToThread(&thread);
    QObject::connect(&emitter, &Emitter::announced, &listener, &Listener::addAndCount, Qt::QueuedConnection);
    thread.start();
    while (state.KeepRunningBatch(messages)) {
        listener.awaited = messages;
        for (int i = 0; i < messages; ++i)
            Q_EMIT emitter.announced(1);
        listener.finished.acquire();
    }
    thread.quit();
    thread.wait();
    require(state, listener.total == state.iterations());
}
BENCHMARK(crossThread)->Name("cross_thread/qt")->UseRealTime();

constexpr int keyCount = 100'000;

/// Key `i` is eight unique hex digits, padded with letters to `8 + i % 17` characters.
QStringList keys(long stride) {
    QStringList list;
    for (long n = 0; n < keyCount; ++n) {
        const long i = n * stride % keyCount;
        QString key = QString::asprintf("%08x", static_cast<unsigned>(i) * 2654435761U);
        for (long j = 8; j < 8 + i % 17; ++j)
            key += QChar(static_cast<char>('a' + (i + j) % 26));
        list.append(key);
    }
    return list;
}

QHash<QString, int> numbered(const QStringList& all) {
    QHash<QString, int> table;
    for (int i = 0; i < keyCount; ++i)
        table.insert(all.at(i), i);
    return table;
}

CAROB_WORKLOAD(dict_lookup, qt) {
    const QHash<QString, int> table = numbered(keys(1));
    const QStringList probes = keys(7919);
    while (state.KeepRunningBatch(keyCount)) {
        long sum = 0;
        for (const QString& probe : probes)
            sum += table.value(probe);
        require(state, sum == long{keyCount} * (keyCount - 1) / 2);
    }
}

CAROB_WORKLOAD(dict_insert, qt) {
    const QStringList all = keys(1);
    while (state.KeepRunningBatch(keyCount))
        require(state, numbered(all).size() == keyCount);
}

CAROB_WORKLOAD(array_append, qt) {
    constexpr int count = 1'000'000;
    while (state.KeepRunningBatch(count)) {
        QVariantList list;
        for (int i = 0; i < count; ++i)
            list.append(QVariant(i));
        require(state, list.constLast().toInt() == count - 1);
    }
}

CAROB_WORKLOAD(string_create, qt) {
    const char* text = "hello-carob-20-bytes";
    std::int64_t length = 0;
    for ([[maybe_unused]] auto turn : state) {
        benchmark::DoNotOptimize(text);
        length += QString::fromUtf8(text).size();
    }
    require(state, length == 20 * state.iterations());
}

} // namespace qt_peer
