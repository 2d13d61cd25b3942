#pragma once

#include "replay/trace.hpp"

// What the reruns of one story have shown. These only count and compare; confirm.cpp decides.
namespace ordeal {

// Runs of the story on both sides.
class Attempts {
 public:
  // `suspect` is what was seen or recorded before, if anything.
  explicit Attempts(std::optional<Mismatch> suspect) : suspect_(std::move(suspect)) {}

  void add(Trace trace);
  size_t size() const { return traces_.size(); }
  const std::vector<Trace>& traces() const { return traces_; }

  // The suspect if it has shown at all, and among equals whatever has shown most often. Null if nothing has.
  const Mismatch* shown() const { return shown_ ? &*shown_ : nullptr; }
  // That, or else the suspect.
  const Mismatch* subject() const { return shown_ || !suspect_ ? shown() : &*suspect_; }

  // Every attempt differs in the same way, though what differs holds something that is new each time.
  bool varies() const;
  bool is_steady() const { return shown_ && count(*shown_) == size(); }
  // Whether that attempt shows this mismatch; with its values too, unless those vary.
  bool shows(const Trace& trace, const Mismatch& mismatch) const;
  size_t count(const Mismatch& mismatch) const { return count(mismatch, minds_values()); }
  // What the attempts showed that did not show `shown`, in words.
  std::map<std::string, size_t> others() const;

  // The first attempt that shows `shown`, or else the first of all. Nothing may be asked after this.
  Trace take_best();

 private:
  size_t count(const Mismatch& mismatch, bool with_values) const;

  bool minds_values() const { return !varies() && (!shown_ || shown_->outside.empty()); }

  std::optional<Mismatch> suspect_;
  std::vector<Trace> traces_;
  std::optional<Mismatch> shown_;
};

// Where old's observations differ from one run of the story to the next.
class OldVariation {
 public:
  OldVariation(const Plan& plan, std::shared_ptr<const Rules> rules) : plan_(plan), rules_(std::move(rules)) {}

  // Gives whether it differs from the runs before it.
  bool add(const Recording& recording);
  size_t runs() const { return runs_; }
  size_t size() const { return places_.size(); }

  // Whether old against old shows the difference that this is. For one that is not steady, it is enough that old
  // varies in another item of the same list.
  bool explains(const Mismatch& mismatch, bool is_steady = true) const;
  bool lies_inside(const Mismatch& mismatch) const;
  // The same at any step: chance need not strike twice at one.
  bool varies_like(const Mismatch& mismatch) const;

 private:
  const Plan& plan_;
  std::shared_ptr<const Rules> rules_;
  std::optional<Recording> longest_;
  std::vector<Mismatch> places_;
  size_t runs_ = 0;
};

}  // namespace ordeal
