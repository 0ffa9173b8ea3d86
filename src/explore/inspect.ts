import { z } from 'zod';
import { groupBy } from '../base/collections.js';
import { withScratchFolder } from '../base/temporary.js';
import { validate } from '../base/validate.js';
import { type Inventory, lemmasAround, type Sense, type Synset } from '../inventory/inventory.js';
import { loadInventory } from '../inventory/load.js';
import { unknownId, unknownWord } from '../inventory/refusals.js';
import { lemmaOfKey, senseNamed, standardId } from '../inventory/sense-ids.js';
import { type TargetSense, wordsFromInventory } from '../inventory/targets.js';
import { recipeSchema } from '../learn/bootstrap/recipe.js';
import { inventoryOptions, learningOptions, openSetting } from '../learn/options.js';
import { rankRelatives, surveyCorpus } from '../learn/survey.js';
import { MonosemousRelatives } from '../relatives/monosemous.js';
import type { Pos } from '../text/analyser.js';

export interface SenseDescription {
  sense: string;
  synset: string;
  pos: Pos;
  gloss: string;
  synonyms: string[];
  hypernyms: string[];
  examples: string[];
}

export interface SenseRelatives extends Pick<SenseDescription, 'sense' | 'synset' | 'gloss'> {
  /** Best first. Scores and counts need a corpus. */
  relatives: { lemma: string; distance: number; score?: number; count?: number }[];
}

const wordSchema = z.string().trim().min(1, 'name a word');

function heading({
  id,
  synsets,
}: TargetSense): Pick<SenseDescription, 'sense' | 'synset' | 'gloss'> {
  const { id: synset, gloss } = synsets[0] as Synset;
  return { sense: id!, synset, gloss };
}

/** A word's senses in an inventory. For a sense key it gives that sense, and for a synset id its words' senses. */
export async function senses(
  word: string,
  options: z.input<typeof inventoryOptions> = {},
): Promise<SenseDescription[]> {
  const settings = validate(inventoryOptions, options, 'senses');
  const inventory = await loadInventory(settings.inventory, settings.language);
  return lookUp(validate(wordSchema, word, 'senses'), inventory).map(([lemma, sense]) => {
    const synset = inventory.synset(sense.synset)!;
    return {
      sense: sense.id,
      synset: synset.id,
      gloss: synset.gloss,
      pos: sense.pos,
      ...lemmasAround(lemma, [synset], inventory),
      examples: synset.examples,
    };
  });
}

function lookUp(query: string, inventory: Inventory): [lemma: string, sense: Sense][] {
  const sensesOf = (lemma: string): [string, Sense][] =>
    inventory.senses(lemma).map((sense) => [lemma, sense]);
  const ofWord = sensesOf(query.replaceAll('_', ' '));
  if (ofWord.length > 0) return ofWord;

  const synset = inventory.synset(query) ?? inventory.synset(standardId(query));
  if (synset?.lemmas.length === 0) return [['', { ...synset, synset: synset.id }]];
  const keyLemma = lemmaOfKey(query);
  if (!synset && !keyLemma && !/^\d{8}-\w$/.test(query)) throw unknownWord(query, inventory);
  const named = (synset?.lemmas ?? (keyLemma ? [keyLemma] : []))
    .flatMap(sensesOf)
    .filter(([, sense]) => senseNamed(query, [sense]) === 0);
  if (named.length === 0) throw unknownId(query, inventory);
  // In some inventories a synset's words share one sense id.
  return [...groupBy(named, ([, { id }]) => id).values()].map(([first]) => first!);
}

/** Each sense's monosemous relatives: those that bootstrap would use or, with no corpus, all. */
export async function relatives(
  word: string,
  options: z.input<typeof learningOptions> = {},
): Promise<SenseRelatives[]> {
  const settings = validate(learningOptions, options, 'relatives');
  const setting = await openSetting(settings);
  const { inventory, analyser, corpus, watch } = setting;
  const recipe = recipeSchema.parse({});
  const words = wordsFromInventory([validate(wordSchema, word, 'relatives')], inventory);
  const candidates = await MonosemousRelatives.of(words, inventory, analyser, recipe.maxDistance);

  const ranked =
    corpus.paths.length === 0
      ? undefined
      : await withScratchFolder(async (folder) => {
          const index = await surveyCorpus(corpus, setting, {
            folder,
            maxWords: recipe.maxCorpusWords,
            threads: settings.threads,
            phrases: candidates.phrases(),
          });
          return rankRelatives(candidates, index, recipe, { ...settings, folder, watch });
        });
  return words[0]!.senses.map((sense) => ({
    ...heading(sense),
    relatives: (ranked?.get(sense) ?? candidates.candidatesOf(sense)).map(
      ({ pos, distance = 0, ...rest }) => ({ ...rest, distance }),
    ),
  }));
}
