import { argmax, groupBy, mean } from '../../base/collections.js';
import { balancedMean, isRight } from '../../ensemble/calibration.js';
import { discourseAgreement, discourseWinner, type Vote } from '../../ensemble/discourse.js';
import { Ensemble, type Member, trialsOf, type Verdict } from '../../ensemble/ensemble.js';
import type { SenseTable } from '../../lexicon/sense-table.js';
import type { Occurrence } from '../../model/classifier.js';
import { DICTIONARY, HARVESTED, type Source } from '../../relatives/example.js';
import { classOf, type Example, type Lesson, type Material, type RealUse } from './lesson.js';
import { fitMember } from './members/members.js';
import type { Recipe } from './recipe.js';

/** Signs that an ensemble is right about a word. None needs a gold label. */
export interface Evidence {
  /** On the validation examples, each sense counting equally. */
  heldOutAccuracy?: number;
  /** The share of real uses on which all members choose the same sense. */
  memberAgreement: number;
  discourseAgreement: number;
}

/** What the ensemble, at its best round so far, makes of one word's material. */
export interface Teaching {
  /** These three follow the lists of the same names in the material. */
  uses: Verdict[];
  validation: Verdict[];
  examples: number[][];
  /** By member: [class, the lead under which its prediction of that class is uncertain]. */
  bands: [number, number][][];
  rounds: (Evidence & { isKept: boolean })[];
}

/** The examples that the first ensemble learns from. */
export function seedExamples({ examples }: Material, { sources }: Recipe): Example[] {
  const wanted = new Set<Source>(['labelled']);
  if (sources.includes('definitions')) for (const source of DICTIONARY) wanted.add(source);
  if (sources.includes('relatives')) wanted.add('relative');
  if (sources.includes('topical')) wanted.add('topical');
  return coveringEverySense(
    examples.filter(({ source }) => wanted.has(source)),
    examples,
  );
}

/** The real uses under the ensemble's labels, and whichever seeds the recipe keeps. */
export function retrainingExamples(
  material: Material,
  verdicts: readonly Verdict[],
  recipe: Recipe,
): Example[] {
  const wanted = new Set<Source>(['labelled', ...(recipe.keepRelatives ? HARVESTED : [])]);
  if (recipe.dictionary) for (const source of DICTIONARY) wanted.add(source);
  const kept = material.examples.filter(({ source }) => wanted.has(source));
  return coveringEverySense(
    [...kept, ...selfLabelled(material.uses, verdicts, recipe)],
    seedExamples(material, recipe),
  );
}

/** A sense with no example could never be chosen, so it falls back on those in `reserve`. */
function coveringEverySense(examples: Example[], reserve: readonly Example[]): Example[] {
  const covered = new Set(examples.map(classOf));
  return [...examples, ...reserve.filter((example) => !covered.has(classOf(example)))];
}

function selfLabelled(
  uses: readonly RealUse[],
  verdicts: readonly Verdict[],
  { minConfidence, discourse }: Recipe,
): Example[] {
  const votes = uses.flatMap((use, i): (Vote & { use: RealUse })[] =>
    verdicts[i]!.abstained
      ? []
      : [{ use, candidates: use.candidates, probabilities: verdicts[i]!.probabilities }],
  );
  return [...groupBy(votes, ({ use }) => use.document).values()].flatMap((inDocument) => {
    const winner = discourse ? discourseWinner(inDocument) : undefined;
    return inDocument.flatMap(({ use, candidates, probabilities }): Example[] => {
      const answer = winner === undefined ? argmax(probabilities) : candidates.indexOf(winner);
      const isTrusted = answer >= 0 && Math.max(...probabilities) >= minConfidence;
      return isTrusted ? [{ ...use, answer, source: 'corpus' }] : [];
    });
  });
}

export async function fitEnsemble(
  examples: readonly Example[],
  materials: readonly Material[],
  lesson: Lesson,
): Promise<Ensemble> {
  const { recipe, table, watch } = lesson;
  const members: Member[] = [];
  for (const member of recipe.members) members.push(await fitMember(member, examples, lesson));
  return Ensemble.calibrate(
    members,
    materials.flatMap((material) => material.validation),
    table,
    recipe,
    watch,
  );
}

/** Runs the ensemble once over some list of each word's, and deals the verdicts back out. */
export async function judgeEach(
  ensemble: Ensemble,
  lists: readonly (readonly Occurrence[])[],
  { watch }: Lesson,
): Promise<Verdict[][]> {
  const verdicts = await ensemble.judge(lists.flat(), watch);
  return lists.map((list) => verdicts.splice(0, list.length));
}

/**
 * One round of self-training: fit an ensemble, on the seeds at first and later on the labels of
 * `previous`, and let it label everything. A word keeps the round only if it did no harm.
 */
export async function teach(
  materials: readonly Material[],
  previous: readonly Teaching[] | undefined,
  lesson: Lesson,
): Promise<Teaching[]> {
  const { recipe, table } = lesson;
  const training = materials.flatMap((material, word) =>
    previous
      ? retrainingExamples(material, previous[word]!.uses, recipe)
      : seedExamples(material, recipe),
  );
  const ensemble = await fitEnsemble(training, materials, lesson);
  const judge = (list: 'uses' | 'validation' | 'examples'): Promise<Verdict[][]> =>
    judgeEach(
      ensemble,
      materials.map((material) => material[list]),
      lesson,
    );
  const uses = await judge('uses');
  const validation = await judge('validation');
  const examples = await judge('examples');
  await lesson.workshop.closeTrained();

  return materials.map((material, word): Teaching => {
    const evidence = weigh(material, uses[word]!, validation[word]!, table);
    const before = previous?.[word];
    const best = before?.rounds.findLast((round) => round.isKept);
    const isKept = !best || !recipe.guard || isNoWorse(evidence, best);
    const rounds = [...(before?.rounds ?? []), { ...evidence, isKept }];
    if (before && !isKept) return { ...before, rounds };
    return {
      uses: uses[word]!,
      validation: validation[word]!,
      examples: examples[word]!.map((verdict) => verdict.probabilities),
      bands: ensemble.members.map(({ uncertainty }) =>
        [...uncertainty].filter(([senseClass]) => table.classes[senseClass]!.word === word),
      ),
      rounds,
    };
  });
}

function weigh(
  { uses, validation }: Material,
  onUses: Verdict[],
  onValidation: Verdict[],
  table: SenseTable,
): Evidence {
  const trials = trialsOf(
    validation,
    onValidation.map((verdict) => verdict.probabilities),
    table,
  );
  const choice = (i: number, probabilities: number[]): number => {
    const { candidates } = uses[i]!;
    return candidates[argmax(table.amongListed(candidates, probabilities))]!;
  };
  const documents = [...groupBy(uses.keys(), (i) => uses[i]!.document).values()];
  return {
    heldOutAccuracy:
      trials.length > 0 ? balancedMean(trials, (trial) => Number(isRight(trial))) : undefined,
    memberAgreement: mean(
      onUses.map(({ members }, i) =>
        Number(new Set(members.map((opinion) => choice(i, opinion))).size === 1),
      ),
    ),
    discourseAgreement: discourseAgreement(
      documents.map((indices) => indices.map((i) => choice(i, onUses[i]!.probabilities))),
    ),
  };
}

// Members that learn from each other's labels always come to agree more, so that counts for little.
function isNoWorse(next: Evidence, best: Evidence): boolean {
  const gain = (key: keyof Evidence): number => (next[key] ?? 0) - (best[key] ?? 0);
  return (
    gain('heldOutAccuracy') + 0.5 * gain('discourseAgreement') + 0.1 * gain('memberAgreement') >= 0
  );
}
