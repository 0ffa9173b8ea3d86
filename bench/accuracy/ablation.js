// node bench/accuracy/ablation.js: what each part of the default recipe adds on CoarseWSD's dev set.
import { groupBy } from '../../dist/base/collections.js';
import { withScratchFolder } from '../../dist/base/output.js';
import { Random } from '../../dist/base/random.js';
import { distil } from '../../dist/learn/bootstrap/distil.js';
import { gather } from '../../dist/learn/bootstrap/gather.js';
import { headClassifier } from '../../dist/learn/bootstrap/members/heads.js';
import { plan, planOptions } from '../../dist/learn/bootstrap/plan.js';
import { seedExamples, teach } from '../../dist/learn/bootstrap/rounds.js';
import { SenseTable } from '../../dist/lexicon/sense-table.js';
import { networkClassifier } from '../../dist/model/classifier.js';
import { dataPath, printHeader, printRow, readGold, scoreCell } from './common.js';

const options = { targets: dataPath('en/coarse/targets.json'), corpus: dataPath('en/corpus') };
const { lesson, corpus } = await plan(planOptions.parse(options));
const { recipe, workshop, table, analyser } = lesson;
const gathered = await withScratchFolder((folder) => gather(lesson, corpus, folder));
// Two words make up most of the set, and scores are averaged over words, so each is capped.
const allDev = new Random(1).shuffled(await readGold(dataPath('en/coarse/dev.jsonl.gz'), lesson));
const dev = [...groupBy(allDev, ({ candidates }) => candidates[0]).values()].flatMap((ofWord) =>
  ofWord.slice(0, 1200),
);

const frozen = { ...recipe.student, layers: 0 };
const plain = { rounds: 0, priorStrength: 0, student: frozen };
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
    student: { ...frozen, layers: 2 },
  },
};

printHeader('Recipe', 'Accuracy / macro-F1');
for (const [name, changes] of Object.entries(ROWS)) {
  const variant = { ...lesson, recipe: { ...recipe, ...changes } };
  // A source that is left out must not reach the student either, and real uses come with the round.
  const materials = gathered.map((material) => ({
    ...material,
    examples: seedExamples(material, variant.recipe),
    uses: changes.rounds > 0 ? material.uses : [],
  }));
  let teachings = await teach(materials, undefined, variant);
  if (changes.rounds > 0) teachings = await teach(materials, teachings, variant);
  const { encoder, parts, words } = await distil(materials, teachings, [], variant);

  const head = { classes: table.classes.length, parts };
  const classifier =
    changes.student.layers === 0
      ? headClassifier(encoder.tensors, await workshop.features(frozen.encoder, frozen.dropLayers))
      : networkClassifier(
          await workshop.open({ encoder: encoder.config, head, tensors: encoder.tensors }),
          encoder,
        );
  const withPriors = await SenseTable.of(words, analyser);
  const probabilities = (await classifier.classify(dev)).map((raw, i) =>
    withPriors.withPriors(dev[i].candidates, raw),
  );
  printRow(name, scoreCell(dev, probabilities, table));
}
await workshop.close();
