// Networks of any shape with seeded random weights, and batches for them.
import { range } from '../../dist/base/collections.js';
import { Random } from '../../dist/base/random.js';
import { untrainedLstm } from '../../dist/encoders/bilstm.js';
import { addon } from '../../dist/engine/addon.js';
import { BatchBuilder } from '../../dist/engine/batch.js';

export const VOCABULARY_SIZE = 250;
export const CLASSES = 4;

function randomTensors(shapes) {
  const random = new Random(1);
  const tensors = {};
  for (const [name, shape] of shapes) {
    const values = new Float32Array(shape.reduce((a, b) => a * b));
    const centre = name.endsWith('LayerNorm.weight') ? 1 : 0;
    const limit = shape.length > 1 ? Math.sqrt(3 / shape[1]) : 0.2;
    for (let i = 0; i < values.length; i++) values[i] = centre + limit * (2 * random.next() - 1);
    tensors[name] = { shape, values };
  }
  return tensors;
}

function* transformerShapes({ hidden, intermediate, ...config }) {
  yield ['embeddings.word_embeddings.weight', [config.vocabularySize, hidden]];
  yield ['embeddings.position_embeddings.weight', [config.positions, hidden]];
  yield ['embeddings.token_type_embeddings.weight', [config.tokenTypes, hidden]];
  if (config.marksCapitals) yield ['embeddings.capitals.weight', [hidden]];
  if (config.distanceBuckets)
    yield ['encoder.relative_attention_bias.weight', [config.distanceBuckets, config.heads]];
  const layer = {
    'attention.self.query': [hidden, hidden],
    'attention.self.key': [hidden, hidden],
    'attention.self.value': [hidden, hidden],
    'attention.output.dense': [hidden, hidden],
    'attention.output.LayerNorm': [hidden],
    'intermediate.dense': [intermediate, hidden],
    'output.dense': [hidden, intermediate],
    'output.LayerNorm': [hidden],
  };
  const parts = range(config.layers).flatMap((i) =>
    Object.entries(layer).map(([name, shape]) => [`encoder.layer.${i}.${name}`, shape]),
  );
  for (const [name, shape] of [['embeddings.LayerNorm', [hidden]], ...parts]) {
    yield [`${name}.weight`, shape];
    yield [`${name}.bias`, [shape[0]]];
  }
}

export function randomTransformer(settings) {
  const encoder = {
    kind: 'transformer',
    vocabularySize: VOCABULARY_SIZE,
    hidden: 128,
    layers: 2,
    heads: 2,
    intermediate: 256,
    positions: 512,
    firstPosition: 0,
    tokenTypes: 2,
    distanceBuckets: 0,
    epsilon: 1e-5,
    separatorId: 0,
    outputLayers: 1,
    appendSentence: false,
    ...settings,
  };
  return { encoder, tensors: randomTensors(transformerShapes(encoder)) };
}

export function randomStaticVectors(width) {
  return {
    encoder: { kind: 'static', vocabularySize: VOCABULARY_SIZE, width },
    tensors: randomTensors([['vectors', [VOCABULARY_SIZE, width]]]),
  };
}

export async function randomBilstm(settings) {
  const table = randomStaticVectors(50);
  const encoder = { ...table.encoder, kind: 'bilstm', cells: 64, layers: 2, ...settings };
  return {
    encoder,
    tensors: { ...table.tensors, ...(await untrainedLstm(encoder, new Random(1))) },
  };
}

export function withHead(spec, width) {
  const head = randomTensors([
    ['head.weight', [CLASSES, width]],
    ['head.bias', [CLASSES]],
  ]);
  return { ...spec, head: { classes: CLASSES, parts: 1 }, tensors: { ...spec.tensors, ...head } };
}

/** A bi-encoder: each class is defined by a sequence of four tokens. */
export function withDefinitions(spec, scale = 20) {
  const definitions = randomBatch(Array(CLASSES).fill(4), { seed: 2 });
  return { ...spec, head: { kind: 'definitions', definitions, scale } };
}

export function withProjection(spec, width, rank) {
  const projection = randomTensors([
    ['head.projection.weight', [rank, width]],
    ['head.projection.bias', [rank]],
  ]);
  return { ...spec, rank, tensors: { ...spec.tensors, ...projection } };
}

/** Trains for one run, and returns the tensors that learned. */
export async function trainOnce(spec, examples, options, placement = {}) {
  const trainer = await addon().openTrainer({ ...spec, ...placement }, { ...placement, ...options })
    .result;
  try {
    await trainer.train(examples, options).result;
    return await trainer.tensors().result;
  } finally {
    trainer.close();
  }
}

/**
 * Sequences of these lengths. A target's label follows from its first token, so it can be learned.
 * `spell` turns a token into the ids that stand for it.
 */
export function randomBatch(lengths, { seed = 1, isLabelled = false, spell = (id) => [id] } = {}) {
  const random = new Random(seed);
  const builder = new BatchBuilder();
  const candidates = range(CLASSES);
  for (const length of lengths) {
    const ids = range(length).map(() => random.below(20));
    const size = spell(0).length;
    builder.addSequence(ids.flatMap(spell));
    for (let i = random.below(Math.min(length, 4)); i < length; i += 4) {
      const label = candidates.map((candidate) => Number(candidate === ids[i] % CLASSES));
      const end = Math.min(length, i + (i % 3 === 0 ? 2 : 1));
      builder.addTarget(i * size, end * size, isLabelled ? { candidates, label } : {});
    }
  }
  return builder.build();
}
