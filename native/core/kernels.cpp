#include "core/kernels.h"

#include "core/kernels/attention.h"
#include "core/kernels/products.h"
#include "core/kernels/row_steps.h"
#include "core/kernels/single_rows.h"

namespace polyseme::core {

// The build names it.
extern const Kernels POLYSEME_KERNELS{.name = kName,
                                      .levelBytes = sizeof(Level),
                                      .pack = pack,
                                      .multiply = multiply,
                                      .quantise = quantise,
                                      .gelu = gelu,
                                      .normalise = normalise,
                                      .attend = attend,
                                      .addBytes = addRow<int8_t>,
                                      .addFloats = addRow<float>,
                                      .dotBytes = dotRow<int8_t>,
                                      .dotFloats = dotRow<float>};

}  // namespace polyseme::core
