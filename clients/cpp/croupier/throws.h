// Throws of dice, drawn at random or listed.
#pragma once

#include <array>
#include <random>
#include <vector>

namespace croupier {

inline constexpr int kHand = 8;

// How many dice show each face: roll[face - 1].
using Roll = std::array<int, 6>;

struct PossibleRoll {
  Roll roll;
  double chance;
};

// Every roll of 0 to 8 dice, with its probability.
inline const std::vector<PossibleRoll>& Throws(int dice) {
  static const auto all = [] {
    std::array<std::vector<PossibleRoll>, kHand + 1> throws;
    throws[0].push_back({{}, 1});
    for (int count = 1; count <= kHand; ++count) {
      for (const auto& [fewer, chance] : throws[count - 1]) {
        // Each roll arises once, as the new die is never below the highest face so far.
        int face = 5;
        while (face > 0 && fewer[face] == 0) --face;
        for (; face < 6; ++face) {
          Roll roll = fewer;
          ++roll[face];
          throws[count].push_back({roll, chance * count / (6 * roll[face])});
        }
      }
    }
    return throws;
  }();
  return all.at(dice);
}

// Throws 0 to 8 dice, with an engine of <random>.
Roll RandomRoll(int dice, std::uniform_random_bit_generator auto& rng) {
  Roll roll{};
  if (dice == 0) return roll;
  // One draw serves: each of its eight digits in base 6 is a die.
  for (auto faces = std::uniform_int_distribution<unsigned>(0, 1'679'615)(rng); dice--;
       faces /= 6) {
    ++roll[faces % 6];
  }
  return roll;
}

}  // namespace croupier
