// What the `train` and `gpu` rows share. A sentence is its token `ids` and its `targets`, each as
// [start, end, sense]. The labels are made up, which changes neither side's work.
import { range, sum } from '../../dist/base/collections.js';
import { addon } from '../../dist/engine/addon.js';
import { BatchBuilder } from '../../dist/engine/batch.js';
import { Trainer } from '../../dist/engine/trainer.js';
import { TRAINING } from './common.js';

export const HEAD = { classes: 1000, sensesPerWord: 4 };

export const senseOf = (tokenId) => tokenId % (HEAD.classes - HEAD.sensesPerWord);

/** A word's senses are neighbouring classes, and the first is its label. */
export function batchOf(sentences, isLabelled = false) {
  const builder = new BatchBuilder();
  const label = range(HEAD.sensesPerWord).map((i) => Number(i === 0));
  for (const { ids, targets } of sentences) {
    builder.addSequence(ids);
    for (const [start, end, sense] of targets) {
      const target = isLabelled ? { candidates: range(HEAD.sensesPerWord, sense), label } : {};
      builder.addTarget(start, end, target);
    }
  }
  return builder.build();
}

export function checkClose(what, ours, theirs, tolerance) {
  const lengthOf = (values) => Math.sqrt(sum(values.map((value) => value ** 2)));
  const error = lengthOf(theirs.map((value, i) => value - ours[i])) / lengthOf(theirs);
  if (!(error < tolerance))
    throw new Error(`The two sides' ${what} differ by ${error} of their length.`);
}

export async function timed(work) {
  const start = performance.now();
  const result = await work();
  return { result, seconds: (performance.now() - start) / 1000 };
}

/** Checks both sides' gradients on `sample`. `race` then gives each side's rate over an epoch. */
export async function prepareTraining(peer, { encoder, tensors }, placement, sample, tolerance) {
  const spec = { encoder, head: { classes: HEAD.classes, parts: 1 }, tensors };
  // The embeddings' gradient has passed through every layer.
  const name = 'embeddings.LayerNorm.weight';
  const options = { ...TRAINING, ...placement, trainable: [name], dropout: 0, epochs: 1, seed: 1 };
  const job = addon().gradients({ ...spec, ...placement }, batchOf(sample, true), options);
  const ours = (await job.result)[name].values;
  const theirs = await peer.ask({ task: 'gradient', sentences: sample, name });
  checkClose('gradients', ours, theirs, tolerance);

  const trainable = Object.keys(tensors);
  const trainer = await Trainer.open(spec, { ...TRAINING, trainable }, placement);
  const race = async (sentences) => {
    const own = await timed(() => trainer.train(batchOf(sentences, true), { epochs: 1, seed: 1 }));
    const peerSeconds = await peer.ask({ task: 'epoch', sentences });
    return { ours: sentences.length / own.seconds, peer: sentences.length / peerSeconds };
  };
  return { race, close: () => trainer.close() };
}
