#include "drivers/exec.hpp"

#include "core/bytes.hpp"

namespace ordeal {
namespace {

std::vector<SendProblem> check_exec_send(const Json& send) {
  if (!send.is_object()) return {{"", R"(a command is {"args": [...], "stdin": TEXT})"}};
  const Json* args = member(send, "args");
  if (args == nullptr || args->is_array() || (args->is_string() && string_of(*args).starts_with("{{"))) return {};
  return {{"args", "`args` must be a list"}};
}

}  // namespace

std::vector<std::string> to_words(const Json& list) {
  if (!list.is_array()) return {json_to_bytes(list)};
  std::vector<std::string> words;
  for (const Json& item : list) std::ranges::move(to_words(item), std::back_inserter(words));
  return words;
}

Reply command_reply(int exit, std::string_view out, std::string_view err) {
  Reply reply = Reply::of_exit(exit);
  append_member(reply.value, "stdout", bytes_to_json(out));
  append_member(reply.value, "stderr", bytes_to_json(err));
  return reply;
}

Driver exec_driver() {
  return {.name = "exec",
          .transport = Driver::Transport::command,
          .send_keys = {"args", "stdin"},
          .check = check_exec_send};
}

}  // namespace ordeal
