#include "changes/change.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>

#include <cmath>

#include "changes/wildcards.hpp"
#include "core/bytes.hpp"
#include "core/decimal.hpp"
#include "core/json_text.hpp"

namespace ordeal {
namespace {

// Two ways of doing the same sum in doubles differ by less than this share of it.
constexpr double float_error = 1e-9;

bool is_nearly(double one, double other) { return std::abs(one - other) <= float_error * std::abs(other); }

std::optional<Decimal> decimal_in(const std::optional<Json>& value) {
  if (value && is_number(*value)) return Decimal::of(*value);
  return value && value->is_string() ? Decimal::parse(string_of(*value)) : std::nullopt;
}

// What one in the last written digit is worth.
double unit_of(const Json& number) {
  const std::string text = to_plain_text(number);
  const size_t point = text.find('.');
  if (text.find_first_of("eE") != std::string::npos) return 0;
  return point == std::string::npos ? 1 : std::pow(10.0, -static_cast<double>(text.size() - point - 1));
}

// Which thing an id stands for is the story's business.
std::string without_id_numbers(const std::optional<Json>& value) {
  static const RE2 label(R"(<id \d+>)");
  std::string text = value ? to_plain_text(*value) : "";
  RE2::GlobalReplace(&text, label, "<id>");
  return text;
}

// The ids in one of the two texts are not all in the other, in their order.
bool has_other_ids(const Mismatch& mismatch) {
  static const RE2 label(R"(<id (\d+)>)");
  PerSide<std::vector<std::string>> ids;
  for (const Role role : both_roles) {
    const std::string text = to_plain_text(*mismatch.values[role]);
    re2::StringPiece rest(text);
    for (std::string number; RE2::FindAndConsume(&rest, label, &number);) ids[role].push_back(number);
  }
  const auto& [fewer, more] = std::ranges::minmax(ids.old_side, ids.new_side, {}, &std::vector<std::string>::size);
  size_t found = 0;
  for (const std::string& id : more) found += found < fewer.size() && id == fewer[found] ? 1 : 0;
  return found < fewer.size();
}

bool have_same_type(const Mismatch& mismatch) {
  return type_name(*mismatch.values.old_side) == type_name(*mismatch.values.new_side);
}

bool is_list_of_calls(const Mismatch& mismatch) {
  return mismatch.observed_in() == Contract::effects && mismatch.path.size() == 2;
}

// What sort of item it is, and not which: a call's route, or the words and flags that an object has.
std::map<std::string, std::string> sort_of_item(const Mismatch& mismatch, const Json& item) {
  const Json sort = is_list_of_calls(mismatch) ? route_of_call(item) : item;
  if (!sort.is_structured()) return {{"", to_plain_text(sort)}};
  std::map<std::string, std::string> fields;
  for (auto field = sort.begin(); sort.is_object() && field != sort.end(); ++field) {
    if (field->is_string() || field->is_boolean()) fields[field.key()] = to_plain_text(*field);
  }
  return fields;
}

// An envelope gives its reason in words, such as "it is 60 minutes later than old's". Its figures wander from run to
// run, and what follows "old's" grows as more is learned.
bool are_like_reasons(std::string one, std::string other) {
  static const RE2 figure(R"((-?\d+(?:\.\d+)?))");
  static const RE2 about_old(R"((?s)old(?:'s \[| has| makes).*)");
  PerSide<double> figures;
  for (const auto& [reason, first] : {std::pair(&one, &figures.old_side), std::pair(&other, &figures.new_side)}) {
    RE2::Replace(reason, about_old, "");
    if (!RE2::PartialMatch(*reason, figure, first)) *first = 0;
    RE2::GlobalReplace(reason, figure, "");
  }
  return one == other && std::abs(figures.new_side - figures.old_side) <= std::abs(figures.old_side) / 2;
}

std::string in_brief(const std::optional<Json>& value) {
  constexpr size_t longest = 24;
  const std::string text = to_text(*value);
  const std::string_view start = first_characters(text, longest);
  return start.size() == text.size() ? text : std::string(start) + "...";
}

std::string name_piece(const std::string& piece) {
  return piece == "\r\n" ? "CRLF" : piece == "\n" ? "LF" : in_brief(Json(piece));
}

}  // namespace

double amount_in(const std::optional<Json>& value) { return std::strtod(to_plain_text(*value).c_str(), nullptr); }

bool names_other_thing(const Mismatch& mismatch) {
  // Under any other name it is a reference, which may be wrong in an object that is right.
  const auto* key = mismatch.path.empty() ? nullptr : std::get_if<std::string>(&mismatch.path.back());
  if (key == nullptr || std::ranges::count(std::array{"id", "_id", "uuid"}, to_lower(*key)) == 0) return false;
  return mismatch.differs_in_value_only() && without_id_numbers(mismatch.values.old_side) == "<id>" &&
         without_id_numbers(mismatch.values.new_side) == "<id>";
}

bool lies_in_other_thing(const Mismatch& mismatch, const Mismatch& id) {
  return names_other_thing(id) && starts_with(mismatch.path, Path(id.path.begin(), id.path.end() - 1));
}

std::optional<double> gap_of(const Mismatch& mismatch) {
  const auto mine = decimal_in(mismatch.values.old_side);
  const auto theirs = decimal_in(mismatch.values.new_side);
  if (!mine || !theirs || mismatch.decisive) return std::nullopt;
  return *theirs < *mine ? -mine->distance_to(*theirs) : mine->distance_to(*theirs);
}

Change::Change(const Mismatch& example, const Events& events, bool varies) : example_(example) {
  const auto& [mine, theirs] = example.values;
  const std::optional<double> gap = gap_of(example);
  if (example.decisive) {
    kind_ = Kind::status;
  } else if (!mine || !theirs) {
    kind_ = mine ? Kind::removed : Kind::added;
  } else if (const auto extra = extra_items_of(example)) {
    read_items(*extra, events);
  } else if (!example.outside.empty()) {
    kind_ = Kind::envelope;
  } else if (gap && !varies && (have_same_type(example) || *gap == 0)) {
    amount_ = *gap;
    const double unit = std::max(std::min(unit_of(*mine), unit_of(*theirs)), float_error * std::abs(amount_in(mine)));
    const bool is_rounding = std::abs(*gap) <= unit * (1 + float_error) && std::abs(amount_in(mine)) < 1 / float_error;
    kind_ = is_rounding || *gap == 0 ? Kind::last_digit : Kind::gap;
  } else if (!have_same_type(example)) {
    kind_ = Kind::retyped;
  } else if (varies) {
    kind_ = Kind::form;
    for (const Role role : both_roles) forms_[role] = with_wildcards(to_plain_text(*example.values[role]), events);
  } else if (const PerSide texts{without_id_numbers(mine), without_id_numbers(theirs)};
             mine->is_string() && texts.old_side != texts.new_side) {
    edits_ = edits_between(texts.old_side, texts.new_side);
    if (!edits_.empty()) kind_ = Kind::edits;
    if (to_lower(texts.old_side) == to_lower(texts.new_side)) kind_ = Kind::letter_case;
  }
}

void Change::read_items(const ExtraItems& extra, const Events& events) {
  constexpr size_t most_sorts = 20;
  kind_ = Kind::items;
  amount_ = static_cast<double>(extra.places.size()) * (extra.side == Role::new_side ? 1 : -1);
  for (const size_t place : std::span(extra.places).first(std::min(extra.places.size(), most_sorts))) {
    auto sort = sort_of_item(example_, (*example_.values[extra.side])[place]);
    for (auto& [name, text] : sort) text = with_wildcards(text, events);
    std::erase_if(sort, [](const auto& field) { return field.second.find_first_not_of('*') == std::string::npos; });
    sorts_.insert(std::move(sort));
  }
}

bool Change::speaks_for_itself() const {
  return kind_ == Kind::last_digit || kind_ == Kind::letter_case || kind_ == Kind::edits || kind_ == Kind::envelope;
}

bool Change::covers(const Mismatch& other, size_t times) const {
  const auto& [mine, theirs] = other.values;
  if (other.decisive != example_.decisive || mine.has_value() != example_.values.old_side.has_value() ||
      theirs.has_value() != example_.values.new_side.has_value())
    return false;
  // Texts are compared without the numbers of their ids, and another spelling must not cover another thing.
  const bool is_of_text =
      kind_ == Kind::letter_case || kind_ == Kind::edits || kind_ == Kind::constant || kind_ == Kind::form;
  if (is_of_text && has_other_ids(other) && !has_other_ids(example_)) return false;
  const auto is_as_in_example = [&](Role role) {
    return without_id_numbers(other.values[role]) == without_id_numbers(example_.values[role]) ||
           same_value(*other.values[role], *example_.values[role]);
  };
  switch (kind_) {
    case Kind::status:
    case Kind::added:
    case Kind::removed:
    case Kind::retyped: return other.signature.kinds() == example_.signature.kinds();
    case Kind::items: return covers_items(other, times);
    case Kind::last_digit:
    case Kind::gap:
    case Kind::ratio: return covers_number(other);
    case Kind::letter_case: return to_lower(without_id_numbers(mine)) == to_lower(without_id_numbers(theirs));
    case Kind::edits: return edits_explain(edits_, without_id_numbers(mine), without_id_numbers(theirs));
    case Kind::constant: return std::ranges::all_of(both_roles, is_as_in_example);
    case Kind::always: return is_as_in_example(Role::new_side);
    case Kind::form:
      return fits_wildcards(forms_.old_side, to_plain_text(*mine)) &&
             fits_wildcards(forms_.new_side, to_plain_text(*theirs));
    case Kind::envelope: break;
  }
  return are_like_reasons(example_.outside, other.outside);
}

bool Change::covers_items(const Mismatch& other, size_t times) const {
  const auto extra = extra_items_of(other);
  if (!extra || (extra->side == Role::new_side) != (amount_ > 0)) return false;
  const auto count = static_cast<size_t>(std::abs(amount_));
  if (is_list_of_calls(other) ? extra->places.size() != count : extra->places.size() > count * times) return false;
  return std::ranges::all_of(extra->places, [&](size_t place) {
    const auto sort = sort_of_item(other, (*other.values[extra->side])[place]);
    const auto has_it = [&](const auto& field) {
      return sort.contains(field.first) && fits_wildcards(field.second, sort.at(field.first));
    };
    return std::ranges::any_of(sorts_, [&](const auto& wanted) { return std::ranges::all_of(wanted, has_it); });
  });
}

bool Change::covers_number(const Mismatch& other) const {
  const std::optional<double> gap = gap_of(other);
  if (!gap) return false;
  if (kind_ == Kind::gap) return is_nearly(*gap, amount_);
  const double size = amount_in(other.values.old_side);
  if (kind_ == Kind::ratio) return is_nearly(amount_in(other.values.new_side), amount_ * size);
  const bool is_float_error = std::abs(amount_) < float_error * std::abs(amount_in(example_.values.old_side));
  return std::abs(*gap) <=
         (amount_ != 0 && is_float_error ? float_error * std::abs(size) : std::abs(amount_) * (1 + float_error));
}

void Change::widen_by(const Change& other) {
  const auto& [mine, theirs] = example_.values;
  const auto& [others, others_new] = other.example_.values;
  const auto is_of_values = [](const Change& change) { return change.example_.differs_in_value_only(); };
  if (speaks_for_itself() || !is_of_values(*this) || !is_of_values(other) || covers(other.example_) ||
      same_value(*mine, *others))
    return;
  if (same_value(*theirs, *others_new)) {
    kind_ = Kind::always;
  } else if (kind_ == Kind::gap && gap_of(other.example_) && amount_in(mine) != 0) {
    const double ratio = amount_in(theirs) / amount_in(mine);
    if (!is_nearly(amount_in(others_new), ratio * amount_in(others))) return;
    kind_ = Kind::ratio;
    amount_ = ratio;
  }
}

std::string Change::describe_length() const {
  const auto count = static_cast<size_t>(std::abs(amount_));
  const char* thing = is_list_of_calls(example_) ? "call" : "item";
  return fmt::format("has {} {} {}{}", count == 1 ? "one" : std::to_string(count), amount_ > 0 ? "more" : "fewer",
                     thing, count == 1 ? "" : "s");
}

std::string Change::describe_items() const {
  std::string text = describe_length();
  std::vector<std::string> fields;
  for (const auto& [name, pattern] : *sorts_.begin())
    fields.push_back(name.empty() ? pattern : fmt::format("{}={}", name, pattern));
  if (sorts_.size() > 1 || fields.empty()) return text;
  constexpr size_t longest_sort = 60;
  return fmt::format("{} ({})", text, first_characters(fmt::format("{}", fmt::join(fields, ", ")), longest_sort));
}

std::string Change::describe_edits() const {
  constexpr size_t most_named = 3;
  std::vector<std::string> parts;
  for (const auto& [from, to] : edits_) {
    if (parts.size() == most_named) {
      parts.push_back(fmt::format("{} more such edits", edits_.size() - most_named));
      break;
    }
    parts.push_back(to.empty()     ? "no " + name_piece(from)
                    : from.empty() ? "an added " + name_piece(to)
                                   : fmt::format("{} for {}", name_piece(to), name_piece(from)));
  }
  return fmt::format("has {}", fmt::join(parts, ", "));
}

std::string Change::describe() const {
  const auto& [mine, theirs] = example_.values;
  switch (kind_) {
    case Kind::added: return theirs->is_structured() ? "is added" : "is added, as " + in_brief(theirs);
    case Kind::removed: return "is missing";
    case Kind::items: return describe_items();
    case Kind::envelope: return fmt::format("is unlike old's ({})", example_.outside);
    case Kind::status: {
      const PerSide<std::string> kinds = example_.signature.outcome_kinds();
      return fmt::format("is {}, where old has {}", kinds.new_side, kinds.old_side);
    }
    default: break;
  }
  if (kind_ == Kind::constant && without_id_numbers(mine) == "<id>" && theirs->is_string() &&
      string_of(*theirs).ends_with(">"))
    return "is the id of another thing";
  const bool is_cut = in_brief(mine).ends_with("...") || in_brief(theirs).ends_with("...");
  if (is_cut && kind_ == Kind::edits) return edits_.size() == 1 ? describe_edits() : "has other text";
  if (in_brief(mine) == in_brief(theirs)) return "differs";
  return fmt::format("is {}, where old has {}", in_brief(theirs), in_brief(mine));
}

std::string Change::describe_reach() const {
  const auto& [mine, theirs] = example_.values;
  switch (kind_) {
    case Kind::added: return fmt::format("is added, as any {}", type_name(*theirs));
    case Kind::last_digit:
      if (amount_ == 0) return "is the same number as old's, written otherwise";
      return fmt::format("differs from old's by at most {:g}", std::abs(amount_));
    case Kind::gap: return fmt::format("is exactly {} {} than old's", std::abs(amount_), amount_ > 0 ? "more" : "less");
    case Kind::ratio: return fmt::format("is {:g} times old's", amount_);
    case Kind::letter_case: return "differs from old's in the case of letters alone";
    case Kind::edits: return describe_edits() + ", and is otherwise the same";
    case Kind::retyped: return fmt::format("is any {}, where old has any {}", type_name(*theirs), type_name(*mine));
    case Kind::always: return fmt::format("is {}, whatever old has", in_brief(theirs));
    case Kind::form:
      return fmt::format("is like {}, where old's is like {}", in_brief(Json(forms_.new_side)),
                         in_brief(Json(forms_.old_side)));
    default: return describe();
  }
}

}  // namespace ordeal
