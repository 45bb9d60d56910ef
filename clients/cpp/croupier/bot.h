// Write a Las Vegas bot: derive from Bot, define Act, and call Run.
//
// Seats count from 0; faces and casinos count from 1.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace croupier {

struct Rules {
  std::string name;  // "standard", "single-throw" or "classic".
  int seats;
  int rounds;
  std::vector<std::int64_t> deck;  // Every card in the game, lowest first.
  bool pass_leftovers;
  bool neutral_dice;
};

// Time limits, in seconds.
struct Clock {
  double startup;
  double move;  // The allowance for each decision.
  double bank;  // The reserve for overruns in each game.
};

// Place `count` dice that show `face` on that casino, then end the turn if `stop`.
struct Move {
  int face = 0;
  int count = 0;
  bool stop = false;

  bool operator==(const Move&) const = default;
};

// A position with a throw to place: everything public, and nothing else.
struct Turn {
  const Rules& rules;
  int seat;
  // From 1.
  int round;
  // How many dice show each face: roll[face - 1].
  std::array<int, 6> roll;
  // Sorted by face, then count, then stop. There is at least one.
  std::vector<Move> legal;
  // Dice placed: board[face - 1][seat]. Neutral dice come after the last seat.
  std::array<std::vector<int>, 6> board;
  // The cards on each casino, highest first: prizes[face - 1].
  std::array<std::vector<std::int64_t>, 6> prizes;
  // By seat: the dice that it may still place this round, those just thrown included.
  std::vector<int> held;
  // By seat.
  std::vector<std::int64_t> money;
  // By seat.
  std::vector<int> cards_won;
  // The cards that have not been dealt yet, lowest first.
  std::vector<std::int64_t> unseen;
  // The cards that went under the pile, in the order in which they follow `unseen`.
  std::vector<std::int64_t> returned;
  // How many of `roll` are neutral.
  std::array<int, 6> neutral_roll;
  // How many of `held` are neutral.
  std::vector<int> neutral_held;
  // The seconds that this move may take, bank included. See Elapsed in tools.h.
  double time_left = 0;
};

// How a game ended.
struct Result {
  std::vector<std::int64_t> money;  // By seat.
  std::vector<int> winners;
  std::string fault;  // The reason if this bot forfeited, and otherwise empty.
};

// One object plays one game. Its constructor takes a seed for the bot's own random choices.
class Bot {
 public:
  virtual ~Bot() = default;

  // Runs once a process, before any game and on the start-up clock.
  static void Setup(const Rules&, const Clock&) {}

  // Chooses one of turn.legal. An exception forfeits this game only.
  virtual Move Act(const Turn& turn) = 0;

  // Runs when this object's game is over.
  virtual void End(const Result&) {}
};

using SetupHook = std::function<void(const Rules&, const Clock&)>;
using BotFactory = std::function<std::unique_ptr<Bot>(std::uint32_t seed)>;

// Plays at CROUPIER_ADDRESS with CROUPIER_TOKEN until the server has no more games. Returns the
// exit status.
int Run(SetupHook setup, BotFactory new_bot);

template <typename B>
int Run() {
  return Run(B::Setup, [](std::uint32_t seed) { return std::make_unique<B>(seed); });
}

}  // namespace croupier
