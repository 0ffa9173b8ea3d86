import { argmax, groupBy, mean } from '../../base/collections.js';
import { pace } from '../../base/pacing.js';
import { Random } from '../../base/random.js';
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
import type { Evidence, JudgedWord, RealUse, WordData } from './word-data.js';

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
export function retrainingExamples(data: JudgedWord, recipe: Recipe): Example[] {
  const wanted = new Set<ExampleSource>(['labelled', ...(recipe.keepRelatives ? HARVESTED : [])]);
  if (recipe.dictionary) for (const source of DICTIONARY) wanted.add(source);
  const kept = data.examples.filter(({ source }) => wanted.has(source));
  return coveringEverySense([...kept, ...selfLabelled(data, recipe)], seedExamples(data, recipe));
}

/** A sense with no example could never be chosen, so it falls back on those in `reserve`. */
function coveringEverySense(examples: Example[], reserve: readonly Example[]): Example[] {
  const covered = new Set(examples.map(classOf));
  return [...examples, ...reserve.filter((example) => !covered.has(classOf(example)))];
}

function selfLabelled({ uses }: JudgedWord, { minConfidence, discourse }: Recipe): Example[] {
  const votes = uses.filter(({ abstained }) => !abstained);
  return [...groupBy(votes, ({ document }) => document).values()].flatMap((inDocument) => {
    const winner = discourse ? discourseWinner(inDocument) : undefined;
    return inDocument.flatMap((use): Example[] => {
      const { candidates, probabilities } = use;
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
): Promise<JudgedWord[]> {
  const { recipe, folder } = run;
  const refit = (examples: Example[], round: number): Promise<JudgedWord[]> =>
    folder.stage(`round-${round}`, async () =>
      judgeWords(await fitEnsemble(examples, data, round, run), data, run),
    );
  const seeds = data.flatMap((word) => seedExamples(word, recipe));
  return selfTrain(await refit(seeds, 0), {
    rounds: data.some(({ uses }) => uses.length > 0) ? recipe.rounds : 0,
    label: (best) => best.flatMap((word) => retrainingExamples(word, recipe)),
    refit,
    guard: (next, best) => next.map((word, i) => guarded(word, best[i]!, recipe)),
  });
}

/** Each word keeps or refuses a round by itself. */
function guarded(next: JudgedWord, best: JudgedWord, { guard }: Recipe): JudgedWord {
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
  const trainingSet = { examples, uses: data.flatMap((word) => word.uses) };
  // A generator of its own makes a resumed round the same as an unbroken one.
  const random = new Random(run.seed + round + 1);
  const members: Member[] = [];
  for (const [m, recipe] of run.recipe.members.entries()) {
    const checkpoint = `round-${round}-member-${m}`;
    members.push(await fitMember(recipe, trainingSet, validation, { checkpoint, random }, run));
  }
  return new Ensemble(members, run.lexicon, run.recipe);
}

export async function judgeWords(
  ensemble: Ensemble,
  data: readonly WordData[],
  { lexicon, watch }: BootstrapRun,
): Promise<JudgedWord[]> {
  // One call for all the words fills the batches. Each word then takes its own from the front.
  const all = data.flatMap((word) => [...word.uses, ...word.validation, ...word.examples]);
  const verdicts = await ensemble.judge(all, watch);
  let next = 0;
  const judged = <T>(list: readonly T[]): (T & Verdict)[] =>
    list.map((item) => ({ ...item, ...verdicts[next++]! }));
  const words: JudgedWord[] = [];
  for (const [word, ofWord] of data.entries()) {
    const [uses, validation] = [judged(ofWord.uses), judged(ofWord.validation)];
    const bandEnds = ensemble.members.map(({ uncertainty }) =>
      Math.max(0.5, ...lexicon.classesOf(word).map((sense) => uncertainty?.get(sense) ?? 0)),
    );
    const rounds = [{ ...evidenceOf({ uses, validation }, lexicon), isKept: true }];
    words.push({
      ...ofWord,
      uses,
      validation,
      examples: judged(ofWord.examples),
      bandEnds,
      rounds,
    });
    await pace(watch.signal);
  }
  return words;
}

function evidenceOf(
  { uses, validation }: Pick<JudgedWord, 'uses' | 'validation'>,
  lexicon: Lexicon,
): Evidence {
  const answers = validation.map(({ probabilities }) => probabilities);
  const trials = trialsOf(validation, answers, lexicon);
  const listedChoice = ({ candidates, probabilities }: Vote): number =>
    candidates[argmax(lexicon.amongListed(candidates, probabilities))]!;
  const isUnanimous = ({ candidates, members }: RealUse & Verdict): boolean =>
    new Set(members.map((probabilities) => listedChoice({ candidates, probabilities }))).size === 1;
  const documents = [...groupBy(uses, ({ document }) => document).values()];
  return {
    heldOutAccuracy:
      trials.length > 0 ? balancedMean(trials, (trial) => Number(isRight(trial))) : undefined,
    memberAgreement: mean(uses.map((use) => Number(isUnanimous(use)))),
    discourseAgreement: discourseAgreement(
      documents.map((inDocument) => inDocument.map(listedChoice)),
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
