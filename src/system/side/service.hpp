#pragma once

#include <list>

#include "disk/disk.hpp"
#include "io/ports.hpp"
#include "io/run_command.hpp"
#include "io/scratch.hpp"
#include "replay/side.hpp"
#include "side/client.hpp"
#include "side/log.hpp"
#include "side/prepared.hpp"
#include "side/shim.hpp"

namespace ordeal {

// One program with its folder, ports, process and client: a side's own service, or a real dependency.
class Service {
 public:
  // `name` is for messages. The folder and the ports are taken at once; nothing runs until `install`.
  Service(const Plan& plan, const Program& program, std::string name, Timeline& timeline);

  // What templates read. The links are added to it before `install`.
  Json& place() { return place_; }
  void set_story(const Json* vars, const Story& story);
  Scope scope(const Json* args = nullptr, const Json* last = nullptr) const {
    return {&place_, vars_, seed_, args, last};
  }
  const Program& program() const { return *program_; }
  const fs::path& dir() const { return folder_.path(); }
  Endpoint endpoint() const;
  void add_masks(Masks& masks, const std::string& suffix) const;
  // From then on its program, but no hook or probe, runs on a disk that can fail. Until then `disk` is null.
  void watch_disk() {
    if (!disk_) disk_ = std::make_unique<Disk>(dir(), name_);
  }
  Disk* disk() const { return disk_.get(); }

  // service.cpp: its life
  // Writes its files, runs `prepare` or copies its work from `prepared`, and starts it.
  std::optional<StartFailure> install(PreparedFolders* prepared);
  // Empties it for another story. False if it is not up, or the wipe fails.
  bool wipe();
  void kill();
  void stop();
  // Begins its end, and does not wait.
  void abandon();
  // Undoes one `kill` or `stop`, and starts it after the last. Gives the outcome.
  Json restart();
  void pause();
  void resume();
  bool is_paused() const { return paused_; }
  void switch_program(const Program& program);
  // A stdio service is ready at once, so that it never came up shows only at its first request.
  const std::optional<StartFailure>& late_failure() const { return late_failure_; }
  void wait_until_idle();

  // service_requests.cpp: talking to it
  Reply send(const Json& request, const std::string& connection, const Scope& scope);
  std::vector<Reply> send_all(std::span<const Json> requests, const std::string& connection);
  // Gives a timeout if the condition never holds.
  Reply poll(const Poll& poll, const Scope& scope);
  Reply run_hook(const Hook& hook, const Scope& scope);
  CommandResult run(const Template& command, const Scope& scope, Duration timeout);
  // The connection for what is not an operation.
  const std::string& spare_connection() const;
  Client& client() { return *client_; }
  Log& log();

  // service_shim.cpp: its clock and its entropy
  bool follows_skips() const { return program_->virtual_time && shim_obstacle_.empty(); }
  // What the plan asks of the shim and it cannot do; empty if all is well.
  std::string shim_remark() const;
  Family family(bool only_if_asleep) const;
  std::optional<Family> family_if_asleep() const;
  void wait_until_asleep() const;
  // How long a family that is asleep will stay so if left alone; empty if there is no telling.
  std::optional<Duration> idle_for(const Family& family);
  void skip(Duration by, const Family& family) { shim_->skip(by, family); }
  void move_clock(const std::function<WallTime(WallTime)>& move);
  void turn_entropy();

 private:
  enum class State { down, starting, up, exited };

  std::optional<StartFailure> fill_folder(PreparedFolders* prepared);
  void inspect_shim();
  std::optional<StartFailure> start();
  std::string launch();
  std::string wait_until_ready(size_t log_start);
  void write_files(const Program* earlier);
  Command command_for(std::vector<std::string> words) const;
  StartFailure failure(const std::vector<std::string>& words, std::string reason, size_t log_start);
  void take_down(bool gently);
  Reply exec(const Json& request);
  void keep_leftover(CommandResult& result);
  void explain_failure(Reply& reply);
  bool notice_exit();

  const Plan& plan_;
  const Program* program_;
  std::string name_;
  const Json* vars_ = nullptr;
  uint64_t seed_ = 0;
  Timeline& timeline_;

  // In the order that lets each outlive what uses it.
  ScratchFolder folder_;
  std::unique_ptr<Disk> disk_;
  std::map<std::string, Port> ports_;
  Json place_ = Json::object();
  Log log_;
  std::unique_ptr<Shim> shim_;
  std::optional<Client> client_;
  std::optional<Stream> output_;
  std::optional<Task> output_reader_;
  std::unique_ptr<Process> process_;
  std::list<std::unique_ptr<Process>> leftovers_;

  State state_ = State::down;
  size_t holds_ = 0;  // faults that keep it down
  bool paused_ = false;
  const Program* earlier_program_ = nullptr;  // between an upgrade and its restart
  bool restarted_ = false;
  std::vector<std::pair<Json, std::string>> queued_;  // requests and their connections, while it is paused
  std::optional<StartFailure> late_failure_;
  std::string shim_obstacle_;
  uint64_t entropy_turns_ = 0;
};

}  // namespace ordeal
