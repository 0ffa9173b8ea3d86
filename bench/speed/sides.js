// The sides of the `encode` and `tag` rows. Each has `run(slice)`, which gives its seconds,
// `vectorsOf(slice)`, which gives the targets' vectors end to end, and `stop()`.
import { fork } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { range } from '../../dist/base/collections.js';
import { environment } from '../../scripts/python.mjs';
import { startPythonPeer } from './common.js';
import { installPeer, PEERS, prepareOnnxModel } from './peers.js';
import { readSlices } from './slices.js';

const CALIBRATION_SENTENCES = 300;

function reply(child) {
  return new Promise((resolve, reject) => {
    const onExit = () => reject(new Error('A contestant died.'));
    child.once('exit', onExit).once('message', (message) => {
      child.off('exit', onExit);
      resolve(message);
    });
  });
}

/** Starts a side of contestant.js, as `processes` copies that share the sentences. */
export async function startContestant(settings, { processes = 1, execArgv = [] } = {}) {
  const children = range(processes).map(() =>
    fork(new URL('contestant.js', import.meta.url), [JSON.stringify(settings)], {
      execArgv,
      serialization: 'advanced',
      stdio: ['ignore', 2, 2, 'ipc'],
    }),
  );
  await Promise.all(children.map(reply));
  const ask = ({ sentences, targetCount }, options) =>
    Promise.all(
      children.map((child, share) => {
        const own = sentences.filter((_, i) => i % processes === share);
        child.send({ sentences: own, targetCount, ...options });
        return reply(child);
      }),
    );
  return {
    run: async (slice, options) =>
      Math.max(...(await ask(slice, options)).map(({ seconds }) => seconds)),
    vectorsOf: async (slice, options) =>
      (await ask(slice, { ...options, withVectors: true }))
        .map(({ vectors }) => vectors)
        .reduce((all, share) => all.map((value, i) => value + share[i])),
    stop() {
      for (const child of children) child.kill();
    },
  };
}

/** The side and the options, among `trials`, that are fastest on this slice. The other sides are stopped. */
async function fastest(name, trials, slice) {
  let best = { seconds: Infinity };
  for (const trial of trials) {
    const { side, options } = trial;
    await side.run(slice, options); // a peer may compile a kernel for each new shape
    const seconds = await side.run(slice, options);
    if (seconds < best.seconds) best = { ...trial, seconds };
  }
  const { side, options } = best;
  console.error(`${name} is fastest with ${JSON.stringify(options)}.`);
  for (const trial of trials) if (trial.side !== side) trial.side.stop();
  return {
    options,
    run: (sentences) => side.run(sentences, options),
    vectorsOf: (sentences) => side.vectorsOf(sentences, options),
    stop: side.stop,
  };
}

/** One side for all the threads, or one for each. */
const layouts = (threads) => [...new Set([1, threads])];

/** onnxruntime-node or onnxruntime-web, at its best process layout and batch size. */
export async function startOrt(library, threads, trial, batchSizes) {
  installPeer(library);
  const model = prepareOnnxModel();
  const trials = [];
  for (const processes of layouts(threads)) {
    const settings = { side: 'ort', library, model, threads: threads / processes };
    const side = await startContestant(settings, { processes });
    trials.push(...batchSizes.map((batchSize) => ({ side, options: { processes, batchSize } })));
  }
  return fastest(library, trials, trial);
}

/** OpenVINO, at its best number of streams, precision and batch size. */
export async function startOpenvino(threads, trial) {
  const bin = environment('openvino', ['openvino', 'nncf', 'huggingface_hub']);
  mkdirSync(PEERS, { recursive: true });
  const { ask, stop } = startPythonPeer(join(bin, 'python'), 'openvino_peer.py', {
    folder: PEERS,
    threads,
  });
  const [calibration] = await readSlices(0, CALIBRATION_SENTENCES);
  await ask({ task: 'quantise', sentences: calibration.sentences });
  const encode = ({ sentences }, options) => ask({ task: 'encode', sentences, ...options });
  const side = {
    run: async (slice, options) => (await encode(slice, options)).seconds,
    vectorsOf: async (slice, options) =>
      Float32Array.from((await encode(slice, { ...options, withVectors: true })).vectors),
    stop,
  };
  const trials = (await ask({ task: 'precisions' })).flatMap((precision) =>
    layouts(threads).flatMap((streams) =>
      [4, 8, 16].map((batchSize) => ({ side, options: { precision, streams, batchSize } })),
    ),
  );
  const best = await fastest('OpenVINO', trials, trial);
  const kernels = await ask({ task: 'kernels', precision: best.options.precision });
  console.error(`OpenVINO's products run in ${kernels.join(', ')}.`);
  return best;
}

export function startTransformersJs(threads) {
  installPeer('@huggingface/transformers');
  return startContestant({ side: 'transformersJs', threads });
}
