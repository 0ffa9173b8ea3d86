// One side of an `encode` row, in a process of its own: two ONNX Runtimes cannot share one.
// It answers each message of sentences with their target vectors, end to end.
import { join } from 'node:path';
import { chunks } from '../../dist/base/collections.js';
import { PEERS, requirePeer } from './peers.js';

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
  // From raw text, so it alone pays for finding each target's tokens.
  async polyseme({ encoder: name, layers, threads }) {
    const { loadEncoder } = await import('../../dist/encoders/checkpoint.js');
    const { batchOf } = await import('../../dist/encoders/batching.js');
    const { Network } = await import('../../dist/engine/network.js');
    const { placeInference } = await import('../../dist/engine/placement.js');
    const encoder = await loadEncoder(name);
    // As in tune_onnx.py, layers past the sixth repeat the first six.
    const again = Object.entries(encoder.tensors).map(([tensor, values]) => [
      tensor.replace(/(?<=layer\.)\d/, (layer) => Number(layer) + 6),
      values,
    ]);
    const network = await Network.open(
      {
        encoder: { ...encoder.config, layers },
        tensors: { ...encoder.tensors, ...Object.fromEntries(again) },
      },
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
  async ort({ model, threads }) {
    const { InferenceSession, Tensor } = requirePeer('onnxruntime-node');
    const session = await InferenceSession.create(model, {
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
process.on('message', async ({ sentences, targetCount, batchSize }) => {
  const vectors = new Float32Array(targetCount * WIDTH);
  const start = performance.now();
  await encode(sentences, vectors, batchSize);
  process.send({ seconds: (performance.now() - start) / 1000, vectors });
});
process.send('ready');
