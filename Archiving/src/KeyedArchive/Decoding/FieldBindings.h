#pragma once

#include "KeyedArchive/Format/ClassPlan.h"
#include "KeyedArchive/Format/RecordShape.h"

#include <memory>

namespace carob::detail {

/// Assigns the keys of one record shape to the members of one class.
struct FieldBinding {
    const ArchivePlan* plan;
    std::vector<std::pair<std::size_t, const ArchivePlan::Field*>> fields = {}; ///< With each key's position.
    std::vector<const Member*> absentOptionals = {};                            ///< Only inline ones.
    const ArchivePlan::Field* missingRequiredField = nullptr;
    bool isExhaustive = false; ///< Every key is bound, and the class has no version to check.
};

/// Computes each FieldBinding once, so that decoding an object compares no key.
class FieldBindings {
public:
    [[nodiscard]] const FieldBinding& get(const RecordShape& shape, const ArchivePlan& plan) {
        if (shape.index < bindingsByShape_.size()) [[likely]]
            for (const auto& binding : bindingsByShape_[shape.index])
                if (binding->plan == &plan) [[likely]]
                    return *binding;
        return add(shape, plan);
    }

private:
    const FieldBinding& add(const RecordShape& shape, const ArchivePlan& plan);

    std::vector<std::vector<std::unique_ptr<FieldBinding>>> bindingsByShape_;
};

} // namespace carob::detail
