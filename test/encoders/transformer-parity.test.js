// The native transformer beside Hugging Face transformers.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import test from 'ava';
import { loadEncoder } from '../../dist/encoders/checkpoint.js';
import { addon } from '../../dist/engine/addon.js';
import { batchOf } from '../../dist/engine/batch.js';
import { Network } from '../../dist/engine/network.js';
import { readSafetensors } from '../../dist/weights/safetensors.js';
import { environment } from '../../scripts/python.mjs';
import { deepTest, ENCODER, freshPath, largestGap, testIf } from '../support/index.js';

const python = join(environment('reference', ['torch', 'transformers']), 'python');
const FP32 = { device: 'cpu', precision: 'fp32', threads: 1 };
const gpuTest = testIf(addon().capabilities().cudaDevices > 0, 'no GPU', test.serial);

const USAGES = [
  ['She sat on the bank.', 'bank', [0, 1], [1, 0], 1],
  ['She sat on the bank.', 'sat', [2, 0, 1], [0.2, 0.5, 0.3], 2],
  ['🙂 Café (unfathomableness), İstanbul замок!', 'unfathomableness', [1, 2], [0, 1], 0.5],
  [`${'far away, '.repeat(50)}a river bank`, 'river bank', [0, 2], [1, 0], 0],
].map(([text, word, candidates, label, weight]) => {
  const start = text.indexOf(word);
  const from = [...text.slice(0, start)].length;
  return {
    text,
    start,
    end: start + word.length,
    from,
    to: from + word.length,
    candidates,
    label,
    weight,
  };
});

function reference(request) {
  const folder = freshPath('checkpoint');
  const input = JSON.stringify({ encoder: ENCODER, usages: USAGES, folder, ...request });
  return {
    folder,
    ...JSON.parse(
      execFileSync(python, ['test/support/reference.py'], {
        input,
        stdio: 'pipe',
        maxBuffer: 2 ** 28,
      }),
    ),
  };
}

async function checkVectors(t, name, { vectors }, placement = FP32, tolerance = 1e-4) {
  const encoder = await loadEncoder(name);
  const batch = await batchOf(
    encoder,
    USAGES.map(({ text, start, end }) => ({ text, start, end })),
  );
  for (const appendSentence of [false, true]) {
    const network = await Network.open(
      { encoder: { ...encoder.config, appendSentence }, tensors: encoder.tensors },
      placement,
    );
    const gap = largestGap(
      await network.run(batch),
      appendSentence ? vectors.flat(2) : vectors.flatMap(([target]) => target),
    );
    t.log(`largest difference: ${gap}`);
    t.true(gap < tolerance);
    await network.close();
  }
}

test.serial('MiniLM matches to 1e-4 in fp32', (t) => checkVectors(t, ENCODER, reference()));
gpuTest('MiniLM matches on CUDA in fp32', (t) =>
  checkVectors(t, ENCODER, reference(), { ...FP32, device: 'cuda:0' }),
);
gpuTest('MiniLM is close on CUDA in bf16', (t) =>
  checkVectors(t, ENCODER, reference(), { device: 'cuda:0', precision: 'bf16', threads: 1 }, 0.1),
);

for (const encoder of [
  'google-bert/bert-base-uncased',
  'sentence-transformers/all-mpnet-base-v2',
  'distilbert/distilbert-base-uncased',
  'FacebookAI/roberta-base',
  'sentence-transformers/paraphrase-multilingual-mpnet-base-v2',
]) {
  deepTest(`${encoder} matches to 1e-4 in fp32`, (t) =>
    checkVectors(t, encoder, reference({ encoder })),
  );
}

for (const tiny of [
  { model_type: 'mpnet', intermediate_size: 40 },
  { model_type: 'roberta', intermediate_size: 40, pad_token_id: 1 },
  { model_type: 'distilbert', hidden_dim: 40 },
]) {
  test.serial(`a small ${tiny.model_type} matches`, (t) => {
    const expected = reference({ tiny });
    return checkVectors(t, expected.folder, expected);
  });
}

async function checkTraining(t, device) {
  const training = {
    epochs: 4,
    batchSequences: 8,
    encoderLearningRate: 0.01,
    headLearningRate: 0.05,
    weightDecay: 0.1,
    warmupShare: 0.5,
    maxGradientNorm: 0.1,
    dropout: 0,
    seed: 1,
    threads: 1,
  };
  const expected = reference({
    tiny: { model_type: 'bert', intermediate_size: 40 },
    training,
    rateFactors: [0.5, 1, 1, 0.5],
  });
  const encoder = await loadEncoder(expected.folder);
  const tensors = {
    ...encoder.tensors,
    ...(await readSafetensors(join(expected.folder, 'head.safetensors'))),
  };
  const args = [
    { encoder: encoder.config, head: { classes: 3, parts: 1 }, tensors, ...FP32, device },
    await batchOf(encoder, USAGES),
    { ...training, trainable: Object.keys(tensors) },
  ];

  const gradients = await addon().gradients(...args).result;
  const trained = await addon().train(...args).result;
  t.deepEqual(Object.keys(gradients).sort(), Object.keys(expected.gradients).sort());
  for (const name of Object.keys(gradients)) {
    t.true(
      largestGap(gradients[name].values, expected.gradients[name]) < 1e-5,
      `gradient of ${name}`,
    );
    // A key's bias has no effect, so Adam scales up nothing but rounding noise there.
    if (!name.endsWith('key.bias'))
      t.true(largestGap(trained[name].values, expected.trained[name]) < 1e-3, `trained ${name}`);
  }
}

test.serial('gradients and AdamW steps match on a small BERT', (t) => checkTraining(t, 'cpu'));
gpuTest('gradients and AdamW steps match on CUDA', (t) => checkTraining(t, 'cuda:0'));
