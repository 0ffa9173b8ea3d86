import { z } from '../base/zod.js';
import { bilstm } from './bilstm.js';
import { elmo } from './elmo/family.js';
import type { EncoderFamily, EncoderOf } from './encoder.js';
import { transformer } from './transformer.js';

/** By the `kind` in their settings. */
const FAMILIES = { transformer, bilstm, elmo };

type Schema = (typeof FAMILIES)[keyof typeof FAMILIES]['schema'];
export type EncoderConfig = z.output<Schema>;
export type Encoder = EncoderOf<EncoderConfig>;

export const encoderSchema = z.discriminatedUnion(
  'kind',
  Object.values(FAMILIES).map(({ schema }) => schema) as [Schema],
);

export function familyOf({ kind }: EncoderConfig): EncoderFamily<EncoderConfig> {
  return FAMILIES[kind] as EncoderFamily<EncoderConfig>;
}
