// The model-written sentences in sentences/ and the supplement, and those that are made from public ones.
import { readFileSync } from 'node:fs';
import { unique } from '../../dist/base/collections.js';
import { lemmaOfKey } from '../../dist/inventory/sense-ids.js';
import { looksSplit, withParticleMoved } from './split-verbs.mjs';

// One in so many is kept out of training, to choose settings on.
const HELD_OUT_EVERY = 16;
const INLINE_MARK = /\[([^[\]|]+)\|([^[\]]+)\]/g;
const USAGE_FILES = ['grammar', 'idioms', 'imperatives', 'literal', 'names', 'split', 'titles'];

const linesOf = (name) =>
  readFileSync(new URL(`sentences/${name}`, import.meta.url), 'utf8')
    .split('\n')
    .filter((line) => /^[^#]/.test(line));

/** `[text|LABEL]`, where the label is NONE, a part of speech, or `=lemma`. */
function withInlineMarks(line) {
  const marks = [];
  let removed = 0;
  const text = line.replace(INLINE_MARK, (whole, word, label, at) => {
    const range = { start: at - removed, end: at - removed + word.length };
    removed += whole.length - word.length;
    if (label === 'NONE') marks.push({ ...range, isNone: true });
    else if (label.startsWith('=')) marks.push({ ...range, lemma: label.slice(1).toLowerCase() });
    else marks.push({ ...range, pos: label, isAlone: true });
    return word;
  });
  return { text, marks };
}

export function writtenSources(supplement, wordNet) {
  const newSenses = supplement.flatMap(({ id, examples }) =>
    examples.map((text) => ({ text, marks: [], illustrates: id })),
  );
  const oldSenses = linesOf('wordnet-senses.tsv').map((line) => {
    const [key, text] = line.split('\t');
    const { synset } = wordNet.senses(lemmaOfKey(key)).find(({ id }) => id === key);
    return { text, marks: [], illustrates: synset };
  });
  const usage = USAGE_FILES.flatMap((name) => linesOf(`${name}.txt`).map(withInlineMarks));
  const part = (isHeldOut) =>
    Object.fromEntries(
      Object.entries({ newSenses, oldSenses, usage }).map(([name, all]) => [
        name,
        all.filter((_, i) => (i % HELD_OUT_EVERY === 0) === isHeldOut),
      ]),
    );
  return { training: part(false), heldOut: part(true) };
}

function replaced({ text, marks }, { start, end }, word, mark) {
  const shift = word.length - (end - start);
  const others = marks.flatMap((other) => {
    if (other.end <= start) return { ...other, particles: undefined };
    if (other.start < end) return [];
    return { ...other, start: other.start + shift, end: other.end + shift, particles: undefined };
  });
  return {
    text: text.slice(0, start) + word + text.slice(end),
    marks: [...others, { start, end: start + word.length, ...mark }],
  };
}

/** A name that the dictionary lacks gives way to one that is also a word. */
export function* renamed(sentences, { lexicon, usage, random }) {
  const markedWords = (some, test) =>
    some.flatMap(({ text, marks }) =>
      marks.filter(test).map(({ start, end }) => text.slice(start, end)),
    );
  const names = markedWords(usage, ({ isNone }) => isNone).filter((word) =>
    /^[A-Z][a-z]+$/.test(word),
  );
  const nouns = markedWords(sentences, ({ pos }) => pos === 'NOUN').filter((word) =>
    /^[a-z]{3,7}$/.test(word),
  );
  const short = unique(markedWords(sentences, ({ pos, synsets }) => pos ?? synsets)).filter(
    (word) => /^[a-z]{3,4}$/.test(word),
  );
  for (const sentence of sentences) {
    const isUnknownName = ({ start, end, isName, isNone }) => {
      const word = sentence.text.slice(start, end);
      return (
        (isName || isNone) &&
        /^[A-Z](?:[a-z]{2,}|[A-Z]{2,4})$/.test(word) &&
        !lexicon.wouldFind(word)
      );
    };
    const mark = random.pick(sentence.marks.filter(isUnknownName));
    if (!mark) continue;
    if (/^[A-Z]+$/.test(sentence.text.slice(mark.start, mark.end))) {
      yield replaced(sentence, mark, random.pick(short).toUpperCase(), { isNone: true });
      continue;
    }
    // At the start of a sentence, nothing would tell an arbitrary noun from a name.
    const word = random.pick(mark.start === 0 || random.next() < 0.6 ? names : nouns);
    yield replaced(sentence, mark, word[0].toUpperCase() + word.slice(1), { isNone: true });
  }
}

/** `7 a.m.` as people type it. */
export function* clockTimes(sentences, { random }) {
  for (const sentence of sentences) {
    const match = /(?<=\d )([ap])\.?m\b(?:\.(?!$))?/i.exec(sentence.text);
    if (!match) continue;
    const half = match[1].toLowerCase();
    const range = { start: match.index, end: match.index + match[0].length };
    const word = random.pick([`${half}m`, `${half}m`, `${half}m`.toUpperCase()]);
    yield replaced(sentence, range, word, { lemma: `${half}.m.` });
  }
}

/** The sentences that seem to hold a split verb, or can be made to. */
export function* splitVerbs(sentences, { lexicon, random }) {
  for (const sentence of sentences) {
    const { text } = sentence;
    if (!/ (?:up|down|out|off|away|back|over|around|[io]n[.,!?])/.test(text)) continue;
    yield* withParticleMoved(text, lexicon, random);
    const found = lexicon.find(text, lexicon.segmenter.tokens(text));
    if (found.some(({ parts }) => parts && looksSplit(text, parts))) yield sentence;
  }
}
