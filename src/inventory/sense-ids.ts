import type { Pos } from '../text/analyser.js';
import { fold } from '../text/tokens.js';

/** As wordnets abbreviate them. `s` is a satellite adjective. */
export const POS_OF_LETTER = new Map<string, Pos>(
  Object.entries({ n: 'NOUN', v: 'VERB', a: 'ADJ', s: 'ADJ', r: 'ADV' } as const),
);

const SYNSET_ID = /^(?:wn:)?(\d{8})-?([nvasr])$/i;
const SENSE_KEY = /^(.+)%[1-5]:\d\d:\d\d:/;
const OEWN_SENSE = /^oewn-(.+)__([1-5])\.(\d\d)\.(\d\d)\.(.*)\.(\d*)$/i;
// Open English WordNet's ids are XML names. It has escaped other characters in two ways.
const OEWN_ESCAPES: Record<string, string> = {
  '--': '-',
  '-ap-': "'",
  '-apos-': "'",
  '-sl-': '/',
  '-sol-': '/',
  '-ex-': '!',
  '-excl-': '!',
  '-cm-': ',',
  '-comma-': ',',
  '-cn-': ':',
  '-colon-': ':',
  '-pl-': '+',
  '-plus-': '+',
  '-sp-': '_',
};
const OEWN_ESCAPE = new RegExp(Object.keys(OEWN_ESCAPES).join('|'), 'g');

/** A sense key or synset id as polyseme writes it, however another tool did. Any other id is left alone. */
export function standardId(id: string): string {
  const [, offset, letter] = SYNSET_ID.exec(id) ?? [];
  if (letter) return `${offset}-${letter.toLowerCase().replace('s', 'a')}`;
  const key = OEWN_SENSE.test(id)
    ? id
        .replace(OEWN_SENSE, '$1%$2:$3:$4:$5:$6')
        .replace(OEWN_ESCAPE, (mark) => OEWN_ESCAPES[mark]!)
    : id;
  // An adjective whose key names a head word is a satellite, of type 5. UFSAC writes 3 for all.
  return SENSE_KEY.test(key) ? fold(key).replace(/%3(?=:\d\d:\d\d:[^:])/, '%5') : id;
}

/** The word that a sense key belongs to. None for any other id. */
export function lemmaOfKey(id: string): string | undefined {
  return SENSE_KEY.exec(standardId(id))?.[1]?.replaceAll('_', ' ');
}

/** The place of the listed sense that a label names: by its id, in any letter case or spelling, or its synset. */
export function senseNamed(
  label: string,
  senses: readonly { id: string | null; synset?: string }[],
): number {
  const exact = senses.findIndex(({ id }) => id === label);
  if (exact >= 0) return exact;
  const keyOf = (id: string): string => standardId(fold(id.trim()));
  const key = keyOf(label);
  return senses.findIndex(
    ({ id, synset }) => id !== null && (keyOf(id) === key || (synset && keyOf(synset) === key)),
  );
}
