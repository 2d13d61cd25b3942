// A noisy service in memory, on a clock that only it moves, so that a seed decides all that it does.
#pragma once

#include "kinds.hpp"
#include "play/side.hpp"

namespace ordeal::noise {

inline const std::vector<std::string> operation_names{"create", "read", "list", "login"};

struct NoisyField {
  const Kind* kind = nullptr;
  uint64_t style = 0;
  bool is_steady_when_cached = false;  // it then gives what a fixed seed and a stopped clock give
};

struct Endpoint {
  std::vector<NoisyField> fields;
  bool may_accept = false;  // answers 200 or 202
  bool may_shed = false;    // answers 503 now and then
};

// The one way in which new differs.
struct Change {
  enum class What { nothing, field, steady_value, neighbour, status, sheds_often, no_heartbeat };
  What what = What::nothing;
  size_t operation = 0;
  size_t field = 0;
  int variant = 0;
};

struct Design {
  std::vector<Endpoint> endpoints;
  bool has_wipe = false;
  bool has_heartbeat = false;
  Change change;

  explicit Design(Random& random, bool is_changed) : has_wipe(random() % 2 == 0), has_heartbeat(random() % 8 == 0) {
    while (endpoints.size() < operation_names.size()) {
      Endpoint& endpoint = endpoints.emplace_back(Endpoint{{}, random() % 8 == 0, random() % 8 == 0});
      for (int64_t left = between(random, 1, 3); left > 0; --left)
        endpoint.fields.push_back({&kinds[random() % kinds.size()], random(), random() % 4 == 0});
    }
    if (!is_changed) return;
    change.operation = random() % endpoints.size();
    const Endpoint& endpoint = endpoints[change.operation];
    change.field = random() % endpoint.fields.size();
    const NoisyField& field = endpoint.fields[change.field];
    change.variant = static_cast<int>(between(random, 1, field.kind->changes));
    using What = Change::What;
    std::vector<What> possible{What::field, What::field, What::field, What::field, What::neighbour};
    if (field.is_steady_when_cached && !same_value(cached(field, false), cached(field, true)))
      possible.insert(possible.end(), 3, What::steady_value);
    if (endpoint.may_accept) possible.push_back(What::status);
    if (endpoint.may_shed) possible.push_back(What::sheds_often);
    if (has_heartbeat) possible.push_back(What::no_heartbeat);
    change.what = possible[random() % possible.size()];
  }

  // The changed one is just as likely a value of the noise as the right one is.
  static Json cached(const NoisyField& field, bool is_changed) {
    Random random(field.style + (is_changed ? 1 : 0));
    std::vector<std::string> memory;
    return field.kind->make({random, 1'700'000'000.25 + (is_changed ? 1 : 0), random(), field.style, 0, memory});
  }

  std::string describe_change() const {
    constexpr std::array names{"nothing",  "a field",         "a steady value", "a neighbour",
                               "a status", "the rate of 503", "the heartbeat"};
    return fmt::format("{} ({} {}, style {})", names.at(static_cast<size_t>(change.what)),
                       endpoints[change.operation].fields[change.field].kind->name, change.variant,
                       endpoints[change.operation].fields[change.field].style % 24);
  }
};

class NoisySide : public Side {
 public:
  NoisySide(const Design& design, Role role, Random& random, double& now)
      : design_(design), role_(role), random_(random), now_(now), process_(random()) {}

  void wipe() {
    memory_.clear();
    next_beat_ = now_ + 0.1 * static_cast<double>(random_() % 100) / 100;
  }

  Reply perform(const Call& call, const Json& args, const Json& last) override {
    using What = Change::What;
    now_ += static_cast<double>(between(random_, 200, 9000)) / 1e6;
    const Json request = call.steps.front().send.expand({.args = &args, .last = &last});
    const auto operation =
        static_cast<size_t>(std::ranges::find(operation_names, string_of(request["method"])) - operation_names.begin());
    const Endpoint& endpoint = design_.endpoints[operation];
    const What what =
        role_ == Role::new_side && design_.change.operation == operation ? design_.change.what : What::nothing;
    if (endpoint.may_shed && random_() % 100 < (what == What::sheds_often ? 40 : 2)) return answer(503, "try later");

    Json body =
        object_of("total", args["amount"].get<int>() + (what == What::neighbour && args["source"] == "live" ? 1 : 0));
    for (size_t at = 0; at < endpoint.fields.size(); ++at) {
      const NoisyField& field = endpoint.fields[at];
      const bool is_it = at == design_.change.field;
      body[fmt::format("field{}", at)] =
          field.is_steady_when_cached && args["source"] == "cache"
              ? Design::cached(field, is_it && what == What::steady_value)
              : field.kind->make({random_, now_, process_, field.style,
                                  is_it && what == What::field ? design_.change.variant : 0, memory_[&field]});
    }
    return answer(endpoint.may_accept && random_() % 2 == 0 ? (what == What::status ? 201 : 202) : 200,
                  std::move(body));
  }

  void peek_effects(Observation& observation) override {
    if (!design_.has_heartbeat) return;
    const bool is_silent = role_ == Role::new_side && design_.change.what == Change::What::no_heartbeat;
    for (; next_beat_ < now_; next_beat_ += static_cast<double>(between(random_, 50, 150)) / 1000) {
      if (!is_silent) beats_.push_back({{"method", "POST"}, {"path", "/heartbeat"}});
    }
    observation.value["effects"]["monitor"] = beats_;
  }
  void collect_effects(Observation& observation) override {
    peek_effects(observation);
    beats_.clear();
  }
  void wait(Duration duration) override { now_ += to_seconds(duration) / (runs_alone ? 1 : 2); }
  WallTime time_of_day() const override {
    return WallTime(std::chrono::microseconds(static_cast<int64_t>(now_ * 1e6)));
  }

  Role program() const override { return role_; }
  Masks masks() const override { return {}; }
  Overlapped perform_together(const std::array<Sending, 2>& /*sendings*/, const Overlap& /*overlap*/,
                              Duration /*longest_hold*/) override {
    throw std::logic_error("no story about noise has an overlap");
  }
  Reply start_fault(const Fault& /*fault*/, const Json& /*args*/, const Json& /*last*/) override { return {}; }
  Reply clear_fault(const Fault& /*fault*/, const Json& /*last*/) override { return {}; }
  void wait_until_idle() override {}
  Reply probe(const Probe& /*probe*/, const ProbeSource& /*source*/, const Json& /*last*/, bool /*again*/) override {
    return {};
  }
  bool felt(const Fault& /*fault*/) const override { return true; }
  std::optional<StartFailure> late_failure() const override { return std::nullopt; }
  void note(const std::string& /*remark*/) override {}
  std::string log() override { return {}; }

  bool runs_alone = false;  // two sides wait at once, so each moves the clock by half

 private:
  static Reply answer(int status, Json body) {
    return {{{"status", status}, {"body", std::move(body)}}, Outcome::of_status(status)};
  }

  const Design& design_;
  Role role_;
  Random& random_;
  double& now_;
  uint64_t process_;
  std::map<const NoisyField*, std::vector<std::string>> memory_;
  double next_beat_ = 0;
  Json beats_ = Json::array();
};

// Its processes last until a story asks for fresh ones.
class NoisyStage : public Stage {
 public:
  NoisyStage(const Design& design, Random& random, double& now) : design_(design), random_(random), now_(now) {}

  bool is_used() const { return sides_.old_side.has_value(); }
  void end_processes() {
    std::ranges::for_each(both_roles, [&](Role role) { sides_[role].reset(); });
  }

  std::optional<StartFailure> open(const Story& /*story*/, const Needs& /*needs*/, std::optional<Role> only) override {
    now_ += is_used() ? 0.002 : 0.08;
    for (const Role role : both_roles) {
      if (!sides_[role]) sides_[role].emplace(design_, role, random_, now_);
      sides_[role]->wipe();
      sides_[role]->runs_alone = only.has_value();
    }
    return std::nullopt;
  }
  Side& side(Role role) override { return *sides_[role]; }
  void together(const std::function<void(Role)>& work) override { std::ranges::for_each(both_roles, work); }
  void rest(Duration duration) override { now_ += to_seconds(duration); }

 private:
  const Design& design_;
  Random& random_;
  double& now_;
  PerSide<std::optional<NoisySide>> sides_;
};

}  // namespace ordeal::noise
