// The forward model. Chance is an input: nothing here is random by itself.
#pragma once

#include <algorithm>
#include <numeric>
#include <stdexcept>
#include <utility>

#include "croupier/bot.h"
#include "croupier/throws.h"

namespace croupier {

// A list of moves that needs no heap.
class Moves {
 public:
  void push_back(Move move) { moves_[size_++] = move; }
  int size() const { return size_; }
  const Move& operator[](int index) const { return moves_[index]; }
  const Move* begin() const { return moves_.data(); }
  const Move* end() const { return begin() + size_; }

 private:
  std::array<Move, 2 * kHand> moves_;
  int size_ = 0;
};

// A game in progress. Alternate Apply and a throw until `over`. A copy allocates nothing.
//
// Read the members; do not change them. They mean what those of Turn do, and are 0 past the last
// seat or card. A call that the rules do not allow throws std::invalid_argument.
class State {
 public:
  int seats, seat, round;
  bool over = false;
  Roll roll, neutral_roll;  // All 0 when a throw is due.
  std::array<std::array<int, 5>, 6> board{};
  std::array<std::array<std::int64_t, 5>, 6> prizes{};
  std::array<int, 5> held{}, neutral_held{}, cards_won{};
  std::array<std::int64_t, 5> money{};

  // The turn's position. It deals the unseen cards in the turn's order, until Shuffle.
  explicit State(const Turn& turn)
      : seats(turn.rules.seats),
        seat(turn.seat),
        round(turn.round),
        roll(turn.roll),
        neutral_roll(turn.neutral_roll),
        rounds_(turn.rules.rounds),
        standard_(turn.rules.name == "standard"),
        classic_(turn.rules.name == "classic"),
        shared_pool_(turn.rules.name == "single-throw" || turn.rules.pass_leftovers),
        neutral_dice_(turn.rules.neutral_dice),
        pile_(std::make_shared<Pile>(turn.unseen)),
        unseen_(turn.unseen.size()) {
    pile_->insert(pile_->end(), turn.returned.begin(), turn.returned.end());
    for (int casino = 0; casino < 6; ++casino) {
      std::ranges::copy(turn.board[casino], board[casino].begin());
      std::ranges::copy(turn.prizes[casino], prizes[casino].begin());
    }
    std::ranges::copy(turn.held, held.begin());
    std::ranges::copy(turn.neutral_held, neutral_held.begin());
    std::ranges::copy(turn.cards_won, cards_won.begin());
    std::ranges::copy(turn.money, money.begin());
  }

  // Puts the unseen cards in a random order.
  void Shuffle(std::uniform_random_bit_generator auto& rng) {
    Pile& pile = OwnPile();
    if (dealt_ < unseen_) std::shuffle(pile.begin() + dealt_, pile.begin() + unseen_, rng);
  }

  // Sorted, and empty when a throw is due.
  Moves Legal() const {
    Moves moves;
    for (int face = 1; face <= 6; ++face) {
      const int shown = roll[face - 1];
      for (int count = classic_ ? std::max(shown, 1) : 1; count <= shown; ++count) {
        moves.push_back({face, count, false});
        if (MayStop(count)) moves.push_back({face, count, true});
      }
    }
    return moves;
  }

  // A round's last move also pays out and deals.
  void Apply(Move move) {
    const int casino = move.face - 1, shown = casino >= 0 && casino < 6 ? roll[casino] : 0;
    const bool placeable = move.count > 0 && (classic_ ? move.count == shown : move.count <= shown);
    Require(placeable && (!move.stop || MayStop(move.count)), "illegal move");
    if (const int neutral = neutral_roll[casino]) {
      board[casino][seats] += neutral;
      neutral_held[seat] -= neutral;
    }
    board[casino][seat] += move.count - neutral_roll[casino];
    held[seat] -= move.count;
    roll = neutral_roll = {};
    if (move.stop || held[seat] == 0 || !standard_) EndTurn();
  }

  // How many dice the next throw has: the seat's own, and neutral ones.
  std::pair<int, int> ToThrow() const {
    if (spare_) return {0, spare_};
    return {held[seat] - neutral_held[seat], neutral_held[seat]};
  }

  // Supplies the dice that ToThrow asks for. Spare neutral dice (three seats) go straight to the
  // board, and another throw is due.
  void Throw(const Roll& own, const Roll& neutral = {}) {
    Require(!over && Sum(roll) == 0, "no throw is due");
    Require(std::pair(Sum(own), Sum(neutral)) == ToThrow(), "the throw must have ToThrow's dice");
    if (std::exchange(spare_, 0)) {
      for (int casino = 0; casino < 6; ++casino) board[casino][seats] = neutral[casino];
    } else {
      for (int face = 0; face < 6; ++face) roll[face] = own[face] + neutral[face];
      neutral_roll = neutral;
    }
  }

  // Throws with an engine of <random>, so that a move is due.
  void ThrowRandom(std::uniform_random_bit_generator auto& rng) {
    for (int throws = spare_ ? 2 : 1; throws > 0; --throws) {
      const auto [own, neutral] = ToThrow();
      const Roll first = RandomRoll(own, rng);  // Arguments are evaluated in no fixed order.
      Throw(first, RandomRoll(neutral, rng));
    }
  }

  // The seats that win, once the game is over.
  std::vector<int> Winners() const {
    Require(over, "the game is not over");
    std::vector<int> winners{0};
    for (int rival = 1; rival < seats; ++rival) {
      const auto best = Score(winners.front());
      if (Score(rival) > best) winners.clear();
      if (Score(rival) >= best) winners.push_back(rival);
    }
    return winners;
  }

 private:
  using Pile = std::vector<std::int64_t>;

  static constexpr int kClassicMinimum = 50'000;  // "classic" deals until a casino holds this much.

  static void Require(bool holds, const char* otherwise) {
    if (!holds) throw std::invalid_argument(otherwise);
  }

  template <typename T, std::size_t N>
  static T Sum(const std::array<T, N>& numbers) {
    return std::accumulate(numbers.begin(), numbers.end(), T{});
  }

  bool MayStop(int count) const { return standard_ && count < held[seat]; }

  int After(int earlier) const { return earlier + 1 == seats ? 0 : earlier + 1; }

  std::pair<std::int64_t, int> Score(int of) const {
    int placed = 0;
    for (const auto& dice : board) placed += dice[of];
    return {money[of], classic_ ? cards_won[of] : placed};
  }

  // Copies share the pile until one of them changes it.
  Pile& OwnPile() {
    if (pile_.use_count() > 1) pile_ = std::make_shared<Pile>(*pile_);
    return *pile_;
  }

  void EndTurn() {
    int next = After(seat);
    if (!classic_) {  // Each seat has one turn a round.
      if (shared_pool_ && next != (round - 1) % seats) held[next] = held[seat];
      held[seat] = 0;
    }
    if (Sum(held) == 0) {
      for (int casino = 0; casino < 6; ++casino) PayOut(board[casino], prizes[casino]);
      return StartRound();
    }
    while (held[next] == 0) next = After(next);
    seat = next;
  }

  void PayOut(std::array<int, 5> dice, std::array<std::int64_t, 5>& cards) {
    for (int rank = 0; rank < 5 && cards[rank];) {
      const int taker = std::ranges::max_element(dice) - dice.begin(), most = dice[taker];
      const bool alone = std::ranges::count(dice, most) == 1;
      std::ranges::replace(dice, most, 0);
      if (alone && taker < seats) {
        money[taker] += std::exchange(cards[rank++], 0);
        ++cards_won[taker];
      } else if (!classic_) {
        return;                         // The card stays.
      } else if (alone || most == 0) {  // Otherwise equal counts have cancelled.
        OwnPile().push_back(std::exchange(cards[rank++], 0));
      }
    }
  }

  void StartRound() {
    over = round == rounds_ || !Deal();
    if (over) return;
    seat = round++ % seats;
    board = {};
    const int neutral = neutral_dice_ ? kHand : 0;
    spare_ = neutral % seats;
    for (int each = 0; each < seats; ++each) {
      neutral_held[each] = neutral / seats;
      if (each == seat || !shared_pool_) held[each] = kHand + neutral_held[each];
    }
  }

  // Fills the casinos while the pile lasts, and says whether any of them has a card.
  bool Deal() {
    for (auto& cards : prizes) {
      while (Sum(cards) < (classic_ ? kClassicMinimum : 1) && dealt_ < pile_->size()) {
        std::int64_t card = (*pile_)[dealt_++];
        for (auto& ranked : cards) {
          if (card > ranked) std::swap(card, ranked);
        }
      }
    }
    return std::ranges::any_of(prizes, [](const auto& cards) { return cards[0] > 0; });
  }

  int rounds_;
  bool standard_, classic_, shared_pool_, neutral_dice_;
  int spare_ = 0;  // Neutral dice to throw for no seat.
  // The cards from dealt_ on are still to be dealt, and nobody has seen those before unseen_.
  std::shared_ptr<Pile> pile_;
  std::size_t dealt_ = 0, unseen_;
};

}  // namespace croupier
