#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/duration.hpp"
#include "plan/document.hpp"

namespace ordeal {

// A place in a document, which may be empty. Reading it wrongly files a complaint there and gives the
// fallback, so that one pass finds every mistake.
class Field {
 public:
  // Fills in the templates of a setting that is fixed when the plan is loaded.
  using Resolver = std::function<Json(const Field&)>;

  explicit Field(Document& document, const Resolver* resolver = nullptr)
      : document_(&document), resolver_(resolver), value_(&document.value()), span_(&document.span()) {}

  explicit operator bool() const { return value_ != nullptr; }
  const Json& json() const;
  const std::string& key() const { return span_->key; }

  Field operator[](std::string_view key) const;
  Field require(std::string_view key) const;
  std::vector<Field> members() const;
  std::vector<Field> items() const;
  // A list, or one value standing for a list of one.
  std::vector<Field> one_or_many() const;
  // Whether it is an object; any key not listed is a complaint.
  bool expect_keys(const std::vector<std::string>& keys) const;
  // The only one of `keys` that is there; empty, with a complaint, if there is not exactly one.
  std::string exactly_one_of(const std::vector<std::string>& keys) const;

  // The value, with its templates filled in.
  Json setting() const;
  std::string text(std::string fallback = {}) const;
  // Text that must be one of `names`; `what` is their name in the complaint.
  std::string name_among(const std::vector<std::string>& names, std::string_view what) const;
  bool flag(bool fallback = false) const;
  size_t count(size_t fallback, size_t least = 0) const;
  double amount(double fallback) const;
  Duration duration(Duration fallback) const;

  void complain(std::string message, std::string hint = {}) const;
  void complain(Diagnostic elsewhere) const { document_->complain(std::move(elsewhere)); }
  void warn(std::string message, std::string hint) const;
  void complain_of_key(std::string message, std::string hint = {}) const;

  // This field with `patch` applied as a JSON merge patch; what it refers to is kept in `storage`.
  struct Storage {
    Json value;
    JsonSpan span;
  };
  Field patched(const Field& patch, Storage& storage) const;

 private:
  Field at(const Json* value, const JsonSpan* span) const;
  void expected(std::string_view what, std::string hint = {}) const;

  Document* document_;
  const Resolver* resolver_;
  const Json* value_;
  const JsonSpan* span_;  // for an empty field, its parent's
};

// 3 for 3.0, which is how some programs write every number. Any other value is left as it is.
Json whole_if_exact(const Json& value);

// Complains unless `field`, the "ordeal" key of a file, is empty or a version that this release reads.
void check_format_version(const Field& field);

}  // namespace ordeal
