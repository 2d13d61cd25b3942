#pragma once

#include "databases/sqlite_reader.hpp"
#include "side/service.hpp"

namespace ordeal {

// Asks a service's probes. It remembers how far each `tail` has read.
class Prober {
 public:
  Reply ask(Service& service, const Probe& probe, const ProbeSource& source, const Json& last, bool again);

 private:
  struct TailPosition {
    size_t begin = 0;
    size_t end = 0;
  };

  std::map<const Probe*, TailPosition> tails_;
  std::map<const ProbeSource*, SqliteReader> sqlite_files_;
};

// Every key of a RESP server: its type, its value, and whether it expires.
Reply read_keyspace(Service& service);

}  // namespace ordeal
