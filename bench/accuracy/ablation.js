// node bench/accuracy/ablation.js: what each part of the default recipe adds on CoarseWSD's dev set.
import { groupBy } from '../../dist/base/collections.js';
import { Random } from '../../dist/base/random.js';
import { distil } from '../../dist/learn/bootstrap/distil.js';
import { gather } from '../../dist/learn/bootstrap/gather.js';
import { runRounds, seedExamples } from '../../dist/learn/bootstrap/rounds.js';
import {
  dataPath,
  printHeader,
  printRow,
  readGold,
  scoreCell,
  withBootstrapRun,
  withVariant,
} from './common.js';

const plain = { rounds: 0, priorStrength: 0, layers: 0 };
const ROWS = {
  'Monosemous relatives alone': { ...plain, sources: ['relatives'] },
  'Glosses alone': { ...plain, sources: ['definitions'] },
  'Relatives and glosses': { ...plain, sources: ['relatives', 'definitions'] },
  '+ topical words': plain,
  '+ a round on real uses': { ...plain, rounds: 1 },
  '+ a round with discourse voting': { ...plain, rounds: 1, discourse: true },
  '+ a round, and priors at strength 0.25': { ...plain, rounds: 1, priorStrength: 0.25 },
  '+ a round, and fine-tuning the top two layers': {
    ...plain,
    rounds: 1,
    layers: 2,
  },
};

const options = { targets: dataPath('en/coarse/targets.json'), corpus: dataPath('en/corpus') };
await withBootstrapRun(options, async (run) => {
  const gathered = await gather(run);
  // Two words make up most of the set, and scores are averaged over words, so each is capped.
  const allDev = new Random(1).shuffled(await readGold(dataPath('en/coarse/dev.jsonl.gz'), run));
  const dev = [...groupBy(allDev, ({ candidates }) => candidates[0]).values()].flatMap((ofWord) =>
    ofWord.slice(0, 1200),
  );

  printHeader('Recipe', 'Accuracy / macro-F1');
  for (const [name, { layers, ...changes }] of Object.entries(ROWS)) {
    const recipe = { ...run.recipe, ...changes, student: { ...run.recipe.student, layers } };
    // A source that is left out must not reach the student either, and real uses come with the round.
    const data = gathered.map((word) => ({
      ...word,
      examples: seedExamples(word, recipe),
      uses: recipe.rounds > 0 ? word.uses : [],
    }));
    await withVariant(run, { recipe }, async (variant) => {
      const { classifier } = await distil(await runRounds(data, variant), variant);
      printRow(name, scoreCell(dev, await classifier.classify(dev), run.lexicon));
    });
  }
});
