// Gathers the forms of an inventory's lemmas, for `stored.ts` to keep.
import { getOrCreate, unique } from '../../base/collections.js';
import { pace, turnIsSpent } from '../../base/pacing.js';
import type { Watch } from '../../base/watch.js';
import { type Analyser, PARTS_OF_SPEECH, type Pos } from '../analyser.js';
import { Endings, learnEndings, type Paradigm } from './endings.js';
import { Paradigms } from './paradigms.js';
import { headOf, packInflections } from './stored.js';

export interface Lemma {
  /** A word or a phrase, as it is written. */
  lemma: string;
  pos: readonly Pos[];
  /** Those that the dictionary itself lists. */
  forms?: readonly string[];
}

/** One token of a lemma. */
interface Word {
  pos: Pos[];
  /** Those of the phrases that hold it. */
  posOfPhrases: Pos[];
  /** What the dictionary or a grammar gives. A form with no part of speech may have any. */
  forms?: Map<Pos | undefined, Set<string>>;
}

export async function compileInflections(
  lemmas: Iterable<Lemma>,
  analyser: Analyser,
  watch: Watch,
): Promise<Uint8Array> {
  const words = await gatherWords(lemmas, analyser, watch);
  const { listedForms } = analyser;
  const learned = listedForms ? await learnEndings(examplesIn(words, listedForms), watch) : [];
  const endings = new Endings(learned);
  const functionWords = new Set<string>();
  const lines: Buffer[] = [];
  for (const [lemma, word] of words) {
    const allPos = word.pos.length > 0 ? word.pos : word.posOfPhrases;
    let text = '';
    for (const pos of [undefined, ...PARTS_OF_SPEECH]) {
      const listed = pos ? [] : listedFormsOf(lemma, words, analyser);
      const forms = unique([...listed, ...(word.forms?.get(pos) ?? [])]);
      for (const key of [lemma, ...forms])
        if (analyser.isAlwaysFunctionWord(key)) functionWords.add(key);
      const irregular = forms.filter((form) => !endings.isRegular(form, lemma, allPos));
      if (irregular.length > 0 || (pos && allPos.includes(pos)))
        text += Paradigms.lineOf(headOf({ lemma, pos }), irregular);
    }
    lines.push(Buffer.from(text));
    if (turnIsSpent()) await pace(watch.signal);
  }
  return packInflections({ endings: learned, functionWords: [...functionWords] }, lines);
}

async function gatherWords(
  lemmas: Iterable<Lemma>,
  analyser: Analyser,
  watch: Watch,
): Promise<Map<string, Word>> {
  const words = new Map<string, Word>();
  const wordOf = (key: string): Word =>
    getOrCreate(words, key, () => ({ pos: [], posOfPhrases: [] }));
  const keysOf = (text: string): string[] => analyser.tokens(text).map(({ key }) => key);
  for (const { lemma, pos: allPos, forms = [] } of lemmas) {
    const keys = keysOf(lemma);
    const field = keys.length > 1 ? 'posOfPhrases' : 'pos';
    for (const pos of allPos) {
      for (const word of keys.map(wordOf)) word[field] = unique([...word[field], pos]);
      const made = analyser.listedForms ? [] : analyser.forms(lemma, pos).map(({ text }) => text);
      for (const form of unique([...forms, ...made]).map(keysOf)) {
        if (form.length !== keys.length) continue;
        const changed = [...keys.keys()].filter((i) => form[i] !== keys[i]);
        // The lexicon lets only one word of a phrase name a part of speech.
        const named = changed.length > 1 ? undefined : pos;
        for (const i of changed) {
          const word = wordOf(keys[i]!);
          word.forms ??= new Map();
          getOrCreate(word.forms, named, () => new Set()).add(form[i]!);
        }
      }
    }
    if (turnIsSpent()) await pace(watch.signal);
  }
  return words;
}

/** A list does not say which forms of a word are the noun's, so only words of one kind are examples. */
function* examplesIn(
  words: Map<string, Word>,
  listedForms: (key: string) => string[],
): Generator<Paradigm> {
  for (const [lemma, word] of words) {
    for (const pos of word.pos) {
      const listed = word.pos.length === 1 ? listedForms(lemma) : [];
      yield { lemma, pos, forms: unique([...listed, ...(word.forms?.get(pos) ?? [])]) };
    }
  }
}

/**
 * A list may file a lemma under another of its forms, as Turkish `gelmek` under `gel`. It then takes
 * that word's forms, unless they are better left to a word of the inventory.
 */
function listedFormsOf(lemma: string, words: Map<string, Word>, analyser: Analyser): string[] {
  const { listedForms } = analyser;
  if (!listedForms) return [];
  const own = listedForms(lemma);
  if (own.length > 0) return own;
  const isVerb = (key: string): boolean => words.get(key)!.pos.includes('VERB');
  const bases = analyser.baseForms(lemma).map((base) => base.lemma);
  const unclaimed = bases.filter((base) => !words.has(base) || (isVerb(lemma) && !isVerb(base)));
  return unclaimed.flatMap((base) => [base, ...listedForms(base)]).filter((form) => form !== lemma);
}
