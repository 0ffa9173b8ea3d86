import { argmax, groupBy, mean } from '../../base/collections.js';
import { balancedMean, isRight } from '../../ensemble/calibration.js';
import { discourseAgreement, discourseWinner, type Vote } from '../../ensemble/discourse.js';
import { Ensemble, type Member, trialsOf, type Verdict } from '../../ensemble/ensemble.js';
import type { Lexicon } from '../../lexicon/lexicon.js';
import { DICTIONARY, type ExampleSource, HARVESTED } from '../../relatives/example.js';
import { classOf, type Example } from '../example.js';
import { pseudoLabel, selfTrain } from '../self-training.js';
import { fitMember } from './members/members.js';
import type { BootstrapRun } from './plan.js';
import type { Recipe } from './recipe.js';
import type { RealUse, WordData } from './word-data.js';

/** Signs that an ensemble is right about a word. None needs a gold label. */
export interface Evidence {
  /** On the validation examples, each sense counting equally. */
  heldOutAccuracy?: number;
  /** The share of real uses on which all members choose the same sense. */
  memberAgreement: number;
  discourseAgreement: number;
}

/** What the ensemble, at its best round so far, makes of one word's examples and uses. */
export interface WordVerdicts {
  /** These three follow the lists of the same names in WordData. */
  uses: Verdict[];
  validation: Verdict[];
  examples: number[][];
  /** By member: [class, the lead under which its prediction of that class is uncertain]. */
  bands: [number, number][][];
  rounds: (Evidence & { isKept: boolean })[];
}

/** The examples that the first ensemble learns from. */
export function seedExamples({ examples }: WordData, { sources }: Recipe): Example[] {
  const wanted = new Set<ExampleSource>(['labelled']);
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
  data: WordData,
  verdicts: readonly Verdict[],
  recipe: Recipe,
): Example[] {
  const wanted = new Set<ExampleSource>(['labelled', ...(recipe.keepRelatives ? HARVESTED : [])]);
  if (recipe.dictionary) for (const source of DICTIONARY) wanted.add(source);
  const kept = data.examples.filter(({ source }) => wanted.has(source));
  return coveringEverySense(
    [...kept, ...selfLabelled(data.uses, verdicts, recipe)],
    seedExamples(data, recipe),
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
      const answer = winner === undefined ? undefined : candidates.indexOf(winner);
      const label =
        answer !== -1 && pseudoLabel(probabilities, { threshold: minConfidence }, answer);
      return label ? [{ ...use, ...label }] : [];
    });
  });
}

/** Fits the ensemble to the seed examples, and then in each round to its own labels of the real uses. */
export async function runRounds(
  data: readonly WordData[],
  run: BootstrapRun,
): Promise<WordVerdicts[]> {
  const { recipe, folder } = run;
  const refit = (examples: Example[], round: number): Promise<WordVerdicts[]> =>
    folder.stage(`round-${round}`, async () =>
      judgeWords(await fitEnsemble(examples, data, round, run), data, run),
    );
  return selfTrain(
    await refit(
      data.flatMap((word) => seedExamples(word, recipe)),
      0,
    ),
    {
      rounds: data.some(({ uses }) => uses.length > 0) ? recipe.rounds : 0,
      label: (best) => data.flatMap((word, i) => retrainingExamples(word, best[i]!.uses, recipe)),
      refit,
      guard: (next, best) => next.map((verdicts, i) => guarded(verdicts, best[i]!, recipe)),
    },
  );
}

/** Each word keeps or refuses a round by itself. */
function guarded(next: WordVerdicts, best: WordVerdicts, { guard }: Recipe): WordVerdicts {
  const evidence = next.rounds[0]!;
  const isKept = !guard || isNoWorse(evidence, best.rounds.findLast((round) => round.isKept)!);
  return { ...(isKept ? next : best), rounds: [...best.rounds, { ...evidence, isKept }] };
}

export async function fitEnsemble(
  examples: readonly Example[],
  data: readonly WordData[],
  round: number,
  run: BootstrapRun,
): Promise<Ensemble> {
  const validation = data.flatMap((word) => word.validation);
  const members: Member[] = [];
  for (const [m, recipe] of run.recipe.members.entries())
    members.push(await fitMember(recipe, examples, validation, `round-${round}-member-${m}`, run));
  return new Ensemble(members, run.lexicon, run.recipe);
}

export async function judgeWords(
  ensemble: Ensemble,
  data: readonly WordData[],
  { lexicon, watch }: BootstrapRun,
): Promise<WordVerdicts[]> {
  // One call for all the words fills the batches. Each word then takes its own from the front.
  const all = data.flatMap((word) => [...word.uses, ...word.validation, ...word.examples]);
  const verdicts = await ensemble.judge(all, watch);
  let next = 0;
  const take = (list: readonly unknown[]): Verdict[] => list.map(() => verdicts[next++]!);
  return data.map((ofWord, word) => {
    const [uses, validation] = [take(ofWord.uses), take(ofWord.validation)];
    return {
      uses,
      validation,
      examples: take(ofWord.examples).map((verdict) => verdict.probabilities),
      bands: ensemble.members.map(({ uncertainty = [] }) =>
        [...uncertainty].filter(([senseClass]) => lexicon.classAt(senseClass).word === word),
      ),
      rounds: [{ ...weigh(ofWord, uses, validation, lexicon), isKept: true }],
    };
  });
}

function weigh(
  { uses, validation }: WordData,
  onUses: Verdict[],
  onValidation: Verdict[],
  lexicon: Lexicon,
): Evidence {
  const trials = trialsOf(
    validation,
    onValidation.map((verdict) => verdict.probabilities),
    lexicon,
  );
  const choice = (i: number, probabilities: number[]): number => {
    const { candidates } = uses[i]!;
    return candidates[argmax(lexicon.amongListed(candidates, probabilities))]!;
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
