import type { Watch } from '../base/watch.js';
import type { Placement } from '../engine/addon.js';
import { Network } from '../engine/network.js';
import type { Lexicon } from '../lexicon/lexicon.js';
import { type Classifier, networkClassifier, type Occurrence } from '../model/classifier.js';
import { openLexicon, readModel, type StoredModel, specOf } from '../model/folder.js';
import type { Manifest } from '../model/manifest.js';
import { damaged } from '../weights/binary-file.js';
import { sharingCalls } from './sharing.js';

const GPU_SECTIONS_AHEAD = 64;

/** One model at work: gives the probabilities of its words' senses. */
export class Tagger implements Classifier {
  private constructor(
    readonly lexicon: Lexicon,
    readonly contextChars: number,
    /** How many sections of one text keep the network busy. */
    readonly sectionsAhead: number,
    private readonly network: Network,
    private readonly classifier: Classifier,
  ) {}

  static async open(folder: string, placement: Placement): Promise<[Tagger, Manifest]> {
    const model = await readModel(folder);
    const { manifest } = model;
    const lexicon = await openLexicon(manifest);
    const identity = JSON.stringify([
      manifest.sha256.weights,
      manifest.architecture,
      lexicon.rowCount,
    ]);
    const tagger = await Tagger.of(model, lexicon, placement, identity).catch((error) => {
      // The placement has been checked, so what the native core refuses came from the folder.
      throw error.code === 'INVALID_ARGUMENT' ? damaged(folder, error.message) : error;
    });
    return [tagger, manifest];
  }

  static async of(
    model: StoredModel,
    lexicon: Lexicon,
    placement: Placement,
    identity?: string,
  ): Promise<Tagger> {
    const { architecture, calibration } = model.manifest;
    const network = await Network.open(specOf(model, lexicon.rowCount), placement, identity);
    const classifier = networkClassifier(network, model.encoder, lexicon, calibration);
    const sectionsAhead = placement.device === 'cpu' ? placement.threads + 2 : GPU_SECTIONS_AHEAD;
    return new Tagger(
      lexicon,
      architecture.contextChars,
      sectionsAhead,
      network,
      sharingCalls(classifier),
    );
  }

  classify(occurrences: readonly Occurrence[], watch?: Watch): Promise<number[][]> {
    return this.classifier.classify(occurrences, watch);
  }

  close(): Promise<void> {
    return this.network.close();
  }
}
