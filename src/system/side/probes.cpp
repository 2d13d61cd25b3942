#include "side/probes.hpp"

#include <fmt/format.h>

#include "core/bytes.hpp"
#include "documents/body.hpp"

namespace ordeal {
namespace {

constexpr size_t most_tree_entries = 20'000;

constexpr size_t most_hashed_content = size_t{64} << 20U;

Reply read_as(std::optional<Format> format, std::string text) {
  if (format && format != Format::json) {
    Reply reply{object_of("body", bytes_to_json(text))};
    set_document(reply.value, *format, text);
    return reply;
  }
  if (format) {
    Reply reply;
    if (auto json = add_body(reply.value, std::move(text), "application/json"))
      reply.raw = RawJson{{"body"}, std::move(*json)};
    return reply;
  }
  auto json = parse_as(Format::json, text);
  if (!json) return {bytes_to_json(text)};
  return {std::move(json->value), Outcome(), RawJson{{}, std::move(text)}};
}

// A pipe or a device in a file's place would never end.
std::optional<std::string> read_plain_file(const fs::path& path, size_t limit, size_t offset = 0) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored) ? read_file(path, limit, offset) : std::nullopt;
}

Json describe_entry(const fs::directory_entry& entry) {
  std::error_code ignored;
  const fs::file_status status = entry.symlink_status(ignored);
  if (fs::is_symlink(status))
    return {{"type", "symlink"}, {"target", bytes_to_json(fs::read_symlink(entry, ignored).string())}};
  Json described{{"type", fs::is_directory(status)      ? "folder"
                          : fs::is_regular_file(status) ? "file"
                                                        : "special"},
                 {"mode", fmt::format("{:o}", static_cast<unsigned>(status.permissions()))}};
  if (!fs::is_regular_file(status)) return described;
  const auto content = read_file(entry.path(), most_hashed_content);
  if (content && content->size() > most_shown_content) {
    described["content"] = fmt::format("<{} bytes, hash {:016x}>", entry.file_size(ignored), stable_hash(*content));
  } else {
    described["content"] = content ? bytes_to_json(*content) : Json();
  }
  return described;
}

Reply read_tree(const fs::path& root) {
  std::error_code error;
  if (!fs::is_directory(root, error)) return {nullptr};
  std::map<std::string, Json> entries;
  for (fs::recursive_directory_iterator entry(root, fs::directory_options::skip_permission_denied, error), end;
       !error && entry != end; entry.increment(error)) {
    const std::string name = entry->path().lexically_relative(root);
    entries[is_utf8(name) ? name : percent_encode(name)] = describe_entry(*entry);
    if (entries.size() > most_tree_entries)
      return Reply::failed(Failure::malformed, fmt::format("the tree has more than {} entries", most_tree_entries));
  }
  throw_if_lack_of_resources(error.value(), "list " + root.string());
  Reply reply;
  for (auto& [name, described] : entries) append_member(reply.value, name, std::move(described));
  return reply;
}

Reply read_command_output(Service& service, const ProbeSource& source, const Scope& scope) {
  CommandResult result =
      service.run(source.what, scope, std::max<Duration>(service.program().timeout, std::chrono::seconds(5)));
  if (result.end == CommandResult::End::exited && result.exit == 0)
    return read_as(source.format, std::move(result.out));
  const bool timed_out = result.end == CommandResult::End::timed_out;
  return Reply::failed(timed_out ? Failure::timeout : Failure::exited,
                       fmt::format("{} {}", result.description, first_characters(result.err, 300)));
}

// Whole lines only. `end` moves past them.
Reply read_new_lines(const fs::path& path, size_t begin, size_t& end) {
  std::error_code ignored;
  if (fs::file_size(path, ignored) < begin) begin = 0;  // it has been truncated or replaced
  const std::string text = read_plain_file(path, max_reply_bytes, begin).value_or("");
  Json lines = Json::array();
  size_t done = 0;
  for (size_t newline = 0; (newline = text.find('\n', done)) != std::string::npos; done = newline + 1) {
    const std::string_view line = std::string_view(text).substr(done, newline - done);
    lines.push_back(json_or_bytes(line));
  }
  end = begin + done;
  return {std::move(lines)};
}

}  // namespace

Reply Prober::ask(Service& service, const Probe& probe, const ProbeSource& source, const Json& last, bool again) {
  const Scope scope = service.place().scope(nullptr, &last);
  const auto path = [&] { return service.place().dir() / source.what.expand_text(scope); };
  switch (source.kind) {
    case ProbeSource::Kind::send: return service.send(source.what.expand(scope), service.spare_connection(), scope);
    case ProbeSource::Kind::run: return read_command_output(service, source, scope);
    case ProbeSource::Kind::keyspace: return read_keyspace(service);
    case ProbeSource::Kind::tree: return read_tree(path());
    case ProbeSource::Kind::tail: {
      TailPosition& position = tails_[&probe];
      if (!again) position.begin = position.end;
      return read_new_lines(path(), position.begin, position.end);
    }
    case ProbeSource::Kind::sqlite: return sqlite_files_[&source].read(path(), source.except, probe.at);
    case ProbeSource::Kind::stream:
    case ProbeSource::Kind::datastore: throw std::logic_error("this probe is not of the service itself");
    case ProbeSource::Kind::file: break;
  }
  auto content = read_plain_file(path(), max_reply_bytes);
  if (content && content->size() > max_reply_bytes)
    return Reply::failed(Failure::malformed, "the file is past the reply limit");
  return content ? read_as(source.format, std::move(*content)) : Reply{nullptr};
}

}  // namespace ordeal
