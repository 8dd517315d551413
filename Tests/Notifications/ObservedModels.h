#pragma once

#include <carob/Foundation.h>
#include <carob/Notifications.h>
#include <carob/Runtime.h>

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace observed {

using namespace carob;

enum class Level : std::uint8_t { low, high };

struct Spot {
    double x = 0;
    double y = 0;
    friend bool operator==(const Spot&, const Spot&) = default;
};

} // namespace observed

template <> struct carob::TypeTraits<observed::Spot> {
    using Fields = carob::Fields<Field<"x", &observed::Spot::x>, Field<"y", &observed::Spot::y>>;
};

namespace observed {

class Node : public Object {
    CAROB_CLASS_AS(Node, Object, "ObservedNode")
public:
    explicit Node(int value = 0) { v.store(value); }

    CAROB_PROPERTY(v, int);
    CAROB_PROPERTY(name, std::string);
    CAROB_PROPERTY(child, Ref<Node>);
    CAROB_PROPERTY(parent, Weak<Node>);
    CAROB_PROPERTY(items, std::vector<Ref<Node>>);
    CAROB_PROPERTY(tags, std::vector<std::string>);
    CAROB_PROPERTY(scratch, Ref<Node>, Transient);
};

class Assorted : public Object {
    CAROB_CLASS_AS(Assorted, Object, "ObservedAssorted")
public:
    CAROB_PROPERTY(flag, bool);
    CAROB_PROPERTY(ratio, float);
    CAROB_PROPERTY(big, std::uint64_t);
    CAROB_PROPERTY(level, Level);
    CAROB_PROPERTY(spot, Spot);
    CAROB_PROPERTY(maybe, std::optional<int>);
    CAROB_PROPERTY(wait, std::chrono::seconds);
    CAROB_PROPERTY(codes, std::set<int>);
    CAROB_PROPERTY(scores, std::map<std::string, int>);
    CAROB_PROPERTY(byName, std::map<std::string, Ref<Node>>);
    CAROB_PROPERTY(list, MutableArray);
    CAROB_PROPERTY(shared, int, Atomic);
    CAROB_IVAR(_hidden, int) = 0;
};

class Dial : public Object {
    CAROB_CLASS_AS(Dial, Object, "ObservedDial")
public:
    CAROB_METHOD(int, angle, () const) { return angle_; }
    CAROB_METHOD(void, setAngle, (int value)) {
        if (value < 0)
            throw Error(ErrorCode::validation, "negative");
        angle_ = value % 360;
    }
    CAROB_PROPERTY(quiet, int, ManualNotice);
    CAROB_PROPERTY(muted, int);
    CAROB_CLASS_METHOD(bool, automaticallyNotifiesObserversForKey, (const std::string& key)) {
        return key != "muted";
    }

private:
    int angle_ = 0;
};

/// Records each change as `path old>new`.
struct Log {
    std::vector<std::string> lines;

    static std::string text(const Id& value) {
        if (value.is<Array>())
            return "[" + value.as<Array>().joined(",") + "]";
        return describe(value);
    }
    ChangeHandler handler() {
        return [this](const Change& change) {
            lines.push_back((change.isPrior() ? "prior " : "") + change.keyPath() + " " +
                            text(change.oldValue()) + ">" + text(change.newValue()));
        };
    }
    std::vector<std::string> take() { return std::exchange(lines, {}); }
};

using Ints = std::vector<int>;
using Lines = std::vector<std::string>;

} // namespace observed
