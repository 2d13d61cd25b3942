#pragma once

#include "drivers/driver.hpp"

namespace ordeal {

struct AwsCredentials {
  std::string key;
  std::string secret;
  std::string region;
  std::string service;
  std::string token;  // of a session; mostly empty
};

// The headers that sign a request by AWS Signature Version 4.
HeaderList sign_for_aws(const OutgoingRequest& request, const AwsCredentials& credentials, WallTime now);

}  // namespace ordeal
