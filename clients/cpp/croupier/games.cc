#include "croupier/games.h"

#include <algorithm>
#include <exception>
#include <iostream>

namespace croupier {
namespace {

// These keep a reply under the server's limit on the size of a message.
constexpr int kMaxFailures = 50;
constexpr int kMaxMessage = 2000;

std::vector<int> Ints(const auto& field) { return {field.begin(), field.end()}; }

std::vector<std::int64_t> Amounts(const auto& field) { return {field.begin(), field.end()}; }

std::array<int, 6> ByFace(const auto& field) {
  std::array<int, 6> counts{};
  std::copy_n(field.begin(), std::min(field.size(), 6), counts.begin());
  return counts;
}

Rules Unpack(const v1::Rules& rules) {
  return {
      .name = std::string(rules.name()),
      .seats = static_cast<int>(rules.seats()),
      .rounds = static_cast<int>(rules.rounds()),
      .deck = Amounts(rules.deck()),
      .pass_leftovers = rules.pass_leftovers(),
      .neutral_dice = rules.neutral_dice(),
  };
}

Turn Unpack(const Rules& rules, const v1::Turn& fields) {
  Turn turn{
      .rules = rules,
      .seat = static_cast<int>(fields.seat()),
      .round = static_cast<int>(fields.round()),
      .roll = ByFace(fields.roll()),
      .held = Ints(fields.held()),
      .money = Amounts(fields.money()),
      .cards_won = Ints(fields.cards_won()),
      .unseen = Amounts(fields.unseen()),
      .returned = Amounts(fields.returned()),
      .neutral_roll = ByFace(fields.neutral_roll()),
      .neutral_held = Ints(fields.neutral_held()),
  };
  turn.neutral_held.resize(rules.seats);
  for (int i = 0; i < fields.legal_faces_size(); ++i) {
    const int face = fields.legal_faces(i), count = fields.legal_counts(i);
    turn.legal.push_back({face, count, fields.legal_stops(i)});
  }
  const int colours = fields.board_size() / 6;
  auto dice = fields.board().begin();
  auto cards = fields.prizes().begin();
  for (int casino = 0; casino < 6; ++casino) {
    turn.board[casino].assign(dice, dice + colours);
    turn.prizes[casino].assign(cards, cards + fields.prize_counts(casino));
    dice += colours;
    cards += fields.prize_counts(casino);
  }
  return turn;
}

// Prints the exception that is being handled, and returns it as text that protobuf can carry.
std::string ReportException() {
  std::string message = "exception: ";
  try {
    throw;
  } catch (const std::exception& error) {
    message += error.what();
  } catch (...) {
    message += "not a std::exception";
  }
  std::cerr << message << '\n';
  // what() need not be UTF-8.
  std::ranges::replace_if(
      message, [](unsigned char byte) { return byte > 127; }, '?');
  return message.substr(0, kMaxMessage);
}

}  // namespace

Games::Games(const SetupHook& setup, BotFactory new_bot, const v1::Welcome& welcome)
    : new_bot_(std::move(new_bot)),
      rules_(Unpack(welcome.rules())),
      reply_every_(std::min(0.01, welcome.clock().move() / 2)) {
  const v1::Clock& clock = welcome.clock();
  setup(rules_, {clock.startup(), clock.move(), clock.bank()});
}

void Games::Answer(const v1::Batch& batch,
                   const std::function<void(const v1::PlayRequest&)>& send) {
  for (const v1::Result& result : batch.results()) Finish(result);
  v1::PlayRequest request;
  v1::Moves& reply = *request.mutable_moves();
  auto since = std::chrono::steady_clock::now();
  int left = batch.turns_size();
  for (const v1::Turn& turn : batch.turns()) {
    try {
      const Move move = Act(turn);
      reply.add_games(turn.game());
      reply.add_faces(move.face);
      reply.add_counts(move.count);
      reply.add_stops(move.stop);
    } catch (...) {
      v1::Failure& failure = *reply.add_failures();
      failure.set_game(turn.game());
      failure.set_message(ReportException());
    }
    const bool due = std::chrono::steady_clock::now() - since >= reply_every_;
    if (--left == 0 || due || reply.failures_size() >= kMaxFailures) {
      send(request);
      reply.Clear();
      since = std::chrono::steady_clock::now();
    }
  }
}

Move Games::Act(const v1::Turn& turn) {
  std::unique_ptr<Bot>& bot = bots_[turn.game()];
  if (!bot) bot = new_bot_(turn.seed());
  return bot->Act(Unpack(rules_, turn));
}

void Games::Finish(const v1::Result& result) {
  const auto game = bots_.extract(result.game());
  if (!game || !game.mapped()) return;
  try {
    game.mapped()->End(
        {Amounts(result.money()), Ints(result.winners()), std::string(result.fault_message())});
  } catch (...) {
    ReportException();
  }
}

}  // namespace croupier
