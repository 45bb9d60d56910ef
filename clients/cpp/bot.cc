#include "croupier/bot.h"

// One object plays one game, so its members belong to that game.
class Mine : public croupier::Bot {
 public:
  // Runs once, before any game and on the start-up clock: load models here.
  static void Setup(const croupier::Rules& rules, const croupier::Clock& clock) {}

  // Draw random numbers from the seed to play repeatably.
  explicit Mine(std::uint32_t seed) {}

  // Chooses one of turn.legal: here, the most dice on the best prize.
  croupier::Move Act(const croupier::Turn& turn) override {
    croupier::Move best = turn.legal.front();
    std::int64_t most = -1;
    for (const croupier::Move& move : turn.legal) {
      const auto& prizes = turn.prizes[move.face - 1];
      const std::int64_t worth = prizes.empty() ? 0 : move.count * prizes.front();
      if (!move.stop && worth > most) {
        best = move;
        most = worth;
      }
    }
    return best;
  }
};

int main() { return croupier::Run<Mine>(); }
