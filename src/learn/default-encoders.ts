import { BASE_ENCODER, SENSE_ENCODER } from './sense-encoder.js';

/** The encoders that measured best on each language's development set. */
export interface DefaultEncoders {
  /** A small sentence encoder. */
  small: string;
  /** For `train`, where glosses describe the senses or the encoder does not learn. */
  described: string;
  /** A masked language model, for the paper's BERT members. */
  masked: string;
  /** Bootstrap's `large` recipe distils their ensemble into the last. */
  teachers: { encoder: string; sentenceShare?: number; dropLayers?: number }[];
}

const ENGLISH: DefaultEncoders = {
  small: 'sentence-transformers/all-MiniLM-L6-v2',
  described: 'sentence-transformers/all-MiniLM-L6-v2',
  masked: 'google-bert/bert-base-uncased',
  teachers: [
    { encoder: 'sentence-transformers/all-mpnet-base-v2', sentenceShare: 0.15 },
    { encoder: 'google-bert/bert-base-uncased', sentenceShare: 0.15, dropLayers: 1 },
  ],
};

const MULTILINGUAL: DefaultEncoders = {
  small: BASE_ENCODER,
  described: SENSE_ENCODER,
  masked: 'google-bert/bert-base-multilingual-cased',
  teachers: [
    { encoder: 'sentence-transformers/paraphrase-multilingual-mpnet-base-v2', sentenceShare: 0.25 },
    { encoder: 'sentence-transformers/LaBSE', sentenceShare: 0.25 },
  ],
};

/** The user's `encoder` takes every place. */
export function defaultEncoders(language: string, encoder?: string): DefaultEncoders {
  if (encoder)
    return { small: encoder, described: encoder, masked: encoder, teachers: [{ encoder }] };
  return language === 'en' ? ENGLISH : MULTILINGUAL;
}
