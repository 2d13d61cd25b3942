#include "documents/html_tree.hpp"

#include <re2/re2.h>

#include "core/bytes.hpp"

namespace ordeal {
namespace {

// Spaces next to these, and at their edges, never show. An unknown element counts as part of a line, as in a browser.
bool is_block(const std::string& name) {
  return is_among(
      " address article aside blockquote body br caption col colgroup dd details dialog div dl dt fieldset "
      "figcaption figure footer form h1 h2 h3 h4 h5 h6 head header hgroup hr html legend li main menu nav "
      "ol optgroup option p pre section summary table tbody td tfoot th thead title tr ul ",
      name);
}

// One line of a page. A space shows only between two things, and only once, whichever elements it lies in.
class PageLine {
 public:
  void add_text(std::string& text) {
    static const RE2 spaces(R"([ \t\n\f\r]+)");
    RE2::GlobalReplace(&text, spaces, " ");
    if (!takes_space_ && text.starts_with(' ')) text.erase(0, 1);
    if (text.empty()) return;
    takes_space_ = !text.ends_with(' ');
    with_last_space_ = takes_space_ ? nullptr : &text;
  }

  // Something that is no text, such as a picture.
  void add_box() {
    takes_space_ = true;
    with_last_space_ = nullptr;
  }

  void end() {
    if (with_last_space_ != nullptr) with_last_space_->pop_back();
    *this = {};
  }

 private:
  bool takes_space_ = false;
  std::string* with_last_space_ = nullptr;
};

using ShownTexts = std::unordered_map<const GumboNode*, std::string>;

void lay_out(const GumboElement& element, PageLine& outer, bool keeps_spaces, ShownTexts& texts) {
  const std::string name = name_of(element);
  keeps_spaces = keeps_spaces || is_among(" pre textarea script style listing plaintext xmp ", name);
  const bool is_hidden = is_among(" base link meta script style template ", name);
  const bool has_no_lines = is_among(" head select svg g defs datalist picture video audio ", name);
  // An empty element is mostly an icon.
  const bool is_box = has_no_lines || name == "button" || name == "textarea" || element.children.length == 0;
  if (is_block(name)) {
    outer.end();
  } else if (is_box && !is_hidden) {
    outer.add_box();
  }

  PageLine own;
  PageLine& line = is_block(name) || is_box || is_hidden ? own : outer;
  for (const GumboNode& child : items_of<GumboNode>(element.children)) {
    if (is_element(child)) {
      if (has_no_lines) line.end();
      lay_out(child.v.element, line, keeps_spaces, texts);
      if (has_no_lines) line.end();
    } else if (child.type != GUMBO_NODE_COMMENT) {
      std::string& text = texts[&child] = child.v.text.text;
      if (!keeps_spaces) line.add_text(text);
    }
  }
  own.end();
}

// Blanks out, in a copy of the source, each place where the tree accounts for a `<`.
void blank_out_used(const GumboNode& node, bool is_raw_text, std::string_view source, std::string& rest) {
  const auto blank_out = [&](GumboStringPiece piece) {
    if (piece.length == 0) return;
    const auto begin = static_cast<size_t>(piece.data - source.data());
    if (begin < rest.size()) std::fill_n(&rest[begin], std::min(piece.length, rest.size() - begin), '>');
  };
  if (node.type == GUMBO_NODE_DOCUMENT) {
    for (const GumboNode& child : items_of<GumboNode>(node.v.document.children))
      blank_out_used(child, false, source, rest);
  } else if (is_element(node)) {
    blank_out(node.v.element.original_tag);
    const bool holds_raw_text =
        is_among(" iframe noembed noframes plaintext script style textarea title xmp ", name_of(node.v.element));
    for (const GumboNode& child : items_of<GumboNode>(node.v.element.children))
      blank_out_used(child, holds_raw_text, source, rest);
  } else if (node.type == GUMBO_NODE_COMMENT) {
    // To HTML, a CDATA section is a comment too. But its writer meant it to be read.
    const GumboStringPiece text = node.v.text.original_text;
    if (!std::string_view(text.data, text.length).starts_with("<![CDATA[")) blank_out(text);
  } else if (is_raw_text || node.type == GUMBO_NODE_CDATA) {
    blank_out(node.v.text.original_text);
  }
}

}  // namespace

std::string name_of(const GumboElement& element) {
  if (element.tag != GUMBO_TAG_UNKNOWN) return gumbo_normalized_tagname(element.tag);
  GumboStringPiece name = element.original_tag;
  // An ignored `</>` before a tag is counted as a part of it.
  constexpr std::string_view ignored = "</>";
  while (std::string_view(name.data, name.length).starts_with(ignored))
    name = {name.data + ignored.size(), name.length - ignored.size()};
  gumbo_tag_from_original_text(&name);
  // Its letter case is kept, since a name that HTML does not know may be XML's, sent under the wrong type.
  return {name.data, name.length};
}

ShownTexts shown_texts(const GumboElement& root) {
  ShownTexts texts;
  PageLine line;
  lay_out(root, line, false, texts);
  return texts;
}

Json ignored_markup(const GumboNode& document, std::string_view source) {
  std::string rest(source);
  blank_out_used(document, false, source, rest);
  static const RE2 markup(R"((?s)(<!\[CDATA\[.*?(?:\]\]>|\z)|<[A-Za-z][^>]*>[^<>]*))");
  Json ignored;
  re2::StringPiece unread(rest);
  for (re2::StringPiece found; RE2::FindAndConsume(&unread, markup, &found);) {
    const std::string_view text = source.substr(static_cast<size_t>(found.data() - rest.data()), found.size());
    ignored.push_back(text.substr(0, text.find_last_not_of(" \t\r\n") + 1));
  }
  return ignored;
}

}  // namespace ordeal
