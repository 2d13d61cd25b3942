#include "documents/mail.hpp"

#include <gmime/gmime.h>
#include <re2/re2.h>

#include <map>
#include <memory>
#include <mutex>

#include "core/bytes.hpp"

namespace ordeal {
namespace {

template <typename Object>
auto owned_by_us(Object* object) {
  return std::unique_ptr<Object, void (*)(void*)>(object, g_object_unref);
}

std::string text_from_glib(const char* text) { return text != nullptr ? text : ""; }

std::string take_glib_text(char* text) {
  const std::unique_ptr<char, void (*)(void*)> owner(text, g_free);
  return text_from_glib(text);
}

// Libraries differ in which names they put in quotes, so addresses are read and written again.
std::string read_header_value(GMimeHeader* header, const std::string& name) {
  static const RE2 holds_addresses("from|sender|reply-to|to|cc|bcc");
  const auto addresses = owned_by_us(RE2::FullMatch(name, holds_addresses)
                                         ? internet_address_list_parse(nullptr, g_mime_header_get_raw_value(header))
                                         : nullptr);
  return addresses ? take_glib_text(internet_address_list_to_string(addresses.get(), nullptr, FALSE))
                   : text_from_glib(g_mime_header_get_value(header));
}

Json read_mail_headers(GMimeMessage* message) {
  static const RE2 left_out(
      "subject|date|message-id|x-mailer|user-agent|mime-version|content-(type|transfer-encoding|disposition|id)");
  std::map<std::string, std::string> values;
  // GMime keeps those that start with `Content-` with the body.
  for (GMimeObject* holder : {GMIME_OBJECT(message), g_mime_message_get_mime_part(message)}) {
    GMimeHeaderList* headers = holder != nullptr ? g_mime_object_get_header_list(holder) : nullptr;
    for (int at = 0; headers != nullptr && at < g_mime_header_list_get_count(headers); ++at) {
      GMimeHeader* header = g_mime_header_list_get_header_at(headers, at);
      const std::string name = to_lower(g_mime_header_get_name(header));
      if (RE2::FullMatch(name, left_out) || !is_utf8(name)) continue;
      values[name].append(values[name].empty() ? "" : ", ").append(read_header_value(header, name));
    }
  }
  Json object = Json::object();
  for (const auto& [name, value] : values) append_member(object, name, bytes_to_json(value));
  return object;
}

// SMTP ends every line in CRLF, and libraries differ in whether they end the last.
Json read_mail_text(GMimeTextPart* part) {
  std::string text = take_glib_text(g_mime_text_part_get_text(part));
  replace_all(text, "\r\n", "\n");
  text.erase(text.find_last_not_of('\n') + 1);
  return bytes_to_json(text);
}

Json read_attachment(GMimePart* part) {
  const auto decoded = owned_by_us(g_mime_stream_mem_new());
  if (GMimeDataWrapper* content = g_mime_part_get_content(part))
    g_mime_data_wrapper_write_to_stream(content, decoded.get());
  const GByteArray* array = g_mime_stream_mem_get_byte_array(GMIME_STREAM_MEM(decoded.get()));
  std::string bytes(array->data, array->data + array->len);
  // Only in base64 does a file keep its own line ends.
  if (g_mime_part_get_content_encoding(part) != GMIME_CONTENT_ENCODING_BASE64) replace_all(bytes, "\r\n", "\n");
  const std::string type =
      take_glib_text(g_mime_content_type_get_mime_type(g_mime_object_get_content_type(GMIME_OBJECT(part))));
  const char* name = g_mime_part_get_filename(part);
  return {{"filename", name != nullptr ? bytes_to_json(name) : Json()},
          {"type", bytes_to_json(to_lower(type))},
          {"inline", g_mime_part_is_attachment(part) == FALSE},
          {"content_id", text_from_glib(g_mime_part_get_content_id(part))},
          {"content", content_to_json(bytes)}};
}

// The id of a picture is mostly random. What counts is which attachment the page refers to.
void resolve_content_ids(Json& mail) {
  std::multimap<size_t, std::pair<std::string, size_t>, std::greater<>> longest_first;
  for (size_t at = 0; at < mail["attachments"].size(); ++at) {
    Json& attachment = mail["attachments"][at];
    const Json id = member_or_null(attachment, "content_id");
    if (!id.is_string()) continue;
    attachment.erase("content_id");
    if (!string_of(id).empty()) longest_first.emplace(string_of(id).size(), std::pair(string_of(id), at));
  }
  if (!mail["html"].is_string()) return;
  for (const auto& [size, entry] : longest_first)
    replace_all(mail["html"].get_ref<std::string&>(), "cid:" + entry.first,
                "attachment:" + std::to_string(entry.second));
}

Json read_message(GMimeMessage* message, int depth);

void add_mail_part(GMimeObject* part, Json& mail, int depth) {
  if (depth > max_json_depth / 4) {
    mail["attachments"].push_back("<nested past the limit>");
  } else if (GMIME_IS_MULTIPART(part)) {
    for (int at = 0; at < g_mime_multipart_get_count(GMIME_MULTIPART(part)); ++at)
      add_mail_part(g_mime_multipart_get_part(GMIME_MULTIPART(part), at), mail, depth + 1);
  } else if (GMIME_IS_MESSAGE_PART(part)) {
    GMimeMessage* inner = g_mime_message_part_get_message(GMIME_MESSAGE_PART(part));
    mail["attachments"].push_back(
        {{"type", "message/rfc822"}, {"content", inner != nullptr ? read_message(inner, depth + 1) : Json()}});
  } else if (GMIME_IS_PART(part)) {
    const auto is_body = [&](const char* subtype, const char* key) {
      return GMIME_IS_TEXT_PART(part) && g_mime_part_is_attachment(GMIME_PART(part)) == FALSE && mail[key].is_null() &&
             g_mime_content_type_is_type(g_mime_object_get_content_type(part), "text", subtype) == TRUE;
    };
    if (is_body("plain", "text")) {
      mail["text"] = read_mail_text(GMIME_TEXT_PART(part));
    } else if (is_body("html", "html")) {
      mail["html"] = read_mail_text(GMIME_TEXT_PART(part));
    } else {
      mail["attachments"].push_back(read_attachment(GMIME_PART(part)));
    }
  }
}

Json read_message(GMimeMessage* message, int depth) {
  const char* subject = g_mime_message_get_subject(message);
  Json mail{{"subject", subject != nullptr ? bytes_to_json(subject) : Json()},
            {"headers", read_mail_headers(message)},
            {"text", nullptr},
            {"html", nullptr},
            {"attachments", Json::array()}};
  if (GMimeObject* body = g_mime_message_get_mime_part(message)) add_mail_part(body, mail, depth);
  resolve_content_ids(mail);
  return mail;
}

}  // namespace

Json read_mail(std::string_view bytes) {
  // GMime keeps tables that it does not guard.
  static std::mutex one_at_a_time;
  const std::scoped_lock lock(one_at_a_time);
  static std::once_flag is_set_up;
  std::call_once(is_set_up, g_mime_init);

  const auto stream = owned_by_us(g_mime_stream_mem_new_with_buffer(bytes.data(), bytes.size()));
  const auto parser = owned_by_us(g_mime_parser_new_with_stream(stream.get()));
  const auto message = owned_by_us(g_mime_parser_construct_message(parser.get(), nullptr));
  if (message) return read_message(message.get(), 0);
  // Without headers it is all text.
  return {{"subject", nullptr},
          {"headers", Json::object()},
          {"text", bytes_to_json(bytes)},
          {"html", nullptr},
          {"attachments", Json::array()}};
}

}  // namespace ordeal
