#pragma once

#include "play/side.hpp"
#include "side/instruments.hpp"

namespace ordeal {

// A side's own program, or a real dependency: whether it is up, and what a request to it gives.
class Service {
 public:
  // `name` is for messages. The folder and the ports are taken at once; nothing runs until `install`.
  Service(const Plan& plan, const Program& program, std::string name, Timeline& timeline, const SideNetwork* network);

  Placement& place() { return place_; }
  const Placement& place() const { return place_; }
  DataFolder& folder() { return folder_; }
  ServiceProcess& process() { return process_; }
  Instruments& instruments() { return instruments_; }
  const Instruments& instruments() const { return instruments_; }
  Client& client() { return *client_; }
  // For the second operation of an overlap, which cannot share headers or a connection with the first.
  Client& second_client();
  Log& log() { return process_.log(); }
  const Program& program() const { return place_.program(); }

  void set_story(const Json* vars, const Story& story);
  // Fills its folder, from `prepared` if that can be done, and starts it.
  std::optional<StartFailure> install(PreparedFolders* prepared);
  // Empties it for another story. False if it is not up, or the wipe fails.
  bool wipe();
  bool is_up() const { return state_ == State::up; }
  // Whether its process has ended by itself. It is then no longer up.
  bool notice_exit();
  bool is_starting() const { return state_ == State::starting; }
  // A stdio service is ready at once, so that it never came up shows only at its first request.
  const std::optional<StartFailure>& late_failure() const { return late_failure_; }

  // Faults may overlap, so it comes back only when each `kill` or `stop` has had its `restart`, and each `pause` its
  // `resume`.
  void kill();
  Reply stop();
  Reply restart();
  void pause();
  void resume();
  size_t times_stopped() const { return times_stopped_; }
  bool is_paused() const { return pauses_ > 0; }
  void switch_program(const Program& program);

  // What any request would give now, without being sent.
  std::optional<Failure> why_unreachable() const;
  // For a request that has failed: logs why, and makes it `exited` if the process has gone.
  void explain_failure(Reply& reply);
  // These go through `client()`, or `via` another.
  Reply send(const Json& request, const std::string& connection, const Scope& scope, Client* via = nullptr);
  std::vector<Reply> send_all(std::span<const Json> requests, const std::string& connection, Client* via = nullptr);
  // Gives a timeout if the condition never holds.
  Reply poll(const Poll& poll, const Scope& scope, Client* via = nullptr);
  // Sends the request by which it is known to be ready. Empty if it has none.
  std::optional<Reply> ask_if_ready();
  // A stdio service without `ready` counts as ready at once. This waits until it has nothing left to do.
  void finish_booting(const std::function<bool()>& awaits_link = {});
  Reply run_hook(const Hook& hook, const Scope& scope);
  CommandResult run(const Template& command, const Scope& scope, Duration timeout);
  // The connection for what is not an operation.
  const std::string& spare_connection() const;
  // Sets the headers and the signing of the requests from now on.
  void prepare_requests(const Scope& scope, Client* via = nullptr);

  // For the program itself and its workers, as opposed to a hook or a probe.
  Command with_instruments(Command command);
  // With what has been logged from `log_start` on.
  StartFailure failure(const std::vector<std::string>& words, std::string reason, size_t log_start);
  // How long it has to end after SIGTERM.
  Duration stop_grace() const;

 private:
  enum class State { down, starting, up, exited };
  // A request that has come while it is paused.
  struct Queued {
    Json request;
    std::string connection;
    ClientState sender;
  };

  std::optional<StartFailure> fill_folder(PreparedFolders* prepared);
  void make_client();
  std::optional<StartFailure> start();
  std::string launch();
  std::string wait_until_ready(size_t log_start);
  std::string why_not_ready(size_t log_start, Deadline deadline);
  void hold_down();

  Reply exec(const Json& request);

  Timeline& timeline_;
  // In the order that lets each outlive what uses it.
  DataFolder folder_;
  Placement place_;
  std::optional<Client> client_;
  std::optional<Client> second_client_;
  Log log_;
  ServiceProcess process_{log_};
  Instruments instruments_{place_, folder_, process_};

  State state_ = State::down;
  size_t holds_ = 0;  // faults that keep it down
  size_t times_stopped_ = 0;
  size_t pauses_ = 0;
  bool was_restarted_ = false;
  bool may_be_booting_ = false;
  const Program* earlier_program_ = nullptr;  // between an upgrade and its restart
  std::vector<Queued> queued_;
  std::optional<StartFailure> late_failure_;
};

}  // namespace ordeal
