import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../base/errors.js';
import { packageRoot } from '../base/paths.js';

const FROM_GIT = 'from its git URL, which builds it';

const isClone = (): boolean => existsSync(join(packageRoot, 'native'));

/** What restores a missing or damaged file. Only a clone has the means to build one. */
export function howToRestore(): string {
  return isClone()
    ? `Run "npm run setup" in ${packageRoot}.`
    : `Delete ${packageRoot} and install polyseme again.`;
}

/** The cause and the remedy, where LibTorch is absent by design. */
export function whyNoLibtorch(): string | undefined {
  const prebuilds = join(packageRoot, 'prebuilds');
  if (!isClone() && existsSync(prebuilds) && readdirSync(prebuilds).join() === 'core')
    return 'this is the lean package, which leaves it out. Install the full polyseme package, which "npm pack" makes on Linux and macOS.';
  if (
    [...process.execArgv, ...(process.env.NODE_OPTIONS?.split(' ') ?? [])].includes('--no-addons')
  )
    return 'addons are turned off. Run Node without --no-addons.';
  const platform = `${process.platform}-${process.arch}`;
  if (isClone() || [platform, 'cuda'].some((name) => existsSync(join(prebuilds, name))))
    return undefined;
  return `this package has no build for ${platform}. Install the full polyseme package for this platform, or polyseme ${FROM_GIT}.`;
}

/** The cause and the remedy, given what the system's loader said of the addon. */
export function explainLoadFailure(cause: unknown): string {
  const message = messageOf(cause);
  const absence = whyNoLibtorch();
  if (absence) return absence;

  const [, onLinux, onMac] =
    /(\S+): cannot open shared object|Library not loaded: (\S+)/.exec(message) ?? [];
  const library = onLinux ?? onMac;
  if (library) return `the library ${library} is missing. ${howToRestore()}`;

  const [, version] = /version `(\S+)' not found/.exec(message) ?? [];
  if (version) {
    return `it needs ${version}, and this system's libraries are older. Use a newer system, or install polyseme ${FROM_GIT}.`;
  }
  return `${message.split('\n')[0]}. ${howToRestore()}`;
}
