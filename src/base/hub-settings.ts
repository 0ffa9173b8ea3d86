// The environment variables of Hugging Face's own client, with their older names.
import { homedir } from 'node:os';
import { join } from 'node:path';
import { cachePath } from './paths.js';

export interface HubSettings {
  endpoint: string;
  isOffline: boolean;
  timeoutMs: number;
  token?: string;
  /** Where `hf auth login` leaves a token. */
  tokenFile?: string;
  /** Where downloads go. */
  cache: string;
  /** Where Python's downloads go. */
  pythonCache: string;
}

export function hubSettings(): HubSettings {
  const { env } = process;
  const home = env.HF_HOME || join(env.XDG_CACHE_HOME || '~/.cache', 'huggingface');
  const namedCache = env.HF_HUB_CACHE || env.HUGGINGFACE_HUB_CACHE;
  const pythonCache = expandHome(namedCache || join(home, 'hub'));
  const sharesCache = (namedCache || env.HF_HOME) && !env.POLYSEME_CACHE;
  return {
    endpoint: env.HF_ENDPOINT?.replace(/\/+$/, '') || 'https://huggingface.co',
    isOffline: isTrue(env.HF_HUB_OFFLINE || env.TRANSFORMERS_OFFLINE),
    timeoutMs: 1000 * (Number(env.HF_HUB_DOWNLOAD_TIMEOUT) || 60),
    cache: sharesCache ? pythonCache : cachePath('encoders'),
    pythonCache,
    ...(!isTrue(env.HF_HUB_DISABLE_IMPLICIT_TOKEN) && {
      token: env.HF_TOKEN || env.HUGGING_FACE_HUB_TOKEN,
      tokenFile: expandHome(env.HF_TOKEN_PATH || join(home, 'token')),
    }),
  };
}

function isTrue(value = ''): boolean {
  return /^(?:1|true|yes|on)$/i.test(value);
}

function expandHome(path: string): string {
  return path.replace(/^~(?=[\\/]|$)/, homedir);
}
