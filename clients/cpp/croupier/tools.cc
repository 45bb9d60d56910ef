#include "croupier/tools.h"

#include <google/protobuf/struct.pb.h>
#include <google/protobuf/util/json_util.h>

#include <climits>
#include <cmath>
#include <cstdlib>
#include <stdexcept>

#include "croupier/current.h"

namespace croupier {
namespace {

using google::protobuf::Struct;
using google::protobuf::Value;

[[noreturn]] void Refuse(const std::string& problem) {
  throw std::invalid_argument("CROUPIER_PARAMS: " + problem);
}

Struct ReadParams() {
  Struct params;
  const char* text = std::getenv("CROUPIER_PARAMS");
  if (text && *text && !google::protobuf::util::JsonStringToMessage(text, &params).ok()) {
    Refuse("must be a JSON object");
  }
  return params;
}

// Null if there is none.
const Value* Find(const std::string& name, Value::KindCase kind, const char* described) {
  static const Struct params = ReadParams();
  const auto found = params.fields().find(name);
  if (found == params.fields().end()) return nullptr;
  if (found->second.kind_case() != kind) Refuse(name + " must be " + described);
  return &found->second;
}

}  // namespace

int Param(const std::string& name, int fallback) {
  const double number = Param(name, static_cast<double>(fallback));
  if (number != std::trunc(number) || number < INT_MIN || number > INT_MAX) {
    Refuse(name + " must be a whole number that fits an int");
  }
  return static_cast<int>(number);
}

double Param(const std::string& name, double fallback) {
  const Value* value = Find(name, Value::kNumberValue, "a number");
  return value ? value->number_value() : fallback;
}

bool Param(const std::string& name, bool fallback) {
  const Value* value = Find(name, Value::kBoolValue, "true or false");
  return value ? value->bool_value() : fallback;
}

std::string Param(const std::string& name, const char* fallback) {
  const Value* value = Find(name, Value::kStringValue, "text");
  return value ? std::string(value->string_value()) : fallback;
}

void Note(std::string text) { current.note = std::move(text); }

double Elapsed() {
  current.timed = true;
  return current.Elapsed();
}

}  // namespace croupier
