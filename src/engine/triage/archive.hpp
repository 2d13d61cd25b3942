#pragma once

#include "core/result.hpp"

namespace ordeal {

// Where triage keeps stories for people and for later runs. This one keeps nothing.
class Archive {
 public:
  enum class Shelf { findings, unconfirmed, pending };

  struct Entry {
    std::string id;
    std::string file;
    std::optional<Story> story;
    std::string problem;  // why there is no story
    size_t original_length = 0;
    std::string group;  // that the last run put it in
  };

  // What is kept beside a story.
  struct Attachments {
    const Story* original = nullptr;
    const PerSide<std::string>* logs = nullptr;
  };

  virtual ~Archive() = default;

  // Gives the path of the story file.
  virtual std::string save(Shelf /*shelf*/, const std::string& /*id*/, const Story& /*story*/,
                           const Attachments& /*attachments*/) {
    return {};
  }
  virtual void remove(Shelf /*shelf*/, const std::string& /*id*/) {}
  virtual std::vector<Entry> load(Shelf /*shelf*/) const { return {}; }
  virtual void save_result(const Result& /*result*/) {}
};

}  // namespace ordeal
