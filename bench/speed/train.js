// The `train` row: fine-tuning every weight of MiniLM-L6. An example is a sentence with every fourth
// word as a target. The labels are made up, which changes neither side's work.
import { join } from 'node:path';
import { range, sum } from '../../dist/base/collections.js';
import { withScratchFolder } from '../../dist/base/output.js';
import { Random } from '../../dist/base/random.js';
import { addon } from '../../dist/models/addon.js';
import { BatchBuilder } from '../../dist/models/batch.js';
import { loadEncoder } from '../../dist/models/checkpoint.js';
import { writeSafetensors } from '../../dist/models/formats/safetensors.js';
import { placeTraining } from '../../dist/models/placement.js';
import { Trainer } from '../../dist/models/trainer.js';
import { environment } from '../../scripts/python.mjs';
import { median, startPythonPeer, TRAINING } from './common.js';
import { ENCODER, readSlices } from './encode.js';

const SENTENCES_PER_RUN = 192;
const [CLASSES, SENSES_PER_WORD] = [1000, 4];

/** A word's senses are neighbouring classes. */
function withSenses({ ids, tokenRanges }) {
  const sensesOf = (id) => range(SENSES_PER_WORD, id % (CLASSES - SENSES_PER_WORD));
  return {
    ids,
    targets: tokenRanges.map(([start, end]) => ({ start, end, candidates: sensesOf(ids[start]) })),
  };
}

/** A target's first sense is its label. */
function batchOf(sentences) {
  const builder = new BatchBuilder();
  const label = range(SENSES_PER_WORD).map((i) => Number(i === 0));
  for (const { ids, targets } of sentences) {
    builder.addSequence(ids);
    for (const { start, end, candidates } of targets)
      builder.addTarget(start, end, { candidates, label });
  }
  return builder.build();
}

function randomHead(width, random) {
  const noise = (...shape) => ({
    shape,
    values: new Float32Array(shape.reduce((a, b) => a * b)).map(() => random.next() - 0.5),
  });
  return { 'head.weight': noise(CLASSES, width), 'head.bias': noise(CLASSES) };
}

/** The embeddings' gradient has passed through every layer. */
async function checkSameGradient(spec, placement, peer, sentences) {
  const name = 'embeddings.LayerNorm.weight';
  const options = { ...TRAINING, ...placement, trainable: [name], dropout: 0, epochs: 1, seed: 1 };
  const ours = await addon().gradients({ ...spec, ...placement }, batchOf(sentences), options)
    .result;
  const theirs = await peer.ask({ task: 'gradient', sentences, name });
  const lengthOf = (values) => Math.sqrt(sum(values.map((value) => value ** 2)));
  const error = lengthOf(theirs.map((value, i) => value - ours[name].values[i])) / lengthOf(theirs);
  if (!(error < 0.05))
    throw new Error(`The two sides' gradients differ by ${error} of their length.`);
}

export function trainVsPytorch({ seed, threads }) {
  return withScratchFolder(async (folder) => {
    const slices = (await readSlices(seed, SENTENCES_PER_RUN)).map(({ sentences }) =>
      sentences.map(withSenses),
    );
    const { config: encoder, tensors } = await loadEncoder(ENCODER);
    const head = randomHead(encoder.hidden, new Random(seed));
    const headPath = join(folder, 'head.safetensors');
    await writeSafetensors(headPath, head);
    const spec = {
      encoder,
      head: { classes: CLASSES, parts: 1 },
      tensors: { ...tensors, ...head },
    };
    const placement = placeTraining({ device: 'cpu', threads });
    console.error(`polyseme trains in ${placement.precision}.`);

    const trainer = await Trainer.open(
      spec,
      { ...TRAINING, trainable: Object.keys(spec.tensors) },
      placement,
    );
    const bin = environment('trainer', ['torch', 'transformers', 'accelerate']);
    const settings = { encoder: ENCODER, head: headPath, classes: CLASSES, folder, threads };
    const peer = startPythonPeer(join(bin, 'python'), 'train.py', { ...settings, ...TRAINING });
    const race = async (sentences) => {
      const start = performance.now();
      await trainer.train(batchOf(sentences), { epochs: 1, seed });
      const ours = (1000 * sentences.length) / (performance.now() - start);
      return { ours, peer: sentences.length / (await peer.ask({ task: 'train', sentences })) };
    };
    try {
      const warmUp = slices.shift().slice(0, TRAINING.batchSequences);
      await checkSameGradient(spec, placement, peer, warmUp);
      await race(warmUp);
      const runs = [];
      for (const sentences of slices) runs.push(await race(sentences));
      const rateOf = (side) => median(runs.map((run) => run[side]));
      return { ours: rateOf('ours'), peer: rateOf('peer'), unit: 'examples/s' };
    } finally {
      trainer.close();
      await peer.stop();
    }
  });
}
