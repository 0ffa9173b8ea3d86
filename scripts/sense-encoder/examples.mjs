// Turns labelled sentences into training examples. A definition costs as much to encode as a
// sentence, so examples come in groups: a few uses of one word, which share its definitions.
import { argmax, chunks, getOrCreate, groupBy, sum } from '../../dist/base/collections.js';
import { batchOf } from '../../dist/encoders/batching.js';
import { OTHER_SENSE, usagesOfDefinition } from '../../dist/learn/definition.js';
import { SHARED_ROWS } from '../../dist/lexicon/lexicon.js';

const LEAST_CONFIDENCE = 0.55;
// A word with n uses gives a number of examples that grows as n to this power.
const DAMPING = 0.62;
const GROUP = { uses: 6, rivals: 4 };
const LEFT_OUT_CHANCE = 0.1;
// Names and function words are common, and quickly learned.
const NO_WORD_SHARE = 0.35;
const CONTEXT_CHARS = 140;
// The sentence's other words cost nothing more, as they are scored against rows.
const ROW_WEIGHT = 0.3;
const SEQUENCES_A_SHARD = 256;

const answerOf = ({ rows, lemmas, label }) => ({
  row: rows[argmax(label)],
  lemma: lemmas[argmax(label)],
});
const isListed = ({ row }) => row >= SHARED_ROWS;

/** About `count` uses of ambiguous words, in groups. Rare words and senses get more than their share. */
export function groupsOf(sentences, count, random, isWanted = () => true) {
  const uses = sentences.flatMap((sentence) =>
    sentence.words
      .filter((word) => word.rows.length > (isListed(answerOf(word)) ? 2 : 1))
      .filter((word) => Math.max(...word.label) >= LEAST_CONFIDENCE && isWanted(word))
      .map((word) => ({ sentence, word, answer: answerOf(word) })),
  );
  const byLemma = [...groupBy(uses, ({ answer, word }) => answer.lemma || word.lemmas[0]).values()];
  const shareOf = ({ length }, scale) => Math.min(length, scale * length ** DAMPING);
  let scale = 0.02;
  while (scale < 20 && sum(byLemma.map((same) => shareOf(same, scale))) < count) scale *= 1.03;

  return byLemma.flatMap((same) => {
    const bySense = groupBy(same, ({ answer }) => answer.row);
    const keyed = same.map((use) => [
      random.next() * bySense.get(use.answer.row).length ** 0.35,
      use,
    ]);
    const taken = keyed
      .sort((a, b) => a[0] - b[0])
      .slice(0, Math.floor(shareOf(same, scale) + random.next()))
      .map(([, use]) => use);
    const size = Math.ceil(taken.length / Math.ceil(taken.length / GROUP.uses));
    return [...chunks(random.shuffled(taken), size)];
  });
}

/** A candidate is a definition's number or, as its complement, a row of the English model's head. */
export class ExampleWriter {
  #definitions = new Map();
  #shards = [[]];
  #sequences = 0;

  constructor(glosses, rowCount, random) {
    Object.assign(this, { glosses, rowCount, random });
  }

  add(language, group) {
    const uses = group.filter(
      ({ answer }) => isListed(answer) || this.random.next() < NO_WORD_SHARE,
    );
    const classes = this.#define(language, uses);
    if (!classes) return;
    for (const { sentence, word } of uses) {
      if (++this.#sequences % SEQUENCES_A_SHARD === 0) this.#shards.push([]);
      const [start, end] = windowAround(word, sentence.text);
      const text = sentence.text.slice(start, end);
      const usageOf = (some) => ({ text, start: some.start - start, end: some.end - start });
      this.#shards
        .at(-1)
        .push(
          { ...usageOf(word), ...amongDefinitions(word, classes) },
          ...sentence.words
            .filter((other) => other.start >= start && other.end <= end)
            .map((other) => ({ ...usageOf(other), ...this.#amongRows(other) })),
        );
    }
  }

  async batches(encoder) {
    const usages = [...this.#definitions.values()].flatMap((definition) => definition.usages);
    const rows = { rowOf: (number) => (number < 0 ? this.#definitions.size + ~number : number) };
    const shards = [];
    for (const examples of this.#shards) shards.push(await batchOf(encoder, examples, rows));
    return { definitions: await batchOf(encoder, usages), shards };
  }

  /** The answers and a few rivals. Now and then an answer is left out, to teach "another sense". */
  #define(language, uses) {
    const { random } = this;
    const answers = uses.map(({ answer }) => answer).filter(isListed);
    const style = this.glosses.style(language, answers);
    const leftOut = random.next() < LEFT_OUT_CHANCE ? random.pick(answers)?.row : undefined;
    const rivals = uses.flatMap(({ word }) =>
      word.rows.map((row, i) => ({ row, lemma: word.lemmas[i] })).filter(isListed),
    );
    const most =
      new Set(answers.map(({ row }) => row)).size + Math.min(GROUP.rivals, uses.length + 1);
    const byRow = new Map();
    let first;
    for (const { row, lemma } of [...answers, ...random.shuffled(rivals)]) {
      const definition =
        byRow.size < most && !byRow.has(row) && row !== leftOut && style(row, lemma);
      if (!definition) continue;
      // Two senses that are defined alike cannot be told apart.
      const number = this.#numberOf(definition);
      if (![...byRow.values()].includes(number)) byRow.set(row, number);
      first ??= definition;
    }
    if (!first || (byRow.size < 2 && answers.length === uses.length)) return undefined;
    return { byRow, other: this.#numberOf({ lemma: first.lemma, gloss: OTHER_SENSE }) };
  }

  #numberOf(definition) {
    const usages = usagesOfDefinition(definition);
    const create = () => ({ number: this.#definitions.size, usages });
    return getOrCreate(this.#definitions, usages[0].text, create).number;
  }

  /** A name or function word that has no senses is set against some at random. */
  #amongRows({ rows, label }) {
    const drawn = rows.length > 1 ? [] : [0, 0, 0].map(() => this.random.below(this.rowCount));
    return {
      candidates: [...rows, ...drawn].map((row) => ~row),
      label: [...label, ...drawn.map(() => 0)],
      weight: rows.length > 1 ? ROW_WEIGHT : ROW_WEIGHT / 3,
    };
  }
}

function amongDefinitions({ rows, label }, { byRow, other }) {
  const shares = new Map([[other, 0]]);
  for (const [i, row] of rows.entries()) {
    const candidate = row < SHARED_ROWS ? ~row : (byRow.get(row) ?? other);
    shares.set(candidate, (shares.get(candidate) ?? 0) + label[i]);
  }
  return { candidates: [...shares.keys()], label: [...shares.values()] };
}

function windowAround({ start, end }, text) {
  // A character of Chinese or Japanese is nearly a token.
  const chars = /\p{sc=Han}/u.test(text) ? CONTEXT_CHARS / 3 : CONTEXT_CHARS;
  const from = Math.max(0, Math.min(Math.round((start + end - chars) / 2), text.length - chars));
  const atSpace = (offset) => offset + Math.max(0, text.slice(offset, offset + 15).indexOf(' '));
  return [
    Math.min(start, from > 0 ? atSpace(Math.floor(from)) + 1 : 0),
    Math.max(end, atSpace(Math.floor(from + chars))),
  ];
}
