import { groupBy } from '../base/collections.js';
import { PolysemeError } from '../base/errors.js';
import { OutputFile } from '../base/output-file.js';
import { Random } from '../base/random.js';
import { oneOrMany, validate } from '../base/validate.js';
import { inStage } from '../base/watch.js';
import { z } from '../base/zod.js';
import { inputsOf } from '../corpus/run-inputs.js';
import { titleOf } from '../inventory/inventory.js';
import { NO_INVENTORY } from '../inventory/refusals.js';
import { inventorySenses, plainLemma, type TargetWord } from '../inventory/targets.js';
import type { Targets } from '../inventory/targets-file.js';
import { toEntry } from '../learn/bootstrap/entries.js';
import { UseSampler } from '../learn/bootstrap/real-uses.js';
import { type DraftSense, draftSense } from '../learn/induction/draft.js';
import { dictionaryOf, encodeUses, rowsOf, type WordRows } from '../learn/induction/encode.js';
import { FEWEST_USES, groupUses } from '../learn/induction/groups.js';
import { type Portrait, portray } from '../learn/induction/portrait.js';
import { learningOptions, requiredCorpus } from '../learn/options.js';
import { type LightRun, withLightRun } from '../learn/run.js';
import { SENSE_ENCODER } from '../learn/sense-encoder.js';
import { surveyCorpus } from '../learn/survey.js';
import { Lexicon } from '../lexicon/lexicon.js';
import { keyOf, type Pos, type Usage } from '../text/analyser.js';

const discoverOptions = z.strictObject({
  ...learningOptions.shape,
  corpus: requiredCorpus,
  /** Words or phrases, in their dictionary form. The inventory need not list them. */
  words: oneOrMany(z.string().regex(/[\p{L}\p{N}]/u, 'expected a word')).refine(
    (words) => words.length > 0,
    'name a word',
  ),
  /** The targets file to write. */
  output: z.string().min(1).optional(),
  force: z.boolean().default(false),
  /** How many of each word's uses to sample. */
  maxUses: z.int().min(FEWEST_USES).max(20_000).default(5000),
});

export type DiscoverOptions = z.input<typeof discoverOptions>;

export interface DiscoveredSense extends Portrait {
  /** Its id in the draft. */
  id: string;
  pos: Pos;
}

export interface DiscoveredWord {
  lemma: string;
  /** How many uses the corpus has. The groups share out a sample of them. */
  occurrences: number;
  /** The largest first. */
  groups: DiscoveredSense[];
}

export interface Discovery {
  words: DiscoveredWord[];
  /** The draft, which `bootstrap` takes as it is. */
  targets: Targets;
}

/** A word with the dictionary's senses, and what the corpus has of it. */
interface Sampled {
  word: TargetWord;
  isInDictionary: boolean;
  occurrences: number;
  uses: Usage[];
}

/** Groups each word's uses by meaning, and drafts a targets file with a sense for each group. */
export async function discover(options: DiscoverOptions): Promise<Discovery> {
  const settings = validate(discoverOptions, options, 'discover');
  const { output, force, corpus, inventory } = settings;
  const inputs = await inputsOf(corpus, [inventory]);
  const file = output && (await OutputFile.claim(output, { format: 'json', force, inputs }));

  return withLightRun(settings, async (base) => {
    const run = { ...base, inventory: await dictionaryOf(base.inventory) };
    // A failed download should not come to light after the corpus has been read.
    await run.encoders.transformer(SENSE_ENCODER);
    const sampled = withEnoughUses(await sampleUses(settings, run), run);
    const rows = await rowsOf(
      sampled.map(({ word }) => word),
      run,
    );
    const discovery: Discovery = { words: [], targets: { language: run.language, words: [] } };
    for (const [i, one] of sampled.entries()) {
      const { lemma } = one.word;
      const drafted = await draftGroups(one, rows[i]!, run);
      const groups = drafted.map(({ group }) => group);
      discovery.words.push({ lemma, occurrences: one.occurrences, groups });
      for (const [pos, same] of groupBy(drafted, ({ group }) => group.pos))
        discovery.targets.words.push({ lemma, pos, senses: same.map(({ sense }) => sense) });
    }
    if (file) await file.write([`${JSON.stringify(discovery.targets, null, 2)}\n`]);
    return discovery;
  });
}

async function sampleUses(
  { words: given, maxUses, threads }: z.output<typeof discoverOptions>,
  run: LightRun,
): Promise<Sampled[]> {
  const { analyser, inventory } = run;
  const distinct = groupBy(given.map(plainLemma), (lemma) => keyOf(analyser, lemma));
  const words = [...distinct.values()].map(([lemma]) => wordToSeek(lemma!, run));
  const entries = words.map((word) => toEntry(word, 1, run));
  const lexicon = await Lexicon.ofWords(entries, analyser);
  const sampler = new UseSampler(lexicon, maxUses, new Random(run.seed));
  const seeking = sampler.seeking(entries);
  await surveyCorpus(run, { ...seeking, folder: run.scratch, maxWords: 1, threads });
  return words.map((word, i) => ({
    word,
    isInDictionary: inventory.senses(word.lemma).length > 0,
    occurrences: sampler.counts[i]!,
    uses: sampler.sample(i),
  }));
}

/** A word that the dictionary lacks gets an empty sense for each part of speech, to find its forms by. */
function wordToSeek(lemma: string, { inventory, analyser }: LightRun): TargetWord {
  const known = inventorySenses(lemma, inventory);
  const partsOfSpeech = analyser.partsOfSpeech?.(lemma) ?? [];
  const empty = (partsOfSpeech.length > 0 ? partsOfSpeech : ['NOUN' as const]).map((pos) => ({
    ...{ id: pos, pos, gloss: '' },
    ...{ synsets: [], examples: [], relatives: [] },
  }));
  return { lemma, forms: [], caseSensitive: false, senses: known.length > 0 ? known : empty };
}

/** One rare word does not cost the others their groups. It is an error if no word is left. */
function withEnoughUses(all: Sampled[], { inventory, watch }: LightRun): Sampled[] {
  const unlisted = ({ isInDictionary }: Sampled): boolean =>
    !isInDictionary && inventory.name !== NO_INVENTORY;
  const rare = all.filter(({ uses }) => uses.length < FEWEST_USES);
  const reasons = rare.map((one) => {
    const [name, { occurrences }] = [`"${one.word.lemma}"`, one];
    if (occurrences > 0)
      return `${name} has ${occurrences} use(s) in the corpus, and it takes ${FEWEST_USES} to find its senses. Give more text.`;
    const nor = unlisted(one) ? `, and is not in ${titleOf(inventory)}` : '';
    return `${name} does not occur in the corpus${nor}. Check its spelling and --language, and give its dictionary form.`;
  });
  if (rare.length === all.length) {
    const code = rare.some(({ occurrences }) => occurrences > 0) ? 'TOO_FEW_USES' : 'UNKNOWN_WORD';
    throw new PolysemeError(code, reasons.join('\n'));
  }
  for (const reason of reasons) watch.onWarning?.(`${reason} It is left out of the draft.`);
  const kept = all.filter((one) => !rare.includes(one));
  for (const { word } of kept.filter(unlisted))
    watch.onWarning?.(
      `"${word.lemma}" is not in ${titleOf(inventory)}, so all its senses are new.`,
    );
  return kept;
}

async function draftGroups(
  { word, isInDictionary, uses }: Sampled,
  rows: WordRows,
  base: LightRun,
): Promise<{ group: DiscoveredSense; sense: DraftSense }[]> {
  const run = { ...base, watch: inStage(base.watch, `Grouping the uses of ${word.lemma}`) };
  const encoded = await encodeUses(uses, isInDictionary ? rows : { ...rows, senses: [] }, run);
  const groups = await groupUses(encoded, new Random(run.seed), run.watch.signal);
  const ids = new Set<string>();
  return (await portray(word, groups, uses, encoded, run)).map((portrait, i) => {
    const sense = draftSense(portrait, ids);
    // Even a sense that does not fit a group is likely to have its part of speech.
    const { pos } = word.senses[groups[i]!.nearest ?? 0]!;
    return { group: { id: sense.id, pos, ...portrait }, sense };
  });
}
