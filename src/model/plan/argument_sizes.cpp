#include <fmt/format.h>

#include <unordered_map>

#include "plan/readers.hpp"

namespace ordeal {
namespace {

constexpr double largest_least_size = 10'000'000;

// The values and characters in the simplest value of each schema. Bounds that are fine alone multiply when they nest.
class LeastSizes {
 public:
  bool is_too_large(const Schema& schema) { return of(schema) > largest_least_size; }

 private:
  double of(const Schema& schema) {
    if (schema.least_depth > max_json_depth) return 2 * largest_least_size;
    if (const auto known = sizes_.find(&schema); known != sizes_.end()) return known->second;
    const double size = std::min(measure(schema), 2 * largest_least_size);
    return sizes_[&schema] = size;
  }

  double measure(const Schema& schema) {
    using Kind = Schema::Kind;
    if (schema.kind == Kind::named) return of(*schema.inner);
    if (schema.kind == Kind::one_of) return of(*std::ranges::min(schema.branches, {}, &Schema::least_depth));
    if (schema.kind == Kind::string) return 1 + static_cast<double>(schema.min_size);
    double size = 1;
    const size_t listed = std::min(schema.min_size, schema.prefix_items.size());
    for (size_t at = 0; at < listed; ++at) size += of(*schema.item(at));
    if (schema.min_size > listed) size += static_cast<double>(schema.min_size - listed) * of(*schema.inner);
    for (const Schema::Property& property : schema.properties) {
      if (property.required) size += of(*property.schema);
    }
    return size;
  }

  std::unordered_map<const Schema*, double> sizes_;
};

void check_choice_sizes(const Choice& choice, const Field& field, LeastSizes& sizes) {
  for (const Schema::Property& argument : choice.args->properties) {
    visit_schemas(*argument.schema, [&](const Schema& schema) {
      if (!sizes.is_too_large(schema)) return;
      field["args"][argument.name].complain_of_key(
          fmt::format("the least value of `{}`, or of a part of it, is too large", argument.name),
          fmt::format("the limit is {:.0f} values and characters, in types that nest {} deep", largest_least_size,
                      max_json_depth));
    });
  }
}

}  // namespace

void check_argument_sizes(const Plan& plan, const Field& root) {
  LeastSizes sizes;
  if (std::ranges::none_of(plan.schemas, [&](const Schema& schema) { return sizes.is_too_large(schema); })) return;
  for (const Operation& operation : plan.operations)
    check_choice_sizes(operation, root["operations"][operation.name], sizes);
  for (const Fault& fault : plan.faults) check_choice_sizes(fault, root["faults"][fault.name], sizes);
}

}  // namespace ordeal
