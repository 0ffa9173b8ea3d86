import type { Architecture } from './course.js';
import { gloss } from './gloss.js';
import { bert } from './transformer.js';

export const ARCHITECTURES = { gloss, bert } satisfies Record<string, Architecture>;
export type ArchitectureName = keyof typeof ARCHITECTURES;
