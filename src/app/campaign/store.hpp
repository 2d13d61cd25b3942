#pragma once

#include "campaign/files.hpp"
#include "core/result.hpp"
#include "search/knowledge.hpp"

namespace ordeal {

// The output folder of `fuzz`. One run at a time holds it, and every file in it is written atomically.
class Store {
 public:
  enum class Shelf { findings, unconfirmed, pending };

  // Throws BadInput if it cannot be written or another run has it.
  Store(fs::path folder, const Plan& plan);

  // Gives the path of the story file.
  std::string save(Shelf shelf, const std::string& id, const Story& story, const Story* original = nullptr,
                   const PerSide<std::string>* logs = nullptr) const;
  void remove(Shelf shelf, const std::string& id) const;
  void save_result(const Result& result) const;

  struct Shelved {
    std::string id;
    std::string file;
    std::optional<Story> story;
    std::string problem;  // why there is no story
    size_t original_length = 0;
  };
  std::vector<Shelved> load(Shelf shelf) const;

  void save_corpus(const Knowledge& knowledge) const;
  // Entries that no longer fit the plan are left out.
  void load_corpus(Knowledge& knowledge) const;

 private:
  fs::path place(Shelf shelf) const;

  fs::path folder_;
  const Plan& plan_;
  Descriptor lock_;
};

}  // namespace ordeal
