// The ways in which a run ends early.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace warpline {

// Something the user supplied is wrong (exit status 2).
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The simulated program did something that a GPU would not survive (exit status 1).
class Fault : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// "; did you mean 'x'?" for the candidate closest to `wrong`, or nothing if none is close.
std::string near_miss(std::string_view wrong, const std::vector<std::string>& candidates);

// "unknown WHAT 'wrong'", followed by the near miss, or else by the choices.
std::string unknown(std::string_view what, std::string_view wrong, const std::vector<std::string>& candidates);

// The user's text in quotes, shortened and with control characters made visible.
std::string quote(std::string_view text);

std::string lower_case(std::string_view text);

template <class Map>
std::vector<std::string> keys_of(const Map& map) {
  std::vector<std::string> keys;
  keys.reserve(map.size());
  for (const auto& entry : map) keys.emplace_back(entry.first);
  return keys;
}

}  // namespace warpline
