// Holds each int8 engine to LibTorch's results for the same forward pass.
import test from 'ava';
import { int8Engines } from '../../dist/engine/core.js';
import { checkEngine, compute, NETWORKS } from '../support/int8-networks.js';

for (const [name, network] of Object.entries(NETWORKS)) {
  test.serial(`each engine is close to fp32, in any batch, with ${name}`, async (t) => {
    const { together } = await compute(network, { precision: 'fp32' });
    for (const engine of int8Engines())
      await t.notThrowsAsync(checkEngine(engine, network, together));
  });
}
