import { pace, turnIsSpent } from '../base/pacing.js';
import { tempered } from '../base/probabilities.js';
import type { Span } from '../corpus/document.js';
import type { Placement } from '../models/addon.js';
import { type Classifier, networkClassifier, type Occurrence } from '../models/classifier.js';
import { readModel } from '../models/folder.js';
import type { Manifest } from '../models/manifest.js';
import { Network } from '../models/network.js';
import { SenseTable } from '../models/sense-table.js';
import { usageIn, withPassages } from '../text/context.js';
import { loadLanguage } from '../text/languages.js';

/** A span that a model can label. */
export interface Question {
  span: Span;
  occurrence: Occurrence;
}

/** One model folder at work: finds its words in a text, and gives their senses' probabilities. */
export class Tagger {
  private constructor(
    readonly manifest: Manifest,
    readonly table: SenseTable,
    private readonly network: Network,
    private readonly classifier: Classifier,
  ) {}

  static async open(folder: string, placement: Placement): Promise<Tagger> {
    const { manifest, encoder } = await readModel(folder);
    const table = new SenseTable(manifest.words, (await loadLanguage(manifest.language)).segmenter);
    const head = { classes: table.classes.length, parts: manifest.architecture.head.parts };
    const network = await Network.open(
      { encoder: encoder.config, head, tensors: encoder.tensors },
      placement,
    );
    return new Tagger(manifest, table, network, networkClassifier(network, encoder));
  }

  /** Every use of the model's words, in order. */
  async find(text: string, signal?: AbortSignal): Promise<Question[]> {
    const { table } = this;
    const questions: Question[] = [];
    for (const sentence of table.segmenter.sentences(text)) {
      for (const { start, end, values } of table.find(
        text,
        table.segmenter.tokens(text, sentence),
      )) {
        const span = { start, end };
        questions.push({
          span,
          occurrence: { ...usageIn(text, sentence, span), candidates: table.candidatesOf(values) },
        });
      }
      if (turnIsSpent()) await pace(signal);
    }
    return questions;
  }

  /** Those of the given spans whose word the model knows. */
  async recognise(text: string, spans: readonly Span[], signal?: AbortSignal): Promise<Question[]> {
    const questions: Question[] = [];
    for (const [span, sentence] of withPassages(text, spans, this.table.segmenter)) {
      const candidates = this.table.candidatesOfSpan(
        text.slice(span.start, span.end),
        span.lemma,
        span.pos,
      );
      if (candidates.length > 0)
        questions.push({ span, occurrence: { ...usageIn(text, sentence, span), candidates } });
      if (turnIsSpent()) await pace(signal);
    }
    return questions;
  }

  async classify(occurrences: readonly Occurrence[], signal?: AbortSignal): Promise<number[][]> {
    const { temperature } = this.manifest.calibration;
    const raw = await this.classifier.classify(occurrences, { signal });
    return raw.map((probabilities, i) =>
      this.table.withPriors(occurrences[i]!.candidates, tempered(probabilities, temperature)),
    );
  }

  close(): Promise<void> {
    return this.network.close();
  }
}
