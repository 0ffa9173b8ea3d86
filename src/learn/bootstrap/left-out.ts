// Groups the real uses as `discover` does, and looks for a group that no listed sense accounts for.
import { argmax, range, sum } from '../../base/collections.js';
import { Random } from '../../base/random.js';
import { dot } from '../../base/vectors.js';
import { inStage } from '../../base/watch.js';
import { inventorySenses, type TargetSense, type TargetWord } from '../../inventory/targets.js';
import { dictionaryExamples } from '../../relatives/definitions.js';
import type { Usage } from '../../text/analyser.js';
import {
  dictionaryOf,
  encodeUses,
  type InductionRun,
  rowsOf,
  type WordRows,
} from '../induction/encode.js';
import { FEWEST_USES, type Group, groupUses } from '../induction/groups.js';
import { centreOf, cohesionAround, type Members, meanOf } from '../induction/k-means.js';
import { type Portrait, portray } from '../induction/portrait.js';
import { unlessDownloadFails } from '../sense-encoder.js';
import type { BootstrapRun } from './plan.js';
import type { WordData } from './word-data.js';

export interface LeftOutGroup extends Portrait {
  members: Members;
}

/** A word's listed senses, and a sample of its real uses. */
export interface Listing {
  word: TargetWord;
  uses: readonly Usage[];
}

// A listed sense need not fit as well as the dictionary's own wording of it, only this share as well.
const DICTIONARY_SHARE = 0.5;
const LEAST_FIT = -0.4;
const LEAST_SHARE = 0.03;
const FEWEST_MEMBERS = 8;
// Uses whose sentences say little end up together too, but are less alike than a sense's.
const LEAST_COHESION = 0.85;
// A group this near to a covered one is a shade of it. A gloss's bounds are vaguer than a synset's.
const NEIGHBOURING = { synsets: 0.85, glosses: 0.8 };

/** By word. The check is not worth a finished model, so a failed download only skips it. */
export async function leftOutSenses(
  data: readonly WordData[],
  run: BootstrapRun,
): Promise<(LeftOutGroup[] | undefined)[]> {
  if (!run.recipe.findLeftOut) return [];
  await run.encoders.close();
  const listings = run.words.map((word, i) => ({ word, uses: data[i]!.uses }));
  const fallback = 'Senses that the targets leave out were not looked for.';
  return (await unlessDownloadFails(findLeftOut(listings, run), fallback, run.watch)) ?? [];
}

/** By word. Undefined for a word with too few uses to group. */
export async function findLeftOut(
  listings: readonly Listing[],
  base: InductionRun,
): Promise<(LeftOutGroup[] | undefined)[]> {
  const run = {
    ...base,
    inventory: await dictionaryOf(base.inventory),
    watch: inStage(base.watch, 'Looking for other senses'),
  };
  const checkable = listings.filter(({ uses }) => uses.length >= FEWEST_USES);
  const words = checkable.map(({ word }) => ({
    ...word,
    senses: [...inventorySenses(word.lemma, run.inventory), ...listedSenses(word)],
  }));
  const rows = words.length > 0 ? await rowsOf(words, run) : [];
  const found = new Map<Listing, LeftOutGroup[]>();
  for (const [i, listing] of checkable.entries())
    found.set(listing, await leftOutOf(listing, words[i]!, rows[i]!, run));
  return listings.map((listing) => found.get(listing));
}

/** As the user gave them: a wrong guess at a synset must not hide the sense that it belongs to. */
function listedSenses({ senses }: TargetWord): TargetSense[] {
  return senses
    .filter(({ id }) => id !== null)
    .map((sense) => (sense.isGuessed ? { ...sense, synsets: [] } : sense));
}

/** `both` and `rows` have the dictionary's senses, and then the listed ones. */
async function leftOutOf(
  { word, uses }: Listing,
  both: TargetWord,
  rows: WordRows,
  run: InductionRun,
): Promise<LeftOutGroup[]> {
  const listed = listedSenses(word);
  const firstListed = both.senses.length - listed.length;
  const { vectors, leads } = await encodeUses(uses, rows, run);
  const encoded = { vectors, leads: leads.map((all) => all.subarray(0, firstListed)) };
  const groups = await groupUses(encoded, new Random(run.seed), run.watch.signal);

  const means = groups.map(({ members }) => meanOf(members, leads));
  const fits = means.map((all) => {
    const asked = DICTIONARY_SHARE * Math.max(0, ...all.subarray(0, firstListed));
    return all.subarray(firstListed).map((lead) => lead - asked);
  });
  const covered = new Set(groups.filter((_, g) => Math.max(...fits[g]!) >= LEAST_FIT));
  // However a sense is worded, the group that it suits best is its own.
  for (const [s, sense] of listed.entries()) {
    const best = argmax(fits.map((ofGroup) => ofGroup[s]!));
    if (means[best]![firstListed + s]! > 0) covered.add(groups[best]!);
    const shown = await centreOfExamples(word, sense, rows, run);
    if (shown) covered.add(groups[argmax(groups.map(({ centre }) => dot(centre, shown)))]!);
  }

  const cohesions = groups.map(({ members }) =>
    cohesionAround(meanOf(members, vectors), members.length),
  );
  const usual = sum(groups.map(({ members }, g) => members.length * cohesions[g]!)) / uses.length;
  const given = listed.every(({ synsets }) => synsets.length > 0) ? 'synsets' : 'glosses';
  const isLeftOut = ({ members, centre }: Group, g: number): boolean =>
    members.length >= Math.max(FEWEST_MEMBERS, LEAST_SHARE * uses.length) &&
    cohesions[g]! >= LEAST_COHESION * usual &&
    [...covered].every((other) => dot(centre, other.centre) < NEIGHBOURING[given]);
  const portraits = await portray(both, groups, uses, encoded, run);
  return groups.flatMap((group, g) =>
    isLeftOut(group, g) ? { ...portraits[g]!, members: group.members } : [],
  );
}

async function centreOfExamples(
  word: TargetWord,
  sense: TargetSense,
  rows: WordRows,
  run: InductionRun,
): Promise<Float32Array | undefined> {
  const examples = dictionaryExamples(word, { ...sense, synsets: [] }, run.inventory, run.analyser);
  const usages = examples.filter(({ source }) => source === 'example');
  if (usages.length === 0) return undefined;
  return centreOf(range(usages.length), (await encodeUses(usages, rows, run)).vectors);
}
