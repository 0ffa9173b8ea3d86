// Parts of speech as dictionaries and taggers write them.
import { unique } from '../base/collections.js';
import type { Pos } from '../text/analyser.js';
import { fold } from '../text/tokens.js';
import { POS_OF_LETTER } from './sense-ids.js';

/** A part of speech that has no senses to tell apart, such as a preposition. */
export const OTHER_POS = 'other';

const NAMES: [Pos | typeof OTHER_POS, string][] = [
  ['NOUN', 'n noun nouns nn nm nf s sm sf subst substantive propn name'],
  ['VERB', 'v verb verbs vb vt vi vr aux participle'],
  ['ADJ', 'adj adjective adjectives jj'],
  ['ADV', 'adv adverb adverbs rb'],
  [
    OTHER_POS,
    `adp prep preposition postp postposition pron pronoun det determiner art article conj cconj sconj
    conjunction num numeral number intj interj interjection part particle punct sym symbol affix prefix
    suffix infix`,
  ],
];
const POS_OF_NAME = new Map(
  NAMES.flatMap(([pos, names]) => names.split(/\s+/).map((name) => [name, pos] as const)),
);

/** Reads `n`, `v.t.`, `PROPN` or `proper noun`. None for a label that it does not know, or that names two. */
export function posNamed(label: string): Pos | typeof OTHER_POS | undefined {
  const folded = fold(label.trim());
  // A bare s is a wordnet's satellite adjective, and s. a dictionary's substantive.
  const ofLetter = POS_OF_LETTER.get(folded.replace(/(?<!s)\.$/, ''));
  const named = unique(folded.split(/\P{L}+/u).flatMap((word) => POS_OF_NAME.get(word) ?? []));
  return ofLetter ?? (named.length === 1 ? named[0] : undefined);
}
