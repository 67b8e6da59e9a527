#include "channel.hpp"

namespace weft::gym {
namespace {

class HostChannel final : public Channel {
 public:
  HostChannel(const weft_python& python, void* server)
      : python_(python), server_(server, python.close) {}

  void read(void* to, Index bytes) override {
    if (bytes > std::ssize(unread_)) throw Error("its answer is cut short");
    unread_.remove_prefix(unread_.copy(static_cast<char*>(to), bytes));
  }

 private:
  void send(const std::string& message) override {
    const char* answer = nullptr;
    Index bytes = 0;
    unread_ = {};
    abi::call(python_.ask, server_.get(), message.data(), std::ssize(message), &answer, &bytes);
    unread_ = {answer, static_cast<std::size_t>(bytes)};
  }

  const weft_python& python_;
  std::shared_ptr<void> server_;
  std::string_view unread_;
};

}  // namespace

std::string Channel::read_text() {
  Index length = 0;
  read(&length, sizeof length);
  std::string text(length, '\0');
  read(text.data(), length);
  return text;
}

void Channel::await_answer() {
  char status = 0;
  read(&status, 1);
  if (status == WEFT_BAD_INPUT) throw InputError(read_text());
  if (status != WEFT_OK) throw Error(read_text());
}

std::unique_ptr<Channel> open_in_host(const weft_python& python, const std::string& id) {
  void* server = nullptr;
  abi::call(python.open, id.c_str(), &server);
  return server != nullptr ? std::make_unique<HostChannel>(python, server) : nullptr;
}

}  // namespace weft::gym
