import { detached, getOrCreate, groupBy, sum, unique } from '../base/collections.js';
import { PolysemeError } from '../base/errors.js';
import { OutputFile } from '../base/output-file.js';
import { forEachPaced, pace, turnIsSpent } from '../base/pacing.js';
import { validate } from '../base/validate.js';
import { z } from '../base/zod.js';
import { NO_SENSE, type TaggedDocument } from '../corpus/document.js';
import { listFiles } from '../corpus/list-files.js';
import { pathsSchema, readOptions } from '../corpus/read.js';
import { inputsOf } from '../corpus/run-inputs.js';
import { rounded, tagOptions } from '../tag/decide.js';
import { checkModel, type Model } from '../tag/model.js';
import { sensesById } from '../tag/word-senses.js';
import { fold } from '../text/tokens.js';
import { countChart } from './count-chart.js';
import { piecesToCount } from './count-input.js';
import { type SenseCount, WordTally } from './count-tally.js';

const countOptions = z.strictObject({
  ...readOptions.shape,
  ...tagOptions.pick({ only: true, pos: true, senses: true, offsets: true }).shape,
  /** A column or field whose values are counted apart, such as a year or a source. */
  by: z.string().trim().min(1, 'expected a name').optional(),
  /** An HTML file to write, with the shares and their intervals drawn. */
  chart: z.string().min(1).optional(),
  force: z.boolean().default(false),
});
export type CountOptions = z.input<typeof countOptions>;

// The others hold next to none of a use's probability.
const CANDIDATES = 8;
const FEW_USES = 20;
// Each takes about a kilobyte.
const MOST_TALLIES = 500_000;
const WORDS_SHOWN = 10;

/** By word, in folded spelling, and then by group. */
type Tallies = Map<string, Map<string, WordTally>>;

/** How often each sense occurs in files and folders of any size. The commonest words come first. */
export async function count(
  model: Model,
  paths: string | string[],
  options: CountOptions = {},
): Promise<SenseCount[]> {
  checkModel(model, 'count');
  const settings = validate(countOptions, options, 'count');
  const { only, pos, senses, by, chart, force, signal, onWarning } = settings;
  const corpus = validate(pathsSchema, paths, 'count');
  const files = await listFiles(corpus, settings);
  const inputs = chart && (await inputsOf(corpus, model.folders, files));
  const page = inputs && (await OutputFile.claim(chart, { format: 'html', force, inputs }));

  const pieces = piecesToCount(model, files, settings);
  const tagged = model.tagAll(pieces, { only, pos, senses, signal, top: CANDIDATES });
  const tallies = await talliesOf(tagged, signal);

  const rows: SenseCount[] = [];
  const listed = new Set(model.words.map(({ lemma }) => keyOf(lemma)));
  const uses = new Map([...tallies].map(([word, groups]) => [word, usesIn(groups)]));
  const words = [...tallies.keys()].sort((a, b) => uses.get(b)! - uses.get(a)!);
  const addRows = (word: string): void => {
    for (const row of rowsOf(word, tallies.get(word)!, model, listed.has(word)))
      rows.push(by === undefined ? withoutGroup(row) : row);
  };
  await forEachPaced(words, addRows, { signal });

  const named = only?.map((word) => keyOf(model.senses(word)[0]!.lemma)) ?? [...listed];
  const warning = scarcityWarning(unique(named), uses);
  if (warning) onWarning?.(warning);
  if (page) await page.write([countChart(rows, by)]);
  return rows;
}

/** A given span's lemma is as its writer spelled it. */
function keyOf(lemma: string): string {
  return fold(lemma.replaceAll('_', ' ').trim());
}

function usesIn(groups: Map<string, WordTally>): number {
  return sum([...groups.values()].map(({ uses }) => uses));
}

async function talliesOf(
  documents: AsyncIterable<TaggedDocument>,
  signal?: AbortSignal,
): Promise<Tallies> {
  const tallies: Tallies = new Map();
  let size = 0;
  const newTally = (): WordTally => {
    if (++size <= MOST_TALLIES) return new WordTally();
    const message = `count: over ${MOST_TALLIES} pairs of a word and a group. Name some words with --only.`;
    throw new PolysemeError('TOO_LARGE', message);
  };
  for await (const { spans, group } of documents) {
    // A given span with no confidence is of a word that the model lacks, or that was not asked for.
    const answered = spans.filter(({ confidence }) => confidence !== undefined);
    for (const [word, uses] of groupBy(answered, ({ lemma }) => keyOf(lemma!))) {
      if (!tallies.has(word)) tallies.set(detached(word), new Map());
      getOrCreate(tallies.get(word)!, group as string, newTally).add(uses);
    }
    if (turnIsSpent()) await pace(signal);
  }
  return tallies;
}

const inNaturalOrder = new Intl.Collator('en', { numeric: true }).compare;

/** A listed word has rows for its unused senses too. A whole inventory's would be mostly those. */
function rowsOf(
  word: string,
  tallies: Map<string, WordTally>,
  model: Model,
  isListed: boolean,
): SenseCount[] {
  const senses = sensesById(model.taggers, word);
  const totals = new Map((isListed ? model.senses(word) : []).map(({ id }) => [id, 0]));
  for (const tally of tallies.values())
    for (const [id, { count }] of tally.senses)
      if (count > 0) totals.set(id, (totals.get(id) ?? 0) + count);
  const groups = [...tallies.keys()].sort(inNaturalOrder);
  const lemma = senses.values().next().value?.lemma ?? word;
  return [...totals]
    .sort(([, a], [, b]) => b - a)
    .flatMap(([sense]) =>
      groups.map((group) => {
        const tally = tallies.get(group)!;
        const { count, share, low, high } = tally.estimate(sense);
        return {
          word: lemma,
          sense,
          group,
          count,
          uses: tally.uses,
          share: rounded(share),
          low: rounded(low),
          high: rounded(high),
          gloss: senses.get(sense)?.gloss ?? (sense === NO_SENSE ? 'fits no listed sense' : ''),
        };
      }),
    );
}

function withoutGroup({ group, ...row }: SenseCount): SenseCount {
  return row;
}

function scarcityWarning(named: string[], uses: Map<string, number>): string | undefined {
  if (uses.size === 0 && named.length === 0) return "None of the model's words occurs in the text.";
  const scarce = named.filter((word) => (uses.get(word) ?? 0) < FEW_USES);
  if (scarce.length === 0) return undefined;
  const shown = scarce.slice(0, WORDS_SHOWN).map((word) => `${word} (${uses.get(word) ?? 0})`);
  const more = scarce.length > WORDS_SHOWN ? ` and ${scarce.length - WORDS_SHOWN} more` : '';
  return `Too few uses for shares to say much: ${shown.join(', ')}${more}. Under ${FEW_USES} uses, a word needs more text.`;
}
