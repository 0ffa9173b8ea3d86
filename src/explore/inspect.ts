import { z } from 'zod';
import { withScratchFolder } from '../base/output.js';
import { validate } from '../base/validate.js';
import { lemmasAround, type Synset } from '../inventory/inventory.js';
import { loadInventory } from '../inventory/load.js';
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

/** A word's senses in an inventory. */
export async function senses(
  word: string,
  options: z.input<typeof inventoryOptions> = {},
): Promise<SenseDescription[]> {
  const settings = validate(inventoryOptions, options, 'senses');
  const inventory = await loadInventory(settings.inventory, settings.language);
  const [target] = wordsFromInventory([validate(wordSchema, word, 'senses')], inventory);
  return target!.senses.map((sense) => ({
    ...heading(sense),
    pos: sense.pos,
    ...lemmasAround(target!.lemma, sense.synsets, inventory),
    examples: sense.synsets.flatMap((synset) => synset.examples),
  }));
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
