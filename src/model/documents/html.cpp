// HTML as a browser reads it, by Gumbo. That aborts on some pages and is slow on others, so it runs in a helper.

#include <gumbo.h>
#include <re2/re2.h>

#include <memory>
#include <ranges>
#include <set>
#include <sstream>

#include "core/bytes.hpp"
#include "core/json_text.hpp"
#include "documents/element.hpp"
#include "documents/parsers.hpp"
#include "os/helper.hpp"

namespace ordeal {
namespace {

constexpr const char* html_helper_name = "ordeal-html";
constexpr const char* html_helper_marker = "ORDEAL_HTML_HELPER";

struct PastTheLimits {};

// `words` has a space at both ends.
bool is_among(std::string_view words, const std::string& word) {
  return words.find(' ' + word + ' ') != std::string_view::npos;
}

// Spaces next to these, and at their edges, never show. An unknown element counts as part of a line, as in a browser.
bool is_block(const std::string& name) {
  return is_among(
      " address article aside base blockquote body br caption col colgroup dd details dialog div dl dt fieldset "
      "figcaption figure footer form h1 h2 h3 h4 h5 h6 head header hgroup hr html legend li link main menu meta nav "
      "ol optgroup option p pre section summary table tbody td tfoot th thead title tr ul ",
      name);
}

bool is_element(const GumboNode& node) { return node.type == GUMBO_NODE_ELEMENT || node.type == GUMBO_NODE_TEMPLATE; }

template <typename Item>
auto items_of(const GumboVector& vector) {
  return std::span(vector.data, vector.length) |
         std::views::transform([](void* item) -> const Item& { return *static_cast<const Item*>(item); });
}

std::string name_of(const GumboElement& element) {
  if (element.tag != GUMBO_TAG_UNKNOWN) return gumbo_normalized_tagname(element.tag);
  GumboStringPiece name = element.original_tag;
  // An ignored `</>` before a tag is counted as a part of it.
  constexpr std::string_view ignored = "</>";
  while (std::string_view(name.data, name.length).starts_with(ignored))
    name = {name.data + ignored.size(), name.length - ignored.size()};
  gumbo_tag_from_original_text(&name);
  return to_lower({name.data, name.length});
}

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

class HtmlConverter {
 public:
  Json convert(const GumboElement& element, size_t level, bool keeps_spaces) {
    values_ += 1 + element.attributes.length;
    if (level > most_element_levels || values_ > most_document_values) throw PastTheLimits();
    const std::string name = name_of(element);
    keeps_spaces = keeps_spaces || is_among(" pre textarea script style listing plaintext xmp ", name);
    ElementBuilder builder;
    for (const GumboAttribute& attribute : items_of<GumboAttribute>(element.attributes)) {
      const bool is_foreign = attribute.attr_namespace != GUMBO_ATTR_NAMESPACE_NONE;
      builder.set('@' + (is_foreign ? std::string(attribute.original_name.data, attribute.original_name.length)
                                    : attribute.name),
                  attribute_value(attribute));
    }

    // Nothing in these is laid out as a line.
    const bool has_no_lines = is_among(" head select svg g defs datalist picture video audio ", name);
    bool is_at_edge = is_block(name) || has_no_lines || name == "button";
    const bool ends_at_edge = is_at_edge;
    std::string text;
    const auto flush = [&](bool edge_follows) {
      builder.add_text(keeps_spaces ? text : collapse(text, is_at_edge, edge_follows));
      text.clear();
      is_at_edge = edge_follows;
    };
    for (const GumboNode& child : items_of<GumboNode>(element.children)) {
      if (is_element(child)) {
        std::string child_name = name_of(child.v.element);
        flush(has_no_lines || is_block(child_name) || (is_at_edge && is_blank(text) && child_name == "script"));
        builder.add_child(std::move(child_name), convert(child.v.element, level + 1, keeps_spaces));
      } else if (child.type != GUMBO_NODE_COMMENT) {
        text += child.v.text.text;
      }
    }
    flush(ends_at_edge);
    return builder.take();
  }

 private:
  static bool is_blank(const std::string& text) { return text.find_first_not_of(" \t\n\f\r") == std::string::npos; }

  static std::string collapse(std::string text, bool starts_at_edge, bool ends_at_edge) {
    static const RE2 spaces(R"([ \t\n\f\r]+)");
    RE2::GlobalReplace(&text, spaces, " ");
    if (starts_at_edge && text.starts_with(' ')) text.erase(0, 1);
    if (ends_at_edge && text.ends_with(' ')) text.pop_back();
    return text;
  }

  size_t values_ = 0;
};

// Null if the page is past a limit.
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
  try {
    Json root = HtmlConverter().convert(output->root->v.element, 1, false);
    if (!is_page) return root;
    Json page;
    if (const GumboDocument& head = output->document->v.document; head.has_doctype)
      page["#doctype"] = Json::array({head.name, head.public_identifier, head.system_identifier});
    page["html"] = std::move(root);
    return page;
  } catch (const PastTheLimits&) {
    return nullptr;
  }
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
  if (!is_utf8(text) || RE2::PartialMatch({text.data(), text.size()}, replaced)) return std::nullopt;
  const Helpers::Answer answer = helpers.ask({.input = text});
  auto page = answer.end == Helpers::Answer::End::answered ? parse_json(answer.text) : std::nullopt;
  if (!page || page->is_null()) return std::nullopt;

  // A parser closes what is still open, so a page that was cut off after its last text would look whole.
  static const RE2 cut_off(R"(<[A-Za-z/!][^>]*\z)");
  const bool is_cut_off = RE2::PartialMatch({text.data(), text.size()}, cut_off);
  return Parsed{std::move(*page), is_cut_off ? object_of("ends_inside_tag", true) : Json()};
}

}  // namespace ordeal
