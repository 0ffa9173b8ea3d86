// The last step of teaching today's English, which wins back some of what was forgotten.
import { withTensors } from '../../dist/learn/student.js';
import { WORDNET_ROWS } from '../../dist/lexicon/english.js';
import { unrounded } from './teacher.mjs';

/**
 * Moves the weights only `share` of the way from `before` to `after` (Wortsman et al. 2022).
 * The written sentences make the newer senses seem commoner than they are, which `newSenseBias` offsets.
 */
export async function blended(before, after, { share, newSenseBias }) {
  const [from, to] = [before.encoder.tensors, after.encoder.tensors];
  const tensors = {};
  for (const name of Object.keys(to).filter((name) => to[name] !== from[name])) {
    const [start, { shape, values }] = [await unrounded(from, name), await unrounded(to, name)];
    const mixed = values.map((value, i) => start.values[i] + share * (value - start.values[i]));
    tensors[name] = { shape, values: mixed };
  }
  const biases = tensors['head.bias'].values;
  for (let row = WORDNET_ROWS; row < biases.length; row++) biases[row] += newSenseBias;
  return withTensors(after, tensors);
}
