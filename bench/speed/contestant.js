// One side of a row, in a process of its own: two ONNX Runtimes cannot share one, and polyseme may
// be denied its addons. It answers each message of sentences with the seconds that they took.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { chunks } from '../../dist/base/collections.js';
import { batchOf } from '../../dist/encoders/batching.js';
import { loadEncoder } from '../../dist/encoders/checkpoint.js';
import { Network } from '../../dist/engine/network.js';
import { placeInference } from '../../dist/engine/placement.js';
import { load } from '../../dist/index.js';
import { PEERS, requirePeer } from './peers.js';
import { ENCODER } from './slices.js';

const WIDTH = 384;

/** The mean of each target's token vectors. `hidden` is [sentences, length, WIDTH]. */
function pool(hidden, length, sentences, vectors) {
  for (const [row, { firstTarget, tokenRanges }] of sentences.entries()) {
    for (const [i, [start, end]] of tokenRanges.entries()) {
      const to = (firstTarget + i) * WIDTH;
      for (let token = start; token < end; token++) {
        const from = (row * length + token) * WIDTH;
        for (let d = 0; d < WIDTH; d++) vectors[to + d] += hidden[from + d] / (end - start);
      }
    }
  }
}

const SIDES = {
  // All of tagging, from raw text to spans.
  async tagger({ model: name, threads }) {
    const model = await load(name, { device: 'cpu', threads });
    console.error(`polyseme tags in ${model.placement.engine}.`);
    return async (sentences) => {
      const texts = sentences.map(({ text }) => text);
      let count = 0;
      for await (const { spans } of model.tagAll(texts)) count += spans.length;
      if (count < 3 * texts.length) throw new Error(`Only ${count} words were tagged.`);
    };
  },

  // From raw text, so it alone pays for finding each target's tokens.
  async encoder({ threads }) {
    const encoder = await loadEncoder(ENCODER);
    const network = await Network.open(
      { encoder: encoder.config, tensors: encoder.tensors },
      placeInference({ device: 'cpu', threads }),
    );
    return async (sentences, vectors) => {
      const answers = [];
      for (const chunk of chunks(sentences, 64)) {
        const usages = chunk.flatMap(({ text, targets }) =>
          targets.map((target) => ({ text, ...target })),
        );
        const answer = network.run(await batchOf(encoder, usages));
        answers.push(answer.then((values) => vectors.set(values, chunk[0].firstTarget * WIDTH)));
      }
      await Promise.all(answers);
    };
  },

  // Handed token ids, and sorts them by length so that padding is least.
  async ort({ library, model, threads }) {
    const { env, InferenceSession, Tensor } = requirePeer(library);
    env.wasm.numThreads = threads;
    const session = await InferenceSession.create(readFileSync(model), {
      intraOpNumThreads: threads,
      graphOptimizationLevel: 'all',
    });
    return async (sentences, vectors, batchSize) => {
      for (const batch of chunks(
        sentences.toSorted((a, b) => b.ids.length - a.ids.length),
        batchSize,
      )) {
        const length = batch[0].ids.length;
        const [ids, mask, types] = [0, 0, 0].map(() => new BigInt64Array(batch.length * length));
        for (const [row, sentence] of batch.entries()) {
          ids.set(sentence.ids.map(BigInt), row * length);
          mask.fill(1n, row * length, row * length + sentence.ids.length);
        }
        const tensor = (values) => new Tensor('int64', values, [batch.length, length]);
        const output = await session.run({
          input_ids: tensor(ids),
          attention_mask: tensor(mask),
          token_type_ids: tensor(types),
        });
        pool(output.last_hidden_state.data, length, batch, vectors);
      }
    };
  },

  async transformersJs({ threads }) {
    const { env, pipeline } = requirePeer('@huggingface/transformers');
    env.cacheDir = join(PEERS, 'models');
    const extract = await pipeline('feature-extraction', 'Xenova/all-MiniLM-L6-v2', {
      session_options: { intraOpNumThreads: threads },
    });
    return async (sentences, vectors) => {
      for (const batch of chunks(sentences, 32)) {
        const hidden = await extract(batch.map(({ text }) => text));
        pool(hidden.data, hidden.dims[1], batch, vectors);
      }
    };
  },
};

const settings = JSON.parse(process.argv[2]);
const encode = await SIDES[settings.side](settings);
process.on('message', async ({ sentences, targetCount, batchSize, withVectors }) => {
  const vectors = new Float32Array(targetCount * WIDTH);
  const start = performance.now();
  await encode(sentences, vectors, batchSize);
  process.send({ seconds: (performance.now() - start) / 1000, ...(withVectors && { vectors }) });
});
process.send('ready');
