#include "AlternateForms.h"

#include <carob/Foundation/Set.h>
#include <carob/Foundation/String.h>
#include <carob/Runtime/Associations.h>

namespace carob::detail {

namespace {

/// The associated value is a MutableSet of key paths. It changes only while the model is being read.
constinit AssociationKey alternateFormsKey;

} // namespace

void setAlternateForm(const MappingPlan& plan, const void* base, std::string_view keyPath) {
    if (!plan.cls)
        return;
    const auto& model = getValueAt<const Instance>(base);
    const Id keyPaths = associatedObject(&model, alternateFormsKey, [] { return Id(MutableSet()); });
    MutableSet::from(keyPaths).add(String(keyPath));
}

bool hasAlternateForm(const MappingPlan& plan, const void* base, std::string_view keyPath) {
    const Id keyPaths =
        plan.cls ? associatedObject(&getValueAt<const Instance>(base), alternateFormsKey) : Id();
    return !keyPaths.isNil() && MutableSet::from(keyPaths).contains(String(keyPath));
}

} // namespace carob::detail
