import { unique } from '../../base/collections.js';
import type { Form, Pos } from '../analyser.js';

/** WordNet's exception lists: by part of speech, each lemma's irregular forms. */
export type IrregularForms = Record<Pos, Map<string, string[]>>;

// Their past is the same as their base, so the exception lists have nothing to say about it.
const UNCHANGED_PAST = new Set(
  'bet burst cast cost cut hit hurt let put quit read set shed shut slit split spread thrust'.split(
    ' ',
  ),
);
const PREPOSITION = /^(?:of|in|on|at|de|for|to)$/;
const ENDS_IN_CONSONANT_Y = /[^aeiou]y$/;

export function englishForms(lemma: string, pos: Pos, irregular: IrregularForms): Form[] {
  const words = lemma.split(' ');
  const head = headOf(words, pos);
  const word = words[head]!;

  const forms: Form[] = [{ text: lemma, inflection: 'base' }];
  if (!/\p{L}$/u.test(word)) return forms;
  const inflected = INFLECT[pos](word, irregular[pos].get(word.toLowerCase()) ?? []);
  for (const [inflection, texts] of Object.entries(inflected)) {
    for (const text of unique(texts))
      forms.push({ text: words.with(head, text).join(' '), inflection });
  }
  return forms;
}

/** The word that inflects: `gave up`, `banks of issue`, `river banks`. */
function headOf(words: readonly string[], pos: Pos): number {
  if (pos === 'VERB') return 0;
  const preposition = words.findIndex((word, i) => i > 0 && PREPOSITION.test(word));
  return preposition > 0 ? preposition - 1 : words.length - 1;
}

type Inflect = (word: string, irregular: string[]) => Record<string, string[]>;

const INFLECT: Record<Pos, Inflect> = {
  // Many nouns have both plurals, often for different senses: mice and mouses, indices and indexes.
  NOUN: (word, irregular) => ({
    s: [
      ...irregular,
      ...(/(?<!hu|Ger|Ro)man$/.test(word) ? [`${word.slice(0, -2)}en`] : []),
      withS(word),
    ],
  }),

  VERB: (word, irregular) => {
    const ending = (suffix: string): string[] => irregular.filter((form) => form.endsWith(suffix));
    const past = irregular.filter((form) => !/(?:ing|s)$/.test(form));
    // `shown` and `sewn` are participles of verbs whose past is regular; `grew` rules `growed` out.
    const hasRegularPast = past.every((form) => /[^a]n$|t$/.test(form) && form.startsWith(word));
    const regularPast = UNCHANGED_PAST.has(word) ? word : withVowelSuffix(word, 'ed');
    const stem = word.replace(/ie$/, 'y').replace(/(?<=..)(?<![eoy])e$/, '');
    return {
      s: orElse(ending('s'), word.endsWith('o') ? `${word}es` : withS(word)),
      past: hasRegularPast ? [regularPast, ...past] : past,
      ing: orElse(ending('ing'), `${stem}ing`),
    };
  },

  ADJ: (word, irregular) => {
    const isShort = (word.match(/[aeiouy]+(?!$)/g) ?? []).length <= 1;
    const degree = (suffix: string, listed: string[]): string[] =>
      isShort ? orElse(listed, withVowelSuffix(word, suffix)) : listed;
    return {
      er: degree(
        'er',
        irregular.filter((form) => !form.endsWith('st')),
      ),
      est: degree(
        'est',
        irregular.filter((form) => form.endsWith('st')),
      ),
    };
  },

  ADV: (_word, irregular) => ({ er: irregular }),
};

function orElse(listed: string[], regular: string): string[] {
  return listed.length > 0 ? listed : [regular];
}

function withS(word: string): string {
  if (ENDS_IN_CONSONANT_Y.test(word)) return `${word.slice(0, -1)}ies`;
  return /(?:[sxz]|[cs]h)$/.test(word) ? `${word}es` : `${word}s`;
}

function withVowelSuffix(word: string, suffix: string): string {
  if (ENDS_IN_CONSONANT_Y.test(word)) return `${word.slice(0, -1)}i${suffix}`;
  return word.replace(/e$/, '') + suffix;
}
