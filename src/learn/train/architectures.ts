import { bilstmStudent } from './bilstm.js';
import { gloss } from './gloss.js';
import type { Architecture } from './supervised-run.js';
import { bert } from './transformer.js';

export const ARCHITECTURES = { gloss, bert, bilstm: bilstmStudent } satisfies Record<
  string,
  Architecture
>;
export type ArchitectureName = keyof typeof ARCHITECTURES;
