// Random games on the C++ kit's model. benchmarks/models.py says what it takes and prints.

#include <iostream>

#include "croupier/state.h"

int main(int count, char** words) {
  const croupier::Rules rules{.name = words[1], .seats = std::stoi(words[3]), .rounds = 4};
  croupier::Turn turn{.rules = rules, .round = 1, .roll = {2, 2, 1, 1, 1, 1}};
  turn.held.assign(rules.seats, 8);
  for (int card = 0; card < count - 4; ++card) {
    (card < 6 ? turn.prizes[card] : turn.unseen).push_back(std::stoll(words[card + 4]));
  }
  const croupier::State start(turn);
  std::mt19937 rng(1);
  std::int64_t moves = 0, faces = 0, money = 0;
  for (int games = std::stoi(words[2]); games > 0; --games) {
    croupier::State state = start;
    for (state.Shuffle(rng);; state.ThrowRandom(rng)) {
      const croupier::Moves legal = state.Legal();
      const croupier::Move move = legal[std::uniform_int_distribution(0, legal.size() - 1)(rng)];
      ++moves;
      faces += move.face;
      state.Apply(move);
      if (state.over) break;
    }
    money += state.money[0];
  }
  std::cout << moves << ' ' << faces << ' ' << money << '\n';
}
