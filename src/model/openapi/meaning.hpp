#pragma once

#include "core/mismatch.hpp"

// Comparing two OpenAPI documents for what they promise a client.
namespace ordeal::openapi {

struct FoundDocument {
  Path at;  // from the probe's value
  Json value;
};
// The document that a probe's value is or holds, as JSON or as text.
std::optional<FoundDocument> find_document(const Json& probed);

// The documents, made equal wherever they mean the same. What still differs lies where it does in old's.
PerSide<Json> align_documents(const Json& old_document, const Json& new_document);

// "removed: POST /orders/{id}/ship", "added: …" and "changed: …", for mismatches between aligned documents.
// Empty if old's interface is not a document.
std::vector<std::string> describe_changes(const Json& old_probed, const std::vector<Mismatch>& mismatches);

}  // namespace ordeal::openapi
