import type { Usage } from '../text/analyser.js';
import type { Surroundings } from '../text/context.js';

/** Where an example's label came from. */
export type ExampleSource =
  | 'definition' // the sense's gloss
  | 'neighbour' // the gloss of a linked synset
  | 'example' // from the dictionary or the targets file
  | 'relative' // a monosemous relative's sentence, with the target put in
  | 'topical' // the same, for a word that is close to the gloss
  | 'name' // a real use within a name, such as Scotland Yard
  | 'corpus' // a real use, labelled by a model
  | 'labelled'; // a real use, labelled by the user

export const DICTIONARY: readonly ExampleSource[] = ['definition', 'neighbour', 'example', 'name'];
export const HARVESTED: readonly ExampleSource[] = ['relative', 'topical'];

/** A usage that stands for one sense of a word. */
export interface SenseExample extends Usage, Surroundings {
  source: ExampleSource;
}
