#include "sim/cli/commands.h"
#include "sim/io/interrupt.h"

int main(int argc, char** argv) {
  warpline::catch_interrupts();
  return warpline::cli::dispatch({argv + 1, argv + argc});
}
