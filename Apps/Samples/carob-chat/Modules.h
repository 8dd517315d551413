// The chat server's modules. Each is a delegate that knows nothing of the others, and needs no lock, because
// all its calls run on one loop.
#pragma once

#include <carob/Kit.h>
#include <carob/carob.h>

#include <deque>
#include <unordered_map>

namespace chat {

using namespace carob;
using Lines = std::vector<std::string>;

/// In `client:didSay:`, the client is nil for a line from another server.
using Module = DeclareProtocol<"ChatModule", OptionalMethod<"clientDidJoin:", void(Ref<Stream>)>,
                               OptionalMethod<"clientDidLeave:", void(Ref<Stream>)>,
                               OptionalMethod<"client:didSay:", void(Ref<Stream>, std::string)>,
                               OptionalMethod<"answerCommand:", Lines(std::string)>>;

/// Sends each line to the other clients. A sender is paused briefly for a congested reader, so that a burst
/// loses no line. A reader that stays congested is disconnected at its write limit.
class Relay : public Object {
    CAROB_CLASS(Relay, Object)
public:
    CAROB_METHOD(void, clientDidJoin, (const Ref<Stream>& client)) {
        readers_[client];
        client->addDelegate(this);
    }

    CAROB_METHOD(void, clientDidLeave, (const Ref<Stream>& client)) {
        streamDidDrain(client);
        readers_.erase(client);
    }

    CAROB_METHOD_AS(void, didSay, "client:didSay:", (const Ref<Stream>& speaker, const std::string& line)) {
        for (auto& [client, reader] : readers_) {
            if (client == speaker || !sendLine(*client, line))
                continue;
            if (speaker && client->isCongested() && !reader.isLagging)
                holdBack(speaker, reader);
        }
    }

    CAROB_METHOD(void, streamDidDrain, (const Ref<Stream>& client)) {
        if (const auto found = readers_.find(client); found != readers_.end())
            stopWaitingFor(found->second, false);
    }

    /// Returns false if the client is disconnected, or exceeds its write limit.
    static bool sendLine(const Stream& client, const std::string& line) {
        try {
            if (client.isWritable())
                client.writeLine(line);
        } catch (const Error& error) {
            if (error.code() != ErrorCode::limitExceeded)
                throw;
            client.abort();
        }
        return client.isWritable();
    }

private:
    struct Reader {
        std::vector<Ref<Stream>> heldBack;
        Subscription timeout;
        bool isLagging = false;
    };

    static void holdBack(const Ref<Stream>& speaker, Reader& reader) {
        speaker->pauseReading();
        reader.heldBack.push_back(speaker);
        if (!reader.timeout.isActive())
            reader.timeout = speaker->loop().after(std::chrono::milliseconds(500),
                                                   [&reader] { stopWaitingFor(reader, true); });
    }

    static void stopWaitingFor(Reader& reader, bool isLagging) {
        for (const Ref<Stream>& speaker : std::exchange(reader.heldBack, {}))
            speaker->resumeReading();
        reader.timeout.cancel();
        reader.isLagging = isLagging;
    }

    std::unordered_map<Ref<Stream>, Reader> readers_;
};

/// Answers `/history` with the last lines.
class History : public Object {
    CAROB_CLASS(History, Object)
public:
    CAROB_METHOD_AS(void, didSay, "client:didSay:", (const Ref<Stream>&, const std::string& line)) {
        if (lines_.size() == 20)
            lines_.pop_front();
        lines_.push_back(line);
    }

    CAROB_METHOD(Lines, answerCommand, (const std::string& command)) {
        return command == "/history" ? Lines(lines_.begin(), lines_.end()) : Lines();
    }

private:
    std::deque<std::string> lines_;
};

/// Answers `/stats`.
class Statistics : public Object {
    CAROB_CLASS(Statistics, Object)
public:
    CAROB_METHOD(void, clientDidJoin, (const Ref<Stream>&)) { ++clients_; }
    CAROB_METHOD(void, clientDidLeave, (const Ref<Stream>&)) { --clients_; }
    CAROB_METHOD_AS(void, didSay, "client:didSay:", (const Ref<Stream>&, const std::string&)) { ++lines_; }

    CAROB_METHOD(Lines, answerCommand, (const std::string& command)) {
        if (command != "/stats")
            return {};
        return {"clients: " + std::to_string(clients_) + ", lines: " + std::to_string(lines_)};
    }

private:
    std::size_t clients_ = 0;
    std::size_t lines_ = 0;
};

} // namespace chat
