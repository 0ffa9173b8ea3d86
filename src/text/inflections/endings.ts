// Learns from listed forms how lemmas change their endings, to fill the gaps in the list by analogy.
import { getOrCreate } from '../../base/collections.js';
import { forEachPaced } from '../../base/pacing.js';
import type { Watch } from '../../base/watch.js';
import type { Pos } from '../analyser.js';

/** A lemma is compared with those that share this many of its last letters, or all that change. */
const CONTEXT = 2;
const MIN_LEMMAS = 3;
/** With less, Spanish `se` and `de` would be forms of `ser` and `dar`. */
const SHORTEST_STEM = 2;
/** The share of such lemmas that must show a change, for it to be tried at all and to be trusted. */
const [RARE, REGULAR] = [0.02, 0.1];

export type Ending = [ofForm: string, ofLemma: string, pos: Pos, isRegular: boolean];

export interface Paradigm {
  lemma: string;
  pos: Pos;
  forms: string[];
}

/** The lemmas that have one ending, and how many of them change it to each other one. */
interface Group {
  lemmas: number;
  changes: Map<string, number>;
}

interface Guess {
  lemma: string;
  pos: Pos;
  isRegular: boolean;
}

export function sharedLength(lemma: string, form: string): number {
  let shared = 0;
  while (shared < lemma.length && lemma[shared] === form[shared]) shared++;
  return shared;
}

export async function learnEndings(paradigms: Iterable<Paradigm>, watch: Watch): Promise<Ending[]> {
  const groups = new Map<string, Group>();
  const groupOf = (pos: Pos, ending: string): Group =>
    getOrCreate(groups, `${pos}\t${ending}`, () => ({ lemmas: 0, changes: new Map() }));
  const count = ({ lemma, pos, forms }: Paradigm): void => {
    const longestStem = lemma.length - CONTEXT;
    if (forms.length === 0 || longestStem < 1) return;
    const byStem = Array.from({ length: longestStem }, (_, i) => groupOf(pos, lemma.slice(i + 1)));
    for (const group of byStem) group.lemmas++;
    for (const form of forms) {
      const stem = Math.min(sharedLength(lemma, form), longestStem);
      const changes = byStem[stem - 1]?.changes;
      const ending = form.slice(stem);
      changes?.set(ending, (changes.get(ending) ?? 0) + 1);
    }
  };
  await forEachPaced(paradigms, count, watch);

  const endings: Ending[] = [];
  await forEachPaced(
    groups,
    ([key, { lemmas, changes }]) => {
      const [pos, ofLemma] = key.split('\t') as [Pos, string];
      for (const [ofForm, times] of changes) {
        if (times >= Math.max(MIN_LEMMAS, RARE * lemmas))
          endings.push([ofForm, ofLemma, pos, times >= REGULAR * lemmas]);
      }
    },
    watch,
  );
  return endings;
}

export class Endings {
  private readonly byForm = new Map<string, Ending[]>();

  constructor(endings: readonly Ending[]) {
    for (const ending of endings) getOrCreate(this.byForm, ending[0], () => []).push(ending);
  }

  /** What a form would come from by each change. Few of these lemmas exist. */
  undo(form: string): Guess[] {
    const guesses: Guess[] = [];
    for (let stem = SHORTEST_STEM; stem <= form.length; stem++) {
      for (const [, ofLemma, pos, isRegular] of this.byForm.get(form.slice(stem)) ?? [])
        guesses.push({ lemma: form.slice(0, stem) + ofLemma, pos, isRegular });
    }
    return guesses;
  }

  /** Whether `undo` gives the lemma by a regular change. */
  isRegular(form: string, lemma: string, allPos: readonly Pos[]): boolean {
    const stem = Math.min(sharedLength(lemma, form), lemma.length - CONTEXT);
    const endings = stem < SHORTEST_STEM ? undefined : this.byForm.get(form.slice(stem));
    const ending = lemma.slice(stem);
    return (endings ?? []).some(
      ([, ofLemma, pos, isRegular]) => isRegular && ofLemma === ending && allPos.includes(pos),
    );
  }
}
