#include <executors/cpu/lending.hpp>

#include <utility>

namespace weft {
namespace {

class TeamResources final : public Resources {
 public:
  explicit TeamResources(LentTeam lent)
      : team_(std::move(lent.team)),
        table_{team_.get(), team_->size(), static_cast<std::int32_t>(lent.simd), run} {}

  [[nodiscard]] const void* extension(std::string_view name) const override {
    return name == WEFT_EXTENSION_TEAM ? &table_ : nullptr;
  }

 private:
  static weft_status run(void* self, Index count, void (*task)(void*, Index), void* data,
                         weft_error* error) {
    return abi::guard(error, [&] {
      static_cast<Team*>(self)->run(count, [task, data](Index i) { task(data, i); });
    });
  }

  std::shared_ptr<Team> team_;
  weft_team table_;
};

class BorrowedTeam final : public Team {
 public:
  explicit BorrowedTeam(const weft_team& table) : table_(table) {}

  [[nodiscard]] int size() const override { return table_.threads; }

  void run(Index count, const std::function<void(Index)>& task) override {
    using Task = std::function<void(Index)>;
    const auto call_task = [](void* data, Index i) { (*static_cast<const Task*>(data))(i); };
    abi::call(table_.run, table_.self, count, +call_task, const_cast<Task*>(&task));
  }

 private:
  const weft_team& table_;
};

}  // namespace

void lend_team(Plugin& plugin, const std::function<LentTeam(Context&)>& make_team) {
  plugin.lends_to = "cpu";
  plugin.lend = [make_team](Context& context) {
    return std::make_unique<TeamResources>(make_team(context));
  };
}

LentTeam borrow_team(const Context& context) {
  const auto* table = context.extension<weft_team>(WEFT_EXTENSION_TEAM);
  if (table == nullptr) throw Error("the backend lends no team of threads");
  return {std::make_shared<BorrowedTeam>(*table), static_cast<Simd>(table->simd)};
}

}  // namespace weft
