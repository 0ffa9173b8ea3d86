import type { Watch } from '../base/watch.js';
import type { Placement } from '../models/addon.js';
import { type Classifier, networkClassifier, type Occurrence } from '../models/classifier.js';
import { readModel, type StoredModel, specOf } from '../models/folder.js';
import type { Lexicon } from '../models/lexicon.js';
import type { Manifest } from '../models/manifest.js';
import { Network } from '../models/network.js';
import { SenseTable } from '../models/sense-table.js';
import { WordNetLexicon } from '../models/wordnet-lexicon.js';
import { loadLanguage } from '../text/languages.js';
import type { Viewpoint } from './questions.js';

/** One model at work: gives the probabilities of its words' senses. */
export class Tagger implements Classifier, Viewpoint {
  private constructor(
    readonly lexicon: Lexicon,
    readonly contextChars: number,
    private readonly network: Network,
    private readonly classifier: Classifier,
  ) {}

  static async open(folder: string, placement: Placement): Promise<[Tagger, Manifest]> {
    const model = await readModel(folder);
    return [await Tagger.of(model, await lexiconOf(model.manifest), placement), model.manifest];
  }

  static async of(model: StoredModel, lexicon: Lexicon, placement: Placement): Promise<Tagger> {
    const { architecture, calibration } = model.manifest;
    const network = await Network.open(specOf(model, lexicon.rowCount), placement);
    const classifier = networkClassifier(network, model.encoder, lexicon, calibration);
    return new Tagger(lexicon, architecture.contextChars, network, classifier);
  }

  classify(occurrences: readonly Occurrence[], watch?: Watch): Promise<number[][]> {
    return this.classifier.classify(occurrences, watch);
  }

  close(): Promise<void> {
    return this.network.close();
  }
}

async function lexiconOf({ words, language }: Manifest): Promise<Lexicon> {
  if (words === 'wordnet') return WordNetLexicon.open();
  return new SenseTable(words, (await loadLanguage(language)).segmenter);
}
