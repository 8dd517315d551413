#include "FieldBindings.h"

#include <algorithm>

namespace carob::detail {

const FieldBinding& FieldBindings::add(const RecordShape& shape, const ArchivePlan& plan) {
    // For each field, the rank and the position of its preferred key.
    std::vector<std::pair<std::size_t, std::size_t>> best(plan.fields.size(), {noPosition, noPosition});
    for (std::size_t position = 0; position < shape.keys.size(); ++position) {
        // A record that the same class has written has its keys in the order of the plan.
        if (position < best.size() && shape.keys[position] == plan.fields[position].key)
            best[position] = std::min(best[position], {0, position});
        else if (const auto source = plan.sources.find(shape.keys[position]); source != plan.sources.end())
            best[source->second.field] =
                std::min(best[source->second.field], {source->second.rank, position});
    }

    FieldBinding binding{&plan};
    binding.fields.reserve(std::min(best.size(), shape.keys.size()));
    for (std::size_t i = 0; i < best.size(); ++i) {
        const ArchivePlan::Field& field = plan.fields[i];
        if (best[i].second != noPosition)
            binding.fields.emplace_back(best[i].second, &field);
        else if (field.isRequired && !binding.missingRequiredField)
            binding.missingRequiredField = &field;
        else if (field.isInline && field.member->type->kind == TypeKind::optional)
            binding.absentOptionals.push_back(field.member);
    }
    binding.isExhaustive = binding.fields.size() + 1 == shape.keys.size() && plan.versions.empty();
    bindingsByShape_.resize(std::max(bindingsByShape_.size(), shape.index + 1));
    return *bindingsByShape_[shape.index].emplace_back(std::make_unique<FieldBinding>(std::move(binding)));
}

} // namespace carob::detail
