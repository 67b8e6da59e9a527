// Declares options and ports once, bound to the members of a struct:
//
//   struct Arguments {
//     Tensor input, output;
//     double gain = 1;
//
//     static void describe(Schema<Arguments>& schema) {
//       schema.input("input", &Arguments::input, PortKind::image, "the picture").flag('i');
//       schema.output("output", &Arguments::output, PortKind::image, "the result").flag('o');
//       schema.option("gain", &Arguments::gain, "what to multiply by").range(0, 100);
//     }
//   };
//
// A member's initial value is the option's default. It may be a bool, a number, a string, an enum
// (give its choices in the order of its values), a struct with a describe() of its own, which is a
// table, or a std::array, std::vector or std::optional of these. A port is a Tensor, or a Data if
// it has named arrays or attributes.
#pragma once

#include <weft/description.hpp>
#include <weft/operation.hpp>
#include <weft/sdk/laws.hpp>

#include <algorithm>
#include <array>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace weft {

template <class Struct>
class Schema;

namespace detail {

template <class T>
concept Table = requires(Schema<T>& schema) { T::describe(schema); };

template <class T>
concept Optional = std::is_same_v<T, std::optional<typename T::value_type>>;

template <class T>
concept Vector = std::is_same_v<T, std::vector<typename T::value_type>>;

template <class T>
// NOLINTNEXTLINE(modernize-type-traits): tuple_size_v would be a hard error for other types.
concept Array = std::is_same_v<T, std::array<typename T::value_type, std::tuple_size<T>::value>>;

/// Fills in what the member's type says about the option.
template <class T>
void declare(OptionInfo& option) {
  if constexpr (Optional<T> || Vector<T> || Array<T>) {
    declare<typename T::value_type>(option);
    if constexpr (Vector<T>) option.length = WEFT_ANY_LENGTH;
    if constexpr (Array<T>) option.length = std::tuple_size_v<T>;
  } else if constexpr (Table<T>) {
    Schema<T>().declare_table(option);
  } else if constexpr (std::is_same_v<T, bool>) {
    option.type = ValueType::boolean;
  } else if constexpr (std::is_arithmetic_v<T>) {
    option.type = std::is_integral_v<T> ? ValueType::integer : ValueType::real;
    if constexpr (std::is_unsigned_v<T> || sizeof(T) < 8) {
      option.minimum = std::numeric_limits<T>::lowest();
      option.maximum = static_cast<double>(std::numeric_limits<T>::max());
    }
  } else {
    static_assert(std::is_enum_v<T> || std::is_same_v<T, std::string>);
    option.type = ValueType::text;
  }
}

template <class T>
Value to_value(const T& member, const OptionInfo& option) {
  if constexpr (Optional<T>) {
    return member ? to_value(*member, option) : Value();
  } else if constexpr (Vector<T> || Array<T>) {
    Value::List items;
    for (const auto& item : member) items.push_back(to_value(item, option));
    return items;
  } else if constexpr (Table<T>) {
    return Schema<T>().read(member);
  } else if constexpr (std::is_enum_v<T>) {
    return option.choices.at(static_cast<std::size_t>(member));
  } else {
    return member;
  }
}

/// `value` has been checked against `option` by the host.
template <class T>
T from_value(const Value& value, const OptionInfo& option) {
  T member{};
  if constexpr (Optional<T>) {
    if (value.type() != ValueType::none) member = from_value<typename T::value_type>(value, option);
  } else if constexpr (Vector<T> || Array<T>) {
    const auto& items = value.get<Value::List>();
    if constexpr (Vector<T>) member.resize(items.size());
    for (std::size_t i = 0; i < items.size(); ++i) {
      member[i] = from_value<typename T::value_type>(items[i], option);
    }
  } else if constexpr (Table<T>) {
    Schema<T>().write(value.get<Options>(), member);
  } else if constexpr (std::is_enum_v<T>) {
    const auto& words = option.choices;
    member = static_cast<T>(std::find(words.begin(), words.end(), value.get<std::string>()) -
                            words.begin());
  } else if constexpr (std::is_same_v<T, bool> || std::is_same_v<T, std::string>) {
    member = value.get<T>();
  } else {
    member = static_cast<T>(
        value.get<std::conditional_t<std::is_integral_v<T>, std::int64_t, double>>());
  }
  return member;
}

}  // namespace detail

/// Sets further properties of the option that was just declared.
class OptionDetails {
 public:
  explicit OptionDetails(OptionInfo& option) : option_(option) {}

  OptionDetails& flag(char letter) {
    option_.flag = letter;
    return *this;
  }
  OptionDetails& range(double minimum, double maximum = std::numeric_limits<double>::infinity()) {
    option_.minimum = std::max(option_.minimum, minimum);
    option_.maximum = std::min(option_.maximum, maximum);
    return *this;
  }
  OptionDetails& choices(std::vector<std::string> words) {
    option_.choices = std::move(words);
    return *this;
  }
  /// Words for a shell to complete, where any text is allowed. The word @PORT stands for the name
  /// of every operation that has that port.
  OptionDetails& suggest(std::vector<std::string> words) {
    option_.suggestions = std::move(words);
    return *this;
  }
  OptionDetails& required() {
    option_.required = true;
    return *this;
  }
  /// For text that names a file, at any depth in tables. A host reads it into that input, which is
  /// of PortKind::meshes, as the array whose name is the text.
  OptionDetails& read_into(std::string port) {
    option_.read_into = std::move(port);
    return *this;
  }
  /// For an option that has no bearing on the work so far, such as the number of frames. A host
  /// refuses a checkpoint that was made with another value of any option that is not marked so.
  OptionDetails& free_to_change() {
    option_.change = Change::free;
    return *this;
  }
  /// For an option whose new value can hold from the checkpoint on, such as a learning rate. The
  /// result then mixes both values, so a batch or a sweep starts again instead.
  OptionDetails& may_change_midway() {
    option_.change = Change::midway;
    return *this;
  }

 private:
  OptionInfo& option_;
};

/// Sets further properties of the port that was just declared.
class PortDetails {
 public:
  explicit PortDetails(PortInfo& port) : port_(port) {}

  PortDetails& flag(char letter) {
    port_.flag = letter;
    return *this;
  }
  /// For an input that may be left unbound.
  PortDetails& optional() {
    port_.role = PortRole::optional_input;
    return *this;
  }
  /// Of an earlier port and its forms, a host uses the one whose kind suits the user's file.
  PortDetails& form_of(std::string port) {
    port_.form_of = std::move(port);
    return *this;
  }
  /// For an output that has a new value at each frame.
  PortDetails& series(Series when) {
    port_.series = when;
    return *this;
  }
  /// For a port whose tensors may also lie on the device that the operation runs on. Otherwise the
  /// host allows only host memory.
  PortDetails& also_on_device() {
    port_.devices = any_device;
    return *this;
  }

 private:
  PortInfo& port_;
};

/// The part of a Schema that does not depend on its struct, and so is compiled only once.
class SchemaBase {
 public:
  SchemaBase();
  SchemaBase(const SchemaBase&) = delete;
  SchemaBase& operator=(const SchemaBase&) = delete;
  virtual ~SchemaBase();

  [[nodiscard]] const std::vector<OptionInfo>& options() const { return options_; }
  [[nodiscard]] const std::vector<PortInfo>& ports() const { return ports_; }

  /// Lets every option so far change midway, unless it is free to change. The operation must then
  /// itself refuse a checkpoint that does not suit its options.
  void all_may_change_midway();

  // In these four, the pointer is to the schema's struct.
  [[nodiscard]] Options read_from(const void* from) const;
  void write_to(const Options& resolved, void* to) const;
  void write_ports_to(const weft_data* ports, void* to) const;
  void connect(void* arguments, Operation& operation) const;

  /// Makes `option` a table whose fields are this schema's options.
  void declare_table(OptionInfo& option) const;

  Laws laws;  ///< Tolerances and exemptions for `weft check`.

 protected:
  /// Reads and writes the member behind one option.
  struct OptionBinding {
    virtual ~OptionBinding() = default;
    [[nodiscard]] virtual Value read(const void* from, const OptionInfo& option) const = 0;
    virtual void write(const Value& value, const OptionInfo& option, void* to) const = 0;
  };

  /// Connects the member behind one port.
  struct PortBinding {
    virtual ~PortBinding() = default;
    virtual void connect(const std::string& name, void* arguments, Operation& operation) const = 0;
    virtual void write(const Data& data, void* to) const = 0;
  };

  OptionInfo& add_option(std::string_view name, std::string_view help,
                         std::unique_ptr<OptionBinding> binding);
  PortDetails add_port(std::string_view name, std::string_view help, PortKind kind, PortRole role,
                       std::unique_ptr<PortBinding> binding);
  void take_defaults_from(const void* initial);

 private:
  std::vector<OptionInfo> options_;
  std::vector<PortInfo> ports_;
  std::vector<std::unique_ptr<OptionBinding>> option_bindings_;
  std::vector<std::unique_ptr<PortBinding>> port_bindings_;
};

template <class Struct>
class Schema final : public SchemaBase {
 public:
  Schema() {
    Struct::describe(*this);
    const Struct initial{};
    take_defaults_from(&initial);
  }

  // In these four, `Owner` is the struct, or a base of it.
  template <class T, class Owner>
  OptionDetails option(std::string_view name, T Owner::* member, std::string_view help) {
    OptionInfo& option =
        add_option(name, help, std::unique_ptr<OptionBinding>(new OptionMember<T, Owner>(member)));
    detail::declare<T>(option);
    return OptionDetails(option);
  }

  template <class Slot, class Owner>
  PortDetails input(std::string_view name, Slot Owner::* member, PortKind kind,
                    std::string_view help) {
    return add_port(name, help, kind, PortRole::input, bind<Slot>(member));
  }

  template <class Slot, class Owner>
  PortDetails output(std::string_view name, Slot Owner::* member, PortKind kind,
                     std::string_view help) {
    return add_port(name, help, kind, PortRole::output, bind<Slot>(member));
  }

  /// The two ports that give an operation --resume. publish() sets `state` when it is wanted, and
  /// start() goes on from `resume_from` if that holds arrays.
  template <class Owner>
  void checkpoint(Data Owner::* state, Data Owner::* resume_from) {
    output("checkpoint", state, PortKind::checkpoint, "the state");
    input("resume-from", resume_from, PortKind::checkpoint, "a state to go on from").optional();
  }

  [[nodiscard]] Options read(const Struct& from) const { return read_from(&from); }
  void write(const Options& resolved, Struct& to) const { write_to(resolved, &to); }

 private:
  template <class T, class Owner>
  struct OptionMember final : OptionBinding {
    explicit OptionMember(T Owner::* pointer) : member(pointer) {}

    [[nodiscard]] Value read(const void* from, const OptionInfo& option) const override {
      return detail::to_value(static_cast<const Struct*>(from)->*member, option);
    }
    void write(const Value& value, const OptionInfo& option, void* to) const override {
      static_cast<Struct*>(to)->*member = detail::from_value<T>(value, option);
    }

    T Owner::* member;
  };

  template <class Slot>
  struct PortMember final : PortBinding {
    explicit PortMember(Slot Struct::* pointer) : member(pointer) {}

    void connect(const std::string& name, void* arguments, Operation& operation) const override {
      operation.connect(name, static_cast<Struct*>(arguments)->*member);
    }
    void write(const Data& data, void* to) const override {
      if constexpr (std::is_base_of_v<Tensor, Slot>) {
        static_cast<Tensor&>(static_cast<Struct*>(to)->*member) = data.tensor;
      } else {
        static_cast<Data&>(static_cast<Struct*>(to)->*member) = data;
      }
    }

    Slot Struct::* member;
  };

  template <class Slot>
  static std::unique_ptr<PortBinding> bind(Slot Struct::* member) {
    return std::unique_ptr<PortBinding>(new PortMember<Slot>(member));
  }
};

}  // namespace weft
