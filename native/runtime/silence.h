#pragma once

#include <c10/util/Exception.h>

namespace polyseme {

// While one lives, LibTorch prints no warning from its thread.
class Silence final : c10::WarningHandler {
  void process(const c10::Warning&) override {}

  c10::WarningUtils::WarningHandlerGuard guard_{this};
};

}  // namespace polyseme
