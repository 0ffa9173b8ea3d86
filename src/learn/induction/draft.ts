import type { Targets } from '../../inventory/targets-file.js';
import type { Portrait } from './portrait.js';

/** A sense as a targets file gives it. */
export type DraftSense = Targets['words'][number]['senses'][number] & { id: string; gloss: string };

/** Its id is none of those in `taken`, to which it is added. */
export function draftSense(portrait: Portrait, taken: Set<string>): DraftSense {
  const { share, uses, tellingWords, typical, nearest } = portrait;
  const name = tellingWords[0] ?? nearest?.synonyms[0] ?? 'sense';
  const stem = `${nearest ? '' : 'new-'}${name.toLowerCase().replace(/\s+/g, '-')}`;
  let id = stem;
  for (let number = 2; taken.has(id); number++) id = `${stem}-${number}`;
  taken.add(id);
  return {
    id,
    gloss:
      nearest?.gloss || (nearest?.synonyms.length ? nearest.synonyms : tellingWords).join(', '),
    synsets: nearest?.synset && [nearest.synset],
    notes: { share: Number(share.toFixed(3)), uses, nearest: nearest?.id ?? 'new', tellingWords },
    examples: typical.map(({ text }) => text),
  };
}
