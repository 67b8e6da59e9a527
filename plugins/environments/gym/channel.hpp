// The requests to a server of Gymnasium environments, and its answers. server/ has the server.
#pragma once

#include <weft/extensions/python.h>
#include <weft/tensor.hpp>

#include <memory>
#include <string>
#include <string_view>

namespace weft::gym {

class Channel {
 public:
  Channel() = default;
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;
  virtual ~Channel() = default;

  void request(char letter, std::string_view data = {}) { send(letter + std::string(data)); }

  /// Reads the weft_status that begins an answer. If that is a failure, throws the server's
  /// message.
  void await_answer();

  virtual void read(void* to, Index bytes) = 0;

  /// Reads a length of eight bytes, and then a text of that length.
  std::string read_text();

 private:
  virtual void send(const std::string& message) = 0;
};

/// A channel to the host's own interpreter, if that knows the environment. Otherwise null.
std::unique_ptr<Channel> open_in_host(const weft_python& python, const std::string& id);

}  // namespace weft::gym
