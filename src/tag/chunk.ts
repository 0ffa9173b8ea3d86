// The unit of work that goes to another thread or machine, and its result. Both are plain data.
import type { ErrorCode } from '../base/errors.js';
import type { InputRecord } from '../corpus/record.js';
import type { TagSettings } from './decide.js';
import type { Format } from './formats.js';
import type { TextPart } from './parts.js';

export interface ChunkSettings extends Omit<TagSettings, 'signal'> {
  format: Format;
  /** Without it, a chunk's output ends before its first bad record. */
  skipBad: boolean;
  /** Keeps only the spans that have one of these sense ids. */
  sense?: string[];
}

export interface Chunk {
  records: InputRecord[];
  /** In the whole input, `records[i]` has the number `first + i * step`. */
  first: number;
  step: number;
  /** Its one record is only this part of a long document. */
  part?: TextPart;
  /** Those of the input that its rows keep. */
  columns?: string[];
  /** Its texts have had their markup taken out. */
  isProse?: boolean;
}

/** A record that could not be tagged. */
export interface Reject {
  file: string;
  line?: number;
  code: ErrorCode;
  /** Names the place, the cause and the remedy. */
  error: string;
  /** The record as it was read. */
  record: string;
}

export interface TaggedChunk {
  /** Formatted, in UTF-8. */
  output: Uint8Array;
  rejects: Reject[];
  documents: number;
  spans: number;
  /** The names of its documents' other fields, if the format has rows. */
  fields: string[];
}
