// Tests the forward model against Croupier's own rules:
//   cmake --build build --target conformance && croupier vectors | build/conformance

#include <cmath>
#include <iostream>
#include <iterator>
#include <optional>
#include <sstream>

#include "croupier/state.h"

using namespace croupier;
using Numbers = std::vector<std::int64_t>;

template <typename T = int>
T Next(std::istream& line) {
  T value{};
  line >> value;
  return value;
}

template <typename T = int>
std::vector<T> Take(std::istream& line, int count) {
  std::vector<T> values(count);
  for (T& value : values) line >> value;
  return values;
}

Numbers Cards(std::istream& line) { return Take<std::int64_t>(line, Next(line)); }

Roll ReadRoll(std::istream& line) {
  Roll roll{};
  for (int& shown : roll) line >> shown;
  return roll;
}

Turn ReadTurn(std::istream& line, const Rules& rules) {
  Turn turn{rules, Next(line), Next(line)};
  turn.held = Take(line, rules.seats);
  turn.neutral_held = Take(line, rules.seats);
  turn.money = Take<std::int64_t>(line, rules.seats);
  turn.cards_won = Take(line, rules.seats);
  for (auto& dice : turn.board) dice = Take(line, rules.seats + rules.neutral_dice);
  for (auto& cards : turn.prizes) cards = Cards(line);
  turn.roll = ReadRoll(line);
  turn.neutral_roll = ReadRoll(line);
  turn.unseen = Cards(line);
  turn.returned = Cards(line);
  return turn;
}

Numbers Position(const Rules& rules, const State& state) {
  Numbers all{state.seat, state.round};
  const auto add = [&](const auto& values, int count) {
    all.insert(all.end(), values.begin(), values.begin() + count);
  };
  add(state.held, rules.seats);
  add(state.neutral_held, rules.seats);
  add(state.money, rules.seats);
  add(state.cards_won, rules.seats);
  for (const auto& dice : state.board) add(dice, rules.seats + rules.neutral_dice);
  for (const auto& cards : state.prizes) {
    all.push_back(std::ranges::find(cards, 0) - cards.begin());
    add(cards, all.back());
  }
  return all;
}

int main() {
  std::ios::sync_with_stdio(false);
  Rules rules;
  std::optional<State> state;
  int games = 0, number = 0;
  std::istringstream line;
  for (std::string text; std::getline(std::cin, text); line.clear()) {
    ++number;
    line.str(text);
    const auto word = Next<std::string>(line);
    Numbers found;  // It must equal what is left of the line.
    if (word == "throws") {
      const int dice = Next(line);
      for (const auto& [roll, chance] : Throws(dice)) {
        found.insert(found.end(), roll.begin(), roll.end());
        found.push_back(std::llround(chance * std::pow(6, dice)));
      }
    } else if (word == "rules") {
      line >> rules.name >> rules.seats >> rules.rounds;
      line >> rules.pass_leftovers >> rules.neutral_dice;
      ++games;
    } else if (word == "turn") {
      state.emplace(ReadTurn(line, rules));
    } else if (word == "legal") {
      for (Move move : state->Legal())
        found.insert(found.end(), {move.face, move.count, move.stop});
    } else if (word == "illegal") {
      try {
        state->Apply({Next(line), Next(line), Next<bool>(line)});
        std::cerr << "line " << number << ": an illegal move was made\n";
        return 1;
      } catch (const std::invalid_argument&) {
      }
    } else if (word == "move") {
      State other = *state;
      state->Apply({Next(line), Next(line), Next<bool>(line)});
      other.Apply(other.Legal()[0]);  // What a copy does must not show.
    } else if (word == "due") {
      found = {state->seat, state->ToThrow().first, state->ToThrow().second};
    } else if (word == "throw") {
      const Roll own = ReadRoll(line);
      state->Throw(own, ReadRoll(line));
    } else if (word == "state") {
      found = Position(rules, *state);
    } else if (word == "winners") {
      for (int seat : state->Winners()) found.push_back(seat);
    } else if (word == "end") {
      found = {games};
    }
    if (found != Numbers(std::istream_iterator<std::int64_t>(line), {})) {
      std::cerr << "line " << number << ": expected " << text << ", found";
      for (std::int64_t value : found) std::cerr << ' ' << value;
      std::cerr << '\n';
      return 1;
    }
    if (word == "end") {
      std::cout << games << " games agree\n";
      return 0;
    }
  }
  std::cerr << "the vectors stop before their last line\n";
  return 1;
}
