// A model that gives both its vectors and its probabilities, from one pass.
import { softmax } from '../../dist/base/probabilities.js';
import { dot, normaliseParts } from '../../dist/base/vectors.js';
import { batchOf } from '../../dist/encoders/batching.js';
import { Network } from '../../dist/engine/network.js';
import { runInChunks } from '../../dist/model/classifier.js';
import { headRow } from '../../dist/model/head.js';
import { BinaryFile } from '../../dist/weights/binary-file.js';
import { floatsOf } from '../../dist/weights/quantise.js';

/** A tensor in memory and in fp32, however it is stored. */
export async function unrounded(tensors, name) {
  const { shape, dtype, path, byteOffset, byteLength } = tensors[name];
  if (dtype !== 'I8') return { shape, values: await floatsOf(tensors[name]) };
  const bytes = await BinaryFile.use(path, (file) => file.read(byteOffset, byteLength));
  const scales = await floatsOf(tensors[`${name}.scales`]);
  const values = new Float32Array(new Int8Array(bytes.buffer, bytes.byteOffset, byteLength));
  for (let i = 0; i < values.length; i++) values[i] *= scales[Math.floor(i / shape[1])];
  return { shape, values };
}

export class Teacher {
  static async open({ manifest, encoder }, lexicon, placement, knowsTodaysEnglish) {
    const { config, tensors } = encoder;
    const { rank } = manifest.architecture;
    const network = await Network.open({ encoder: config, rank, tensors }, placement);
    const head = {
      'head.weight': await unrounded(tensors, 'head.weight'),
      'head.bias': await unrounded(tensors, 'head.bias'),
    };
    return Object.assign(new Teacher(), {
      network,
      encoder,
      rank,
      head,
      lexicon,
      knowsTodaysEnglish,
    });
  }

  /** Each of length 1. */
  vectors(usages) {
    const { network, encoder, rank } = this;
    return runInChunks(
      network,
      usages.map(({ text, start, end }) => ({ text, start, end })),
      (chunk) => batchOf(encoder, chunk),
      (values, chunk) =>
        chunk.map((_, i) => normaliseParts(values.subarray(i * rank, (i + 1) * rank), 1)),
    );
  }

  score(vector, row) {
    return dot(vector, headRow(this.head, row)) + this.head['head.bias'].values[row];
  }

  probabilities(vector, candidates) {
    return softmax(candidates.map((i) => this.score(vector, this.lexicon.rowOf(i))));
  }

  close() {
    return this.network.close();
  }
}
