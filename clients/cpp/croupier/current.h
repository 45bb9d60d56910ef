// The clock and the note of the move that is being chosen. Bots use them through tools.h.
#pragma once

#include <atomic>
#include <chrono>
#include <ctime>
#include <string>

namespace croupier {

// Its clock is the referee's: the process's CPU time, or for a remote bot wall time.
class Current {
 public:
  std::string note;
  // A reply's moves share its time, so a bot that watches the clock sends each move alone.
  std::atomic<bool> timed = false;

  void Start(bool remote) {
    remote_ = remote;
    Restart();
  }

  void OnBatch() {
    if (remote_) Restart();
  }

  void Restart() { since_ = Read(); }

  double Elapsed() const { return Read() - since_; }

 private:
  double Read() const {
    if (!remote_) return static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
    const auto now = std::chrono::steady_clock::now();
    return std::chrono::duration<double>(now.time_since_epoch()).count();
  }

  bool remote_ = false;
  double since_ = 0;
};

inline Current current;

}  // namespace croupier
