#pragma once

#include <memory>

#include "encoders/encoder.h"
#include "heads/head.h"

// Makes the encoder or head that the setting `kind` names.
namespace polyseme {

std::unique_ptr<Encoder> makeEncoder(const Settings& settings, Weights& weights,
                                     const Backend& backend);
std::unique_ptr<Head> makeHead(const Settings& settings, const Encoder& encoder, Weights& weights,
                               const Backend& backend);

}  // namespace polyseme
