#include "sim/io/warning.h"

#include <iostream>
#include <mutex>
#include <set>

namespace warpline {

void warn_once(const std::string& message) {
  static std::mutex mutex;
  static std::set<std::string> said;
  const std::scoped_lock lock(mutex);
  if (said.insert(message).second) std::cerr << "warpline: warning: " + message + "\n";
}

}  // namespace warpline
