// A search bot: it tries each move, and plays the round out many times on the forward model.
// To use it, copy this file over bot.cc.

#include "croupier/bot.h"
#include "croupier/state.h"
#include "croupier/tools.h"

using croupier::Move;
using croupier::State;

// Wins or ties the best prize for each die that it places.
Move QuickMove(const State& state) {
  Move best;
  std::int64_t most = -1;
  for (const Move& move : state.Legal()) {
    auto dice = state.board[move.face - 1];
    const int mine = std::exchange(dice[state.seat], 0), rival = std::ranges::max(dice);
    const int gain = std::clamp(mine + move.count - rival, -1, 1) - std::clamp(mine - rival, -1, 1);
    const std::int64_t worth = gain * state.prizes[move.face - 1][0] / move.count;
    if (!move.stop && worth > most) {
      best = move;
      most = worth;
    }
  }
  return best;
}

// The mover's lead over the average rival at the end of the round.
std::int64_t PlayOut(const State& start, Move first, std::minstd_rand rng) {
  State state = start;
  state.Apply(first);
  while (state.round == start.round && !state.over) {
    state.ThrowRandom(rng);
    state.Apply(QuickMove(state));
  }
  std::int64_t lead = 0;
  for (int seat = 0; seat < state.seats; ++seat)
    lead += state.money[start.seat] - state.money[seat];
  return lead / (state.seats - 1);
}

class Mine : public croupier::Bot {
 public:
  explicit Mine(std::uint32_t seed) : rng_(seed) {}

  Move Act(const croupier::Turn& turn) override {
    std::vector<Move> moves = turn.legal;
    std::erase_if(moves, [](Move move) { return move.stop; });
    std::vector<std::int64_t> leads(moves.size());
    const State start(turn);
    int playouts = 0;
    do {
      const std::minstd_rand dice(rng_());  // The same for every move, so that luck cancels.
      for (int i = 0; i < std::ssize(moves); ++i) leads[i] += PlayOut(start, moves[i], dice);
    } while (++playouts < playouts_ && croupier::Elapsed() < turn.time_left / 2);
    const auto best = std::ranges::max_element(leads);
    croupier::Note("lead " + std::to_string(*best / playouts) + " after " +
                   std::to_string(playouts) + " playouts");
    return moves[best - leads.begin()];
  }

 private:
  std::mt19937 rng_;
  const int playouts_ = croupier::Param("playouts", 100);  // For each move.
};

int main() { return croupier::Run<Mine>(); }
