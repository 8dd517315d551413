#pragma once

#include <QObject>
#include <QSemaphore>

#include <utility>

namespace qt_peer {

class Emitter : public QObject {
    Q_OBJECT
public:
    void setValue(int given) {
        if (given != value_)
            Q_EMIT changed(std::exchange(value_, given), given);
    }

Q_SIGNALS:
    void changed(int before, int after);
    void announced(int amount);

private:
    int value_ = 0;
};

class Listener : public QObject {
    Q_OBJECT
public:
    void noteChange(int before, int after) { total += after - before; }
    void add(int amount) { total += amount; }
    void addAndCount(int amount) {
        total += amount;
        if (--awaited == 0)
            finished.release();
    }

    long total = 0;
    long awaited = 0;
    QSemaphore finished;
};

} // namespace qt_peer

namespace remote_qt_peer {

class LengthCounter : public QObject {
    Q_OBJECT
public Q_SLOTS:
    int addLength(const QString& text, int base) { return base + static_cast<int>(text.size()); }
};

} // namespace remote_qt_peer
