// HTML as a browser reads it, by Gumbo. That aborts on some pages and is slow on others, so it runs in a helper.

#include <re2/re2.h>

#include <memory>
#include <set>
#include <sstream>

#include "core/bytes.hpp"
#include "core/json_text.hpp"
#include "documents/element.hpp"
#include "documents/html_tree.hpp"
#include "documents/parsers.hpp"
#include "os/helper.hpp"

namespace ordeal {
namespace {

constexpr const char* html_helper_name = "ordeal-html";
constexpr const char* html_helper_marker = "ORDEAL_HTML_HELPER";

std::string attribute_value(const GumboAttribute& attribute) {
  const std::string name = attribute.name;
  const bool is_flag = is_among(
      " allowfullscreen async autofocus autoplay checked controls default defer disabled formnovalidate hidden inert "
      "ismap itemscope loop multiple muted nomodule novalidate open playsinline readonly required reversed selected ",
      name);
  if (is_flag && to_lower(attribute.value) == name) return "";
  if (name != "class") return attribute.value;
  std::istringstream words(attribute.value);
  std::string sorted;
  for (const std::string& word : std::set(std::istream_iterator<std::string>(words), {}))
    sorted.append(sorted.empty() ? "" : " ").append(word);
  return sorted;
}

bool is_within_limits(const GumboElement& element, size_t level, size_t& values) {
  values += 1 + element.attributes.length;
  return level <= most_element_levels && values <= most_document_values &&
         std::ranges::all_of(items_of<GumboNode>(element.children), [&](const GumboNode& child) {
           return !is_element(child) || is_within_limits(child.v.element, level + 1, values);
         });
}

Json convert_element(const GumboElement& element, const std::unordered_map<const GumboNode*, std::string>& texts) {
  ElementBuilder builder;
  for (const GumboAttribute& attribute : items_of<GumboAttribute>(element.attributes)) {
    const bool is_foreign = attribute.attr_namespace != GUMBO_ATTR_NAMESPACE_NONE;
    builder.set(
        '@' + (is_foreign ? std::string(attribute.original_name.data, attribute.original_name.length) : attribute.name),
        attribute_value(attribute));
  }
  for (const GumboNode& child : items_of<GumboNode>(element.children)) {
    if (is_element(child)) {
      builder.add_child(name_of(child.v.element), convert_element(child.v.element, texts));
    } else if (child.type != GUMBO_NODE_COMMENT) {
      builder.add_text(texts.at(&child));
    }
  }
  return builder.take();
}

// Gives {page, ignored}, or null if the page is past a limit.
Json convert_html(std::string_view text) {
  static const RE2 whole_page(R"((?i)<(!doctype|html|head|body|frameset)[\s>])");
  const bool is_page = RE2::PartialMatch({text.data(), text.size()}, whole_page);
  GumboOptions options = kGumboDefaultOptions;
  options.max_errors = 0;  // each would keep a copy of all open tags
  options.allocator = [](void* /*data*/, size_t size) { return ::operator new(size); };
  options.deallocator = [](void* /*data*/, void* memory) { ::operator delete(memory); };
  // Anything may stand in a template. In a body, a table's row would lose its tags.
  if (!is_page) options.fragment_context = GUMBO_TAG_TEMPLATE;
  const auto destroy = [&](GumboOutput* output) { gumbo_destroy_output(&options, output); };
  const std::unique_ptr<GumboOutput, decltype(destroy)> output(
      gumbo_parse_with_options(&options, text.data(), text.size()), destroy);
  const GumboElement& root = output->root->v.element;
  if (size_t values = 0; !is_within_limits(root, 1, values)) return nullptr;
  Json page;
  if (const GumboDocument& head = output->document->v.document; is_page && head.has_doctype)
    page["#doctype"] = Json::array({head.name, head.public_identifier, head.system_identifier});
  (is_page ? page["html"] : page) = convert_element(root, shown_texts(root));
  Json answer = object_of("page", std::move(page));
  append_member(answer, "ignored", ignored_markup(*output->document, text));
  return answer;
}

__attribute__((constructor(102))) void become_html_helper_if_asked() {
  if (std::getenv(html_helper_marker) == nullptr) return;
  serve_as_helper(html_helper_name, [](std::string_view /*task*/, std::optional<std::string_view> page) {
    return to_text(convert_html(page.value_or("")));
  });
}

}  // namespace

std::optional<Parsed> parse_html(std::string_view text) {
  // Gumbo puts one and the same mark in place of each of these, so it would hide a change from one to another.
  static const RE2 replaced(R"([\x00-\x08\x0B\x0E-\x1F\x7F-\x{9F}\x{FDD0}-\x{FDEF}\x{FFFE}\x{FFFF}])");
  static Helpers helpers(html_helper_name, html_helper_marker);
  // Some frameworks call any text HTML, and in plain text every space counts.
  const size_t start = text.find_first_not_of(" \t\r\n");
  if (start == std::string_view::npos || text[start] != '<') return std::nullopt;
  if (!is_utf8(text) || RE2::PartialMatch({text.data(), text.size()}, replaced)) return std::nullopt;
  const Helpers::Answer answer = helpers.ask({.input = text});
  auto page = answer.end == Helpers::Answer::End::answered ? parse_json(answer.text) : std::nullopt;
  if (!page || page->is_null()) return std::nullopt;

  // A parser closes what is still open, so a page that was cut off after its last text would look whole.
  static const RE2 cut_off(R"(<[A-Za-z/!][^>]*\z)");
  const size_t comment = text.rfind("<!--");
  Parsed parsed{std::move((*page)["page"])};
  if (RE2::PartialMatch({text.data(), text.size()}, cut_off) ||
      (comment != std::string_view::npos && text.find("-->", comment) == std::string_view::npos))
    append_member(parsed.quirks, "ends_inside_tag", true);
  if (Json& ignored = (*page)["ignored"]; !ignored.is_null())
    append_member(parsed.quirks, "ignored_markup", std::move(ignored));
  return parsed;
}

}  // namespace ordeal
