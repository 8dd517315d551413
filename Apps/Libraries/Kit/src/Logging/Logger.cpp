#include <carob/Kit/Logger.h>

#include "LogLevels.h"

#include <carob/Notifications/detail/LoopSupport.h>
#include <carob/Runtime/detail/SpinLock.h>

#include <mutex>

namespace carob {
namespace {

using LogSinks = std::vector<LogSink>;

/// The current sinks. Each list is immutable, so a record is written under no lock.
class LogSinkRegistry {
public:
    /// The registry is never destroyed, so that exit handlers can log.
    static LogSinkRegistry& getShared() {
        static auto* const registry = new LogSinkRegistry;
        return *registry;
    }

    std::shared_ptr<const LogSinks> getSinks() {
        const std::lock_guard lock(lock_);
        return sinks_;
    }

    void replaceSinks(FunctionRef<LogSinks(const LogSinks&)> createSinks) {
        for (;;) {
            const std::shared_ptr<const LogSinks> oldSinks = getSinks();
            auto newSinks = std::make_shared<const LogSinks>(createSinks(*oldSinks));
            const std::lock_guard lock(lock_);
            if (sinks_ == oldSinks) {
                sinks_ = std::move(newSinks);
                return;
            }
        }
    }

    const LogSink standardError = LogSink::terminal();

private:
    detail::SpinLock lock_;
    std::shared_ptr<const LogSinks> sinks_ = std::make_shared<const LogSinks>(1, standardError);
};

void dispatchLogRecord(const LogRecord& record) noexcept {
    constinit thread_local bool isDispatching = false;
    LogSinkRegistry& registry = LogSinkRegistry::getShared();
    if (std::exchange(isDispatching, true))
        return registry.standardError.write(record);
    for (const auto sinks = registry.getSinks(); const LogSink& sink : *sinks)
        sink.write(record);
    isDispatching = false;
}

void logUnhandledError(const std::exception_ptr& error) {
    const Logger logger("carob");
    try {
        std::rethrow_exception(error);
    } catch (const std::exception& exception) {
        logger.error("unhandled error: {}", exception.what());
    } catch (...) {
        logger.error("unhandled error: an exception of unknown type");
    }
}

[[gnu::constructor]] void installUnhandledErrorLogger() {
    detail::setDefaultErrorHandler(logUnhandledError);
}

} // namespace

Logger::Logger(std::string_view category) : category_(&detail::internLogCategory(category)) {}

Logger Logger::with(std::string_view key, Id value) const {
    Logger logger = *this;
    std::erase_if(logger.fields_, [&](const LogField& field) { return field.key == key; });
    logger.fields_.emplace_back(std::string(key), std::move(value));
    return logger;
}

void Logger::writeRecord(LogLevel level, std::string_view format, std::format_args arguments) const {
    const std::string message = std::vformat(format, arguments);
    dispatchLogRecord({std::chrono::system_clock::now(), level, category_->name, message, fields_});
}

void Logger::setSinks(std::vector<LogSink> sinks) {
    LogSinkRegistry::getShared().replaceSinks([&](const LogSinks&) { return sinks; });
}

void Logger::addSink(LogSink sink) {
    LogSinkRegistry::getShared().replaceSinks([&](LogSinks sinks) {
        sinks.push_back(sink);
        return sinks;
    });
}

void Logger::flush() {
    for (const auto sinks = LogSinkRegistry::getShared().getSinks(); const LogSink& sink : *sinks)
        sink.flush();
}

} // namespace carob
