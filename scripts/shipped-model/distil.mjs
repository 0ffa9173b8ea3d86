// Trains a student beside its teacher, a segment at a time, so that no labels need to be stored.
import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { range } from '../../dist/base/collections.js';
import { Random } from '../../dist/base/random.js';
import { trainableTensors } from '../../dist/encoders/transformer.js';
import { Trainer } from '../../dist/engine/trainer.js';
import { withTensors } from '../../dist/learn/student.js';
import { specOf } from '../../dist/model/folder.js';
import { batchFor } from './examples.mjs';

const SEGMENT_SENTENCES = 6000;
const SEGMENTS_A_CHECKPOINT = 4;

/** Each source gives its share of every segment, and goes through all its sentences before it repeats one. */
export function mixture(sources, seed) {
  const shuffled = sources.map(({ sentences }) => new Random(seed).shuffled(sentences));
  return (segment, size = SEGMENT_SENTENCES) =>
    new Random(seed + segment).shuffled(
      sources.flatMap((source, i) => {
        const count = Math.round(source.share * size);
        return range(count, segment * count).map((n) => ({
          ...shuffled[i][n % shuffled[i].length],
          source,
        }));
      }),
    );
}

/** Carries on from the checkpoint, if there is one. `frozenRows` lets the head's later rows learn. */
export async function distil(student, recipe, { checkpoint, placement, log, ...tools }) {
  const { sentences, sources, seed, frozenRows, ...schedule } = recipe;
  const segments = Math.ceil(sentences / SEGMENT_SENTENCES);
  let saved = existsSync(checkpoint)
    ? JSON.parse(readFileSync(checkpoint, 'utf8'))
    : { done: 0, tensors: {} };
  const head = frozenRows ? ['head.weight', 'head.bias'] : [];
  const trainer = await Trainer.open(
    specOf(withTensors(student, saved.tensors), tools.lexicon.rowCount),
    {
      trainable: [
        ...trainableTensors(student.encoder),
        ...['head.projection.weight', 'head.projection.bias', ...head],
      ],
      weightDecay: 0.01,
      maxGradientNorm: 1,
      frozenRows,
      ...schedule,
    },
    placement,
  );
  const sentencesOf = mixture(sources, seed);
  const labelled = (segment) =>
    segment < segments &&
    batchFor(sentencesOf(segment), { ...tools, ...recipe }, new Random(segment));
  let next = labelled(saved.done);
  for (let done = saved.done; done < segments; ) {
    const batch = await next;
    const [from, to] = [done / segments, ++done / segments];
    next = labelled(done);
    await trainer.train(batch, { epochs: 1, from, to, seed: seed + done });
    if (done % SEGMENTS_A_CHECKPOINT > 0 && done < segments) continue;
    const tensors = await trainer.save(`${checkpoint}.${done}`, done < segments);
    writeFileSync(`${checkpoint}.next`, JSON.stringify({ done, tensors }));
    renameSync(`${checkpoint}.next`, checkpoint);
    rmSync(`${checkpoint}.${saved.done}`, { force: true });
    saved = { done, tensors };
    log(`${done} of ${segments} segments, the last of ${batch.tokens.length} tokens`);
  }
  trainer.close();
  return withTensors(student, saved.tensors);
}
