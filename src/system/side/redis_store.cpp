#include <re2/re2.h>

#include "core/json_text.hpp"
#include "side/datastore.hpp"
#include "side/probes.hpp"

namespace ordeal {
namespace {

class RedisStore : public Datastore {
 public:
  RedisStore(const Backend& backend, Service& service)
      : wanted_(backend.redis_program), service_(service), program_(*backend.program) {}

  void prepare() override {
    Placement& place = service_.place();
    program_.run = Template(Json::array({find_server(), "--bind", "127.0.0.1", "--port", place.endpoint().port, "--dir",
                                         place.dir().string(), "--save", "", "--appendonly", "no"}));
    place.switch_program(program_);
  }

  Reply read_state() override { return read_keyspace(service_); }

  void remember() override {
    static const RE2 database(R"((?m)^db(\d+):keys=[1-9])");
    // As one transaction, so that a worker that waits on a key never finds it gone.
    commands_ = {Json::array({"MULTI"}), Json::array({"FLUSHALL"})};
    const std::string info = to_plain_text(ask({"INFO", "keyspace"}));
    re2::StringPiece rest(info);
    for (std::string number; RE2::FindAndConsume(&rest, database, &number);) {
      commands_.push_back(Json::array({"SELECT", number}));
      ask({"SELECT", number});
      for (const Json& key : ask({"KEYS", "*"})) {
        const Json left = ask({"PTTL", key});
        if (const Json dump = ask({"DUMP", key}); !dump.is_null())
          commands_.push_back(Json::array({"RESTORE", key, left > 0 ? left : Json(0), dump}));
      }
    }
    ask({"SELECT", 0});
    commands_.insert(commands_.end(), {Json::array({"SELECT", 0}), Json::array({"EXEC"})});
  }

  bool restore() override {
    const auto has_worked = [](const Reply& reply) { return reply.outcome.is_success(); };
    return is_whole_ && std::ranges::all_of(service_.send_all(commands_, service_.spare_connection()), has_worked);
  }

 private:
  std::string find_server() const {
    for (const std::string& name :
         wanted_.empty() ? std::vector<std::string>{"redis-server", "valkey-server"} : std::vector{wanted_}) {
      if (std::string file = Command{{name}}.find_program(); !file.empty()) return file;
    }
    throw MachineryError((wanted_.empty() ? "no Redis server was found" : "there is no program " + wanted_) +
                         ". Install one with `apt-get install redis-server` or `micromamba install -c conda-forge "
                         "redis-server`, or name it in the link's `program`");
  }

  Json ask(std::initializer_list<Json> words) {
    const Json command = Json::array_t(words);
    Reply reply = std::move(service_.send_all({&command, 1}, service_.spare_connection()).front());
    is_whole_ = is_whole_ && reply.outcome.is_success();
    return member_or_null(reply.value, "value");
  }

  const std::string& wanted_;
  Service& service_;
  Program program_;
  std::vector<Json> commands_;  // that put it back
  bool is_whole_ = true;        // no answer was missing when they were written
};

}  // namespace

std::unique_ptr<Datastore> make_redis_store(const Backend& backend, Service& service) {
  return std::make_unique<RedisStore>(backend, service);
}

}  // namespace ordeal
