// XML, by Expat. It opens no file and no connection: it is given no handler for external entities. A document that
// declares an entity is left as text, since its meaning may lie where ordeal must not look.

#include <expat.h>
#include <fmt/format.h>
#include <re2/re2.h>

#include <map>
#include <memory>

#include "core/bytes.hpp"
#include "documents/element.hpp"
#include "documents/parsers.hpp"

namespace ordeal {
namespace {

// Between a name's namespace and its local part. No name can hold it.
constexpr char namespace_separator = '\x01';
// A long namespace or a default attribute is repeated in every element that it applies to.
constexpr size_t most_xml_bytes = size_t{64} << 20U;

std::pair<std::string, std::string> split_xml_name(std::string_view name) {
  const size_t separator = name.rfind(namespace_separator);
  if (separator == std::string_view::npos) return {"", std::string(name)};
  return {std::string(name.substr(0, separator)), std::string(name.substr(separator + 1))};
}

std::string with_namespace(const std::string& space, const std::string& local) {
  if (space == "http://www.w3.org/XML/1998/namespace") return "xml:" + local;
  return space.empty() ? local : fmt::format("{{{}}}{}", space, local);
}

std::string text_or_empty(const char* text) { return text != nullptr ? text : ""; }

class XmlReader {
 public:
  // Text that is UTF-8 is read as that, whatever it declares: the charset of its message may have been applied already.
  explicit XmlReader(std::string_view text)
      : text_(text),
        is_utf8_(is_utf8(text) && text.find('\0') == std::string_view::npos),
        parser_(XML_ParserCreateNS(is_utf8_ ? "UTF-8" : nullptr, namespace_separator), XML_ParserFree) {
    if (!parser_) throw std::bad_alloc();
  }

  std::optional<Parsed> read() {
    XML_Parser parser = parser_.get();
    XML_SetUserData(parser, this);
    XML_SetElementHandler(parser, handler<&XmlReader::open>, handler<&XmlReader::close>);
    XML_SetCharacterDataHandler(parser, handler<&XmlReader::add_text>);
    XML_SetNamespaceDeclHandler(parser, handler<&XmlReader::bind_prefix>, handler<&XmlReader::unbind_prefix>);
    XML_SetProcessingInstructionHandler(parser, handler<&XmlReader::add_instruction>);
    XML_SetStartDoctypeDeclHandler(parser, handler<&XmlReader::add_doctype>);
    XML_SetXmlDeclHandler(parser, handler<&XmlReader::check_declaration>);
    XML_SetEntityDeclHandler(parser, refuse);
    XML_SetSkippedEntityHandler(parser, refuse);
    const XML_Status status = XML_Parse(parser, text_.data(), static_cast<int>(text_.size()), 1);
    if (error_) std::rethrow_exception(error_);
    if (status != XML_STATUS_OK || is_refused_) return std::nullopt;
    return Parsed{std::move(document_), std::move(quirks_)};
  }

 private:
  struct Open {
    std::string space;
    bool keeps_spaces = false;
    ElementBuilder builder;
  };

  // An exception must not pass through Expat, which is C.
  template <auto method, typename... Arguments>
  static void handler(void* data, Arguments... arguments) {
    auto& self = *static_cast<XmlReader*>(data);
    try {
      if (!self.is_refused_) (self.*method)(arguments...);
    } catch (const std::exception&) {
      self.error_ = std::current_exception();
      refuse(data);
    }
  }

  template <typename... Ignored>
  static void refuse(void* data, Ignored... /*ignored*/) {
    auto& self = *static_cast<XmlReader*>(data);
    self.is_refused_ = true;
    XML_StopParser(self.parser_.get(), XML_FALSE);
  }

  void spend(size_t bytes) {
    bytes_ += bytes;
    if (++values_ > most_document_values || bytes_ > most_xml_bytes) refuse(this);
  }

  void open(const char* name, const char** attributes) {
    if (open_.size() == most_element_levels) return refuse(this);
    Open element{split_xml_name(name).first, !open_.empty() && open_.back().keeps_spaces};
    spend(std::string_view(name).size());
    if (element.space != (open_.empty() ? "" : open_.back().space)) element.builder.set("#namespace", element.space);
    for (; *attributes != nullptr && !is_refused_; attributes += 2) {
      const auto [space, local] = split_xml_name(attributes[0]);
      std::string key = "@" + with_namespace(space, local);
      std::string value = attributes[1];
      if (key == "@xml:space") element.keeps_spaces = value == "preserve";
      if (key == "@{http://www.w3.org/2001/XMLSchema-instance}type") value = without_prefix(value);
      spend(key.size() + value.size());
      element.builder.set(std::move(key), std::move(value));
    }
    open_.push_back(std::move(element));
  }

  void close(const char* name) {
    Open element = std::move(open_.back());
    open_.pop_back();
    // In XHTML, a space between two elements may be one between two words.
    if (!element.keeps_spaces && element.space != "http://www.w3.org/1999/xhtml") element.builder.drop_indentation();
    std::string local = split_xml_name(name).second;
    Json value = element.builder.take();
    // A value such as `soap:Server` means something only as long as its prefix is declared.
    static const RE2 prefixed(R"([\w.-]+:[\w.-]+)");
    if (value.is_string() && RE2::FullMatch(string_of(value), prefixed)) value = without_prefix(string_of(value));
    if (open_.empty()) {
      append_member(document_, std::move(local), std::move(value));
    } else {
      open_.back().builder.add_child(std::move(local), std::move(value));
    }
  }

  void add_text(const char* text, int length) { open_.back().builder.add_text({text, static_cast<size_t>(length)}); }

  void add_instruction(const char* target, const char* data) {
    spend(0);
    if (open_.empty()) {
      document_["#instructions"].push_back(fmt::format("{} {}", target, data));
    } else {
      open_.back().builder.add_child(fmt::format("?{}", target), data);
    }
  }

  void add_doctype(const char* name, const char* system, const char* known_as, int /*has_declarations*/) {
    document_["#doctype"] = Json::array({name, text_or_empty(known_as), text_or_empty(system)});
  }

  void check_declaration(const char* /*version*/, const char* encoding, int /*standalone*/) {
    const std::string declared = to_lower(text_or_empty(encoding));
    const bool is_ascii = count_characters(text_) == text_.size();
    if (is_utf8_ && !declared.empty() && declared != "utf-8" && (!is_ascii || declared.starts_with("utf-")))
      append_member(quirks_, "declared_encoding", declared);
  }

  void bind_prefix(const char* prefix, const char* space) {
    spaces_[text_or_empty(prefix)].push_back(text_or_empty(space));
  }
  void unbind_prefix(const char* prefix) { spaces_[text_or_empty(prefix)].pop_back(); }

  // A type's name has a prefix too, which means as little as an element's.
  std::string without_prefix(const std::string& name) {
    const size_t colon = name.find(':');
    const auto& bound = spaces_[colon == std::string::npos ? "" : name.substr(0, colon)];
    return bound.empty() ? name : with_namespace(bound.back(), name.substr(colon + 1));
  }

  std::string_view text_;
  bool is_utf8_;
  std::unique_ptr<XML_ParserStruct, void (*)(XML_Parser)> parser_;
  std::vector<Open> open_;
  std::map<std::string, std::vector<std::string>> spaces_;  // of each prefix, the innermost last
  Json document_;
  Json quirks_;
  size_t values_ = 0;
  size_t bytes_ = 0;
  bool is_refused_ = false;
  std::exception_ptr error_;
};

}  // namespace

std::optional<Parsed> parse_xml(std::string_view text) { return XmlReader(text).read(); }

}  // namespace ordeal
