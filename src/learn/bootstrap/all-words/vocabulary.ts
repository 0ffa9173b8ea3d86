// Most of the sense encoder is its embeddings, and half of those are of scripts that a language never uses.
import { chunks } from '../../../base/collections.js';
import { askOnce } from '../../../base/threads.js';
import { type Transformer, withConfig } from '../../../encoders/transformer.js';
import { filledTensor } from '../../../engine/tensors.js';
import { subwordTokenizer } from '../../../tokenizers/subwords.js';
import { outsideScripts, type Trimmed } from '../../../tokenizers/trim.js';
import { floatsOf } from '../../../weights/quantise.js';
import { SENSE_ENCODER, WORD_EMBEDDINGS } from '../../sense-encoder.js';

const TRIM_THREAD = new URL('../../../tokenizers/trim-thread.js', import.meta.url);
// ISO 15924 has names for some mixtures, and Unicode does not.
const MIXED_SCRIPTS: Record<string, string[]> = {
  Hans: ['Hani'],
  Hant: ['Hani'],
  Jpan: ['Hani', 'Hira', 'Kana'],
  Kore: ['Hani', 'Hang'],
};
const TOLERATED_SHARE = 0.01;
const ROWS_AT_ONCE = 4096;

/** Keeps Latin and the language's usual script, unless the lemmas are written in another. */
export async function withOwnScripts(
  encoder: Transformer,
  language: string,
  lemmas: readonly string[],
  signal?: AbortSignal,
): Promise<Transformer> {
  const { script = 'Latn' } = new Intl.Locale(language).maximize();
  const scripts = ['Latn', ...(MIXED_SCRIPTS[script] ?? [script])];
  if (!areWrittenIn(scripts, lemmas)) return encoder;

  const order = [encoder.tokenizer.definition, scripts];
  const { definition, kept } = await askOnce<Trimmed>(TRIM_THREAD, order, signal);
  const { hidden } = encoder.config;
  const embeddings = filledTensor([kept.length, hidden]);
  let next = 0;
  for (const ids of chunks(kept, ROWS_AT_ONCE)) {
    const [first, last] = [ids[0]!, ids.at(-1)!];
    const block = await floatsOf(
      encoder.tensors[WORD_EMBEDDINGS]!,
      first * hidden,
      (last + 1) * hidden,
    );
    for (const id of ids) {
      const start = (id - first) * hidden;
      embeddings.values.set(block.subarray(start, start + hidden), hidden * next++);
    }
  }
  const tensors = { ...encoder.tensors, [WORD_EMBEDDINGS]: embeddings };
  const tokenizer = await subwordTokenizer(definition, SENSE_ENCODER);
  return withConfig({ ...encoder, tensors, tokenizer }, { vocabularySize: kept.length });
}

function areWrittenIn(scripts: readonly string[], lemmas: readonly string[]): boolean {
  try {
    const foreign = outsideScripts(scripts);
    return lemmas.filter((lemma) => foreign.test(lemma)).length <= TOLERATED_SHARE * lemmas.length;
  } catch {
    return false; // a script that Unicode has no name for
  }
}
