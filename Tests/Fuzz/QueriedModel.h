#pragma once

#include <carob/Foundation.h>

#include <map>
#include <set>

namespace fuzz {

/// A model with a property of each shape that a key path treats differently.
class QueriedModel : public carob::Object {
    CAROB_CLASS(QueriedModel, carob::Object)
public:
    CAROB_PROPERTY(name, std::string) = "Zoë 李";
    CAROB_PROPERTY(age, int) = 20;
    CAROB_PROPERTY(email, std::optional<std::string>);
    CAROB_PROPERTY(tags, std::set<std::string>) = { "chess", "go" };
    CAROB_PROPERTY(scores, std::map<std::string, std::vector<double>>) = { {"math", {91.5, 1e300}} };
    CAROB_PROPERTY(frame, carob::geometry::Rect);
    CAROB_PROPERTY(friends, std::vector<carob::Ref<QueriedModel>>);
    CAROB_PROPERTY(extra, carob::Id);
};

inline carob::Ref<QueriedModel> makeQueriedModel() {
    using namespace carob;
    auto model = make<QueriedModel>();
    model->friends = {make<QueriedModel>(), nullptr};
    model->extra =
        MutableDictionary{{"a.b", Array{UINT64_MAX, Decimal(3), Date()}}, {1, MutableOrderedSet{"x", 2}}};
    return model;
}

} // namespace fuzz
