#include "croupier/bot.h"

#include <cmath>
#include <cstdlib>
#include <iostream>
#include <stdexcept>
#include <thread>

#include "croupier/tools.h"

void Lag() {
  const std::chrono::milliseconds lag(croupier::Param("lag", 0));
  const auto until = std::chrono::steady_clock::now() + lag;
  while (std::chrono::steady_clock::now() < until) continue;
}

class Probe : public croupier::Bot {
 public:
  static void Setup(const croupier::Rules& rules, const croupier::Clock& clock) {
    const char* setting = std::getenv("PROBE_PAUSE_MS");
    pause_ = std::chrono::milliseconds(setting ? std::atoi(setting) : 0);
    std::this_thread::sleep_for(50 * pause_);
    rules_ = rules;
    std::cerr << "set up " << 1000 * clock.move << '\n';
  }

  explicit Probe(std::uint32_t seed) : seed_(seed) {
    Lag();
    std::cerr << "new " << seed << '\n';
  }

  croupier::Move Act(const croupier::Turn& turn) override {
    std::this_thread::sleep_for(pause_);
    const double spend = croupier::Param("spend", 0.0);
    while (spend > 0 && croupier::Elapsed() < spend * turn.time_left) continue;
    if (croupier::Param("noting", false)) {
      const auto shown = [](double seconds) { return std::to_string(std::lround(1000 * seconds)); };
      const std::string times = shown(turn.time_left) + " " + shown(croupier::Elapsed());
      croupier::Note("replaced");
      croupier::Note(times + " " + croupier::Param("text", ""));
    }
    if (++turns_ == 3 && seed_ % 4 == 0 && !pause_.count()) {
      throw std::runtime_error("third turn \xff\xed\xa0\x80\xc0\x80\xe2\x82");  // Not UTF-8.
    }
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
    Lag();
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
