#pragma once

#include <array>
#include <string_view>

namespace ordeal {

enum class Role { old_side, new_side };

constexpr std::array<Role, 2> both_roles{Role::old_side, Role::new_side};
constexpr const char* role_name(Role role) { return role == Role::old_side ? "old" : "new"; }
constexpr Role other_role(Role role) { return role == Role::old_side ? Role::new_side : Role::old_side; }

template <typename T>
struct PerSide {
  T old_side{};
  T new_side{};

  T& operator[](Role role) { return role == Role::old_side ? old_side : new_side; }
  const T& operator[](Role role) const { return role == Role::old_side ? old_side : new_side; }
};

}  // namespace ordeal
