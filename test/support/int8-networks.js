// Networks that between them take every path through the int8 core, and how to compare results.
import assert from 'node:assert';
import { range } from '../../dist/base/collections.js';
import { sequencesIn, sliceBatch } from '../../dist/engine/batch.js';
import { Network } from '../../dist/engine/network.js';
import {
  randomBatch,
  randomStaticVectors,
  randomTransformer,
  VOCABULARY_SIZE,
  withHead,
  withProjection,
} from './random-networks.js';

// Around the sizes of the kernels' tiles and blocks.
const LENGTHS = [1, 2, 3, 5, 7, 8, 9, 15, 16, 17, 31, 33, 49, 97];
const UNLABELLED = randomBatch(LENGTHS);
const LABELLED = randomBatch(LENGTHS, { isLabelled: true });
const CAPITALISED = randomBatch(LENGTHS, { spell: (id) => [id + (id % 2) * VOCABULARY_SIZE] });
const ODD = { hidden: 78, heads: 3, intermediate: 100 };

export const NETWORKS = {
  'heads of 64': [randomTransformer({}), UNLABELLED],
  'heads of 32, and capitals': [randomTransformer({ heads: 4, marksCapitals: true }), CAPITALISED],
  'narrow heads': [randomTransformer({ hidden: 64, heads: 16, tokenTypes: 1 }), UNLABELLED],
  'a bias by distance': [
    randomTransformer({ distanceBuckets: 32, firstPosition: 2, tokenTypes: 0 }),
    UNLABELLED,
  ],
  'odd sizes, and several layers side by side': [
    randomTransformer({ ...ODD, outputLayers: 2, appendSentence: true }),
    UNLABELLED,
  ],
  'a projection and a head': [
    withHead(withProjection(randomTransformer(ODD), 78, 21), 21),
    LABELLED,
  ],
  'a head of two parts': [
    { ...withHead(randomTransformer({ outputLayers: 2 }), 256), head: { classes: 4, parts: 2 } },
    LABELLED,
  ],
  'static vectors': [withHead(randomStaticVectors(7), 7), LABELLED],
};

/** The values for the whole batch, and for each of its sequences in turn. */
export async function compute([spec, batch], placement) {
  const network = await Network.open(spec, { device: 'cpu', threads: 1, ...placement });
  const together = [...(await network.run(batch))];
  const alone = [];
  for (const i of range(sequencesIn(batch)))
    alone.push(...(await network.run(sliceBatch(batch, i, i + 1))));
  await network.close();
  return { together, alone };
}

/** Throws unless an engine's values are near `expected`, and the same in any batch. */
export async function checkEngine(engine, network, expected) {
  const { together, alone } = await compute(network, { precision: 'int8', engine });
  assert.deepEqual(alone, together);
  assert.equal(together.length, expected.length);
  const errors = together.map((value, i) => value - expected[i]);
  const share = Math.hypot(...errors) / Math.hypot(...expected);
  assert.ok(share < 0.03, `${engine} is off by ${share}`);
  assert.ok(Math.max(...errors.map(Math.abs)) < 0.15, `${engine} has a value far off`);
}
