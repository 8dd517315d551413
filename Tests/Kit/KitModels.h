#pragma once

#include "Support/Errors.h"
#include "Support/TemporaryDirectory.h"

#include <carob/Kit.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>
#include <set>

#include <sys/wait.h>
#include <unistd.h>

namespace kit {

using namespace carob;
using namespace std::chrono_literals;
using carob::test::TemporaryDirectory;
using Strings = std::vector<std::string>;

class Note : public Object {
    CAROB_CLASS_AS(Note, Object, "KitNote")
public:
    CAROB_PROPERTY(text, std::string);
    CAROB_PROPERTY(count, int);
    CAROB_PROPERTY(due, std::optional<std::chrono::system_clock::time_point>);
    CAROB_PROPERTY(length, std::chrono::nanoseconds);
    CAROB_PROPERTY(laps, std::vector<std::chrono::nanoseconds>);
    CAROB_PROPERTY(tags, std::set<int>);
    CAROB_PROPERTY(scores, std::map<std::string, double>);
    CAROB_PROPERTY(list, MutableArray);
    CAROB_PROPERTY(children, std::vector<Ref<Note>>);
    CAROB_PROPERTY(selected, bool, Transient);
};

inline void writeInPlace(const std::string& path, std::string_view text) {
    std::ofstream(path, std::ios::binary) << text;
}

inline std::string readFileText(const std::string& path) {
    return std::string(Data::readFile(path).view());
}

/// Sets an environment variable until the end of the scope.
class ScopedVariable {
public:
    ScopedVariable(const char* name, const std::string& value) : name_(name) {
        if (const char* oldValue = std::getenv(name))
            oldValue_ = oldValue;
        ::setenv(name, value.c_str(), 1);
    }
    ScopedVariable(const ScopedVariable&) = delete;
    ScopedVariable& operator=(const ScopedVariable&) = delete;
    ~ScopedVariable() { oldValue_ ? ::setenv(name_, oldValue_->c_str(), 1) : ::unsetenv(name_); }

private:
    const char* name_;
    std::optional<std::string> oldValue_;
};

inline constexpr auto testTimeout = 30s;

} // namespace kit
