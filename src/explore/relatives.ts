import { withScratchFolder } from '../base/temporary.js';
import { validate } from '../base/validate.js';
import type { z } from '../base/zod.js';
import { type TargetSense, wordsFromInventory } from '../inventory/targets.js';
import { recipeSchema } from '../learn/bootstrap/recipe.js';
import { learningOptions, openResources } from '../learn/options.js';
import { surveyCorpus } from '../learn/survey.js';
import { MonosemousRelatives } from '../relatives/monosemous.js';
import type { Relative } from '../relatives/ranking.js';
import { type SenseDescription, wordSchema } from './senses.js';

export interface SenseRelatives extends Pick<SenseDescription, 'sense' | 'synset' | 'gloss'> {
  /** Best first. Scores and counts need a corpus. */
  relatives: { lemma: string; distance: number; score?: number; count?: number }[];
}

/** Each sense's monosemous relatives: those that bootstrap would use or, with no corpus, all. */
export async function relatives(
  word: string,
  options: z.input<typeof learningOptions> = {},
): Promise<SenseRelatives[]> {
  const { threads, seed, ...settings } = validate(learningOptions, options, 'relatives');
  const resources = await openResources(settings);
  const { inventory, analyser, corpus, watch } = resources;
  const { maxDistance, maxCorpusWords: maxWords, word2vec } = recipeSchema.parse({});
  const words = wordsFromInventory([validate(wordSchema, word, 'relatives')], inventory);
  const candidates = await MonosemousRelatives.of(words, inventory, analyser, maxDistance);

  const rank = async (folder: string): Promise<Map<TargetSense, Relative[]>> => {
    const index = await surveyCorpus(resources, {
      folder,
      maxWords,
      threads,
      phrases: candidates.phrases(),
    });
    return candidates.rank(index, word2vec, { threads, seed, watch });
  };
  const ranked = corpus.paths.length > 0 ? await withScratchFolder(rank) : undefined;
  return words[0]!.senses.map((sense) => ({
    sense: sense.id!,
    synset: sense.synsets[0]!.id,
    gloss: sense.synsets[0]!.gloss,
    relatives: (ranked?.get(sense) ?? candidates.candidatesOf(sense)).map(
      ({ pos, distance = 0, ...rest }) => ({ ...rest, distance }),
    ),
  }));
}
