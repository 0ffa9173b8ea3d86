import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { chunks } from '../../dist/base/collections.js';
import { Random } from '../../dist/base/random.js';
import { readDocuments } from '../../dist/index.js';
import { segmenter } from '../../dist/text/english/analyser.js';
import { environment } from '../../scripts/python.mjs';

const REPEATS = 5;

// Hugging Face Trainer's defaults, but for the size of a batch.
export const TRAINING = {
  batchSequences: 32,
  encoderLearningRate: 5e-5,
  headLearningRate: 5e-5,
  weightDecay: 0,
  warmupShare: 0,
  maxGradientNorm: 1,
  dropout: 0.1,
};

/** Sentences of Wikipedia: a warm-up slice, then one for each repeat. No sentence occurs twice. */
export async function readTexts(seed, size) {
  const sentencesPerSlice = Math.ceil(size);
  const texts = new Set();
  let skipped = new Random(seed).below(3000);
  for await (const { text } of readDocuments(join(process.env.POLYSEME_DATA, 'en/corpus'))) {
    if (skipped-- > 0) continue;
    for (const { start, end } of segmenter.sentences(text)) {
      if (end - start <= 600 && /\w/.test(text.slice(start, end)))
        texts.add(text.slice(start, end));
    }
    if (texts.size >= (REPEATS + 1) * sentencesPerSlice) break;
  }
  return [...chunks(texts, sentencesPerSlice)].slice(0, REPEATS + 1);
}

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** Starts a script of this folder that answers each line of JSON with another. */
export function startPythonPeer(python, script, settings) {
  const path = fileURLToPath(new URL(script, import.meta.url));
  const child = spawn(python, ['-B', path, JSON.stringify(settings)], {
    stdio: ['pipe', 'pipe', 2],
  });
  const closed = once(child, 'close');
  const answers = createInterface(child.stdout)[Symbol.asyncIterator]();
  return {
    async ask(request) {
      child.stdin.write(`${JSON.stringify(request)}\n`);
      const { done, value } = await answers.next();
      if (done) throw new Error(`${script} died.`);
      return JSON.parse(value);
    },
    stop() {
      child.kill();
      return closed;
    },
  };
}

/** Each side's median rate. The first run is the warm-up. */
export function medianRates(runs, unit) {
  const rateOf = (side) => median(runs.slice(1).map((run) => run[side]));
  return { ours: rateOf('ours'), peer: rateOf('peer'), unit };
}

export function gpuPython() {
  return (
    process.env.POLYSEME_GPU_PYTHON ??
    join(environment('gpu', ['torch>=2.11', 'transformers', 'accelerate']), 'python')
  );
}
