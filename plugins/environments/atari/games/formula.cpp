#include <environments/atari/games/formula.hpp>

#include <weft/error.hpp>

#include <cstdlib>
#include <string>
#include <utility>

namespace weft::atari {
namespace {

using Operator = Formula::Operator;

struct Symbol {
  std::string_view text;
  Operator op;
  int number;  // An infix operator's precedence, or a function's number of arguments.
};

constexpr int tightest = 8;

// A symbol comes before any other that it starts with.
constexpr std::array<Symbol, 12> infix_operators{{{"or", Operator::either, 1},
                                                  {"and", Operator::both, 2},
                                                  {"==", Operator::equal, 3},
                                                  {"!=", Operator::unequal, 3},
                                                  {">=", Operator::at_least, 3},
                                                  {">>", Operator::shift_right, 5},
                                                  {">", Operator::greater, 3},
                                                  {"<", Operator::less, 3},
                                                  {"&", Operator::bit_and, 4},
                                                  {"+", Operator::add, 6},
                                                  {"-", Operator::subtract, 6},
                                                  {"*", Operator::multiply, 7}}};

constexpr std::array<Symbol, 15> functions{{{"lo(", Operator::low, 1},
                                            {"hi(", Operator::high, 1},
                                            {"ones(", Operator::ones, 1},
                                            {"signed(", Operator::as_signed, 1},
                                            {"abs(", Operator::absolute, 1},
                                            {"z(", Operator::blank_10, 1},
                                            {"gl(", Operator::glyph, 1},
                                            {"gr(", Operator::strict_glyph, 1},
                                            {"seen(", Operator::seen, 1},
                                            {"min(", Operator::min, 2},
                                            {"max(", Operator::max, 2},
                                            {"if(", Operator::choose, 3},
                                            {"over", Operator::over, 0},
                                            {"d", Operator::score_change, 0},
                                            {"L", Operator::lives, 0}}};

/// By precedence climbing.
class FormulaParser {
 public:
  explicit FormulaParser(std::string_view text) : text_(text) {}

  Formula parse() {
    expression();
    require(place_ == text_.size());
    return formula_;
  }

 private:
  void expression(int least_precedence = 1) {
    operand();
    while (true) {
      const std::size_t before = place_;
      const Symbol* infix = take_one_of(infix_operators);
      if (infix == nullptr || infix->number < least_precedence) {
        place_ = before;
        return;
      }
      expression(infix->number + 1);
      emit(infix->op, 2);
    }
  }

  void operand() {
    if (take("(")) {
      expression();
      require(take(")"));
    } else if (take("-")) {
      expression(tightest);
      emit(Operator::negate, 1);
    } else if (take("$")) {
      number(16);
      emit(Operator::byte, 1);
    } else if (take("old($")) {
      number(16);
      emit(Operator::old_byte, 1);
      require(take(")"));
    } else if (take("bcd(")) {
      digits(100);
    } else if (take("num(")) {
      digits(10);
    } else if (const Symbol* function = take_one_of(functions)) {
      for (int argument = 1; argument <= function->number; ++argument) {
        expression();
        require(take(argument < function->number ? "," : ")"));
      }
      emit(function->op, function->number);
    } else {
      number(0);
    }
  }

  /// The arguments of bcd() or num(), by Horner's rule.
  void digits(int base) {
    for (bool is_first = true; is_first || take(","); is_first = false) {
      if (!is_first) {
        emit(Operator::number, 0, base);
        emit(Operator::multiply, 2);
      }
      expression();
      if (base == 100) emit(Operator::decimal, 1);
      if (!is_first) emit(Operator::add, 2);
    }
    require(take(")"));
  }

  void number(int base) {
    const char* begin = text_.c_str() + place_;
    char* end = nullptr;
    emit(Operator::number, 0, static_cast<int>(std::strtol(begin, &end, base)));
    require(end > begin);
    place_ += end - begin;
  }

  void emit(Operator op, int operands, int value = 0) {
    depth_ += 1 - operands;
    require(formula_.length < Formula::most_terms && depth_ <= Formula::most_operands);
    formula_.terms.at(formula_.length++) = {op, value};
  }

  bool take(std::string_view word) {
    const std::size_t start = std::min(text_.find_first_not_of(' ', place_), text_.size());
    if (text_.compare(start, word.size(), word) != 0) return false;
    place_ = start + word.size();
    return true;
  }

  const Symbol* take_one_of(std::span<const Symbol> symbols) {
    for (const Symbol& symbol : symbols) {
      if (take(symbol.text)) return &symbol;
    }
    return nullptr;
  }

  void require(bool holds) const {
    if (!holds) throw Error(concat("the formula '", text_, "' is wrong at character ", place_));
  }

  std::string text_;
  std::size_t place_ = 0;
  int depth_ = 0;
  Formula formula_;
};

}  // namespace

Formula Formula::parse(std::string_view text) { return FormulaParser(text).parse(); }

}  // namespace weft::atari
