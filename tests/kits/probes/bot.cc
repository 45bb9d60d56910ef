#include "croupier/bot.h"

#include <cstdlib>
#include <iostream>
#include <stdexcept>
#include <thread>

class Probe : public croupier::Bot {
 public:
  static void Setup(const croupier::Rules& rules, const croupier::Clock& clock) {
    const char* setting = std::getenv("PROBE_PAUSE_MS");
    pause_ = std::chrono::milliseconds(setting ? std::atoi(setting) : 0);
    std::this_thread::sleep_for(50 * pause_);
    rules_ = rules;
    std::cerr << "set up " << 1000 * clock.move << '\n';
  }

  explicit Probe(std::uint32_t seed) : seed_(seed) {}

  croupier::Move Act(const croupier::Turn& turn) override {
    std::this_thread::sleep_for(pause_);
    if (++turns_ == 3 && seed_ % 4 == 0 && !pause_.count()) throw std::runtime_error("third turn");
    using Numbers = std::vector<std::int64_t>;
    total_ = 0;
    Mix(Numbers{seed_, std::ssize(rules_.name), rules_.seats, rules_.rounds}, rules_.deck);
    Mix(Numbers{rules_.pass_leftovers, rules_.neutral_dice, turn.seat, turn.round}, turn.roll);
    for (int casino = 0; casino < 6; ++casino) {
      Mix(turn.board[casino], turn.prizes[casino], Numbers{0});
    }
    Mix(turn.held, turn.money, turn.cards_won, turn.unseen, turn.returned);
    Mix(turn.neutral_roll, turn.neutral_held);
    return turn.legal[total_ % turn.legal.size()];
  }

  void End(const croupier::Result& result) override {
    std::cerr << "end " << seed_ << ' ' << result.money[0] << ' ' << result.winners.size() << ' '
              << !result.fault.empty() << '\n';
  }

 private:
  void Mix(const auto& numbers, const auto&... more) {
    for (const std::int64_t number : numbers) total_ = (31 * total_ + number) % 1'000'003;
    (Mix(more), ...);
  }

  static inline std::chrono::milliseconds pause_;
  static inline croupier::Rules rules_;
  std::uint32_t seed_;
  int turns_ = 0;
  std::int64_t total_ = 0;
};

int main() { return croupier::Run<Probe>(); }
