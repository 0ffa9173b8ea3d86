/** A text's token ids, and the UTF-16 range of each. */
export interface Tokenized {
  ids: number[];
  starts: number[];
  ends: number[];
}

/** Turns text into the ids that an encoder reads. */
export interface Tokenizer {
  /** The contents of tokenizer.json. */
  readonly definition: string;
  /** The marks around a sequence, such as [CLS] and [SEP]. */
  readonly opening: readonly number[];
  readonly closing: readonly number[];
  /** Tokenizes without the opening and closing marks. */
  tokenize(texts: readonly string[]): Promise<Tokenized[]>;
}
