import { z } from 'zod';

// BERT's own settings. Under them, printable ASCII needs no normalising but its letter case.
const settingsSchema = z.object({
  added_tokens: z.array(z.object({ special: z.literal(true) })).optional(),
  normalizer: z.object({ type: z.literal('BertNormalizer'), lowercase: z.boolean() }),
  pre_tokenizer: z.object({ type: z.literal('BertPreTokenizer') }),
  model: z.object({
    type: z.literal('WordPiece'),
    unk_token: z.string(),
    continuing_subword_prefix: z.literal('##'),
    max_input_chars_per_word: z.number(),
    vocab: z.custom<Record<string, number>>((vocab) => typeof vocab === 'object'),
  }),
});

function isLetterOrDigit(code: number): boolean {
  return (code >= 97 && code <= 122) || (code >= 65 && code <= 90) || (code >= 48 && code <= 57);
}

/**
 * WordPiece for printable ASCII, which is nearly all of English. Asking the tokenizer's library
 * costs twenty times as much, and remembering its answers takes more memory than the model.
 */
export class AsciiWordPieces {
  private readonly openings = new Map<string, number>();
  private readonly continuations = new Map<string, number>();
  private readonly unknown: number;

  private constructor(private readonly settings: z.output<typeof settingsSchema>) {
    const { vocab, unk_token } = settings.model;
    for (const piece in vocab) {
      const isContinuation = piece.length > 2 && piece.startsWith('##');
      if (isContinuation) this.continuations.set(piece.slice(2), vocab[piece]!);
      else this.openings.set(piece, vocab[piece]!);
    }
    this.unknown = vocab[unk_token]!;
  }

  /** Undefined for a tokenizer of any other kind. */
  static of(definition: unknown): AsciiWordPieces | undefined {
    const { data } = settingsSchema.safeParse(definition);
    return data && new AsciiWordPieces(data);
  }

  /** Appends each token of a chunk with no space as three numbers: id, start, end. */
  split(text: string, start: number, end: number, tokens: number[]): void {
    for (let first = start, last = start + 1; first < end; first = last++) {
      // Each punctuation mark is a word of its own.
      if (isLetterOrDigit(text.charCodeAt(first))) {
        while (last < end && isLetterOrDigit(text.charCodeAt(last))) last++;
      }
      this.splitWord(text.slice(first, last), first, tokens);
    }
  }

  /** Greedily, the longest piece first. A word that cannot be spelt so is unknown as a whole. */
  private splitWord(written: string, offset: number, tokens: number[]): void {
    const { normalizer, model } = this.settings;
    const word = normalizer.lowercase ? written.toLowerCase() : written;
    const before = tokens.length;
    let start = 0;
    for (let end = word.length; end > start && word.length <= model.max_input_chars_per_word; ) {
      const id = (start === 0 ? this.openings : this.continuations).get(word.slice(start, end));
      if (id === undefined) {
        end--;
        continue;
      }
      tokens.push(id, offset + start, offset + end);
      start = end;
      end = word.length;
    }
    if (start === word.length) return;
    tokens.length = before;
    tokens.push(this.unknown, offset, offset + word.length);
  }
}
