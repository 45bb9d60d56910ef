// The bot's parameters, and the clock and note of the move that it is choosing.
#pragma once

#include <string>

namespace croupier {

// The parameter of this name, or else `fallback`. One of another type throws std::invalid_argument.
// Lists and tables are left to a JSON library of your choice, and CROUPIER_PARAMS.
int Param(const std::string& name, int fallback);
double Param(const std::string& name, double fallback);
bool Param(const std::string& name, bool fallback);
std::string Param(const std::string& name, const char* fallback);

// Keeps 200 characters with the move that Act is choosing, in place of an earlier note. Call it
// from Act's own thread.
void Note(std::string text);

// The seconds charged to this move so far, to compare with Turn::time_left.
double Elapsed();

}  // namespace croupier
