#include <environments/atari/saved_state.hpp>

#include <environments/atari/screen/palette.hpp>

#include <algorithm>
#include <cstring>

namespace weft::atari {
namespace {

constexpr const char* state_format = "weft-atari-state";
constexpr Index state_version = 1;

/// Calls visit(member, values) for each number of a state, with the values that it may have. Their
/// order is that of a row of the array `consoles`, and must not change within a version.
template <class Visit>
void for_each_number(State& state, const Rom& rom, const Visit& visit) {
  constexpr Interval flag{0, 2}, byte{0, 256}, time{0, 1 << 30}, count{-(1 << 29), 1 << 29},
      wide{-(Index{1} << 46), Index{1} << 46};
  const auto each = [&](Interval values, auto&... members) { (visit(members, values), ...); };
  const auto all = [&](Interval values, auto& array) {
    for (auto& member : array) visit(member, values);
  };

  Console& console = state.console;
  Registers& registers = console.registers;
  all(byte, console.ram);
  each(byte, registers.a, registers.x, registers.y, registers.sp);
  each({0, 512}, registers.result);
  each(flag, registers.carry, registers.overflow, registers.decimal, registers.interrupt_mask);
  each({0, 1 << 16}, console.pc, console.tia.collisions.latches);
  each({0, 1 << 26}, console.cycle);
  each({0, Index{Console::no_vsync} + 1}, console.vsync_ends_from, console.tia.beam_time);
  each(flag, console.has_frame_ended);
  each({0, 4}, console.fault);

  all({0, rom.size / Rom::slice_size}, console.cartridge.slices);
  all(byte, console.cartridge.ram);

  Riot& riot = console.riot;
  each(wide, riot.loaded_at, riot.late);
  each({0, 11}, riot.shift);
  each(byte, riot.count, riot.swcha, riot.swacnt, riot.swchb);

  Controls& controls = console.controls;
  each(wide, controls.charging_since);
  each({0, Controls::most_resistance + 1}, controls.resistance, controls.other_resistance);
  each(flag, controls.is_grounded, controls.is_firing);
  each({0, 4}, controls.controller);

  Tia& tia = console.tia;
  for (int i = 0; i < movable_objects; ++i) {
    ObjectRegisters& object = tia.objects[i];
    each(i <= player_1 ? byte : flag, object.graphics, object.delayed_graphics);
    each({0, 4}, object.size);
    each(flag, object.is_delayed, object.is_reflected, object.is_locked);
    each({0, screen_columns}, tia.now.positions[i]);
    each({0, 16}, tia.now.layouts[i], tia.motions[i]);
  }
  all({0, palette_size}, tia.now.colours);
  all(byte, tia.playfield_registers);
  each(byte, tia.now.ctrlpf);
  each(flag, tia.now.is_blank, tia.now.has_hmove_blank, tia.is_reflected, tia.allows_hmove_blank);
  each(count, tia.hmove_at);
  each(time, tia.due);
  each({0, screen_rows}, tia.row);
  each({0, screen_columns + 1}, tia.column);

  all(byte, state.tally.old_ram);
  each(count, state.tally.score, state.tally.lives);
  each(flag, state.tally.is_over, state.tally.has_seen, state.shown);
  each(byte, state.held.keys);
  each(count, state.held.turn);
  each(time, state.episode_frames, state.played_frames, state.unfinished_frames);
  each(wide, state.total_frames);
  each({0, 3}, state.next);
}

std::vector<std::int64_t> numbers_of(State state, const Rom& rom) {
  std::vector<std::int64_t> numbers;
  for_each_number(state, rom, [&](auto member, Interval /*values*/) {
    numbers.push_back(static_cast<std::int64_t>(member));
  });
  return numbers;
}

[[noreturn]] void refuse_state(const std::string& cause) {
  throw InputError("the saved state cannot be used: " + cause);
}

State state_from(const std::int64_t* numbers, const Rom& rom) {
  State state;
  for_each_number(state, rom, [&]<class T>(T& member, Interval values) {
    if (!values.contains(*numbers)) refuse_state("its 'consoles' are damaged");
    member = static_cast<T>(*numbers++);
  });
  state.console.tia.derive();
  return state;
}

/// The arrays that are saved as they lie in the executor's memory.
std::vector<std::pair<std::string, Tensor>> plain_arrays(const Consoles& all,
                                                         const Spaces& spaces) {
  const Index count = all.batch.count;
  static_assert(sizeof(Generators) == sizeof(std::uint32_t) * 3 * (MersenneTwister::size + 1));
  std::vector<std::pair<std::string, Tensor>> arrays{
      {"observations", spaces.observations(all.batch.observations, count)},
      {"generators",
       {all.generators, dtype_of<std::uint32_t>(), {count, 3, MersenneTwister::size + 1}}}};
  if (all.pictures != nullptr)
    arrays.emplace_back("pictures", Tensor(all.pictures, {count, Screen::picture_count, screen_rows,
                                                          screen_columns}));
  if (all.pooled != nullptr)
    arrays.emplace_back("pooled", Tensor(all.pooled, {count, all.protocol.channels(), screen_rows,
                                                      screen_columns}));
  return arrays;
}

/// A dense copy of a saved array, with a row for each of the model's.
std::vector<std::byte> rows_like(const Tensor& model, const Data& saved, const std::string& name) {
  const Tensor array = saved.array(name);
  std::vector<Index> shape = model.shape();
  shape[0] = saved.array("consoles").shape(0);
  if (!array)
    refuse_state(concat("it has no '", name, "'; give the observation that it was saved with"));
  if (!array.holds(model.dtype()) || array.shape() != shape) {
    refuse_state(concat("its '", name, "' are ", name_of(array.dtype()), ' ',
                        join(array.shape(), "x"), ", and these options need ",
                        name_of(model.dtype()), ' ', join(shape, "x")));
  }
  std::vector<std::byte> rows(model.shape(0) * model.row_bytes());
  for (Index row = 0; row < model.shape(0); row += shape[0])
    pack(array, &rows[row * model.row_bytes()]);
  return rows;
}

void check_attributes(const Data& saved, const std::string& checksum) {
  const auto* format = find_item<std::string>(saved.attributes, "format");
  const auto* version = find_item<Index>(saved.attributes, "version");
  const auto* rom = find_item<std::string>(saved.attributes, "rom-checksum");
  if (format == nullptr || *format != state_format || version == nullptr ||
      !saved.array("consoles"))
    refuse_state("it was not written by `weft atari --state`");
  if (*version != state_version) refuse_state("its format is that of a later Weft; use that one");
  if (rom == nullptr || *rom != checksum) refuse_state("it is the state of another game");
}

}  // namespace

SavedState save_state(Memory& memory, const Consoles& all, const Spaces& spaces,
                      const std::string& checksum) {
  SavedState saved;
  saved.data.attributes = {
      {"format", state_format}, {"version", state_version}, {"rom-checksum", checksum}};
  const Index count = all.batch.count;
  std::vector<std::byte>& rows = saved.storage.emplace_back();
  for (const State& state : memory.get(all.states, count)) {
    const std::vector<std::int64_t> numbers = numbers_of(state, all.rom);
    const auto bytes = std::as_bytes(std::span(numbers));
    rows.insert(rows.end(), bytes.begin(), bytes.end());
  }
  saved.data.arrays.emplace_back("consoles", Tensor(rows.data(), dtype_of<std::int64_t>(),
                                                    {count, std::ssize(rows) / count / 8}));
  for (const auto& [name, array] : plain_arrays(all, spaces)) {
    saved.storage.push_back(memory.get(array.bytes(), count * array.row_bytes()));
    saved.data.arrays.emplace_back(name, array.moved_to(saved.storage.back().data()));
  }
  return saved;
}

void restore_state(Memory& memory, const Consoles& all, const Spaces& spaces,
                   const std::string& checksum, const Data& saved,
                   std::span<const std::uint32_t> seeds) {
  check_attributes(saved, checksum);
  const Index count = all.batch.count, saved_count = saved.array("consoles").shape(0);
  if (saved_count != count && saved_count != 1)
    refuse_state(concat("it has ", saved_count, " consoles; give --environments ", saved_count));
  const Index width = std::ssize(numbers_of({}, all.rom));
  const std::vector<std::byte> numbers =
      rows_like({nullptr, dtype_of<std::int64_t>(), {count, width}}, saved, "consoles");
  std::vector<State> states(count);
  for (Index i = 0; i < count; ++i)
    states[i] =
        state_from(reinterpret_cast<const std::int64_t*>(numbers.data()) + i * width, all.rom);

  std::vector<std::pair<std::byte*, std::vector<std::byte>>> uploads;
  for (const auto& [name, array] : plain_arrays(all, spaces)) {
    // Without pixels to observe, the pictures only serve the output `picture`.
    if (name == "pictures" && !spaces.has_pixels && !saved.array(name)) continue;
    std::vector<std::byte> rows = rows_like(array, saved, name);
    if (name == "pictures" && std::ranges::max(rows) >= std::byte{palette_size})
      refuse_state("its 'pictures' are damaged");
    for (Index i = 0; i < count && name == "generators"; ++i) {
      Generators& own = reinterpret_cast<Generators*>(rows.data())[i];
      if (std::max({own.power_on.place, own.sticky.place, own.start.place}) >=
          MersenneTwister::size)
        refuse_state("its 'generators' are damaged");
      if (saved_count < count) own.seed(seeds[i]);
    }
    uploads.emplace_back(array.bytes(), std::move(rows));
  }
  memory.upload(all.states, states.data(), count * Index{sizeof(State)});
  for (const auto& [to, rows] : uploads) memory.upload(to, rows.data(), std::ssize(rows));
}

}  // namespace weft::atari
