// The rewrite of the order service: typed, in layers, and with the regressions that BUG names.

#include <cstdio>
#include <cstdlib>
#include <exception>

#include "new/api.h"

int main() try {
  const char* names = std::getenv("BUG");
  const orders::Bugs bugs = orders::parse_bugs(names != nullptr ? names : "none");
  const orders::Settings settings = orders::settings_from_environment();
  orders::Checkout checkout(settings, bugs);
  orders::serve(settings.port, orders::make_api(checkout, bugs));
} catch (const std::exception& failure) {
  std::fprintf(stderr, "orders-new: %s\n", failure.what());
  return 1;
}
