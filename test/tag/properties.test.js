// What must hold for any text, on the shipped model and on one of listed words.
import { cpSync } from 'node:fs';
import test from 'ava';
import fc from 'fast-check';
import { chunks, range, sum } from '../../dist/base/collections.js';
import { shippedModelPath } from '../../dist/base/paths.js';
import { localChunkTagger } from '../../dist/bulk/local.js';
import { tagThrough } from '../../dist/bulk/tag-files.js';
import { load } from '../../dist/index.js';
import { tagged } from '../support/batch.js';
import {
  collect,
  fileWith,
  freshPath,
  isDeep,
  jsonl,
  largestGap,
  parseJsonl,
  quickModel,
  SEED,
} from '../support/index.js';

/** Spellings that both models know, and the lemmas that each may be a form of. */
const WORDS = {
  bank: ['bank'],
  BANKS: ['bank', 'banks'],
  ｂａｎｋ: ['bank'],
  geese: ['goose'],
  Python: ['python'],
};
// None holds a word that either model labels.
const NOISE = [
  ...['the', 'of', 'and', 'which', 'zzqx'.repeat(40), 'the '.repeat(170), '[UNK]', 'İİ', 'ßß'],
  ...['🙂', '👩‍👩‍👧', '𠮷', '語', 'же\u0301', '\ud83d', '\udc0d', '\ufeff', '\u200b', '\u202e'],
  ...['.', '?!', ',', '“', '”', '(', '…', '—'],
];
const SPACES = [' ', ' ', ' ', '\n', '\r\n', '\n\n', '\t', '\u00a0', '\u3000', '. '];

/** A text, with the places where words were planted in it. */
const planted = fc
  .array(
    fc.tuple(
      fc.oneof(fc.constantFrom(...Object.keys(WORDS)), fc.constantFrom(...NOISE)),
      fc.constantFrom(...SPACES),
    ),
    { maxLength: 24, size: 'max' },
  )
  .map((parts) => {
    let text = '';
    const spans = [];
    for (const [part, space] of parts) {
      if (part in WORDS) spans.push({ start: text.length, end: text.length + part.length });
      text += part + space;
    }
    return { text, spans };
  });
const documents = fc.array(
  fc
    .tuple(planted, fc.boolean())
    .map(([given, hasSpans]) => (hasSpans ? given : { text: given.text })),
  { minLength: 2, maxLength: 8 },
);

const holds = (runs, ...parts) =>
  fc.assert(fc.asyncProperty(...parts), { seed: SEED, numRuns: isDeep ? 10 * runs : runs });

const EVERY_SENSE = { top: 1000 };
const numbersOf = ({ spans }) =>
  spans.flatMap(({ candidates = [] }) => candidates.map(({ confidence }) => confidence));

const CPU = { device: 'cpu', threads: 2 };
const listed = await quickModel(CPU);
const shipped = await load(undefined, CPU);

for (const [name, model, folder] of [
  ['the shipped model', shipped, shippedModelPath],
  ['a listed-words model', listed.model, listed.output],
]) {
  const tagEach = async (inputs, tagger = model) => {
    const results = [];
    for (const input of inputs) results.push(await tagger.tag(input, EVERY_SENSE));
    return results;
  };
  // int8 sums whole numbers, in any order alike. Sums of floats depend on the batch's shape.
  const assertSame = (t, ours, theirs) =>
    model.placement.precision === 'int8'
      ? t.deepEqual(ours, theirs)
      : t.true(largestGap(ours.flatMap(numbersOf), theirs.flatMap(numbersOf)) < 1e-4);

  test.serial(`${name}: offsets slice back to the word, in order`, (t) =>
    holds(40, planted, async ({ text, spans }) => {
      const found = (await model.tag(text)).spans;
      const places = found.map(({ start, end }) => ({ start, end }));
      // A model of all words may take a spelling for a name, and leave it out.
      const isFound = (span) => places.some(({ start }) => start === span.start);
      t.deepEqual(places, model.words.length > 0 ? spans : spans.filter(isFound), text);
      for (const { start, end, lemma } of found)
        t.true(WORDS[text.slice(start, end)].includes(lemma.toLowerCase()));
    }),
  );

  test.serial(`${name}: a given word's probabilities sum to 1, and the highest wins`, (t) =>
    holds(20, planted, async (document) => {
      const { spans } = await model.tag(document, EVERY_SENSE);
      t.is(spans.length, document.spans.length);
      for (const { sense, confidence, candidates } of spans) {
        t.true(Math.abs(sum(candidates.map((other) => other.confidence)) - 1) < 1e-4);
        t.true(
          candidates.every((other) => other.confidence >= 0 && other.confidence <= confidence),
        );
        t.is(candidates.find((other) => other.sense === sense).confidence, confidence);
      }
    }),
  );

  test.serial(`${name}: a found word's probabilities leave the rest to "no sense"`, (t) =>
    holds(20, planted, async ({ text }) => {
      const { spans } = await model.tag(text, EVERY_SENSE);
      const totals = spans.map(({ sense, confidence, candidates }) => ({
        isWhole: sense === null,
        total: sum(candidates.map((other) => other.confidence)) + (sense === null ? confidence : 0),
      }));
      const isWrong = ({ isWhole, total }) => !(total < 1.0001 && total > (isWhole ? 0.9999 : 0));
      t.deepEqual(totals.filter(isWrong), []);
    }),
  );

  test.serial(`${name}: a result is the same alone and among others`, (t) =>
    holds(5, documents, fc.integer({ min: 2, max: 8 }), async (inputs, size) => {
      const alone = await tagEach(inputs);
      const grouped = [];
      for (const group of chunks(inputs.toReversed(), size))
        grouped.push(...(await Promise.all(group.map((input) => model.tag(input, EVERY_SENSE)))));
      assertSame(t, grouped.toReversed(), alone);
      assertSame(t, await collect(model.tagAll(inputs, EVERY_SENSE)), alone);
    }),
  );

  test.serial(`${name}: a result is the same in any chunk or shard of a file`, (t) =>
    holds(
      4,
      documents,
      fc.nat(2000),
      fc.integer({ min: 1, max: 4 }),
      async (inputs, chars, count) => {
        const path = fileWith('in.jsonl', jsonl(inputs));
        const open = async (...args) => ({
          ...(await localChunkTagger(...args)),
          chunkChars: chars + 1,
        });
        const tagInChunks = (...args) => tagThrough(open, ...args);
        const alone = await tagEach(inputs);
        for (const index of range(count)) {
          const options = { ...EVERY_SENSE, shard: `${index + 1}/${count}` };
          const lines = await tagged(model, path, options, tagInChunks);
          const expected = alone.filter((_, i) => i % count === index);
          assertSame(t, lines ? parseJsonl(lines) : [], expected);
        }
      },
    ),
  );

  test.serial(`${name}: a copy gives the same answers, on other threads`, async (t) => {
    const copy = freshPath('copy');
    cpSync(folder, copy, { recursive: true });
    const other = await load(copy, { ...CPU, threads: 1 });
    await holds(4, documents, async (inputs) =>
      assertSame(t, await tagEach(inputs, other), await tagEach(inputs)),
    );
    await Promise.all([other.close(), model.close()]);
  });
}
