// Cuts a transformer down to some of its layers, and to the feed-forward units that matter most.
import { range } from '../../dist/base/collections.js';
import { runJob } from '../../dist/engine/addon.js';
import { specOf } from '../../dist/model/folder.js';
import { unrounded } from './teacher.mjs';

const inLayer = (layer, name) => `encoder.layer.${layer}.${name}`;

/**
 * Each unit's Fisher information: the mean square of the loss's slope as the unit is turned down. The
 * labels are drawn from the model's own probabilities, so the slopes of different words do not cancel.
 */
export async function unitImportance(model, batches, rows, placement, random) {
  const { tensors, config } = model.encoder;
  const names = range(config.layers).map((layer) => inLayer(layer, 'output.dense.weight'));
  const weights = await Promise.all(names.map((name) => unrounded(tensors, name)));
  const importance = names.map(() => new Float64Array(config.intermediate));
  const options = {
    trainable: names,
    ...{ batchSequences: 1024, maxGradientNorm: 1, threads: placement.threads },
    ...{ encoderLearningRate: 0, headLearningRate: 0, weightDecay: 0, warmupShare: 0, dropout: 0 },
  };
  for await (const batch of batches) {
    const spec = { ...specOf(model, rows), ...placement };
    const gradients = await runJob((core) => core.gradients(spec, drawn(batch, random), options));
    for (const [layer, name] of names.entries()) {
      const slopes = new Float64Array(config.intermediate);
      for (const [i, weight] of weights[layer].values.entries())
        slopes[i % config.intermediate] += weight * gradients[name].values[i];
      for (const [unit, slope] of slopes.entries()) importance[layer][unit] += slope ** 2;
    }
  }
  return importance;
}

function drawn({ vectors, ...batch }, random) {
  const { candidateOffsets } = batch;
  const labels = new Float32Array(batch.labels.length);
  for (let target = 1; target < candidateOffsets.length; target++) {
    let [choice, left] = [
      candidateOffsets[target - 1],
      random.next() - batch.labels[candidateOffsets[target - 1]],
    ];
    while (left > 0 && choice + 1 < candidateOffsets[target]) left -= batch.labels[++choice];
    labels[choice] = 1;
  }
  return { ...batch, labels };
}

export async function pruned(model, importance, { layers, intermediate }) {
  const { tensors, config } = model.encoder;
  const kept = Object.fromEntries(
    Object.entries(tensors).filter(([name]) => !name.startsWith('encoder.layer.')),
  );
  for (const [place, layer] of layers.entries()) {
    const units = range(config.intermediate)
      .sort((a, b) => importance[layer][b] - importance[layer][a])
      .slice(0, intermediate);
    const prefix = inLayer(layer, '');
    for (const name of Object.keys(tensors)) {
      if (!name.startsWith(prefix) || name.endsWith('.scales')) continue;
      const tensor = await unrounded(tensors, name);
      kept[inLayer(place, name.slice(prefix.length))] = withUnits(tensor, units, config);
    }
  }
  const changed = { ...config, layers: layers.length, intermediate };
  return { ...model, encoder: { ...model.encoder, config: changed, tensors: kept } };
}

/** Keeps some places along the axis, if any, that is as long as the feed-forward layer is wide. */
function withUnits({ shape, values }, units, { intermediate }) {
  if (!shape.includes(intermediate)) return { shape, values };
  const [rows, columns] = [shape[0], shape[1] ?? 1].map((n) =>
    n === intermediate ? units : range(n),
  );
  const width = shape[1] ?? 1;
  return {
    shape: shape.map((n) => (n === intermediate ? units.length : n)),
    values: Float32Array.from(rows.flatMap((row) => columns.map((i) => values[row * width + i]))),
  };
}
