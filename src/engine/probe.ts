// Run by doctor.ts in a process of its own: loads the addon, computes once, and prints what it found.

import { messageOf } from '../base/errors.js';
import { addon, type NetworkSpec, type TransformerConfig } from './addon.js';
import { BatchBuilder } from './batch.js';
import { Network } from './network.js';
import { placeInference } from './placement.js';
import { filledTensor } from './tensors.js';

// Wide enough for the GPU's own kernels, so that compiling them is tried too.
const WIDTH = 128;
const LAYER = [
  'attention.self.query',
  'attention.self.key',
  'attention.self.value',
  'attention.output.dense',
  'intermediate.dense',
  'output.dense',
];
const NORMS = ['embeddings', 'encoder.layer.0.attention.output', 'encoder.layer.0.output'];

/** A transformer whose weights are 0 and whose biases are 2, as is its output. */
function constantNetwork(): NetworkSpec {
  const tensors = Object.fromEntries([
    ...['word', 'position'].map((name) => [
      `embeddings.${name}_embeddings.weight`,
      filledTensor([1, WIDTH]),
    ]),
    ...LAYER.flatMap((name) => [
      [`encoder.layer.0.${name}.weight`, filledTensor([WIDTH, WIDTH])],
      [`encoder.layer.0.${name}.bias`, filledTensor([WIDTH], 2)],
    ]),
    ...NORMS.flatMap((name) => [
      [`${name}.LayerNorm.weight`, filledTensor([WIDTH])],
      [`${name}.LayerNorm.bias`, filledTensor([WIDTH], 2)],
    ]),
  ]);
  const encoder: TransformerConfig = {
    kind: 'transformer',
    vocabularySize: 1,
    hidden: WIDTH,
    layers: 1,
    heads: 2,
    intermediate: WIDTH,
    positions: 1,
    firstPosition: 0,
    tokenTypes: 0,
    distanceBuckets: 0,
    epsilon: 1e-5,
    separatorId: 0,
    outputLayers: 1,
    appendSentence: false,
  };
  return { encoder, tensors };
}

try {
  const placement = placeInference({ device: 'auto', threads: 1 });
  const network = await Network.open(constantNetwork(), placement);
  const batch = new BatchBuilder();
  batch.addSequence([0]);
  batch.addTarget(0, 1, {});
  const [value] = await network.run(batch.build());
  if (value !== 2) throw new Error(`A network that should give 2 gave ${value}.`);
  process.stdout.write(JSON.stringify({ ...addon().capabilities(), device: placement.device }));
} catch (error) {
  process.stderr.write(messageOf(error));
  process.exitCode = 1;
}
