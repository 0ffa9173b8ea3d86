// The one seam of batch labelling. All that crosses it is plain data, so a labeller may do its work
// on another thread or machine.
import type { ErrorCode } from '../base/errors.js';
import type { Watch } from '../base/watch.js';
import type { InputRecord } from '../corpus/record.js';
import type { TagSettings } from '../tag/decide.js';
import type { Model } from '../tag/model.js';
import type { Part } from '../tag/parts.js';
import type { Format } from './formats.js';

export interface LabelSettings extends Omit<TagSettings, 'signal'> {
  format: Format;
  /** Without it, a chunk's output ends before its first bad record. */
  skipBad: boolean;
}

export interface Chunk {
  records: InputRecord[];
  /** In the whole input, `records[i]` has the number `first + i * step`. */
  first: number;
  step: number;
  /** Its one record is only this part of a long document. */
  part?: Part;
}

/** A record that could not be labelled. */
export interface Reject {
  file: string;
  line?: number;
  code: ErrorCode;
  /** Names the place, the cause and the remedy. */
  error: string;
  /** The record as it was read. */
  record: string;
}

export interface Labelled {
  /** Formatted, in UTF-8. */
  output: Uint8Array;
  rejects: Reject[];
  documents: number;
  spans: number;
}

export interface Labeller {
  /** A chunk is cut once it holds this much input. A killed run loses the chunks in flight. */
  readonly chunkChars: number;
  /** How much of its room a chunk of this size takes. Chunks are sent until the shares reach 1. */
  shareOf(chars: number): number;
  label(chunk: Chunk): Promise<Labelled>;
  /** Drops the chunks that are still in flight, and leaves the model open. */
  close(): Promise<void>;
}

export type OpenLabeller = (
  model: Model,
  settings: LabelSettings,
  watch: Watch,
) => Promise<Labeller>;
