#pragma once

#include <memory>
#include <string>

struct ssl_st;

namespace ordeal {

// TLS on a socket that does not block. It never waits: it says what for.
class TlsSession {
 public:
  // A client checks no certificate, since it only ever talks to a side, whose certificate is made for the test.
  enum class End { client, server };
  enum class Want { nothing, to_read, to_write, failed };
  struct Progress {
    size_t bytes = 0;
    Want want = Want::nothing;
  };

  TlsSession(int socket, End end);

  Want shake_hands();
  Progress read(char* buffer, size_t size);
  Progress write(std::string_view bytes);
  void say_goodbye();

 private:
  Want want_after(int result);

  std::unique_ptr<ssl_st, void (*)(ssl_st*)> session_;
};

}  // namespace ordeal
