// Cuts a word's uses into more groups than it has senses, and joins those that mean the same.
import { argmax, groupBy } from '../../base/collections.js';
import { pace } from '../../base/pacing.js';
import { softmax } from '../../base/probabilities.js';
import type { Random } from '../../base/random.js';
import { dot } from '../../base/vectors.js';
import { SENSE_VECTOR_LENGTH } from '../definition.js';
import { assign, centreOf, kMeans, type Members, meanOf } from './k-means.js';

/** A word's uses, as the sense encoder sees them. */
export interface EncodedUses {
  vectors: Float32Array[];
  /** By use, then by dictionary sense: how far its score lies above that of "none of these". */
  leads: Float32Array[];
}

export interface Group {
  members: Members;
  centre: Float32Array;
  /** The place of the dictionary's best sense for it. It is its `sense` too, if it fits. */
  nearest?: number;
  sense?: number;
}

/** With fewer, a word's uses cannot be grouped. */
export const FEWEST_USES = 20;

const FIRST_GROUPS = 12;
const USES_A_FIRST_GROUP = 8;
const MOST_GROUPS = 8;
const FEWEST_MEMBERS = 4;
const SURE = 0.5;
const FITTING_LEAD = 0.25;
const FINAL_PASSES = 2;

// The cosines from which two groups are joined. It is easier for a user to join than to split.
const JOINING = { sameSense: 0.65, sameNearest: 0.75, unknown: 0.84, otherSenses: 0.93 };

/** The largest first. No two have the same sense. */
export async function groupUses(
  uses: EncodedUses,
  random: Random,
  signal?: AbortSignal,
): Promise<Group[]> {
  const { vectors, leads } = uses;
  const count = Math.min(FIRST_GROUPS, Math.max(2, vectors.length / USES_A_FIRST_GROUP));
  const clusters = await kMeans(vectors, Math.floor(count), random, signal);
  let groups = await joined(groupsOf(withSureUsesApart(clusters, uses), uses), uses, signal);
  for (let pass = 0; pass < FINAL_PASSES; pass++) {
    // Without the dictionary's pull, a rare sense's group would drift into a common one's uses.
    const pull = (use: number, group: number): number =>
      (leads[use]![groups[group]!.sense ?? -1] ?? 0) / SENSE_VECTOR_LENGTH;
    const centres = groups.map(({ centre }) => centre);
    groups = groupsOf(await assign(vectors, centres, signal, pull), uses);
  }
  return withoutTwins(groups, uses).sort((a, b) => b.members.length - a.members.length);
}

/** A sense may be too rare for k-means to find, and yet plain to the dictionary. */
function withSureUsesApart(clusters: Members[], { leads }: EncodedUses): Members[] {
  const sureSense = (use: number): number | undefined => {
    const probabilities = softmax([...leads[use]!, 0]).slice(0, -1);
    const best = argmax(probabilities);
    return probabilities[best]! >= SURE ? best : undefined;
  };
  const bySense = groupBy(leads.keys(), sureSense);
  bySense.delete(undefined);
  const sure = [...bySense.values()].filter(({ length }) => length >= FEWEST_MEMBERS);
  const taken = new Set(sure.flat());
  return [...sure, ...clusters.map((members) => members.filter((use) => !taken.has(use)))];
}

/** Clusters that are too small are left out. */
function groupsOf(clusters: Members[], uses: EncodedUses): Group[] {
  return clusters
    .filter(({ length }) => length >= FEWEST_MEMBERS)
    .map((members) => groupOf(members, uses));
}

function groupOf(members: Members, { vectors, leads }: EncodedUses): Group {
  const means = meanOf(members, leads);
  const nearest = means.length > 0 ? argmax(means) : undefined;
  const sense = Math.max(...means) >= FITTING_LEAD ? nearest : undefined;
  return { members, centre: centreOf(members, vectors), nearest, sense };
}

async function joined(groups: Group[], uses: EncodedUses, signal?: AbortSignal): Promise<Group[]> {
  const pairs = groups.flatMap((a, i) => groups.slice(0, i).map((b) => [a, b] as const));
  const margins = pairs.map(([a, b]) => dot(a.centre, b.centre) - joiningCosine(a, b));
  const best = argmax(margins);
  if (pairs.length === 0 || (margins[best]! < 0 && groups.length <= MOST_GROUPS)) return groups;
  const [a, b] = pairs[best]!;
  const others = groups.filter((group) => group !== a && group !== b);
  await pace(signal);
  return joined([...others, groupOf([...a.members, ...b.members], uses)], uses, signal);
}

function joiningCosine(a: Group, b: Group): number {
  const areNamed = a.sense !== undefined && b.sense !== undefined;
  if (a.nearest !== undefined && a.nearest === b.nearest)
    return areNamed ? JOINING.sameSense : JOINING.sameNearest;
  return areNamed ? JOINING.otherSenses : JOINING.unknown;
}

/** Groups that stayed apart do not mean the same, so a sense goes to the one that it fits best. */
function withoutTwins(groups: Group[], { leads }: EncodedUses): Group[] {
  const fitOf = ({ members, sense }: Group): number => meanOf(members, leads)[sense!]!;
  return groups.map((group) =>
    groups.some((other) => other.sense === group.sense && fitOf(other) > fitOf(group))
      ? { ...group, sense: undefined }
      : group,
  );
}
