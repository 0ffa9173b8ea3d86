#pragma once

#include "runtime/network.h"

namespace polyseme {

// Stands in for a head while a bi-encoder trains: each class's vector is its definition's, made by
// the network that reads the contexts, so that the gradient reaches both sides.
class Definitions {
 public:
  // `sequences` has one sequence, with one target, for each class.
  Definitions(Batch sequences, const Network& network);

  // Each candidate's log-probability.
  [[nodiscard]] at::Tensor score(const Network& network, Batch contexts,
                                 const Backend& backend) const;
  [[nodiscard]] int64_t classCount() const {
    return static_cast<int64_t>(sequences_.sequenceCount());
  }

 private:
  Batch sequences_;
};

}  // namespace polyseme
