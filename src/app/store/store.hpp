#pragma once

#include "search/knowledge.hpp"
#include "store/files.hpp"
#include "triage/archive.hpp"

namespace ordeal {

// The output folder of `fuzz`. One run at a time holds it, and every file in it is written atomically.
class Store : public Archive {
 public:
  // Throws BadInput if it cannot be written or another run has it.
  Store(fs::path folder, const Plan& plan);

  std::string save(Shelf shelf, const std::string& id, const Story& story, const Attachments& attachments) override;
  void remove(Shelf shelf, const std::string& id) override;
  std::vector<Entry> load(Shelf shelf) const override;
  void save_result(const Result& result) override;

  void save_envelopes(const Json& rules) const;
  // Throws BadInput.
  Rules load_envelopes() const;

  void save_corpus(const Knowledge& knowledge) const;
  // Entries that no longer fit the plan are left out.
  void load_corpus(Knowledge& knowledge) const;

 private:
  fs::path place(Shelf shelf) const;

  fs::path folder_;
  const Plan& plan_;
  Descriptor lock_;
  std::map<std::string, std::string> earlier_groups_;
};

// By the id of each finding that the folder's result lists, fixed ones too. Empty if there is no result to be read.
std::map<std::string, std::string> read_groups(const fs::path& folder);

}  // namespace ordeal
