#pragma once

#include "openapi/source.hpp"

namespace ordeal::openapi {

// The parts of a plan that a document gives. None of them holds the host of a server.
struct Import {
  struct Operation {
    std::string name;
    Json plan;
    std::string summary;
    std::vector<std::string> omissions;  // optional parts that it does without, each with the reason
  };
  struct Skipped {
    std::string name;
    std::string route;
    std::string reason;
  };

  std::vector<Operation> operations;
  std::vector<Skipped> skipped;
  Json types = Json::object();
  Json headers = Json::object();                   // for every request
  Json state = Json::object();                     // probes
  std::vector<std::string> spare_probes;           // the names of those among them that are only suggested
  Json interface;                                  // a probe, if the document lists its own address
  std::string base_path;                           // template text, which paths read as the var `base_path`
  std::map<std::string, std::string> credentials;  // var → what it must hold
};

// Throws BadInput only if `file` is no OpenAPI document at all.
Import import_document(const std::string& file, const FileReader& read);

}  // namespace ordeal::openapi
