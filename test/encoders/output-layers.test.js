import test from 'ava';
import { chunks } from '../../dist/base/collections.js';
import { Network } from '../../dist/engine/network.js';
import { largestGap } from '../support/index.js';
import { randomBatch, randomTransformer } from '../support/random-networks.js';

const { encoder, tensors } = randomTransformer({ layers: 3 });

async function vectorsOf(outputs) {
  const spec = { encoder: { ...encoder, ...outputs }, tensors };
  const network = await Network.open(spec, { device: 'cpu', precision: 'fp32', threads: 1 });
  return network.run(randomBatch([9, 20])).finally(() => network.close());
}

test("a target's vector can skip layers", async (t) => {
  const layers = [...chunks(await vectorsOf({ outputLayers: 3 }), encoder.hidden)];
  const withoutMiddle = layers.filter((_, i) => i % 3 !== 1).flat();
  t.true(largestGap(await vectorsOf({ outputLayers: 2, outputStep: 2 }), withoutMiddle) < 1e-5);
});

test('a step that leads below the first layer, or nowhere, is refused', async (t) => {
  for (const outputStep of [3, 0])
    await t.throwsAsync(vectorsOf({ outputLayers: 2, outputStep }), { code: 'INVALID_ARGUMENT' });
});
