// A made-up encoder and a few sentences, on which any command takes a moment.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { writeSafetensors } from '../../dist/weights/safetensors.js';
import { randomTransformer } from './random-networks.js';

const SENTENCES = {
  'bank%1:17:01::': ['We fished from the bank of the river.', 'Reeds grow on the muddy bank.'],
  'bank%1:14:00::': ['The bank lends money.', 'We asked the bank for a loan.'],
};

export const TEXTS = Object.values(SENTENCES).flat();

export const LABELLED = Object.entries(SENTENCES).flatMap(([sense, texts]) =>
  texts.map((text) => {
    const start = text.indexOf('bank');
    return { text, spans: [{ start, end: start + 4, gold: [sense] }] };
  }),
);

export const TINY_TARGETS = {
  words: [
    {
      lemma: 'bank',
      senses: [
        { id: 'river', gloss: 'muddy land by a river' },
        { id: 'money', gloss: 'a firm that lends money' },
      ],
    },
  ],
};

export const TINY_ELMO = {
  cells: 4,
  projection: 4,
  filters: [4],
  characterWidth: 2,
  wordClasses: 16,
};

export const fixture = (name) => fileURLToPath(new URL(`../fixtures/${name}`, import.meta.url));

/** Writes a Hugging Face checkpoint with random weights, and returns its folder. */
export async function writeTinyEncoder(folder) {
  const words = new Set(
    TEXTS.join(' ')
      .toLowerCase()
      .match(/\w+|\./g),
  );
  const tokens = ['[PAD]', '[UNK]', '[CLS]', '[SEP]', '##s', ...words];
  const { encoder, tensors } = randomTransformer({
    vocabularySize: tokens.length,
    hidden: 8,
    layers: 1,
    intermediate: 8,
    positions: 32,
  });
  const config = {
    vocab_size: encoder.vocabularySize,
    hidden_size: encoder.hidden,
    num_hidden_layers: encoder.layers,
    num_attention_heads: encoder.heads,
    intermediate_size: encoder.intermediate,
    max_position_embeddings: encoder.positions,
  };
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'config.json'), JSON.stringify(config));
  writeFileSync(join(folder, 'vocab.txt'), tokens.join('\n'));
  await writeSafetensors(join(folder, 'model.safetensors'), tensors);
  return folder;
}
