#pragma once

#include "changes/extra_items.hpp"
#include "changes/text_edits.hpp"

// How two values differ, apart from what they are.
//
// A signature says where a mismatch is, and what types it has. It cannot tell a total that is a cent off from one that
// is negative. A change can. It is read from one example, and takes from that no more than a person who has seen the
// example would agree to: the smallest family of differences that other stories will show too. Wording, grouping and
// acceptance all read it.
namespace ordeal {

class Change {
 public:
  enum class Kind {
    status,       // another status, failure, exit code or type of error
    added,        // a key
    removed,      // likewise
    items,        // a list is longer or shorter
    last_digit,   // a number is off by one in its last digit at most, as in rounding
    gap,          // a number is so much more or less
    ratio,        // or so many times as much; it takes two examples to see that
    letter_case,  // of a text
    edits,        // in a text
    retyped,      // a value of another type
    constant,     // this value for that one
    always,       // this value for any; it takes two examples too
    form,         // the values are new in each run, and only their form recurs
    envelope,     // new's value lies outside what old's noise allows, in this way
  };

  // `events` led to it; what their arguments put into a value is data. With `varies`, each run shows other values.
  explicit Change(const Mismatch& example, const Events& events = {}, bool varies = false);

  Kind kind() const { return kind_; }
  // Whether the change itself says what its cause is, so that it means the same in all circumstances.
  bool speaks_for_itself() const;

  // It looks at the values alone. A list outside `effects` may have changed `times` over, once for each thing.
  bool covers(const Mismatch& other, size_t times = 1) const;
  // Takes in a second example, if the two make a constant or a ratio.
  void widen_by(const Change& other);

  // Each goes on a sentence about a place, as in "total …".
  std::string describe() const;         // "is 67, where old has 66"
  std::string describe_length() const;  // "has one more item", for lists
  std::string describe_reach() const;   // "differs from old's by at most 1"

 private:
  void read_items(const ExtraItems& extra, const Events& events);
  bool covers_items(const Mismatch& other, size_t times) const;
  bool covers_number(const Mismatch& other) const;
  std::string describe_items() const;
  std::string describe_edits() const;

  Kind kind_ = Kind::constant;
  Mismatch example_;
  double amount_ = 0;  // new's less old's, of a number or a length; or the ratio
  TextEdits edits_;
  // With wildcards: what sorts of item are extra, by the names of their fields; and the form of each side's value.
  std::set<std::map<std::string, std::string>> sorts_;
  PerSide<std::string> forms_;
};

// It is in an object's own id, and each side has one there that has been seen before.
bool names_other_thing(const Mismatch& mismatch);
// Whether `id` names another thing, and `mismatch` is in the object that holds it. All else in there may then differ.
bool lies_in_other_thing(const Mismatch& mismatch, const Mismatch& id);

// New's less old's, if both are numbers, or text that is one.
std::optional<double> gap_of(const Mismatch& mismatch);
// One of those two.
double amount_in(const std::optional<Json>& value);

}  // namespace ordeal
