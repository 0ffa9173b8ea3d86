import { groupBy } from '../../base/collections.js';
import { PolysemeError } from '../../base/errors.js';
import { isWithin, realPathOf } from '../../base/file-system.js';
import type { Inputs } from '../../base/output-checks.js';
import { OutputFile } from '../../base/output-file.js';
import type { OutputFolder } from '../../base/output-folder.js';
import { pace } from '../../base/pacing.js';
import { validate } from '../../base/validate.js';
import { inStage, notify } from '../../base/watch.js';
import { z } from '../../base/zod.js';
import { inputsOf } from '../../corpus/run-inputs.js';
import type { Targets } from '../../inventory/targets-file.js';
import { isOwnPage } from '../../pages/own-page.js';
import { load, type Model } from '../../tag/model.js';
import { classOf, type Example } from '../example.js';
import { claimModelFolder, modelOutputOptions, saveModel } from '../model-output.js';
import { recipeFile } from '../recipe.js';
import { begin, withRun } from '../run.js';
import { bootstrapAllWords, checkAllWordsOptions } from './all-words/all-words.js';
import { ALL_WORDS_PRESETS, type allWordsRecipeSchema } from './all-words/run.js';
import { distil } from './distil.js';
import { exported } from './export.js';
import { gather } from './gather.js';
import { leftOutSenses } from './left-out.js';
import { type BootstrapRun, givenTargets, plan, planOptions } from './plan.js';
import { PRESETS, type RecipeInput } from './recipe.js';
import { Commands } from './report/commands.js';
import { bootstrapReport } from './report/report.js';
import { runRounds } from './rounds.js';
import { summarise, type WordSummary } from './summary.js';
import type { WordData } from './word-data.js';

const bootstrapOptions = z.strictObject({
  ...planOptions.shape,
  ...modelOutputOptions.shape,
  /** A JSONL file to write the labelled examples to. */
  export: z.string().min(1).optional(),
});

type Settings = z.output<typeof bootstrapOptions>;

export type BootstrapOptions = Omit<z.input<typeof bootstrapOptions>, 'targets' | 'recipe'> & {
  targets?: string | Targets;
  recipe?: string | (RecipeInput & { extends?: string }) | z.input<typeof allWordsRecipeSchema>;
};

/** Learns the senses of some words, or of a whole inventory, with no labels. Returns the model, loaded. */
export async function bootstrap(options: BootstrapOptions): Promise<Model> {
  const settings = validate(bootstrapOptions, options, 'bootstrap');
  const { words, targets, inventory, output, device, threads } = settings;
  const isAllWords = inventory !== undefined && words === undefined && targets === undefined;
  await (isAllWords ? learnAllWords : learnListedWords)(settings);
  return load(output, { device, threads });
}

async function learnAllWords(settings: Settings): Promise<void> {
  checkAllWordsOptions(settings);
  const { corpus, labelled, dev, inventory, recipe } = settings;
  const inputs = await inputsOf(
    [...corpus, ...labelled, ...dev],
    [inventory, recipeFile(recipe, ALL_WORDS_PRESETS)],
  );
  const output = await claimModelFolder(settings, inputs);
  await withRun(settings, output, (run) => bootstrapAllWords(settings, output, run));
}

async function learnListedWords(settings: Settings): Promise<void> {
  const { corpus, labelled, dev, offsets } = settings;
  const targets = await givenTargets(settings);
  const language = settings.language ?? targets?.language;
  const settingsFiles = [settings.targets, recipeFile(settings.recipe, PRESETS)];
  const others = [...settingsFiles, settings.inventory, settings.encoder];
  const inputs = await inputsOf([...corpus, ...labelled, ...dev], others);
  const outputs = await claimOutputs(settings, inputs);

  await withRun({ ...settings, language }, outputs.model, async (base) => {
    const run = await plan(settings, targets, base);
    const { recipe, watch } = run;
    // Saving a targets or recipe file again changes nothing, unless what it says has changed.
    const paths = inputs.paths.filter((path) => !settingsFiles.includes(path));
    await begin(run, [run.words, recipe, labelled, dev, offsets], paths);

    const gathered = await run.folder.stage('examples', () => gather(run));
    const data = await runRounds(withUserLabels(gathered, run), run);
    const { model, entries, classifier } = await distil(data, run);
    const uses = data.flatMap((word) => word.uses);
    const answers = await classifier.classify(uses, inStage(watch, 'Checking the model'));
    const leftOut = await leftOutSenses(data, run);
    const summaries: WordSummary[] = [];
    for (const [i, word] of data.entries()) {
      summaries.push(
        summarise(entries[i]!, word, answers.splice(0, word.uses.length), leftOut[i], run),
      );
      await pace(watch.signal);
    }

    const provenance = { method: 'bootstrap', recipe, labelledExamples: run.labelled.length };
    await saveModel(outputs.model, model, entries, provenance, run);
    await outputs.examples?.write(exported(data, run.lexicon, offsets));
    const { inventory, output } = settings;
    const origin = { ...run, inventory, inputs, model: output, report: outputs.report.path };
    await outputs.report.write([bootstrapReport(summaries, await Commands.of(origin))]);
    for (const { lemma, warnings } of corpus.length > 0 ? summaries : [])
      if (warnings.length > 0) watch.onWarning?.(`${lemma}: ${warnings.join(' ')}`);
    notify(watch, `See ${outputs.report.path} for what the model learned.`);
  });
}

/** The report and the export quote the corpus, so neither may lie in the model's folder. */
async function claimOutputs(
  settings: Settings,
  inputs: Inputs,
): Promise<{ model: OutputFolder; report: OutputFile; examples?: OutputFile }> {
  const { export: exportPath, force } = settings;
  const model = await claimModelFolder(settings, inputs);
  if (exportPath && isWithin(await realPathOf(exportPath), model.realPath)) {
    const message = `${exportPath}: the export quotes the corpus, so it must lie outside the model's folder.`;
    throw new PolysemeError('INVALID_ARGUMENT', message);
  }
  const whyKeep = async (path: string): Promise<string | undefined> =>
    (await isOwnPage(path)) ? undefined : 'is not a report that polyseme wrote';
  const reportPath = await model.beside('.report.html');
  return {
    model,
    report: await OutputFile.claim(reportPath, { format: 'html', force: true, inputs, whyKeep }),
    examples: exportPath
      ? await OutputFile.claim(exportPath, { format: 'jsonl', force, inputs })
      : undefined,
  };
}

/** Where a word has `dev` labels, they take the place of its held-out examples. */
function withUserLabels(gathered: readonly WordData[], run: BootstrapRun): WordData[] {
  const byWord = (examples: Example[]): Map<number, Example[]> =>
    groupBy(examples, (example) => run.lexicon.classAt(classOf(example)).word);
  const [labelled, dev] = [byWord(run.labelled), byWord(run.dev)];
  return gathered.map((data, word) => ({
    ...data,
    examples: data.examples.concat(dev.has(word) ? data.validation : [], labelled.get(word) ?? []),
    validation: dev.get(word) ?? data.validation,
  }));
}
