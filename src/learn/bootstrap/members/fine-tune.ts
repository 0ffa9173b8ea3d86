import { type Encoder, layerOf } from '../../../encoders/checkpoint.js';
import type { NetworkSpec } from '../../../engine/addon.js';
import type { Batch } from '../../../engine/batch.js';
import type { Workshop } from '../../workshop.js';
import type { FineTuning } from '../recipe.js';
import { HEAD_TENSORS, type Head } from './heads.js';

/** Trains an encoder's top layers together with a head, and returns the whole network. */
export async function fineTune(
  { config, tensors }: Encoder,
  head: Head,
  examples: Batch,
  {
    layers,
    epochs,
    learningRate,
    parts,
    headLearningRate,
  }: FineTuning & { parts: number; headLearningRate: number },
  workshop: Workshop,
  stage: string,
): Promise<NetworkSpec> {
  const learns = (name: string): boolean => (layerOf(name) ?? -Infinity) >= config.layers - layers;
  const spec = {
    encoder: config,
    head: { classes: head['head.bias'].values.length, parts },
    tensors: { ...tensors, ...head },
  };
  const trainable = [...HEAD_TENSORS, ...Object.keys(tensors).filter(learns)];
  const trained = await workshop.train(
    spec,
    examples,
    { trainable, epochs, encoderLearningRate: learningRate, headLearningRate },
    stage,
  );
  return { ...spec, tensors: { ...spec.tensors, ...trained } };
}
